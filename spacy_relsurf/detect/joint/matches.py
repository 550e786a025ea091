"""Compiled: the keys that runs of a question's words match, exactly or not."""

import cython

from ...names.aliases import MAX_NAME_WORDS

if not cython.compiled:
    from ...names.c_types import Int, Lattice, Match, Tables, Void, prefetch
    from ...names.hashing import SEED, extend, find
    from ...names.inexact import edit_distance, edited, letter_counts, may_be_near
    from .runs import look_up_runs
    from .typos import corrections, may_be_typo

MAX_MATCHES = cython.declare(Int, 1 << 16)
_UNMEASURED = cython.declare(Int, -1)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def find_matches(tables: Tables, lattice: Lattice) -> Void:
    look_up_runs(tables, lattice)
    count, run, lattice.match_count = lattice.word_count, 0, 0
    for start in range(count):
        for end in range(start + 1, min(start + MAX_NAME_WORDS, count) + 1):
            key, bucket, run = lattice.keys[run], lattice.buckets[run], run + 1
            if key >= 0:
                _add_match(tables, lattice, start, start, end, key, 0)
            if bucket >= 0:
                _add_sound_alikes(tables, lattice, start, end, bucket, key)
        if may_be_typo(tables, lattice, start):
            _add_corrected(tables, lattice, start)
    for match in lattice.matches[: lattice.match_count]:
        prefetch(tables.name_rows + tables.name_offsets[match.key])
        if match.edits == _UNMEASURED:
            prefetch(tables.key_letters + tables.key_offsets[match.key])


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def edits_of(tables: Tables, lattice: Lattice, match: Match) -> Int:
    """Between the words and the key, or -1 if there are too many."""
    if match.edits != _UNMEASURED:
        return match.edits
    start, first = lattice.words[match.start].start, tables.key_offsets[match.key]
    length = lattice.words[match.end - 1].end - start
    other = tables.key_offsets[match.key + 1] - first
    most = _most_edits(length)
    edits = edit_distance(lattice.letters + start, length, tables.key_letters + first, other, most)
    return edits if edits <= most else -1


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _most_edits(length: Int) -> Int:
    return 1 if length < 9 else 2 if length < 15 else 3


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _add_match(
    tables: Tables, lattice: Lattice, word: Int, start: Int, end: Int, key: Int, edits: Int
) -> Void:
    if lattice.match_count < MAX_MATCHES:
        match = lattice.matches + lattice.match_count
        match.word, match.start, match.end, match.key, match.edits = word, start, end, key, edits
        lattice.match_count += 1
        prefetch(tables.name_offsets + key)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _add_sound_alikes(
    tables: Tables, lattice: Lattice, start: Int, end: Int, bucket: Int, exact: Int
) -> Void:
    first, stop = lattice.words[start].start, lattice.words[end - 1].end
    letters, most = letter_counts(lattice.letters, first, stop), _most_edits(stop - first)
    for row in range(tables.sound_offsets[bucket], tables.sound_offsets[bucket + 1]):
        if may_be_near(letters, tables.sound_letters[row], most):
            key = tables.sound_keys[row]
            if key != exact:
                _add_match(tables, lattice, start, start, end, key, _UNMEASURED)
                prefetch(tables.key_offsets + key)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _add_corrected(tables: Tables, lattice: Lattice, typo: Int) -> Void:
    """Names that hold this word with one letter changed. Most words of names are keys too."""
    words, letters, count = lattice.words, lattice.letters, lattice.word_count
    word, known = words + typo, corrections(tables, lattice, typo)
    for edit in known.name_edits[: known.name_count]:
        for start in range(max(typo - 3, 0), typo + 1):
            state = extend(SEED, letters, words[start].start, word.start)
            state = edited(state, letters, word.start, word.end, edit)
            for end in range(typo + 1, min(typo + 4, count) + 1):
                if end > typo + 1:
                    state = extend(state, letters, words[end - 1].start, words[end - 1].end)
                if words[end - 1].end - words[start].start > 4:
                    key = find(tables.name_slots, state)
                    if key >= 0:
                        _add_match(tables, lattice, typo, start, end, key, 1)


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
