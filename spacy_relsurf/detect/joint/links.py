"""Compiled: names that the graph links to the question's likeliest subject."""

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
    for i in range(lattice.sizes[N_EDGES]):
        edge = edges[i]
        is_apart = edge.stop <= subject.first or edge.first >= subject.stop
        if edge.kind == NAME and edge.bit and is_apart and edge.gain < _SURE_NAME:
            node = _linked_node(tables, subject.node, edge.role, edge.source)
            if node >= 0:
                edge.node = node
                edge.gain, edge.score = (
                    edge.gain + tables.costs.linked,
                    edge.score + tables.costs.linked,
                )


@compiled
def _linked_node(tables: Tables, subject: int, relation: int, key: int) -> int:
    """One of the key's nodes that the relation leads to from the subject, or -1."""
    triples, low, high = tables.triples, 0, len(tables.triples)
    while low < high:
        middle = (low + high) >> 1
        row = triples[middle]
        if row[0] < subject or (row[0] == subject and row[1] < relation):
            low = middle + 1
        else:
            high = middle
    while high < len(triples) and triples[high, 0] == subject and triples[high, 1] == relation:
        high += 1
    if low < high:
        for entry in range(tables.entry_offsets[key], tables.entry_offsets[key + 1]):
            node = tables.entries[entry].node
            if triples[low, 2] <= node <= triples[high - 1, 2]:
                for i in range(low, min(high, low + 64)):
                    if triples[i, 2] == node:
                        return int(node)
    return -1
