"""Where the records hold the types, relations and nodes of their graph view."""

from typing import NamedTuple

import numpy as np

from ...graph.model import Graph
from ...graph.records import BLANK, ROW, Column, Dataset, Link, Table
from ...query.algebra import Value
from ...query.errors import PlanError


class Place(NamedTuple):
    """The column of a relation's objects."""

    table: Table
    column: Column
    owner: Link | None  # to the subjects' table, unless this is it
    target: str  # the column of the objects' table that the cells hold, if there is such a table


class Places:
    def __init__(self, dataset: Dataset, graph: Graph) -> None:
        self.dataset, self.graph, self.schema = dataset, graph, graph.schema
        self._links = {(link.table, link.columns[0]): link for link in dataset.links}
        types = {
            name: self.schema.root_types[graph.node_types[nodes.max()]]
            for name, nodes in dataset.nodes.items()
            if nodes.size and nodes.max() != BLANK
        }
        types |= {t.name: self.schema.root(t.type) for t in dataset.tables if t.type and not t.size}
        # A type that is only ever an object, such as a category, may have no table.
        self.homes: dict[str, Table] = {}
        self._owners: dict[str, Link] = {}
        for table in (table for table in dataset.tables if table.name in types):
            link = self._links.get((table.name, table.columns[0].name))
            if link and link.target != table.name and types.get(link.target) == types[table.name]:
                self._owners[table.name] = link
            else:
                self.homes.setdefault(types[table.name], table)
        self._columns = {c.relation: (t, c) for t in dataset.tables for c in t.columns}

    def place(self, relation: int) -> Place:
        label = self.schema.relations[relation].label
        subject, object_ = self.ends(relation)
        if label not in self._columns or subject not in self.homes:
            raise PlanError(f"No column holds {label}.")
        table, column = self._columns[label]
        link, home = self._links.get((table.name, column.name)), self.homes.get(object_)
        owner = self._owners.get(table.name)
        if any(each and len(each.columns) > 1 for each in (link, owner)):
            raise PlanError(f"Can't follow {label}, which goes through a key of several columns.")
        if home is None:
            return Place(table, column, owner, "")
        is_direct = link and link.target == home.name
        target = link.target_columns if link and is_direct else self.called_by(home)
        return Place(table, column, owner, target[0])

    def ends(self, relation: int) -> tuple[str, str]:
        found = self.schema.relations[relation]
        return self.schema.root(found.subject_type), self.schema.root(found.object_type)

    def called_by(self, table: Table) -> tuple[str, ...]:
        return table.label or table.key or (ROW,)

    def identifier(self, table: Table) -> str:
        """The most readable column that tells the records apart."""
        if len(table.label) == 1:
            cells = self.dataset.cells[table.name][table.label[0]]
            if table.column(table.label[0]).kind == "text" and len(cells.texts) == table.size:
                return table.label[0]
        return table.key[0] if len(table.key) == 1 else ROW

    def values(self, node: int, table: Table, column: str) -> list[Value]:
        """What a column holds in the node's rows."""
        rows = np.flatnonzero(self.dataset.nodes[table.name] == node).tolist()
        if column == ROW:
            return list(map(Value, rows))
        cells, kind = self.dataset.cells[table.name][column], table.column(column).kind
        codes = [code for code in cells.codes[rows].tolist() if code != BLANK]
        return [
            Value(cells.texts[code] if kind in ("text", "date") else plain(cells.values[code]))
            for code in codes
        ]


def plain(number: float) -> int | float:
    return int(number) if number % 1 == 0 else float(number)
