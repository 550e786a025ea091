"""`relsurf_enrich`: combines the sources' evidence into relations and mentions."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from spacy.tokens import Doc, Span, SpanGroup
from spacy.training import Example

from ..detect.data import TrainingData
from ..detect.gazetteer import Gazetteer
from ..detect.protocols import Detection, Source, Strategy
from ..errors import RelsurfError
from ..names.index import NameIndex
from ..storage import State
from .base import Component
from .outputs import labels_above, register_extensions, slot
from .source import EarlierSource


class Enricher(Component):
    max_batch = 24  # so few Docs stay in the processor's cache, and set off no collection

    def __init__(
        self,
        name: str,
        lang: str,
        *,
        strategy: Strategy,
        sources: Mapping[str, Source],
        threshold: float,
        key: str,
        scorer: Callable | None,
    ) -> None:
        self.strategy = strategy
        self.sources = dict(sources)
        self.threshold = threshold
        self.key = key
        self.scorer = scorer
        self._slots = [slot(f"{key}_{part}") for part in ("weights", "relations", "evidence")]
        earlier = [s.component for s in sources.values() if isinstance(s, EarlierSource)]
        super().__init__(name, lang, earlier)

    def register_extensions(self) -> None:
        register_extensions(self.key)

    @property
    def index(self) -> NameIndex | None:
        for source in self.sources.values():
            if isinstance(source, Gazetteer):
                return source.index
        return super().index

    def _predict(self, docs: Sequence[Doc]) -> list[Detection]:
        return self.strategy(docs, self.sources)

    def set_annotations(self, docs: Sequence[Doc], results: Sequence[Detection]) -> None:
        key, threshold = self.key, self.threshold
        weights_slot, relations_slot, evidence_slot = self._slots
        for doc, (weights, mentions, evidence) in zip(docs, results, strict=True):
            user_data = doc.user_data
            user_data[weights_slot] = weights
            user_data[relations_slot] = labels_above(weights, threshold)
            user_data[evidence_slot] = list(map(tuple, evidence))
            spans = [Span(doc, start, end, role, kb_id=id_) for start, end, role, id_ in mentions]
            # `doc.spans[key] = ...` would check the group again, in Python.
            doc.spans.data[key] = SpanGroup(doc, name=key, spans=spans)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        return self.scorer(examples, key=self.key) if self.scorer else {}

    def _learn(self, data: TrainingData) -> None:
        for source in self.sources.values():
            source.initialize(data)
        self.strategy.initialize(data, self.sources)

    def _update(self, data: TrainingData) -> None:
        for source in self.sources.values():
            source.update(data)
        self.strategy.update(data, self.sources)

    def _to_state(self) -> State:
        sources = {name: source.to_state() for name, source in self.sources.items()}
        return {"sources": sources, "strategy": self.strategy.to_state()}

    def _from_state(self, state: State) -> None:
        if missing := self.sources.keys() - state["sources"].keys():
            raise RelsurfError(
                f"'{self.name}' was saved without the source '{min(missing)}'. Set its `sources` "
                f"to {list(state['sources'])}, or train it again."
            )
        for name, source in self.sources.items():
            source.from_state(state["sources"][name])
        self.strategy.from_state(state["strategy"])
