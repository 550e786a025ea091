"""Workbooks: what each cell shows, which its value alone does not always say."""

import html
import io
import re
import warnings
import zipfile
from collections import defaultdict
from functools import lru_cache
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ...errors import RelsurfError
from ...values.units import currency
from ..records import Cells
from ..tables.kinds import read_header
from ..words import snake_case, word_set
from .files import file_format, open_bytes, plain_name
from .layout import sheet_of_grid
from .sheet import Sheet, check_width
from .typed import text_of

Grid = list[list[Any]]
Range = tuple[tuple[int, int], tuple[int, int]]

_STYLED_ROWS = 500  # where formats are looked for, unless the file shows a need to see all
_NO_VALUE = re.compile(rb"</f>\s*</c>")
_NO_RESULT = re.compile(rb"</f>\s*(<v>0?</v>|<v ?/>|</c>)")
_HEADER_ROWS = 10
_UNSAVED = "#UNSAVED FORMULA"
_REMARKS = word_set("notes readme read_me about info instructions legend cover contents help")


def read_workbook(path: Path, chosen: str | None) -> list[Sheet]:
    with open_bytes(path) as stream:
        content = stream.read()
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        if chosen and chosen not in book.sheet_names:
            raise RelsurfError(
                f"{path} has no sheet {chosen!r}. Pass --sheet with one of {book.sheet_names}."
            )
        listed = [s for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        has_merged = file_format(path) != "ods"  # which calamine can't tell
        shown = [s.name for s in listed if s.visible == SheetVisibleEnum.Visible]
        loaded = {
            name: book.get_sheet_by_name(name, load_merged_cells=has_merged)
            for name in ([chosen] if chosen else shown)
        }
    except CalamineError as error:
        raise RelsurfError(
            f"{path} can't be read as a workbook ({str(error).splitlines()[0]}). Save it again as "
            ".xlsx or .csv, without a password."
        ) from None
    # Sheets of remarks: a single column, or a few lines under a name that says so.
    wide = [name for name, sheet in loaded.items() if sheet.width > 1]
    tables = [n for n in wide if snake_case(n) not in _REMARKS or _has_header(loaded[n])]
    sources = {name: f"{path}, sheet {name!r}" for name in tables or wide or loaded}
    for name, source in sources.items():
        check_width(loaded[name].width, source)
    grids = {name: loaded[name].to_python(skip_empty_area=False) for name in sources}
    try:
        formats = _read_styles(content, grids)
    except (KeyError, IndexError, TypeError, ValueError, OSError) as error:
        raise RelsurfError(
            f"{path} has formats that can't be read ({error}). Open it in a spreadsheet program "
            "and save it."
        ) from None
    sheets = []
    for name, grid in grids.items():
        _spread_merged(grid, loaded[name].merged_cell_ranges or [])
        sheets.append(_sheet(grid, formats.get(name, {}), sources[name], name))
    sheets = [sheet for sheet in sheets if sheet.size]
    if sheets and not chosen:
        read = {sheet.name for sheet in sheets}
        sheets[0].notes += [
            f"{path}: left out the sheet {name!r}, which is hidden or holds no table. To read it, "
            "pass --sheet."
            for name in (sheet.name for sheet in listed)
            if name not in read and (name not in loaded or loaded[name].height)
        ]
        if len(sheets) == 1:
            sheets[0].name = plain_name(path).stem
    return sheets


def _has_header(sheet: Any) -> bool:
    """Of three or more columns: a list of terms and their meanings has two."""
    return sum(cell != "" for cell in sheet.to_python(nrows=1)[0]) > 2


def _read_styles(content: bytes, grids: dict[str, Grid]) -> dict[str, dict[int, str]]:
    """By sheet, each column's usual number format. Only an .xlsx file gives them."""
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return {}
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            return {}
        names = archive.namelist()
        sheets = (archive.read(n) for n in names if re.fullmatch(r"xl/worksheets/[^/]*\.xml", n))
        # Libraries that write formulas leave no value, or ask for a calculation and leave a zero.
        asks = b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")
        is_unsaved = any(map((_NO_RESULT if asks else _NO_VALUE).search, sheets))
        styles = archive.read("xl/styles.xml") if "xl/styles.xml" in names else b""
    codes = re.findall(r'formatCode="(.*?)"', styles.decode(errors="replace"))
    currencies = {_currency(html.unescape(code)) for code in codes} - {""}
    rows = None if is_unsaved or len(currencies) > 1 else _STYLED_ROWS
    import openpyxl  # far slower than calamine, which has no formats or formulas

    with warnings.catch_warnings(action="ignore"):  # about features that it would not save
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, keep_links=False)
        return {name: _formats(book[name], grid, is_unsaved, rows) for name, grid in grids.items()}


def _formats(sheet: Any, grid: Grid, is_unsaved: bool, last_row: int | None) -> dict[int, str]:
    """Formulas that have no value, and amounts of mixed currencies, are marked in the grid."""
    sheet.reset_dimensions()  # some programs write wrong ones
    formats: dict[int, dict[str, Grid]] = defaultdict(lambda: defaultdict(list))
    formulas = defaultdict(list)
    for row, cells in zip(grid, sheet.iter_rows(max_row=last_row), strict=False):
        for column, cell in enumerate(cells[: len(row)]):
            if cell.data_type == "f":
                formulas[column].append(row)
            if type(row[column]) in (int, float):
                formats[column][cell.number_format].append(row)
    unsaved = [(c, rows) for c, rows in formulas.items() if not any(row[c] for row in rows)]
    for column, forms in formats.items():
        if len(set(map(_currency, forms)) - {""}) > 1:
            for form, rows in forms.items():
                for row in rows:
                    row[column] = _shown(row[column], form)
    for column, rows in unsaved if is_unsaved else ():
        for row in rows:
            row[column] = _UNSAVED
    return {c: max(forms.items(), key=lambda pair: len(pair[1]))[0] for c, forms in formats.items()}


def _spread_merged(grid: Grid, ranges: list[Range]) -> None:
    headers = [list(row) for row in grid[: _HEADER_ROWS + 1]]
    for (top, left), (bottom, right) in sorted(ranges):
        if top >= len(grid) or left >= len(grid[top]):
            continue
        value, under = grid[top][left], grid[bottom + 1 : bottom + 2]
        parts = under[0][left : right + 1] if under else []
        is_title = left == 0 and not any(grid[top][right + 1 :])
        heads_headers = parts and all(part and isinstance(part, str) for part in parts)
        if right > left and bottom < _HEADER_ROWS and heads_headers and not is_title:
            # Over amounts it says what they measure. Over others, only if they are not distinct.
            below = [
                cell for row in grid[bottom + 2 : bottom + 3] for cell in row[left : right + 1]
            ]
            is_measure = all(cell == "" or type(cell) in (int, float) for cell in below)
            if is_measure or any(headers[bottom + 1].count(part) > 1 for part in parts):
                under[0][left : right + 1] = [f"{value} {part}" for part in parts]
            grid[top][left] = ""
            continue
        # An amount that spans rows is theirs together, and would be summed again for each.
        above = (row[left] for row in reversed(headers[:top]))
        header = next((text for text in above if text and isinstance(text, str)), "")
        if type(value) not in (int, float) or not read_header(header).is_measure:
            for row in grid[top + 1 : bottom + 1]:
                row[left] = value


def _sheet(grid: Grid, formats: dict[int, str], source: str, name: str) -> Sheet:
    numbers: set[str] = set()
    columns = []
    for i, values in enumerate(zip(*grid, strict=True)):
        shown = {v: _shown(v, formats.get(i, "")) for v in values if type(v) in (int, float)}
        numbers.update(shown.values())
        texts = [shown[v] if type(v) in (int, float) else text_of(v) for v in values]
        columns.append(Cells.of(texts))
    sheet = sheet_of_grid(columns, source, name, unknown=_UNSAVED)
    for title, cells in sheet.columns.items():
        texts = list(cells.texts)
        if _UNSAVED in texts:
            raise RelsurfError(
                f"{source}, column {title}: its formulas have no saved values. Open the file in a "
                "spreadsheet program and save it."
            )
        if numbers.issuperset(texts):
            sheet.stored[title] = "number"
    return sheet


def _shown(number: float, number_format: str) -> str:
    """In full, with what the format adds to its meaning: a percent sign, zeros or a currency."""
    form = number_format.partition(";")[0]
    if "%" in re.sub(r'".*?"|\\.', "", form):
        return f"{number * 100:.15g}%"
    if re.fullmatch(r"0{2,}", form) and number == int(number):
        return f"{int(number):0{len(form)}}"
    return f"{_currency(form)}{number:.15g}"


@lru_cache(256)
def _currency(number_format: str) -> str:
    """A symbol, or a code as in [$CHF] and "CHF"."""
    form = number_format.replace("[$", "[")
    found = re.findall(r'[A-Z]{0,2}\$|[€£¥₹]|(?<=[\["])[A-Z]{3}(?=[-\]" ])', form)
    return next(filter(currency, found), "")
