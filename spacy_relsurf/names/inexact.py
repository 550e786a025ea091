"""Misheard and misspelt names: a coarse sound key finds candidates, edit distance checks them."""

import numpy as np

from ..graph.strings import Strings
from .keys import SEED, compiled, extend, find, step

MAX_LETTERS = 63
_LETTER_A = ord("a")
_P, _H, _F = ord("p"), ord("h"), ord("f")


def _sound_classes() -> np.ndarray:
    classes = np.arange(256, dtype=np.uint8)
    classes[list(b"aeiouyhw")] = 0
    for alike in (b"sczkqx", b"td", b"fv", b"nm", b"gj"):
        classes[list(alike)] = alike[0]
    return classes


_CLASSES = _sound_classes()


@compiled
def extend_sound(
    state: np.uint64, previous: int, data: np.ndarray, start: int, end: int
) -> tuple[np.uint64, int]:
    """Hash the consonant classes of some letters. `previous` is the last class, to skip doubles."""
    for i in range(start, end):
        sound = int(_CLASSES[data[i]])
        if data[i] == _P and i + 1 < end and data[i + 1] == _H:
            sound = _F
        if sound and (sound != previous or sound < _LETTER_A):
            state, previous = step(state, sound), sound
    return state, previous


def sound_hashes(keys: Strings) -> np.ndarray:
    hashes = np.empty(len(keys), dtype=np.uint64)
    _hash_sounds(hashes, keys.data, keys.offsets)
    return hashes


@compiled
def _hash_sounds(hashes: np.ndarray, data: np.ndarray, offsets: np.ndarray) -> None:
    for i in range(len(hashes)):
        hashes[i] = extend_sound(SEED, np.int64(0), data, offsets[i], offsets[i + 1])[0]


@compiled
def edit_distance(first: np.ndarray, second: np.ndarray, most: int, rows: np.ndarray) -> int:
    """Swapping two neighbours counts as one edit. Any distance past `most` is given as `most + 1`.

    Only cells near the diagonal are filled. `rows` is scratch of shape (3, MAX_LETTERS + 1).
    """
    if abs(len(first) - len(second)) > most:
        return most + 1
    for j in range(min(len(second), most + 1) + 1):
        rows[0, j] = j
    row, above, before = 0, 1, 2
    for i in range(1, len(first) + 1):
        row, above, before = before, row, above
        low, high = max(i - most, 1), min(i + most, len(second))
        least = left = rows[row, low - 1] = i
        for j in range(low, high + 1):
            left = min(left + 1, rows[above, j - 1] + (first[i - 1] != second[j - 1]))
            if j < i + most:
                left = min(left, rows[above, j] + 1)
            if i > 1 and j > 1 and first[i - 1] == second[j - 2] and first[i - 2] == second[j - 1]:
                left = min(left, rows[before, j - 2] + 1)
            rows[row, j], least = left, min(least, left)
        if least > most:
            return most + 1
    return min(rows[row, len(second)], most + 1)


@compiled
def edited(state: np.uint64, data: np.ndarray, start: int, end: int, edit: int) -> np.uint64:
    """Extend a hash by a word with one edit. There are 54 edits a letter, and 26 at the end."""
    at, choice = start + edit // 54, edit % 54
    state = extend(state, data, start, at)
    if choice < 26:  # insert
        return extend(step(state, _LETTER_A + choice), data, at, end)
    if choice < 52:  # replace
        return extend(step(state, _LETTER_A + choice - 26), data, at + 1, end)
    if choice == 52 or at + 1 == end:  # delete
        return extend(state, data, at + 1, end)
    return extend(step(step(state, int(data[at + 1])), int(data[at])), data, at + 2, end)


@compiled
def find_corrections(
    slots: np.ndarray, data: np.ndarray, start: int, end: int, edits: np.ndarray
) -> int:
    """Fill `edits` with those that turn a word into a key of the table, and count them."""
    count, prefix = 0, SEED
    for at in range(start, end + 1):
        for choice in range(54 if at < end else 26):
            if find(slots, edited(prefix, data, at, end, choice)) >= 0 and count < len(edits):
                edits[count] = 54 * (at - start) + choice
                count += 1
        prefix = extend(prefix, data, at, min(at + 1, end))
    return count
