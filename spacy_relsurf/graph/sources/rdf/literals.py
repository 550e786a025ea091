"""Literals: their datatype and their tidy text."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import pyoxigraph as ox

from ....values.days import pack
from ...origin import Spelling
from ...schema import ValueKind
from ...tables.kinds import NO_VALUE
from ...triples.facts import Column
from ...triples.measures import infer_kind
from ...words import TIME_WORDS
from ..tidying import tidy
from .syntax import XSD, Row

Literal = tuple[str, str]  # as written, and its datatype

_WHOLE = "integer int long short byte nonNegativeInteger positiveInteger nonPositiveInteger "
_WHOLE += "negativeInteger unsignedLong unsignedInt unsignedShort unsignedByte"
_KINDS: dict[str | None, Any] = {
    XSD + name: kind
    for kind, names in {
        "whole": _WHOLE,
        "number": "decimal double float",
        "date": "date dateTime dateTimeStamp gYear gYearMonth",
        "duration": "duration dayTimeDuration yearMonthDuration",
        "name": "boolean time gDay gMonth gMonthDay anyURI hexBinary base64Binary language",
    }.items()
    for name in names.split()
}
_BOOLEAN = XSD + "boolean"
_TRUTHS = {"1": "true", "0": "false"}
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_DATE = re.compile(r"([+-]?\d{1,12})(?:-(\d\d)(?!:)(?:-(\d\d)(?!:))?)?(?:[TZ+-].*)?")
_DURATION = re.compile(
    r"(-?)P(?=.)(?:(\d+)Y)?(?:(\d+)M)?(?:(\d+)W)?(?:(\d+)D)?"
    r"(?:T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+\.?\d*)S)?)?"
)
# A year and a month have no fixed length, so they count as the calendar's mean.
_MINUTES = (525_949.2, 43_829.1, 10_080, 1440, 60, 1, 1 / 60)
_CANONICAL = re.compile(
    r"-?[1-9]\d*|0|-?(0|[1-9]\d*)\.\d*[1-9]|\d{4}(-\d\d){0,2}(T[\d:]{8}Z?)?|true|false"
)


def tidied(rows: list[Row], spelling: Spelling | None) -> list[Row]:
    """One predicate's rows with tidy literals, less those with nothing left."""
    written = {(text, datatype) for _, text, _, datatype in rows if datatype}
    texts = {literal: _tidy(*literal) for literal in written}
    if spelling and texts:
        _note_literals(texts, spelling)
    if all(text and text == literal[0] for literal, text in texts.items()):
        return rows
    return [
        (subject, text, lang, datatype)
        for subject, target, lang, datatype in rows
        if (text := texts[target, datatype] if datatype else target)
    ]


def _tidy(written: str, datatype: str) -> str:
    text = tidy(written.replace("\r\n", "\n").replace("\r", "\n"))
    return _TRUTHS.get(text, text) if datatype == _BOOLEAN else text


def _note_literals(texts: dict[Literal, str], spelling: Spelling) -> None:
    """How the file, or a server that has loaded it, writes the literals of a predicate."""
    kept = set(texts.values())
    spelling.datatypes = sorted({datatype for _, datatype in texts})
    spelling.placeholders = sorted(filter(re.compile(NO_VALUE).match, kept))
    odd = [
        (written, datatype)
        for (written, datatype), text in texts.items()
        if text and datatype in _KINDS and not _CANONICAL.fullmatch(written)
    ]
    stored = [(form, texts[literal]) for literal, form in _as_stored(odd) if form not in kept]
    respelt = dict(sorted(stored, reverse=True))
    if spelling.datatypes == [_BOOLEAN]:
        respelt |= _TRUTHS
    respelt |= sorted((old, new) for (old, _), new in texts.items() if new != old or not new)
    spelling.respelt = dict(sorted(respelt.items()))


def _as_stored(literals: Sequence[Literal]) -> list[tuple[Literal, str]]:
    """A server keeps a typed literal's value, and writes it in canonical form: PT90M as PT1H30M."""
    store, place = ox.Store(), "urn:relsurf:"
    store.extend(
        ox.Quad(
            ox.NamedNode(f"{place}{i}"),
            ox.NamedNode(place),
            ox.Literal(text, datatype=ox.NamedNode(kind)),
        )
        for i, (text, kind) in enumerate(literals)
    )
    return [(literals[int(q.subject.value.removeprefix(place))], q.object.value) for q in store]


def declare(column: Column, datatypes: Sequence[str | None], lang: str) -> None:
    """Gives a column the kind that most of its datatypes declare, and the values that they do."""
    kinds = list(map(_KINDS.get, datatypes))
    counts = dict(Counter(filter(None, kinds)))
    is_whole = "number" not in counts
    counts["number"] = counts.get("number", 0) + counts.pop("whole", 0)
    declared = max(sorted(counts), key=counts.__getitem__)
    if 2 * counts[declared] < len(kinds):
        return
    fitting = ("number", "whole") if declared == "number" else (declared,)
    texts = {text for text, own in zip(column.objects, kinds, strict=True) if own in fitting}
    kind: ValueKind | None = None if declared == "name" else declared
    if declared == "number":
        kind = _kind_of_numbers(column.name, texts, is_whole, lang)
        if kind == "date":  # years, or days written as numbers, which are read as in a table
            return
    if kind is None:
        column.is_read = True
        return
    read = {"date": _date, "duration": _minutes}.get(declared, _number)
    column.kind = kind
    column.values = {text: value for text in texts if (value := read(text)) is not None}


def _kind_of_numbers(name: str, texts: set[str], is_whole: bool, lang: str) -> ValueKind | None:
    """A datatype doesn't say whether a number is a price, a year or a code, but the name may."""
    kind = infer_kind(name, texts, lang)
    if kind == "date" and not (is_whole and TIME_WORDS.intersection(name.split("_"))):
        return "number"
    return kind or (None if is_whole else "number")


def _number(text: str) -> float | None:
    return float(text) if _NUMBER.fullmatch(text) and math.isfinite(float(text)) else None


def _date(text: str) -> float | None:
    found = _DATE.fullmatch(text)
    if not found or int(found[2] or 0) > 12 or int(found[3] or 0) > 31:
        return None
    return pack(*(int(part or 0) for part in found.groups()))


def _minutes(text: str) -> float | None:
    if not (found := _DURATION.fullmatch(text)):
        return None
    sign, *parts = found.groups()
    minutes = sum(float(part or 0) * size for part, size in zip(parts, _MINUTES, strict=True))
    return (-minutes if sign else minutes) if math.isfinite(minutes) else None
