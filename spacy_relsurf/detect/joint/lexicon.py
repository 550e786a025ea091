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
    """By key, one entry for each meaning, fillers first."""
    by_meaning: dict[tuple[str, int, str], dict[str, Entry]] = defaultdict(dict)
    for entry in entries:
        target = "" if entry.kind == "filler" else entry.target
        by_source = by_meaning[spelling.key(entry.phrase), KINDS[entry.kind], target]
        if entry.source not in by_source or entry.weight > by_source[entry.source].weight:
            by_source[entry.source] = entry
    by_key = defaultdict(list)
    for (key, _, _), by_source in by_meaning.items():
        best, *others = sorted(by_source.values(), key=lambda entry: -entry.weight)
        if key:
            support = 0 if best.source == "schema" else _AGREEMENT * sum(e.weight for e in others)
            by_key[key].append(best._replace(weight=round(best.weight + support, 2)))
    for key, meanings in by_key.items():
        top = max((e.weight for e in meanings if KINDS[e.kind] in (CUE, TYPE)), default=0.0)
        by_key[key] = sorted(
            (
                entry
                for entry in meanings
                if KINDS[entry.kind] not in (CUE, TYPE)
                or entry.source in STATED
                or entry.weight >= top - _GUESS_MARGIN
            ),
            key=lambda entry: (
                entry.kind != "filler",
                entry.kind == "bias",
                -entry.weight,
                entry.target,
            ),
        )
    return by_key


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
            (KINDS[e.kind], _MARKS.get(e.kind, 0), numbers.get(e.kind, roles)[e.target], e.weight)
            for e in used
        ],
        PHRASE_ROW,
    )
    offsets = np.cumsum([0, *map(len, by_key.values())], dtype=np.int32)
    return used, (build_table(Strings.of(by_key)), offsets, rows)
