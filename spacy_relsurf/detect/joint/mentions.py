"""Compiled: the spans that may be names, whether exact, misspelt or missing from the graph."""

import cython

from ...names.aliases import MAX_NAME_WORDS, Form
from .tables import NAME, PREPOSITION, UNKNOWN

if not cython.compiled:
    from ...names.c_types import Bool, Int, Lattice, Tables, Void
    from ...names.hashing import SEED, extend, find
    from ...names.inexact import edit_distance, edited, letter_counts, may_be_near
    from .lattice import add_edge, introduction, may_be_typo, plain_score
    from .lookups import corrections, look_up_runs

_INFLECTED = cython.declare(Int, Form.INFLECTED)
_SHORT = cython.declare(Int, Form.SHORT)
_DEMONYM = cython.declare(Int, Form.DEMONYM)
_OPENING = cython.declare(Int, Form.OPENING)
_MAX_UNKNOWN_WORDS = cython.declare(Int, 6)
_SURE_INTRODUCTION = cython.declare(cython.double, 3.0)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def add_names(tables: Tables, lattice: Lattice) -> Void:
    look_up_runs(tables, lattice)
    count, run, lattice.cued_count = lattice.word_count, 0, 0
    for role in range(tables.role_count):
        lattice.cued_roles[lattice.cued_count] = role
        lattice.cued_count += lattice.cued[role] >= 0
    for start in range(count):
        for end in range(start + 1, min(start + MAX_NAME_WORDS, count) + 1):
            key, bucket, run = lattice.keys[run], lattice.buckets[run], run + 1
            if key >= 0:
                _add_name(tables, lattice, start, end, key, 0)
            if bucket >= 0:
                _add_sound_alikes(tables, lattice, start, end, bucket, key)
        if may_be_typo(tables, lattice, start):
            _add_corrected(tables, lattice, start)
        _add_unknown(tables, lattice, start)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _add_name(tables: Tables, lattice: Lattice, start: Int, end: Int, key: Int, edits: Int) -> Void:
    costs, words, count = tables.costs, lattice.words, lattice.word_count
    is_grammar = is_light = True
    for i in range(start, end):
        is_grammar = is_grammar and words[i].is_function
        is_light = is_light and (words[i].is_filler or words[i].is_cue)
    is_short: Bool = words[start].is_function and words[end - 1].end - words[start].start < 6
    base = -plain_score(lattice, start, end) - costs.name - costs.edit * edits
    first_row, last_row = tables.name_offsets[key], tables.name_offsets[key + 1]
    for number in range(first_row, last_row):
        row = tables.name_rows[number]
        gain, listed = base + row.score, tables.roles + row.role
        if row.form >= _SHORT and (edits > 1 or is_light):
            continue
        if row.form >= _OPENING and (words[start].is_function or words[end - 1].is_function):
            continue
        if end - start > 1 and 0 <= words[end - 1].type != listed.root:
            gain -= costs.other_type
        if row.form == _DEMONYM:
            gain += costs.adjective * (1 if end < count and not words[end].is_function else -2)
        if row.words != end - start:
            is_split: Bool = row.words < end - start
            if is_split and (row.form == _INFLECTED or row.form >= _OPENING or is_short):
                continue
            gain -= costs.respaced
        if row.form >= _SHORT and (_is_loose(lattice, start - 1) or _is_loose(lattice, end)):
            gain -= costs.cut_name
        # A cue can put a root type's name in a role that the graph never gives it.
        lenders: Int = lattice.cued_count if listed.relation < 0 else 0
        for i in range(lenders + 1):
            role: Int = lattice.cued_roles[i] if i < lenders else row.role
            here = tables.roles + role
            if here.root != listed.root:
                continue
            role_gain: float = gain + _name_prior(tables, lattice, role)
            if role != row.role:
                role_gain -= costs.unlisted_role
            if is_grammar and here.relation >= 0 and _must_be_value(lattice, start, end, role):
                role_gain += costs.cued_value
            elif is_grammar:
                ceiling = costs.filler_name if here.relation < 0 else costs.filler_value
                if (
                    end == count
                    and words[start].after == PREPOSITION
                    and words[start - 1].ends_filler
                ):
                    ceiling = -0.5  # a request that ends here needs something to be about
                role_gain = min(role_gain, -ceiling - (start == 0))  # requests come first
            role_gain += introduction(tables, lattice, start, role)
            edge = lattice.edges + add_edge(tables, lattice, start, end, NAME, role, role_gain)
            edge.node, edge.source, edge.edits = row.node, key, edits
            # A name and a small number are another part of a series, which the graph may lack.
            if listed.is_subject and end < count and not is_light:
                after = words + end
                if after.is_number and after.end - after.start == 1 and role == row.role:
                    add_edge(tables, lattice, start, end + 1, UNKNOWN, role, role_gain + 0.5)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _must_be_value(lattice: Lattice, start: Int, end: Int, role: Int) -> Bool:
    """Whether function words stand where no grammar would put them: "grade A or B", "in IT"."""
    words = lattice.words
    is_last: Bool = end == lattice.word_count
    if (
        lattice.cued[role] >= 0
        and start
        and (words[start - 1].is_cue or start - lattice.cued[role] in (1, 2))
    ):
        is_letter: Bool = words[start].end - words[start].start == 1
        return is_last or (
            is_letter
            and (
                words[end].is_filler
                or words[start - 1].is_cue
                or words[end].end - words[end].start == 1
            )
        )
    return is_last and words[start].after == PREPOSITION


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _name_prior(tables: Tables, lattice: Lattice, role: Int) -> float:
    """How rare a role is matters less once the question has asked for it."""
    return tables.roles[role].name_prior * (1.0 if lattice.cued[role] < 0 else 0.5)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _is_loose(lattice: Lattice, position: Int) -> Bool:
    """Whether there is a word here that nothing in the lexicon explains."""
    if not 0 <= position < lattice.word_count:
        return False
    word = lattice.words + position
    return not (word.is_filler or word.is_cue or word.is_number)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _add_sound_alikes(
    tables: Tables, lattice: Lattice, start: Int, end: Int, bucket: Int, exact: Int
) -> Void:
    said = lattice.letters + lattice.words[start].start
    length = lattice.words[end - 1].end - lattice.words[start].start
    allowed: Int = 1 + (length >= 9) + (length >= 15)
    letters = letter_counts(said, 0, length)
    for row in range(tables.sound_offsets[bucket], tables.sound_offsets[bucket + 1]):
        if (
            may_be_near(letters, tables.sound_letters[row], allowed)
            and tables.sound_keys[row] != exact
        ):
            key = tables.sound_keys[row]
            first, last = tables.key_offsets[key], tables.key_offsets[key + 1]
            edits = edit_distance(said, length, tables.key_letters + first, last - first, allowed)
            if edits <= allowed:
                _add_name(tables, lattice, start, end, key, edits)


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
                        _add_name(tables, lattice, start, end, key, 1)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _add_unknown(tables: Tables, lattice: Lattice, start: Int) -> Void:
    """A whole run of unexplained words: as the subject, or where the words before expect a name."""
    costs, words, count = tables.costs, lattice.words, lattice.word_count
    if not _is_loose(lattice, start) or _is_loose(lattice, start - 1):
        return
    gain = -costs.unknown_name
    for end in range(start + 1, min(start + _MAX_UNKNOWN_WORDS, count) + 1):
        if not _is_loose(lattice, end - 1):
            if words[end - 1].is_cue:
                break
            gain -= 1.0
            continue
        rarity = (costs.common_word - words[end - 1].frequency) * costs.rarity
        gain += min(rarity, 4.0)
        if _is_loose(lattice, end):
            continue
        for role in range(tables.role_count):
            here = tables.roles + role
            expected = introduction(tables, lattice, start, role)
            is_cued: Bool = 0 <= lattice.cued[role] <= start <= lattice.cued[role] + 2
            if here.name_label >= 0 and (here.relation < 0 or is_cued or expected > 1.0):
                prior = 0.0 if expected > _SURE_INTRODUCTION else _name_prior(tables, lattice, role)
                role_gain = gain + prior + here.unknown + expected
                add_edge(tables, lattice, start, end, UNKNOWN, role, role_gain)
