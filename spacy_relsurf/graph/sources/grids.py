"""Finding the table in a grid of cells: its header, its rows and their tidy text."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain

import polars as pl

from ...errors import RelsurfError
from ...values.amounts import parse_value
from ..tables.kinds import FREE, has_no_value
from ..words import snake_case
from .frames import cells_of, tidy
from .sheet import Sheet, distinct_names
from .totals import count_remarks, find_totals

Row = Sequence[str | None]

_TOP_ROWS = 200  # where the header is looked for
_LISTED = 8


def sheet_of_grid(grid: pl.DataFrame, source: str, name: str, unknown: str | None = None) -> Sheet:
    """The cells below a grid's header. `unknown` marks a cell whose value the source lacks."""
    sheet = Sheet(source, name, {}, 0)
    if grid.is_empty():
        return sheet
    grid = pl.DataFrame([tidy(column) for column in grid])
    filled = grid.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
    grid, numbers = grid.filter(filled), filled.arg_true() + 1
    if grid.is_empty():
        return sheet
    start = _header_position(grid.head(_TOP_ROWS).rows())
    _note(sheet, numbers[:start], "above the header")
    header, body, top = grid.row(start), grid.slice(start + 1), numbers[start]
    for column, title in list(zip(body, header, strict=True))[1:]:
        if title is None and len(stray := column.is_not_null().arg_true()):
            raise RelsurfError(
                f"{source}, row {numbers[start + 1 + stray[0]]}: {column[stray[0]]!r} is in a "
                "column with no header. Name the column, or put quotes round a cell that holds "
                "the separator."
            )
    same = (pl.col(key).eq_missing(text) for key, text in zip(body.columns, header, strict=True))
    # Files joined end to end repeat their header.
    is_record = body.select(~pl.all_horizontal(same)).to_series()
    body, below = body.filter(is_record), numbers[start + 1 :].filter(is_record)
    if body.is_empty():
        return sheet
    if body.width == 1 and len((header[0] or "").split()) > 2:  # a list of sentences
        return _filled(sheet, grid.slice(start), ["text"], numbers[start:])
    if _is_first_triple(header, body):
        return _filled(sheet, grid.slice(start), ["subject", "relation", "object"], numbers[start:])
    if _is_data(header, body):
        raise RelsurfError(
            f"{source}, row {top} looks like data. Add a header that names each column."
        )
    if len(body) > 1 and _are_units(body.row(0), body.row(1)):
        header = tuple(map(_with_unit, header, body.row(0)))
        body, below = body.slice(1), below.slice(1)
    end = len(body) - count_remarks(body, below)
    _refuse_second_table(body[:end], below, source)
    totals = find_totals(body[:end], unknown)
    _note(sheet, below[totals], "of totals")
    _note(sheet, below[end:], "of remarks under the table")
    is_record = ~pl.int_range(end, eager=True).is_in(totals)
    return _filled(sheet, body[:end].filter(is_record), header, below[:end].filter(is_record))


def _refuse_second_table(body: pl.DataFrame, numbers: pl.Series, source: str) -> None:
    """Its header follows a blank row, and has words wherever the rows around it have values."""
    for place in (numbers[: len(body) - 1].diff() > 1).arg_true().head(_TOP_ROWS):
        rows = zip(*body[place - 1 : place + 2].iter_rows(), strict=True)
        cells = [(cell, bool(parse_value(up or "")), down) for up, cell, down in rows]
        under = [cell for cell, is_value, down in cells if is_value and parse_value(down or "")]
        is_header = all(cell and not re.search(r"\d", cell) for cell in [*under, cells[0][0]])
        if under and is_header and not any(map(_stands_for_a_value, under)):
            raise RelsurfError(
                f"{source}, row {numbers[place]} looks like the header of a second table. Put "
                "each table in a file or sheet of its own, or delete the blank row above it."
            )


def _stands_for_a_value(text: str) -> bool:
    return has_no_value(text) or text.lower() in FREE or text.startswith("#")


def _note(sheet: Sheet, numbers: pl.Series, what: str) -> None:
    if len(numbers):
        rows = "the rows" if len(numbers) > 1 else "the row"
        listed = ", ".join(map(str, numbers[:_LISTED])) + ", ..." * (len(numbers) > _LISTED)
        sheet.notes.append(f"{sheet.source}: left out {rows} {what} ({listed}).")


def _header_position(rows: Sequence[Row]) -> int:
    """The first row with text above all the well-filled columns and most of the others."""
    filled = [{i for i, cell in enumerate(row) if cell} for row in rows]
    counts = Counter(chain.from_iterable(filled))
    # Data frames are saved with no header over their first column.
    needed = {i for i, count in counts.items() if i and 2 * count > len(rows)}
    fits = (i for i, row in enumerate(filled) if row >= needed and len(row) > 0.6 * len(counts))
    return next(fits, max(range(len(rows)), key=lambda i: len(filled[i])))


def _is_first_triple(header: Row, body: pl.DataFrame) -> bool:
    if body.width != 3 or not (body[:, 1] == header[1]).any():
        return False
    return "_" in (header[1] or "") or body[:, 0].n_unique() < len(body) or header[0] in body[:, 0]


def _is_data(header: Row, body: pl.DataFrame) -> bool:
    """Whether half the header's cells are like the cells below them."""

    def is_alike(text: str | None, column: pl.Series) -> bool:
        above, below = parse_value(text or ""), parse_value(column[0] or "")
        return bool(above and below and above[0] == below[0]) or bool(text and text in column)

    top = body.head(_TOP_ROWS)
    return body.width > 1 and 2 * sum(map(is_alike, header, top)) >= body.width


def _are_units(row: Row, below: Row) -> bool:
    """Whether a row has only short words, and only above values."""
    cells = [(text, value) for text, value in zip(row, below, strict=True) if text]
    return (
        all(re.fullmatch(r"\D{1,12}", text) and parse_value(value or "") for text, value in cells)
        and not row[0]
    )


def _with_unit(name: str | None, unit: str | None) -> str | None:
    is_new = name and unit and snake_case(unit) not in ("", *snake_case(name).split("_"))
    return f"{name} {unit}" if is_new else name


def _filled(sheet: Sheet, body: pl.DataFrame, header: Row, numbers: pl.Series) -> Sheet:
    """With no header, a column of row numbers is left out, and any other holds names."""
    kept = [
        (title or "name", column)
        for title, column in zip(header, body, strict=True)
        if title or not column.str.contains(r"^\d+$").all()
    ]
    names = distinct_names(title for title, _ in kept)
    sheet.columns = {name: cells_of(column) for name, (_, column) in zip(names, kept, strict=True)}
    sheet.size, sheet.row_numbers = len(body), numbers.to_numpy()
    return sheet
