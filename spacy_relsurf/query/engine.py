"""The embedded engine: DuckDB, holding in memory the columns that queries have read."""

import os
import threading
from collections import defaultdict
from functools import cached_property
from typing import Any, NamedTuple

import duckdb
import numpy as np
from sqlglot import exp

from ..graph.records import ROW, Cells, Dataset, Table
from .backends import SqlBackend, past_time_limit
from .errors import PlanError, TooCostlyError
from .headings import unused_name
from .kinds import find_column
from .sql.cells import MOST_DECIMALS, Sql, Typed, aliased, call, cast, column, name, quoted
from .sql.queries import Written
from .sql.scopes import Bound, Statement, Term, ordering

_SETTINGS: dict[str, Any] = {
    # Queries run on the thread that asks. That keeps sums in one order, and makes forking safe.
    "threads": 1,
    "async_threads": 0,
    "enable_external_access": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    "temp_directory": "",
}
# A table with fewer cells is loaded whole, since each load has a fixed cost.
_FEW_CELLS = 50_000
_MOST_KEY = 2**31


class _Part(NamedTuple):
    """A column in DuckDB: the values of one of the data set's columns, or its text."""

    column: str
    is_text: bool


class _Stored:
    """How a table is held in DuckDB, where names that differ only in case are the same."""

    def __init__(self, table: Table, cells: dict[str, Cells], stored_name: str) -> None:
        self.table, self.name, self._cells = table, stored_name, cells
        self.names = {_Part(ROW, False): ROW}
        wishes = {_Part(c.name, c.kind == "text"): c.name or "column" for c in table.columns}
        wishes |= {_Part(c.name, True): f"{c.name} text" for c in table.columns if c.kind != "text"}
        for part, wish in wishes.items():
            self.names[part] = unused_name(wish, list(self.names.values()))
        self._traits: dict[str, tuple[bool, int | None]] = {ROW: (False, 0)}

    def traits(self, column_name: str) -> tuple[bool, int | None]:
        """Whether some text has no value, and how many decimals the values have."""
        if column_name not in self._traits:
            values = self._cells[column_name].values
            known = values[~np.isnan(values)]
            fitting = (n for n in range(MOST_DECIMALS + 1) if (known.round(n) == known).all())
            self._traits[column_name] = len(known) < len(values), next(fitting, None)
        return self._traits[column_name]

    def array(self, part: _Part) -> tuple[np.ndarray, str]:
        """A column's cells and SQL type. BLANK is -1, so it picks what is put last."""
        if part.column == ROW:
            return np.arange(self.table.size), "BIGINT"
        cells = self._cells[part.column]
        if part.is_text:
            return np.array([*cells.texts, None], dtype=object)[cells.codes], "TEXT"
        values = np.append(cells.values, np.nan)
        if self.table.column(part.column).kind == "date":
            return np.round(values * 1e6).astype("datetime64[us]")[cells.codes], "TIMESTAMP"
        # Keys join faster as integers.
        is_whole = self.traits(part.column)[1] == 0 and not (np.abs(values) > _MOST_KEY).any()
        return values[cells.codes], "BIGINT" if is_whole else "DOUBLE"


class _Statement(Statement):
    dialect = "duckdb"

    def __init__(self, dataset: Dataset, stored: dict[str, _Stored]) -> None:
        super().__init__(dataset)
        self._stored = stored
        self.reads: dict[_Stored, set[_Part]] = defaultdict(set)

    def table(self, table: Table, alias: str) -> Bound:
        stored = self._stored[table.name]

        def read(column_name: str, is_text: bool) -> Sql:
            self.reads[stored].add(part := _Part(column_name, is_text))
            return column(alias, stored.names[part])

        def cell(column_name: str) -> Typed:
            found = find_column(table, column_name)
            value = read(column_name, found.kind == "text")
            if found.kind == "text":
                return Typed(value, "text")
            irregular, decimals = stored.traits(column_name)
            written = None if column_name == ROW else lambda: read(column_name, True)
            return Typed(
                value, found.kind, found.unit, found.precision, written, irregular, decimals
            )

        return Bound(
            aliased(exp.Table(this=name(stored.name)), alias), cell, [Term(read(ROW, False))]
        )

    def first(self, value: Sql, order: list[Term]) -> Sql:
        return call("FIRST", exp.Order(this=value, expressions=ordering(order).expressions))

    def number(self, value: Sql) -> Sql:
        return value if isinstance(value, exp.Paren) else cast(value, "DOUBLE")


class _Database:
    def __init__(self) -> None:
        self.connection = duckdb.connect(config=_SETTINGS)
        self._loaded: dict[_Stored, set[_Part]] = {}
        self._loading = threading.Lock()
        self._idle: list[tuple[duckdb.DuckDBPyConnection, int]] = []  # with their time limits

    def fetch(self, written: Written, milliseconds: int) -> list[tuple]:
        """Cursors are used again, since setting one up costs as much as a small query."""
        try:
            cursor, limit = self._idle.pop()
        except IndexError:
            cursor, limit = self.connection.cursor(), 0
        if limit != milliseconds:
            cursor.execute(f"SET SESSION max_execution_time = {milliseconds}")
        rows = cursor.execute(written.sql, written.parameters).fetchall()
        self._idle.append((cursor, milliseconds))
        return rows

    def load(self, stored: _Stored, parts: set[_Part]) -> None:
        if parts <= self._loaded.get(stored, set()):
            return
        with self._loading, self.connection.cursor() as cursor:
            held, table = self._loaded.get(stored, set()), quoted(stored.name)
            if stored.table.size * len(stored.names) <= _FEW_CELLS:
                parts = set(stored.names)
            arrays, columns = {}, []
            for i, part in enumerate(parts - held):
                arrays[f"c{i}"], sql_type = stored.array(part)
                columns.append(f"CAST(c{i} AS {sql_type}) AS {quoted(stored.names[part])}")
            if not arrays:  # another thread has just loaded them
                return
            cursor.register(source := f"{stored.name} arrays", arrays)
            rows = f"SELECT {', '.join(columns)} FROM {quoted(source)}"
            if held:
                rows = f"SELECT * FROM {table} POSITIONAL JOIN ({rows})"
            # A query that is running keeps the table that it started with.
            cursor.execute(f"CREATE OR REPLACE TABLE {table} AS {rows}")
            self._loaded[stored] = held | parts


class Engine(SqlBackend):
    """Runs plans on a data set. It can be pickled, and used from several threads and processes."""

    def __init__(self, dataset: Dataset) -> None:
        super().__init__(dataset)
        # By process: a forked child opens its own, as its parent's may have been mid-query.
        self._databases: dict[int, _Database] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.dataset,)

    @cached_property
    def _stored(self) -> dict[str, _Stored]:
        stored: dict[str, _Stored] = {}
        for table in self.dataset.tables:
            stored_name = unused_name(table.name or "table", [s.name for s in stored.values()])
            stored[table.name] = _Stored(table, self.dataset.cells.get(table.name, {}), stored_name)
        return stored

    def _statement(self) -> Statement:
        return _Statement(self.dataset, self._stored)

    def _fetch(self, statement: Statement, written: Written, milliseconds: int) -> list[tuple]:
        assert isinstance(statement, _Statement)
        process = os.getpid()
        database = self._databases.get(process) or self._databases.setdefault(process, _Database())
        for stored, parts in statement.reads.items():
            database.load(stored, parts)
        try:
            return database.fetch(written, milliseconds)
        except duckdb.InterruptException as error:
            raise past_time_limit(milliseconds) from error
        except duckdb.OutOfMemoryException as error:
            raise TooCostlyError("The query ran out of memory. Narrow the question.") from error
        except (duckdb.NotImplementedException, duckdb.DataError) as error:
            raise PlanError(f"The engine can't run this plan: {error}") from error
