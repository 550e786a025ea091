"""Tables in terms of the graph. A column that the triples don't hold whole has no SPARQL."""

from collections import defaultdict
from dataclasses import replace
from functools import cached_property

import numpy as np

from ...graph.model import Graph
from ...graph.records import BLANK, ROW, Cells, Dataset, Link, Table
from ...graph.strings import Strings
from ..terms import Terms
from .properties import Property
from .syntax import UnsayableError

End = int  # 2 * relation + side


class Mapping:
    """Each column is checked against the triples when a plan first reads it."""

    def __init__(self, dataset: Dataset, graph: Graph, lang: str) -> None:
        self.dataset, self.graph, self.terms = dataset, graph, Terms(graph, lang)
        self._relations = {r.label: number for number, r in enumerate(graph.schema.relations)}
        self._links = {(k.table, k.columns[0]): k for k in dataset.links if len(k.columns) == 1}
        self._sharing: dict[str, list[int]] = defaultdict(list)
        for number, iri in enumerate(self.terms.relations):
            self._sharing[iri].append(number)
        self._properties: dict[tuple[str, str], Property | None] = {}
        self._unions: dict[tuple[Property, Property], Property] = {}
        self._records: dict[str, np.ndarray] = {}
        self._within: dict[tuple[End | Property, str], bool] = {}
        self._covers: dict[str, tuple[list[End], list[int]]] = {}

    def column(self, table: str, column: str) -> Property:
        if (table, column) not in self._properties:
            self._properties[table, column] = None
            self._properties[table, column] = self._property(self.dataset.table(table), column)
        if (found := self._properties[table, column]) is None:
            raise UnsayableError(f"the column {column} of {table}, which the graph lacks")
        return found

    def both(self, left: Property, right: Property) -> Property:
        """A column with the cells of two that have one naming."""
        if left is right:
            return left
        if (left, right) not in self._unions:
            nodes, first = np.unique(np.concatenate([left.nodes, right.nodes]), return_index=True)
            texts = [c.cells.texts[code] for c in (left, right) for code in c.codes.tolist()]
            numbers = np.concatenate([c.cells.values[c.codes] for c in (left, right)])
            codes = np.arange(len(nodes))
            cells = Cells(Strings.of(texts).take(first), numbers[first], codes)
            self._unions[left, right] = replace(left, cells=cells, nodes=nodes, codes=codes)
        return self._unions[left, right]

    def is_list(self, table: str) -> bool:
        return bool(self.dataset.table(table).owner)

    def is_within(self, end: End, table: str) -> bool:
        """Whether only the table's records stand at this end of the relation's predicate."""
        if (end, table) not in self._within:
            reached = self._reached(end)
            self._within[end, table] = not reached[~self._members(table)].any()
        return self._within[end, table]

    def holds(self, column: Property, table: str) -> bool:
        """Whether each of a column's nodes is one of the table's records."""
        if (column, table) not in self._within:
            self._within[column, table] = bool(self._members(table)[column.nodes].all())
        return self._within[column, table]

    def cover(self, table: str) -> tuple[list[End], list[int]]:
        """A few ends at which just the table's records stand, and the records at none of them."""
        if table not in self._covers:
            left = self._members(table)
            root = self.graph.node_types[self.records(table)[:1]].tolist()
            roots = self.graph.schema.end_roots
            ends = [e for e, r in enumerate(roots) if r in root and self.is_within(e, table)]
            reached, chosen = {end: self._reached(end) for end in ends}, []
            while left.any() and reached:
                end = max(reached, key=lambda end: int((reached[end] & left).sum()))
                if (gained := reached.pop(end) & left).any():
                    chosen.append(end)
                    left = left & ~gained
            self._covers[table] = chosen, np.flatnonzero(left).tolist()
        return self._covers[table]

    def records(self, name: str) -> np.ndarray:
        """The node of each row; for a list table, that of its owner."""
        if name not in self._records:
            table = self.dataset.table(name)
            nodes = self.dataset.nodes.get(name, np.zeros(0, np.int32))
            is_whole = len(nodes) == table.size and (nodes >= 0).all()
            is_fit = is_whole and (table.owner or np.bincount(nodes, minlength=1).max() <= 1)
            self._records[name] = nodes if is_fit else nodes[:0]
        if not len(self._records[name]):
            raise UnsayableError(f"the table {name}, whose rows are not the graph's nodes")
        return self._records[name]

    def _property(self, table: Table, name: str) -> Property | None:
        column, records = table.column(name), self.records(table.name)
        link = self._links.get((table.name, name))
        if name == ROW:
            if table.owner:
                return None
            texts = Strings(np.zeros(0, np.uint8), np.zeros(table.size + 1, np.int64))
            cells = Cells(texts, np.arange(table.size, dtype=float), np.arange(table.size))
        else:
            cells = self.dataset.cells[table.name][name]
        is_filled = cells.codes != BLANK
        relation = self._relations.get(column.relation)
        if table.owner and name == table.columns[0].name:
            relation, nodes = None, records
        elif relation is None:
            nodes = records
        elif (objects := self._objects(table, records, relation, cells, link)) is None:
            return None
        else:
            nodes = objects
        distinct, first, inverse = np.unique(nodes[is_filled], True, True)
        codes = cells.codes[is_filled]
        if not len(distinct) or (relation is None and not is_filled.all()):
            return None
        if not _same_cells(cells, column.kind == "text", codes[first][inverse], codes):
            return None
        root = self.graph.schema.root_types[self.graph.node_types[distinct[0]]]
        found = Property(
            self.terms, column.kind, cells, distinct, codes[first], root, relation, is_filled.all()
        )
        if found.is_literal and found.sort == "text":
            return None
        found.naming = "names" if found.is_named else (table.name, name)
        if link and not found.is_named and (self._linked(link) == nodes)[is_filled].all():
            found.naming = self.column(link.target, link.target_columns[0]).naming
        return found

    def _objects(
        self, table: Table, records: np.ndarray, relation: int, cells: Cells, link: Link | None
    ) -> np.ndarray | None:
        """Each row's object, if the rows are the very facts that the predicate gives of them."""
        graph = self.graph
        root = graph.schema.end_roots[2 * relation]
        sharing = self._sharing[self.terms.relations[relation]]
        if any(
            other != relation and graph.schema.end_roots[2 * other] == root for other in sharing
        ):
            return None
        subjects, objects = self._facts(relation)
        is_filled = cells.codes != BLANK
        if not table.owner:
            by_subject = np.full(len(graph), -1, np.int32)
            by_subject[subjects] = objects
            nodes = by_subject[records]
        elif link and not self.column(link.target, link.target_columns[0]).is_named:
            nodes = self._linked(link)
        else:
            named = {graph.names[node]: node for node in np.unique(objects).tolist()}
            nodes = np.array([*(named.get(text, -1) for text in cells.texts), -1])[cells.codes]
        held = np.sort(
            records[is_filled].astype(np.int64) << 32 | nodes[is_filled].astype(np.uint32)
        )
        is_ours = self._members(table.owner or table.name)[subjects]
        stated = subjects[is_ours].astype(np.int64) << 32 | objects[is_ours]
        is_whole = np.array_equal(held, stated) and not (table.owner and not is_filled.all())
        return nodes if is_whole else None

    def _linked(self, link: Link) -> np.ndarray:
        """For each row, the node of the record that it links to, or -1."""
        cells, records = self.dataset.cells[link.table][link.columns[0]], self.records(link.target)
        if link.target_columns[0] == ROW:
            return np.append(records[cells.values.astype(np.int64)], -1)[cells.codes]
        target = self.dataset.cells[link.target][link.target_columns[0]]
        is_text = self.dataset.table(link.table).column(link.columns[0]).kind == "text"
        keys, held = (list(c.texts) if is_text else c.values.tolist() for c in (cells, target))
        pairs = zip(target.codes.tolist(), records.tolist(), strict=True)
        by_key = {held[code]: node for code, node in pairs if code != BLANK}
        return np.array([*(by_key.get(key, -1) for key in keys), -1], np.int32)[cells.codes]

    def _members(self, table: str) -> np.ndarray:
        members = np.zeros(len(self.graph), bool)
        members[self.records(table)] = True
        return members

    def _reached(self, end: End) -> np.ndarray:
        reached = np.zeros(len(self.graph), bool)
        for relation in self._sharing[self.terms.relations[end // 2]]:
            reached[self._facts(relation)[end % 2]] = True
        return reached

    def _facts(self, relation: int) -> tuple[np.ndarray, np.ndarray]:
        facts = self.graph.triples[self._relation_column == relation]
        return facts[:, 0], facts[:, 2]

    @cached_property
    def _relation_column(self) -> np.ndarray:
        return np.ascontiguousarray(self.graph.triples[:, 1])


def _same_cells(cells: Cells, is_text: bool, left: np.ndarray, right: np.ndarray) -> bool:
    if is_text:
        return np.array_equal(left, right)
    return np.array_equal(cells.values[left], cells.values[right], equal_nan=True)
