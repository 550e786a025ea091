"""Reading a graph from users' files."""

from collections.abc import Sequence
from pathlib import Path

from ..errors import RelsurfError
from .build import build_graph
from .catalogue import read_catalogues
from .facts import Facts
from .infer import infer_schema
from .model import Graph
from .options import ReadOptions
from .rdf import is_rdf, read_rdf
from .schema import Schema
from .schema_file import read_schema
from .tables import read_tables
from .triples import read_triples, triple_columns


def read_graph(
    paths: Sequence[Path],
    schema: Path | Schema | None = None,
    *,
    lang: str = "en",
    options: ReadOptions = ReadOptions(),  # noqa: B008 (it is frozen)
) -> Graph:
    """One graph from catalogues, tables of triples and RDF. What the schema omits is inferred."""
    open_kinds: set[str] = set()
    if not isinstance(schema, Schema):
        schema, open_kinds = read_schema(Path(schema)) if schema else (Schema(()), open_kinds)
    facts = _read_facts([Path(path) for path in paths], schema, options, lang)
    if not facts.columns:
        raise RelsurfError(
            f"Found no facts in {', '.join(map(str, paths)) or 'an empty list of files'}. A graph "
            "is a catalogue with a row for each item, a table of triples, or RDF."
        )
    return build_graph(facts, infer_schema(facts, schema, open_kinds, lang), options, lang)


def _read_facts(paths: list[Path], schema: Schema, options: ReadOptions, lang: str) -> Facts:
    facts = Facts()
    rdf = [path for path in paths if is_rdf(path, options)]
    catalogues = []
    for table in (t for path in paths if path not in rdf for t in read_tables(path, options, lang)):
        if headers := triple_columns(table):
            facts.extend(read_triples(table, headers))
        else:
            catalogues.append(table)
    facts.extend(read_catalogues(catalogues, schema.relations, options, lang))
    if rdf:
        facts.extend(read_rdf(rdf, schema.relations, options, lang))
    return facts
