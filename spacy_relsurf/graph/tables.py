"""Tables in any format, as columns of tidy text."""

import csv
import json
import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

import polars as pl
from babel import localedata, numbers

from ..errors import RelsurfError
from .files import file_format, open_bytes, open_text, plain_name, read_json_records
from .grids import named, tidy, under_header
from .options import ReadOptions
from .words import NAME_WORDS

WORKBOOK_FORMATS = ("xlsx", "xlsm", "xlsb", "xls", "ods")
JSON_FORMATS = ("jsonl", "ndjson", "json")
TABLE_FORMATS = ("csv", "tsv", "tab", "parquet", *WORKBOOK_FORMATS, *JSON_FORMATS)
MAX_COLUMNS = 2000
MAX_CELL = 10_000_000
_TOP_ROWS = 200  # where the separator is looked for
_BATCH = 500  # few enough rows to be freed before the garbage collector visits them


@dataclass(frozen=True)
class Table:
    source: str  # for messages
    stem: str  # the name of the file or the sheet
    cells: pl.DataFrame  # snake_case headers; text, lists of text and nulls
    decimal_mark: str | None = "."  # what the format suggests where the numbers leave it open


def read_tables(path: Path, options: ReadOptions, lang: str = "en") -> list[Table]:
    """The table in a file, or one for each sheet of a workbook."""
    form, stem = file_format(path), plain_name(path).stem
    if form in WORKBOOK_FORMATS:
        tables = list(_read_workbook(path, options.sheet))
    elif form in JSON_FORMATS:
        records = read_json_records(path, options.encoding)
        tables = [Table(str(path), stem, _from_records(records, path))]
    elif form == "parquet":
        tables = [Table(str(path), stem, _read_parquet(path))]
    else:
        grid, separator = _read_delimited(path, options.encoding)
        mark = None if separator == ";" or _writes_decimal_commas(lang) else "."
        tables = [Table(str(path), stem, under_header(grid, str(path)), mark)]
    tables = [table for table in tables if not table.cells.is_empty()]
    if not tables:
        raise RelsurfError(f"{path} holds no rows. It needs a header and a row for each item.")
    for table in tables:
        _check_width(table.cells.width, table.source)
    return tables


def _writes_decimal_commas(lang: str) -> bool:
    return localedata.exists(lang) and numbers.get_decimal_symbol(lang) == ","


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
        widths = Counter(len(row) for row in rows if row)
        unsplit = widths.pop(1, 0)
        commonest = max(widths.values(), default=0)
        # One column of sentences has a comma here and there.
        is_one_column = lines and separator not in lines[0] and unsplit > 1.5 * commonest
        return 0 if is_one_column else commonest, separator == usual

    best = max("\t;,|", key=regularity)
    return best if regularity(best)[0] else "\t"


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
    sheets = {name: under_header(grid, sources[name]) for name, grid in grids.items()}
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
    frame = frame.select(pl.exclude(pl.Binary)).select(pl.exclude("^__index_level_.*$"))
    if all(dtype == pl.String for dtype in frame.dtypes):
        return named(pl.DataFrame([tidy(column) for column in frame]), frame.columns)
    return _from_records(frame.to_dicts(), path)


def _from_records(records: list[dict[str, Any]], path: Path) -> pl.DataFrame:
    """Nested objects become columns such as size_width, and lists stay lists."""
    columns: dict[str, dict[int, list[str]]] = {}
    for row, record in enumerate(records):
        try:
            for key, text in _leaves(record, ""):
                columns.setdefault(key, {}).setdefault(row, []).append(text)
        except RecursionError:
            raise RelsurfError(
                f"{path}, item {row + 1} is nested too deeply. Flatten it."
            ) from None
    _check_width(len(columns), path)
    series = []
    for key, cells in columns.items():
        lists = [cells.get(row) for row in range(len(records))]
        if max(map(len, cells.values())) > 1:
            series.append(tidy(pl.Series(key, lists, pl.List(pl.String))))
        else:
            series.append(tidy(pl.Series(key, [cell[0] if cell else None for cell in lists])))
    return named(pl.DataFrame(series), list(columns))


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
