"""Giving namesakes a trailing bracket that tells a person which is which."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..records import BLANK, Cells
from ..schema import Schema

_LONGEST_HINT = 40
_YEAR = re.compile(r"\b\d{4}\b")
_BRACKETS = str.maketrans("", "", "()")


class Nodes(NamedTuple):
    keys: list[str]
    names: list[str]
    ids: list[str]
    by_root: list[range]  # the nodes of each root type


def tell_apart(nodes: Nodes, triples: np.ndarray, schema: Schema) -> None:
    """Makes the names distinct within each root type."""
    if not (groups := list(_namesakes(nodes))):
        return
    hints = _best_hints(groups, nodes.names, triples, schema)
    for group in groups:
        alike = defaultdict(list)
        for node in group:
            alike[hints.get(node)].append(node)
        for hint, tied in alike.items():
            marks = [None] if hint and len(tied) == 1 else _marks([nodes.ids[n] for n in tied])
            for node, mark in zip(tied, marks, strict=True):
                # A name that only refers to the namesakes stays bare: it might be any of them.
                if nodes.keys[node] != nodes.names[node]:
                    bracket = ", ".join(filter(None, [hint, mark])).translate(_BRACKETS)
                    nodes.names[node] += f" ({bracket})"
    # One's hint may be another's id or number. Numbers alone then part them.
    while groups := list(_namesakes(nodes)):
        for group in groups:
            for number, node in enumerate(group, 1):
                nodes.names[node] += f" ({number})"


def _namesakes(nodes: Nodes) -> Iterator[list[int]]:
    for own in nodes.by_root:
        counts = Counter(nodes.names[own.start : own.stop])
        groups = defaultdict(list)
        for node in own if len(counts) < len(own) else ():
            if counts[nodes.names[node]] > 1:
                groups[nodes.names[node]].append(node)
        for group in groups.values():
            yield sorted(group, key=lambda node: (nodes.ids[node], nodes.keys[node]))


def _marks(ids: list[str]) -> list[str]:
    """Short ids, or failing that numbers: for all, since one's id could be another's number."""
    short = [code.removesuffix("/").rpartition("/")[2].rpartition("#")[2] for code in ids]
    is_telling = len(set(short) - {""}) == len(ids)
    return short if is_telling else [str(number + 1) for number in range(len(ids))]


def _best_hints(
    groups: list[list[int]], names: list[str], triples: np.ndarray, schema: Schema
) -> dict[int, str | None]:
    """For each set of namesakes, the facts of the relation that separates the most of them."""
    group_of = np.full(len(names), BLANK)
    group_of[np.concatenate(groups)] = np.repeat(np.arange(len(groups)), list(map(len, groups)))
    facts = triples[group_of[triples[:, 0]] != BLANK]
    facts = facts[np.argsort(facts[:, 1], kind="stable")]
    relations, starts = np.unique(facts[:, 1], return_index=True)
    parts = dict(zip(relations.tolist(), np.split(facts, starts[1:]), strict=False))
    # Among equals, years come first, then names, then other values.
    ranks = {r: {"date": 0, None: 1}.get(schema.value_kind(r), 2) for r in parts}
    most, chosen = np.zeros(len(groups), dtype=np.int64), np.full(len(groups), BLANK)
    offered = {}
    for relation in sorted(parts, key=ranks.__getitem__):
        own, hints = offered[relation] = _hints(parts[relation], names, ranks[relation] == 0)
        _, distinct = np.unique(group_of[own] << 32 | hints.codes, return_index=True)
        separated = np.bincount(group_of[own[distinct]], minlength=len(groups))
        chosen[separated > most], most = relation, np.maximum(separated, most)
    best: dict[int, str | None] = {}
    for relation, (own, hints) in offered.items():
        is_chosen = chosen[group_of[own]] == relation
        best.update(zip(own[is_chosen].tolist(), hints.take(is_chosen).row_texts(), strict=True))
    return best


def _hints(facts: np.ndarray, names: list[str], is_date: bool) -> tuple[np.ndarray, Cells]:
    """The subjects that have a short object in one relation's facts, and the first of each's."""
    objects, places = np.unique(facts[:, 2], return_inverse=True)
    texts = [names[node] for node in objects.tolist()]
    if is_date:
        texts = [year[0] if (year := _YEAR.search(text)) else text for text in texts]
    hints = Cells.of(text if len(text) <= _LONGEST_HINT else None for text in texts).take(places)
    order = np.argsort(hints.codes)
    order = order[hints.codes[order] != BLANK]
    subjects, first = np.unique(facts[order, 0], return_index=True)
    return subjects, hints.take(order[first])
