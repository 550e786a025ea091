"""The words that go with a word, from WordLlama's static vectors. They teach in training only.

The sentence encoder's neighbours share a topic, and miss the link from a verb to a related noun.
"""

import logging
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from .lexical import Words, load_words

if TYPE_CHECKING:
    from wordllama import WordLlamaInference

_CANDIDATES = 20_000
_NEAREST, _CENTRE_DISCOUNT = 6, 0.1


class Associations:
    def __init__(self, words: Words) -> None:
        model = _load_wordllama()
        self._tokenizer, self._pieces = model.tokenizer, model.embedding
        self._words = [word for word in words.everyday[:_CANDIDATES] if len(word) > 2]
        pieces = [self._split(word) for word in self._words]
        self._vectors = np.stack([self._vector(ids) for ids in pieces])
        self._is_whole = np.array([len(ids) == 1 for ids in pieces])
        self._holders = defaultdict(list)
        for position, ids in enumerate(pieces):
            for piece in ids:
                self._holders[piece].append(position)

    def neighbours(self, text: str, least: float) -> dict[str, float]:
        """A word's vector is the sum of its pieces', so sharing a piece proves nothing."""
        ids = self._split(text)
        sharing = [holder for piece in ids for holder in self._holders.get(piece, [])]
        cosines = self._vectors @ self._vector(ids)
        cosines[sharing] = 0
        # The centre of the nearest whole words holds the meaning without the spelling.
        nearest = np.argsort(-cosines * self._is_whole, kind="stable")[:_NEAREST]
        centre = self._vectors[nearest].mean(axis=0) + self._vector(ids) / _NEAREST
        around = self._vectors @ (centre / np.linalg.norm(centre))
        cosines = np.maximum(cosines, np.minimum(around - _CENTRE_DISCOUNT, cosines[nearest[0]]))
        cosines[sharing] = 0
        # A longer word that merely begins with a near neighbour is as suspect.
        for near in np.flatnonzero((cosines >= least) & self._is_whole).tolist():
            [piece] = self._split(self._words[near])
            cosines[[holder for holder in self._holders[piece] if holder != near]] = 0
        return {self._words[i]: float(cosines[i]) for i in np.flatnonzero(cosines >= least)}

    def _split(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False).ids

    def _vector(self, ids: list[int]) -> np.ndarray:
        vector = self._pieces[ids].sum(axis=0)
        return vector / np.linalg.norm(vector)


def _load_wordllama() -> "WordLlamaInference":
    # Importing it configures the root logger, unless that has a handler.
    logging.root.addHandler(placeholder := logging.NullHandler())
    try:
        import wordllama
    finally:
        logging.root.removeHandler(placeholder)
    # It ships its tokenizer, but finds it only in a cache folder.
    folder = Path(wordllama.__file__).parent
    return wordllama.WordLlama.load("l2_supercat", folder, dim=256, disable_download=True)


@cache
def load_associations(lang: str) -> Associations | None:
    return Associations(load_words(lang)) if lang == "en" else None
