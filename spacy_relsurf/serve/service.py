"""A loaded pipeline that many threads can ask, and its replacement when its folder changes."""

import logging
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from spacy.language import Language

from ..components.outputs import doc_to_row
from ..conversation import Conversation
from ..phrasing.naming import Naming
from ..pipelines.folders import find_answerer
from ..pipelines.streaming import MAX_KEPT_WORDS
from ..query.algebra import Plan
from ..query.results import Result
from ..storage import STATE_FILE
from .messages import Alternative, Batch, Overview, Question, Reply
from .overview import Completer, describe_tables, find_examples

_SURE, _SHOWN_ANSWERS = 0.7, 5

logger = logging.getLogger(__name__)


class Service:
    """One thread plans at a time, and lets the next one in while its query runs.

    It takes the pipeline over: nothing else should call that.
    """

    def __init__(self, nlp: Language, title: str, component: str | None = None) -> None:
        self.nlp, self._component = nlp, component
        self._answerer = answerer = find_answerer(nlp, component)
        self._key, self._turn, run = answerer.enricher.key, threading.Lock(), answerer.run

        def run_aside(plan: Plan) -> Result:
            self._turn.release()
            try:
                return run(plan)
            finally:
                self._turn.acquire()

        answerer.run = run_aside  # type: ignore[method-assign]
        naming = Naming(answerer.dataset, answerer.glossary)
        self.complete = Completer(naming)
        examples = find_examples(naming, self._sure_restatement)
        self.overview = Overview(title=title, tables=describe_tables(naming), examples=examples)

    def ask(self, question: Question) -> Reply:
        state = question.context.model_dump() if question.context else None
        conversation = Conversation(self.nlp, state, component=self._component)
        with self._turn:
            if question.text is None:
                doc = conversation.pick(question.pick or 0)
            else:
                doc = conversation.ask(question.text)
        names = "status", "reason", "sentence", "restatement", "confidence", "answers", "table"
        found = {name: doc._.get(f"{self._key}_{name}") for name in names}
        query = doc._.get(f"{self._key}_query") or {}
        picks = {reading: place for place, reading in enumerate(conversation.readings)}
        alternatives = [
            Alternative(
                description=other["description"],
                answers=other["answers"][:_SHOWN_ANSWERS],
                pick=picks.get(other["description"]),
            )
            for other in query.pop("alternatives", ())
        ]
        found |= {"query": query if query.get("plan") else None, "context": conversation.state}
        return Reply(text=doc.text, alternatives=alternatives, **found)

    def parse(self, batch: Batch) -> list[dict[str, Any]]:
        left_out, rows = [] if batch.answer else [self._answerer.name], []
        for text in batch.texts:
            with self._turn:
                rows.append(doc_to_row(self.nlp(text, disable=left_out), self._key))
        return rows

    def _sure_restatement(self, text: str) -> str | None:
        reply = self.ask(Question(text=text))
        return reply.restatement if reply.status == "ok" and reply.confidence >= _SURE else None


class Reloader:
    """Holds the service. A new one is made ready aside, and a request keeps the one it began on."""

    def __init__(self, load: Callable[[], Service], folder: Path | None) -> None:
        self._load, self._folder = load, folder
        self._stamp = self._read_stamp()
        self.service = load()

    def watch(self, stop: threading.Event, seconds: float = 1.0) -> None:
        while not stop.wait(seconds):
            stamp = self._read_stamp()
            # spaCy keeps every word that it sees, so a long run needs a fresh start too.
            is_full = len(self.service.nlp.vocab) > MAX_KEPT_WORDS
            if stamp and (stamp != self._stamp or is_full):
                self._reload(stamp)

    def _reload(self, stamp: object) -> None:
        try:
            service = self._load()
        except Exception as error:  # whatever is wrong with the new one, the old one still works
            logger.error("Kept the pipeline that was running, as the new one failed: %s", error)
            service = None
        if self._read_stamp() == stamp:  # or else it was read while it was being written
            self._stamp = stamp
            if service:
                self.service = service
                logger.info("Loaded %s again.", self._folder)

    def _read_stamp(self) -> object:
        """None while the folder is being swapped."""
        if not self._folder:
            return None
        try:
            files = [self._folder / "meta.json", *sorted(self._folder.glob(f"*/{STATE_FILE}"))]
            return [(stat.st_ino, stat.st_mtime_ns) for stat in map(Path.stat, files)]
        except OSError:
            return None
