"""How each relation behaves, in the data and in speech. Found once, in training."""

import unicodedata
from typing import Any, NamedTuple

import numpy as np

from ...graph.model import Graph
from ...lang import load_language
from ...lang.normalize import fold
from ...names.units import unit_sizes

_MOSTLY, _FEW = 0.9, 1000


class Traits(NamedTuple):
    subject_acts: bool  # "A mentored B", as against "A mentor B" and "A mentored_by B"
    is_symmetric: bool
    is_single: bool  # no subject has two objects
    yes: list[int]  # the nodes for yes, where all its values are yes or no
    none: list[int]  # those that say that there is no object
    currency: str
    units: dict[str, float]


def find_traits(graph: Graph, lang: str) -> list[Traits]:
    from ...lang.lexical import load_words

    syntax, found = load_language(lang).syntax, []
    for number, relation in enumerate(graph.schema.relations):
        subjects, objects = graph.triples[graph.triples[:, 1] == number][:, ::2].T.astype(np.int64)
        distinct = np.unique(objects)
        sample = distinct[:50].tolist()
        yes, no = (
            [node for node in sample if fold(graph.names[node]) in syntax.get(word, [])]
            for word in ("yes", "no")
        )
        if len(yes) + len(no) < len(distinct):
            yes = []
        loops = graph.schema.end_roots[2 * number] == graph.schema.end_roots[2 * number + 1]
        mirrored: Any = np.isin(objects << 32 | subjects, subjects << 32 | objects) if loops else []
        comparable = distinct[np.isfinite(graph.values[distinct])][:1].tolist()
        written = "".join(graph.names[node] for node in comparable)
        found.append(
            Traits(
                load_words(lang).names_an_act(relation.name),
                bool(len(mirrored) and np.mean(mirrored) > _MOSTLY),
                bool(np.diff(subjects).all()),
                yes,
                [
                    node
                    for node in distinct[:_FEW].tolist()
                    if fold(graph.names[node]) in syntax.get("none", [])
                ],
                "".join(sign for sign in written if unicodedata.category(sign) == "Sc"),
                unit_sizes(graph, number),
            )
        )
    return found
