"""Compiled: beam search for the best readings of a lattice, scored as wholes."""

import cython

if not cython.compiled:
    from ...names.c_types import (
        BEAM_SIZE,
        INFINITY,
        Bits,
        Bool,
        Edges,
        Int,
        Lattice,
        PathData,
        Tables,
        Void,
    )
    from ...names.hashing import flag
    from .coherence import closing_score
    from .tables import CUE, FILLER, NAME, OF, PLAIN, PREPOSITION, TYPE, VALUE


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
    for number in range(lattice.edge_count):
        _prepare(tables, lattice, lattice.edges + number)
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
def _prepare(tables: Tables, lattice: Lattice, edge: Edges) -> Void:
    """Work out once what an edge does to any path."""
    if edge.kind in (PLAIN, FILLER):
        return
    costs, role = tables.costs, tables.roles + edge.role
    edge.root, edge.subject_root = role.root, role.subject_root
    edge.opening = role.prior + lattice.bias[role.label] if edge.bit else 0.0
    edge.further = costs.next_name if edge.kind == NAME else costs.next_relation
    edge.types = flag(role.root) if edge.kind != CUE else 0
    edge.named = flag(edge.role) if edge.kind >= NAME else 0
    edge.naming = lattice.bias[role.name_label] if edge.named and role.name_label >= 0 else 0.0
    edge.renaming = -costs.second_name if edge.kind != VALUE else 0.0
    edge.is_subject = edge.kind >= NAME and role.is_subject != 0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _extend(tables: Tables, lattice: Lattice, back: Int, number: Int) -> Void:
    costs, old, edge = tables.costs, lattice.paths + back, lattice.edges + number
    path = cython.declare(PathData)
    score, floor = old.score + edge.score, lattice.words[edge.end].floor
    if edge.kind in (PLAIN, FILLER):
        if score > floor:
            path = old[0]
            path.score, path.gap, path.edge, path.back = score, min(old.gap + 1, 3), number, back
            _offer(lattice, edge.end, path)
        return
    if edge.bit & ~old.opened:
        score += edge.opening
        score -= edge.further if old.opened else costs.first_relation
    if old.item >= 0:
        score += _neighbour_score(tables, lattice, old.item, number, old.gap)
    cue, cued = old.cue, old.cued
    if edge.kind == CUE:
        cue = cue if edge.bit & cued else 0.0
        score -= max(min(edge.gain, cue) - costs.repeated_cue, 0.0)
        cued, cue = cued | edge.bit, max(edge.gain, cue)
    score += edge.renaming if old.named & edge.named else edge.naming
    if score > floor:
        path.score, path.cue, path.cued, path.opened = score, cue, cued, old.opened | edge.bit
        path.types, path.named = old.types | edge.types, old.named | edge.named
        path.subject = edge.node if edge.is_subject else old.subject
        path.item, path.gap, path.edge, path.back = number, 0, number, back
        _offer(lattice, edge.end, path)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.inline
def _offer(lattice: Lattice, end: Int, path: PathData) -> Void:
    """It takes the place of a worse path with the same future, a free place, or the worst one's."""
    scatter: Bits = 0x9E3779B97F4A7C15
    signature = ((path.opened * scatter + path.cued) * scatter + path.types) * scatter + path.named
    position = cython.cast(Bits, (path.subject * 4096 + path.item) * 4 + path.gap)
    signature = path.signature = signature * scatter + position
    beam, size, ending = lattice.paths + end * BEAM_SIZE, lattice.counts[end], lattice.words + end
    mark = flag(signature * scatter >> 58)
    for place in range(size if ending.marks & mark else 0):
        if beam[place].signature == signature:
            break
    else:
        if size < BEAM_SIZE:
            place, lattice.counts[end] = size, size + 1
            beam[place].score = -INFINITY
        else:
            if ending.worst < 0:
                place, floor = 0, beam[0].score
                for i in range(1, size):
                    place = i if beam[i].score < floor else place
                    floor = min(floor, beam[i].score)
                ending.worst, ending.floor = place, floor
            place = ending.worst
    if path.score > beam[place].score:
        beam[place], ending.worst = path, -1
        ending.marks |= mark


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _neighbour_score(tables: Tables, lattice: Lattice, earlier: Int, later: Int, gap: Int) -> float:
    """Words that belong together stand together."""
    costs, left, right = tables.costs, lattice.edges + earlier, lattice.edges + later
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
        wanted = left.subject_root if cue_first else right.subject_root
        if other.root == wanted:
            return nearness * as_subject
    elif left.kind == NAME and right.kind == TYPE and left.subject_root == right.root:
        return costs.name_then_type if gap == 0 else 0.0
    elif left.kind == TYPE and right.kind >= NAME and right.subject_root == left.root:
        return nearness * costs.type_then_name if right.after in (PREPOSITION, OF) else 0.0
    elif left.root == right.root and left.kind != VALUE and right.kind != VALUE:
        if (left.kind == TYPE) != (right.kind == TYPE):
            is_beside: Bool = gap <= (left.kind == TYPE) and not (left.marked or right.marked)
            if is_beside and not (gap and right.after == PREPOSITION):
                return costs.apposition * (0.5 if gap and right.after == OF else 1.0)
            return 0.0
        if left.kind != TYPE and gap == 0 and tables.roles[left.role].has_parent:
            return -costs.second_name
    return 0.0
