"""Compiled: names that the graph links to the question's likeliest subject."""

import cython

if not cython.compiled:
    from ...names.c_types import Bool, Int, Lattice, Tables, Void, prefetch
    from .tables import NAME

# Gains.
_SURE_SUBJECT = cython.declare(cython.double, 2.0)
_SURE_NAME = cython.declare(cython.double, 8.0)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def find_facts(tables: Tables, triples: Int, nodes: Int) -> Void:
    """Where each subject's triples begin. The offsets start as zeros."""
    for row in range(triples):
        tables.fact_offsets[tables.triples[row].subject + 1] = row + 1
    for node in range(nodes):
        tables.fact_offsets[node + 1] = max(
            tables.fact_offsets[node + 1], tables.fact_offsets[node]
        )


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def favour_linked_names(tables: Tables, lattice: Lattice) -> Void:
    """A first name fits thousands of nodes, but few of those that one subject leads to."""
    edges, best = lattice.edges, -1
    for i in range(lattice.edge_count):
        is_subject: Bool = edges[i].kind == NAME and tables.roles[edges[i].role].is_subject
        if is_subject:  # the search will ask what relations it has
            prefetch(tables.node_ends + tables.node_offsets[edges[i].node])
        if is_subject and edges[i].gain > (edges[best].gain if best >= 0 else _SURE_SUBJECT):
            best = i
    if best < 0:
        return
    subject = edges + best
    first, stop = tables.fact_offsets[subject.node], tables.fact_offsets[subject.node + 1]
    for i in range(lattice.edge_count):
        edge = edges + i
        is_apart: Bool = edge.stop <= subject.first or edge.first >= subject.stop
        is_apart &= not lattice.words[edge.end - 1].is_function  # "a" is seldom the grade A
        if edge.kind == NAME and edge.bit and is_apart and edge.gain < _SURE_NAME:
            low = _first_row(tables, first, stop, edge.role)
            high = _first_row(tables, low, stop, edge.role + 1)
            node = _linked_node(tables, low, high, edge.source)
            if node >= 0:
                edge.node = node
                edge.gain += tables.costs.linked
                edge.score += tables.costs.linked


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _linked_node(tables: Tables, low: Int, high: Int, key: Int) -> Int:
    """One of the key's nodes that is the object of these triples, or -1."""
    # A key may have thousands of entries, so they are searched, a form at a time.
    entries, first = tables.entries, tables.entry_offsets[key]
    stop = tables.entry_offsets[key + 1]
    while low < high and first < stop:
        form = entries[first].form
        for i in range(low, min(high, low + 64)):
            node = tables.triples[i].object
            first = _first_from(tables, first, stop, form, node)
            if first == stop or entries[first].form != form:
                break
            if entries[first].node == node:
                return node
        first = _first_from(tables, first, stop, form + 1, 0)
    return -1


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _first_row(tables: Tables, low: Int, high: Int, relation: Int) -> Int:
    """Of one subject's triples, the first at or past this relation."""
    while low < high:
        middle = (low + high) >> 1
        if tables.triples[middle].relation < relation:
            low = middle + 1
        else:
            high = middle
    return low


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _first_from(tables: Tables, low: Int, high: Int, form: Int, node: Int) -> Int:
    """The first entry at or past this form and node. A key's entries are sorted by the two."""
    while low < high:
        middle = (low + high) >> 1
        entry = tables.entries[middle]
        if entry.form < form or (entry.form == form and entry.node < node):
            low = middle + 1
        else:
            high = middle
    return low
