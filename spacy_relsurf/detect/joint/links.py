"""Compiled: names that the graph links to the question's likeliest subject."""

import numpy as np

from ...names.keys import compiled
from .tables import N_EDGES, NAME, Lattice, Tables

_SURE_SUBJECT, _SURE_NAME = 2.0, 8.0  # gains


@compiled
def favour_linked_names(tables: Tables, lattice: Lattice) -> None:
    """A first name fits thousands of nodes, but few of those that one subject leads to."""
    edges, best = lattice.edges, -1
    for i in range(lattice.sizes[N_EDGES]):
        is_subject = edges[i].kind == NAME and tables.roles[edges[i].role].is_subject
        if is_subject and edges[i].gain > (edges[best].gain if best >= 0 else _SURE_SUBJECT):
            best = i
    if best < 0:
        return
    subject = edges[best]
    triples = tables.triples
    facts = triples[_first_row(triples, subject.node, 0) : _first_row(triples, subject.node + 1, 0)]
    for i in range(lattice.sizes[N_EDGES]):
        edge = edges[i]
        is_apart = edge.stop <= subject.first or edge.first >= subject.stop
        is_apart &= not lattice.words[edge.end - 1].is_function  # "a" is seldom the grade A
        if edge.kind == NAME and edge.bit and is_apart and edge.gain < _SURE_NAME:
            node = _linked_node(tables, facts, subject.node, edge.role, edge.source)
            if node >= 0:
                edge.node = node
                edge.gain, edge.score = (
                    edge.gain + tables.costs.linked,
                    edge.score + tables.costs.linked,
                )


@compiled
def _linked_node(tables: Tables, triples: np.ndarray, subject: int, relation: int, key: int) -> int:
    """One of the key's nodes that the relation leads to from the subject, or -1."""
    low = high = _first_row(triples, subject, relation)
    while high < len(triples) and triples[high, 0] == subject and triples[high, 1] == relation:
        high += 1
    # A key may have thousands of entries, so they are searched, a form at a time.
    entries, first = tables.entries, int(tables.entry_offsets[key])
    stop = int(tables.entry_offsets[key + 1])
    while low < high and first < stop:
        form = int(entries[first].form)
        for i in range(low, min(high, low + 64)):
            node = int(triples[i, 2])
            first = _first_from(entries, first, stop, form, node)
            if first == stop or entries[first].form != form:
                break
            if entries[first].node == node:
                return node
        first = _first_from(entries, first, stop, form + 1, 0)
    return -1


@compiled
def _first_row(triples: np.ndarray, subject: int, relation: int) -> int:
    low, high = 0, len(triples)
    while low < high:
        middle = (low + high) >> 1
        if (triples[middle, 0], triples[middle, 1]) < (subject, relation):
            low = middle + 1
        else:
            high = middle
    return low


@compiled
def _first_from(entries: np.ndarray, low: int, high: int, form: int, node: int) -> int:
    """The first entry at or past this form and node. A key's entries are sorted by the two."""
    while low < high:
        middle = (low + high) >> 1
        if (entries[middle].form, entries[middle].node) < (form, node):
            low = middle + 1
        else:
            high = middle
    return low
