"""The units in which a question may give a relation's plain numbers."""

from collections import Counter

import numpy as np

from ..graph.model import Graph
from ..lang.normalize import name_words
from ..values.amounts import read_value
from ..values.units import SPOKEN_UNITS, UNIT_FAMILIES

_SAMPLE = 200


def unit_sizes(graph: Graph, relation: int) -> dict[str, float]:
    """Each word for a unit, and its size in the unit of the relation's cells or its name."""
    if graph.schema.value_kind(relation) != "number":
        return {}
    rows = np.flatnonzero(graph.triples[:, 1] == relation)[:_SAMPLE]
    values = (read_value(graph.names[node]) for node in graph.triples[rows, 2].tolist())
    written = Counter(value.unit for value in values if value and value.unit.isalpha())
    named = [w for w in name_words(graph.schema.relations[relation].name) if w in SPOKEN_UNITS]
    unit = next(iter([*(unit for unit, _ in written.most_common(1)), *named[::-1]]), "")
    unit = SPOKEN_UNITS.get(unit, unit)
    family = next((sizes for sizes in UNIT_FAMILIES if unit in sizes), None)
    if family is None:
        return {unit: 1.0} if unit else {}
    return {w: family[code] / family[unit] for w, code in SPOKEN_UNITS.items() if code in family}
