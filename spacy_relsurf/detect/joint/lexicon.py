"""What words mean for a graph, as a list that people can read and as the decoder's arrays."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ...graph.schema import Schema
from ...graph.strings import Strings
from ...names.keys import build_table
from ...names.spelling import Spelling
from .tables import ARTICLE, BEFORE, BIAS, CUE, FILLER, FUNCTION_WORD, LIGHT_WORD, PHRASE_ROW, TYPE

KINDS = {
    "filler": FILLER,
    "cue": CUE,
    "verb": CUE,
    "type": TYPE,
    "sought": TYPE,
    "before": BEFORE,
    "bias": BIAS,
}
_MARKED = ("verb", "sought")
FILLER_SORTS = {"function": FUNCTION_WORD, "article": ARTICLE, "light": LIGHT_WORD}
# Sources that state a meaning. The others guess at one, and give way to a much surer reading.
STATED = frozenset({"schema", "language", "synonyms"})
_GUESS_MARGIN = 1.2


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
    best: dict[tuple[str, int, str], Entry] = {}
    for entry in entries:
        meaning = (
            spelling.key(entry.phrase),
            KINDS[entry.kind],
            "" if entry.kind == "filler" else entry.target,
        )
        if meaning[0] and (meaning not in best or entry.weight > best[meaning].weight):
            best[meaning] = entry
    by_key = defaultdict(list)
    for (key, _, _), entry in best.items():
        by_key[key].append(entry)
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
            (KINDS[e.kind], e.kind in _MARKED, numbers.get(e.kind, roles)[e.target], e.weight)
            for e in used
        ],
        PHRASE_ROW,
    )
    offsets = np.cumsum([0, *map(len, by_key.values())], dtype=np.int32)
    return used, (build_table(Strings.of(by_key)), offsets, rows)
