"""A hash table from byte strings to their positions, in one array that compiled code can read.

A slot holds 36 bits of the hash above 28 bits of position, so a lookup costs one cache miss.
"""

from typing import Any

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

# For functions that allocate nothing. Counting references to their arrays would cost more than
# their work, at run time and in compiling.
compiled: Any = njit(cache=True, _nrt=False, no_cfunc_wrapper=True)


def build_table(keys: Strings) -> np.ndarray:
    hashes = np.empty(len(keys), dtype=np.uint64)
    _hash_all(hashes, keys.data, keys.offsets)
    return table_of_hashes(hashes)


def table_of_hashes(hashes: np.ndarray) -> np.ndarray:
    if len(hashes) > MAX_KEYS:
        raise RelsurfError(f"The graph gives over {MAX_KEYS:,} names and aliases. Split it.")
    slots = np.zeros(len(hashes) * 8 // 5 + 2, dtype=np.uint64)
    _fill(slots, hashes)
    return slots


def position_of(slots: np.ndarray, key: str) -> int:
    return _position_of(slots, np.frombuffer(bytearray(key.encode()), dtype=np.uint8))


@compiled
def step(state: np.uint64, byte: int) -> np.uint64:
    return (state ^ np.uint64(byte)) * _PRIME


@compiled
def extend(state: np.uint64, data: np.ndarray, start: int, end: int) -> np.uint64:
    for i in range(start, end):
        state = step(state, np.int64(data[i]))
    return state


@compiled
def find(slots: np.ndarray, state: np.uint64) -> int:
    """The position of the key with this hash, or -1."""
    return int(np.int64(slots[_slot(slots, _mixed(state))] & _LOW)) - 1


@compiled
def _mixed(state: np.uint64) -> np.uint64:
    state = (state ^ (state >> np.uint64(32))) * _MIX
    return state ^ (state >> np.uint64(32))


@compiled
def _slot(slots: np.ndarray, mixed: np.uint64) -> np.int64:
    slot = np.int64(((mixed & _LOW) * np.uint64(len(slots))) >> _BITS)
    while slots[slot] and slots[slot] >> _BITS != mixed >> _BITS:
        slot = slot + 1 if slot + 1 < len(slots) else np.int64(0)
    return slot


@compiled
def _hash_all(hashes: np.ndarray, data: np.ndarray, offsets: np.ndarray) -> None:
    for position in range(len(hashes)):
        hashes[position] = extend(SEED, data, offsets[position], offsets[position + 1])


@compiled
def _fill(slots: np.ndarray, hashes: np.ndarray) -> None:
    for position in range(len(hashes)):
        mixed = _mixed(hashes[position])
        slots[_slot(slots, mixed)] = (mixed >> _BITS << _BITS) | np.uint64(position + 1)


@compiled
def _position_of(slots: np.ndarray, data: np.ndarray) -> int:
    return find(slots, extend(SEED, data, np.int64(0), len(data)))
