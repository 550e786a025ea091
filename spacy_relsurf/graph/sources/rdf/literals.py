"""Literals: their language, their datatype and their tidy text."""

import math
import re

import polars as pl
import pyoxigraph as ox

from ....values.days import pack
from ...origin import Spelling
from ...schema import ValueKind
from ...tables.kinds import NO_VALUE
from ...triples.facts import Column
from ...triples.measures import infer_kind
from ...words import TIME_WORDS
from ..frames import tidy
from .syntax import IS_LITERAL, XSD

FITTING, ENGLISH, FOREIGN = range(3)

_WHOLE = "integer int long short byte nonNegativeInteger positiveInteger nonPositiveInteger "
_WHOLE += "negativeInteger unsignedLong unsignedInt unsignedShort unsignedByte"
_KINDS = {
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
_CANONICAL = r"^(-?[1-9]\d*|0|-?(0|[1-9]\d*)\.\d*[1-9]|\d{4}(-\d\d){0,2}(T[\d:]{8}Z?)?|true|false)$"


def language_tier(lang: str) -> pl.Expr:
    """FITTING for a text in the language, in none or in all, and for a resource."""
    primary = pl.col("lang").str.to_lowercase().str.extract(r"^([a-z]*)")
    fits = primary.is_null() | primary.is_in([primary_tag(lang), "", "mul"])
    return pl.when(fits).then(FITTING).when(primary == "en").then(ENGLISH).otherwise(FOREIGN)


def language_rank(lang: str) -> pl.Expr:
    """Within a tier: the very tag, then narrower, broader and kindred ones, then the rest."""
    tag, wanted = pl.col("lang").str.to_lowercase(), lang.lower()
    tests = [
        tag == wanted,
        tag.str.starts_with(f"{wanted}-"),
        pl.lit(wanted).str.starts_with(tag + "-"),
        tag.str.starts_with(f"{primary_tag(lang)}-"),
        tag.is_in(["", "mul", "en"]),
    ]
    return pl.coalesce(*(pl.when(test).then(rank) for rank, test in enumerate(tests)), len(tests))


def primary_tag(lang: str) -> str:
    return re.split("[^a-z]", lang.lower())[0]


def tidied(rows: pl.DataFrame) -> pl.DataFrame:
    """With tidy texts as objects, null where nothing is left, and the file's as `written`."""
    rows = rows.with_columns(
        written="object", tidy=tidy(rows["object"].str.replace_all(r"\r\n?", "\n"))
    )
    text = pl.when(pl.col("datatype") == _BOOLEAN).then(pl.col("tidy").replace(_TRUTHS))
    return rows.with_columns(
        object=pl.when(IS_LITERAL).then(text.otherwise("tidy")).otherwise("object")
    ).drop("tidy")


def note_literals(rows: pl.DataFrame, spellings: dict[str, Spelling]) -> None:
    """How the file, or a server that has loaded it, writes the literals of each predicate."""
    literals = rows.filter(IS_LITERAL).select("predicate", "object", "written", "datatype").unique()
    is_typed = pl.col("datatype").is_in(list(_KINDS))
    stored = _as_stored(literals.filter(is_typed, ~pl.col("written").str.contains(_CANONICAL)))
    for (iri,), part in literals.partition_by("predicate", as_dict=True).items():
        spelling = spellings.setdefault(iri, Spelling())
        spelling.datatypes = sorted(part["datatype"].unique())
        texts = part["object"].drop_nulls()
        spelling.placeholders = sorted(texts.filter(texts.str.contains(NO_VALUE)).unique())
        changed = part.filter(pl.col("object").ne_missing(pl.col("written")))
        typed = part.join(stored, on=["written", "datatype"])
        typed = typed.filter(~pl.col("stored").is_in(texts.implode()))
        respelt = dict(typed.select("stored", "object").sort("object", descending=True).rows())
        if spelling.datatypes == [_BOOLEAN]:
            respelt |= _TRUTHS
        respelt |= dict(changed.select("written", pl.col("object").fill_null("")).rows())
        spelling.respelt = dict(sorted(respelt.items()))


def _as_stored(literals: pl.DataFrame) -> pl.DataFrame:
    """A server keeps a typed literal's value, and writes it in canonical form: PT90M as PT1H30M."""
    pairs = literals.drop_nulls("object").select("written", "datatype").unique().rows()
    store, place = ox.Store(), "urn:relsurf:"
    store.extend(
        ox.Quad(
            ox.NamedNode(f"{place}{i}"),
            ox.NamedNode(place),
            ox.Literal(text, datatype=ox.NamedNode(kind)),
        )
        for i, (text, kind) in enumerate(pairs)
    )
    rows = [(*pairs[int(q.subject.value.removeprefix(place))], q.object.value) for q in store]
    return pl.DataFrame(
        rows, dict.fromkeys(("written", "datatype", "stored"), pl.String), orient="row"
    )


def declare(column: Column, datatypes: pl.Series, lang: str) -> None:
    """Gives a column the kind that most of its datatypes declare, and the values that they do."""
    kinds = datatypes.replace_strict(_KINDS, default=None, return_dtype=pl.String)
    counts = dict(kinds.drop_nulls().value_counts().rows())
    is_whole = "number" not in counts
    counts["number"] = counts.get("number", 0) + counts.pop("whole", 0)
    declared = max(sorted(counts), key=counts.__getitem__)
    if 2 * counts[declared] < len(kinds):
        return
    texts = column.keys(1).filter(kinds.replace("whole", "number").eq_missing(declared)).unique()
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


def _kind_of_numbers(name: str, texts: pl.Series, is_whole: bool, lang: str) -> ValueKind | None:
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
