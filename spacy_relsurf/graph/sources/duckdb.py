"""DuckDB files."""

from pathlib import Path
from typing import Any

import polars as pl

from ...errors import RelsurfError
from ..records import Link
from .frames import polars_columns
from .sheet import Sheet, check_width, distinct_names, noting_views, quoted

_OWN = "database_name = current_database()"


def read_duckdb(path: Path) -> list[Sheet]:
    import duckdb

    settings: Any = {"enable_external_access": False, "autoinstall_known_extensions": False}
    try:
        with duckdb.connect(path, read_only=True, config=settings) as database:
            listed = database.execute(
                f"SELECT schema_name, table_name FROM duckdb_tables() WHERE {_OWN} "
                "ORDER BY schema_name != 'main', table_oid"
            ).fetchall()
            names = distinct_names(name for _, name in listed)
            titles = dict(zip(listed, names, strict=True))
            sheets = [_read_table(database, table, titles, path) for table in listed]
            query = f"SELECT view_name FROM duckdb_views() WHERE {_OWN} AND NOT internal"
            views = [name for (name,) in database.execute(query).fetchall()]
    except duckdb.Error as error:
        raise RelsurfError(
            f"{path} can't be read as DuckDB ({str(error).splitlines()[0]}). Close any program "
            "that is writing to it, or copy it again."
        ) from None
    return noting_views(sheets, views, path)


def _read_table(
    database: Any, table: tuple[str, str], titles: dict[tuple[str, str], str], path: Path
) -> Sheet:
    name, place = titles[table], ".".join(map(quoted, table))
    where = f"WHERE {_OWN} AND schema_name = ? AND table_name = ?"
    (size,) = database.execute(f"SELECT count(*) FROM {place}").fetchone()
    sheet = Sheet(f"{path}, table {name}", name, {}, size, database=str(path))
    query = f"SELECT column_name, data_type FROM duckdb_columns() {where} ORDER BY column_index"
    listed = database.execute(query, table).fetchall()
    check_width(len(listed), sheet.source)
    for column, declared in listed:
        values = quoted(column)
        if declared == "INTERVAL":
            values = f"CAST(epoch({values}) * 1000 AS BIGINT)"
        elif declared.startswith(("MAP", "UNION", "BIT", "TIME WITH")) or declared == "UUID":
            values = f"CAST({values} AS VARCHAR)"
        read = pl.DataFrame(database.sql(f"SELECT {values} FROM {place}")).to_series()
        read = read.cast(pl.Duration("ms")) if declared == "INTERVAL" else read
        if read.dtype == pl.Binary:
            sheet.notes.append(f"{sheet.source}: left out {column}, which holds binary data.")
        for title, cells, stored in polars_columns(read.rename(column)):
            title = distinct_names([*sheet.columns, title])[-1]
            sheet.columns[title], sheet.stored[title] = cells, stored
    constraints = database.execute(
        "SELECT constraint_type, constraint_column_names, referenced_table, "
        f"referenced_column_names FROM duckdb_constraints() {where} ORDER BY constraint_index",
        table,
    )
    for kind, columns, target, ends in constraints.fetchall():
        if kind == "PRIMARY KEY" and set(columns) <= set(sheet.columns):
            sheet.key = tuple(columns)
        elif kind == "FOREIGN KEY":
            title = titles.get((table[0], target), target)
            sheet.links.append(Link(name, tuple(columns), title, tuple(ends)))
    return sheet
