"""Compiled: for each run of words, by start and then by end, its key and its sound's bucket.

The tables are far larger than the processor's cache, so each step is taken for all the runs
before the next, and their waits for memory overlap.
"""

import cython

from ...names.aliases import MAX_NAME_WORDS

if not cython.compiled:
    from ...names.c_types import Bool, Int, Lattice, Tables, Void, prefetch
    from ...names.hashing import SEED, extend, position_in, probe_for, sift
    from ...names.inexact import MAX_LETTERS, is_doubled, write_sounds

_MAX_INEXACT_WORDS = cython.declare(Int, 6)
_RARE = cython.declare(cython.double, -13.5)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def look_up_runs(tables: Tables, lattice: Lattice) -> Void:
    _hash_runs(tables, lattice)
    names, heard = lattice.names, lattice.heard
    name_count = sift(tables.name_slots, names, lattice.name_count, names)
    heard_count = sift(tables.sound_slots, heard, lattice.heard_count, heard)
    for probe in names[:name_count]:
        key = lattice.keys[probe.number] = position_in(tables.name_slots, probe.mixed)
        prefetch(tables.name_offsets + max(key, 0))
    for probe in heard[:heard_count]:
        bucket = lattice.buckets[probe.number] = position_in(tables.sound_slots, probe.mixed)
        prefetch(tables.sound_offsets + max(bucket, 0))
    for probe in heard[:heard_count]:
        first = tables.sound_offsets[max(lattice.buckets[probe.number], 0)]
        prefetch(tables.sound_letters + first)
        prefetch(tables.sound_keys + first)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _hash_runs(tables: Tables, lattice: Lattice) -> Void:
    words, letters, count, run = lattice.words, lattice.letters, lattice.word_count, 0
    words[0].sound = lattice.heard_count = 0
    for i in range(count):
        word = words + i
        words[i + 1].sound = write_sounds(letters, word.start, word.end, lattice.sounds, word.sound)
    for start in range(count):
        _hash_sounds(tables, lattice, start, run)
        state = SEED
        for i in range(start, min(start + MAX_NAME_WORDS, count)):
            state = extend(state, letters, words[i].start, words[i].end)
            lattice.names[run] = probe_for(tables.name_slots, state, run)
            lattice.keys[run] = lattice.buckets[run] = -1
            run += 1
    lattice.name_count = run


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _hash_sounds(tables: Tables, lattice: Lattice, start: Int, run: Int) -> Void:
    """Of the runs from this word that may have been misheard."""
    words, state, content, rarest = lattice.words, SEED, 0, 0.0
    for last in range(start, min(start + _MAX_INEXACT_WORDS, lattice.word_count)):
        word, first, stop = words + last, words[last].sound, words[last + 1].sound
        if words[start].sound < first < stop:
            first += is_doubled(lattice.sounds[first - 1], lattice.sounds[first])
        state = extend(state, lattice.sounds, first, stop)
        if not word.is_filler:
            content, rarest = content + (not word.is_cue), min(rarest, word.frequency)
            # One everyday word is meant as it stands.
            is_odd: Bool = content > 0 and (last > start or rarest < _RARE)
            if is_odd and 5 <= word.end - words[start].start <= MAX_LETTERS - 3:
                probe = probe_for(tables.sound_slots, state, run + last - start)
                lattice.heard[lattice.heard_count] = probe
                lattice.heard_count += 1
