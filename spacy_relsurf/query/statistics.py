"""Counts from the graph's arrays, from which the cost of a query is estimated."""

from collections import defaultdict
from functools import cached_property

import numpy as np

from .plan import Range
from .terms import Terms


class Statistics:
    """By schema end: `triples`, the `nodes` that stand there, and a `busy` node's triples."""

    def __init__(self, terms: Terms) -> None:
        self.terms = terms
        self.graph = graph = terms.graph
        _, ends, counts = graph.end_counts
        width = len(terms.end_types)
        triples = np.bincount(ends, counts, width)
        self.triples: list[float] = triples.tolist()
        self.nodes: list[int] = np.bincount(ends, minlength=width).tolist()
        # A path reaches a node in proportion to its degree, so the plain mean is far too low.
        squares = np.bincount(ends, np.square(counts, dtype=np.float64), width)
        self.busy: list[float] = (squares / np.maximum(triples, 1)).tolist()
        types = graph.schema.root_types
        sizes = np.bincount(graph.node_types, minlength=len(types)).tolist()
        self.sizes: dict[str, int] = dict(zip(types, sizes, strict=True))
        places = [(terms.relations[end // 2], end % 2) for end in range(width)]
        found = defaultdict(set)
        for place, type_name in zip(places, terms.end_types, strict=True):
            found[place].add(type_name)
        # Where relations share an IRI, standing at one's end doesn't prove a node's type.
        self.proves_type = [len(found[place]) == 1 for place in places]
        self._covers: dict[str, tuple[list[int], list[int]]] = {}
        self._histograms: dict[int, tuple[np.ndarray, np.ndarray]] = {}

    @cached_property
    def degrees(self) -> np.ndarray:
        offsets, _, counts = self.graph.end_counts
        return np.diff(np.concatenate([[0], np.cumsum(counts)])[offsets]).astype(np.int32)

    def cover(self, type_name: str) -> tuple[list[int], list[int]]:
        """Few ends at which the nodes of a type stand, and the nodes that stand at none of them.

        This is how a query finds all nodes of a type, since a source need not state types.
        """
        if type_name not in self._covers:
            missing = self.graph.node_types == self.graph.schema.root_types.index(type_name)
            ends = [e for e, name in enumerate(self.terms.end_types) if name == type_name]
            chosen = []
            for end in sorted(ends, key=lambda e: -(self.nodes[e] ** 2) / max(self.triples[e], 1)):
                if self.proves_type[end] and missing[nodes := self._at(end)[0]].any():
                    missing[nodes] = False
                    chosen.append(end)
            self._covers[type_name] = chosen, np.flatnonzero(missing).tolist()
        return self._covers[type_name]

    def triples_within(self, end: int, bounds: Range) -> float:
        """About how many triples have a value in the range at this end."""
        if end not in self._histograms:
            nodes, counts = self._at(end)
            order = np.argsort(values := self.graph.values[nodes])
            self._histograms[end] = values[order], np.concatenate([[0], np.cumsum(counts[order])])
        values, totals = self._histograms[end]
        low = -np.inf if bounds.low is None else bounds.low
        high = np.inf if bounds.high is None else bounds.high
        if self.terms.kinds[self.terms.end_types[end]] == "date" and bounds.high is not None:
            high += 9999 if high % 10000 == 0 else 99 if high % 100 == 0 else 0
        inside = totals[values.searchsorted(high, "right")] - totals[values.searchsorted(low)]
        return max(float(inside), 0.0)

    def _at(self, end: int) -> tuple[np.ndarray, np.ndarray]:
        """The nodes at an end, and how many triples each has there."""
        offsets, ends, counts = self.graph.end_counts
        cells = np.flatnonzero(ends == end)
        return offsets.searchsorted(cells, "right") - 1, counts[cells]
