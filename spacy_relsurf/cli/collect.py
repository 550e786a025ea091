"""`relsurf collect`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ..graph.options import ReadOptions
from .options import Lang, with_read_options


@with_read_options
def collect(
    output: Annotated[Path, Argument(help="The data folder to write.")],
    contact: Annotated[str, Option(help="Your email address or web page, for the User-Agent.")],
    endpoint: Annotated[str | None, Option(help="A SPARQL endpoint's address.")] = None,
    query: Annotated[Path | None, Option(help="A SELECT query that lists each ?item.")] = None,
    facts: Annotated[Path | None, Option(help="A CONSTRUCT query for the items' facts.")] = None,
    limit: Annotated[int | None, Option(min=1, help="The most items to pull.")] = None,
    graph: Annotated[list[Path] | None, Option(help="Your own graph, not an endpoint's.")] = None,
    wiki: Annotated[str | None, Option(help="The address of a MediaWiki site's api.php.")] = None,
    pages: Annotated[int | None, Option(min=0, help="The most pages to read.")] = None,
    pairs: Annotated[int, Option(min=0, help="Facts of each relation to search for.")] = 100,
    lang: Lang = "en",
    batch_size: Annotated[int, Option(min=1, help="Items in each SPARQL request.")] = 200,
    delay: Annotated[float, Option(min=0, help="Seconds to wait before each request.")] = 0.5,
    **read_options: Any,
) -> None:
    """Pull a graph from a SPARQL endpoint, and text about it from a wiki. Run again to resume."""
    from ..collect import run

    run.collect(
        output,
        run.Sources(endpoint, query, facts, limit, graph or (), wiki, pages, pairs),
        contact=contact,
        lang=lang,
        batch_size=batch_size,
        delay=delay,
        options=ReadOptions(**read_options),
    )
