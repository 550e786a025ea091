"""A date as one number, yyyymmdd. An unknown month or day is 00, or 99 at the end of a range."""

from calendar import monthrange
from datetime import date
from typing import Any

import numpy as np

ANY = 99


def pack(year: Any, month: Any = 0, day: Any = 0) -> Any:
    """Of numbers, or of arrays of them."""
    return year * 10_000 + month * 100 + day


def unpack(packed: Any) -> tuple[Any, Any, Any]:
    """The year, month and day of a number, or of an array of them."""
    return packed // 10_000, packed // 100 % 100, packed % 100


def known_parts(packed: float) -> list[int]:
    """Year, month and day, as far as they are known and exist."""
    year, month, day = unpack(int(packed))
    if not 1 <= month <= 12:
        return [year]
    return [year, month, day] if 1 <= day <= monthrange(year, month)[1] else [year, month]


def iso_text(parts: list[int]) -> str:
    """Such as 2024, 2024-03 or 2024-03-09."""
    year, *rest = parts
    return "-".join([f"{year:0{5 if year < 0 else 4}}", *(f"{part:02}" for part in rest)])


def first_day(packed: int) -> date:
    year, month, day = unpack(packed)
    return date(year, month or 1, min(day or 1, monthrange(year, month or 1)[1]))


def last_day(packed: int) -> date:
    year, month, day = unpack(packed)
    month = min(month or 12, 12)
    return date(year, month, min(day or ANY, monthrange(year, month)[1]))


def to_seconds(packed: np.ndarray) -> np.ndarray:
    """The start of each date, in seconds since 1970. NaN stays NaN."""
    year, month, day = unpack(np.nan_to_num(packed).astype(np.int64))
    months = ((year - 1970) * 12 + np.maximum(month, 1) - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]").astype(np.int64) + np.maximum(day, 1) - 1
    return np.where(np.isnan(packed), np.nan, days * 86400.0)


def from_seconds(seconds: np.ndarray) -> np.ndarray:
    """The day on which each moment falls. NaN stays NaN."""
    days = (np.nan_to_num(seconds) // 86400).astype(np.int64).astype("datetime64[D]")
    months = days.astype("datetime64[M]")
    year, month = np.divmod(months.astype(np.int64), 12)
    packed = pack(year + 1970, month + 1, (days - months).astype(np.int64) + 1)
    return np.where(np.isnan(seconds), np.nan, packed)
