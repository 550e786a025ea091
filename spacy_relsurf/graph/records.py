"""The data model: tables of records, with typed columns and links.

A graph is the same thing. Each type is a table keyed by its nodes' names, a relation with one value
per node is a column, and one with many is a list table.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from itertools import count
from typing import Literal

import numpy as np

from ..storage import State
from ..values.units import unit_ratio
from .strings import Strings

Kind = Literal["text", "number", "money", "duration", "date", "year", "flag"]
Precision = Literal["", "month", "day", "second", "mixed"]

# Every table has this hidden column: a record's position in its source, from 0.
ROW = "_row"
BLANK = -1


@dataclass(frozen=True, eq=False)
class Cells:
    """One column's cells: the text that the source wrote, beside its typed value."""

    texts: Strings  # distinct
    # A float64 for each text: an amount, minutes for a duration, seconds since 1970 for a date, a
    # year, or 0 and 1 for a flag. NaN in a text column, and for a text that has no such value.
    values: np.ndarray
    codes: np.ndarray  # an int32 for each row: a position in `texts`, or BLANK

    @classmethod
    def of(cls, rows: Iterable[str | None]) -> "Cells":
        """Untyped cells, from a text for each row."""
        # Numbered as they come, so that each row is looked up once.
        numbers: dict[str | None, int] = defaultdict(count(1).__next__, {None: 0, "": 0})
        numbered = np.fromiter(map(numbers.__getitem__, rows), np.int32)
        texts = list(filter(None, numbers))
        del numbers
        order = np.array(sorted(range(len(texts)), key=texts.__getitem__), dtype=np.int32)
        codes = np.full(len(texts) + 1, BLANK, dtype=np.int32)
        codes[order + 1] = np.arange(len(texts))
        ordered = Strings.of(np.array(texts, dtype=object)[order])
        return cls(ordered, np.full(len(texts), np.nan), codes[numbered])

    @classmethod
    def of_rows(cls, rows: np.ndarray) -> "Cells":
        """Cells that refer to records by their positions."""
        distinct, codes = np.unique(rows, return_inverse=True)
        texts = Strings.of(map(str, distinct.tolist()))
        return cls(texts, distinct.astype(np.float64), codes.astype(np.int32))

    def rewritten(self, texts: Sequence[str | None]) -> "Cells":
        """Untyped cells with a new text, or None for a blank, in place of each distinct text."""
        distinct = Cells.of([*texts, None])
        return replace(distinct, codes=distinct.codes[self.codes])

    def take(self, rows: np.ndarray | slice = slice(None)) -> "Cells":
        """Some rows, with only the texts that they hold."""
        codes = self.codes[rows]
        is_held = replace(self, codes=codes).counts() > 0
        renumbered = np.append(np.cumsum(is_held) - 1, BLANK).astype(np.int32)
        return Cells(self.texts.where(is_held), self.values[is_held], renumbered[codes])

    def row_texts(self) -> list[str | None]:
        return np.array([*self.texts, None], dtype=object)[self.codes].tolist()

    def row_values(self) -> np.ndarray:
        return np.append(self.values, np.nan)[self.codes]

    def counts(self) -> np.ndarray:
        """How many rows hold each text."""
        return np.bincount(self.codes + 1, minlength=len(self.texts) + 1)[1:]

    def sample(self, size: int = 300) -> list[str]:
        """Some of the distinct texts, evenly spread."""
        total = len(self.texts)
        if total <= size:
            return list(self.texts)
        return [self.texts[i * total // size] for i in range(size)]


@dataclass(frozen=True)
class Column:
    name: str  # as the source spells it, and distinct within its table whatever the case
    kind: Kind = "text"
    unit: str = ""  # a currency code, "%", or a unit such as "kg"
    relation: str = ""  # its label in the graph view, such as "book.author"
    scale: float = 1  # what the header multiplies by: under "$ millions", 2500 is kept as 2500
    fractions: bool = False  # the values lie between -1 and 1, so 10% means 0.1
    # How exact the dates are. Where that is "mixed", show the texts. A date stands for its start.
    precision: Precision = ""
    unread: int = 0  # rows with a text but no value, which sums and comparisons therefore lack
    decimal_mark: str = ""  # kept only where some cells are in other currencies, to read those by

    def convert(self, number: float, unit: str = "", *, scaled: bool = False) -> float | None:
        """An amount from a question in this column's own terms, or None if its unit can't be.

        `scaled` says that the question spelt out its size, as in "2 billion".
        """
        own = "minutes" if self.kind == "duration" else self.unit
        if unit and own:
            ratio = unit_ratio(unit, own)
        else:
            ratio = 0.01 if self.fractions and unit_ratio(unit, "%") else 1
        if ratio is None:
            return None
        return float(
            f"{number * ratio / (self.scale if scaled or number >= self.scale else 1):.15g}"
        )


@dataclass(frozen=True)
class Table:
    name: str
    columns: tuple[Column, ...]
    size: int  # rows
    key: tuple[str, ...] = ()  # the columns that identify a record; with none, its position does
    label: tuple[str, ...] = ()  # the columns that people call a record by, if any
    # A list table holds the items of a many-valued attribute of the table `owner`. Its first column
    # links to the owner, and its second holds an item. Where the source wrote a list in one cell,
    # the owner keeps that cell whole, in a column of the same name as the second.
    owner: str = ""
    type: str = ""  # what one record is called, such as "book": its type in the graph view

    def column(self, name: str) -> Column:
        return self._by_name[name]

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {ROW: Column(ROW, "number")} | {column.name: column for column in self.columns}


@dataclass(frozen=True)
class Link:
    """A foreign key. Both ends have the same kind, and the target may be ROW."""

    table: str
    columns: tuple[str, ...]
    target: str
    target_columns: tuple[str, ...]


@dataclass(frozen=True)
class Server:
    """Where a database that is queried live is found."""

    url: str  # without a password
    schema: str
    types: dict[str, dict[str, str]]  # by table and column, as the server names them
    # One that came in the URL. It is never saved: a loaded pipeline takes it as libpq does.
    password: str | None = field(default=None, repr=False, compare=False)

    def __reduce__(self) -> tuple:
        return Server, (self.url, self.schema, self.types)


@dataclass(frozen=True, eq=False)
class Dataset:
    tables: tuple[Table, ...]
    links: tuple[Link, ...] = ()
    # By table and column. For a database that is queried live, these hold only a sample of rows.
    cells: dict[str, dict[str, Cells]] = field(default_factory=dict)
    notes: tuple[str, ...] = ()  # what reading left out or changed; not saved, as they hold paths
    # By table, each row's node in the graph view, or BLANK. The rows of a table that only says more
    # about another's records, as a list table does, have those records' nodes.
    nodes: dict[str, np.ndarray] = field(default_factory=dict)
    server: Server | None = None
    is_graph: bool = False  # read from triples or RDF

    def table(self, name: str) -> Table:
        return self._by_name[name]

    @cached_property
    def _by_name(self) -> dict[str, Table]:
        return {table.name: table for table in self.tables}

    def to_state(self) -> State:
        """The columns' arrays go end to end, since each array costs time to load."""
        every = [self.cells[t.name][c.name] for t in self.tables for c in t.columns]
        parts = [(c.texts.data, c.texts.offsets, c.values, c.codes) for c in every]
        server = self.server
        return {
            "tables": [asdict(table) for table in self.tables],
            "links": [asdict(link) for link in self.links],
            "lengths": [list(map(len, arrays)) for arrays in parts],
            "cells": [np.concatenate(arrays) for arrays in zip(*parts, strict=True)],
            "nodes": self.nodes,
            "is_graph": self.is_graph,
            "server": server and [server.url, server.schema, server.types],
        }

    @classmethod
    def from_state(cls, state: State) -> "Dataset":
        tables = tuple(
            Table(**_with_tuples(table | {"columns": [Column(**c) for c in table["columns"]]}))
            for table in state["tables"]
        )
        ends = np.cumsum(state["lengths"], axis=0).T
        parts = zip(*(np.split(a, ends[i][:-1]) for i, a in enumerate(state["cells"])), strict=True)
        every = (Cells(Strings(data, offsets), *rest) for data, offsets, *rest in parts)
        return cls(
            tables,
            tuple(Link(**_with_tuples(link)) for link in state["links"]),
            {
                table.name: {column.name: next(every) for column in table.columns}
                for table in tables
            },
            nodes=state["nodes"],
            server=state["server"] and Server(*state["server"]),
            is_graph=state["is_graph"],
        )


def _with_tuples(fields: State) -> State:
    return {key: tuple(value) if type(value) is list else value for key, value in fields.items()}
