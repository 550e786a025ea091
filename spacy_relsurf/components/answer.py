"""`relsurf_answer`: plans the query for a reading, runs it and attaches the answers."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Self

from spacy.tokens import Doc

from ..answering import READINGS, Answerer, Response
from ..detect.data import TrainingData
from ..detect.joint import JointStrategy
from ..errors import RelsurfError
from ..explaining import explanation, planned_detection, query_data
from ..planning.domain import Domain
from ..planning.traits import Traits, find_traits
from ..query.backend import Backend
from ..query.store import Store
from ..storage import State
from .base import Component
from .enrich import Enricher
from .outputs import register_answer_extensions, slot, write_json

_STORE_FOLDER = "store"


class AnswerComponent(Component):
    def __init__(
        self,
        name: str,
        lang: str,
        *,
        enricher: Enricher,
        endpoint: str | None,
        timeout: float,
        limit: int,
        max_cost: float,
    ) -> None:
        if not isinstance(enricher.strategy, JointStrategy):
            raise RelsurfError(
                f"'{name}' needs a reading of the whole question, which only the joint strategy "
                f"gives. Set the `strategy` of '{enricher.name}' to joint."
            )
        self.enricher, self.strategy = enricher, enricher.strategy
        self.endpoint, self.timeout, self.limit, self.max_cost = endpoint, timeout, limit, max_cost
        self._traits: list[Traits] = []
        self._folder: Path | None = None
        self._answerer: Answerer | None = None
        super().__init__(name, lang, [enricher])

    def register_extensions(self) -> None:
        register_answer_extensions(self.enricher.key)

    @property
    def answerer(self) -> Answerer:
        self.require_trained()
        model = self.strategy.model(self.enricher.sources)
        if self._answerer is None or self._answerer.domain.model is not model:
            domain = Domain(model, self._traits)
            self._answerer = Answerer(domain, self._backend(), self.limit, self.max_cost)
        return self._answerer

    def _backend(self) -> Backend:
        if self.endpoint is None:
            return Store(self.graph, self._folder, self.lang)
        from ..query.endpoint import Endpoint

        return Endpoint(self.graph, self.endpoint, timeout=self.timeout, lang=self.lang)

    def choose(self, transcripts: Iterable[Doc]) -> Doc:
        """Of a recogniser's transcripts, best first, the one that the graph supports best."""
        docs = list(transcripts)
        if not docs:
            raise RelsurfError("There is no transcript to choose from. Pass at least one.")
        supports = [response.support for response in self.predict(docs)]
        return docs[supports.index(max(supports))]

    def _predict(self, docs: Sequence[Doc]) -> list[Response]:
        answerer, sources = self.answerer, self.enricher.sources
        return [answerer(self.strategy.readings(doc, sources, READINGS)) for doc in docs]

    def set_annotations(self, docs: Sequence[Doc], results: Sequence[Response]) -> None:
        key, graph = self.enricher.key, self.graph
        for doc, response in zip(docs, results, strict=True):
            if response.planned:
                weights = doc.user_data.get(slot(f"{key}_weights"), {})
                self.enricher.set_annotations([doc], [planned_detection(response, weights)])
            doc.user_data[slot(f"{key}_status")] = response.status
            doc.user_data[slot(f"{key}_reason")] = response.reason
            doc.user_data[slot(f"{key}_answers")] = response.answers
            doc.user_data[slot(f"{key}_unknown")] = list(response.phrases)
            write_json(slot(f"{key}_query"), doc, query_data(response, graph))
            write_json(slot(f"{key}_explanation"), doc, explanation(response, graph))

    def _learn(self, data: TrainingData) -> None:
        self._traits = find_traits(data.graph, self.lang)
        self._folder = self._answerer = None

    _update = _learn

    def _to_state(self) -> State:
        return {"traits": self._traits}

    def _from_state(self, state: State) -> None:
        self._traits = [Traits(*traits) for traits in state["traits"]]
        self._folder = self._answerer = None

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        super().to_disk(path)
        if self.endpoint is None and _STORE_FOLDER not in exclude:
            folder = Path(path, _STORE_FOLDER).absolute()
            backend = self._answerer.backend if self._answerer else self._backend()
            assert isinstance(backend, Store)
            backend.save(folder)
            self._folder, self._answerer = folder, None

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        super().from_disk(path)
        self._folder = Path(path, _STORE_FOLDER).absolute()
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        make, arguments, attributes = super().__reduce__()
        return make, arguments, attributes | {"_answerer": None}
