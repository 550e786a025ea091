"""Giving a column's texts their values."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ...values.amounts import Value, read_value
from ...values.dates import parse_moment
from ...values.days import first_day, to_seconds, unpack
from ...values.units import MINUTES, MONEY_SCALES, SCALES, unit_ratio
from ..records import Cells, Column, Kind, Precision
from ..strings import Strings
from .kinds import FREE, NO, YES, Header, bare_date, has_no_value, read_header
from .notation import Notation

_PLAIN = {mark: re.compile(rf"-?\d{{1,99}}(?:[{mark}]\d+)?(?:e-?\d\d?)?") for mark in ".,"}
_LETTERS = re.compile("[a-zA-Z]+")
_STAMPS = re.compile(rb"(?:[12]\d{3}-\d\d-\d\d[ T]\d\d:\d\d:\d\d)++")
_SERIAL = re.compile(r"\d{5}(?:[.,]\d+)?")


def read_cells(
    name: str, cells: Cells, kind: Kind, notation: Notation, lang: str
) -> tuple[Column, Cells]:
    """A column of a known kind. A cell that doesn't fit keeps its text, and has no value."""
    if kind == "text":
        return Column(name), replace(cells, values=np.full(len(cells.texts), np.nan))
    texts = list(cells.texts)
    respelt = [respell(text, kind) for text in texts]
    if respelt != texts:
        cells = cells.rewritten(respelt)
        texts = list(cells.texts)
    header, counts = read_header(name), cells.counts()
    column = Column(name, kind)
    if kind == "flag":
        values = flag_values(texts)
    elif kind == "date":
        values, column = _dates(cells.texts, column, notation, lang)
    else:
        values, unit = _amounts(texts, counts, kind, header, notation, lang)
        column = Column(name, kind, unit, scale=header.scale if kind != "year" else 1)
        strays = (read_value(texts[i], *notation, lang) for i in np.flatnonzero(np.isnan(values)))
        if kind == "money" and any(value and value.kind == "money" for value in strays):
            column = replace(column, decimal_mark=notation.decimal_mark)
        if kind == "number" and are_fractions(values) and not any("%" in text for text in texts):
            is_share = unit in ("", "%")
            column = replace(column, unit="" if is_share else unit, fractions=is_share)
    unread = int(counts[np.isnan(values)].sum())
    return replace(column, unread=unread), replace(cells, values=values)


def respell(text: str, kind: Kind) -> str | None:
    """Undoes what programs do to values, which no person wrote or would want to read."""
    if not text[-1].isdigit():
        return None if has_no_value(text) else text
    if kind == "year":
        return text.removesuffix(".0")
    if kind == "date" and _SERIAL.fullmatch(text):
        moment = bare_date(float(text.replace(",", ".")))
        if moment:
            day = np.datetime64(first_day(int(moment.number)), "s")
            return str(day + int(moment.clock or 0)).replace("T", " ").removesuffix(" 00:00:00")
    return text


def flag_values(texts: Iterable[str]) -> np.ndarray:
    flags = dict.fromkeys(YES, 1.0) | dict.fromkeys(NO, 0.0)
    return np.array([flags.get(text.lower(), math.nan) for text in texts])


def are_fractions(values: np.ndarray) -> bool:
    known = values[~np.isnan(values)]
    return bool((np.abs(known) <= 1).all() and (known % 1).any())


def date_precision(days: np.ndarray, clocks: np.ndarray) -> Precision:
    """From dates as yyyymmdd, and their times of day."""
    _, month, day = unpack(days)
    if day.all():
        return "second" if clocks.any() else "day"
    return "month" if month.all() and not day.any() else "mixed"


def _dates(
    texts: Strings, column: Column, notation: Notation, lang: str
) -> tuple[np.ndarray, Column]:
    # Programs write timestamps by the million, and NumPy reads those at one go.
    if set(np.diff(texts.offsets).tolist()) == {19} and _STAMPS.fullmatch(texts.data.data):
        with suppress(ValueError):  # a day or an hour that doesn't exist
            seconds = texts.data.view("S19").astype("datetime64[s]").astype(np.float64)
            return seconds, replace(
                column, precision="second" if (seconds % 86400).any() else "day"
            )
    days, clocks = np.full((2, len(texts)), np.nan)
    for i, text in enumerate(texts):
        moment = parse_moment(text, notation.date_order, lang)
        if not moment and text.isdecimal() and len(text) <= 8 and (value := bare_date(int(text))):
            moment = int(value.number), None
        if moment:
            days[i], clocks[i] = moment[0], moment[1] or 0
    known = ~np.isnan(days)
    precision = date_precision(days[known], clocks[known])
    return to_seconds(days) + clocks, replace(column, precision=precision)


def _amounts(
    texts: Sequence[str],
    counts: np.ndarray,
    kind: Kind,
    header: Header,
    notation: Notation,
    lang: str,
) -> tuple[np.ndarray, str]:
    """The amounts in one unit: the header's, or else the commonest."""
    values = np.full(len(texts), np.nan)
    units = np.zeros(len(texts), dtype=np.int32)
    numbered = {"": 0}
    is_plain = _PLAIN[notation.decimal_mark].fullmatch
    for i, text in enumerate(texts):
        if is_plain(text):
            values[i] = float(text.replace(",", "."))
        elif text.lower() in FREE:
            values[i] = 0
        elif (value := read_value(text, *notation, lang)) and value.kind != "date":
            # A cell that spells out its own size is not multiplied by the header's again.
            is_spelt = header.scale > 1 and not SCALES.keys().isdisjoint(_LETTERS.findall(text))
            is_spelt |= header.scale > 1 and value.kind == "money" and text[-1] in MONEY_SCALES
            values[i] = value.number / header.scale if is_spelt else value.number
            units[i] = numbered.setdefault(_unit(value, kind), len(numbered))
    rows = Counter(dict(zip(numbered, np.bincount(units, counts, len(numbered)), strict=True)))
    unit = _column_unit(rows, kind, header)
    for written, number in numbered.items():
        own = units == number
        if (ratio := _ratio(written, unit, kind, header, values[own])) != 1:
            # Rounded, so that 3 times 0.2 equals the 0.6 of a question.
            values[own] = [float(f"{amount * ratio:.15g}") for amount in values[own].tolist()]
    return values, "" if kind in ("duration", "year") else unit


def _unit(value: Value, kind: Kind) -> str:
    is_minutes = value.kind == "duration" or (kind, value.unit) == ("duration", "m")
    return "minutes" if is_minutes else value.unit


def _column_unit(rows: Counter[str], kind: Kind, header: Header) -> str:
    if kind in ("duration", "year"):
        return "minutes" if kind == "duration" else ""
    stated = header.currency or header.unit
    if stated and (rows[""] or rows[stated] or len(rows) == 1):
        return stated
    written = [unit for unit, _ in rows.most_common() if unit]
    # Among fractions, 3/5 is one more and not a score.
    if len(written) != 1 or rows[""] > rows[written[0]]:
        written = [unit for unit in written if not unit.startswith("out of")]
    return next(iter(written), "")


def _ratio(written: str, unit: str, kind: Kind, header: Header, amounts: np.ndarray) -> float:
    """What turns amounts written in one unit into the column's, or NaN."""
    if written.startswith("out of") and not unit:
        return 1 / int(written.rpartition(" ")[2])
    if written:
        return unit_ratio(written, unit) or math.nan
    if kind == "duration":
        return MINUTES.get(header.unit, 1)
    # Beside 12%, a bare 0.15 is a cell that lost its format.
    return 100 if unit == "%" != header.unit and (np.abs(amounts) < 1).all() else 1
