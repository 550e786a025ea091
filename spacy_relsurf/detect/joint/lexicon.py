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
    EVERYDAY,
    FILLER,
    FUNCTION_WORD,
    LIGHT_WORD,
    OF,
    PHRASE_ROW,
    PREPOSITION,
    QUESTION_WORD,
    REQUEST,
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
    "everyday": EVERYDAY,
}
_MARKS = {"verb": VERB, "sought": SOUGHT, "who": WHO}
FILLER_SORTS = {
    "function": FUNCTION_WORD,
    "article": ARTICLE,
    "preposition": PREPOSITION,
    "of": OF,
    "question": QUESTION_WORD,
    "light": LIGHT_WORD,
    "request": REQUEST,
}
# Sources that state a meaning. The others guess at one, and give way to a much surer reading.
STATED = frozenset({"schema", "language", "synonyms"})
_GUESS_MARGIN = 1.2
_OWN_NAME = 6.7  # the least weight of a relation's whole name, inflected or not
_AGREEMENT = 0.25  # what a second source adds of its weight


class Entry(NamedTuple):
    phrase: str
    kind: str  # a key of KINDS
    target: str  # a relation's label, a root type, any label for a bias, or a sort of filler
    weight: float
    source: str
    subject_acts: bool | None = None  # as in "A taught B"; None where that is unknown


Meanings = dict[tuple[int, str], list[Entry]]  # of one phrase, by kind and target


def role_names(schema: Schema) -> list[str]:
    return [*(relation.label for relation in schema.relations), *schema.root_types]


def strongest(entries: Iterable[Entry], spelling: Spelling) -> dict[str, list[Entry]]:
    """By key, one entry for each meaning: a filler first, and then the surest."""
    found: dict[str, Meanings] = defaultdict(lambda: defaultdict(list))
    for entry in entries:
        target = "" if entry.kind == "filler" else entry.target
        found[spelling.key(entry.phrase)][KINDS[entry.kind], target].append(entry)
    by_key = {}
    for key, every in found.items():
        meanings = _without_overruled(every)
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
                kept, key=lambda e: (e.kind != "filler", KINDS[e.kind] >= BIAS, -e.weight, e.target)
            )
    return by_key


def _without_overruled(meanings: Meanings) -> Meanings:
    """Drop the guesses at a word that is a relation's own name, or that the log shows is idle."""
    cues = [e for (kind, _), group in meanings.items() if kind == CUE for e in group]
    if any(e.source == "schema" and e.weight >= _OWN_NAME for e in cues):
        named = {e.target for e in cues if e.source in ("schema", "synonyms", "labels")}
        return {m: group for m, group in meanings.items() if m[0] != CUE or m[1] in named}
    if any(e.source == "log" for e in meanings.get((FILLER, ""), [])):
        kept = {m: [e for e in group if e.source != "vectors"] for m, group in meanings.items()}
        return {meaning: group for meaning, group in kept.items() if group}
    return meanings


def _agreed(entries: list[Entry]) -> Entry:
    """The surest of a meaning's entries, made surer by other sources unless the schema names it."""
    by_source = {entry.source: entry.weight for entry in sorted(entries, key=lambda e: e.weight)}
    best = max(entries, key=lambda entry: entry.weight)
    support = 0.0 if "schema" in by_source else sum(by_source.values()) - best.weight
    acts = next((e.subject_acts for e in entries if e.subject_acts is not None), None)
    return best._replace(weight=round(best.weight + _AGREEMENT * support, 2), subject_acts=acts)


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
