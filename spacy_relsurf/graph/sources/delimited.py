"""CSV and other text with separators."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest
from pathlib import Path

from ...errors import RelsurfError
from ..records import Cells
from .files import file_format, open_text, plain_name
from .layout import sheet_of_grid
from .sheet import Sheet, check_width

MAX_CELL = 10_000_000
_TOP_ROWS = 200  # where the separator is looked for
_TITLE_ROWS = 10
_BATCH = 500  # few enough rows to be freed before the garbage collector visits them
_BREAK = "\0"  # which tidying would take out of a cell anyway


def read_delimited(path: Path, encoding: str | None, lang: str) -> Sheet:
    grid, separator = _read_grid(path, encoding)
    sheet = sheet_of_grid(grid, str(path), plain_name(path).stem)
    sheet.decimal_mark = None if separator == ";" or _writes_decimal_commas(lang) else "."
    return sheet


def _writes_decimal_commas(lang: str) -> bool:
    if lang == "en":  # for which nothing else need load a locale
        return False
    from babel import localedata, numbers

    return localedata.exists(lang) and numbers.get_decimal_symbol(lang) == ","


def _read_grid(path: Path, encoding: str | None) -> tuple[list[Cells], str]:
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

    def regularity(separator: str) -> tuple[int, int, bool]:
        rows = csv.reader((line[:100_000] for line in lines), delimiter=separator)
        lengths = [len(row) for row in rows if row]
        widths = Counter(lengths)
        unsplit = widths.pop(1, 0)
        commonest = max(widths.values(), default=0)
        # One column of sentences has a comma here and there.
        is_one_column = lines and separator not in lines[0] and unsplit > 1.5 * commonest
        # A title and decimal commas may split alike, but then the header between them does not.
        start = max((i + 1 for i, n in enumerate(lengths[:_TITLE_ROWS]) if n == 1), default=0)
        unbroken = max(Counter(n for n in lengths[start:] if n > 1).values(), default=0)
        is_fit = commonest and not is_one_column
        return (commonest + unbroken, commonest, separator == usual) if is_fit else (0, 0, False)

    best = max("\t;,|", key=regularity)
    return best if regularity(best)[0] else "\t"


def _from_rows(rows: Iterator[list[str]], path: Path) -> list[Cells]:
    """The cells wait joined together, so that only one column at a time is held as strings."""
    batches = []
    while batch := list(islice(rows, _BATCH)):
        check_width(max(map(len, batch)), path)
        columns = [_joined(cells) for cells in zip_longest(*batch, fillvalue="")]
        batches.append((columns, _BREAK * (len(batch) - 1)))

    def column(i: int) -> Cells:
        parts = (own[i] if i < len(own) else blanks for own, blanks in batches)
        return Cells.of(chain.from_iterable(part.split(_BREAK) for part in parts))

    return [column(i) for i in range(max((len(own) for own, _ in batches), default=0))]


def _joined(cells: Sequence[str]) -> str:
    text = _BREAK.join(cells)
    is_clean = text.count(_BREAK) < len(cells)
    return text if is_clean else _BREAK.join(cell.replace(_BREAK, "") for cell in cells)
