"""`relsurf_classifier`: the classifier of Algorithm 1, bootstrapped from an enricher's labels."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import spacy
from spacy.tokens import Doc
from thinc.api import Model

from ..detect.data import TrainingData
from ..detect.joint import JointStrategy
from ..detect.paper.bootstrap import BootstrapResult, bootstrap, ngrams
from ..lang.normalize import fold
from ..lang.tokenizing import guarded
from ..storage import State
from .base import Component
from .enrich import Enricher
from .outputs import labels_above, slot

# A sigmoid gives every label some weight. Less than this is left off the Doc.
LEAST_WEIGHT = 0.01

_UNTRAINED = BootstrapResult([], [], np.zeros((0, 0), np.float32), np.zeros(0, np.float32), [])


class Classifier(Component):
    """Replaces the enricher's weights and relations. With no log to learn from, it keeps them."""

    def __init__(
        self, name: str, lang: str, *, enricher: Enricher, threshold: float | None
    ) -> None:
        self.enricher = enricher
        self.threshold = enricher.threshold if threshold is None else threshold
        self._use(_UNTRAINED)
        super().__init__(name, lang, [enricher])

    def _use(self, learned: BootstrapResult) -> None:
        self.learned = learned
        self.model = build_ngram_model(learned)

    def _predict(self, docs: Sequence[Doc]) -> list[dict[str, float] | None]:
        if not self.learned.labels:
            return [None] * len(docs)
        least, known = min(LEAST_WEIGHT, self.threshold), set(self.labels)
        return [
            {
                label: weight
                for label, weight in zip(self.learned.labels, row, strict=True)
                if weight >= least and label in known and len(doc)
            }
            for doc, row in zip(docs, self.model.predict(docs).tolist(), strict=True)
        ]

    def set_annotations(
        self, docs: Sequence[Doc], results: Sequence[dict[str, float] | None]
    ) -> None:
        key = self.enricher.key
        weights_slot, relations_slot = slot(f"{key}_weights"), slot(f"{key}_relations")
        for doc, weights in zip(docs, results, strict=True):
            if weights is not None:
                doc.user_data[weights_slot] = weights
                doc.user_data[relations_slot] = labels_above(weights, self.threshold)

    def _learn(self, data: TrainingData) -> None:
        # That strategy self-trains, and its relations must stay those of its reading.
        if isinstance(self.enricher.strategy, JointStrategy):
            self._use(_UNTRAINED)
            return
        texts = [*data.questions, *(question.text for question in data.labelled)]
        docs = list(guarded(spacy.blank(data.lang)).pipe(texts))
        logged = self.enricher.predict(docs[: len(data.questions)])
        weights = [detection.weights for detection in logged]
        weights += [dict.fromkeys(question.relations, 1.0) for question in data.labelled]
        words = list(map(_words, docs))
        delta = self.enricher.threshold
        self._use(bootstrap(words, weights, delta=delta, seed=data.seed) if docs else _UNTRAINED)

    def _update(self, data: TrainingData) -> None:
        """Its n-grams come from the log, so the graph has nothing to change."""

    def _to_state(self) -> State:
        return self.learned._asdict()

    def _from_state(self, state: State) -> None:
        self._use(BootstrapResult(**state))


def build_ngram_model(learned: BootstrapResult) -> Model[Sequence[Doc], np.ndarray]:
    """Each label's probability, from the word n-grams of a Doc."""
    params: dict[str, Any] = {"W": learned.coefficients, "b": learned.bias}
    return Model(
        "relsurf_ngrams",
        _forward,
        params=params,
        attrs={"rows": {ngram: row for row, ngram in enumerate(learned.ngrams)}},
    )


def _forward(model: Model, docs: Sequence[Doc], is_train: bool) -> tuple[np.ndarray, Callable]:
    rows, coefficients = model.attrs["rows"], np.asarray(model.get_param("W"))
    logits = np.tile(np.asarray(model.get_param("b")), (len(docs), 1))
    for total, doc in zip(logits, docs, strict=True):
        total += coefficients[[rows[n] for n in ngrams(_words(doc)) if n in rows]].sum(axis=0)
    # Boosting fits the model, and a Doc has no gradient.
    return model.ops.sigmoid(logits), lambda gradient: []  # type: ignore[type-var]


def _words(doc: Doc) -> list[str]:
    return [fold(token.text) for token in doc]
