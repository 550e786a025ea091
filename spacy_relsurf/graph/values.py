"""Numbers, money, durations and dates as they are written in data."""

import math
import re
import unicodedata
from functools import cache
from typing import NamedTuple

from .dates import parse_date
from .schema import ValueKind

YEARS = range(1000, 2101)
MINUTES = {
    word: minutes
    for words, minutes in {
        "sec secs second seconds": 1 / 60,
        "min mins minute minutes minuten minutos": 1,
        "h hr hrs hour hours std stunden horas heures": 60,
        "day days": 1440,
        "week weeks": 10080,
    }.items()
    for word in words.split()
}
_SCALES = {
    word: scale
    for words, scale in {
        "thousand k K": 1e3,
        "million millions Million M mn Mio millones": 1e6,
        "billion billions Billion bn Mrd": 1e9,
        "trillion": 1e12,
        "lakh": 1e5,
        "crore": 1e7,
    }.items()
    for word in words.split()
}
_MONEY_SCALES = {"m": 1e6, "B": 1e9, "b": 1e9}  # without a currency, these are units
_CURRENCY_WORDS = {"dollar": "USD", "euro": "EUR", "US$": "USD", "kr": "kr", "Rs": "INR"}
# Units that one column may mix, as multiples of the first.
UNIT_FAMILIES = (
    {"g": 1, "mg": 1e-3, "kg": 1e3, "oz": 28.349523125, "lb": 453.59237, "lbs": 453.59237},
    {"m": 1, "mm": 1e-3, "cm": 1e-2, "km": 1e3, "in": 0.0254, "ft": 0.3048, "mi": 1609.344},
    {"l": 1, "ml": 1e-3, "cl": 1e-2},
    {"mb": 1, "kb": 1e-3, "gb": 1e3, "tb": 1e6},
)
_LONGEST = 80

_QUANTITY = re.compile(
    r"(?P<sign>[-+]?)(?P<before>[^\d\s.,+-]{1,4}\.?)? ?(?P<inner>-?)"
    r"(?P<digits>[.,]?\d+(?:[.,'’ ]\d+)*)(?P<exponent>[eE][-+]?\d{1,3})?(?P<last>-?)"
    r" ?(?P<after>[^\d\s.,:/-]\S*(?: \S+)?)?"
)
_NUMBERS = {
    mark: re.compile(
        rf"(\d*|[1-9]\d{{0,2}}(?:[{group}'’ ]\d\d)*(?:[{group}'’ ]\d{{3}})+)(?:[{mark}](\d+))?"
    )
    for mark, group in (".,", ",.")
}
_DURATION_PART = re.compile(r"(\d+(?:[.,]\d+)?) ?([a-z]+)\.?(?:,? (?:and )?)?")
_ISO_DURATION = re.compile(r"P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:(\d+(?:\.\d+)?)S)?")


class Value(NamedTuple):
    kind: ValueKind
    number: float
    unit: str = ""  # a currency code, or a unit as written


def parse_value(text: str) -> tuple[ValueKind, float] | None:
    """The kind of a written value and its number in `Graph.values`, or None for other text."""
    value = read_value(text) or read_value(text, decimal_mark=",")
    if value and re.fullmatch(r"\d{4}", text.strip()) and int(value.number) in YEARS:
        return "date", value.number * 10000
    return value[:2] if value else None


def read_value(
    text: str, decimal_mark: str = ".", date_order: str | None = None, lang: str = "en"
) -> Value | None:
    """One value in a known notation. A bare year is a number: only its column can tell."""
    if len(text) > _LONGEST or not re.search(r"\d", text):
        return None
    text = unicodedata.normalize("NFKC", text).strip().replace("−", "-")
    if text.isdecimal():
        return Value("number", float(text))
    if day := parse_date(text, date_order, lang):
        return Value("date", day)
    if score := re.fullmatch(r"(\d\d?(?:[.,]\d+)?) ?/ ?(5|10|100)", text):
        return Value("number", float(score[1].replace(",", ".")), f"out of {score[2]}")
    return _quantity(text, decimal_mark) or _duration(text)


@cache
def currency(word: str) -> str | None:
    """The code that a currency's symbol, code or name stands for."""
    from babel import Locale

    english = Locale("en")
    codes = {symbol: code for code, symbol in english.currency_symbols.items()} | _CURRENCY_WORDS
    if word in english.currencies:
        return word
    is_symbol = word and unicodedata.category(word[-1]) == "Sc"
    return codes.get(word) or codes.get(word.removesuffix("s")) or (word if is_symbol else None)


def _quantity(text: str, mark: str) -> Value | None:
    in_brackets = text[0] + text[-1] == "()"  # an accountant's minus
    found = _QUANTITY.fullmatch(text[1:-1] if in_brackets else text)
    digits = found and _NUMBERS[mark].fullmatch(found["digits"])
    if not found or not digits:
        return None
    whole = re.sub(r"\D", "", digits[1])
    number = float(f"{whole}.{digits[2] or 0}{found['exponent'] or ''}")
    if in_brackets or "-" in found["sign"] + found["inner"] + found["last"]:
        number = -number
    money = currency((found["before"] or "").rstrip("."))
    if (found["before"] and not money) or math.isinf(number):
        return None
    words = [word.rstrip(".") for word in (found["after"] or "").split()]
    if words and (code := currency(words[-1])):
        money, words = code, words[:-1]
    scales = _SCALES | _MONEY_SCALES if money else _SCALES
    if words and words[0] in scales:
        number = float(f"{number * scales[words.pop(0)]:.15g}")
    unit = " ".join(words)
    if money:
        return Value("money", number, f"{money} {unit}".strip())
    if unit.lower() in MINUTES:
        return Value("duration", number * MINUTES[unit.lower()])
    # "12 High Street", "3rd", "1990s" and "1h 30m" are not amounts with a unit.
    if (len(words) > 1 and not (unit.islower() and len(unit) < 7)) or re.search(r"\d\D", unit):
        return None
    return (
        None
        if re.search(r"\d(st|nd|rd|th)$|\d0'?s$", text)
        else Value("number", number, unit.lower())
    )


def _duration(text: str) -> Value | None:
    if found := re.fullmatch(r"(\d+):([0-5]\d):([0-5]\d)", text):
        return Value("duration", int(found[1]) * 60 + int(found[2]) + int(found[3]) / 60)
    if found := _ISO_DURATION.fullmatch(text):
        parts = zip(found.groups(), (1440, 60, 1, 1 / 60), strict=True)
        return Value("duration", sum(float(part or 0) * minutes for part, minutes in parts))
    units = MINUTES | {"s": 1 / 60, "m": 1, "d": 1440}
    spelt = _DURATION_PART.findall(text.lower())
    if (
        len(spelt) < 2
        or _DURATION_PART.sub("", text.lower())
        or any(unit not in units for _, unit in spelt)
    ):
        return None
    return Value("duration", sum(float(n.replace(",", ".")) * units[unit] for n, unit in spelt))
