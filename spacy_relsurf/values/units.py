"""The words for units, scales and currencies."""

import unicodedata
from functools import cache


def _spread(sizes: dict[str, float]) -> dict[str, float]:
    return {word: size for words, size in sizes.items() for word in words.split()}


MINUTES = _spread(
    {
        "sec secs second seconds": 1 / 60,
        "min mins minute minutes minuten minutos": 1,
        "h hr hrs hour hours std stunden horas heures": 60,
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
    {"g": 1, "mg": 1e-3, "kg": 1e3, "oz": 28.349523125, "lb": 453.59237, "lbs": 453.59237},
    {"m": 1, "mm": 1e-3, "cm": 1e-2, "km": 1e3, "in": 0.0254, "ft": 0.3048, "mi": 1609.344},
    {"l": 1, "ml": 1e-3, "cl": 1e-2},
    {"mb": 1, "kb": 1e-3, "gb": 1e3, "tb": 1e6},
)
_TIME = MINUTES | {"ms": 1 / 60_000, "millisecond": 1 / 60_000, "milliseconds": 1 / 60_000}
_SPELLINGS = {
    word: code
    for code, words in {
        "%": "percent percentage pct",
        "g": "gram",
        "mg": "milligram",
        "kg": "kilogram kilo",
        "oz": "ounce",
        "lb": "pound lbs",
        "m": "metre meter",
        "mm": "millimetre millimeter",
        "cm": "centimetre centimeter",
        "km": "kilometre kilometer",
        "in": "inch inches",
        "ft": "foot feet",
        "mi": "mile",
        "l": "litre liter",
        "ml": "millilitre milliliter",
        "kb": "kilobyte",
        "mb": "megabyte",
        "gb": "gigabyte",
        "tb": "terabyte",
    }.items()
    for word in words.split()
}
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
    return frozenset(english.currencies), symbols | _CURRENCY_WORDS


def currency(word: str) -> str | None:
    """The code that a currency's symbol, code or name stands for."""
    if not word:
        return None
    codes, symbols = _currencies()
    if word in codes:
        return word
    is_symbol = unicodedata.category(word[-1]) == "Sc"
    return symbols.get(word) or symbols.get(word.removesuffix("s")) or (word if is_symbol else None)
