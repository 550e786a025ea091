"""What speaks for and against a reading of a question: the inputs of the confidence model."""

from collections.abc import Sequence
from functools import cache
from math import log

import numpy as np

from ..graph.records import ROW
from ..lang import load_language
from ..lang.normalize import split_words
from ..query import algebra as a
from ..query.tree import columns_read, walk
from .candidates import Candidate
from .features import CLUES, SHAPES
from .grammar import TABLE, WORD
from .learned import Proposal, Proposals
from .lookup import Fit
from .options import Option, Search
from .profile import TRAITS, Profile
from .refusal import Refusal

_LIKE, _NAMED, _CELL = map(CLUES.index, ("like word", "longest name", "longest cell"))
_IN_NAME = CLUES.index("word of name")
_NUMBER = SHAPES.index("number")
_REFUSALS = ("out_of_scope", "unsupported", "unknown_name")
_FLOOR = 1e-3
_OF_PLANS = (
    *("echo", "negation left", "negation unsaid"),
    "groups",
    "totals",
    "counts",
    "ranks",
    "nests",
    "columns",
    "least used",
    "item left",
)
_OF_RIVALS = (
    *("refused", "empty", "weakest step", "value left", "cell left", "name left", "strangest word"),
    *_OF_PLANS,
)
SIGNS = (
    *("odds", "mass", "agreeing mass", "rival mass", "share of answered", "beam mass", "first"),
    *("weakest step", "steps", "words", "declining", "declining odds", "follows"),
    *("refused", "empty", "zero", "rows", "one row", "several texts"),
    *(fit.name.lower() for fit in Fit if fit),
    *("value left", "number left", "cell left", "neighbour left", "name left"),
    *("least support", "unsupported columns", "strangest word", "strange words"),
    *("turned", "searched turned"),
    *("searched", "searched alone", "search differs", "search unsure", "search's words left"),
    *(f"search {status}" for status in _REFUSALS),
    *("graph", "searched graph", "searched graph alone", "search differs on graph", "joined"),
    *_OF_PLANS,
    # Where the two differ, what speaks against the one speaks for the other.
    *(f"rival {sign}" for sign in _OF_RIVALS),
)


@cache
def plain_words() -> frozenset[str]:
    language = load_language("en")
    operators = (phrase for phrases in language.operators.values() for phrase in phrases)
    phrases = (*language.function_words, *language.requests, *language.light_words, *operators)
    return frozenset(word for phrase in phrases for word in phrase.split())


def signs(
    options: Sequence[Option],
    proposals: Proposals,
    profile: Profile,
    search: Search,
) -> np.ndarray:
    """A row of SIGNS for each option. `search` is what the rule search gave, if it was asked."""
    decoded, is_graph = proposals.decoded, profile.catalog.dataset.is_graph
    found = search if isinstance(search, Sequence) else ()
    declining = min(max(decoded.declining, _FLOOR), 1 - _FLOOR)
    cells = [option.cells for option in options]
    answered = sum(option.mass for option, own in zip(options, cells, strict=True) if own)
    shared = {
        "beam mass": sum(proposal.probability for proposal in proposals.listed),
        "words": log(len(proposals.question.words)),
        "declining": declining,
        "declining odds": log(declining / (1 - declining)),
        "follows": proposals.follows,
        "search unsure": len(found) > 1,
        f"search {getattr(search, 'status', '')}": True,
        "graph": is_graph,
        "joined": len(profile.catalog.tables) > 1,
    }
    rows = []
    for option, own in zip(options, cells, strict=True):
        others = [(o, c) for o, c in zip(options, cells, strict=True) if o is not option]
        alike = [o for o, c in others if own and c and (own < c or c < own) and _as_long(option, o)]
        rivals = [o.mass for o, _ in others if not any(o is each for each in alike)]
        searched = any(o.searched for o in (option, *alike))
        alone, differs = searched and not option.proposal, bool(found) and not searched
        held = shared | _of_result(option.outcome)
        held |= {
            "odds": log(option.mass + _FLOOR),
            "mass": option.mass,
            "agreeing mass": option.mass + sum(o.mass for o in alike),
            "rival mass": max(rivals, default=0),
            "share of answered": bool(own) and option.mass / (answered + _FLOOR),
            "first": option is options[0],
            "searched": searched,
            "searched alone": alone,
            "search differs": differs,
            "searched graph": searched and is_graph,
            "searched graph alone": alone and is_graph,
            "search differs on graph": differs and is_graph,
        }
        if option.proposal:
            held |= _of_proposal(option.proposal, proposals, profile)
            held["search's words left"] = _refused_words_left(option.proposal, proposals, search)
        if isinstance(option.outcome, Candidate):
            held |= _of_plan(option.outcome, proposals, profile)
        rows.append(held)
    searched_row = next((row for row, o in zip(rows, options, strict=True) if o.searched), None)
    if searched_row and not rows[0]["searched"]:
        turned = _is_turned(found[0], options[0].outcome, profile)
        rows[0]["turned"] = searched_row["searched turned"] = turned
        for row, rival in ((searched_row, rows[0]), (rows[0], searched_row)):
            row.update({f"rival {sign}": rival.get(sign, 0) for sign in _OF_RIVALS})
    return np.array([[row.get(sign, 0) for sign in SIGNS] for row in rows], np.float32)


def _is_turned(found: Candidate, rival: Candidate | Refusal, profile: Profile) -> bool:
    """Whether two plans follow the same relations, one of which can be followed either way.

    Only a noun or a past tense counts: the search misreads "based_on" and "borders".
    """
    if isinstance(rival, Refusal) or rival.relations != found.relations:
        return False
    catalog = profile.catalog
    for position in np.flatnonzero(profile.traits[:, TRAITS.index("self link")]).tolist():
        item = catalog.items[position]
        word, *more = catalog.words(item)
        if (
            item.column
            and item.column.relation in found.relations
            and not (more or word[-1] == "s")
        ):
            return True
    return False


def _negations(parts: list, proposals: Proposals) -> dict[str, float]:
    words, clues = proposals.question.words, proposals.features.clues
    is_said = any(
        (word.key in _negators() or (word.key == "t" and words[i - 1].text in "'’"))
        and not word.turn
        and [after.key for after in words[i + 1 : i + 2]] != ["of"]  # "no of" is "number of"
        and not (clues[i, :, _CELL].any() or clues[i, :, _IN_NAME].max() == 1)
        for i, word in enumerate(words)
    )
    denies = any(
        isinstance(part, a.Not) and not isinstance(part.condition, a.Blank) for part in parts
    )
    # "No more than", "not paid" and "no stock" are said with a bound, a flag or a zero.
    bounds = any(
        isinstance(part, a.Not | a.Blank | a.Combine)
        or (isinstance(part, a.Compare) and (part.operator != "=" or part.right == a.Value(0)))
        for part in parts
    )
    return {
        "negation left": is_said and not bounds and not proposals.follows,
        "negation unsaid": denies and not is_said,
    }


@cache
def _negators() -> frozenset[str]:
    return frozenset(load_language("en").operators["not"])


def _of_plan(candidate: Candidate, proposals: Proposals, profile: Profile) -> dict[str, float]:
    """Its shape, and how well its columns fit those that the network expects."""
    parts, catalog = list(walk(candidate.plan)), profile.catalog
    selects = [part for part in parts if isinstance(part, a.Select)]
    functions = {part.function for part in parts if isinstance(part, a.Aggregate)}
    usage = proposals.decoded.item_usage
    likely = [n for n in np.flatnonzero(usage > 0.02).tolist() if catalog.items[n].column]
    read = [catalog.homes[home] for home in columns_read(candidate.plan) if home in catalog.homes]
    said = [n for n in read if not (catalog.items[n].is_key or catalog.link(catalog.items[n]))]
    return {
        "groups": any(getattr(key, "column", "") != ROW for s in selects for key in s.group_by),
        **_negations(parts, proposals),
        "echo": bool(candidate.cells)
        and candidate.cells <= {p.value for p in parts if isinstance(p, a.Value)},
        "totals": bool(functions - {"count"}),
        "counts": "count" in functions,
        "ranks": any(select.order_by for select in selects),
        "nests": len(selects) > 1,
        "columns": log(len(candidate.result.columns)),
        "least used": usage[said].min(initial=1) if len(candidate.result.columns) < 5 else 1,
        "item left": max((usage[n] for n in likely if n not in read), default=0),
    }


def _refused_words_left(proposal: Proposal, proposals: Proposals, search: Search) -> float:
    """How strange to the plan are the words that the search could make nothing of."""
    refused = {key for p in getattr(search, "phrases", ()) for key in split_words(p)}
    is_refused = [word.key in refused for word in proposals.question.words]
    return float(strangeness(proposal, proposals)[is_refused].max(initial=0))


def _as_long(first: Option, second: Option) -> bool:
    """Whether one shows the same rows as the other, with more columns."""
    assert isinstance(first.outcome, Candidate) and isinstance(second.outcome, Candidate)
    one, other = first.outcome.result, second.outcome.result
    return len(one.rows) == len(other.rows) and len(one.columns) != len(other.columns)


def _of_result(outcome: Candidate | Refusal) -> dict[str, float]:
    if isinstance(outcome, Refusal):
        return {"refused": True}
    rows = outcome.result.rows
    return {
        "empty": not outcome.answers,
        "zero": rows in ([[0]], [["no"]]),
        "rows": log(len(rows) + 1),
        "one row": len(rows) == 1,
    }


def left_out(proposal: Proposal, proposals: Proposals) -> np.ndarray:
    """The question's own words that are in none of the plan's values."""
    left = (proposals.features.turns == 0) & [bool(w.key) for w in proposals.question.words]
    for literal in proposal.literals:
        left[literal.words[0] : literal.words[1] + 1] = False
    return left


def strangeness(proposal: Proposal, proposals: Proposals) -> np.ndarray:
    """For each word that should mean something to the plan, how unlike all its items it is."""
    used = [p for kind, p in proposal.spelt.actions if kind != WORD and p >= 0]
    is_plain = np.array([word.key in plain_words() for word in proposals.question.words])
    likeness = proposals.features.clues[:, used, _LIKE].max(1, initial=0)
    return (1 - likeness) * (left_out(proposal, proposals) & ~is_plain)


def _of_proposal(proposal: Proposal, proposals: Proposals, profile: Profile) -> dict[str, float]:
    features, decoded, spelt = proposals.features, proposals.decoded, proposal.spelt
    pointed = sorted({p for kind, p in spelt.actions if kind != WORD and p >= 0})
    used = np.zeros(len(decoded.item_usage), bool)
    used[pointed] = True
    left, strange = left_out(proposal, proposals), strangeness(proposal, proposals)
    is_named = features.clues[:, :, _NAMED] > 0
    used_or_table = used.copy()
    used_or_table[profile.tables[pointed]] = True
    unexplained = (strange > 0) & ~is_named[:, used_or_table].any(1)
    beside = np.zeros(len(left) + 2, bool)
    for literal in proposal.literals:
        beside[[literal.words[0], literal.words[1] + 2]] |= bool(literal.texts)
    items = profile.catalog.items
    said = [p for p in pointed if items[p].pointer != TABLE and not items[p].is_key]
    matched = {literal.item for literal in proposal.literals if literal.texts}
    said = [p for p in said if p not in matched and not items[p].is_label]
    support = features.clues[:, said, _LIKE].max(0)
    return {
        "weakest step": max(min(spelt.log_odds), -4),
        "steps": log(len(spelt.actions)),
        "several texts": any(len(literal.texts) > 1 for literal in proposal.literals),
        **{literal.fit.name.lower(): True for literal in proposal.literals},
        "value left": decoded.word_usage[left].max(initial=0),
        "number left": features.shapes[left & unexplained, _NUMBER].any(),
        "cell left": features.clues[unexplained, :, _CELL].any(),
        "neighbour left": (strange * (beside[1:-1] & ~is_named.any(1))).max(),
        "name left": is_named[unexplained].any(),
        "least support": support.min(initial=1),
        "unsupported columns": min(np.count_nonzero(support < 0.55), 3),
        "strangest word": strange[unexplained].max(initial=0),
        "strange words": log(1 + np.count_nonzero(strange[unexplained] > 0.6)),
    }
