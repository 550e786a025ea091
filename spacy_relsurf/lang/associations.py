"""The words that go with a word, from WordLlama's static vectors. They teach in training only.

The sentence encoder's neighbours share a topic, and miss the link from a verb to a related noun.
`pretraining/word_tables.py` builds the table.
"""

from functools import cache
from itertools import pairwise

import numpy as np

from .tables import Table, read_table, unpacked

SPACE = "▁"  # as the pieces write it
_NEAREST, _CENTRE_DISCOUNT = 6, 0.1
_LONGEST_WORD = 64


class Associations:
    """A word's vector is the sum of its pieces'. Piece 0 is blank, and pads a word's spelling."""

    def __init__(self, table: Table) -> None:
        self._numbers = {piece: number for number, piece in enumerate(unpacked(table["pieces"]))}
        self._pieces, self._scales = table["vectors"].astype(np.float32), table["scales"]
        # The candidates. Each has a column of pieces, and the length of their sum.
        self._words, self._lengths = unpacked(table["words"]), table["lengths"]
        self._spellings = table["spellings"].astype(np.intp)
        self._is_whole = self._spellings[1] == 0

    def neighbours(self, text: str, least: float) -> dict[str, float]:
        if not (own := split(text, self._numbers)):
            return {}
        vector, sharing = self._vector(own), self._holding(own)
        cosines = self._cosines(vector)
        cosines[sharing] = 0  # sharing a piece proves nothing
        # The centre of the nearest whole words holds the meaning without the spelling.
        distances = -cosines * self._is_whole
        close = np.flatnonzero(distances <= np.partition(distances, _NEAREST)[_NEAREST])
        nearest = close[np.argsort(distances[close], kind="stable")[:_NEAREST]]
        centre = vector + sum(self._vector(self._spellings[:, word]) for word in nearest)
        around = self._cosines(centre / np.linalg.norm(centre))
        cosines = np.maximum(cosines, np.minimum(around - _CENTRE_DISCOUNT, cosines[nearest[0]]))
        cosines[sharing] = 0
        # A longer word that merely begins with a near neighbour is as suspect.
        near = self._spellings[0, (cosines >= least) & self._is_whole]
        cosines[self._holding(near) & ~self._is_whole] = 0
        return {self._words[i]: float(cosines[i]) for i in np.flatnonzero(cosines >= least)}

    def _vector(self, pieces: list[int] | np.ndarray) -> np.ndarray:
        vector = self._scales[pieces] @ self._pieces[pieces]
        return vector / np.linalg.norm(vector)

    def _cosines(self, vector: np.ndarray) -> np.ndarray:
        return (self._pieces @ vector * self._scales)[self._spellings].sum(axis=0) / self._lengths

    def _holding(self, pieces: list[int] | np.ndarray) -> np.ndarray:
        is_wanted = np.zeros(len(self._pieces), bool)
        is_wanted[pieces] = True
        return np.logical_or.reduce(is_wanted[self._spellings])


def split(text: str, numbers: dict[str, int]) -> list[int]:
    """Byte-pair encoding: the earliest piece is joined first. Unknown letters are left out."""
    found = []
    for word in text.split():
        parts = [SPACE, *word[:_LONGEST_WORD]]
        while joins := [
            (numbers[first + second], at)
            for at, (first, second) in enumerate(pairwise(parts))
            if first + second in numbers
        ]:
            _, at = min(joins)
            parts[at : at + 2] = [parts[at] + parts[at + 1]]
        found += [numbers[part] for part in parts if part in numbers]
    return found


@cache
def load_associations(lang: str) -> Associations | None:
    table = read_table(lang, "associations")
    return Associations(table) if table else None
