"""Data frames and Parquet files."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from ...errors import RelsurfError
from ..records import BLANK, Cells
from ..strings import Strings
from .files import open_bytes, plain_name
from .sheet import Sheet, Stored, check_width, distinct_names
from .typed import cells_of_values

_FIRST_DAY, _LAST_DAY = -719_162, 2_932_897  # the years 1 to 9999, counted from 1970


def strings_of(texts: pl.Series) -> Strings:
    offsets = np.zeros(len(texts) + 1, dtype=np.int64)
    np.cumsum(texts.str.len_bytes().to_numpy(), out=offsets[1:])
    joined = texts.str.join("").cast(pl.Binary).item()
    return Strings(np.frombuffer(bytearray(joined), dtype=np.uint8), offsets)


def cells_of(texts: pl.Series) -> Cells:
    distinct = texts.drop_nulls().unique().sort()
    distinct = distinct.filter(distinct != "")
    positions = distinct.to_frame("text").with_row_index("code")
    codes = texts.to_frame("text").join(positions, "text", "left", maintain_order="left")["code"]
    return Cells(
        strings_of(distinct),
        np.full(len(distinct), np.nan),
        codes.cast(pl.Int32).fill_null(BLANK).to_numpy().copy(),
    )


def series_of(cells: Cells, rows: np.ndarray | slice = slice(None)) -> pl.Series:
    """The text of each row, or null."""
    used, codes = np.unique(cells.codes[rows], return_inverse=True)
    blank = [None] * int((used == BLANK).sum())
    return pl.Series([*blank, *cells.texts.take(used[len(blank) :])], dtype=pl.String).gather(codes)


def tidy(texts: pl.Series) -> pl.Series:
    """Texts without the differences that nobody can see, and null where nothing is left."""
    texts = texts.cast(pl.String)
    # Most cells need nothing, and finding the others is far quicker than rewriting them all.
    untidy = texts.str.contains(r"^$|^ | $|  |[^ -~]").arg_true()
    if untidy.is_empty():
        return texts
    tidied = (
        texts[untidy]
        .str.replace_all(r"[\x00\u200b\ufeff\u00ad]", "")
        .str.replace_all(r"[^\S\n]{2,}|[^\S \n]", " ")
        .str.strip_chars()
        .str.normalize("NFC")
        .replace("", None)
    )
    return texts.clone().scatter(untidy, tidied)


def tidy_cells(cells: Cells) -> Cells:
    texts = pl.Series(list(cells.texts), dtype=pl.String)
    tidied = tidy(texts)
    return cells if tidied.equals(texts) else cells.rewritten(tidied.to_list())


def read_frame(frame: Any, name: str, source: str) -> Sheet:
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        frame = frame.lazy().collect()
        found = [typed for column in frame for typed in polars_columns(column)]
    else:
        # An index of whole numbers with no name only counts the rows. Any other holds data.
        if not any(frame.index.names) and frame.index.dtype.kind not in "iu":
            name_of_one = "date" if frame.index.dtype.kind == "M" else "name"
            frame = frame.rename_axis([name_of_one] * frame.index.nlevels)
        frame = frame.reset_index(drop=not any(frame.index.names), allow_duplicates=True)
        found = [
            (
                " ".join(map(str, header)) if isinstance(header, tuple) else str(header),
                *cells_of_values(column.astype(object).where(column.notna(), None).tolist()),
            )
            for header, column in frame.items()
        ]
    check_width(len(found), source)
    sheet = Sheet(source, name, {}, len(frame))
    for title, (_, cells, stored) in zip(distinct_names(f[0] for f in found), found, strict=True):
        sheet.columns[title] = tidy_cells(cells) if stored in ("text", "list") else cells
        sheet.stored[title] = stored
    return sheet


def polars_columns(column: pl.Series) -> Iterator[tuple[str, Cells, Stored]]:
    """A column's cells. One of structures gives a column for each field, such as size width."""
    kind = column.dtype
    if kind == pl.Struct:
        for part in column.struct.unnest():
            yield from polars_columns(part.rename(f"{column.name} {part.name}"))
    elif kind in (pl.String, pl.Categorical, pl.Enum):
        yield column.name, cells_of(column.cast(pl.String)), "text"
    elif kind.is_numeric():
        texts = (column.fill_nan(None) if kind.is_float() else column).cast(pl.String)
        yield column.name, cells_of(texts.str.strip_suffix(".0")), "number"
    elif kind == pl.Datetime:
        texts = _real_days(column).dt.strftime("%F %T%.f").str.strip_suffix(" 00:00:00")
        yield column.name, cells_of(texts), "date"
    elif kind == pl.Date:
        yield column.name, cells_of(_real_days(column).cast(pl.String)), "date"
    elif kind != pl.Binary:
        yield column.name, *cells_of_values(column.to_list())


def _real_days(column: pl.Series) -> pl.Series:
    """A database's date "infinity" becomes a blank."""
    per_day = {None: 1, "ms": 864e5, "us": 864e8, "ns": 864e11}
    days = column.to_physical() / per_day[getattr(column.dtype, "time_unit", None)]
    return column.clone().scatter((~days.is_between(_FIRST_DAY, _LAST_DAY)).arg_true(), None)


def read_parquet(path: Path) -> Sheet:
    try:
        with open_bytes(path) as stream:
            frame = pl.read_parquet(stream.read())
    except pl.exceptions.PolarsError as error:
        raise RelsurfError(f"{path} is not valid Parquet ({error}). Export it again.") from None
    for index in [name for name in frame.columns if name.startswith("__index_level_")]:
        title = "date" if frame[index].dtype.is_temporal() else "name"  # as for a pandas frame
        title = distinct_names([*frame.columns, title])[-1]
        frame = (
            frame.drop(index) if frame[index].dtype.is_integer() else frame.rename({index: title})
        )
    return read_frame(frame, plain_name(path).stem, str(path))
