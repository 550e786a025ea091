"""Running plans on the PostgreSQL database that a data set describes."""

from decimal import Decimal
from functools import cached_property
from typing import Any

from sqlglot import exp

from ..errors import needs_extra
from ..graph.records import ROW, Column, Dataset, Server, Table
from .backends import TIMEOUT, SqlBackend, past_time_limit
from .errors import EndpointError
from .kinds import find_column
from .sql.cells import Sql, Typed, aliased, call, cast, column, divided, extract, name
from .sql.queries import Written
from .sql.scopes import Bound, Statement, Term, ordering

with needs_extra("postgres", "Querying PostgreSQL"):
    import psycopg

_INTEGERS = ("smallint", "integer", "bigint")
# Where a row is stored. A view has no such columns.
_ADDRESS = ("tableoid", "ctid")
_STORED_TABLES = """
    SELECT relname FROM pg_catalog.pg_class JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace
    WHERE nspname = $1 AND relkind IN ('r', 'p', 'm')
        AND has_table_privilege(pg_class.oid, 'SELECT')
"""


class _Statement(Statement):
    dialect = "postgres"

    def __init__(self, dataset: Dataset, server: Server, stored: set[str]) -> None:
        super().__init__(dataset)
        self._server, self._stored = server, stored

    def table(self, table: Table, alias: str) -> Bound:
        place = {"this": name(table.name), "db": name(self._server.schema)}
        relation = aliased(exp.Table(**place), alias)
        address = _ADDRESS if not table.key and table.name in self._stored else ()

        def cell(column_name: str) -> Typed:
            if column_name != ROW:
                return self._cell(table, find_column(table, column_name), alias)
            # Numbering reads the whole table, so it is done only where nothing else will do.
            window = exp.Window(this=exp.RowNumber(), order=ordering(order))
            position = exp.Sub(this=window, expression=exp.Literal.number(1))
            kept = [column(alias, each) for each in (*address, *(c.name for c in table.columns))]
            numbered = exp.Select(
                expressions=[*kept, exp.Alias(this=position, alias=name(ROW))],
                from_=exp.From(this=aliased(exp.Table(**place), alias)),
            )
            relation.set("db", None)
            relation.set("this", exp.Subquery(this=numbered))
            return Typed(column(alias, ROW), "number")

        order = [Term(column(alias, each)) for each in address]
        order += [term for key in table.key for term in self.terms(cell(key))]
        return Bound(relation, cell, order or [Term(cell(ROW).value)])

    def _cell(self, table: Table, found: Column, alias: str) -> Typed:
        raw, server_type = column(alias, found.name), self._server.types[table.name][found.name]
        if found.kind == "text":
            return Typed(_unless(cast(raw, "TEXT"), ""), "text")
        if found.kind == "flag":
            return Typed(cast(raw, "INT"), "flag", written=lambda: cast(raw, "TEXT"))
        if found.kind == "date":
            return Typed(cast(raw, "TIMESTAMP"), "date")
        if server_type == "interval":
            minutes = divided(extract("EPOCH", raw), exp.Literal.number(60))
            return Typed(exp.Paren(this=minutes), found.kind)
        value = raw if server_type in _INTEGERS else _unless(self.number(raw), "NaN")
        return Typed(value, found.kind, found.unit)

    def first(self, value: Sql, order: list[Term]) -> Sql:
        values = call("ARRAY_AGG", exp.Order(this=value, expressions=ordering(order).expressions))
        return exp.Bracket(this=exp.Paren(this=values), expressions=[exp.Var(this="1")])

    def number(self, value: Sql) -> Sql:
        return cast(value, "DECIMAL")

    def by_code_point(self, text: Sql) -> Sql:
        return exp.Collate(this=text, expression=name("C"))

    def indexed(self, value: Sql) -> Sql:
        is_date = isinstance(value, exp.Cast) and value.is_type("timestamp")
        return value.this if is_date or isinstance(value, exp.Nullif) else value


class Postgres(SqlBackend):
    """Each query is a read-only transaction on a connection of its own."""

    def __init__(self, dataset: Dataset) -> None:
        super().__init__(dataset)
        assert dataset.server
        self._server = dataset.server

    @cached_property
    def _stored(self) -> set[str]:
        found = self._execute(_STORED_TABLES, [self._server.schema], int(TIMEOUT * 1000))
        return {table for (table,) in found}

    def _statement(self) -> Statement:
        return _Statement(self.dataset, self._server, self._stored)

    def _fetch(self, statement: Statement, written: Written, milliseconds: int) -> list[tuple]:
        exact = [Decimal(str(p)) if isinstance(p, float) else p for p in written.parameters]
        return self._execute(written.sql, exact, milliseconds)

    def _execute(self, sql: str, parameters: list[Any], milliseconds: int) -> list[tuple]:
        server = self._server
        try:
            with psycopg.connect(
                server.url,
                password=server.password,
                connect_timeout=max(2, milliseconds // 1000),
                cursor_factory=psycopg.RawCursor,
            ) as connection:
                connection.read_only = True
                connection.execute(
                    f"SET LOCAL statement_timeout = {milliseconds}; SET LOCAL DateStyle = ISO"
                )
                return connection.execute(sql, parameters).fetchall()
        except psycopg.errors.QueryCanceled as error:
            raise past_time_limit(milliseconds) from error
        except psycopg.OperationalError as error:
            raise EndpointError(
                f"Can't query {server.url}: {error}. Check that the server is up. Its password is "
                "not saved: set PGPASSWORD, or put it in ~/.pgpass."
            ) from None
        except psycopg.Error as error:
            raise EndpointError(
                f"{server.url} refused the query: {error.diag.message_primary or error}. If its "
                "tables have changed, train the pipeline again."
            ) from None


def _unless(value: Sql, blank: str) -> Sql:
    return exp.Nullif(this=value, expression=exp.Literal.string(blank))
