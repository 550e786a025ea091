"""JSON and JSON Lines. Nested objects become columns such as size width, and lists stay lists."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...errors import RelsurfError
from ..words import NAME_WORDS
from .files import plain_name, read_json_records
from .sheet import Sheet, check_width, distinct_names
from .tidying import tidy_cells
from .typed import cells_of_values


def read_json(path: Path, encoding: str | None) -> Sheet:
    records = _by_row(read_json_records(path, encoding))
    columns: dict[str, dict[int, list[Any]]] = {}
    for row, record in enumerate(records):
        try:
            for key, value in _leaves(record, ""):
                columns.setdefault(key, {}).setdefault(row, []).append(value)
        except RecursionError:
            raise RelsurfError(
                f"{path}, item {row + 1} is nested too deeply. Flatten it."
            ) from None
    check_width(len(columns), path)
    sheet = Sheet(str(path), plain_name(path).stem, {}, len(records))
    for name, lists in zip(distinct_names(columns), columns.values(), strict=True):
        values: list[Any] = [lists.get(row) for row in range(len(records))]
        if max(map(len, lists.values())) == 1:
            values = [value and value[0] for value in values]
        cells, sheet.stored[name] = cells_of_values(values)
        sheet.columns[name] = tidy_cells(cells)
    return sheet


def _by_row(records: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """pandas writes one object, in which each column has its cells under the rows' numbers."""
    columns = records[0] if len(records) == 1 else {}
    rows = next(iter(columns.values()), None)
    if not (isinstance(rows, dict) and all(map(str.isdecimal, rows))):
        return records
    if not all(isinstance(each, dict) and each.keys() == rows.keys() for each in columns.values()):
        return records
    if list(rows) != list(map(str, range(len(rows)))):  # they may be ids or years
        columns = {distinct_names([*columns, "index"])[-1]: {row: row for row in rows}} | columns
    return [{name: cells[row] for name, cells in columns.items()} for row in rows]


def _leaves(value: Any, key: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for inner, item in value.items():
            is_name = key and inner in NAME_WORDS
            yield from _leaves(item, key if is_name else f"{key} {inner}".strip())
    elif isinstance(value, list):
        for item in value:
            yield from _leaves(item, key)
    elif value is not None:
        yield key, value
