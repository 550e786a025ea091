"""The amount that some words stand for in a column's terms: "$1.5m", "half an hour", "5 lb"."""

import re
from dataclasses import dataclass

from ..graph.records import Column
from ..names.quantities import QuantityReader
from ..values.amounts import read_value
from ..values.units import (
    CURRENCY_SIGNS,
    DAYS_IN,
    HUNDREDTHS,
    MONEY_SCALES,
    OTHER_UNITS,
    SCALES,
    currency,
    currency_symbol,
    is_unit,
    unit_code,
    unit_ratio,
)

_TOKEN = re.compile(
    r"(?:\d+ )?\d+/\d+|(?:\d+ ?)?[¼-¾⅐-⅞]|\d{1,3}(?: \d{3})+\b|(?:(?<!\w)\.)?\d+(?:[.,:]\d+)*"
    r"(?:e-?\d+)?|[A-Z]{1,2}\$|per cent\b|[^\W\d_]+|\S"
)
_FRACTIONS = {"half": 0.5, "quarter": 0.25, "quarters": 0.25}
# What a letter or a sign means beside a column of such units.
_SHORT_UNITS = {"minutes": {"m": "minutes", "s": "seconds", "d": "days"}, "m": {"'": "ft"}}
_NEXT_SMALLER = {"ft": "in", "hour": "minutes", "lb": "oz"}


@dataclass
class Amount:
    number: float
    unit: str = ""
    scale: float = 1  # of a word such as "million"

    def convert(self, column: Column) -> float | None:
        number, unit = self.number * self.scale, self.unit
        spelt, own = unit.removesuffix("s"), column.unit.removesuffix("s")
        if spelt in DAYS_IN and spelt != own and (own or column.kind == "duration"):
            if own in DAYS_IN:
                number, unit = number * 12 if own == "month" else number / 12, own
            else:
                number, unit = number * DAYS_IN[spelt], "days"
        elif spelt in OTHER_UNITS and own not in ("", spelt):
            size, unit = OTHER_UNITS[spelt]
            number *= size
        return column.convert(number, unit, scaled=self.scale > 1)


def is_size(word: str, reader: QuantityReader) -> bool:
    """Whether a word after a number is its scale or its unit."""
    lower = word.lower()
    known = (SCALES, reader.language.scales, reader.currencies, OTHER_UNITS, DAYS_IN)
    is_known = any(lower in words or lower.removesuffix("s") in words for words in known)
    return is_known or lower in ("cents", "pence", "¢") or (is_unit(word) and lower != "in")


def read_amounts(text: str, column: Column, reader: QuantityReader) -> list[Amount] | None:
    """Each number with its unit, such as the two of "5 lb 3 oz". None for a date or a slip."""
    language, tokens = reader.language, _TOKEN.findall(text)
    found: list[Amount] = []
    sign, ahead = 1, ""  # a currency may stand before its number
    for i, (token, spelt) in enumerate(zip(tokens, reader.spelling.words(tokens), strict=True)):
        word, last = token.lower(), found[-1] if found else None
        bare = last if last and (not last.unit or last.unit == ahead) else None
        unit = _unit(token, column, reader, is_last=i == len(tokens) - 1)
        if token.isalpha() and not spelt:  # the rest of a spoken number
            continue
        if spelt in reader.months or spelt in reader.decades:
            return None
        if token[-1].isnumeric():
            if not (value := read_value(token)) or value.kind == "date":
                return None
            found.append(Amount(value.number, "minutes" * (value.kind == "duration") or ahead))
        elif bare and column.kind == "money" and word in HUNDREDTHS:
            bare.number, bare.unit = bare.number / 100, column.unit
        elif unit and (last or word != "second"):
            if bare:
                bare.unit = unit
            elif column.kind == "money" or currency(unit):
                ahead = ahead if last else unit
            elif i and tokens[i - 1].lower() in ("a", "an"):
                found.append(Amount(1, unit))
        elif bare and word == "s" and not bare.number % 10:  # the 1990s
            return None
        elif scale := _scale(token, reader):
            if bare:
                bare.scale *= scale
            elif len(word) > 2:
                found.append(Amount(1, ahead, scale))
        elif figures := re.match(r"\d+(\.\d+)?", spelt):
            found.append(_spoken(float(figures[0]), ahead))
        elif last and " ".join(tokens[i - 2 : i + 1]).lower() in language.halves:
            last.number += 0.5
        elif bare and word in ("dozen", "hundred"):
            bare.number *= 12 if word == "dozen" else 100
        elif word in language.counts and not last:
            found.append(Amount(language.counts[word], ahead))
        elif word in _FRACTIONS and not last:
            is_share = column.unit == "%" and "%" not in map(unit_code, tokens)
            found.append(Amount(_FRACTIONS[word] * (100 if is_share else 1)))
        elif not last and (token in "-−" or word in language.minus):
            sign = -1
        elif last and word == "out":  # 4 out of 5
            break
    for amount in found:
        amount.number *= sign
    return _with_small_change(found, column)


def _spoken(number: float, unit: str) -> Amount:
    scale = next((size for size in (1e12, 1e9, 1e6, 1e3) if number >= size), 1)
    return Amount(number / scale, unit, scale)


def _scale(token: str, reader: QuantityReader) -> float | None:
    return (SCALES | MONEY_SCALES | reader.language.scales).get(token.lower())


def _unit(token: str, column: Column, reader: QuantityReader, *, is_last: bool) -> str:
    word, own = token.lower(), "minutes" if column.kind == "duration" else column.unit
    is_money = column.kind == "money"
    if sign := reader.currencies.get(word, token if token in CURRENCY_SIGNS else ""):
        if is_money and own and word != "usd" and currency_symbol(own).endswith(sign):
            return own  # beside Canadian dollars, a dollar is one of those
        if is_money or not is_unit(word):
            return currency(sign) or ""
    if is_money and (code := currency(token)):
        return code
    for family, short in _SHORT_UNITS.items():
        if word in short and unit_ratio(own, family):
            return short[word]
    if word == "per cent":
        return "%"
    if word in ("m", "in"):  # "5m" is metres only for a column of measures
        return word if own.islower() and (word == "m" or is_last) else ""
    is_other = word.removesuffix("s") in OTHER_UNITS | DAYS_IN
    return word if is_other or is_unit(word) else ""


def _with_small_change(found: list[Amount], column: Column) -> list[Amount] | None:
    """In "6 foot 2" and "1h30", the second number is in the next smaller unit."""
    if len(found) == 2 and not found[1].unit:
        fitting = (b for a, b in _NEXT_SMALLER.items() if unit_ratio(found[0].unit, a) == 1)
        found[1].unit = next(fitting, "")
    if len(found) < 2:
        return found
    units = [amount.unit for amount in found]
    is_comparable = column.unit or column.kind == "duration"
    return found if is_comparable and all(units) and len(set(units)) == len(units) else None
