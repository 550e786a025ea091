"""A hash table from byte strings to their positions, in one array that compiled code can read.

A slot holds 36 bits of the hash above 28 bits of position. Nearly all lookups are for spans and
respellings that are no key, so the first eighth of the array is a Bloom filter, which stays in the
processor's cache and turns them away with one read.
"""

import numpy as np

from ..errors import RelsurfError
from ..graph.strings import Strings
from .compiling import compiled

SEED = np.uint64(0xCBF29CE484222325)  # FNV-1a, which can be extended a word at a time
_PRIME = np.uint64(0x100000001B3)
_MIX = np.uint64(0xD6E8FEB86659FD93)
_ONE, _BITS = np.uint64(1), np.uint64(28)
_LOW = np.uint64(2**28 - 1)
MAX_KEYS = 150_000_000


def build_table(keys: Strings) -> np.ndarray:
    hashes = np.empty(len(keys), dtype=np.uint64)
    _hash_all(hashes, keys.data, keys.offsets)
    return table_of_hashes(hashes)


def table_of_hashes(hashes: np.ndarray) -> np.ndarray:
    if len(hashes) > MAX_KEYS:
        raise RelsurfError(f"The graph gives over {MAX_KEYS:,} names and aliases. Split it.")
    slots = np.zeros(8 * (len(hashes) // 5 + 1), dtype=np.uint64)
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
        state = step(state, np.int64(data[np.uint64(i)]))  # unsigned, so never from the end
    return state


@compiled
def find(slots: np.ndarray, state: np.uint64) -> int:
    """The position of the key with this hash, or -1."""
    mixed = _mixed(state)
    if _marks(mixed) & ~slots[_scaled(mixed, len(slots) >> 3)]:
        return -1
    return int(np.int64(slots[_slot(slots, mixed)] & _LOW)) - 1


@compiled
def _mixed(state: np.uint64) -> np.uint64:
    state = (state ^ (state >> np.uint64(32))) * _MIX
    return state ^ (state >> np.uint64(32))


@compiled
def _scaled(mixed: np.uint64, size: int) -> np.uint64:
    return ((mixed & _LOW) * np.uint64(size)) >> _BITS


@compiled
def _marks(mixed: np.uint64) -> np.uint64:
    """The bits that a key sets in its word of the filter."""
    marks = np.uint64(0)
    for shift in range(40, 64, 6):
        marks |= _ONE << (mixed >> np.uint64(shift) & np.uint64(63))
    return marks


@compiled
def _slot(slots: np.ndarray, mixed: np.uint64) -> np.int64:
    first = np.int64(len(slots) >> 3)
    slot = first + np.int64(_scaled(mixed, len(slots) - first))
    while slots[slot] and slots[slot] >> _BITS != mixed >> _BITS:
        slot = slot + 1 if slot + 1 < len(slots) else first
    return slot


@compiled
def _hash_all(hashes: np.ndarray, data: np.ndarray, offsets: np.ndarray) -> None:
    for position in range(len(hashes)):
        hashes[position] = extend(SEED, data, offsets[position], offsets[position + 1])


@compiled
def _fill(slots: np.ndarray, hashes: np.ndarray) -> None:
    for position in range(len(hashes)):
        mixed = _mixed(hashes[position])
        slots[_scaled(mixed, len(slots) >> 3)] |= _marks(mixed)
        slots[_slot(slots, mixed)] = (mixed >> _BITS << _BITS) | np.uint64(position + 1)


@compiled
def _position_of(slots: np.ndarray, data: np.ndarray) -> int:
    return find(slots, extend(SEED, data, np.int64(0), len(data)))
