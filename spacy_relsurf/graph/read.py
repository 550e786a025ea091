"""Reading users' data, as records and as a graph."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..errors import RelsurfError
from .model import Graph
from .options import ReadOptions
from .records import Dataset, Server
from .schema import Schema
from .schema_file import read_schema
from .sources.frames import read_frame
from .sources.given import Address, Frame, as_sources
from .sources.postgres import read_postgres
from .sources.sheet import Sheet, sheet_of_rows
from .sources.tables import data_files, is_rdf, read_tables
from .sources.triples import read_triples, triple_columns
from .tables.assemble import assemble
from .tables.declared_types import Stated
from .tables.stacking import stack_parts
from .triples.facts import Facts
from .triples.infer_types import infer_schema
from .triples.numbering import build_graph
from .views.as_facts import View
from .views.as_records import dataset_of_graph

logger = logging.getLogger(__name__)

_DEFAULTS = ReadOptions()


def read_graph(
    paths: Any,
    schema: Path | Schema | None = None,
    *,
    lang: str = "en",
    options: ReadOptions = _DEFAULTS,
) -> Graph:
    """One graph from tables, databases, triples and RDF. What the schema omits is inferred."""
    return read_data(paths, schema, lang=lang, options=options)[0]


def read_dataset(sources: Any, *, lang: str = "en", options: ReadOptions = _DEFAULTS) -> Dataset:
    """The records alone. Unlike `read_data`, it builds no graph view of tables."""
    found = _open(sources, options, lang)
    if found.triples or found.rdf:
        return dataset_of_graph(_build(found, Stated(), options, lang)[0])
    return _records(found, Stated(), options, lang)


def dataset_from_rows(
    tables: Mapping[str, tuple[Sequence[str], Sequence[Sequence[str | None]]]],
    *,
    lang: str = "en",
    options: ReadOptions = _DEFAULTS,
) -> Dataset:
    """The records of tables in memory, each given as its header and its rows of text."""
    return assemble([sheet_of_rows(name, *table) for name, table in tables.items()], options, lang)


def read_data(
    sources: Any,
    schema: Path | Schema | None = None,
    *,
    lang: str = "en",
    options: ReadOptions = _DEFAULTS,
) -> tuple[Graph, Dataset | None]:
    """The graph and, if all the sources are tables, the records that it is a view of."""
    if isinstance(schema, Schema):
        stated = Stated(schema)
    else:
        stated = Stated(*read_schema(Path(schema))) if schema else Stated()
    return _build(_open(sources, options, lang), stated, options, lang)


@dataclass
class _Found:
    names: str  # of the sources, for messages
    sheets: list[Sheet] = field(default_factory=list)
    triples: list[Facts] = field(default_factory=list)
    rdf: list[Path] = field(default_factory=list)
    server: Server | None = None


def _open(given: Any, options: ReadOptions, lang: str) -> _Found:
    sources = as_sources(given)
    found = _Found(", ".join(map(str, sources)) or "an empty list of files")
    sheets: list[Sheet] = []
    for source in dict.fromkeys(sources):
        if isinstance(source, Address):
            if len(sources) > 1:
                raise RelsurfError(f"{source} is queried live, so it can't be given with others.")
            sheets, found.server = read_postgres(source)
        elif isinstance(source, Frame):
            sheets.append(read_frame(source.frame, source.name, str(source)))
            if not sheets[-1].size:
                raise RelsurfError(f"{source} holds no rows.")
        else:
            for path in data_files(source) if source.is_dir() else [source]:
                if is_rdf(path, options):
                    found.rdf.append(path)
                else:
                    sheets += read_tables(path, options, lang)
    for sheet in sheets:
        if headers := triple_columns(sheet):
            found.triples.append(read_triples(sheet, headers))
            _warn(sheet.notes)
        else:
            found.sheets.append(sheet)
    return found


def _records(found: _Found, stated: Stated, options: ReadOptions, lang: str) -> Dataset:
    dataset = assemble(stack_parts(found.sheets, lang), options, lang, stated)
    _warn(dataset.notes)
    return replace(dataset, server=found.server)


def _build(
    found: _Found, stated: Stated, options: ReadOptions, lang: str
) -> tuple[Graph, Dataset | None]:
    has_graph = bool(found.triples or found.rdf)
    view = View(_records(found, stated, options, lang), stated, lang, is_whole=has_graph)
    _warn(view.notes)
    facts = view.facts
    for more in found.triples:
        facts.extend(more)
    if found.rdf:
        from .sources.rdf.reader import read_rdf

        facts.extend(read_rdf(found.rdf, stated.schema.relations, options, lang))
    if not facts.columns:
        if len(found.sheets) == 1 and len(found.sheets[0].columns) == 1:
            raise RelsurfError(
                f"{found.sheets[0].source} has one column. A table needs two or more, separated "
                "by commas, semicolons, tabs or bars."
            )
        raise RelsurfError(
            f"Found no facts in {found.names}. Give a table with a row for each record, a "
            "database, a table of triples, or RDF."
        )
    schema = infer_schema(facts, stated.schema, set(stated.open_kinds), lang)
    graph, keys = build_graph(facts, schema, options, lang)
    return graph, None if has_graph else view.tied(graph, keys)


def _warn(notes: Sequence[str]) -> None:
    for note in notes:
        logger.warning("%s", note)
