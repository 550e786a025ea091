"""Whether a result is the right one. Column order, repeated rows and two more columns are free."""

import math
import re
from collections.abc import Sequence
from itertools import islice, pairwise, product

from spacy_relsurf.lang.normalize import without_bracket

Rows = Sequence[Sequence[object]]
Cell = str | float | None
_SPARE_COLUMNS, _MOST_ORDERS = 2, 200
_AMOUNT = re.compile(r"-?(?!0\d{3})\d[\d,]*(\.\d+)?(e[-+]?\d+)?|-?\.\d+")


def is_right(wanted: Rows, given: Rows, *, ordered: bool = False) -> bool:
    if not wanted or not given or len(given[0]) > len(wanted[0]) + _SPARE_COLUMNS:
        return not wanted and not given
    columns = list(zip(*given, strict=True))
    # A first and a last name may stand for a full one.
    columns += [tuple(f"{a} {b}" for a, b in zip(*pair, strict=True)) for pair in pairwise(columns)]
    offered = [tuple(map(_plain, column)) for column in columns]
    right = [tuple(map(_plain, column)) for column in zip(*wanted, strict=True)]
    fitting = [[other for other in offered if _same([own], [other], False)] for own in right]
    return any(_same(right, pick, ordered) for pick in islice(product(*fitting), _MOST_ORDERS))


def _plain(cell: object) -> Cell:
    text = " ".join(str(cell).casefold().split()).removesuffix(" 00:00:00")
    if _AMOUNT.fullmatch(amount := re.sub(r"[$€£]|%$", "", text).strip()):
        return float(amount.replace(",", ""))
    return None if cell is None else without_bracket(text) or None


def _same(first: Sequence[Sequence[Cell]], second: Sequence[Sequence[Cell]], ordered: bool) -> bool:
    one, other = (list(dict.fromkeys(zip(*columns, strict=True))) for columns in (first, second))
    if not ordered:
        one, other = (sorted(rows, key=_sorting) for rows in (one, other))
    pairs = (pair for rows in zip(one, other, strict=True) for pair in zip(*rows, strict=True))
    return len(one) == len(other) and all(_close(*pair) for pair in pairs)


def _sorting(row: Sequence[Cell]) -> list[tuple[str, str | float]]:
    return [(type(cell).__name__, cell or 0) for cell in row]


def _close(wanted: Cell, given: Cell) -> bool:
    """A figure may be rounded to two decimals."""
    if isinstance(wanted, float) and isinstance(given, float):
        return math.isclose(wanted, given, rel_tol=1e-6, abs_tol=min(0.0051, abs(wanted) / 20))
    return wanted == given
