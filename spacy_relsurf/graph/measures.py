"""Columns of values: their kind, their notation and their numbers."""

import logging
import math
import re
from collections import Counter
from collections.abc import Sequence
from datetime import date, timedelta
from itertools import chain, product

import polars as pl

from ..errors import RelsurfError
from ..values.amounts import YEARS, Value, read_value
from ..values.dates import parse_date
from ..values.units import MINUTES, UNIT_FAMILIES, currency
from .facts import Column, sample
from .options import ReadOptions
from .schema import ValueKind
from .words import CODE_WORDS, MEASURE_WORDS, TIME_WORDS

logger = logging.getLogger(__name__)

NO_VALUE = r"(?i)^(n/?a|n\.a\.|nan|none|nil|null|unknown|tb[acd]|[-–—?.]+|-?inf(inity)?)$"
_MARKS, _ORDERS = (".", ","), ("dmy", "mdy")
_MAIN_CURRENCIES = ("usd", "eur", "gbp")
_RECENT_YEARS = range(1800, 2041)
_SERIAL_DAYS = range(10_000, 80_000)  # how spreadsheets count the days from 1927 to 2119


def infer_kind(name: str, texts: pl.Series, lang: str) -> ValueKind | None:
    """The kind of value that a relation's objects are, or None if they are names."""
    words = set(name.split("_"))
    written = [text for text in sample(texts) if not re.match(NO_VALUE, text)]
    if not written or words & CODE_WORDS or any(re.fullmatch(r"0\d{2,}", t) for t in written):
        return None
    values: list[Value] = []
    for count, text in enumerate(written, 1):
        if value := _any_reading(text, lang):
            values.append(value)
        elif count - len(values) > 0.25 * len(written):
            return None
    kinds = Counter(value.kind for value in values)
    numbers = [value for value in values if value.kind == "number"]
    if all(_bare_date(value) for value in numbers) and numbers and _is_dated(name, numbers):
        return "date"
    for kind in ("date", "money", "duration"):
        if kinds[kind] and kinds[kind] >= 0.2 * len(values):
            return kind
    units = Counter(value.unit for value in numbers)
    if len(units) > 3 and 2 * max(units.values()) < len(numbers):  # 12A, 14B, 7 Oaks
        return None
    if _header_currency(name):
        return "money"
    # A count of days or hours is asked about by its own number, which minutes would change.
    return "duration" if _header_minutes(name) == 1 else "number"


def _header_currency(name: str) -> str:
    words = name.split("_")
    codes = [word for word in words if word in _MAIN_CURRENCIES]
    if not codes and len(words) > 1 and currency(words[-1].upper()):
        from wordfreq import zipf_frequency

        # Many currency codes are also words: ALL, TOP, CUP.
        codes = words[-1:] if zipf_frequency(words[-1], "en") < 3.8 else []
    return codes[0].upper() if codes else ""


def _is_dated(name: str, numbers: list[Value]) -> bool:
    """Whether numbers that could be dates are, going by their header and their range."""
    words = name.split("_")
    if {"per", *MEASURE_WORDS}.intersection(words):
        return False
    if not all(int(value.number) in YEARS for value in numbers):
        return "date" in words
    units = {*MINUTES, *_MAIN_CURRENCIES, *chain.from_iterable(UNIT_FAMILIES)} - {"in"}
    is_amount = units.intersection(words) or re.search(r"[^s]s$", name)  # a plural is a count
    is_recent = all(int(value.number) in _RECENT_YEARS for value in numbers)
    return bool(TIME_WORDS.intersection(words)) or (is_recent and not is_amount)


def _bare_date(value: Value) -> int | None:
    """The date that a plain number stands for: a year, yyyymmdd or a spreadsheet's day."""
    if value.unit or not value.number.is_integer():
        return None
    number = int(value.number)
    if number in YEARS:
        return number * 10000
    if number in _SERIAL_DAYS:
        return int(f"{date(1899, 12, 30) + timedelta(number):%Y%m%d}")
    return parse_date(f"{number // 10000}-{number // 100 % 100}-{number % 100}")


def spell_serial_dates(texts: pl.Series) -> pl.Series:
    """Dates that a spreadsheet saved as day counts, which no reader could tell as written."""
    counts = texts.filter(texts.str.contains(r"^\d{5}$")).unique()
    days = {text: _bare_date(Value("number", float(text))) for text in counts}
    spelt = {t: f"{d // 10000}-{d // 100 % 100:02}-{d % 100:02}" for t, d in days.items() if d}
    return texts.replace(spelt) if spelt else texts


def _header_minutes(name: str) -> float | None:
    return MINUTES.get(name.rpartition("_")[2])


def _any_reading(text: str, lang: str) -> Value | None:
    readings = (read_value(text, *notation, lang) for notation in product(_MARKS, _ORDERS))
    return next(filter(None, readings), None)


def measure(
    columns: Sequence[tuple[Column, ValueKind]], options: ReadOptions, lang: str
) -> list[dict[str, Value]]:
    """For each column of values from one source, the readings of its distinct texts."""
    texts = [column.keys(1).unique().sort() for column, _ in columns]
    marks = [_evidence(column, "decimal_mark", _MARKS, r"\d[.,]\d", lang) for column in texts]
    orders = [_evidence(column, "date_order", _ORDERS, r"^\d\d?[-/]\d", lang) for column in texts]
    readings = []
    for i, (column, kind) in enumerate(columns):
        mark = _settle(column, "decimal_mark", marks, i, options.decimal_mark, column.decimal_mark)
        order = _settle(column, "date_order", orders, i, options.date_order, None)
        found = {text: read_value(text, mark or ".", order, lang) for text in texts[i]}
        fitted = {text: _as_kind(value, kind, column.name) for text, value in found.items()}
        readings.append({text: value for text, value in fitted.items() if value})
    return readings


Evidence = tuple[dict[str, str], str | None]  # a text that proves each setting; one that needs it


def _evidence(
    texts: pl.Series, option: str, settings: Sequence[str], pattern: str, lang: str
) -> Evidence:
    proofs: dict[str, str] = {}
    open_text = None
    for text in sample(texts.filter(texts.str.contains(pattern)), 2000):
        values = {s: read_value(text, lang=lang, **{option: s}) for s in settings}
        valid = [setting for setting, value in values.items() if value]
        if len(valid) == 1:
            proofs.setdefault(valid[0], text)
        elif len(set(values.values())) > 1:
            open_text = open_text or text
    return proofs, open_text


def _settle(
    column: Column,
    option: str,
    evidence: list[Evidence],
    position: int,
    chosen: str | None,
    usual: str | None,
) -> str | None:
    """The column's own evidence decides, then the user, then other columns and the format."""
    proofs, open_text = evidence[position]
    if len(proofs) == 1:
        return next(iter(proofs))
    elsewhere = {setting for found, _ in evidence for setting in found}
    if chosen or not (proofs or open_text):
        return chosen
    if not proofs and len(candidates := elsewhere | {usual} - {None}) == 1:
        return candidates.pop()
    settings = _MARKS if option == "decimal_mark" else _ORDERS
    remedy = " or ".join(f"--{option.replace('_', '-')} {setting}" for setting in settings)
    problem = (
        f"{' and '.join(map(repr, proofs.values()))} are written in different ways"
        if proofs
        else f"{open_text!r} can be read in two ways"
    )
    raise RelsurfError(f"{column.source}, column {column.name}: {problem}. Pass {remedy}.")


def _as_kind(value: Value | None, kind: ValueKind, name: str) -> Value | None:
    if value is None or value.kind == kind:
        return value
    if value.kind != "number":
        return value if kind == "number" and value.kind != "date" else None
    if kind == "date":
        return Value(kind, day) if (day := _bare_date(value)) else None
    if value.unit and (kind, value.unit) != ("duration", "m"):
        return None
    scale = _header_minutes(name) if kind == "duration" and not value.unit else None
    return Value(
        kind, value.number * (scale or 1), _header_currency(name) if kind == "money" else ""
    )


def comparable(type_name: str, readings: dict[str, Value], texts: pl.Series) -> dict[str, float]:
    """The numbers of one type's texts: in its commonest currency or unit, or else NaN."""
    counts = dict(texts.value_counts().rows())
    units: Counter[str] = Counter()
    for text, value in sorted(readings.items()):
        units[value.unit] += counts[text]
    usual = next((unit for unit, _ in units.most_common() if unit), "")
    family = next((sizes for sizes in UNIT_FAMILIES if usual in sizes), {usual: 1})
    scales = {unit: size / family[usual] for unit, size in family.items()} | {"": 1}
    numbers = {t: v.number * scales[v.unit] for t, v in readings.items() if v.unit in scales}
    if others := sorted(counts.keys() - numbers.keys()):
        logger.warning(
            "%s: %d of %d values, such as %r, can't be compared with the rest. They are shown as "
            "written, and left out of comparisons.",
            *(type_name, len(others), len(counts), others[0]),
        )
    return numbers | dict.fromkeys(others, math.nan)
