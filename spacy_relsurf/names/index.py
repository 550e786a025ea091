"""Every name and alias of a graph, in arrays that load in milliseconds."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..graph.model import Graph
from ..graph.strings import Strings
from ..lang.normalize import fold
from ..storage import State
from .aliases import MAX_NAME_WORDS, AliasMaker, Form
from .keys import build_table, find_spans, position_of
from .spelling import Spelling
from .synonyms_file import Steering

ENTRY = np.dtype([("node", "i4"), ("form", "u1"), ("words", "u1")])


class NameMatch(NamedTuple):
    start: int
    end: int
    nodes: list[int]


@dataclass(eq=False)
class NameIndex:
    graph: Graph
    spelling: Spelling
    steering: Steering
    keys: Strings
    slots: np.ndarray
    offsets: np.ndarray  # a key's entries, surest form first
    entries: np.ndarray
    common_words: frozenset[str]

    @classmethod
    def build(cls, graph: Graph, lang: str, steering: Steering) -> "NameIndex":
        spelling = Spelling.of(lang)
        maker = AliasMaker(graph, spelling)
        numbers: dict[str, int] = {}
        rows = array("i")
        for node, words, form in maker:
            if words:
                key = numbers.setdefault("".join(words), len(numbers))
                rows.extend((key, node, form, min(len(words), MAX_NAME_WORDS)))
        table = _steer(np.array(rows).reshape(-1, 4), numbers, spelling, steering)
        table = table[np.lexsort((table[:, 2], table[:, 1], table[:, 0]))]
        table = table[np.diff(table[:, :2], axis=0, prepend=-1).any(axis=1)]
        table = table[np.lexsort((table[:, 2], table[:, 0]))]
        entries = np.empty(len(table), ENTRY)
        entries["node"], entries["form"], entries["words"] = table[:, 1:].T
        offsets = np.searchsorted(table[:, 0], np.arange(len(numbers) + 1)).astype(np.int32)
        keys = Strings.of(numbers)
        common = maker.words.common
        return cls(graph, spelling, steering, keys, build_table(keys), offsets, entries, common)

    def entries_of(self, key: int) -> np.ndarray:
        return self.entries[self.offsets[key] : self.offsets[key + 1]]

    def named(self, text: str) -> list[int]:
        """The nodes that have this name in full."""
        key = position_of(self.slots, self.spelling.key(text))
        return self._nodes(key, Form.GIVEN) if key >= 0 else []

    def find(self, tokens: Sequence[str], *, aliases: bool = False) -> list[NameMatch]:
        """Every span that is a name, overlapping ones too; with `aliases`, derived forms also."""
        words = Strings.of(self.spelling.words(tokens))
        loosest = Form.TITLE_PART if aliases else Form.GIVEN
        return [
            NameMatch(start, end, nodes)
            for start, end, key in find_spans(self.slots, words, MAX_NAME_WORDS)
            if (nodes := self._nodes(key, loosest))
        ]

    def is_common_word(self, text: str) -> bool:
        return fold(text) in self.common_words

    def _nodes(self, key: int, loosest: Form) -> list[int]:
        entries = self.entries_of(key)
        return entries["node"][entries["form"] <= loosest].tolist()

    def to_state(self) -> State:
        return {
            "graph": self.graph.to_state(),
            "spelling": self.spelling.to_state(),
            "steering": self.steering.rules,
            "keys": vars(self.keys),
            "table": [self.slots, self.offsets, self.entries],
            "common_words": sorted(self.common_words),
        }

    @classmethod
    def from_state(cls, state: State) -> "NameIndex":
        slots, offsets, entries = state["table"]
        return cls(
            Graph.from_state(state["graph"]),
            Spelling(*state["spelling"]),
            Steering.from_state(state["steering"]),
            Strings(**state["keys"]),
            slots,
            offsets,
            entries,
            frozenset(state["common_words"]),
        )


def _steer(
    table: np.ndarray, numbers: dict[str, int], spelling: Spelling, steering: Steering
) -> np.ndarray:
    """Apply the rules that concern names to rows of (key, node, form, words)."""
    for rule in steering.rules:
        target = numbers.get(spelling.key(rule.target), -1)
        nodes = table[(table[:, 0] == target) & (table[:, 2] <= Form.GIVEN), 1]
        if rule.blocks:
            blocked = table[:, 0] == numbers.get(spelling.key(rule.phrase), -1)
            table = table[~(blocked & np.isin(table[:, 1], nodes) if rule.target else blocked)]
        elif len(nodes):
            key = numbers.setdefault(spelling.key(rule.phrase), len(numbers))
            added = [(key, node, Form.GIVEN, len(rule.phrase.split())) for node in nodes]
            table = np.vstack([table, np.array(added, dtype=table.dtype)])
    return table
