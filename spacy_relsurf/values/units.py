"""The words for units, scales and currencies."""

import unicodedata
from functools import cache


def _spread(sizes: dict[str, float]) -> dict[str, float]:
    return {word: size for words, size in sizes.items() for word in words.split()}


MINUTES = _spread(
    {
        "sec secs second seconds": 1 / 60,
        "min mins minute minutes minuten minutos": 1,
        "h hr hrs hour hours std stunde stunden horas heures": 60,
        "day days": 1440,
        "week weeks": 10080,
    }
)
SCALES = _spread(
    {
        "thousand thousands k K": 1e3,
        "million millions Million M mn Mio millones": 1e6,
        "billion billions Billion bn Mrd": 1e9,
        "trillion trillions": 1e12,
        "lakh": 1e5,
        "crore": 1e7,
    }
)
MONEY_SCALES = {"m": 1e6, "B": 1e9, "b": 1e9}  # without a currency, these are units
# Units that one column may mix, as multiples of the first.
UNIT_FAMILIES = (
    {"g": 1, "mg": 1e-3, "kg": 1e3, "oz": 28.349523125, "lb": 453.59237},
    {"m": 1, "mm": 1e-3, "cm": 1e-2, "km": 1e3, "in": 0.0254, "ft": 0.3048, "mi": 1609.344},
    {"l": 1, "ml": 1e-3, "cl": 1e-2},
    {"mb": 1, "kb": 1e-3, "gb": 1e3, "tb": 1e6},
)
_TIME = MINUTES | {"ms": 1 / 60_000, "millisecond": 1 / 60_000, "milliseconds": 1 / 60_000}
_SPELLINGS = {
    word: code
    for code, words in {
        "%": "percent percentage pct",
        "g": "gram grams",
        "mg": "milligram milligrams",
        "kg": "kilo kilos kilogram kilograms",
        "oz": "ounce ounces",
        "lb": "lbs pound pounds",
        "m": "meter meters metre metres",
        "mm": "millimeter millimeters millimetre millimetres",
        "cm": "centimeter centimeters centimetre centimetres",
        "km": "kilometer kilometers kilometre kilometres",
        "in": "inch inches",
        "ft": "foot feet",
        "mi": "mile miles",
        "l": "liter liters litre litres",
        "ml": "milliliter milliliters millilitre millilitres",
        "kb": "kilobyte kilobytes",
        "mb": "megabyte megabytes",
        "gb": "gigabyte gigabytes",
        "tb": "terabyte terabytes",
    }.items()
    for word in words.split()
}
# Each word for a measure in a question, with its code. There, "in" is a preposition.
SPOKEN_UNITS = (
    {code: code for family in UNIT_FAMILIES for code in family if code != "in"}
    | {word: code for word, code in _SPELLINGS.items() if code != "%"}
    | {"gigs": "gb"}
)
# Units that only questions are converted from. A ton has three sizes, so it fits no other unit.
OTHER_UNITS = {"tonne": (1000, "kg"), "stone": (14, "lb"), "yard": (3, "ft"), "ton": (1, "ton")}
DAYS_IN = {"month": 30, "year": 365}
HUNDREDTHS = ("cent", "cents", "c", "¢", "penny", "pence", "p")
# Babel knows the other currencies, but takes tens of milliseconds to load.
CURRENCY_SIGNS = {"$": "USD", "€": "EUR", "£": "GBP", "¥": "JPY", "₹": "INR"}
_CURRENCY_WORDS = {"dollar": "USD", "euro": "EUR", "US$": "USD", "kr": "kr", "Rs": "INR"}


def unit_code(word: str) -> str:
    """The usual short form of a unit: kilos gives kg. An unknown word is its own."""
    word = word.lower()
    return _SPELLINGS.get(word) or _SPELLINGS.get(word.removesuffix("s"), word)


def is_unit(word: str) -> bool:
    code = unit_code(word)
    return code == "%" or any(code in family for family in (*UNIT_FAMILIES, _TIME))


def unit_ratio(unit: str, other: str) -> float | None:
    """How many of `other` make one `unit`, or None if they measure different things."""
    unit, other = unit_code(unit), unit_code(other)
    for family in (*UNIT_FAMILIES, _TIME):
        if unit in family and other in family:
            return family[unit] / family[other]
    return 1.0 if unit.removesuffix("s") == other.removesuffix("s") else None


@cache
def _currencies() -> tuple[frozenset[str], dict[str, str]]:
    from babel import Locale

    english = Locale("en")
    symbols = {symbol: code for code, symbol in english.currency_symbols.items()}
    return frozenset(english.currencies), symbols


def currency(word: str) -> str | None:
    """The code that a currency's symbol, code or name stands for."""
    single = word.removesuffix("s")
    known = CURRENCY_SIGNS.get(single) or _CURRENCY_WORDS.get(word) or _CURRENCY_WORDS.get(single)
    if known or word in CURRENCY_SIGNS.values():
        return known or word
    is_symbol = any(unicodedata.category(sign) == "Sc" for sign in word[-1:])
    if not is_symbol and word == word.lower():
        return None
    codes, symbols = _currencies()
    if word in codes:
        return word
    return symbols.get(word) or symbols.get(single) or (word if is_symbol else None)


def currency_symbol(code: str) -> str:
    """As English writes it, which for most currencies is the code."""
    if usual := [sign for sign, own in CURRENCY_SIGNS.items() if own == code]:
        return usual[0]
    return next((sign for sign, own in _currencies()[1].items() if own == code), code)
