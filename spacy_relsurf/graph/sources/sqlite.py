"""SQLite files."""

import re
import sqlite3
from collections import defaultdict
from contextlib import closing
from pathlib import Path

from ...errors import RelsurfError
from ..records import Link
from .sheet import Sheet, check_width, quoted
from .typed import cells_of_values

_NUMERIC = re.compile("INT|REAL|FLOA|DOUB|NUM|DEC", re.IGNORECASE)


def read_sqlite(path: Path) -> list[Sheet]:
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
            database.text_factory = lambda text: text.decode(errors="replace")
            names = database.execute(
                "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*' "
                # Search indexes and their own tables only repeat the data.
                "AND name IN (SELECT name FROM pragma_table_list WHERE type = 'table')"
            ).fetchall()
            return [_read_table(database, name, path) for (name,) in names]
    except sqlite3.Error as error:
        raise RelsurfError(f"{path} can't be read as SQLite ({error}). Copy it again.") from None


def _read_table(database: sqlite3.Connection, name: str, path: Path) -> Sheet:
    sheet = Sheet(f"{path}, table {name}", name, {}, 0, is_database=True)
    listed = database.execute("SELECT name, pk, type FROM pragma_table_xinfo(?)", [name]).fetchall()
    check_width(len(listed), sheet.source)
    for column, _, declared in listed:
        query = f"SELECT {quoted(column)} FROM {quoted(name)} NOT INDEXED"
        values = [value for (value,) in database.execute(query)]
        if bytes in set(map(type, values)) <= {bytes, type(None)}:
            sheet.notes.append(f"{sheet.source}: left out {column}, which holds binary data.")
            continue
        sheet.columns[column], stored = cells_of_values(values)
        is_empty = not len(sheet.columns[column].texts)
        sheet.stored[column] = "number" if is_empty and _NUMERIC.search(declared) else stored
        sheet.size = len(values)
    sheet.key = tuple(column for column, place, _ in sorted(listed, key=lambda c: c[1]) if place)
    sheet.key = sheet.key if set(sheet.key) <= set(sheet.columns) else ()
    keys = defaultdict(list)
    query = 'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?) ORDER BY id DESC, seq'
    for number, target, *ends in database.execute(query, [name]):
        keys[number, target].append(ends)
    for (_, target), ends in keys.items():
        columns, target_columns = zip(*ends, strict=True)
        sheet.links.append(Link(name, columns, target, tuple(filter(None, target_columns))))
    return sheet
