"""Numbers, money, durations and dates as they are written in data."""

import math
import re
import unicodedata
from typing import Literal, NamedTuple

from .dates import calendar_words, parse_moment
from .days import pack
from .units import MINUTES, MONEY_SCALES, SCALES, currency, unit_code

ValueKind = Literal["number", "money", "duration", "date"]

YEARS = range(1000, 2101)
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
_NUMERAL = re.compile(r"[\d¼-¾⅐-⅞]")
_NO_UNIT = re.compile(r"\d.|[014-9]|^[x_]\d")  # a unit's only digit is a power, as in m2
_VULGAR = re.compile(r"(?<=\d)(?=[¼-¾⅐-⅞])")  # or 1½ would become 11/2
_PLAIN_SIGNS = str.maketrans("−–⁄", "--/")
_FRACTION = re.compile(
    r"(?P<sign>-?)(?:(?P<whole>\d+) )?(?P<over>[1-9]\d?)/(?P<under>[23468]|16|32|64)(?P<unit>\D*)"
)
# An accountant's minus, with the currency inside or outside.
_BRACKETS = re.compile(r"([^\d\s()]{0,4} ?)\(([^()]+)\)( ?[^\d\s()]{0,4})")
_DURATION_PART = re.compile(r"(\d+(?:[.,]\d+)?) ?([a-z]+)\.?(?:,? (?:and )?)?")
_ISO_DURATION = re.compile(r"P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:(\d+(?:\.\d+)?)S)?")


class Value(NamedTuple):
    kind: ValueKind
    number: float
    unit: str = ""  # a currency code, or a unit in its short form
    clock: float | None = None  # a date's time of day, in seconds


def parse_value(text: str) -> tuple[ValueKind, float] | None:
    """The kind of a written value and its number in `Graph.values`, or None for other text."""
    value = read_value(text) or read_value(text, decimal_mark=",")
    if value and re.fullmatch(r"\d{4}", text.strip()) and int(value.number) in YEARS:
        return "date", pack(value.number)
    return value[:2] if value else None


def read_value(
    text: str, decimal_mark: str = ".", date_order: str | None = None, lang: str = "en"
) -> Value | None:
    """One value in a known notation. A bare year is a number: only its column can tell."""
    if len(text) > _LONGEST or not _NUMERAL.search(text):
        return None
    if not text.isascii():
        text = unicodedata.normalize("NFKC", _VULGAR.sub(" ", text)).translate(_PLAIN_SIGNS)
    text = text.strip()
    if text.isdecimal():
        return Value("number", float(text))
    if moment := parse_moment(text, date_order, lang):
        return Value("date", moment[0], clock=moment[1])
    if score := re.fullmatch(r"(\d\d?(?:[.,]\d+)?) ?/ ?(5|10|100)", text):
        return Value("number", float(score[1].replace(",", ".")), f"out of {score[2]}")
    value = _quantity(text, decimal_mark) or _duration(text) or _fraction(text)
    unit = value.unit if value and value.kind == "number" else ""
    return None if unit.isalpha() and unit in calendar_words(lang)[0] else value  # 21 May


def _fraction(text: str) -> Value | None:
    found = _FRACTION.fullmatch(text)
    one = found and int(found["over"]) < int(found["under"]) and _quantity(f"1{found['unit']}", ".")
    if not found or not one:
        return None
    amount = int(found["whole"] or 0) + int(found["over"]) / int(found["under"])
    return one._replace(number=one.number * (-amount if found["sign"] else amount))


def _quantity(text: str, mark: str) -> Value | None:
    in_brackets = _BRACKETS.fullmatch(text)
    found = _QUANTITY.fullmatch("".join(in_brackets.groups()) if in_brackets else text)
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
    scales = SCALES | MONEY_SCALES if money else SCALES
    if words and words[0] in scales:
        number = float(f"{number * scales[words.pop(0)]:.15g}")
    unit = " ".join(words)
    if money:
        return Value("money", number, f"{money} {unit}".strip())
    if unit.lower() in MINUTES:
        return Value("duration", number * MINUTES[unit.lower()])
    # "12 High Street", "3rd", "1990s", "1h 30m" and "4x4" are not amounts with a unit.
    if (len(words) > 1 and not (unit.islower() and len(unit) < 7)) or _NO_UNIT.search(unit):
        return None
    return (
        None
        if re.search(r"\d(st|nd|rd|th)$|\d0'?s$", text)
        else Value("number", number, unit_code(unit))
    )


def _duration(text: str) -> Value | None:
    if found := re.fullmatch(r"(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)", text):
        return Value("duration", int(found[1]) * 60 + int(found[2]) + float(found[3]) / 60)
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
