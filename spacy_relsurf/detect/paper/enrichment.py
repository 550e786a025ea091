"""Probabilistic enrichment: the paper's ways to combine evidence (Eq. 7-10)."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Literal

from spacy.tokens import Doc

from ...errors import RelsurfError
from ...graph.schema import name_label
from ...storage import State
from ..data import TrainingData
from ..protocols import Detection, Evidence, Mention, Source, Strategy

Weights = dict[str, float]
Method = Literal["unweighted", "weighted", "highest"]

# The least weight of a detected label. docs/paper.md says how it was chosen.
DELTA = 0.3

_NAME = name_label("")


def unweighted(distributions: Iterable[Weights]) -> Weights:
    """Eq. 7: every label that any source finds possible."""
    return dict.fromkeys(weighted(distributions), 1.0)


def weighted(distributions: Iterable[Weights]) -> Weights:
    """Eq. 8: the most that any source gives each label."""
    merged: Weights = {}
    for distribution in distributions:
        for label, probability in distribution.items():
            if probability > merged.get(label, 0.0):
                merged[label] = probability
    return merged


def highest_weighted(distributions: Iterable[Weights]) -> Weights:
    """Eq. 9: as Eq. 8, from only the likeliest relation of each source."""
    return weighted(map(_likeliest, distributions))


def utterance_weights(word_weights: Iterable[Weights]) -> Weights:
    """Eq. 10: the most that any word gives each label."""
    return weighted(word_weights)


def _likeliest(distribution: Weights) -> Weights:
    """A name gives its relation and its role together, so the two kinds don't compete."""
    best: dict[bool, str] = {}
    for label in sorted(distribution, key=lambda label: (-distribution[label], label)):
        best.setdefault(label.endswith(_NAME), label)
    return {label: distribution[label] for label in best.values()}


METHODS: dict[Method, Callable[[Iterable[Weights]], Weights]] = {
    "unweighted": unweighted,
    "weighted": weighted,
    "highest": highest_weighted,
}


class PaperStrategy(Strategy):
    """Scores each piece of evidence alone. It learns nothing, so it has no state."""

    def __init__(self, method: Method = "highest") -> None:
        if method not in METHODS:
            raise RelsurfError(f"Unknown method {method!r}. Choose from: {', '.join(METHODS)}.")
        self.method = method

    def initialize(self, data: TrainingData, sources: Mapping[str, Source]) -> None:
        pass

    def update(self, data: TrainingData, sources: Mapping[str, Source]) -> None:
        pass

    def __call__(self, docs: Sequence[Doc], sources: Mapping[str, Source]) -> list[Detection]:
        return [
            self.combine([found for source in sources.values() for found in source(doc)])
            for doc in docs
        ]

    def combine(self, evidence: list[Evidence]) -> Detection:
        names = _longest_names(evidence)
        words = [found for found in evidence if not found.kb_id]
        # Each equation ends in a maximum, so spans can be enriched one by one.
        enrich = METHODS[self.method]
        enriched = [found._replace(weights=enrich([found.weights])) for found in names + words]
        mentions = [
            Mention(name.start, name.end, label.removesuffix(_NAME), name.kb_id)
            for name in names
            for label in _likeliest(name.weights)
            if label.endswith(_NAME)
        ]
        return Detection(utterance_weights(found.weights for found in enriched), mentions, enriched)

    def to_state(self) -> State:
        return {}

    def from_state(self, state: State) -> None:
        pass


def _longest_names(evidence: list[Evidence]) -> list[Evidence]:
    """Where names overlap, the longest. In the order of the text."""
    chosen, taken = [], set[int]()
    for found in sorted(evidence, key=lambda found: (found.start - found.end, found.start)):
        if found.kb_id and taken.isdisjoint(range(found.start, found.end)):
            chosen.append(found)
            taken.update(range(found.start, found.end))
    return sorted(chosen, key=lambda found: found.start)
