"""Phrases that a pipeline stumbled on, each with a line for the synonyms file."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz, process

from ..detect.joint.seeds import filler_entries
from ..lang import load_language
from ..lang.normalize import split_words, without_bracket, written_words
from ..names.index import NameIndex
from ..names.synonyms_file import ARROW, BLOCK

_LEAST_LIKENESS = 80  # of 100
_CANDIDATES = 50


@dataclass
class Stumble:
    """A phrase, with what the questions that hold it have in common."""

    phrase: str
    example: str
    count: int = 0
    is_known: bool = False  # it has a meaning that the schema states, or that mostly works
    votes: Counter[str] = field(default_factory=Counter)  # roles for a name, else relations


class Suggestion(NamedTuple):
    phrase: str
    count: int  # type: ignore[assignment]
    example: str
    line: str  # empty where any rule would do harm
    grounds: str


class Suggester:
    def __init__(self, index: NameIndex) -> None:
        self.index, self.graph = index, index.graph
        lang, key = index.spelling.lang, index.spelling.key
        self.operators = {key(p) for group in load_language(lang).operators.values() for p in group}
        self.grammar = {key(e.phrase) for e in filler_entries(lang) if e.target != "light"}

    def for_name(self, stumble: Stumble) -> Suggestion:
        schema = self.graph.schema
        roots = {schema.root(role) for role in stumble.votes}
        types = [n for n, root in enumerate(schema.root_types) if root in roots or not roots]
        nodes = self._spelt_alike(stumble.phrase, types) or self._holding(stumble.phrase, types)
        for node in sorted(nodes, key=lambda node: -sum(self.graph.degrees(node).values())):
            name = " ".join(self.graph.names[node].split()).lstrip(f"{BLOCK} ")
            for target in (name, without_bracket(name)):
                if self.index.named(target):
                    return _suggestion(stumble, target, "the nearest name in the graph")
        return _suggestion(stumble, BLOCK, "no name is near, so this ignores it")

    def for_phrase(self, stumble: Stumble) -> Suggestion:
        key = self.index.spelling.key(stumble.phrase)
        if key in self.operators or (stumble.is_known and key not in self.grammar):
            grounds = "it has a meaning in other questions, which a rule would spoil"
            return Suggestion(stumble.phrase, stumble.count, stumble.example, "", grounds)
        if key in self.grammar:
            return _suggestion(stumble, BLOCK, "a function word, so this ignores it")
        for relation, votes in stumble.votes.most_common(1):
            if 2 * votes > stumble.count:
                share = f"{votes:,} of {stumble.count:,}"
                return _suggestion(stumble, relation, f"its questions have that relation: {share}")
        return _suggestion(stumble, BLOCK, "it points to no one relation, so this ignores it")

    @cached_property
    def _keys(self) -> list[str]:
        return list(self.index.keys)

    def _spelt_alike(self, phrase: str, types: list[int]) -> list[int]:
        """The nodes with the closest name or alias. Another number makes another thing."""
        key = self.index.spelling.key(phrase)
        matches = process.extract(
            key, self._keys, scorer=fuzz.ratio, score_cutoff=_LEAST_LIKENESS, limit=_CANDIDATES
        )
        for other, _, position in matches:
            nodes = self._nodes(position, types)
            if nodes and other != key and _digits(other) == _digits(key):
                return nodes
        return []

    def _holding(self, phrase: str, types: list[int]) -> list[int]:
        """The nodes whose name has the phrase among its words."""
        key, words = self.index.spelling.key(phrase), f" {' '.join(split_words(phrase))} "
        return [
            node
            for position, other in enumerate(self._keys)
            if key in other
            for node in self._nodes(position, types)
            if words in f" {' '.join(split_words(self.graph.names[node]))} "
        ]

    def _nodes(self, key: int, types: list[int]) -> list[int]:
        nodes = self.index.entries_of(key)["node"]
        return nodes[np.isin(self.graph.node_types[nodes], types)].tolist()


def _suggestion(stumble: Stumble, target: str, grounds: str) -> Suggestion:
    # Signs are left out: they mean nothing in a phrase, but "#" and "=>" do in the file.
    line = f"{' '.join(written_words(stumble.phrase))} {ARROW} {target}"
    return Suggestion(stumble.phrase, stumble.count, stumble.example, line, grounds)


def _digits(key: str) -> str:
    return "".join(filter(str.isdecimal, key))
