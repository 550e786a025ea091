"""Compiled: the keys that a question's words may stand for.

The tables are far larger than the processor's cache, so each step is taken for all the runs of
words before the next, and their waits for memory overlap.
"""

import cython

from ...names.aliases import MAX_NAME_WORDS

if not cython.compiled:
    from ...names.c_types import (
        Bits,
        Bool,
        Corrections,
        Int,
        Lattice,
        Shorts,
        Table,
        Tables,
        Void,
        prefetch,
    )
    from ...names.hashing import SEED, extend, mix_all, position_in, sift
    from ...names.inexact import MAX_LETTERS, extend_sound, letter_counts, respell, silence

REMEMBERED_TYPOS = cython.declare(Int, 1 << 15)
_MAX_INEXACT_WORDS = cython.declare(Int, 6)
_RARE = cython.declare(cython.double, -13.5)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def look_up_runs(tables: Tables, lattice: Lattice) -> Void:
    """For each run of words, by start and then by end: its key and its bucket of sound-alikes."""
    runs = _hash_runs(lattice)
    hashes, sounds, keys, buckets = lattice.hashes, lattice.sounds, lattice.keys, lattice.buckets
    mix_all(tables.name_slots, hashes, runs)
    mix_all(tables.sound_slots, sounds, runs)
    named = sift(tables.name_slots, hashes, runs, lattice.picks)
    heard = sift(tables.sound_slots, sounds, runs, lattice.other_picks)
    for run in lattice.picks[:named]:
        keys[run] = position_in(tables.name_slots, hashes[run])
        prefetch(tables.name_offsets + max(keys[run], 0))
    for run in lattice.other_picks[:heard]:
        buckets[run] = position_in(tables.sound_slots, sounds[run]) if sounds[run] else -1
        prefetch(tables.sound_offsets + max(buckets[run], 0))
    for run in lattice.picks[:named]:
        prefetch(tables.name_rows + tables.name_offsets[max(keys[run], 0)])
    for run in lattice.other_picks[:heard]:
        first = tables.sound_offsets[max(buckets[run], 0)]
        prefetch(tables.sound_letters + first)
        prefetch(tables.sound_keys + first)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _hash_runs(lattice: Lattice) -> Int:
    """Returns how many there are. The sound of one that can't be misheard is 0, mixed or not."""
    words, letters, count, run = lattice.words, lattice.letters, lattice.word_count, 0
    for start in range(count):
        state, sound, content, rarest = SEED, silence(), 0, 0.0
        for last in range(start, min(start + MAX_NAME_WORDS, count)):
            word, length = words + last, words[last].end - words[start].start
            state = extend(state, letters, word.start, word.end)
            lattice.hashes[run], lattice.sounds[run] = state, 0
            lattice.keys[run] = lattice.buckets[run] = -1
            if last - start < _MAX_INEXACT_WORDS:
                sound = extend_sound(sound, letters, word.start, word.end)
                if not word.is_filler:
                    content, rarest = content + (not word.is_cue), min(rarest, word.frequency)
                    # One everyday word is meant as it stands.
                    is_odd: Bool = content > 0 and (last > start or rarest < _RARE)
                    if is_odd and 5 <= length <= MAX_LETTERS - 3:
                        lattice.sounds[run] = sound.state
            run += 1
    return run


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def count_sound_letters(tables: Tables, rows: Int) -> Void:
    """Beside each sound-alike, enough of its spelling to turn most of them away unread."""
    offsets, keys = tables.key_offsets, tables.sound_keys
    for row in range(rows):
        prefetch(offsets + keys[min(row + 32, rows - 1)])
        prefetch(tables.key_letters + offsets[keys[min(row + 16, rows - 1)]])
        key = keys[row]
        tables.sound_letters[row] = letter_counts(
            tables.key_letters, offsets[key], offsets[key + 1]
        )


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def corrections(tables: Tables, lattice: Lattice, typo: Int) -> Corrections:
    """The edits that make a phrase or a name of a word. They last until the next call."""
    word = lattice.words + typo
    known = lattice.corrections + word.hash % cython.cast(Bits, REMEMBERED_TYPOS)
    if known.word != word.hash:
        count = respell(lattice.letters, word.start, word.end, lattice.hashes)
        mix_all(tables.name_slots, lattice.hashes, count)
        known.word = word.hash
        known.phrase_count = _edits(tables.phrase_slots, lattice, count, known.phrase_edits, 2)
        known.name_count = _edits(tables.name_slots, lattice, count, known.name_edits, 24)
    return known


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _edits(table: Table, lattice: Lattice, count: Int, edits: Shorts, most: Int) -> Int:
    kept = 0
    for edit in lattice.picks[: sift(table, lattice.hashes, count, lattice.picks)]:
        if kept < most and position_in(table, lattice.hashes[edit]) >= 0:
            edits[kept], kept = edit, kept + 1
    return kept
