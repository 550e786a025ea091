"""Parquet files, which DuckDB reads."""

import base64
import binascii
import re
import shutil
from itertools import zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import nanoarrow

from ...errors import RelsurfError
from .duckdb import SETTINGS, read_columns, sql_text
from .files import open_bytes, plain_name
from .frames import sheet_of_typed
from .sheet import Sheet, check_width, distinct_names, quoted

_PER_MICROSECOND = {"SECOND": 1e-6, "MILLI": 1e-3, "MICRO": 1, "NANO": 1e3}


def read_parquet(path: Path) -> Sheet:
    # From a copy, since the file may be compressed, and DuckDB takes a name as a pattern.
    with TemporaryDirectory() as folder, duckdb.connect(config=SETTINGS) as database:
        copy = Path(folder, "table.parquet")
        with open_bytes(path) as stream, copy.open("wb") as target:
            shutil.copyfileobj(stream, target)
        try:
            database.execute("SET TimeZone = 'UTC'")  # as Parquet keeps times
            return _read_table(database, sql_text(str(copy)), path)
        except (duckdb.Error, RuntimeError, binascii.Error) as error:
            cause = str(error).splitlines()[0].replace(str(copy), path.name)
            raise RelsurfError(f"{path} is not valid Parquet ({cause}). Export it again.") from None


def _read_table(database: Any, file: str, path: Path) -> Sheet:
    place = f"read_parquet({file}, hive_partitioning = false)"
    table, fields = database.sql(f"FROM {place}"), _arrow_fields(database, file)
    check_width(len(table.columns), path)
    fields = fields if len(fields) == len(table.columns) else []
    selected, notes = [], []
    for name, kind, field in zip_longest(table.columns, table.types, fields):
        values, title = _restored(quoted(name), field), field.name if field else name
        if field and field.extension and field.extension.name == "pandas.period":
            notes.append(f"{path}: left out {title}, which holds periods. Save them as dates.")
            continue
        if name.startswith("__index_level_"):  # as for a pandas frame
            if re.search("INT$", str(kind)):
                continue
            title = "date" if re.match("DATE|TIME", str(kind)) else "name"
            title = distinct_names([*table.columns, title])[-1]
        selected.append((title, values))
    columns = list(read_columns(database, place, selected))
    sheet = sheet_of_typed(columns, str(path), plain_name(path).stem, len(table))
    sheet.notes += notes
    return sheet


def _arrow_fields(database: Any, file: str) -> list[Any]:
    """The types of the data frame that was saved, if one was."""
    query = f"SELECT value FROM parquet_kv_metadata({file}) WHERE key = 'ARROW:schema'"
    for (saved,) in database.sql(query).fetchall():
        with nanoarrow.ArrayStream.from_readable(base64.b64decode(saved)) as stream:
            return stream.schema.fields
    return []


def _restored(values: str, field: Any) -> str:
    """Parquet itself keeps a duration as a bare number, and a time without its zone."""
    kind = field.type.name if field else ""
    if kind == "DURATION":
        return f"to_microseconds(CAST({values} / {_PER_MICROSECOND[field.unit.name]} AS BIGINT))"
    if kind == "TIMESTAMP" and field.timezone:
        zone = sql_text(re.sub("^(?=[+-])", "GMT", field.timezone))
        return f"timezone({zone}, CAST({values} AS TIMESTAMPTZ))"
    if kind == "DICTIONARY":
        return _restored(values, field.value_type)
    if kind.endswith("LIST"):
        return f"list_transform({values}, lambda item: {_restored('item', field.field(0))})"
    if kind == "STRUCT":
        parts = (
            f"{sql_text(part.name)}: {_restored(f'struct_extract_at({values}, {i})', part)}"
            for i, part in enumerate(field.fields, 1)
        )
        return f"CASE WHEN {values} IS NOT NULL THEN {{{', '.join(parts)}}} END"
    return values
