"""Telling rows of totals, and remarks under a table, from its records."""

import re
from functools import cache

import numpy as np

from ...values.amounts import parse_value
from ..records import BLANK, Cells
from .grid import Grid

_WORDS = r"(grand |sub[- ]?)?(totals?|sum|summe|gesamt|zwischensumme)"
_LABEL = rf"(?i)^({_WORDS}|average|mean)\s*:?$"
_PHRASE = rf"(?i)^{_WORDS}\b|\b{_WORDS}:?$"
_REMARK = re.compile(
    r"(?i)(sources?|notes?|\w+ed( on| by| at)?)\s*:|[*†©]|\W+$|\(?\d+ (rows|records)"
)
_NOT_IN_NUMBERS = re.compile(r"[^\d.,-]")
_STEMS = (b"total", b"sum", b"gesamt", b"average", b"mean")  # one is in each label and phrase
_LABEL_COLUMNS = 3
_NESTED = 50  # how many earlier subtotals a total may reach back over


def find_totals(body: Grid, unknown: str | None) -> list[int]:
    """A name such as Total may be a record's, so the row's other cells must agree."""
    is_labelled = np.any([_labelled_rows(cells) for cells in body.columns[:_LABEL_COLUMNS]], axis=0)
    candidates = np.flatnonzero(is_labelled).tolist()
    last = len(body) - 1
    if last > 2 and last not in candidates and body.row(last)[0] is None:
        candidates.append(last)
    if not candidates:
        return []
    blanks = ((cells.codes == BLANK).sum() for cells in body.columns)
    usual = [count <= len(candidates) + 0.1 * len(body) for count in blanks]

    @cache
    def amounts(column: int) -> np.ndarray:
        """Under each decimal mark, since the file's is not settled yet."""
        cells = body.columns[column]
        texts = [_NOT_IN_NUMBERS.sub("", text.replace("(", "-", 1)) for text in [*cells.texts, ""]]
        numbers = [[_number(text.replace(mark, "")) for text in texts] for mark in ",."]
        return np.array(numbers, dtype=np.float64)[:, cells.codes]

    @cache
    def running(column: int) -> np.ndarray:
        records = amounts(column).copy()
        records[:, candidates] = 0
        return records.cumsum(axis=1)

    def adds_up(row: int, column: int, tolerance: float) -> bool:
        sums, own = running(column), amounts(column)[:, [row]]
        earlier = np.column_stack([[0, 0], sums[:, totals[-_NESTED:]]])
        return bool((np.isclose(sums[:, [row]] - earlier, own, tolerance) & (own != 0)).any())

    totals: list[int] = []
    for row in filter(None, candidates):
        cells = [None if text == unknown else text for text in body.row(row)]
        above = body.row(row - 1)
        numbers = [i for i, text in enumerate(cells) if text and _is_amount(text)]
        words = [t for i, t in enumerate(cells) if t and i not in numbers and t != above[i]]
        has_gap = any(is_usual and not text for is_usual, text in zip(usual, cells, strict=True))
        if len(words) > 1:
            continue
        if not words and not any(re.match(_LABEL, text or "") for text in cells):
            is_bare = len(numbers) == len(list(filter(None, cells)))
            is_total = is_bare and bool(numbers) and all(adds_up(row, i, 1e-9) for i in numbers)
        elif not words or re.match(_LABEL, words[0]):
            is_end = row == last or row - 1 in totals or row + 1 in candidates
            is_total = (
                (has_gap and bool(numbers or is_end))
                or any(adds_up(row, i, 0.005) for i in numbers)
                or (is_end and row - 1 in totals)
                or (is_end and any(amounts(i)[0].argmax() == row for i in numbers))
            )
        else:
            names_group = any(text and text in words[0] for text in above)
            is_apart = bool(re.search(_PHRASE, words[0])) and (has_gap or names_group)
            is_total = is_apart and any(adds_up(row, i, 0.005) for i in numbers)
        if is_total:
            totals.append(row)
    return totals


def _labelled_rows(cells: Cells) -> np.ndarray:
    """The texts' bytes are searched at one go, since a pattern is too slow for each of millions."""
    lower = cells.texts.data.tobytes().lower()
    places = [found.start() for stem in _STEMS for found in re.finditer(stem, lower)]
    codes = set(np.searchsorted(cells.texts.offsets, places, side="right") - 1)
    texts = {code: cells.texts[code] for code in codes}
    labels = [c for c, text in texts.items() if re.match(_LABEL, text) or re.search(_PHRASE, text)]
    return np.isin(cells.codes, labels)


def _number(digits: str) -> float:
    try:
        return float(digits.replace(",", "."))
    except ValueError:
        return 0


def _is_amount(text: str) -> bool:
    return bool(parse_value(text))


def count_remarks(body: Grid) -> int:
    """How many last rows are remarks. A lone cell may also be a record that has only a name."""
    rows = body[-20:].rows()
    lone = 0
    while lone < len(rows) - 1 and sum(map(bool, rows[-1 - lone])) == 1 and body.width > 1:
        lone += 1
    steps = np.diff(body.numbers[-20:], prepend=body.numbers[-len(rows)] - 1)
    for place in range(len(rows) - lone, len(rows)):
        text = next(filter(None, rows[place]))
        above = rows[place - 1]
        is_apart = steps[place] > 1 and steps[place - 1] == 1
        is_prose = len(text.split()) > 2 and rows[place][0] and _is_amount(above[0] or "")
        if is_apart or is_prose or _REMARK.match(text) or re.match(_LABEL, above[0] or ""):
            return len(rows) - place
    return 0
