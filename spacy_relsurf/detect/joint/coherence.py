"""Compiled: what a reading scores as a whole. Types and relations are held as sets of bits.

Past 64 types or roles some share a bit, which only softens a penalty.
"""

import cython

from .tables import SOUGHT

if not cython.compiled:
    from ...names.c_types import Bits, Bool, Int, Ints, Lattice, Path, Tables
    from ...names.hashing import flag
    from .tables import CUE, FILLER, NAME, PLAIN, PREPOSITION, TYPE, UNKNOWN

_NONE = cython.declare(Bits, 0)
_RULED_OUT = cython.declare(cython.double, 50.0)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def closing_score(tables: Tables, lattice: Lattice, last: Int) -> float:
    """A question hangs together, leaves something to ask, and gives each name a use."""
    paths, items, count, at = lattice.paths, lattice.items, 0, last
    while paths[at].edge >= 0:
        kind = lattice.edges[paths[at].edge].kind
        if kind != PLAIN and kind != FILLER:
            items[count], count = paths[at].edge, count + 1
        if kind == UNKNOWN and paths[at].back == 0 and not paths[last].opened:
            return -tables.costs.lone_unknown
        at = paths[at].back
    path = paths + last
    if count == 1 and _is_small_talk(lattice, items[0]):
        return -_RULED_OUT
    penalty = _apart(tables, lattice, items, count) + _unasked(tables, lattice, path, items, count)
    return -penalty - _idle(tables, lattice, path, items, count)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _is_small_talk(lattice: Lattice, item: Int) -> Bool:
    """Whether a name is an everyday phrase that nothing asks about, as in "please stop"."""
    edge = lattice.edges + item
    is_everyday: Bool = False
    is_asked: Bool = False
    for i in range(lattice.word_count):
        word = lattice.words + i
        is_everyday |= word.first == edge.first and word.everyday == edge.end
        is_asked |= word.is_asking and not edge.first <= word.first < edge.stop
    return edge.kind == NAME and is_everyday and not is_asked


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _apart(tables: Tables, lattice: Lattice, items: Ints, count: Int) -> float:
    """The cost of types that no relation joins. Two relations are not joined by having values."""
    groups = lattice.groups
    size: Int = 0
    for item in items[:count]:
        role = tables.roles + lattice.edges[item].role
        types: Bits = flag(role.root) if role.name_label >= 0 else _NONE
        types |= flag(role.subject_root) if role.relation >= 0 else _NONE
        kept = 0
        for i in range(size):
            if groups[i] & types:
                types |= groups[i]
            else:
                groups[kept], kept = groups[i], kept + 1
        groups[kept], size = types, kept + (types != 0)
    return tables.costs.unconnected * max(size - 1, 0)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _unasked(tables: Tables, lattice: Lattice, path: Path, items: Ints, count: Int) -> float:
    """The cost of naming nothing, or of a question word that no open end of a relation meets."""
    asked = sought = linked = subjects = pinned = _NONE
    for item in items[:count]:
        edge = lattice.edges + item
        role = tables.roles + edge.role
        own = flag(role.root)
        if edge.kind == TYPE:
            asked |= own if edge.marked else _NONE
            sought |= own if edge.marked == SOUGHT or role.name_label < 0 else _NONE
        if edge.bit:
            subject = flag(role.subject_root)
            linked, subjects = linked | subject | own, subjects | subject
            if edge.kind >= NAME and path.opened == edge.bit and own != subject:
                pinned |= own if edge.after != PREPOSITION else _NONE  # "where in X" narrows it
    costs, cost = tables.costs, 0.0
    if path.opened and not path.named:
        cost = costs.type_anchored if path.types & subjects else costs.unanchored
    if asked & pinned or (sought & ~linked and (path.named or path.opened)):
        cost += costs.unmet
    return cost


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _idle(tables: Tables, lattice: Lattice, path: Path, items: Ints, count: Int) -> float:
    """The cost of names and verbs that the rest of the question gives no use."""
    costs, cost = tables.costs, 0.0
    seen = spoken = unspoken = verbs = nouns = _NONE
    for item in items[:count]:
        edge = lattice.edges + item
        role = tables.roles + edge.role
        if not edge.bit:
            is_bare: Bool = edge.kind >= NAME and not role.is_subject
            cost += costs.unconnected if is_bare and path.opened else 0.0
            continue
        own, subject = flag(role.root), flag(role.subject_root)
        is_only: Bool = path.opened == edge.bit
        if edge.kind >= NAME and is_only:
            if role.has_parent and not (path.cued or path.types & subject):
                cost += costs.idle_role
            cost += costs.both_ends if path.subject >= 0 else 0.0
        if edge.kind == NAME and not (is_only or edge.bit & path.cued):
            unspoken, spoken = unspoken | subject, spoken | (unspoken & subject)
        else:
            spoken |= subject | own if edge.kind == CUE else subject
        if edge.kind == CUE and edge.marked and not (is_only or path.types & own):
            verbs |= edge.bit
        elif edge.kind == CUE:
            nouns |= edge.bit
        if edge.bit & ~seen and path.subject >= 0:
            is_known = _has_relation(tables, path.subject, role.relation)
            cost += 0.0 if is_known else costs.missing_fact
        seen |= edge.bit
    cost += costs.idle_verb if verbs & ~nouns else 0.0
    return cost + (costs.unspoken_subject if unspoken & ~(spoken | path.types) else 0.0)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _has_relation(tables: Tables, node: Int, relation: Int) -> Bool:
    for i in range(tables.node_offsets[node], tables.node_offsets[node + 1]):
        if tables.node_ends[i] >> 1 == relation:
            return True
    return False
