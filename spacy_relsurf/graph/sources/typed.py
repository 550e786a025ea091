"""Cells from the Python values that drivers and parsers give."""

import math
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any

import numpy as np

from ..records import Cells
from .sheet import ITEM_BREAK, Stored

_STORED: dict[Stored, tuple[type, ...]] = {
    "list": (list, tuple, np.ndarray),
    "flag": (bool, np.bool_),
    "number": (int, float, Decimal, np.number),
    "date": (date,),
    "duration": (timedelta,),
}


def text_of(value: Any) -> str | None:
    """A value as the readers of text take it, with nothing lost."""
    if isinstance(value, str):
        # Half an emoji, escaped in JSON, is not valid text.
        return value if value.isascii() else value.encode(errors="replace").decode()
    if value is None or isinstance(value, bytes | memoryview):
        return None
    if isinstance(value, float):
        return str(value).removesuffix(".0") if math.isfinite(value) else None
    if isinstance(value, _STORED["flag"]):
        return str(value).lower()
    if isinstance(value, datetime):
        return str(value.replace(tzinfo=None)).removesuffix(" 00:00:00")
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds()), 3), 60)
        clock = f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")
        return f"-{clock}" if value < timedelta() else clock
    if isinstance(value, list | tuple | np.ndarray):
        return ITEM_BREAK.join(filter(None, map(text_of, value)))
    return str(value)


def cells_of_values(values: Sequence[Any]) -> tuple[Cells, Stored]:
    """The cells, and the type that all the values have, if they have one."""
    types = set(map(type, values)) - {type(None), bytes}
    found = {next((s for s, t in _STORED.items() if issubclass(c, t)), "text") for c in types}
    stored: Any = "list" if "list" in found else found.pop() if len(found) == 1 else ""
    if stored in ("list", "") or dict in types:
        return Cells.of(list(map(text_of, values))), stored
    positions = {value: i for i, value in enumerate(dict.fromkeys(values))}
    distinct = Cells.of(list(map(text_of, positions)))
    rows = np.fromiter(map(positions.__getitem__, values), np.int32, len(values))
    return replace(distinct, codes=distinct.codes[rows]), stored
