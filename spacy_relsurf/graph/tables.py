"""Tables in any format, as columns of tidy text."""

import csv
import json
import logging
import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

import polars as pl

from ..errors import RelsurfError
from .files import file_format, open_bytes, open_text, plain_name, read_json_records
from .options import ReadOptions
from .words import NAME_WORDS, snake_case, unused

logger = logging.getLogger("spacy_relsurf")

WORKBOOK_FORMATS = ("xlsx", "xlsm", "xlsb", "xls", "ods")
JSON_FORMATS = ("jsonl", "ndjson", "json")
TABLE_FORMATS = ("csv", "tsv", "tab", "parquet", *WORKBOOK_FORMATS, *JSON_FORMATS)
MAX_COLUMNS = 2000
MAX_CELL = 10_000_000
_TOP_ROWS = 200  # where the separator and the header are looked for
_BATCH = 500  # few enough rows to be freed before the garbage collector visits them


@dataclass(frozen=True)
class Table:
    source: str  # for messages
    stem: str  # the name of the file or the sheet
    cells: pl.DataFrame  # snake_case headers; text, lists of text and nulls
    decimal_mark: str | None = "."  # what the format suggests where the numbers leave it open


def read_tables(path: Path, options: ReadOptions) -> list[Table]:
    """The table in a file, or one for each sheet of a workbook."""
    form, stem = file_format(path), plain_name(path).stem
    if form in WORKBOOK_FORMATS:
        tables = list(_read_workbook(path, options.sheet))
    elif form in JSON_FORMATS:
        tables = [Table(str(path), stem, _from_records(read_json_records(path, options.encoding)))]
    elif form == "parquet":
        tables = [Table(str(path), stem, _read_parquet(path))]
    else:
        grid, separator = _read_delimited(path, options.encoding)
        mark = None if separator == ";" else "."
        tables = [Table(str(path), stem, _under_header(grid, str(path)), mark)]
    tables = [table for table in tables if not table.cells.is_empty()]
    if not tables:
        raise RelsurfError(f"{path} holds no rows. It needs a header and a row for each item.")
    for table in tables:
        _check_width(table.cells.width, table.source)
    return tables


def tidy(text: pl.Expr) -> pl.Expr:
    """Text without the differences that nobody can see, and null if nothing is left."""
    return (
        text.str.replace_all(r"[\x00\u200b\ufeff\u00ad]", "")
        .str.replace_all(r"[^\S\n]{2,}|[^\S \n]", " ")
        .str.strip_chars()
        .str.normalize("NFC")
        .pipe(lambda tidied: pl.when(tidied != "").then(tidied))
    )


def _check_width(width: int, source: object) -> None:
    if width > MAX_COLUMNS:
        raise RelsurfError(
            f"{source} has {width:,} columns; the limit is {MAX_COLUMNS:,}. Keep those that "
            "people ask about."
        )


def _read_delimited(path: Path, encoding: str | None) -> tuple[pl.DataFrame, str]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL))
    with open_text(path, encoding) as stream:
        top = list(islice(stream, _TOP_ROWS))
        separator = _separator(top, "\t" if file_format(path) in ("tsv", "tab") else ",")
        # Tab-separated files are often written with no quoting at all.
        for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_NONE):
            lines = chain(top, stream)
            if quoting == csv.QUOTE_NONE:
                stream.seek(0)
                lines = chain(stream)
            reader = csv.reader(
                lines, delimiter=separator, quoting=quoting, skipinitialspace=True, strict=True
            )
            try:
                return _from_rows(reader, path), separator
            except csv.Error as error:
                problem = f"{path}, line {reader.line_num}: {error}"
                if separator != "\t" or not stream.seekable():
                    break
    raise RelsurfError(
        f"{problem}. A quotation mark at or above this line is not closed, or not doubled inside "
        'a quoted cell ("Say ""Hi""").'
    )


def _separator(lines: list[str], usual: str) -> str:
    """The separator that gives the most rows the same width."""
    if lines and (declared := re.match(r'"?sep=(.)', lines[0])):
        return declared[1]

    def regularity(separator: str) -> tuple[int, bool]:
        rows = csv.reader((line[:100_000] for line in lines), delimiter=separator)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        return max(widths.values(), default=0), separator == usual

    return max("\t;,|", key=regularity)


def _from_rows(rows: Iterator[list[str]], path: Path) -> pl.DataFrame:
    batches = []
    while batch := list(islice(rows, _BATCH)):
        width = max(map(len, batch))
        _check_width(width, path)
        if min(map(len, batch)) < width:
            batch = [row + [""] * (width - len(row)) for row in batch]
        columns = enumerate(zip(*batch, strict=True))
        batches.append(pl.DataFrame([pl.Series(str(i), cells, pl.String) for i, cells in columns]))
    return pl.concat(batches, how="diagonal", rechunk=True) if batches else pl.DataFrame()


def _read_workbook(path: Path, sheet: str | None) -> Iterator[Table]:
    import fastexcel

    try:
        with open_bytes(path) as stream:
            book = fastexcel.read_excel(stream.read())
        if sheet and sheet not in book.sheet_names:
            raise RelsurfError(
                f"{path} has no sheet {sheet!r}. Pass --sheet with one of {book.sheet_names}."
            )
        loaded = [
            book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            for name in ([sheet] if sheet else book.sheet_names)
        ]
        grids = {s.name: s.to_polars() for s in loaded if sheet or s.visible == "visible"}
    except fastexcel.FastExcelError as error:
        raise RelsurfError(
            f"{path} can't be read as a workbook ({str(error).splitlines()[0]}). Save it again as "
            ".xlsx or .csv, without a password."
        ) from None
    sources = {name: f"{path}, sheet {name!r}" for name in grids}
    sheets = {name: _under_header(grid, sources[name]) for name, grid in grids.items()}
    sheets = {name: cells for name, cells in sheets.items() if cells.width > 1} or sheets
    for name, cells in sheets.items():
        stem = name if len(sheets) > 1 or sheet else plain_name(path).stem
        yield Table(sources[name], stem, cells.select(pl.all().str.strip_suffix(" 00:00:00")))


def _read_parquet(path: Path) -> pl.DataFrame:
    try:
        with open_bytes(path) as stream:
            frame = pl.read_parquet(stream.read())
    except pl.exceptions.PolarsError as error:
        raise RelsurfError(f"{path} is not valid Parquet ({error}). Export it again.") from None
    frame = frame.select(pl.exclude(pl.Binary, "^__index_level_.*$"))
    if all(dtype == pl.String for dtype in frame.dtypes):
        return _named(frame.select(tidy(pl.all())), frame.columns)
    return _from_records(frame.to_dicts())


def _from_records(records: list[dict[str, Any]]) -> pl.DataFrame:
    """Nested objects become columns such as size_width, and lists stay lists."""
    columns: dict[str, dict[int, list[str]]] = {}
    for row, record in enumerate(records):
        for key, text in _leaves(record, ""):
            columns.setdefault(key, {}).setdefault(row, []).append(text)
    _check_width(len(columns), "The JSON table")
    series = []
    for key, cells in columns.items():
        lists = [cells.get(row) for row in range(len(records))]
        column = pl.Series(key, lists, pl.List(pl.String)).list.eval(
            tidy(pl.element()).drop_nulls()
        )
        series.append(column if max(map(len, cells.values())) > 1 else column.list.first())
    return _named(pl.DataFrame(series), list(columns))


def _leaves(value: Any, key: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for inner, item in value.items():
            is_name = key and inner in NAME_WORDS
            yield from _leaves(item, key if is_name else f"{key} {inner}".strip())
    elif isinstance(value, list):
        for item in value:
            yield from _leaves(item, key)
    elif isinstance(value, bool):
        yield key, json.dumps(value)
    elif isinstance(value, float):
        if math.isfinite(value):
            yield key, f"{value:.15g}"
    elif value is not None:
        # Half an emoji, escaped in JSON, is not valid text.
        yield key, str(value).removesuffix(" 00:00:00").encode(errors="replace").decode()


def _under_header(grid: pl.DataFrame, source: str) -> pl.DataFrame:
    """The cells below a grid's header, without titles, blank rows and totals."""
    if grid.is_empty():
        return grid
    grid = grid.select(tidy(pl.all()))
    filled = grid.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
    grid, row_numbers = grid.filter(filled), filled.arg_true() + 1
    if grid.is_empty():
        return grid
    start = _header_position(grid.head(_TOP_ROWS).rows())
    header, body = grid.row(start), grid.slice(start + 1)
    if grid.width == 3 and (body[:, 1] == header[1]).sum() > (body[:, 0] == header[0]).sum() == 0:
        return _named(grid.slice(start), ["subject", "relation", "object"])
    for column, name in list(zip(body, header, strict=True))[1:]:
        if name is None and len(stray := column.is_not_null().arg_true()):
            raise RelsurfError(
                f"{source}, row {row_numbers[start + 1 + stray[0]]}: {column[stray[0]]!r} is in a "
                "column with no header. Name the column, or put quotes round a cell that holds "
                "the separator."
            )
    repeats_header = pl.all_horizontal(
        pl.col(column).eq_missing(name) for column, name in zip(body.columns, header, strict=True)
    )
    body = body.filter(~repeats_header)
    last = next(filter(None, body.row(-1)), "") if len(body) else ""
    if re.fullmatch(r"(grand )?(totals?|sum|summe):?", last, re.IGNORECASE):
        logger.warning("%s: leaving out the last row, %r.", source, last)
        body = body.head(-1)
    return _named(body, header)


def _header_position(rows: list[tuple[str | None, ...]]) -> int:
    """The first row with text above all the well-filled columns and most of the others."""
    filled = [{i for i, cell in enumerate(row) if cell} for row in rows]
    counts = Counter(chain.from_iterable(filled))
    # Data frames are saved with no header over their first column.
    needed = {i for i, count in counts.items() if i and 2 * count > len(rows)}
    fits = (i for i, row in enumerate(filled) if row >= needed and len(row) > 0.6 * len(counts))
    return next(fits, max(range(len(rows)), key=lambda i: len(filled[i])))


def _named(cells: pl.DataFrame, header: Any) -> pl.DataFrame:
    columns: dict[str, pl.Series] = {}
    for column, text in zip(cells, header, strict=True):
        is_row_number = not text and column.str.contains(r"^\d+$").all()
        if column.null_count() < len(column) and not is_row_number:
            columns[unused(snake_case(text or "name") or "column", columns)] = column
    return pl.DataFrame(columns)
