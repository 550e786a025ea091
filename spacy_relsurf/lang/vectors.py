"""What words mean, as a table distilled from the sentence encoder. It teaches in training only.

`pretraining/word_vectors` builds the table.
"""

from collections.abc import Mapping
from functools import cache, cached_property, lru_cache

import numpy as np

from .encoder import unit
from .normalize import split_words
from .tables import read_table, unpacked

_NEAREST, _CLASSES, _CACHED = 60, 30, 20_000
_EVERYDAY, _COMMON, _COMMONEST = 0.05, 1800, 500
_LIKE_GAIN, _ASKING_GAIN = 1.0, 1.4


class Vectors:
    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self.arrays = arrays = {
            key: array.astype(np.float32) if array.dtype == np.float16 else array
            for key, array in arrays.items()
        }
        self.words = unpacked(arrays["words"])
        self._rows = {word: row for row, word in enumerate(self.words)}
        self.vector = lru_cache(_CACHED)(self._vector)
        self.similarity = lru_cache(_CACHED)(self._similarity)
        # People ask in common words. This is 0 near the 1,500th.
        self._commonness = np.log(_COMMON / (np.arange(int(arrays["ordinary"])) + _COMMONEST))

    @cached_property
    def _ordinary(self) -> np.ndarray:
        """The ordinary words come first. The rest, rare words and names, are only looked up."""
        return self._at(slice(int(self.arrays["ordinary"])))

    @cached_property
    def _nouns(self) -> np.ndarray:
        return self._at(self.arrays["nouns"])

    def _at(self, rows: slice | list[int] | np.ndarray) -> np.ndarray:
        vectors = self.arrays["vectors"][rows].astype(np.float32)
        vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
        return vectors

    def _vector(self, text: str) -> np.ndarray:
        """Of unit length, or zero if no word of the text is known."""
        rows = [self._rows[word] for word in split_words(text) if word in self._rows]
        return unit(self._at(rows).sum(axis=0))

    def _similarity(self, name: str, word: str) -> float:
        """How well the word may stand for the name: as its like, or as a way to ask for it."""
        return float((self._senses(self.vector(name)) @ self.vector(word)).max())

    def neighbours(self, names: Mapping[str, float], least: float) -> dict[str, float]:
        """The words of at least that similarity to what some names have in common."""
        cosines = (self._ordinary @ self._senses(unit(self.centre(names))).T).max(axis=1)
        cosines += _EVERYDAY * self._commonness
        near = np.flatnonzero(cosines >= least)
        nearest = near[np.argsort(-cosines[near], kind="stable")[:_NEAREST]]
        return {self.words[row]: float(cosines[row]) for row in nearest}

    def _senses(self, vector: np.ndarray) -> np.ndarray:
        asking = _ASKING_GAIN * unit(vector @ self.arrays["to_asking"])
        return np.stack([_LIKE_GAIN * vector, asking]).astype(np.float32)

    def centre(self, counts: Mapping[str, float]) -> np.ndarray:
        """What some values have in common. Its length says how alike they are."""
        weights = np.sqrt(list(counts.values()))
        return weights @ np.stack([self.vector(text) for text in counts]) / weights.sum()

    def header_count(self, noun: str) -> int:
        """How many of the training tables' columns the noun heads."""
        places = np.flatnonzero(self.arrays["nouns"] == self._rows.get(noun, -1))
        return int(self.arrays["header_counts"][places].sum())

    def classes(self, counts: Mapping[str, float]) -> dict[str, float]:
        """The likeliest headers for a column of these values, each with its probability."""
        nouns, centre = self.arrays["nouns"], self.centre(counts).astype(np.float32)
        scores = self._nouns @ (centre @ self.arrays["to_header"])
        is_value = np.isin(nouns, [self._rows.get(text.lower(), -1) for text in counts])
        scores = np.where(is_value, -np.inf, scores + self.arrays["header_bias"])
        shares = np.exp(scores - scores.max())
        shares /= shares.sum()
        best = np.argsort(-shares, kind="stable")[: _CLASSES * centre.any()]
        return {self.words[nouns[i]]: float(shares[i]) for i in best}


@cache
def load_vectors(lang: str) -> Vectors | None:
    table = read_table(lang, "vectors")
    return Vectors(table) if table else None
