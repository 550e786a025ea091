"""From a question to an answer with its status, or to the reason why there is none."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import NamedTuple

import numpy as np

from ..detect.joint.reading import Reading
from ..detect.joint.tables import MAX_WORDS
from ..query.errors import TooCostlyError
from .candidates import Candidate
from .confidence import confidences, search_precision
from .detected import Detected, explained, place
from .doubts import declined, doubted, names_by_a_pronoun
from .learned import Planner, Proposals
from .options import Option, Search, Trial
from .refusal import Refusal, Status
from .search.proposer import Proposer, Run
from .signs import signs
from .stages import Staged
from .words import Question

MAX_CHARACTERS, MAX_EARLIER_TURNS = 1000, 4
UNDERSTOOD = "The question was understood."
_FAILURES = ("out_of_scope", "unsupported", "unknown_name", "no_results")
# Another answer this close in confidence makes a question ambiguous.
_RIVAL = 0.1
_WORTH_OFFERING = 0.05


@dataclass(frozen=True)
class Response:
    status: Status
    reason: str
    reading: Reading
    phrases: tuple[str, ...] = ()  # unknown names, or words that were not understood
    chosen: Candidate | None = None
    alternatives: tuple[Candidate, ...] = ()
    confidence: float = 0.0  # that the best answer is right, whether or not it is given
    followed: bool = False  # the question was read in the light of earlier turns

    @property
    def answers(self) -> list[str]:
        return self.chosen.answers if self.chosen else []

    @property
    def support(self) -> tuple[int, int]:
        """How well the data bears a transcript out, to compare it with others."""
        level = _FAILURES.index(self.status) if self.status in _FAILURES else len(_FAILURES)
        inexact = sum(part.inexact + part.partial for part in self.reading.parts)
        return level, -max(inexact, len(self.chosen.notes) if self.chosen else 0)


@dataclass
class Weighed:
    """All that was proposed for a question, with a row of signs for each option."""

    proposals: Proposals
    search: Search
    options: list[Option]
    signs: np.ndarray
    trusts_search: bool


class Asked(NamedTuple):
    text: str
    readings: list[Reading]  # the relation detector's, best first
    today: date
    earlier: Sequence[tuple[str, Reading]] = ()  # the turns before it, oldest first


@dataclass
class Answerer:
    """Without a `planner`, as in a language that it doesn't know, the rule search is alone."""

    proposer: Proposer
    planner: Planner | None
    detected: Detected | None
    trusts_search: bool  # where the two differ

    def respond(self, asked: Asked, run: Run, min_confidence: float) -> Staged[Response]:
        reading = asked.readings[0]
        if len(asked.text) > MAX_CHARACTERS or len(reading.tokens) > MAX_WORDS:
            limits = f"{MAX_WORDS} tokens or {MAX_CHARACTERS:,} characters"
            reason = f"The text is over {limits} long. Ask one question at a time."
            return Response("unsupported", reason, reading)
        try:
            if self.planner is None or not is_plannable(asked.text):
                return self._searched(asked.readings, run, min_confidence)
            weighed = yield from self.weigh(asked, run)
        except TooCostlyError as error:
            return Response("unsupported", str(error), reading)
        response = _decide(weighed, reading, min_confidence)
        return replace(response, followed=bool(weighed.proposals.follows))

    def weigh(self, asked: Asked, run: Run) -> Staged[Weighed]:
        assert self.planner and self.detected
        text, readings, today, earlier = asked
        question = Question(text, [said for said, _ in earlier], self.detected.silenced)
        placed = place(question, [readings[0], *(reading for _, reading in reversed(earlier))])
        question.explained = explained(question, placed)
        cues, names = self.detected.cues(placed), self.detected.names(placed)
        yield
        proposals = yield from self.planner.propose(question, today, cues, names)
        if proposals is None:
            return (yield from self.weigh(asked._replace(earlier=()), run))
        yield
        search = None if earlier else self._search(readings, run)
        yield
        own = [each for each in placed if not question.words[each.first].turn]
        options = Trial(proposals, readings[0], own, self.detected, run).options(search)
        yield
        found = signs(options, proposals, self.planner.profile, search)
        return Weighed(proposals, search, options, found, self.trusts_search)

    def _search(self, readings: list[Reading], run: Run) -> list[Candidate] | Refusal:
        try:
            return self.proposer.propose(readings, run)
        except Refusal as refusal:
            return refusal

    def _searched(self, readings: list[Reading], run: Run, min_confidence: float) -> Response:
        found = self._search(readings, run)
        if isinstance(found, Refusal):
            return _refused(found, readings[0])
        if search_precision() < min_confidence:
            doubt = Refusal("unsupported", "Not sure enough of this reading.")
            return _refused(doubt, readings[0], found, search_precision())
        return answered(found[0], found[1:], search_precision())


def is_plannable(text: str) -> bool:
    if len(text) > MAX_CHARACTERS:
        return False
    words = Question(text).words
    return len(words) <= 2 * MAX_WORDS and any(word.key for word in words)


def _decide(weighed: Weighed, reading: Reading, min_confidence: float) -> Response:
    proposals, search, options = weighed.proposals, weighed.search, weighed.options
    if not (reading.parts or proposals.follows) and isinstance(search, Refusal):
        return _refused(search, reading)  # all its words are grammar, even if some spell a name
    if not options:
        return _refused(declined(proposals, search) or doubted(proposals, None, search), reading)
    if isinstance(search, Refusal) and names_by_a_pronoun(search, options[0]):
        return _refused(search, reading)
    sure = confidences(options, weighed.signs, weighed.trusts_search)
    ranked = sorted(zip(sure, options, strict=True), key=lambda pair: -pair[0])
    (level, best), others = ranked[0], ranked[1:]
    if isinstance(best.outcome, Candidate) and level >= min_confidence:
        rivals = list(search[1:]) if best.searched and isinstance(search, list) else []
        close = (o for p, o in others if p >= level - _RIVAL and _contradicts(o, best))
        rivals += [o.outcome for o in close if isinstance(o.outcome, Candidate)]
        chosen = best.shown or best.outcome
        return answered(chosen, [r for r in rivals if r.answers != chosen.answers], level)
    refusal = declined(proposals, search)
    for option in (best, options[0]):
        if refusal is None and isinstance(option.outcome, Refusal):
            refusal = option.outcome
    if refusal:
        return _refused(refusal, reading)
    offered = [o.shown or o.outcome for p, o in ranked if p >= _WORTH_OFFERING]
    if offered and best.shown and isinstance(search, list):
        offered[1:1] = search[1:]  # its namesakes
    refusal = doubted(proposals, best.proposal, search)
    return _refused(refusal, reading, [o for o in offered if isinstance(o, Candidate)], level)


def _contradicts(option: Option, best: Option) -> bool:
    return bool(option.cells) and not (option.cells <= best.cells or best.cells <= option.cells)


def _refused(
    refusal: Refusal, reading: Reading, offered: Sequence[Candidate] = (), level: float = 0.0
) -> Response:
    if refusal.status == "unsupported" and offered and (flaw := offered[0].result.flaw):
        return Response("unsupported", flaw, reading)
    offered = [c for c in offered if refusal.status == "unsupported" and not c.result.flaw]
    status, reason, phrases = refusal.status, refusal.reason, refusal.phrases
    return Response(status, reason, reading, phrases, None, tuple(offered), level)


def answered(chosen: Candidate, others: Sequence[Candidate], level: float) -> Response:
    if chosen.result.flaw:
        return Response("unsupported", chosen.result.flaw, chosen.reading)
    others = [other for other in others if not other.result.flaw]
    result, is_ambiguous = chosen.result, bool(others or chosen.doubt)
    status: Status = "ambiguous" if is_ambiguous else "ok" if chosen.answers else "no_results"
    notes = [*chosen.notes, *result.notes]
    if is_ambiguous:
        notes.append(chosen.doubt or "The question can be read in more than one way.")
    elif not chosen.answers:
        notes.append("The data holds no such fact.")
    if result.truncated:
        notes.append(f"Only the first {len(result.rows):,} rows are given.")
    reason = " ".join(notes) or UNDERSTOOD
    return Response(status, reason, chosen.reading, (), chosen, tuple(others), level)
