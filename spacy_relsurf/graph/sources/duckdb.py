"""DuckDB files, and the columns of whatever else DuckDB reads."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import duckdb

from ...errors import RelsurfError
from ..records import Cells, Link
from .frames import Typed
from .sheet import Sheet, Stored, check_width, distinct_names, noting_views, quoted
from .typed import cells_of_values

SETTINGS: Any = {"autoinstall_known_extensions": False}

_OWN = "database_name = current_database()"
_NUMBERS = ("int", "integer", "float", "double", "decimal", "bignum")  # how their types' ids end
_TEXTS = ("varchar", "enum", "uuid", "map", "union", "bit", "time with time zone")
_ZONED = "TIMESTAMP WITH TIME ZONE"
_BATCH_CELLS = 500_000


def read_duckdb(path: Path) -> list[Sheet]:
    settings = SETTINGS | {"enable_external_access": False}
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
    schema, own_name = map(sql_text, table)
    where = f"WHERE {_OWN} AND schema_name = {schema} AND table_name = {own_name}"
    (size,) = database.execute(f"SELECT count(*) FROM {place}").fetchone()
    sheet = Sheet(f"{path}, table {name}", name, {}, size, database=str(path))
    query = f"SELECT column_name, data_type FROM duckdb_columns() {where} ORDER BY column_index"
    listed = database.execute(query).fetchall()
    check_width(len(listed), sheet.source)
    for column, declared in listed:
        if declared == "BLOB":
            sheet.notes.append(f"{sheet.source}: left out {column}, which holds binary data.")
    columns = list(read_columns(database, place, [(c, quoted(c)) for c, _ in listed]))
    headers = distinct_names(header for header, _, _ in columns)
    for title, (_, cells, stored) in zip(headers, columns, strict=True):
        sheet.columns[title], sheet.stored[title] = cells, stored
    constraints = database.execute(
        "SELECT constraint_type, constraint_column_names, referenced_table, "
        f"referenced_column_names FROM duckdb_constraints() {where} ORDER BY constraint_index"
    )
    for kind, names, target, ends in constraints.fetchall():
        if kind == "PRIMARY KEY" and set(names) <= set(sheet.columns):
            sheet.key = tuple(names)
        elif kind == "FOREIGN KEY":
            title = titles.get((table[0], target), target)
            sheet.links.append(Link(name, tuple(names), title, tuple(ends)))
    return sheet


def sql_text(text: str) -> str:
    """In place of a parameter, for which DuckDB would import pandas."""
    return "'" + text.replace("'", "''") + "'"


def read_columns(database: Any, place: str, selected: list[tuple[str, str]]) -> Iterator[Typed]:
    """The cells of a table's columns, each given as its title and an SQL expression."""

    def select(expressions: Iterable[str]) -> Any:
        named = (f"{values} AS c{i}" for i, values in enumerate(expressions))
        return database.sql(f"SELECT {', '.join(named) or 'NULL'} FROM {place}")

    table = select(values for _, values in selected)
    typed = zip(selected, table.types, strict=False)
    parts = [part for (title, values), kind in typed for part in _parts(title, values, kind)]
    # Each query takes time for every column of the table, and memory for every cell that it gives.
    step = _BATCH_CELLS // (len(table) + 1) + 1
    for batch in (parts[start : start + step] for start in range(0, len(parts), step)):
        texts = iter(select(values for _, values, stored in batch if stored).fetchnumpy().values())
        for title, values, stored in batch:
            if stored:
                yield title, Cells.of(next(texts).tolist()), stored
            else:
                yield title, *cells_of_values([value for (value,) in select([values]).fetchall()])


def _parts(title: str, values: str, kind: Any) -> Iterator[tuple[str, str, Stored]]:
    """A column of structures has a part for each field. One with no stored type is not text."""
    if kind.id == "struct":
        for i, (name, inner) in enumerate(kind.children, 1):
            yield from _parts(f"{title} {name}", f"struct_extract_at({values}, {i})", inner)
    elif written := _as_text(values, kind.id):
        yield title, *written
    elif _ZONED in str(kind):  # which only pytz could hand over
        yield title, f"CAST({values} AS {str(kind).replace(_ZONED, 'TIMESTAMP')})", ""
    elif kind.id != "blob":
        yield title, f"to_seconds(epoch({values}))" if kind.id == "interval" else values, ""


def _as_text(values: str, kind: str) -> tuple[str, Stored] | None:
    """SQL that writes the values as `text_of` would, for the types that most columns have."""
    text = f"CAST({values} AS VARCHAR)"
    if kind in (*_TEXTS, "boolean"):
        return text, "flag" if kind == "boolean" else "text"
    if kind.endswith(_NUMBERS):
        number = f"CASE WHEN suffix({text}, '.0') THEN {text}[:-3] ELSE {text} END"
        return f"CASE WHEN NOT suffix({text}, 'nan') THEN {number} END", "number"
    if kind == "date":
        moment = text
    elif kind.startswith("timestamp"):
        full = f"strftime({values}, '%Y-%m-%d %H:%M:%S.%n')"
        moment = rf"regexp_replace({full}, '( 00:00:00)?\.0{{9}}$|(000)+$', '')"
    else:
        return None
    # A database's date "infinity" becomes a blank.
    return f"CASE WHEN year({values}) BETWEEN 1 AND 9999 THEN {moment} END", "date"
