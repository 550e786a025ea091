"""Reading a graph from users' files."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from ..errors import RelsurfError
from .assemble import assemble
from .build import build_graph
from .catalogue import read_catalogues
from .facts import Facts
from .grids import under_header
from .infer import infer_schema
from .model import Graph
from .options import ReadOptions
from .rdf import is_rdf, read_rdf
from .records import Cells, Dataset
from .schema import Schema
from .schema_file import read_schema
from .sources.sheet import Sheet, distinct_names, sheet_of_rows
from .sources.sqlite import is_sqlite, read_sqlite
from .tables import _read_delimited, read_tables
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


def read_dataset(
    sources: Sequence[Path],
    *,
    lang: str = "en",
    options: ReadOptions = ReadOptions(),  # noqa: B008
) -> Dataset:
    """The records of SQLite files and delimited text."""
    sheets = []
    for path in map(Path, sources):
        if is_sqlite(path):
            sheets += read_sqlite(path)
        else:
            grid, separator = _read_delimited(path, options.encoding)
            frame = under_header(grid, str(path), raw=True)
            columns = [Cells.of(column.to_list()) for column in frame]
            named = dict(zip(distinct_names(frame.columns), columns, strict=True))
            mark = None if separator == ";" else "."
            sheets.append(Sheet(str(path), path.stem, named, len(frame), mark))
    return assemble(sheets, options, lang)


def dataset_from_rows(
    tables: Mapping[str, tuple[Sequence[str], Sequence[Sequence[str | None]]]],
    *,
    lang: str = "en",
    options: ReadOptions = ReadOptions(),  # noqa: B008
) -> Dataset:
    """The records of tables in memory, each given as its header and its rows of text."""
    return assemble([sheet_of_rows(name, *table) for name, table in tables.items()], options, lang)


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
