"""Compiled: building and reading tables of keys, from Python."""

import cython
import numpy as np

from ..errors import RelsurfError
from ..graph.strings import Strings

if not cython.compiled:
    from .c_types import Hashes, Int, Ints, Letters, address
    from .hashing import SEED, extend, find, insert, table_of
    from .inexact import write_sounds

MAX_KEYS = 150_000_000


def build_table(keys: Strings) -> np.ndarray:
    hashes = np.empty(len(keys), dtype=np.uint64)
    found = cython.cast(Hashes, address(hashes))
    data = cython.cast(Letters, address(keys.data))
    offsets = cython.cast(Ints, address(keys.offsets))
    for i in range(len(hashes)):
        found[i] = extend(SEED, data, offsets[i], offsets[i + 1])
    return table_of_hashes(hashes)


def sound_hashes(keys: Strings) -> np.ndarray:
    hashes = np.empty(len(keys), dtype=np.uint64)
    found = cython.cast(Hashes, address(hashes))
    data = cython.cast(Letters, address(keys.data))
    offsets = cython.cast(Ints, address(keys.offsets))
    sounds = bytearray(len(keys.data))
    for i in range(len(hashes)):
        count = write_sounds(data, offsets[i], offsets[i + 1], sounds, 0)
        found[i] = extend(SEED, sounds, 0, count)
    return hashes


def table_of_hashes(hashes: np.ndarray) -> np.ndarray:
    if len(hashes) > MAX_KEYS:
        raise RelsurfError(f"The graph gives over {MAX_KEYS:,} names and aliases. Split it.")
    slots = np.zeros(8 * (len(hashes) // 5 + 1), dtype=np.uint64)
    table = table_of(slots)
    states = cython.cast(Hashes, address(hashes))
    for i in range(len(hashes)):
        insert(table, states[i], i)
    return slots


def position_of(slots: np.ndarray, key: str) -> int:
    text = key.encode()
    return find(table_of(slots), extend(SEED, cython.cast(Letters, address(text)), 0, len(text)))


def find_spans(slots: np.ndarray, words: Strings, longest: Int) -> list[tuple[int, int, int]]:
    """(start, end, position) for each run of words that is a key. Empty words begin or end none."""
    table, spans = table_of(slots), []
    data = cython.cast(Letters, address(words.data))
    offsets = cython.cast(Ints, address(words.offsets))
    count: Int = len(words)
    for start in range(count):
        if offsets[start] == offsets[start + 1]:
            continue
        state = SEED
        for last in range(start, min(start + longest, count)):
            if offsets[last] < offsets[last + 1]:
                state = extend(state, data, offsets[last], offsets[last + 1])
                if (key := find(table, state)) >= 0:
                    spans.append((start, last + 1, key))
    return spans
