"""The word "only", which the network drops or takes for "not" where it means "and no other"."""

import re
from functools import cache

from ..lang import load_language
from ..query import algebra as a
from ..query.tree import first_select, free_sources, walk
from .catalog import Catalog, Item
from .joins import Joiner
from .literals import Literal
from .refusal import Refusal
from .words import Question


def refuse_exclusion(
    plan: a.Plan, literals: list[Literal], question: Question, catalog: Catalog, joiner: Joiner
) -> None:
    """Raises `Refusal` for "who has only X", unless each record has one value in any case."""
    for found in _exclusive().finditer(question.turns[0]):
        first, *_, last = question.covering(0, *found.span()) * 2
        own = [each for each in literals if not question.words[each.words[0]].turn]
        if any(each.words[0] <= first <= each.words[1] for each in own):
            continue  # it is part of a name
        after = min((each for each in own if each.words[0] > last), default=None, key=_start)
        narrowed = after or next((each for each in own if each.words[1] == first - 1), None)
        if not narrowed or narrowed.item is None:
            continue  # as in "only one order"
        if found.lastgroup == "just" and _start(narrowed) != last + 1:
            continue  # as in "who just joined"
        parts = list(walk(plan))
        if any(isinstance(part, a.Combine) and part.operator == "except" for part in parts):
            continue
        is_many = _may_have_several(catalog.items[narrowed.item], parts, joiner)
        before = [word.key for word in question.words[: min(first, _start(narrowed))]]
        if _denies_unasked(parts, question) or (is_many and _has_a_subject(before)):
            reason = f"'{found[0]}' needs a check of every member, which no query here has."
            raise Refusal("unsupported", reason, (found[0],))


@cache
def _exclusive() -> re.Pattern[str]:
    language = load_language("en")
    only, just = "|".join(language.operators["only"]), "|".join(language.syntax["just"])
    return re.compile(rf"\b(?:{only}|(?P<just>{just}))\b", re.IGNORECASE)


def _start(literal: Literal) -> int:
    return literal.words[0]


def _denies_unasked(parts: list, question: Question) -> bool:
    negators = {"t", *load_language("en").operators["not"]}  # "isn't" ends in the word "t"
    denies = any(isinstance(p, a.Not) and not isinstance(p.condition, a.Blank) for p in parts)
    return denies and negators.isdisjoint(word.key for word in question.words)


def _has_a_subject(before: list[str]) -> bool:
    """Not so in "show only those with X", "the only one with X" and "X only"."""
    language = load_language("en")
    openers = {"", "and", *language.function_words, *language.requests} - {*language.syntax["asks"]}
    return not openers.issuperset(before) and before[-1] not in language.articles


def _may_have_several(item: Item, parts: list, joiner: Joiner) -> bool:
    """Whether one thing that the plan gives can go with several values of the column."""
    if item.listed_in or any(getattr(part, "distinct", False) for part in parts):
        return True
    totals = (free_sources(p) for p in parts if getattr(p, "function", "") in ("sum", "mean"))
    subject = next(first_select(p) for p in parts if isinstance(p, a.Query)).sources[0].table
    subject = min(next(totals, ()), default=subject)
    steps = joiner.connect([subject, item.table.name]) if isinstance(subject, str) else None
    return steps is None or not all(step.is_to_one for step in steps)
