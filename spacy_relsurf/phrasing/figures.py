"""Amounts and dates as people say them."""

import calendar
import re
from datetime import datetime

from ..graph.records import Column
from ..values.units import currency_symbol

_SIZES = ((1e12, "trillion"), (1e9, "billion"), (1e6, "million"))
_PERIOD = re.compile(r"(\d{4})(?:-(0[1-9]|1[0-2])|-(Q[1-4]))?")
_DAY_LENGTH = len("2024-03-09")


def amount(number: float, column: Column, *, rounded: bool = False) -> str:
    """With its unit. Rounding that loses more than the decimals is owned up to with "about"."""
    if column.kind in ("year", "date"):
        return f"{number:.15g}"
    exact = number = number * column.scale
    size, word = next((pair for pair in _SIZES if abs(number) >= pair[0]), (1, ""))
    if rounded and word:
        number = float(f"{number:.3g}")
    elif rounded:
        is_small = abs(number) < 1
        number = float(f"{number:.2g}") if is_small else round(number, 2 * (abs(number) < 1000))
    if word and number == float(f"{number:.4g}"):
        text = f"{abs(number) / size:,.15g} {word}"
    elif column.kind == "money" and number % 1 and number == round(number, 2):
        text = f"{abs(number):,.2f}"
    else:
        text = f"{abs(number):,.15g}"
    if column.kind == "duration":
        text = _duration(abs(number)) if abs(number) >= 60 and not word else _of(text, "minute")
    elif column.kind == "money" and column.unit:
        symbol = currency_symbol(column.unit)
        text = f"{text} {symbol}" if symbol.isalpha() else symbol + text
    elif column.unit:
        text += column.unit if column.unit == "%" else f" {column.unit}"
    return "about " * (abs(number - exact) >= 1) + "-" * (number < 0) + text


def _duration(minutes: float) -> str:
    hours, rest = divmod(round(minutes, 2), 60)
    return _of(f"{hours:,.0f}", "hour") + (f" {_of(f'{rest:.4g}', 'minute')}" if rest else "")


def _of(figure: str, unit: str) -> str:
    return f"{figure} {unit}{'s' * (figure != '1')}"


def period(value: object) -> str:
    """ISO text for a year, quarter, month, day or moment. Other text is left as it is."""
    text = f"{value:.15g}" if isinstance(value, float) else str(value)
    if found := _PERIOD.fullmatch(text):
        year, month, quarter = found.groups()
        return f"{calendar.month_name[int(month)] if month else quarter or ''} {year}".strip()
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return text
    clock = f" at {moment:%H:%M:%S}".removesuffix(":00") if text[_DAY_LENGTH:] else ""
    return f"{moment.day} {moment:%B} {moment.year}{clock}"


def in_cycle(cycle: str, number: float) -> str:
    """A month of the year by its name, and the like. A day of the year is written mmdd."""
    whole = int(number) if number % 1 == 0 else -1
    if cycle == "month_of_year" and 1 <= whole <= 12:
        return calendar.month_name[whole]
    if cycle == "weekday" and 1 <= whole <= 7:
        return calendar.day_name[whole - 1]
    if cycle == "day_of_year" and 1 <= whole // 100 <= 12:
        return f"{whole % 100} {calendar.month_name[whole // 100]}"
    return {"hour": "{}:00", "quarter_of_year": "Q{}"}.get(cycle, "{}").format(f"{number:.15g}")
