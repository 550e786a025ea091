"""Questions that have no answer in a domain."""

import re
from contextlib import suppress
from functools import cache
from random import Random

from ..domains import FOLDER, read_domains
from . import groups, records, totals
from .conditions import record
from .english import singular
from .grammar import Unfit, pick, say
from .query import Turn
from .schema import Entity, Schema
from .values import mark, quote

_ASKED = (records.listing, records.lookup, records.superlative, totals.count, totals.aggregate)
_ASKED += (groups.breakdown, groups.ranking)  # type: ignore[assignment]
# Words that could mean some column of nearly any table.
_GENERAL = re.findall(
    r"\w+",
    "amount total value type kind category status title rate score size level time date source",
)
_VAGUE = frozenset(("name", "id", "of", "in", "by", "date", "the", "number", "no"))


@cache
def _strangers() -> list[Entity]:
    paths = sorted(FOLDER.glob("lexical-*.txt"))
    schemas = [Schema(domain) for path in paths for domain in read_domains(path)]
    return [each for schema in schemas for each in schema.entities.values() if len(each.own) > 2]


def _stems(phrases: list[str]) -> set[str]:
    return {singular(word) for phrase in phrases for word in phrase.lower().split()} - _VAGUE


@cache
def _vocabulary(schema: Schema) -> set[str]:
    found: list[str] = []
    for entity in schema.entities.values():
        found += entity.nouns
        for each in (*entity.own, *entity.totals, *filter(None, [entity.name])):
            found += each.names + [value[0] for value in each.values]
            found += [word for words in each.notes.values() for word in words]
    return _stems(found)


def chat(rng: Random, entity: Entity) -> Turn:
    return say(rng, "chat"), "decline topic"


def other_topic(rng: Random, entity: Entity) -> Turn:
    stranger, known = pick(rng, _strangers()), _vocabulary(entity.schema)
    text, _ = pick(rng, _ASKED)(rng, stranger)
    said = _stems(text.replace("¦", " ").replace("⟦", " ").replace("\x1f", " ").split())
    foreign = said & _vocabulary(stranger.schema)
    if _stems(stranger.nouns) & known or foreign & known or len(foreign) < 2:
        raise Unfit
    return text, "decline topic"


def missing_column(rng: Random, entity: Entity) -> Turn:
    """A question about this table, with a column borrowed from a table of a like kind."""
    known = _vocabulary(entity.schema)
    stranger = pick(rng, _strangers())
    if (stranger.events, stranger.asked) != (entity.events, entity.asked):
        raise Unfit
    borrowed = pick(rng, [a for a in stranger.own if a.names and a.kind != "flag" and not a.target])
    related = [
        word for key in ("also", "unit", "does", "more") for word in borrowed.notes.get(key, ())
    ]
    is_like = borrowed.spec.kind == "money" and any(a.spec.kind == "money" for a in entity.own)
    if _stems(borrowed.names + related) & known or (is_like and "main" in borrowed.slots):
        raise Unfit
    name = pick(rng, [each for each in borrowed.names[:3] if each not in _GENERAL])
    words = {"c": mark(name), borrowed.kind: ""} | entity.slots
    with suppress(Unfit):
        words["x"] = record(rng, entity).slots["v"]
    if entity.totals:
        words["m"] = pick(rng, entity.totals).names
    if borrowed.kind == "text":
        words["v"] = mark(pick(rng, borrowed.values)[0])
    words |= {"g": pick(rng, entity.groups).names} if entity.groups else {}
    return say(rng, "missing", words), f"decline missing {quote(name)}"


def operation(rng: Random, entity: Entity) -> Turn:
    words = entity.slots | {"m": pick(rng, entity.numbers).names}
    others = [each for each in entity.numbers if each.names != words["m"]]
    words |= {"m2": pick(rng, others).names} if others else {}
    if entity.groups:
        by = pick(rng, entity.groups)
        words |= {"g": by.names, "v": " ".join(pick(rng, by.values))}
    with suppress(Unfit):
        words["x"] = record(rng, entity).slots["v"]
    return say(rng, "operation", words), "decline operation"
