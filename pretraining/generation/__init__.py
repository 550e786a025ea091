"""Makes training questions, with their plans, for any domain (see NOTATION.md)."""

from collections.abc import Callable
from contextlib import suppress
from random import Random

from ..domains import Dialogue, Domain
from . import declines, graphs, groups, records, relations, totals
from .dialogues import follow
from .grammar import Unfit, pick, weighted
from .noise import finish
from .query import Query, Turn
from .schema import Entity, Schema

# A kind that a domain can't supply is passed over, so those that few domains fit weigh more.
_KINDS: dict[Callable[[Random, Entity], Turn], float] = {
    records.listing: 11,
    records.lookup: 9,
    records.everything: 1.2,
    records.columns_of: 3,
    records.cell: 3,
    records.distinct_values: 2.5,
    records.superlative: 9,
    records.top_several: 3,
    records.sorting: 2,
    records.position: 0.9,
    records.pair: 3,
    records.whether: 2.5,
    records.arithmetic: 2,
    totals.count: 8,
    totals.count_distinct: 2.2,
    totals.list_items: 2,
    totals.aggregate: 11,
    totals.several_aggregates: 1,
    totals.extreme_date: 1,
    totals.agent_total: 5,
    totals.percent: 2,
    totals.two_totals: 2.2,
    groups.breakdown: 8,
    groups.ranking: 11,
    groups.leaders: 5,
    groups.threshold: 2.5,
    groups.mean_of_totals: 0.9,
    relations.act: 7,
    relations.absence: 3,
    relations.both: 0.6,
    graphs.hop: 130,
    declines.chat: 1,
    declines.other_topic: 2.8,
    declines.missing_column: 4.5,
    declines.operation: 2.2,
}
_DIALOGUES = 0.22  # of the questions that can be followed up
_TRIES = 3
_schemas: dict[int, Schema] = {}  # each holds its domain, so no id is used twice


def generate(domain: Domain, rng: Random) -> Dialogue:
    """One dialogue, usually of one turn. What is learnt of a domain is kept, so don't change it."""
    if id(domain) not in _schemas:
        _schemas[id(domain)] = Schema(domain)
    subjects = _schemas[id(domain)].subjects
    while True:
        kind = weighted(rng, _KINDS)
        for _ in range(_TRIES):
            with suppress(Unfit):
                turns = [kind(rng, pick(rng, subjects))]
                if rng.random() < _DIALOGUES:
                    _continue(rng, turns)
                return finish(rng, [(text, str(plan)) for text, plan in turns])


def _continue(rng: Random, turns: list[Turn]) -> None:
    wanted = int(pick(rng, "2222334"))
    for _ in range(wanted * 3):
        last = turns[-1][1]
        if len(turns) == wanted or not isinstance(last, Query):
            return
        with suppress(Unfit):
            turns.append(follow(rng, last))
