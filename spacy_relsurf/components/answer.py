"""`relsurf_answer`: plans the query for a reading, runs it and attaches the answers."""

from collections.abc import Iterable, Sequence
from datetime import date
from functools import partial
from typing import Any

from spacy.tokens import Doc

from ..answering import MAX_EARLIER_TURNS, Answerer, Asked, Response, is_plannable
from ..detect.data import TrainingData
from ..detect.joint import JointStrategy
from ..errors import RelsurfError
from ..explaining import explanation, planned_detection, query_data
from ..graph.records import Dataset
from ..lang.encoder import Encoder
from ..planning.catalog import Catalog
from ..planning.detected import Detected
from ..planning.learned import LANGUAGES, Planner
from ..planning.profile import Profile
from ..planning.search.proposer import READINGS, Proposer
from ..planning.search.traits import Traits, find_traits
from ..planning.words import Question
from ..query.algebra import Plan
from ..query.backends import SqlBackend
from ..query.engine import Engine
from ..query.results import Result
from ..query.sparql import SparqlWriter
from ..storage import State
from .base import Component
from .enrich import Enricher
from .outputs import register_answer_extensions, slot, write_json


class AnswerComponent(Component):
    _dataset: Dataset | None
    _profile: State | None
    _answerer: Answerer | None
    _writer: SparqlWriter | None

    def __init__(
        self,
        name: str,
        lang: str,
        *,
        enricher: Enricher,
        endpoint: str | None,
        timeout: float,
        limit: int,
        min_confidence: float,
        today: date | str | None,
    ) -> None:
        if not isinstance(enricher.strategy, JointStrategy):
            raise RelsurfError(
                f"'{name}' needs a reading of the whole question, which only the joint strategy "
                f"gives. Set the `strategy` of '{enricher.name}' to joint."
            )
        self.enricher, self.strategy = enricher, enricher.strategy
        self.endpoint, self.timeout, self.limit = endpoint, timeout, limit
        self.min_confidence, self.today = min_confidence, today
        self._encoder: Encoder | None = None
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

    def run(self, plan: Plan) -> Result:
        return self.backend.run(plan, limit=self.limit, timeout=self.timeout)

    @property
    def encoder(self) -> Encoder:
        """A pipeline that was saved without one, in format 1, fetches it at its first question."""
        self._encoder = self._encoder or Encoder.fetch()
        return self._encoder

    @property
    def answerer(self) -> Answerer:
        model = self.strategy.model(self.enricher.sources)
        if self._answerer is None or self._answerer.proposer.model is not model:
            planner = detected = None
            if self.lang in LANGUAGES:
                profile = Profile.from_state(self._profile_state(), self._catalog())
                planner = Planner(profile, self.encoder, self.lang, self.read_options.date_order)
                detected = Detected(profile, self.graph)
            proposer = Proposer(model, self._traits, self.dataset)
            self._answerer = Answerer(proposer, planner, detected, self._trusts_search)
        return self._answerer

    def _catalog(self) -> Catalog:
        model = self.strategy.model(self.enricher.sources)
        return Catalog(self.dataset, getattr(model, "readable_names", None))

    def _profile_state(self) -> State:
        self._profile = self._profile or Profile.build(self._catalog(), self.encoder).to_state()
        return self._profile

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

    def asked(self, doc: Doc) -> Asked:
        """The question, with what the relation detector makes of it and of its earlier turns."""
        read = partial(self.strategy.readings, sources=self.enricher.sources)
        earlier = doc.user_data.get(slot(f"{self.enricher.key}_earlier"), ())
        turns = [
            (text, read(Doc(doc.vocab, [word.text for word in Question(text).words]), count=1)[0])
            for text in filter(is_plannable, earlier[-MAX_EARLIER_TURNS:])
        ]
        return Asked(doc.text, read(doc, count=READINGS), _as_date(self.today), turns)

    def _predict(self, docs: Sequence[Doc]) -> list[Response]:
        return [self.answerer(self.asked(doc), self.run, self.min_confidence) for doc in docs]

    def set_annotations(self, docs: Sequence[Doc], results: Sequence[Response]) -> None:
        key, graph = self.enricher.key, self.graph
        sparql = partial(self.sparql_writer.write, limit=self.limit)
        for doc, response in zip(docs, results, strict=True):
            if chosen := response.chosen:
                weights = doc.user_data.get(slot(f"{key}_weights"), {})
                self.enricher.set_annotations([doc], [planned_detection(chosen, graph, weights)])
            doc.user_data[slot(f"{key}_status")] = response.status
            doc.user_data[slot(f"{key}_reason")] = response.reason
            doc.user_data[slot(f"{key}_confidence")] = response.confidence
            doc.user_data[slot(f"{key}_followed")] = response.followed
            doc.user_data[slot(f"{key}_answers")] = response.answers
            doc.user_data[slot(f"{key}_unknown")] = list(response.phrases)
            write_json(slot(f"{key}_table"), doc, chosen and chosen.result.table)
            write_json(slot(f"{key}_query"), doc, query_data(response, graph, sparql))
            write_json(slot(f"{key}_explanation"), doc, explanation(response, graph))

    def _learn(self, data: TrainingData) -> None:
        self._hold(find_traits(data.graph, self.lang), data.dataset)
        taught = self.strategy.model(self.enricher.sources).learned.entries
        self._trusts_search = data.dataset.is_graph and any(e.source == "log" for e in taught)
        if self.lang in LANGUAGES:
            self._encoder = Encoder.fetch(data.encoder) if data.encoder else self._encoder
            self._profile_state()

    _update = _learn

    def _hold(self, traits: list[Traits], dataset: Dataset | None) -> None:
        self._traits, self._dataset = traits, dataset
        self._profile = self._answerer = self._writer = None
        self._trusts_search = False
        self._backends: dict[str | None, SqlBackend] = {}

    def _to_state(self) -> State:
        return {
            "traits": self._traits,
            "dataset": self.dataset.to_state(),
            "profile": self._profile,
            "trusts_search": self._trusts_search,
            "encoder": self._encoder and self._encoder.to_state(),
        }

    def _from_state(self, state: State) -> None:
        traits = [Traits(*traits) for traits in state["traits"]]
        self._hold(traits, state["dataset"] and Dataset.from_state(state["dataset"]))
        self._profile, self._trusts_search = state["profile"], state["trusts_search"]
        self._encoder = state["encoder"] and Encoder.from_state(state["encoder"])

    def __reduce__(self) -> tuple[Any, ...]:
        make, arguments, attributes = super().__reduce__()
        return make, arguments, attributes | {"_backends": {}, "_answerer": None, "_writer": None}


def _as_date(today: date | str | None) -> date:
    try:
        return date.fromisoformat(str(today)[:10]) if today else date.today()
    except ValueError:
        raise RelsurfError(f"`today` is {today!r}. Write it as 2024-03-09.") from None
