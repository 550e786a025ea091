"""Collecting into a data folder that `relsurf train` reads."""

import json
import logging
import shutil
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import pyoxigraph as ox
from xopen import xopen

from ..errors import RelsurfError
from ..graph.options import ReadOptions
from ..graph.read import read_graph
from ..query.credentials import ENDPOINT, WIKI, Service, public
from .client import Client, written_whole
from .sparql import SEE_ALSO, Endpoint, read_queries
from .wiki import Row, Wiki

logger = logging.getLogger(__name__)

GRAPH, SNIPPETS, SOURCES, REPLIES = "graph.nt.gz", "snippets.jsonl.gz", "sources.json", ".replies"


@dataclass(frozen=True)
class Sources:
    """Where the graph comes from (an endpoint, or files), and where the text does."""

    endpoint: str | None = None
    query: Path | None = None
    facts: Path | None = None
    limit: int | None = None
    graph: Sequence[Path] = ()
    wiki: str | None = None
    pages: int | None = None
    pairs: int = 100

    def __post_init__(self) -> None:
        is_pulled = self.endpoint and self.query and not self.graph
        is_local = self.graph and self.wiki and not (self.endpoint or self.query)
        if not (is_pulled or is_local):
            raise RelsurfError(
                "Pass --endpoint and --query to pull a graph, and --wiki too for text about it; or "
                "--graph and --wiki for text about your own."
            )


def collect(
    output: Path,
    sources: Sources,
    *,
    contact: str,
    lang: str = "en",
    batch_size: int = 200,
    delay: float = 0.5,
    options: ReadOptions | None = None,
) -> None:
    """Replies are kept in the folder until all is done, so a second call resumes the first."""
    with closing(Client(contact, output / REPLIES, delay)) as client:
        queries = read_queries(sources.query, sources.facts) if sources.query else None
        _claim(output, sources)
        links: list[tuple[str, str]] = []
        if sources.endpoint and queries:
            endpoint = Endpoint(client, Service(sources.endpoint, ENDPOINT), batch_size)
            items = endpoint.items(queries[0], sources.limit)
            links = _write_graph(endpoint.triples(items, queries[1], lang), output / GRAPH)
            logger.info("Wrote %s items to %s", f"{len(items):,}", output / GRAPH)
            if skipped := sorted(endpoint.malformed):
                logger.warning(
                    "Skipped %s items and statements with a malformed IRI, such as %r",
                    *(f"{len(skipped):,}", skipped[0][:200]),
                )
        if sources.wiki:
            files = sources.graph or [output / GRAPH]
            graph = read_graph(files, lang=lang, options=options or ReadOptions())
            wiki = Wiki(client, Service(sources.wiki, WIKI))
            titles = {iri: title for iri, link in sorted(links) if (title := wiki.title_of(link))}
            leads = wiki.leads(graph, titles, sources.pages)
            _write_snippets(
                chain(leads, wiki.pair_snippets(graph, sources.pairs)), output / SNIPPETS
            )
    shutil.rmtree(output / REPLIES, ignore_errors=True)


def _claim(output: Path, sources: Sources) -> None:
    """Records each file's source, and refuses to replace a file that has none recorded."""
    record = output / SOURCES
    try:
        earlier = dict(json.loads(record.read_bytes())) if record.exists() else {}
    except (ValueError, TypeError):
        raise RelsurfError(f"{record} was not written by collect. Use another folder.") from None
    urls = {GRAPH: sources.endpoint, SNIPPETS: sources.wiki}
    ours = {name: public(url) for name, url in urls.items() if url}
    for name in ours:
        for path in output.glob(f"{name.partition('.')[0]}.*"):
            if path.name not in earlier:
                raise RelsurfError(f"{path} was not written by collect. Use another folder.")
    with written_whole(record) as draft:
        draft.write_text(json.dumps(earlier | ours, indent=2) + "\n", encoding="utf-8")


def _write_graph(triples: Iterable[ox.Triple], path: Path) -> list[tuple[str, str]]:
    """Returns the rdfs:seeAlso links, which may lead to wiki pages."""
    links = []
    with written_whole(path) as draft, xopen(draft, "wt", encoding="utf-8", threads=0) as stream:
        for triple in triples:
            stream.write(f"{triple} .\n")
            subject, predicate, target = triple
            if predicate == SEE_ALSO and isinstance(target, ox.NamedNode):
                links.append((subject.value, target.value))
    return links


def _write_snippets(rows: Iterable[Row], path: Path) -> None:
    lines = dict.fromkeys(json.dumps(row) + "\n" for row in rows)
    if not lines:
        raise RelsurfError("The wiki has no text about this graph. Check --wiki and --lang.")
    with written_whole(path) as draft, xopen(draft, "wt", encoding="utf-8", threads=0) as stream:
        stream.writelines(lines)
    logger.info("Wrote %s snippets to %s", f"{len(lines):,}", path)
