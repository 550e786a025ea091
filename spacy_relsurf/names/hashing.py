"""Compiled: a hash table from byte strings to their positions, in one array.

A slot holds 36 bits of the hash above 28 bits of position. Nearly all lookups are for spans and
respellings that are no key, so the first eighth of the array is a Bloom filter, which stays in the
processor's cache and turns them away with one read.
"""

from typing import Any

import cython

if not cython.compiled:
    from .c_types import (
        Bits,
        Bool,
        Hashes,
        Int,
        Letters,
        Probe,
        Probes,
        Table,
        Void,
        address,
        prefetch,
    )

SEED = cython.declare(Bits, 0xCBF29CE484222325)  # FNV-1a, which can be extended a word at a time


@cython.cfunc
def table_of(slots: Any) -> Table:
    table: Table = cython.declare(Table)
    table.slots, table.size = cython.cast(Hashes, address(slots)), len(slots)
    return table


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def step(state: Bits, byte: Bits) -> Bits:
    prime: Bits = 0x100000001B3
    return (state ^ byte) * prime


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def extend(state: Bits, data: Letters, start: Int, end: Int) -> Bits:
    for i in range(start, end):
        state = step(state, data[i])
    return state


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def find(table: Table, state: Bits) -> Int:
    """The position of the key with this hash, or -1."""
    mixed = _mixed(state)
    return position_in(table, mixed) if _is_marked(table, mixed, _marks(mixed)) else -1


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def probe_for(table: Table, state: Bits, number: Int) -> Probe:
    """With `sift` and `position_in`, this is `find` for many hashes, whose reads then overlap."""
    mixed = _mixed(state)
    prefetch(table.slots + _scaled(mixed, table.size >> 3))
    return Probe(mixed=mixed, marks=_marks(mixed), number=number)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def sift(table: Table, probes: Probes, count: Int, kept: Probes) -> Int:
    """Keep the probes that may be for keys, and count them."""
    size = 0
    for i in range(count):
        if _is_marked(table, probes[i].mixed, probes[i].marks):
            prefetch(table.slots + _first_slot(table, probes[i].mixed))
            kept[size], size = probes[i], size + 1
    return size


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def insert(table: Table, state: Bits, number: Bits) -> Void:
    mixed = _mixed(state)
    table.slots[_scaled(mixed, table.size >> 3)] |= _marks(mixed)
    table.slots[_slot(table, mixed)] = (mixed >> 28 << 28) | (number + 1)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def _mixed(state: Bits) -> Bits:
    mix: Bits = 0xD6E8FEB86659FD93
    state = (state ^ (state >> 32)) * mix
    return state ^ (state >> 32)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def _scaled(mixed: Bits, size: Bits) -> Int:
    return ((mixed & 0xFFFFFFF) * size) >> 28


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def _marks(mixed: Bits) -> Bits:
    """The bits that a key sets in its word of the filter."""
    return flag(mixed >> 40) | flag(mixed >> 46) | flag(mixed >> 52) | flag(mixed >> 58)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def flag(number: Bits) -> Bits:
    """One bit of 64, which numbers that are 64 apart share."""
    one: Bits = 1
    return one << (number & 63)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def _is_marked(table: Table, mixed: Bits, marks: Bits) -> Bool:
    return not marks & ~table.slots[_scaled(mixed, table.size >> 3)]


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def position_in(table: Table, mixed: Bits) -> Int:
    return cython.cast(Int, table.slots[_slot(table, mixed)] & 0xFFFFFFF) - 1


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def _first_slot(table: Table, mixed: Bits) -> Int:
    return (table.size >> 3) + _scaled(mixed, table.size - (table.size >> 3))


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def _slot(table: Table, mixed: Bits) -> Int:
    slot = _first_slot(table, mixed)
    while table.slots[slot] and table.slots[slot] >> 28 != mixed >> 28:
        slot = slot + 1 if slot + 1 < table.size else table.size >> 3
    return slot
