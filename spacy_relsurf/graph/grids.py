"""Finding the table in a grid of cells: its header, its rows and their tidy text."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain

import polars as pl

from ..errors import RelsurfError
from ..values.amounts import parse_value
from .words import snake_case, unused

logger = logging.getLogger(__name__)

Row = Sequence[str | None]

_TOP_ROWS = 200  # where the header is looked for


def tidy(texts: pl.Series) -> pl.Series:
    """Texts without the differences that nobody can see, and null where nothing is left."""
    if texts.dtype == pl.List:
        return texts.list.eval(_tidied(pl.element()).drop_nulls())
    texts = texts.cast(pl.String)
    # Most cells need nothing, and finding the others is far quicker than rewriting them all.
    untidy = texts.str.contains(r"^$|^ | $|  |[^ -~]").arg_true()
    if untidy.is_empty():
        return texts
    return texts.clone().scatter(untidy, pl.select(_tidied(pl.lit(texts[untidy]))).to_series())


def _tidied(text: pl.Expr) -> pl.Expr:
    return (
        text.str.replace_all(r"[\x00\u200b\ufeff\u00ad]", "")
        .str.replace_all(r"[^\S\n]{2,}|[^\S \n]", " ")
        .str.strip_chars()
        .str.normalize("NFC")
        .replace("", None)
    )


def under_header(grid: pl.DataFrame, source: str, raw: bool = False) -> pl.DataFrame:
    """The cells below a grid's header, without titles, blank rows and totals."""
    if grid.is_empty():
        return grid
    grid = pl.DataFrame([tidy(column) for column in grid])
    filled = grid.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
    grid, row_numbers = grid.filter(filled), filled.arg_true() + 1
    if grid.is_empty():
        return grid
    start = _header_position(grid.head(_TOP_ROWS).rows())
    header, body = grid.row(start), grid.slice(start + 1)
    for column, name in list(zip(body, header, strict=True))[1:]:
        if name is None and len(stray := column.is_not_null().arg_true()):
            raise RelsurfError(
                f"{source}, row {row_numbers[start + 1 + stray[0]]}: {column[stray[0]]!r} is in a "
                "column with no header. Name the column, or put quotes round a cell that holds "
                "the separator."
            )
    same = (pl.col(key).eq_missing(name) for key, name in zip(body.columns, header, strict=True))
    body = body.filter(~pl.all_horizontal(same))  # files joined end to end repeat their header
    if body.is_empty():
        return body
    if body.width == 1 and len((header[0] or "").split()) > 2:  # a list of sentences
        return named(grid.slice(start), ["text"])
    if _is_first_triple(header, body):
        return named(grid.slice(start), ["subject", "relation", "object"])
    if _is_data(header, body):
        raise RelsurfError(
            f"{source}, row {row_numbers[start]} looks like data. Add a header that names each "
            "column."
        )
    if _is_total(body.row(-1)):
        logger.warning("%s: leaving out the last row, which holds totals.", source)
        body = body.head(-1)
    if len(body) > 1 and _are_units(body.row(0), body.row(1)):
        header = tuple(map(_with_unit, header, body.row(0)))
        body = body.slice(1)
    return named(body, header, raw)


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


def _is_total(row: Row) -> bool:
    first, *others = filter(None, row)
    is_labelled = re.fullmatch(r"(grand )?(totals?|sum|summe):?", first, re.IGNORECASE)
    return bool(is_labelled) and all(map(parse_value, others))


def _are_units(row: Row, below: Row) -> bool:
    """Whether a row has only short words, and only above values."""
    cells = [(text, value) for text, value in zip(row, below, strict=True) if text]
    return (
        all(re.fullmatch(r"\D{1,12}", text) and parse_value(value or "") for text, value in cells)
        and not row[0]
    )


def _with_unit(name: str | None, unit: str | None) -> str | None:
    is_new = name and unit and snake_case(unit) not in snake_case(name).split("_")
    return f"{name} {unit}" if is_new else name


def named(cells: pl.DataFrame, header: Row, raw: bool = False) -> pl.DataFrame:
    """The columns that hold anything, under distinct snake_case names."""
    columns: dict[str, pl.Series] = {}
    for column, text in zip(cells, header, strict=True):
        is_row_number = not text and column.cast(pl.String).str.contains(r"^\d+$").all()
        if column.null_count() < len(column) and not is_row_number:
            name = text or "name"
            columns[unused(name if raw else snake_case(name) or "column", columns)] = column
    return pl.DataFrame(columns)
