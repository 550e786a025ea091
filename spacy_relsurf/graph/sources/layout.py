"""Finding the table in a grid of cells: its header, its rows and their tidy text."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np

from ...errors import RelsurfError
from ...values.amounts import parse_value
from ..records import BLANK, Cells
from ..tables.kinds import FREE, has_no_value
from ..words import snake_case
from .grid import Grid, Row
from .sheet import Sheet, distinct_names
from .tidying import tidy_cells
from .totals import count_remarks, find_totals

_TOP_ROWS = 200  # where the header is looked for
_LISTED = 8


def sheet_of_grid(
    columns: Sequence[Cells], source: str, name: str, unknown: str | None = None
) -> Sheet:
    """The cells below a grid's header. `unknown` marks a cell whose value the source lacks."""
    sheet = Sheet(source, name, {}, 0)
    columns = [tidy_cells(cells) for cells in columns]
    is_filled = np.any([cells.codes != BLANK for cells in columns], axis=0)
    if not is_filled.any():
        return sheet
    grid = Grid(columns, np.arange(len(is_filled)) + 1)[is_filled]
    start = _header_position(grid[:_TOP_ROWS].rows())
    _note(sheet, grid.numbers[:start], "above the header")
    grid = grid[start:]
    header = grid.row(0)
    _refuse_strays(grid, source)
    # Files joined end to end repeat their header.
    body = grid[np.any([cells.codes != cells.codes[0] for cells in grid.columns], axis=0)]
    if not body:
        return sheet
    if body.width == 1 and len((header[0] or "").split()) > 2:  # a list of sentences
        return _filled(sheet, grid, ("text",))
    if _is_first_triple(grid, body):
        return _filled(sheet, grid, ("subject", "relation", "object"))
    if _is_data(header, body):
        raise RelsurfError(
            f"{source}, row {grid.numbers[0]} looks like data. Add a header that names each column."
        )
    if len(body) > 1 and _are_units(body.row(0), body.row(1)):
        header, body = tuple(map(_with_unit, header, body.row(0))), body[1:]
    end = len(body) - count_remarks(body)
    _refuse_second_table(body[:end], source)
    totals = find_totals(body[:end], unknown)
    _note(sheet, body.numbers[totals], "of totals")
    _note(sheet, body.numbers[end:], "of remarks under the table")
    return _filled(sheet, body[np.delete(np.arange(end), totals)], header)


def _refuse_strays(grid: Grid, source: str) -> None:
    for cells in grid.columns[1:]:
        if cells.codes[0] == BLANK and (row := (cells.codes != BLANK).argmax()):
            raise RelsurfError(
                f"{source}, row {grid.numbers[row]}: {cells.texts[cells.codes[row]]!r} is in a "
                "column with no header. Name the column, or put quotes round a cell that holds "
                "the separator."
            )


def _refuse_second_table(body: Grid, source: str) -> None:
    """Its header follows a blank row, and has words wherever the rows around it have values."""
    for place in np.flatnonzero(np.diff(body.numbers[:-1]) > 1)[:_TOP_ROWS] + 1:
        rows = zip(*body[place - 1 : place + 2].rows(), strict=True)
        cells = [(cell, bool(parse_value(up or "")), down) for up, cell, down in rows]
        under = [cell for cell, is_value, down in cells if is_value and parse_value(down or "")]
        is_header = all(cell and not re.search(r"\d", cell) for cell in [*under, cells[0][0]])
        if under and is_header and not any(map(_stands_for_a_value, under)):
            raise RelsurfError(
                f"{source}, row {body.numbers[place]} looks like the header of a second table. "
                "Put each table in a file or sheet of its own, or delete the blank row above it."
            )


def _stands_for_a_value(text: str) -> bool:
    return has_no_value(text) or text.lower() in FREE or text.startswith("#")


def _note(sheet: Sheet, numbers: np.ndarray, what: str) -> None:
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


def _is_first_triple(grid: Grid, body: Grid) -> bool:
    """Whether the grid's first row is like those of its body, and these are triples."""
    if body.width != 3 or not (relation := grid.row(0)[1]):
        return False
    first, below = ([cells.codes for cells in part.columns] for part in (grid[:1], body))
    if first[1] not in below[1]:
        return False
    return "_" in relation or np.bincount(np.append(below[0], first[0]) + 1).max() > 1


def _is_data(header: Row, body: Grid) -> bool:
    """Whether half the header's cells are like the cells below them."""

    def is_alike(text: str | None, column: Row) -> bool:
        above, below = parse_value(text or ""), parse_value(column[0] or "")
        return bool(above and below and above[0] == below[0]) or bool(text and text in column)

    top = zip(*body[:_TOP_ROWS].rows(), strict=True)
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


def _filled(sheet: Sheet, body: Grid, header: Row) -> Sheet:
    """With no header, a column of row numbers is left out, and any other holds names."""
    kept = [
        (title or "name", cells)
        for title, cells in zip(header, map(Cells.take, body.columns), strict=True)
        if title or not all(map(str.isdecimal, cells.texts))
    ]
    names = distinct_names(title for title, _ in kept)
    sheet.columns = {name: cells for name, (_, cells) in zip(names, kept, strict=True)}
    sheet.size, sheet.row_numbers = len(body), body.numbers
    return sheet
