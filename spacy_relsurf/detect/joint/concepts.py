"""Which types and relations of a graph answer to a general notion such as "place" or "size"."""

import numpy as np

from ...graph.model import Graph
from ...lang.lexical import load_words, place_names
from ...lang.vectors import load_vectors
from ...names.aliases import personal_types
from ...normalize import fold, name_words, without_bracket

_KINDS = ("date", "money", "duration", "number")
_SURE_COSINE, _BEST_COSINE = 0.42, 0.29
_ALIKE = 0.8
_SAMPLE = 300


class Concepts:
    """A concept is a list of nouns. People, places and values are also known by their content."""

    def __init__(self, graph: Graph, lang: str) -> None:
        self.schema = graph.schema
        self.words, self.vectors = load_words(lang), load_vectors(lang)
        roots = self.schema.root_types
        self.known = {roots[root]: "person" for root in personal_types(graph)}
        degrees = np.bincount(graph.triples[:, 2], minlength=len(graph))
        for root, name in enumerate(roots):
            nodes = np.flatnonzero(graph.node_types == root)
            sample = nodes[np.argsort(-degrees[nodes], kind="stable")[:_SAMPLE]].tolist()
            places = sum(fold(without_bracket(graph.names[n])) in place_names() for n in sample)
            if places > len(sample) / 3:
                self.known[name] = "place"
        self.known |= self.schema.kinds

    def types(self, concept: list[str]) -> dict[str, float]:
        roots = self.schema.root_types
        return self._matching(concept, {root: (root, name_words(root)) for root in roots})

    def relations(self, concept: list[str], *, values_only: bool = False) -> dict[str, float]:
        candidates = {}
        for relation in self.schema.relations:
            words = name_words(relation.name) + name_words(relation.object_type)
            words = [word for word in words if word not in name_words(relation.subject_type)]
            if not values_only or relation.object_type in self.schema.kinds:
                candidates[relation.label] = (self.schema.root(relation.object_type), words)
        return self._matching(concept, candidates)

    def _matching(
        self, concept: list[str], candidates: dict[str, tuple[str, list[str]]]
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
            name: max((self.vectors.similarity(n, w) for n in concept for w in words), default=0.0)
            for name, (_, words) in candidates.items()
        }
        # Where nothing fits surely, the closest will do if it is close at all.
        least = min(max(max(cosines.values(), default=0.0), _BEST_COSINE), _SURE_COSINE)
        least = _SURE_COSINE if found else least
        return {name: _ALIKE for name, cosine in cosines.items() if cosine >= least} | found
