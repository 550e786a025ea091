"""SQLite files."""

import re
import sqlite3
from collections import defaultdict
from contextlib import closing
from pathlib import Path

from ...errors import RelsurfError
from ..records import Link
from .sheet import Sheet, check_width, noting_views, quoted
from .typed import cells_of_values

_SHADOWS = "config content data docsize idx node parent rowid segdir segments stat"
_NUMERIC = re.compile("INT|REAL|FLOA|DOUB|NUM|DEC", re.IGNORECASE)


def read_sqlite(path: Path) -> list[Sheet]:
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
            database.text_factory = lambda text: text.decode(errors="replace")
            listed = database.execute(
                "SELECT name, type = 'table' AND sql NOT LIKE 'CREATE VIRTUAL %', type "
                "FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"
            ).fetchall()
            # A search index is a virtual table, which keeps more tables under its own name.
            indexes = [name for name, is_plain, kind in listed if kind == "table" and not is_plain]
            shadows = {f"{name}_{part}" for name in indexes for part in _SHADOWS.split()}
            sheets = [
                _read_table(database, name, path)
                for name, is_plain, _ in listed
                if is_plain and name not in shadows
            ]
    except sqlite3.Error as error:
        raise RelsurfError(f"{path} can't be read as SQLite ({error}). Copy it again.") from None
    return noting_views(sheets, [name for name, is_plain, _ in listed if not is_plain], path)


def _read_table(database: sqlite3.Connection, name: str, path: Path) -> Sheet:
    sheet = Sheet(f"{path}, table {name}", name, {}, 0, database=str(path))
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
