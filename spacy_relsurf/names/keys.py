"""A hash table from byte strings to their positions, in one array that compiled code can read.

A slot holds 36 bits of the hash above 28 bits of position, so a lookup costs one cache miss.
"""

from collections.abc import Iterable

import numpy as np
from numba import njit

from ..errors import RelsurfError
from ..graph.strings import Strings

SEED = np.uint64(0xCBF29CE484222325)  # FNV-1a, which can be extended a word at a time
_PRIME = np.uint64(0x100000001B3)
_MIX = np.uint64(0xD6E8FEB86659FD93)
_BITS = np.uint64(28)
_LOW = np.uint64(2**28 - 1)
MAX_KEYS = 150_000_000


def build_table(keys: Iterable[str]) -> np.ndarray:
    strings = keys if isinstance(keys, Strings) else Strings.of(keys)
    if len(strings) > MAX_KEYS:
        raise RelsurfError(f"The graph gives over {MAX_KEYS:,} names and aliases. Split it.")
    slots = np.zeros(len(strings) * 8 // 5 + 2, dtype=np.uint64)
    _fill(slots, strings.data, strings.offsets)
    return slots


def position_of(slots: np.ndarray, key: str) -> int:
    return _position_of(slots, np.frombuffer(bytearray(key.encode()), dtype=np.uint8))


@njit(cache=True)
def extend(state: np.uint64, data: np.ndarray, start: int, end: int) -> np.uint64:
    for i in range(start, end):
        state = (state ^ np.uint64(data[i])) * _PRIME
    return state


@njit(cache=True)
def find(slots: np.ndarray, state: np.uint64) -> int:
    """The position of the key with this hash, or -1."""
    return int(np.int64(slots[_slot(slots, _mixed(state))] & _LOW)) - 1


@njit(cache=True)
def _mixed(state: np.uint64) -> np.uint64:
    state = (state ^ (state >> np.uint64(32))) * _MIX
    return state ^ (state >> np.uint64(32))


@njit(cache=True)
def _slot(slots: np.ndarray, mixed: np.uint64) -> np.int64:
    slot = np.int64(((mixed & _LOW) * np.uint64(len(slots))) >> _BITS)
    while slots[slot] and slots[slot] >> _BITS != mixed >> _BITS:
        slot = slot + 1 if slot + 1 < len(slots) else np.int64(0)
    return slot


@njit(cache=True)
def _fill(slots: np.ndarray, data: np.ndarray, offsets: np.ndarray) -> None:
    for position in range(len(offsets) - 1):
        mixed = _mixed(extend(SEED, data, offsets[position], offsets[position + 1]))
        slots[_slot(slots, mixed)] = (mixed >> _BITS << _BITS) | np.uint64(position + 1)


@njit(cache=True)
def _position_of(slots: np.ndarray, data: np.ndarray) -> int:
    return find(slots, extend(SEED, data, np.int64(0), len(data)))
