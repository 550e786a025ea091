"""Compiled: the spans that may be names, whether exact, misspelt or missing from the graph."""

import cython

from ...names.aliases import Form

if not cython.compiled:
    from ...names.c_types import Bool, Int, Lattice, Tables, Void, prefetch
    from .lattice import add_edge, introduction, plain_score
    from .matches import edits_of, find_matches
    from .tables import NAME, PREPOSITION, UNKNOWN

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
    lattice.cued_count = 0
    for role in range(tables.role_count):
        lattice.cued_roles[lattice.cued_count] = role
        lattice.cued_count += lattice.cued[role] >= 0
    match = lattice.matches
    find_matches(tables, lattice)
    for position in range(lattice.word_count):
        while match < lattice.matches + lattice.match_count and match.word == position:
            if (edits := edits_of(tables, lattice, match)) >= 0:
                _add_name(tables, lattice, match.start, match.end, match.key, edits)
            match += 1
        _add_unknown(tables, lattice, position)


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
        prefetch(tables.node_offsets + row.node)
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
