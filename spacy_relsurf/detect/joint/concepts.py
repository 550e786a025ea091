"""Which types and relations of a graph answer to a general notion such as "place" or "size"."""

from collections.abc import Iterable

import numpy as np

from ...graph.model import Graph
from ...lang.lexical import load_words
from ...lang.normalize import fold, name_words, without_bracket
from ...lang.proper_names import place_names
from ...lang.vectors import load_vectors
from ...names.aliases import personal_types

_KINDS = ("date", "money", "duration", "number")
_SURE_COSINE, _BEST_TYPE, _BEST_RELATION = 0.52, 0.28, 0.42
_ALIKE, _AKIN = 0.8, 0.28
_SAMPLE = 300


class Concepts:
    """A concept is a list of nouns. People, places and values are also known by their content."""

    def __init__(self, graph: Graph, lang: str, readable: dict[str, str]) -> None:
        self.schema, self.readable = graph.schema, readable
        self.words, self.vectors = load_words(lang), load_vectors(lang)
        roots = self.schema.root_types
        self.known = {roots[root]: "person" for root in personal_types(graph)}
        degrees = np.bincount(graph.triples[:, 2], minlength=len(graph))
        for root, name in enumerate(roots):
            nodes = np.flatnonzero(graph.node_types == root)
            sample = nodes[np.argsort(-degrees[nodes], kind="stable")[:_SAMPLE]].tolist()
            places = sum(fold(without_bracket(graph.names[n])) in place_names() for n in sample)
            if places > max(len(sample) / 3, 1):  # one may be chance: "Male" is a capital
                self.known[name] = "place"
        self.known |= self.schema.kinds

    def types(self, concept: list[str]) -> dict[str, float]:
        roots = self.schema.root_types
        return self._matching(
            concept, {root: (root, self._words(root)) for root in roots}, _BEST_TYPE
        )

    def relations(self, concept: list[str], *, values_only: bool = False) -> dict[str, float]:
        candidates = {}
        for relation in self.schema.relations:
            words = name_words(self.readable.get(relation.label, relation.name))
            words += self._words(relation.object_type)
            words = [word for word in words if word not in self._words(relation.subject_type)]
            if not values_only or relation.object_type in self.schema.kinds:
                candidates[relation.label] = (self.schema.root(relation.object_type), words)
        return self._matching(concept, candidates, _BEST_RELATION)

    def closest(self, concept: list[str], labels: Iterable[str]) -> list[str]:
        """The one of these relations whose own name is most like the concept, if any is like it."""
        names = {r.label: self.readable.get(r.label, r.name) for r in self.schema.relations}
        kinds = {word for kind in _KINDS for word in self.words.inflections(kind)}
        cosines = [
            (self.vectors.similarity(word, noun), label)
            for label in labels
            for word in name_words(names[label])
            for noun in concept
            if self.vectors and word not in kinds
        ]
        return [label for cosine, label in sorted(cosines)[-1:] if cosine >= _AKIN]

    def _words(self, type_name: str) -> list[str]:
        return name_words(self.readable.get(type_name, type_name))

    def _matching(
        self, concept: list[str], candidates: dict[str, tuple[str, list[str]]], near: float
    ) -> dict[str, float]:
        stems = {self.words.stem(noun) for noun in concept}
        found = {
            name: 1.0
            for name, (root, words) in candidates.items()
            if self.known.get(root) in concept or stems & set(map(self.words.stem, words))
        }
        if self.vectors is None or concept[0] in (*_KINDS, "person"):
            return found
        cosines = {
            name: max((self.vectors.similarity(w, n) for n in concept for w in words), default=0.0)
            for name, (_, words) in candidates.items()
        }
        # Where nothing fits surely, the closest will do if it is close at all.
        least = min(max(max(cosines.values(), default=0.0), near), _SURE_COSINE)
        least = _SURE_COSINE if found else least
        return {name: _ALIKE for name, cosine in cosines.items() if cosine >= least} | found
