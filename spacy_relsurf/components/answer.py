"""`relsurf_answer`: plans the query for a reading, runs it and attaches the answers."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spacy.tokens import Doc

from ..corrections.readings import picked, readings_of
from ..corrections.taught import Taught
from ..corrections.terms import Rewriting, Terms, spaced_words
from ..detect.data import TrainingData
from ..detect.joint import JointStrategy
from ..detect.joint.reading import Reading
from ..errors import RelsurfError
from ..graph.records import Dataset
from ..lang import load_language
from ..lang.encoder import Encoder
from ..phrasing import Glossary, restate, speak
from ..phrasing.dialogue import decline
from ..planning.answerer import MAX_EARLIER_TURNS, Answerer, Asked, Response, is_plannable
from ..planning.catalog import Catalog
from ..planning.detected import Detected
from ..planning.explaining import explanation, planned_detection, query_data
from ..planning.learned import LANGUAGES, Planner
from ..planning.profile import Profile
from ..planning.search.proposer import READINGS, Proposer
from ..planning.search.relation_behaviour import Traits, find_traits
from ..planning.stages import Staged, alone, in_step
from ..query.algebra import Plan
from ..query.results import Result
from ..storage import State, state_from_disk
from .base import Component
from .enrich import Enricher
from .outputs import register_answer_extensions, slot, write_json

if TYPE_CHECKING:  # training runs no query, so it leaves these and their libraries unloaded
    from ..query.backends import SqlBackend
    from ..query.sparql import SparqlWriter

# From here, the counts of a name's facts tell its likely role, and only the rule search sees them.
_MANY_FACTS = 10_000


class AnswerComponent(Component):
    _dataset: Dataset | None
    _profile: State | None
    _answerer: Answerer | None
    _writer: "SparqlWriter | None"
    _glossary: Glossary | None
    _terms: Terms | None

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
        self.strategy.keep_readings(READINGS)
        self.endpoint, self.timeout, self.limit = endpoint, timeout, limit
        self.min_confidence, self.today = min_confidence, today
        self._encoder: Encoder | None = None
        self._taught = Taught()
        self._hold([], None)
        super().__init__(name, lang, [enricher])

    def register_extensions(self) -> None:
        register_answer_extensions(self.enricher.key)

    @property
    def dataset(self) -> Dataset:
        """The records that questions are answered from."""
        self.require_trained()
        if self._dataset is None:
            from ..graph.views.as_records import dataset_of_graph

            self._dataset = dataset_of_graph(self.graph)
        return self._dataset

    @property
    def backend(self) -> "SqlBackend":
        """What runs plans: the endpoint if one is set, the live database, or else the engine."""
        if self.endpoint not in self._backends:
            self._backends[self.endpoint] = self._open_backend()
        return self._backends[self.endpoint]

    def _open_backend(self) -> "SqlBackend":
        if self.endpoint:
            from ..query.endpoint import Endpoint

            return Endpoint(self.dataset, self.graph, self.endpoint, lang=self.lang)
        if self.dataset.server:
            from ..query.postgres import Postgres

            return Postgres(self.dataset)
        from ..query.engine import Engine

        return Engine(self.dataset)

    def run(self, plan: Plan) -> Result:
        from ..query.currencies import run_by_currency

        return run_by_currency(self.backend, plan, self.limit, self.timeout)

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
                detected = Detected(profile, model.index)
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
    def sparql_writer(self) -> "SparqlWriter":
        if self._writer is None:
            from ..query.sparql import SparqlWriter

            self._writer = SparqlWriter(self.dataset, self.graph, self.lang)
        return self._writer

    def choose(self, transcripts: Iterable[Doc]) -> Doc:
        """Of a recogniser's transcripts, best first, the one that the graph supports best."""
        docs = list(transcripts)
        if not docs:
            raise RelsurfError("There is no transcript to choose from. Pass at least one.")
        supports = [response.support for response in self.predict(docs)]
        return docs[supports.index(max(supports))]

    @property
    def glossary(self) -> Glossary:
        if self._glossary is None:
            model = self.strategy.model(self.enricher.sources)
            roles = {r.label: r.object_type for r in self.graph.schema.relations}
            self._glossary = Glossary(model.readable_names, roles)
        return self._glossary

    def restate(self, plan: Plan) -> str:
        return restate(plan, self.dataset, self.glossary)

    @property
    def corrections(self) -> dict[str, str]:
        """Each term that `define` was given and each confirmed question, with its meaning."""
        return self._taught.listed()

    def define(self, term: str, meaning: str) -> None:
        """From now on, read `term` in any question as the words of `meaning`."""
        self._taught.define(term, meaning)
        self._terms = None

    def confirm(self, doc: Doc, reading: int = 0) -> str:
        """From now on, read an answered Doc's question, and those like it, in this way.

        The readings are the Doc's own, if it has one, and then its alternatives. Gives the one
        confirmed.
        """
        key = self.enricher.key
        others = (doc._.get(f"{key}_query") or {}).get("alternatives", ())
        given = [doc._.get(f"{key}_restatement"), *(other["description"] for other in others)]
        offered = list(filter(None, given))
        if doc._.get(f"{key}_followed"):
            raise RelsurfError("That question leans on earlier ones. Confirm it in full.")
        if not 0 <= reading < len(offered):
            raise RelsurfError(
                f"'{doc.text}' has {len(offered)} readings, and that is not one of them. Say what "
                "it means with a definition instead."
            )
        asked, rewriting = self._asked(doc)
        own = alone(self._own(asked, rewriting))
        pool = (c for response in (own, self._corrected(asked, own)) for c in readings_of(response))
        meant = next((c for c in pool if self.restate(c.plan) == offered[reading]), None)
        if meant is None:
            raise RelsurfError(f"'{doc.text}' is no longer read in that way. Ask it again.")
        self._taught.lessons.add(asked, own, meant, self.restate)
        return offered[reading]

    def forget(self, text: str) -> None:
        """Undo `define` for a term, or `confirm` for a question."""
        self._taught.forget(text)
        self._terms = None

    def keep_corrections(self, folder: Path) -> None:
        """Take over those of the component that is saved there, if one is and can be read."""
        with suppress(RelsurfError, OSError):
            self._taught = Taught.from_state(state_from_disk(folder)["learned"])
            self._terms = None

    def asked(self, doc: Doc) -> Asked:
        """The question, with what the relation detector makes of it and of its earlier turns."""
        return self._asked(doc)[0]

    def _asked(self, doc: Doc) -> tuple[Asked, Rewriting | None]:
        read = partial(self.strategy.readings, sources=self.enricher.sources)
        said = doc.user_data.get(slot(f"{self.enricher.key}_earlier"), ())[-MAX_EARLIER_TURNS:]
        words = (zip(*spaced_words(text), strict=True) for text in filter(is_plannable, said))
        turns = [*(Doc(doc.vocab, list(texts), list(spaces)) for texts, spaces in words), doc]
        assert self.index
        self._terms = self._terms or self._taught.terms(self.index, self.dataset)
        rewriting = self._terms.rewrite(turns, lambda turn: read(turn, count=1)[0])
        *earlier, doc = rewriting.turns if rewriting else turns
        before = [
            (turn.text, read(turn, count=1)[0]) for turn in earlier if is_plannable(turn.text)
        ]
        return Asked(doc.text, read(doc, count=READINGS), _as_date(self.today), before), rewriting

    def decline(self, doc: Doc, sentence: str) -> Doc:
        """Mark a Doc as a turn that asks nothing."""
        self.set_annotations([doc], [Response("unsupported", sentence, Reading([], [], 0.0))])
        doc.user_data[slot(f"{self.enricher.key}_sentence")] = sentence
        return doc

    def _predict(self, docs: Sequence[Doc]) -> list[Response]:
        return in_step(map(self._respond, docs))

    def _respond(self, doc: Doc) -> Staged[Response]:
        asked, rewriting = self._asked(doc)
        response = self._corrected(asked, (yield from self._own(asked, rewriting)))
        if pick := doc.user_data.get(slot(f"{self.enricher.key}_pick")):
            response = picked(response, pick, self.restate)
        return rewriting.restored(response) if rewriting else response

    def _own(self, asked: Asked, rewriting: Rewriting | None) -> Staged[Response]:
        response = yield from self.answerer.respond(asked, self.run, self.min_confidence)
        if rewriting:
            return rewriting.heeded(asked, response, self.answerer, self.run, self.dataset)
        return response

    def _corrected(self, asked: Asked, response: Response) -> Response:
        language = load_language(self.lang)
        return self._taught.lessons.apply(
            asked, response, self.answerer, self.run, self.restate, language
        )

    def _sentence(self, response: Response) -> str:
        if chosen := response.chosen:
            return speak(chosen.plan, chosen.result, self.dataset, self.glossary)
        why = response.status, response.reason, response.phrases
        return decline(*why, self.dataset, self.glossary)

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
            doc.user_data[slot(f"{key}_restatement")] = chosen and self.restate(chosen.plan)
            doc.user_data[slot(f"{key}_sentence")] = self._sentence(response)
            write_json(slot(f"{key}_table"), doc, chosen and chosen.result.table)
            write_json(slot(f"{key}_query"), doc, query_data(response, self.restate, sparql))
            write_json(slot(f"{key}_explanation"), doc, explanation(response, graph))

    def _learn(self, data: TrainingData) -> None:
        self._hold(find_traits(data.graph, self.lang), data.dataset)
        taught = self.strategy.model(self.enricher.sources).learned.entries
        is_informed = len(data.graph.triples) >= _MANY_FACTS or any(
            e.source == "log" for e in taught
        )
        self._trusts_search = data.dataset.is_graph and is_informed
        if self.lang in LANGUAGES:
            self._encoder = Encoder.fetch(data.encoder) if data.encoder else self._encoder
            self._profile_state()

    _update = _learn

    def _hold(self, traits: list[Traits], dataset: Dataset | None) -> None:
        self._traits, self._dataset = traits, dataset
        self._profile = self._answerer = self._writer = None
        self._trusts_search = False
        self._backends: dict[str | None, SqlBackend] = {}
        self._glossary = self._terms = None

    def _to_state(self) -> State:
        return {
            "traits": self._traits,
            "dataset": self.dataset.to_state(),
            "profile": self._profile,
            "trusts_search": self._trusts_search,
            **self._taught.to_state(),
            "encoder": self._encoder and self._encoder.to_state(),
        }

    def _from_state(self, state: State) -> None:
        traits = [Traits(*traits) for traits in state["traits"]]
        self._hold(traits, state["dataset"] and Dataset.from_state(state["dataset"]))
        self._profile, self._trusts_search = state["profile"], state["trusts_search"]
        self._taught = Taught.from_state(state)
        self._encoder = state["encoder"] and Encoder.from_state(state["encoder"])

    def __reduce__(self) -> tuple[Any, ...]:
        make, arguments, attributes = super().__reduce__()
        return make, arguments, attributes | {"_backends": {}, "_answerer": None, "_writer": None}


def _as_date(today: date | str | None) -> date:
    try:
        return date.fromisoformat(str(today)[:10]) if today else date.today()
    except ValueError:
        raise RelsurfError(f"`today` is {today!r}. Write it as 2024-03-09.") from None
