"""`relsurf_answer`: plans the query for a reading, runs it and attaches the answers."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from spacy.tokens import Doc

from ..answering import Response, respond
from ..detect.data import TrainingData
from ..detect.joint import JointStrategy
from ..errors import RelsurfError
from ..explaining import explanation, planned_detection, query_data
from ..graph.records import Dataset
from ..planning.search.proposer import READINGS, Proposer
from ..planning.search.traits import Traits, find_traits
from ..query.backends import SqlBackend
from ..query.engine import Engine
from ..query.sparql import SparqlWriter
from ..storage import State
from .base import Component
from .enrich import Enricher
from .outputs import register_answer_extensions, slot, write_json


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
    ) -> None:
        if not isinstance(enricher.strategy, JointStrategy):
            raise RelsurfError(
                f"'{name}' needs a reading of the whole question, which only the joint strategy "
                f"gives. Set the `strategy` of '{enricher.name}' to joint."
            )
        self.enricher, self.strategy = enricher, enricher.strategy
        self.endpoint, self.timeout, self.limit = endpoint, timeout, limit
        self._hold([], None)
        super().__init__(name, lang, [enricher])

    def register_extensions(self) -> None:
        register_answer_extensions(self.enricher.key)

    @property
    def dataset(self) -> Dataset:
        """The records that questions are answered from."""
        self.require_trained()
        if self._dataset is None:
            from ..graph.of_graph import dataset_of_graph

            self._dataset = dataset_of_graph(self.graph)
        return self._dataset

    @property
    def backend(self) -> SqlBackend:
        """What runs plans: the endpoint if one is set, the live database, or else the engine."""
        if self.endpoint not in self._backends:
            self._backends[self.endpoint] = self._open_backend()
        return self._backends[self.endpoint]

    def _open_backend(self) -> SqlBackend:
        if self.endpoint:
            from ..query.endpoint import Endpoint

            return Endpoint(self.dataset, self.graph, self.endpoint, lang=self.lang)
        if self.dataset.server:
            from ..query.postgres import Postgres

            return Postgres(self.dataset)
        return Engine(self.dataset)

    @property
    def proposer(self) -> Proposer:
        model = self.strategy.model(self.enricher.sources)
        if self._proposer is None or self._proposer.model is not model:
            self._proposer = Proposer(model, self._traits, self.dataset)
        return self._proposer

    @property
    def sparql_writer(self) -> SparqlWriter:
        if self._writer is None:
            self._writer = SparqlWriter(self.dataset, self.graph, self.lang)
        return self._writer

    def choose(self, transcripts: Iterable[Doc]) -> Doc:
        """Of a recogniser's transcripts, best first, the one that the graph supports best."""
        docs = list(transcripts)
        if not docs:
            raise RelsurfError("There is no transcript to choose from. Pass at least one.")
        supports = [response.support for response in self.predict(docs)]
        return docs[supports.index(max(supports))]

    def _predict(self, docs: Sequence[Doc]) -> list[Response]:
        proposer, sources = self.proposer, self.enricher.sources
        run = partial(self.backend.run, limit=self.limit, timeout=self.timeout)
        return [
            respond(self.strategy.readings(doc, sources, READINGS), proposer, run) for doc in docs
        ]

    def set_annotations(self, docs: Sequence[Doc], results: Sequence[Response]) -> None:
        key, graph = self.enricher.key, self.graph
        sparql = partial(self.sparql_writer.write, limit=self.limit)
        for doc, response in zip(docs, results, strict=True):
            if chosen := response.chosen:
                weights = doc.user_data.get(slot(f"{key}_weights"), {})
                self.enricher.set_annotations([doc], [planned_detection(chosen, graph, weights)])
            doc.user_data[slot(f"{key}_status")] = response.status
            doc.user_data[slot(f"{key}_reason")] = response.reason
            doc.user_data[slot(f"{key}_answers")] = response.answers
            doc.user_data[slot(f"{key}_unknown")] = list(response.phrases)
            write_json(slot(f"{key}_table"), doc, chosen and chosen.result.table)
            write_json(slot(f"{key}_query"), doc, query_data(response, graph, sparql))
            write_json(slot(f"{key}_explanation"), doc, explanation(response, graph))

    def _learn(self, data: TrainingData) -> None:
        self._hold(find_traits(data.graph, self.lang), data.dataset)

    _update = _learn

    def _hold(self, traits: list[Traits], dataset: Dataset | None) -> None:
        self._traits, self._dataset = traits, dataset
        self._backends: dict[str | None, SqlBackend] = {}
        self._proposer: Proposer | None = None
        self._writer: SparqlWriter | None = None

    def _to_state(self) -> State:
        return {"traits": self._traits, "dataset": self.dataset.to_state()}

    def _from_state(self, state: State) -> None:
        traits = [Traits(*traits) for traits in state["traits"]]
        self._hold(traits, state["dataset"] and Dataset.from_state(state["dataset"]))

    def __reduce__(self) -> tuple[Any, ...]:
        make, arguments, attributes = super().__reduce__()
        return make, arguments, attributes | {"_backends": {}, "_proposer": None, "_writer": None}
