"""Which columns hold the words of a question, as whole cells or as words within cells."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple
from zlib import crc32

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from ..graph.strings import Strings
from ..lang.normalize import fold, split_words, without_bracket
from ..storage import State
from .catalog import Catalog
from .grammar import TEXT
from .words import Word, stem

# Past this many distinct texts, a column's words come from a sample, and its amounts from none.
_SAMPLE = 20_000
_MAX_CELL_LENGTH, _MAX_CELL_WORDS = 200, 16


class CellMatch(NamedTuple):
    """The words from `first` to `last` name those cells of a column."""

    first: int
    last: int
    item: int
    codes: tuple[int, ...]
    exact: bool = True


def cell_keys(text: str) -> set[str]:
    return {fold(text), fold(without_bracket(text))} if len(text) <= _MAX_CELL_LENGTH else set()


def edits_allowed(key: str) -> int:
    """A slip in a short word or a number is as likely another word or number."""
    return 0 if len(key) < 5 or not key.isalpha() else 1 if len(key) < 13 else 2


@dataclass(eq=False)
class CellIndex:
    catalog: Catalog
    entries: np.ndarray  # rows of hashes, items and codes, sorted by hash
    words: Strings  # stems, sorted
    offsets: np.ndarray  # of each word's run in `holders`
    holders: np.ndarray  # items
    _by_initial: dict[str, tuple[int, list[str]]] = field(default_factory=dict)

    @classmethod
    def build(cls, catalog: Catalog) -> "CellIndex":
        blocks = [np.zeros((0, 3), np.uint32)]
        holders: dict[str, list[int]] = defaultdict(list)
        for position in catalog.columns.values():
            item = catalog.items[position]
            if item.pointer != TEXT and len(catalog.cells(item).texts) > _SAMPLE:
                continue
            texts = list(catalog.cells(item).texts)
            rows = (
                (crc32(key.encode()), position, code)
                for code, text in enumerate(texts)
                for key in cell_keys(text)
            )
            blocks.append(np.fromiter(rows, np.dtype((np.uint32, 3))))
            if item.pointer == TEXT:
                sample = (text[:_MAX_CELL_LENGTH] for text in texts[:: len(texts) // _SAMPLE + 1])
                for word in {stem(word) for word in set(split_words(" ".join(sample)))}:
                    holders[word].append(position)
        entries, words = np.concatenate(blocks), sorted(holders)
        return cls(
            catalog,
            np.ascontiguousarray(entries[np.argsort(entries[:, 0], kind="stable")].T),
            Strings.of(words),
            np.cumsum([0, *(len(holders[word]) for word in words)], dtype=np.int32),
            np.array([item for word in words for item in holders[word]], np.int32),
        )

    def matches(self, words: Sequence[Word]) -> list[CellMatch]:
        """Every run of words that is a whole cell, or the plural of one."""
        spans = list(_spans(words))
        hashes = np.array([crc32(key.encode()) for *_, key in spans], np.uint32)
        starts, stops = (self.entries[0].searchsorted(hashes, side) for side in ("left", "right"))
        found: dict[tuple[int, int, int], list[int]] = defaultdict(list)
        for i in np.flatnonzero(stops > starts).tolist():
            first, last, key = spans[i]
            for item, code in self.entries[1:, starts[i] : stops[i]].T.tolist():
                if key in cell_keys(self._text(item, code)):
                    found[first, last, item].append(code)
        return [CellMatch(*place, tuple(codes)) for place, codes in found.items()]

    def named(self, text: str) -> list[tuple[int, int]]:
        """The item and code of each cell that holds just this text."""
        wanted = np.uint32(crc32(fold(text).encode()))
        start, stop = (self.entries[0].searchsorted(wanted, side) for side in ("left", "right"))
        cells = self.entries[1:, start:stop].T.tolist()
        return [(item, code) for item, code in cells if self._text(item, code) == text]

    def _text(self, item: int, code: int) -> str:
        return self.catalog.cells(self.catalog.items[item]).texts[code]

    def holding(self, key: str, *, misspelt: bool) -> np.ndarray:
        """The columns that have the word in some cell or, if it may be `misspelt`, one like it."""
        word = stem(key)
        start, alike = self._starting_with(word[0])
        at = bisect_left(alike, word)
        if alike[at : at + 1] != [word]:
            edits = edits_allowed(key) if misspelt else 0
            near = edits and process.extractOne(
                word, alike, scorer=OSA.distance, score_cutoff=edits
            )
            if not near:
                return self.holders[:0]
            at = near[2]
        return self.holders[self.offsets[start + at] : self.offsets[start + at + 1]]

    def _starting_with(self, initial: str) -> tuple[int, list[str]]:
        if initial not in self._by_initial:
            start, stop = (
                bisect_left(self.words, end) for end in (initial, initial + "\U0010ffff")
            )
            self._by_initial[initial] = start, [self.words[i] for i in range(start, stop)]
        return self._by_initial[initial]

    def to_state(self) -> State:
        return {"words": vars(self.words), "arrays": [self.entries, self.offsets, self.holders]}

    @classmethod
    def from_state(cls, state: State, catalog: Catalog) -> "CellIndex":
        entries, offsets, holders = state["arrays"]
        return cls(catalog, entries, Strings(**state["words"]), offsets, holders)


def _spans(words: Sequence[Word]) -> Iterator[tuple[int, int, str]]:
    for first, opening in enumerate(words):
        key = ""
        for last, word in enumerate(words[first : first + _MAX_CELL_WORDS], first):
            if word.turn != opening.turn or not opening.key:
                break
            if word.key:
                key += word.key
                yield first, last, key
                if len(word.key) > 3 and word.key.endswith("s"):
                    singular = key[:-3] + "y" if key.endswith("ies") else key[:-2]
                    yield first, last, key[:-1]
                    if key.endswith("es"):
                        yield first, last, singular
