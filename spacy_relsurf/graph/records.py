"""The data model: tables of records, with typed columns and links.

A graph is the same thing. Each type is a table keyed by its nodes' names, a relation with one value
per node is a column, and one with many is a list table.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from .strings import Strings

Kind = Literal["text", "number", "money", "duration", "date", "year", "flag"]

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


@dataclass(frozen=True)
class Column:
    name: str  # as the source spells it, and distinct within its table whatever the case
    kind: Kind = "text"
    unit: str = ""  # a currency code, "%", or a unit such as "kg"
    relation: str = ""  # its label in the graph view, such as "book.author"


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


@dataclass(frozen=True, eq=False)
class Dataset:
    tables: tuple[Table, ...]
    links: tuple[Link, ...] = ()
    # By table and column. For a database that is queried live, these hold only a sample of rows.
    cells: dict[str, dict[str, Cells]] = field(default_factory=dict)

    def table(self, name: str) -> Table:
        return self._by_name[name]

    @cached_property
    def _by_name(self) -> dict[str, Table]:
        return {table.name: table for table in self.tables}
