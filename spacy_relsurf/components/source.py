"""`relsurf_gazetteer`, `relsurf_surface` and `relsurf_context`: one source, run as a component."""

from collections.abc import Sequence

from spacy.tokens import Doc, Span, SpanGroup

from ..detect.data import TrainingData
from ..detect.gazetteer import Gazetteer
from ..detect.protocols import Evidence, Source
from ..names.index import NameIndex
from ..storage import State
from .base import Component


class SourceComponent(Component):
    """Writes a span for each piece of evidence, and their weights in the group's `attrs`."""

    def __init__(self, name: str, lang: str, *, source: Source, spans_key: str) -> None:
        self.source = source
        self.spans_key = spans_key
        super().__init__(name, lang)

    @property
    def index(self) -> NameIndex | None:
        return self.source.index if isinstance(self.source, Gazetteer) else None

    def _predict(self, docs: Sequence[Doc]) -> list[list[Evidence]]:
        return [self.source(doc) for doc in docs]

    def set_annotations(self, docs: Sequence[Doc], results: Sequence[list[Evidence]]) -> None:
        for doc, evidence in zip(docs, results, strict=True):
            spans = [
                Span(
                    doc, start, end, max(weights, key=weights.__getitem__, default=""), kb_id=kb_id
                )
                for start, end, weights, kb_id in evidence
            ]
            weights = [dict(item.weights) for item in evidence]
            attrs = {"weights": weights, "graph_id": self.graph_id}
            doc.spans[self.spans_key] = SpanGroup(
                doc, name=self.spans_key, attrs=attrs, spans=spans
            )

    def _learn(self, data: TrainingData) -> None:
        self.source.initialize(data)

    def _update(self, data: TrainingData) -> None:
        self.source.update(data)

    def _to_state(self) -> State:
        return self.source.to_state()

    def _from_state(self, state: State) -> None:
        self.source.from_state(state)


class EarlierSource:
    """Shows an earlier component to a strategy as a source. That component trains and saves it."""

    def __init__(self, component: SourceComponent) -> None:
        self.component = component

    @property
    def source(self) -> Source:
        return self.component.source

    def __call__(self, doc: Doc) -> list[Evidence]:
        """The evidence on the Doc, or fresh evidence where the component has not seen it."""
        spans = doc.spans.get(self.component.spans_key)
        if spans is None or spans.attrs.get("graph_id") != self.component.graph_id:
            return self.source(doc)
        return [
            Evidence(span.start, span.end, weights, span.kb_id_)
            for span, weights in zip(spans, spans.attrs["weights"], strict=True)
        ]

    def initialize(self, data: TrainingData) -> None:
        pass

    def update(self, data: TrainingData) -> None:
        pass

    def to_state(self) -> State:
        return {}

    def from_state(self, state: State) -> None:
        pass
