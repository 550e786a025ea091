"""Where things go in the page's pictures. The templates draw them."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ..graph.model import Graph
from ..graph.schema import Relation

_PANEL_ROWS = 16
_AXIS_STEPS = (0.01, 0.025, 0.05, 0.1, 0.25)
_AXIS_TICKS = 4


class Edge(NamedTuple):
    number: int  # the relation's position in the schema
    relation: Relation
    facts: int
    width: float


class Target(NamedTuple):
    """A root type, with the relations that lead to it."""

    name: str
    size: int
    is_value: bool
    row: int
    edges: list[Edge]


class Panel(NamedTuple):
    """A subject type and some of its relations, one a row. No two lines cross."""

    name: str
    size: int
    rows: int
    targets: list[Target]


class Chart(NamedTuple):
    """Places run from 0 to 1, rightwards and upwards."""

    points: list[tuple[float, float, str]]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]


def schema_panels(graph: Graph) -> list[Panel]:
    schema = graph.schema
    facts = fact_counts(graph)
    counts = np.bincount(graph.node_types, minlength=len(schema.root_types)).tolist()
    sizes = dict(zip(schema.root_types, counts, strict=True))
    most = math.log(max(facts, default=0) + 2)
    by_subject = defaultdict(list)
    for number, (relation, count) in enumerate(zip(schema.relations, facts, strict=True)):
        width = round(1 + 2 * (math.log(count + 1) / most) ** 2, 1)
        by_subject[relation.subject_type].append(Edge(number, relation, count, width))

    def target(edge: Edge) -> tuple[bool, str]:
        object_type = edge.relation.object_type
        return object_type in schema.kinds, schema.root(object_type)

    panels = []
    for subject, edges in sorted(by_subject.items(), key=lambda pair: -len(pair[1])):
        edges.sort(key=target)
        rows = math.ceil(len(edges) / math.ceil(len(edges) / _PANEL_ROWS))
        for first in range(0, len(edges), rows):
            targets, row = [], 0
            for (is_value, root), group in groupby(edges[first : first + rows], target):
                targets.append(Target(root, sizes[root], is_value, row, list(group)))
                row += len(targets[-1].edges)
            # Only root types are counted.
            panels.append(Panel(subject, sizes.get(subject, 0), row, targets))
    return panels


def fact_counts(graph: Graph) -> list[int]:
    return np.bincount(graph.triples[:, 1], minlength=len(graph.schema.relations)).tolist()


def share_chart(
    points: Sequence[tuple[float, float, str]], x_ticks: list[tuple[float, str]]
) -> Chart:
    """A line of (place, share, note), on an axis that ends at 100% and starts just low enough."""
    lowest = min(share for _, share, _ in points)
    step = next(step for step in _AXIS_STEPS if 1 - _AXIS_TICKS * step <= lowest)
    span = _AXIS_TICKS * step
    return Chart(
        [(x, 1 - (1 - share) / span, note) for x, share, note in points],
        x_ticks,
        [(1 - i / _AXIS_TICKS, f"{100 * (1 - i * step):g}%") for i in range(_AXIS_TICKS + 1)],
    )
