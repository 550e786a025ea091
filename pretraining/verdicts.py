"""Whether a result is the right one. Column order, repeated rows and two more columns are free."""

from collections.abc import Sequence
from contextlib import suppress

Rows = Sequence[Sequence[object]]
_SPARE_COLUMNS = 2


def _plain(cell: object) -> object:
    text = " ".join(str(cell).casefold().split()).removesuffix(" 00:00:00")
    with suppress(ValueError):
        return float(f"{float(text.replace(',', '').strip('$%')):.5g}")
    return None if cell in (None, "") else text


def is_right(wanted: Rows, given: Rows, *, ordered: bool = False) -> bool:
    if not wanted or not given or not 0 <= len(given[0]) - len(wanted[0]) <= _SPARE_COLUMNS:
        return not wanted and not given
    columns = [[_plain(cell) for cell in column] for column in zip(*given, strict=True)]
    picked = []
    for column in zip(*wanted, strict=True):
        cells = set(map(_plain, column))
        fitting = [other for other in columns if set(other) == cells]
        if not fitting:
            return False
        picked.append(next((c for c in fitting if not any(c is p for p in picked)), fitting[0]))
    found = list(dict.fromkeys(zip(*picked, strict=True)))
    right = list(dict.fromkeys(tuple(map(_plain, row)) for row in wanted))
    return found == right if ordered else set(found) == set(right)
