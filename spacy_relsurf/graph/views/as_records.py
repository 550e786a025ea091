"""A graph seen as records: a table for each type of entity."""

from collections import Counter
from dataclasses import replace

import numpy as np

from ...values.amounts import read_value
from ...values.dates import parse_moment
from ...values.days import pack, to_seconds, unpack
from ..model import Graph
from ..records import BLANK, ROW, Cells, Column, Dataset, Link, Table
from ..schema import ValueKind
from ..sources.sheet import distinct_names
from ..tables.cells import are_fractions, date_precision, flag_values
from ..tables.kinds import are_flags, read_header

_NAME = "name"


def dataset_of_graph(graph: Graph) -> Dataset:
    """A relation is a column if no subject has two objects, and otherwise a list table."""
    schema = graph.schema
    subjects = set(schema.end_roots[::2])
    # The best-connected come first, in a table and in a list, and so in answers.
    degrees = np.bincount(graph.triples[:, ::2].ravel(), minlength=len(graph))
    ranked = np.argsort(-degrees, kind="stable")
    members = [ranked[graph.node_types[ranked] == root] for root in range(len(schema.root_types))]
    rows = np.zeros(len(graph), dtype=np.int32)  # of each node, in its own table
    for nodes in members:
        rows[nodes] = np.arange(len(nodes))
    values = {schema.root(name) for name in schema.kinds}
    flags = {
        name
        for root, name in enumerate(schema.root_types)
        if root not in subjects
        and name not in values
        and 0 < len(members[root]) <= 2
        and are_flags(read_header(name), {graph.names[n].lower() for n in members[root].tolist()})
    }
    order = np.lexsort(
        (-degrees[graph.triples[:, 2]], rows[graph.triples[:, 0]], graph.triples[:, 1])
    )
    bounds = np.searchsorted(graph.triples[order, 1], np.arange(len(schema.relations) + 1))
    tables: list[Table] = []
    links: list[Link] = []
    cells: dict[str, dict[str, Cells]] = {}
    row_nodes: dict[str, np.ndarray] = {}
    taken = list(schema.root_types)
    for root, title in enumerate(schema.root_types):
        if title in values | flags and root not in subjects:
            continue
        nodes = members[root].astype(np.int32)
        own = [i for i in range(len(schema.relations)) if schema.end_roots[2 * i] == root]
        shared = Counter([_NAME, *(schema.relations[i].name for i in own)])
        columns, lists = [Column(_NAME)], []
        cells[title], row_nodes[title] = {_NAME: _node_cells(graph, nodes)}, nodes
        for i in own:
            relation = schema.relations[i]
            name = relation.name if shared[relation.name] == 1 else relation.label.replace(".", "_")
            owners, objects = graph.triples[order[bounds[i] : bounds[i + 1]]][:, ::2].T
            target = schema.root(relation.object_type)
            column, found = _typed(graph, name, objects, schema.value_kind(i), target in flags)
            column = replace(column, relation=relation.label)
            holder = title
            if (np.diff(owners) == 0).any():
                holder = distinct_names([*taken, f"{title}_{name}"])[-1]
                taken.append(holder)
                first = Column(distinct_names([name, f"{title}_row"])[1], "number")
                lists.append(Table(holder, (first, column), len(owners), owner=title))
                cells[holder] = {first.name: Cells.of_rows(rows[owners]), name: found}
                row_nodes[holder] = np.ascontiguousarray(owners)
                links.append(Link(holder, (first.name,), title, (ROW,)))
            else:
                codes = np.full(len(nodes), BLANK, dtype=np.int32)
                codes[rows[owners]] = found.codes
                columns.append(column)
                cells[title][name] = replace(found, codes=codes)
            if column.kind == "text":
                links.append(Link(holder, (name,), target, (_NAME,)))
        tables += [Table(title, tuple(columns), len(nodes), (_NAME,), (_NAME,), type=title), *lists]
    return Dataset(tuple(tables), tuple(links), cells, nodes=row_nodes, is_graph=True)


def _node_cells(graph: Graph, nodes: np.ndarray) -> Cells:
    distinct, codes = np.unique(nodes, return_inverse=True)
    return Cells(graph.names.take(distinct), graph.values[distinct], codes.astype(np.int32))


def _typed(
    graph: Graph, name: str, objects: np.ndarray, kind: ValueKind | None, is_flag: bool
) -> tuple[Column, Cells]:
    cells = _node_cells(graph, objects)
    if is_flag:
        return Column(name, "flag"), replace(cells, values=flag_values(cells.texts))
    if kind is None:
        return Column(name), cells
    column = Column(name, kind, unread=int(np.isnan(cells.row_values()).sum()))
    if kind == "date":
        return _dated(column, cells)
    header = read_header(name)
    readings = (read_value(text) or read_value(text, ",") for text in cells.sample(200))
    units = Counter(value.unit for value in readings if value and value.unit)
    unit = next(iter(dict(units.most_common(1))), header.currency or header.unit)
    fractions = kind == "number" and not unit and are_fractions(cells.values)
    unit = "" if kind == "duration" else unit
    return replace(column, unit=unit, scale=header.scale, fractions=fractions), cells


def _dated(column: Column, cells: Cells) -> tuple[Column, Cells]:
    """From yyyymmdd to years, or to seconds."""
    known = np.flatnonzero(~np.isnan(cells.values))
    days, values = cells.values[known], cells.values.copy()
    years = unpack(days)[0]
    if (days == pack(years)).all():
        values[known] = years
        return replace(column, kind="year"), replace(cells, values=values)
    clocks = np.zeros(len(known))
    if (cells.texts.data == ord(":")).any():
        moments = (parse_moment(cells.texts[i], "dmy") for i in known.tolist())
        clocks = np.array([(moment and moment[1]) or 0 for moment in moments])
    values[known] = to_seconds(days) + clocks
    return replace(column, precision=date_precision(days, clocks)), replace(cells, values=values)
