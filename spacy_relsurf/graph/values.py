"""Numbers, money, durations and dates as they are written in data."""

import re

from .schema import ValueKind

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_SCALES = {"thousand": 1e3, "million": 1e6, "billion": 1e9}


def parse_value(text: str) -> tuple[ValueKind, float] | None:
    """The kind of a written value and its number in `Graph.values`, or None for other text."""
    if found := re.fullmatch(r"(?:([A-Z][a-z]+) (?:(\d\d?), )?)?(1[89]\d\d|20\d\d)", text):
        month = (found[1] or "")[:3].lower()
        if not month or month in _MONTHS:
            number = _MONTHS.index(month) + 1 if month else 0
            return "date", int(found[3]) * 10000 + number * 100 + int(found[2] or 0)
    if found := re.fullmatch(r"(\$)?(-?\d[\d,]*(?:\.\d+)?)(?: (\w+))?", text):
        amount = float(found[2].replace(",", ""))
        if found[3] == "minutes":
            return "duration", amount
        if not found[3] or found[3] in _SCALES:
            return "money" if found[1] else "number", amount * _SCALES.get(found[3], 1)
    return None
