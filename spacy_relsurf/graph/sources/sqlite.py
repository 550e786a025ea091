"""SQLite files."""

import sqlite3
from collections import defaultdict
from contextlib import closing
from pathlib import Path

from ...errors import RelsurfError
from ..records import Cells, Link
from .sheet import Sheet, check_width


def is_sqlite(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return stream.read(16) == b"SQLite format 3\0"


def read_sqlite(path: Path) -> list[Sheet]:
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
            database.text_factory = lambda text: text.decode(errors="replace")
            names = database.execute(
                "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'"
            ).fetchall()
            return [_read_table(database, name, path) for (name,) in names]
    except sqlite3.Error as error:
        raise RelsurfError(f"{path} can't be read as SQLite ({error}). Copy it again.") from None


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _text(value: object) -> str | None:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return None if value is None or isinstance(value, bytes) else str(value)


def _read_table(database: sqlite3.Connection, name: str, path: Path) -> Sheet:
    sheet = Sheet(f"{path}, table {name}", name, {}, 0, is_database=True)
    listed = database.execute("SELECT name, pk, type FROM pragma_table_info(?)", [name]).fetchall()
    check_width(len(listed), sheet.source)
    for column, _, declared in listed:
        query = f"SELECT {_quoted(column)} FROM {_quoted(name)} NOT INDEXED"
        values = [value for (value,) in database.execute(query)]
        types = set(map(type, values)) - {type(None)}
        is_numeric = any(
            w in declared.upper() for w in ("INT", "REAL", "FLOA", "DOUB", "NUM", "DEC")
        )
        if types <= {int, float} and (types or is_numeric):
            sheet.stored[column] = "number"
        elif not types & {int, float}:
            sheet.stored[column] = "text"
        sheet.columns[column], sheet.size = Cells.of(list(map(_text, values))), len(values)
    sheet.key = tuple(column for column, place, _ in sorted(listed, key=lambda c: c[1]) if place)
    keys = defaultdict(list)
    query = 'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?) ORDER BY id DESC, seq'
    for number, target, *ends in database.execute(query, [name]):
        keys[number, target].append(ends)
    for (_, target), ends in keys.items():
        columns, target_columns = zip(*ends, strict=True)
        sheet.links.append(Link(name, columns, target, tuple(filter(None, target_columns))))
    return sheet
