"""Records seen as facts: each record is a node, and each column a relation."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from ..model import Graph
from ..records import BLANK, Dataset, Link, Table
from ..tables.declared_types import Stated
from ..tables.identity import find_id, relation_name
from ..tables.kinds import read_header, value_kind
from ..tables.links import FULL_NAME
from ..tables.people import PERSON, look_like_people
from ..triples.facts import Column, Facts, sample
from ..triples.measures import graph_values
from ..words import ALIAS_WORDS, unused
from .held_rows import choose_rows, target_rows


@dataclass
class View:
    """The facts of a data set, and what ties them to it."""

    dataset: Dataset
    stated: Stated
    lang: str
    is_whole: bool = False  # however large
    facts: Facts = field(default_factory=Facts)
    relations: dict[tuple[str, str], Column] = field(default_factory=dict)  # by table and column
    keys: dict[str, np.ndarray] = field(default_factory=dict)  # of each row's node, or None

    def __post_init__(self) -> None:
        dataset = self.dataset
        self._links = {(k.table, k.columns[0]): k for k in dataset.links if len(k.columns) == 1}
        self._owners: dict[str, Link] = {}
        for table in dataset.tables:
            if link := self._adds_to(table):
                self._owners[table.name] = link
        self._rows, self.notes = choose_rows(dataset, self.is_whole)
        self._targets = {end: target_rows(dataset, link) for end, link in self._links.items()}
        for table in dataset.tables:
            if table.name not in self._owners:
                self._add_records(table)
        for table in dataset.tables:
            self._subjects(table.name)
        self._find_people()
        for table in sorted(dataset.tables, key=lambda t: (t.name in self._owners, t.name)):
            self._add_facts(table)

    def type_of(self, name: str) -> str:
        link = self._owners.get(name)
        return self.type_of(link.target) if link else self.dataset.table(name).type

    def _adds_to(self, table: Table) -> Link | None:
        """The link to another table's records, if this one's rows only say more about those."""
        first, cells = table.columns[0], self.dataset.cells[table.name]
        link = self._links.get((table.name, first.name))
        if table.owner or not link:
            return link
        chain = link
        while chain.target in self._owners:
            chain = self._owners[chain.target]
        if chain.target == table.name:
            return None
        if table.label == (first.name,) or (table.key == (first.name,) and not table.label):
            return link if len(cells[first.name].texts) == table.size else None
        if len(table.columns) != 2 or any(k.target == table.name for k in self.dataset.links):
            return None
        second = table.columns[1]
        pairs = np.column_stack([cells[first.name].codes, cells[second.name].codes])
        are_names = second.kind == "text" or (table.name, second.name) in self._links
        return link if are_names and len(np.unique(pairs, axis=0)) == len(pairs) else None

    def _in_view(self, table: Table) -> np.ndarray:
        """The rows that have a fact in the view, or that a fact points to."""
        rows = list(self._rows[table.name].values())
        for (source, column), link in self._links.items():
            if link.target == table.name:
                rows.append(self._targets[source, column][self._rows[source][column]])
        distinct = np.unique(np.concatenate(rows))
        return distinct[distinct >= 0]

    def _add_records(self, table: Table) -> None:
        """A record's key is its name, with more after it if it has a namesake."""
        cells, rows = self.dataset.cells[table.name], self._in_view(table)
        id_column = self._id(table)
        blanks = [None] * len(rows)
        ids = cells[id_column].take(rows).row_texts() if id_column else blanks
        labels = [cells[name].take(rows).row_texts() for name in table.label]
        names = list(map(_record_name, rows.tolist(), ids, *labels))
        # Namesakes are numbered by their cells, so that the order of the rows doesn't matter.
        ranks = np.lexsort([cells[name].codes[rows] for name in sorted(cells)]).argsort().tolist()
        counts = Counter(names)
        keys = [
            f"{name}\0{rank:09}" if counts[name] > 1 else name
            for name, rank in zip(names, ranks, strict=True)
        ]
        records = zip(keys, ids, names, strict=True)
        self.facts.entities[table.type] = {key: (code or "", name) for key, code, name in records}
        # On its own, a small number in a question is an amount.
        spoken = (
            (key, f"id {code}" if code.isdecimal() and len(code) <= 3 else code)
            for key, code in zip(keys, ids, strict=True)
            if code
        )
        self.facts.add_aliases(table.type, spoken)
        self.keys[table.name] = np.full(len(cells[table.columns[0].name].codes), None)
        self.keys[table.name][rows] = keys

    def _id(self, table: Table) -> str | None:
        if len(table.key) > 1:
            return None
        found = (
            table.key[0] if table.key else find_id(table, self.dataset.cells[table.name], self.lang)
        )
        return found if table.key or (table.name, found) not in self._links else None

    def _subjects(self, name: str) -> np.ndarray:
        if name not in self.keys:
            self.keys[name] = self._referents(self._owners[name], slice(None))
        return self.keys[name]

    def _referents(self, link: Link, rows: np.ndarray | slice) -> np.ndarray:
        """The keys that some rows of a column refer to. A stray reference is its own key."""
        targets = self._targets[link.table, link.columns[0]][rows]
        keys, is_stray = np.full(len(targets), None), targets == BLANK
        keys[~is_stray] = self._subjects(link.target)[targets[~is_stray]]
        strays = self.dataset.cells[link.table][link.columns[0]].take(rows).take(is_stray)
        keys[is_stray] = [text and _shown_id(text) for text in strays.row_texts()]
        return keys

    def _find_people(self) -> None:
        people = [
            type_name
            for type_name, listed in self.facts.entities.items()
            if look_like_people(sample(name for _, name in listed.values()))
        ]
        # Under one parent, the namesakes of two tables would become one node.
        if len(people) == 1 and people != [PERSON]:
            self.facts.parents[people[0]] = PERSON

    def _add_facts(self, table: Table) -> None:
        subject = self.type_of(table.name)
        owner = self._owners.get(table.name)
        own_id = None if owner else self._id(table)
        naming = owner.columns if owner else {*table.label, own_id}
        is_target = any(link.target == table.name for link in self._links.values())
        if not (owner or is_target) and {column.name for column in table.columns} <= set(naming):
            naming = table.label  # or the graph, which is made of facts, would lack the records
        lists = {t.columns[1].name for t in self.dataset.tables if t.owner == table.name}
        headers = {self.stated.relation_words(column.name, self.lang) for column in table.columns}
        taken = {column.name for column in self.facts.columns if column.subject_type == subject}
        for column in table.columns:
            link = self._links.get((table.name, column.name))
            is_name = column.name in naming and (owner or not link)
            if is_name or column.name in lists or (column.name, len(table.label)) == (FULL_NAME, 2):
                continue
            rows = self._rows[table.name][column.name]
            cells = self.dataset.cells[table.name][column.name].take(rows)
            name = self.stated.relation_words(column.name, self.lang)
            if column.kind == "flag":
                cells = cells.rewritten([{"0": "no", "1": "yes"}.get(t, t) for t in cells.texts])
            objects = self._referents(link, rows) if link else np.array(cells.row_texts(), object)
            subjects = self.keys[table.name][rows]
            is_fact = subjects.astype(bool) & objects.astype(bool)
            pairs = subjects[is_fact].tolist(), objects[is_fact].tolist()
            if name in ALIAS_WORDS:
                self.facts.add_aliases(subject, zip(*pairs, strict=True))
                continue
            if link and relation_name(name) not in headers:
                name = relation_name(name)
            if name in taken and owner and not table.owner:
                name = f"{table.type}_{name}"
            found = Column(unused(name, taken), *pairs, table.name, subject, is_read=True)
            if link:
                found.object_type = self.type_of(link.target)
            elif kind := value_kind(read_header(column.name), column.kind):
                found.kind, found.values = kind, graph_values(column, cells, self.lang)
            taken.add(found.name)
            self.facts.columns.append(found)
            self.relations[table.name, column.name] = found

    def tied(self, graph: Graph, keys: list[str]) -> Dataset:
        """The data set with its relations and its nodes, which have these keys."""
        schema, tables, numbers = graph.schema, [], {}
        for table in self.dataset.tables:
            found = (self.relations.get((table.name, column.name)) for column in table.columns)
            columns = tuple(
                replace(column, relation=f"{own.subject_type}.{own.name}") if own else column
                for column, own in zip(table.columns, found, strict=True)
            )
            tables.append(replace(table, columns=columns))
            root = schema.root(self.type_of(table.name))
            position = schema.root_types.index(root) if root in schema.root_types else BLANK
            members = np.flatnonzero(graph.node_types == position).tolist()
            nodes = {keys[node]: node for node in members}
            rows = [nodes.get(key, BLANK) for key in self.keys[table.name].tolist()]
            numbers[table.name] = np.array(rows, dtype=np.int32)
        return replace(self.dataset, tables=tuple(tables), nodes=numbers)


def _record_name(row: int, code: str | None, *labels: str | None) -> str:
    label = " ".join(filter(None, labels))
    if "\n" in label:
        return re.sub(r"(?<!\s)\s*\n\s*", " ", label)
    return label or _shown_id(code or str(row + 1))


def _shown_id(code: str) -> str:
    return f"#{code}" if code.isdecimal() else code
