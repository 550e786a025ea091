"""What words mean for a graph, as a list that people can read and as the decoder's arrays."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ...graph.schema import Schema
from ...graph.strings import Strings
from ...names.keys import build_table
from ...names.spelling import Spelling
from .tables import (
    ARTICLE,
    BEFORE,
    BIAS,
    CUE,
    FILLER,
    FUNCTION_WORD,
    LIGHT_WORD,
    OF,
    PHRASE_ROW,
    PREPOSITION,
    QUESTION_WORD,
    SOUGHT,
    TYPE,
    VERB,
    WHO,
)

KINDS = {
    "filler": FILLER,
    "cue": CUE,
    "verb": CUE,
    "type": TYPE,
    "sought": TYPE,
    "who": TYPE,
    "before": BEFORE,
    "bias": BIAS,
}
_MARKS = {"verb": VERB, "sought": SOUGHT, "who": WHO}
FILLER_SORTS = {
    "function": FUNCTION_WORD,
    "article": ARTICLE,
    "preposition": PREPOSITION,
    "of": OF,
    "question": QUESTION_WORD,
    "light": LIGHT_WORD,
}
# Sources that state a meaning. The others guess at one, and give way to a much surer reading.
STATED = frozenset({"schema", "language", "synonyms"})
_GUESS_MARGIN = 1.2
_AGREEMENT = 0.25  # what a second source adds of its weight


class Entry(NamedTuple):
    phrase: str
    kind: str  # a key of KINDS
    target: str  # a relation's label, a root type, any label for a bias, or a sort of filler
    weight: float
    source: str


def role_names(schema: Schema) -> list[str]:
    return [*(relation.label for relation in schema.relations), *schema.root_types]


def strongest(entries: Iterable[Entry], spelling: Spelling) -> dict[str, list[Entry]]:
    """By key, one entry for each meaning: a filler first, and then the surest."""
    found: dict[str, dict[tuple[int, str], list[Entry]]] = defaultdict(lambda: defaultdict(list))
    for entry in entries:
        target = "" if entry.kind == "filler" else entry.target
        found[spelling.key(entry.phrase)][KINDS[entry.kind], target].append(entry)
    by_key = {}
    for key, meanings in found.items():
        cues = [group for (kind, _), group in meanings.items() if kind in (CUE, TYPE)]
        least = max((e.weight for group in cues for e in group), default=0.0) - _GUESS_MARGIN
        kept = [
            _agreed(group)
            for (kind, _), group in meanings.items()
            if kind not in (CUE, TYPE)
            or any(e.source in STATED or e.weight >= least for e in group)
        ]
        if key:
            by_key[key] = sorted(
                kept, key=lambda e: (e.kind != "filler", e.kind == "bias", -e.weight, e.target)
            )
    return by_key


def _agreed(entries: list[Entry]) -> Entry:
    """The surest of a meaning's entries, made surer by other sources unless the schema names it."""
    by_source = {entry.source: entry.weight for entry in sorted(entries, key=lambda e: e.weight)}
    best = max(entries, key=lambda entry: entry.weight)
    support = 0.0 if "schema" in by_source else sum(by_source.values()) - best.weight
    return best._replace(weight=round(best.weight + _AGREEMENT * support, 2))


def compile_lexicon(
    entries: Iterable[Entry], schema: Schema, labels: list[str], spelling: Spelling
) -> tuple[list[Entry], tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """The entries in use, row by row, and (slots, offsets, rows). Stale targets are left out."""
    roles = {name: role for role, name in enumerate(role_names(schema))}
    numbers = {"filler": FILLER_SORTS, "bias": {label: i for i, label in enumerate(labels)}}
    current = (entry for entry in entries if entry.target in numbers.get(entry.kind, roles))
    by_key = strongest(current, spelling)
    used = [entry for meanings in by_key.values() for entry in meanings]
    rows = np.array(
        [
            (
                KINDS[e.kind],
                _MARKS.get(e.kind, 0),
                min(len(e.phrase.split()), 99),
                numbers.get(e.kind, roles)[e.target],
                e.weight,
            )
            for e in used
        ],
        PHRASE_ROW,
    )
    offsets = np.cumsum([0, *map(len, by_key.values())], dtype=np.int32)
    return used, (build_table(Strings.of(by_key)), offsets, rows)
