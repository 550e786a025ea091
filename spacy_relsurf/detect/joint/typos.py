"""Compiled: the phrases and names that are one edit away from a word."""

import cython

if not cython.compiled:
    from ...names.c_types import Bits, Bool, Corrections, Int, Lattice, Shorts, Table, Tables
    from ...names.hashing import position_in, probe_for, sift
    from ...names.inexact import respell

REMEMBERED_TYPOS = cython.declare(Int, 1 << 15)
LONGEST_TYPO = cython.declare(Int, 24)
_SHORTEST_TYPO = cython.declare(Int, 4)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def may_be_typo(tables: Tables, lattice: Lattice, position: Int) -> Bool:
    word = lattice.words + position
    is_unseen: Bool = word.frequency <= tables.costs.unseen_word and word.phrase < 0
    return (
        is_unseen and not word.is_number and _SHORTEST_TYPO <= word.end - word.start <= LONGEST_TYPO
    )


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def corrections(tables: Tables, lattice: Lattice, typo: Int) -> Corrections:
    """The edits that make a phrase or a name of a word. They last until the next call."""
    word = lattice.words + typo
    known = tables.corrections + word.hash % cython.cast(Bits, REMEMBERED_TYPOS)
    if known.word != word.hash:
        count = respell(lattice.letters, word.start, word.end, tables.respellings)
        for edit in range(count):
            tables.probes[edit] = probe_for(tables.name_slots, tables.respellings[edit], edit)
        known.word = word.hash
        known.phrase_count = _edits(tables, tables.phrase_slots, count, known.phrase_edits, 2)
        known.name_count = _edits(tables, tables.name_slots, count, known.name_edits, 24)
    return known


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _edits(tables: Tables, table: Table, count: Int, edits: Shorts, most: Int) -> Int:
    kept = 0
    for probe in tables.sifted[: sift(table, tables.probes, count, tables.sifted)]:
        if kept < most and position_in(table, probe.mixed) >= 0:
            edits[kept], kept = probe.number, kept + 1
    return kept
