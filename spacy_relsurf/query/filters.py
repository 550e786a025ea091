"""SPARQL expressions on values.

SPARQL can't compare a year with a day, so dates are compared as ISO text. A date's own text sorts
just before all that it covers, and its text followed by "~" just after.
"""

import calendar

from ..graph.schema import ValueKind
from .plan import Range
from .terms import date_parts, date_text, number_text


def comparable(var: str, kind: ValueKind) -> str:
    if kind == "date":
        return f'REGEX(STR({var}), "^[0-9]{{4}}(-[0-9]{{2}}){{0,2}}($|[TZ+-][0-9]{{2}}:|Z)")'
    return f"isNumeric({var})"


def sort_key(var: str, kind: ValueKind, *, end: bool = False) -> str:
    """What to compare a value by. For a date that is its start, or its `end`."""
    if kind != "date":
        return var
    return f'CONCAT(STR({var}), "~")' if end else f"STR({var})"


def in_range(var: str, kind: ValueKind, bounds: Range) -> str:
    tests = []
    if (low := bounds.low) is not None:
        bound = _low_date(low, bounds.low_open) if kind == "date" else number_text(low)
        tests.append(f"{sort_key(var, kind)} {'>' if bounds.low_open else '>='} {bound}")
    if (high := bounds.high) is not None:
        bound = _high_date(high, bounds.high_open) if kind == "date" else number_text(high)
        tests.append(f"{sort_key(var, kind, end=True)} {'<' if bounds.high_open else '<='} {bound}")
    return " && ".join([*tests, comparable(var, kind)])


def _low_date(value: float, is_open: bool) -> str:
    parts = date_parts(value)
    if is_open:
        return f'"{date_text(parts)}~"'
    while len(parts) > 1 and parts[-1] == 1:  # from 1 January takes in the bare year
        parts.pop()
    return f'"{date_text(parts)}"'


def _high_date(value: float, is_open: bool) -> str:
    parts = date_parts(value)
    if is_open:
        return f'"{date_text(parts)}"'
    if len(parts) == 3 and parts[2] == calendar.monthrange(parts[0], parts[1])[1]:
        parts.pop()
    if parts[1:] == [12]:
        parts.pop()
    return f'"{date_text(parts)}~"'
