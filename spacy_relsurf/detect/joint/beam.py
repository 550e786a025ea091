"""Compiled: beam search for the best readings of a lattice, scored as wholes."""

import cython

from .tables import (
    CUE,
    FILLER,
    NAME,
    OF,
    PLAIN,
    PREPOSITION,
    TYPE,
    VALUE,
)

if not cython.compiled:
    from ...names.c_types import INFINITY, Bits, Bool, Int, Lattice, Tables, Void
    from ...names.hashing import flag
    from .coherence import closing_score

BEAM_SIZE = cython.declare(Int, 14)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def search(tables: Tables, lattice: Lattice) -> Int:
    """Fill a row of `paths` for each word boundary, and return where the finished ones begin."""
    paths, counts, count = lattice.paths, lattice.counts, lattice.word_count
    for position in range(count + 1):
        counts[position] = 0
        lattice.words[position].floor, lattice.words[position].marks = -INFINITY, 0
    first, counts[0] = paths + 0, 1
    first.cue = 0.0
    first.score, first.opened, first.cued, first.types, first.named = 0.0, 0, 0, 0, 0
    first.subject, first.item, first.gap, first.edge, first.back = -1, -1, 0, -1, -1
    for position in range(count):
        row, floor = position * BEAM_SIZE, -INFINITY
        for back in range(row, row + counts[position]):
            floor = max(floor, paths[back].score - tables.costs.beam_width)
        for back in range(row, row + counts[position]):
            edge = lattice.words[position].edges if paths[back].score >= floor else -1
            while edge >= 0:
                _extend(tables, lattice, back, edge)
                edge = lattice.edges[edge].previous
    row = count * BEAM_SIZE
    for last in range(row, row + counts[count]):
        paths[last].score += closing_score(tables, lattice, last)
    return row


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _extend(tables: Tables, lattice: Lattice, back: Int, number: Int) -> Void:
    paths, counts = lattice.paths, lattice.counts
    costs, old, edge = tables.costs, paths + back, lattice.edges + number
    score, opened, cued = old.score + edge.score, old.opened, old.cued
    types, named, cue = old.types, old.named, old.cue
    subject, item, gap = old.subject, old.item, min(old.gap + 1, 3)
    if edge.kind != PLAIN and edge.kind != FILLER:
        role = tables.roles + edge.role
        if edge.bit & ~opened:
            score += role.prior + lattice.bias[role.label]
            further = costs.next_name if edge.kind == NAME else costs.next_relation
            score -= further if opened else costs.first_relation
            opened |= edge.bit
        if item >= 0:
            score += _neighbour_score(tables, lattice, item, number, old.gap)
        if edge.kind == CUE:
            cue = cue if edge.bit & cued else 0.0
            score -= max(min(edge.gain, cue) - costs.repeated_cue, 0.0)
            cued, cue = cued | edge.bit, max(edge.gain, cue)
        else:
            types |= flag(role.root)
        if edge.kind >= NAME:
            if named & flag(edge.role):
                score -= costs.second_name if edge.kind != VALUE else 0.0
            elif role.name_label >= 0:
                score += lattice.bias[role.name_label]
            named |= flag(edge.role)
            subject = edge.node if role.is_subject else subject
        item, gap = number, 0
    ending = lattice.words + edge.end
    if score <= ending.floor:
        return
    scatter: Bits = 0x9E3779B97F4A7C15
    signature = ((opened * scatter + cued) * scatter + types) * scatter + named
    signature = signature * scatter + cython.cast(Bits, (subject * 4096 + item) * 4 + gap)
    row, size = edge.end * BEAM_SIZE, counts[edge.end]
    place, mark = row, flag(signature * scatter >> 58)
    for i in range(row, row + size if ending.marks & mark else row):
        if paths[i].signature == signature:
            place = i
            break
    else:
        if size < BEAM_SIZE:
            place, counts[edge.end] = row + size, size + 1
            paths[place].score = -INFINITY
        else:
            worst = paths[row].score
            for i in range(row + 1, row + size):
                place = i if paths[i].score < worst else place
                worst = min(worst, paths[i].score)
            ending.floor = worst
    path = paths + place
    if score > path.score:
        ending.marks |= mark
        path.score, path.signature, path.edge, path.back = score, signature, number, back
        path.opened, path.cued, path.types, path.named = opened, cued, types, named
        path.subject, path.item, path.gap, path.cue = subject, item, gap, cue


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _neighbour_score(tables: Tables, lattice: Lattice, earlier: Int, later: Int, gap: Int) -> float:
    """Words that belong together stand together."""
    costs, left, right = tables.costs, lattice.edges + earlier, lattice.edges + later
    left_role, right_role = tables.roles + left.role, tables.roles + right.role
    nearness = 1.0 - 0.2 * gap
    if left.kind == CUE and right.kind == CUE:
        return 0.0
    if left.kind == CUE or right.kind == CUE:
        cue_first: Bool = left.kind == CUE
        other = right if cue_first else left
        as_object, as_subject = costs.name_then_cue, costs.subject_then_cue
        if cue_first:
            as_object, as_subject = costs.cue_then_name, costs.cue_then_subject
            if right.after == OF and other.kind != VALUE:
                as_object, as_subject = as_subject, as_object
        if other.kind != TYPE and left.role == right.role:
            return nearness * as_object * min((left if cue_first else right).gain / 5, 1.0)
        wanted = left_role.subject_root if cue_first else right_role.subject_root
        if tables.roles[other.role].root == wanted:
            return nearness * as_subject
    elif left.kind == NAME and right.kind == TYPE and left_role.subject_root == right_role.root:
        return costs.name_then_type if gap == 0 else 0.0
    elif left.kind == TYPE and right.kind >= NAME and right_role.subject_root == left_role.root:
        return nearness * costs.type_then_name if right.after in (PREPOSITION, OF) else 0.0
    elif left_role.root == right_role.root and left.kind != VALUE and right.kind != VALUE:
        if (left.kind == TYPE) != (right.kind == TYPE):
            is_beside: Bool = gap <= (left.kind == TYPE) and not (left.marked or right.marked)
            if is_beside and not (gap and right.after == PREPOSITION):
                return costs.apposition * (0.5 if gap and right.after == OF else 1.0)
            return 0.0
        if left.kind != TYPE and gap == 0 and left_role.has_parent:
            return -costs.second_name
    return 0.0
