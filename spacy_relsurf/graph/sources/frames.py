"""Data frames of pandas or Polars, read by their own methods, since neither need be installed."""

from collections.abc import Iterator
from typing import Any

from ..records import Cells
from .sheet import Sheet, Stored, check_width, distinct_names
from .tidying import tidy_cells
from .typed import cells_of_values

Typed = tuple[str, Cells, Stored]  # a column under its header

_FIRST_DAY, _LAST_DAY = -719_162, 2_932_897  # the years 1 to 9999, counted from 1970


def read_frame(frame: Any, name: str, source: str) -> Sheet:
    if hasattr(type(frame), "lazy"):
        frame = frame.lazy().collect()
        columns = [typed for column in frame for typed in _polars_columns(column)]
    else:
        columns = list(_pandas_columns(frame))
    return sheet_of_typed(columns, source, name, len(frame))


def sheet_of_typed(columns: list[Typed], source: str, name: str, size: int) -> Sheet:
    check_width(len(columns), source)
    sheet = Sheet(source, name, {}, size)
    titles = distinct_names(header for header, _, _ in columns)
    for title, (_, cells, stored) in zip(titles, columns, strict=True):
        sheet.columns[title] = tidy_cells(cells) if stored in ("text", "list") else cells
        sheet.stored[title] = stored
    return sheet


def _pandas_columns(frame: Any) -> Iterator[Typed]:
    # An index of whole numbers with no name only counts the rows. Any other holds data.
    if not any(frame.index.names) and frame.index.dtype.kind not in "iu":
        name_of_one = "date" if frame.index.dtype.kind == "M" else "name"
        frame = frame.rename_axis([name_of_one] * frame.index.nlevels)
    frame = frame.reset_index(drop=not any(frame.index.names), allow_duplicates=True)
    for header, column in frame.items():
        title = " ".join(map(str, header)) if isinstance(header, tuple) else str(header)
        yield title, *cells_of_values(column.astype(object).where(column.notna(), None).tolist())


def _polars_columns(column: Any) -> Iterator[Typed]:
    """A column of structures gives a column for each field, such as size width."""
    kind = type(column.dtype).__name__
    if kind == "Struct":
        for part in column.struct.unnest():
            yield from _polars_columns(part.rename(f"{column.name} {part.name}"))
    elif kind in ("String", "Categorical", "Enum"):
        yield column.name, Cells.of(column.to_list()), "text"
    elif column.dtype.is_numeric():
        texts = (column.fill_nan(None) if column.dtype.is_float() else column).cast(str)
        yield column.name, Cells.of(texts.str.strip_suffix(".0").to_list()), "number"
    elif kind in ("Date", "Datetime"):
        is_endless = ~column.dt.epoch("d").is_between(_FIRST_DAY, _LAST_DAY)  # from a database
        days = column.clone().scatter(is_endless.arg_true(), None)
        texts = days.dt.strftime("%F" if kind == "Date" else "%F %T%.f")
        yield column.name, Cells.of(texts.str.strip_suffix(" 00:00:00").to_list()), "date"
    elif kind != "Binary":
        yield column.name, *cells_of_values(column.to_list())
