"""A data set as the planner sees it: a flat list of tables and columns to point at."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from ..graph.records import Cells, Column, Dataset, Link, Table
from ..lang.normalize import name_words
from .grammar import DATE, FLAG, NUMBER, TABLE, TEXT

_POINTERS = {"text": TEXT, "date": DATE, "flag": FLAG}


@dataclass(frozen=True)
class Item:
    """A table or one of its columns. A many-valued attribute is a column of its owner."""

    table: Table
    column: Column | None = None
    listed_in: Table | None = None  # the list table, whose second column is `column`

    @property
    def name(self) -> str:
        return self.column.name if self.column else self.table.name

    @property
    def pointer(self) -> str:
        return _POINTERS.get(self.column.kind, NUMBER) if self.column else TABLE

    @property
    def home(self) -> tuple[str, str]:
        """The table and column that hold a column's cells."""
        return (self.listed_in or self.table).name, self.name

    @property
    def is_label(self) -> bool:
        return bool(self.column) and self.name in self.table.label

    @property
    def is_key(self) -> bool:
        return bool(self.column) and self.name in self.table.key


class Catalog:
    """`readable` gives words for relations and types whose own names say nothing."""

    def __init__(self, dataset: Dataset, readable: Mapping[str, str] | None = None) -> None:
        self.dataset, self.readable = dataset, readable or {}
        self.items = list(self._items())
        self.tables = {i.name: n for n, i in enumerate(self.items) if not i.column}
        self.columns = {(i.table.name, i.name): n for n, i in enumerate(self.items) if i.column}
        self.homes = {self.items[n].home: n for n in self.columns.values()}

    def words(self, item: Item) -> list[str]:
        known_as = item.column.relation if item.column else item.name
        return name_words(self.readable.get(known_as, item.name)) or [item.name]

    def cells(self, item: Item) -> Cells:
        table, column = item.home
        return self.dataset.cells[table][column]

    def link(self, item: Item) -> Link | None:
        """The link that a column starts."""
        return self._links.get(item.home) if item.column else None

    def owner_link(self, listed_in: Table) -> Link:
        return self._links[listed_in.name, listed_in.columns[0].name]

    @cached_property
    def linked_to(self) -> set[tuple[str, str]]:
        """The columns that other columns point to."""
        links = filter(None, map(self.link, self.items))
        return {(link.target, name) for link in links for name in link.target_columns}

    @cached_property
    def _links(self) -> dict[tuple[str, str], Link]:
        return {(link.table, name): link for link in self.dataset.links for name in link.columns}

    def _items(self) -> Iterator[Item]:
        lists: dict[str, dict[str, Table]] = {}
        for table in self.dataset.tables:
            if table.owner:
                lists.setdefault(table.owner, {})[table.columns[1].name] = table
        named = {k.target for k in self.dataset.links if k.target_columns == self._label(k.target)}
        for table in self.dataset.tables:
            listed = lists.get(table.name, {})
            # A table of bare names adds nothing to the columns that point to it.
            if table.owner or (table.name in named and len(table.columns) == 1 and not listed):
                continue
            yield Item(table)
            yield from (Item(table, c) for c in table.columns if c.name not in listed)
            yield from (Item(table, many.columns[1], many) for many in listed.values())

    def _label(self, table: str) -> tuple[str, ...]:
        return self.dataset.table(table).label
