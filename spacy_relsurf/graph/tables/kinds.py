"""What a column holds, going by its header and its cells."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import date, timedelta
from functools import lru_cache
from itertools import pairwise, product
from typing import NamedTuple

from ...lang.lexical import load_words
from ...values.amounts import YEARS, Value, ValueKind, read_value
from ...values.dates import parse_date
from ...values.days import pack, unpack
from ...values.units import MINUTES, SCALES, currency, is_unit, unit_code
from ..records import Kind
from ..words import CODE_WORDS, MEASURE_WORDS, TIME_WORDS, snake_case, word_set

MARKS, ORDERS = (".", ","), ("dmy", "mdy")
NO_VALUE = r"(?i)^(n/?a|n\.a\.|nan|none|nil|null|unknown|tb[acd]|[-–—?.]+|-?inf(inity)?)$"
YES = word_set("yes y true t 1 ja oui sí si wahr vrai ✓ ✔")
NO = word_set("no n false f 0 nein non falsch faux ✗ ✘")
FREE = word_set("free gratis kostenlos gratuit")
SERIAL_DAYS = range(10_000, 80_000)  # how spreadsheets count the days from 1927 to 2119

_MAIN_CURRENCIES = ("usd", "eur", "gbp")
_RECENT_YEARS = range(1800, 2041)
_DATE_WORDS = word_set("date datetime timestamp datum fecha dob birthday")
_CLOCK_WORDS = word_set("at start end from until opens closes departure arrival departs arrives")
_CLOCK = re.compile(r"([01]?\d|2[0-3]):\d\d:\d\d")
_EXACT_DIGITS = 15  # what a float holds


class Header(NamedTuple):
    """What a header says of its cells."""

    words: tuple[str, ...]
    currency: str
    unit: str
    scale: float

    @property
    def is_id(self) -> bool:
        return self.words[-1] in ("id", "ids") or self.words[0] == "id"

    @property
    def is_measure(self) -> bool:
        return bool(self.currency or self.unit or MEASURE_WORDS.intersection(self.words))

    @property
    def is_code(self) -> bool:
        """Its digits spell something, as a postcode's do."""
        words = [word.rstrip("0123456789") for word in self.words]
        measures = MEASURE_WORDS - {"number"}
        is_amount = words[-1] in measures or words[0] == "number" or self.currency or self.unit
        return not (is_amount or self.is_id or CODE_WORDS.isdisjoint(words))


@lru_cache(4096)
def read_header(name: str) -> Header:
    words = tuple(snake_case(name).split("_"))
    money = _header_currency(words)
    sizes = {word: size for word, size in SCALES.items() if len(word) > 1} | {
        "000": 1e3,
        "000s": 1e3,
    }
    if money:
        sizes |= {"k": 1e3, "m": 1e6, "mm": 1e6, "mio": 1e6, "b": 1e9}
    # In "per million" and "cost per km", the word is not the cells' own.
    own = words[: words.index("per")] if "per" in words else words
    found = (
        sizes[word] for start, word in pairwise(own) if word in sizes and not start.isdecimal()
    )
    scale = next(found, 1)
    last = own[-1] if own and not money else ""
    # These two are also plain words, as in "born in" and "price min".
    is_word = last in ("in", "min") and not re.search(r"\(|time|duration", name, re.IGNORECASE)
    is_spelt = len(words) > 1 or len(last) > 3
    unit = unit_code(last) if is_unit(last) and is_spelt and not is_word else ""
    return Header(words, money, "%" if {"percent", "pct"} & set(own) else unit, scale)


def _header_currency(words: Sequence[str]) -> str:
    codes = [word for word in words if word in _MAIN_CURRENCIES]
    if not codes and len(words) > 1 and currency(words[-1].upper()):
        # Many currency codes are also words: ALL, TOP, CUP.
        codes = [words[-1]] if load_words("en").zipf(words[-1]) < 3.8 else []
    return codes[0].upper() if codes else ""


def has_no_value(text: str) -> bool:
    return bool(re.match(NO_VALUE, text))


def infer_kind(
    name: str, sample: Sequence[str], lang: str, is_number: bool = False, least: float = 0.75
) -> Kind:
    """The kind that at least the share `least` of a column's distinct texts can be read as.

    `is_number` says that a database stores them as numbers, so that they spell no code.
    """
    header = read_header(name)
    written = [text for text in sample if not has_no_value(text)]
    if not written:
        return "number" if is_number else "text"
    if are_flags(header, {text.lower() for text in written}):
        return "flag"
    if any(text.isdecimal() and len(text) > _EXACT_DIGITS for text in written):
        return "number" if header.is_measure and not header.is_code else "text"
    if header.is_id:
        are_counted = all(re.fullmatch(r"-?(0|[1-9]\d*)(\.0)?", text) for text in written)
        return "number" if are_counted or is_number else "text"
    if not is_number and (header.is_code or _are_padded(header, written)):
        return "text"
    if not _CLOCK_WORDS.isdisjoint(header.words) and all(map(_CLOCK.fullmatch, written)):
        return "text"  # a time of day, which is no duration
    values: list[Value] = []
    written = [text for text in written if text.lower() not in FREE]
    for count, text in enumerate(written, 1):
        if value := _any_reading(text, lang):
            values.append(value)
        elif count - len(values) > (1 - least) * len(written):
            return "text"
    return _kind_of_values(header, values) if values else "text"


def value_kind(header: Header, kind: Kind) -> ValueKind | None:
    """A column's kind in the graph view, where ids and flags are names."""
    if kind in ("text", "flag") or header.is_id:
        return None
    return "date" if kind == "year" else kind


def are_flags(header: Header, texts: set[str]) -> bool:
    if not texts <= YES | NO:
        return False
    if texts <= {"0", "1"}:
        is_count = header.is_measure or header.is_id or _is_plural(header.words[-1])
        asks = header.words[0] in ("is", "has")
        return asks or (len(texts) == 2 and not is_count)
    return bool((texts & YES and texts & NO) or texts & {"yes", "no", "true", "false"})


def _is_plural(word: str) -> bool:
    return bool(re.search(r"[^su]s$", word))


def _are_padded(header: Header, texts: Sequence[str]) -> bool:
    """Whether leading zeros are the column's habit, and not one typist's slip."""
    padded = sum(bool(re.fullmatch(r"0\d{2,}", text)) for text in texts)
    if not padded or (header.is_measure and header.words[-1] != "number"):
        return False
    return 3 * padded > len(texts) or len({len(text) for text in texts if text.isdecimal()}) == 1


def _any_reading(text: str, lang: str) -> Value | None:
    readings = (read_value(text, *notation, lang) for notation in product(MARKS, ORDERS))
    return next(filter(None, readings), None)


def _kind_of_values(header: Header, values: list[Value]) -> Kind:
    kinds = Counter(value.kind for value in values)
    numbers = [value for value in values if value.kind == "number"]
    if numbers and not any(value.unit for value in numbers):
        dated = _kind_of_time(header, [value.number for value in numbers])
        if dated:
            return "date" if kinds["date"] else dated
    for kind in ("date", "money", "duration"):
        if kinds[kind] >= 0.2 * len(values):
            return kind
    units = Counter(value.unit for value in numbers)
    if len(units) > 3 and 2 * max(units.values()) < len(numbers):  # 12A, 14B, 7 Oaks
        return "text"
    if len(units) > 1 and any(len(u) == 1 and u.isalpha() and not is_unit(u) for u in units):
        return "text"
    if header.currency:
        return "money"
    # A count of days or hours is asked about by its own number, which minutes would change.
    return "duration" if MINUTES.get(header.unit) == 1 else "number"


def _kind_of_time(header: Header, numbers: list[float]) -> Kind | None:
    """Whether plain numbers are years or dates, going by their header and their range."""
    words = set(header.words)
    if header.is_measure or header.is_code or "per" in words:
        return None
    years = [number for number in numbers if number.is_integer() and int(number) in YEARS]
    if len(years) == len(numbers):
        is_recent = all(int(year) in _RECENT_YEARS for year in years)
        is_year = words & TIME_WORDS or (is_recent and not _is_plural(header.words[-1]))
        return "year" if is_year else None
    if "year" in words and 2 * len(years) > len(numbers):  # with some from antiquity
        return "year" if all(n.is_integer() and n < YEARS.stop for n in numbers) else None
    is_dated = words & _DATE_WORDS or header.words[-1] in TIME_WORDS - {"year", "years"}
    return "date" if is_dated and all(map(bare_date, numbers)) else None


def bare_date(number: float) -> Value | None:
    """The date that a plain number stands for: a year, yyyymmdd or a spreadsheet's day."""
    whole = int(number)
    if whole in SERIAL_DAYS:
        day = int(f"{date(1899, 12, 30) + timedelta(whole):%Y%m%d}")
        return Value("date", day, clock=round((number - whole) * 86400) or None)
    if whole != number:
        return None
    if whole in YEARS:
        return Value("date", pack(whole))
    packed = parse_date("-".join(map(str, unpack(whole))))
    return Value("date", packed) if packed else None
