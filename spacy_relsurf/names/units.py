"""The units in which a question may give a relation's plain numbers."""

from collections import Counter

import numpy as np

from ..graph.model import Graph
from ..lang import load_language
from ..lang.normalize import name_words
from ..values.amounts import read_value
from ..values.units import UNIT_FAMILIES

_SAMPLE = 200


def unit_sizes(graph: Graph, relation: int, lang: str) -> dict[str, float]:
    """Each word for a unit, and its size in the unit of the relation's cells or its name."""
    if graph.schema.value_kind(relation) != "number":
        return {}
    language = load_language(lang)
    codes = {word: code for code, words in language.units.items() for word in [code, *words]}
    rows = np.flatnonzero(graph.triples[:, 1] == relation)[:_SAMPLE]
    values = (read_value(graph.names[node]) for node in graph.triples[rows, 2].tolist())
    written = Counter(value.unit for value in values if value and value.unit.isalpha())
    named = [word for word in name_words(graph.schema.relations[relation].name) if word in codes]
    unit = next(iter([*(unit for unit, _ in written.most_common(1)), *named[::-1]]), "")
    unit = codes.get(unit, unit)
    family = next((sizes for sizes in UNIT_FAMILIES if unit in sizes), {unit: 1.0} if unit else {})
    sizes = {word: family[code] for word, code in codes.items() if code in family}
    return {word: size / family[unit] for word, size in (sizes or family).items()}
