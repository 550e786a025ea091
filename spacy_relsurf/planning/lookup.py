"""The cells of a text column that some words of a question stand for."""

import re
from enum import IntEnum
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from ..graph.strings import Strings
from ..lang.encoder import Encoder
from ..lang.normalize import split_words, without_bracket
from ..names.spelling import Spelling
from .catalog import Catalog
from .cells import CellMatch, edits_allowed
from .grammar import TEXT
from .words import Question, stem

# Past these many distinct texts, a column is left to the name index, and is no set of categories.
_MOST_SCANNED, _MOST_CATEGORIES = 30_000, 300
_LIKENESS, _LEAD = 0.78, 0.06
_CACHED_COLUMNS = 64

# The garbage collector skips tuples of strings, and a column may give a million.
Stems = tuple[str, ...]


class Fit(IntEnum):
    """From the surest to none."""

    EXACT = 0
    ALIAS = 1
    MISSPELT = 2
    PART = 3  # some of a cell's words, such as a surname
    SHORTENED = 4  # the cell abbreviates the words, or they it
    SIMILAR = 5  # another word for the cell
    UNKNOWN = 6


class Found(NamedTuple):
    texts: tuple[str, ...]
    fit: Fit


class Lookup:
    def __init__(self, catalog: Catalog, encoder: Encoder, spelling: Spelling) -> None:
        self.catalog, self.encoder, self.spelling = catalog, encoder, spelling
        self._words = lru_cache(_CACHED_COLUMNS)(self._spell_cells)
        self._vectors = lru_cache(_CACHED_COLUMNS)(self._embed_cells)

    def find(
        self, item: int, question: Question, span: tuple[int, int], matches: list[CellMatch]
    ) -> Found:
        texts, said = self._texts(item), question.text(*span)
        keyed = [i for i in range(span[0], span[1] + 1) if question.words[i].key] or list(span)
        if found := self._matched([item], keyed, said, matches):
            return found
        # A name that this column could hold and doesn't is known all the same.
        if found := self._matched(self._alike(item), keyed, said, matches):
            return found
        if found := self._each_of(item, question, keyed, matches):
            return found
        if len(texts) <= _MOST_SCANNED:
            codes, fit = self._scan(item, said)
            if codes:
                return Found(tuple(texts[code] for code in codes), fit)
        telling = [i for i in keyed if i not in question.explained]
        inside = [m for m in matches if span[0] <= m.first and m.last <= span[1]]
        if telling and (found := self._matched([item], telling, said, inside)):
            return found._replace(fit=Fit.ALIAS)
        return Found((said,), Fit.UNKNOWN)

    def _each_of(
        self, item: int, question: Question, words: list[int], matches: list[CellMatch]
    ) -> Found | None:
        """Stems such as "Leeds or York", of which no one cell may stand for all."""
        runs = groupby(words, lambda i: question.words[i].key == "or")
        spans = [(run[0], run[-1]) for is_or, group in runs if not is_or and (run := list(group))]
        if len(spans) < 2:
            return None
        found = [self.find(item, question, span, matches) for span in spans]
        worst = max(found, key=lambda each: each.fit)
        texts = tuple(dict.fromkeys(text for each in found for text in each.texts))
        return worst if worst.fit == Fit.UNKNOWN else Found(texts, worst.fit)

    def spelling_out(self, item: int, words: list[str]) -> list[str]:
        """The categories of a column that are one of these words."""
        texts, column = self._texts(item), self.catalog.items[item]
        if column.pointer != TEXT or column.is_label or len(texts) > _MOST_CATEGORIES:
            return []
        return [text for text in texts if text.lower() in words]

    def _texts(self, item: int) -> Strings:
        return self.catalog.cells(self.catalog.items[item]).texts

    def _matched(
        self, items: list[int], words: list[int], said: str, matches: list[CellMatch]
    ) -> Found | None:
        around = [
            m for m in matches if m.item in items and m.first <= words[0] and words[-1] <= m.last
        ]
        if not around:
            return None
        match = max(around, key=lambda m: (m.last - m.first, m.exact))
        texts = [self._texts(match.item)[code] for code in match.codes]
        return Found(_as_signed(texts, said), Fit.EXACT if match.exact else Fit.ALIAS)

    def _alike(self, item: int) -> list[int]:
        """The column that this one links to, and the others that link there."""
        catalog = self.catalog
        if not (link := catalog.link(catalog.items[item])):
            return []
        others = ((n, catalog.link(each)) for n, each in enumerate(catalog.items))
        target = catalog.columns.get((link.target, link.target_columns[0]), item)
        return [target, *(n for n, other in others if other and other.target == link.target)]

    def _scan(self, item: int, said: str) -> tuple[list[int], Fit]:
        words = self._spell(said)
        key, wanted = "".join(words), set(words)
        cells, keys = self._words(item)
        if not words:  # a sign, such as "-"
            return [code for code, text in enumerate(self._texts(item)) if text == said], Fit.EXACT
        if codes := [code for code, other in enumerate(keys) if other == key]:
            return codes, Fit.EXACT
        # "Part 3" is never a slip for "Part 2".
        figures, edits = re.findall(r"\d+", key), edits_allowed(re.sub(r"\d", "", key) + "a")
        near = process.extract(key, keys, scorer=OSA.distance, score_cutoff=edits, limit=8)
        near = [found for found in near if re.findall(r"\d+", found[0]) == figures]
        if codes := [code for code, cell in enumerate(cells) if wanted.issubset(cell)]:
            return codes, Fit.PART
        if near:
            return [code for _, distance, code in near if distance == near[0][1]], Fit.MISSPELT
        if len(cells) > _MOST_CATEGORIES:
            return [], Fit.UNKNOWN
        codes = [code for code, cell in enumerate(cells) if _shortens(words, cell, len(cells))]
        if len({keys[code] for code in codes}) == 1:
            return codes, Fit.SHORTENED
        # A word in front makes another thing of it: "New York" is not York.
        codes = self._similar(item, said) if not figures else []
        return [c for c in codes if words[-len(cells[c]) :] != cells[c]], Fit.SIMILAR

    def _similar(self, item: int, said: str) -> list[int]:
        """One category that the encoder finds far closer than the others. Never a name."""
        if self.catalog.items[item].is_label or not len(vectors := self._vectors(item)):
            return []
        likeness = np.append(vectors @ self.encoder.word_vector(said.lower()), 0)
        second, best = np.argsort(likeness)[-2:]
        return [int(best)] * bool(likeness[best] >= max(_LIKENESS, likeness[second] + _LEAD))

    def _spell(self, text: str) -> Stems:
        return tuple([stem(word) for word in self.spelling.words(split_words(text)) if word])

    def _spell_cells(self, item: int) -> tuple[list[Stems], list[str]]:
        texts = self._texts(item)
        cells = [self._spell(text[:400]) for text in texts]
        keys = [
            "".join(self._spell(without_bracket(text)) if text.endswith(")") else cell)
            for text, cell in zip(texts, cells, strict=True)
        ]
        return cells, keys

    def _embed_cells(self, item: int) -> np.ndarray:
        texts = self._texts(item)
        return self.encoder.embed([text[:60] for text in texts])


def _shortens(words: Stems, cell: Stems, choices: int) -> bool:
    short, long = sorted((words, cell), key=lambda parts: len("".join(parts)))
    if len(short) != 1 or not short[0].isalpha():
        return False
    if len(long) > 1:
        return short[0] == "".join(word[0] for word in long)
    return long[0].startswith(short[0]) and (len(short[0]) > 2 or choices <= 4)


def _as_signed(texts: list[str], said: str) -> tuple[str, ...]:
    """Keys drop signs, but "C++" is not "C", nor "A-" "A"."""

    def signs(text: str) -> str:
        return text[len(text.rstrip("+#-")) :]

    return tuple([text for text in texts if signs(text) == signs(said)] or texts)
