"""Compiled: a question's words, and the spans that the lexicon gives a meaning."""

import cython

from .tables import CONTINUED, MAX_PHRASE_WORDS, MAX_WORDS, TOKEN_END

if not cython.compiled:
    from ...names.c_types import INFINITY, Bool, Extra, Int, Lattice, Letters, Tables, Void
    from ...names.hashing import SEED, extend, find, flag
    from ...names.inexact import edited
    from .tables import (
        ARTICLE,
        BEFORE,
        BIAS,
        CUE,
        EVERYDAY,
        FILLER,
        LIGHT_WORD,
        NAME,
        PLAIN,
        QUESTION_WORD,
        REQUEST,
        TYPE,
    )
    from .typos import corrections, may_be_typo

MAX_EDGES = cython.declare(Int, 4096)
_LAST_SEPARATOR = cython.declare(Int, ord(TOKEN_END))
_CONTINUED = cython.declare(Int, ord(CONTINUED))
_HOPELESS = cython.declare(cython.double, -8.0)  # no context makes up for such a gain
# Weights of cues.
_SURE = cython.declare(cython.double, 5.5)
_LIKELY = cython.declare(cython.double, 2.0)
# A value of many words is no rarer than one of a single rare word.
_LONG_VALUE = cython.declare(cython.double, -13.0)
# Of the 64 that a question can hold, so that cues and names find room.
_GUESSED_RELATIONS = cython.declare(Int, 40)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def read_words(tables: Tables, lattice: Lattice, text: Letters, size: Int) -> Void:
    """Start the lattice afresh on a question."""
    words, letters = lattice.words, lattice.letters
    count = token = start = end = 0
    for at in range(size):
        if text[at] > _LAST_SEPARATOR:
            letters[end] = text[at]
            end += 1
        else:
            if end > start and count < MAX_WORDS:
                word = words + count
                word.start, word.end, word.first, word.stop = start, end, token, token + 1
                count, start = count + 1, end
            elif text[at] == _CONTINUED and count:
                words[count - 1].stop = token + 1
            token += 1
    lattice.word_count, lattice.edge_count, lattice.bit_count = count, 0, 0
    lattice.introduced = -1
    for role in range(tables.role_count):
        lattice.bits[role], lattice.cued[role] = 0, -1
    for label in range(tables.label_count):
        lattice.bias[label] = tables.label_bias[label]
    _price_words(tables, lattice)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _price_words(tables: Tables, lattice: Lattice) -> Void:
    costs, total, after = tables.costs, 0.0, -1
    for i in range(lattice.word_count):
        word = lattice.words + i
        state = word.hash = extend(SEED, lattice.letters, word.start, word.end)
        known, word.phrase = find(tables.word_slots, state), find(tables.phrase_slots, state)
        word.frequency = tables.word_frequencies[known] if known >= 0 else costs.unseen_word
        word.is_number = ord("0") <= lattice.letters[word.start] <= ord("9")
        word.is_filler = word.is_function = word.is_cue = word.ends_filler = False
        word.edges, word.type, word.before, word.after = -1, -1, total, after
        word.everyday, word.is_asking, after = -1, False, -1
        score = word.frequency
        if word.phrase >= 0:  # a filler's row comes first, and then the surest
            entry = tables.phrase_rows[tables.phrase_offsets[word.phrase]]
            word.is_filler = entry.kind == FILLER
            word.is_function = word.is_filler and entry.target != LIGHT_WORD
            if word.is_filler:
                after = word.after if entry.target == ARTICLE else entry.target
                word.is_asking = entry.target in (QUESTION_WORD, LIGHT_WORD, REQUEST)
            if entry.kind in (CUE, TYPE) and entry.weight >= _SURE:
                score = max(score, costs.cue_word)
                word.type = tables.roles[entry.target].root if entry.kind == TYPE else -1
        if word.is_filler:
            score = max(word.frequency, costs.filler if word.is_function else costs.light_word)
        total += score
    lattice.words[lattice.word_count].before = total


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def plain_score(lattice: Lattice, start: Int, end: Int) -> float:
    return lattice.words[end].before - lattice.words[start].before


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def add_edge(
    tables: Tables, lattice: Lattice, start: Int, end: Int, kind: Int, role: Int, gain: float
) -> Int:
    """Return the new edge's number. One that is left out gets the spare last place."""
    number, spare = lattice.edge_count, MAX_EDGES - 1
    if not _HOPELESS <= gain < INFINITY or number == spare:
        return spare
    edge = lattice.edges + number
    edge.bit = 0
    if role >= 0 and tables.roles[role].relation >= 0:
        if not lattice.bits[role]:
            if lattice.bit_count >= (64 if kind in (CUE, NAME) else _GUESSED_RELATIONS):
                return spare
            lattice.bits[role] = flag(lattice.bit_count)
            lattice.bit_count += 1
        edge.bit = lattice.bits[role]
    edge.end, edge.kind, edge.role, edge.gain = end, kind, role, gain
    edge.score = plain_score(lattice, start, end) + gain
    edge.node, edge.source, edge.edits, edge.marked = -1, -1, 0, 0
    edge.first, edge.stop = lattice.words[start].first, lattice.words[end - 1].stop
    edge.after = lattice.words[start].after
    edge.previous, lattice.words[start].edges = lattice.words[start].edges, number
    lattice.edge_count += 1
    return number


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def add_phrases(tables: Tables, lattice: Lattice) -> Void:
    """Plain words first, so that every question has a reading even if the edges run out."""
    words, count = lattice.words, lattice.word_count
    for start in range(count):
        kind = FILLER if words[start].is_filler else PLAIN
        add_edge(tables, lattice, start, start + 1, kind, -1, 0.0)
    for start in range(count):
        state = SEED
        for end in range(start + 1, min(start + MAX_PHRASE_WORDS, count) + 1):
            state = extend(state, lattice.letters, words[end - 1].start, words[end - 1].end)
            _add_phrase(tables, lattice, start, end, find(tables.phrase_slots, state), 0)
        if may_be_typo(tables, lattice, start):
            word, known = words + start, corrections(tables, lattice, start)
            for edit in known.phrase_edits[: known.phrase_count]:
                state = edited(SEED, lattice.letters, word.start, word.end, edit)
                phrase = find(tables.phrase_slots, state)
                _add_phrase(tables, lattice, start, start + 1, phrase, 1)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _add_phrase(
    tables: Tables, lattice: Lattice, start: Int, end: Int, phrase: Int, edits: Int
) -> Void:
    if phrase < 0:
        return
    roles = tables.roles
    is_slight: Bool = False
    for i in range(start, end):
        is_slight |= lattice.words[i].end - lattice.words[i].start < 3
    for row in range(tables.phrase_offsets[phrase], tables.phrase_offsets[phrase + 1]):
        entry = tables.phrase_rows[row]
        kind: Int = entry.kind
        target: Int = entry.target
        gain: float = entry.weight
        gain -= edits
        if entry.words < end - start and is_slight:  # "size S" is not "sizes"
            continue
        if kind == BIAS:
            lattice.bias[target] += entry.weight
            continue
        if kind == EVERYDAY:
            lattice.words[start].everyday = end
            continue
        if kind == BEFORE:
            # With nothing after it, a preposition asks for what it would have introduced.
            if end < lattice.word_count or roles[target].relation < 0:
                continue
            kind, gain = CUE, min(gain, _SURE)
        if kind == CUE and not entry.marked and _qualifies_next(tables, lattice, end, target):
            gain -= tables.costs.compound
        elif kind == CUE and gain > _LIKELY and lattice.words[start].after == QUESTION_WORD:
            gain += tables.costs.asked_cue
        if kind == FILLER:
            if end - start + edits == 1:
                continue
            lattice.words[end - 1].ends_filler, target = True, -1
            gain = max(tables.costs.filler - plain_score(lattice, start, end), 0.5) - 9.0 * edits
        elif gain > _LIKELY:
            for i in range(start, end):
                lattice.words[i].is_cue = True
            _expect_names(tables, lattice, target, end)
        # A word for a type may also bring in a relation that leads to that type.
        first, stop = (
            0 if kind == TYPE else target,
            tables.role_count if kind == TYPE else target + 1,
        )
        for role in range(first, stop):
            if role == target or (
                roles[role].relation >= 0 and roles[role].root == roles[target].root
            ):
                edge = lattice.edges + add_edge(tables, lattice, start, end, kind, role, gain)
                edge.source, edge.edits, edge.marked = row, edits, entry.marked


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _qualifies_next(tables: Tables, lattice: Lattice, end: Int, role: Int) -> Bool:
    """Whether the word after a cue is a noun for some other relation, as in "price range"."""
    phrase = lattice.words[end].phrase if end < lattice.word_count else -1
    is_noun: Bool = False
    if phrase >= 0:
        for row in range(tables.phrase_offsets[phrase], tables.phrase_offsets[phrase + 1]):
            entry = tables.phrase_rows[row]
            if entry.kind == CUE and entry.target == role:
                return False
            is_noun |= entry.kind == CUE and entry.weight >= _SURE and not entry.marked
    return is_noun


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _expect_names(tables: Tables, lattice: Lattice, target: Int, end: Int) -> Void:
    """A cue expects a name in its role. A type word expects one of a type that it links to."""
    roles, last = tables.roles, tables.role_count - 1
    first_root = last - roles[last].root
    lattice.cued[target] = end if roles[target].relation >= 0 else -1
    for role in range(first_root if roles[target].relation < 0 else 0):
        here = roles + role
        if (
            here.subject_root == roles[target].root != here.root
            and roles[first_root + here.root].is_subject
        ):
            lattice.cued[role] = end


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def introduction(tables: Tables, lattice: Lattice, start: Int, role: Int) -> float:
    """What the word before a name, articles aside, says for this role."""
    if lattice.introduced != start:
        _introduce(tables, lattice, start)
    return lattice.introductions[role]


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _introduce(tables: Tables, lattice: Lattice, start: Int) -> Void:
    lattice.introduced, first = start, start
    for role in range(tables.role_count):
        lattice.introductions[role] = 0.0
    while first > max(start - 2, 0):
        word = lattice.words + (first - 1)
        if word.phrase < 0 or word.ends_filler:
            break
        first, entry = first - 1, tables.phrase_rows[tables.phrase_offsets[word.phrase]]
        if not (word.is_filler and entry.target == ARTICLE):
            break
    for position in range(first, start):  # the nearer word has the last say
        phrase = lattice.words[position].phrase
        for row in range(tables.phrase_offsets[phrase], tables.phrase_offsets[phrase + 1]):
            entry = tables.phrase_rows[row]
            if entry.kind == BEFORE:
                lattice.introductions[entry.target] = entry.weight


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def add_extra(tables: Tables, lattice: Lattice, extra: Extra) -> Void:
    start = end = -1
    for i in range(lattice.word_count):
        if extra.first <= lattice.words[i].first < extra.stop:
            start, end = i if start < 0 else start, i + 1
    if start >= 0:
        kind, role = extra.kind, extra.role
        gain: float = extra.gain
        if kind == CUE:
            lattice.cued[role] = end
        else:
            gain += introduction(tables, lattice, start, role)
            gain += tables.costs.cued_value * (
                lattice.cued[role] >= 0 and not lattice.words[start].is_cue
            )
            gain += max(_LONG_VALUE - plain_score(lattice, start, end), 0.0) * (extra.gain > _SURE)
        add_edge(tables, lattice, start, end, kind, role, gain)
