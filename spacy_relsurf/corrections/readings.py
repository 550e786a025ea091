"""Readings that a user has picked, and the questions that they carry over to.

A lesson holds no plan to run. It chooses among what the planner proposes for the question at hand,
so that names, numbers and relative dates are always that question's own.
"""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ..lang import LanguageData
from ..lang.normalize import split_words
from ..planning.answerer import Answerer, Asked, Response, answered
from ..planning.candidates import Candidate
from ..planning.detected import place
from ..planning.options import Trial
from ..planning.search.proposer import Run
from ..planning.stages import alone
from ..query import algebra as a
from ..query.errors import TooCostlyError
from ..query.json_plans import plan_to_json
from ..query.tree import transform

Describe = Callable[[a.Plan], str]

# The cosine from which two wordings count as one.
_ALIKE = 0.8
# The encoder holds opposites to be alike, so wordings must agree in these operators.
_DECISIVE = (
    "not",
    "or",
    "count",
    "sum",
    "mean",
    "most",
    "least",
    "more",
    "less",
    "at_least",
    "at_most",
)


class Lesson(NamedTuple):
    question: str
    wording: str  # the question without its names and numbers
    restatement: str
    shape: str
    instead_of: str  # the shape of the planner's own first choice


def readings_of(response: Response) -> list[Candidate]:
    return [*filter(None, [response.chosen]), *response.alternatives]


def picked(response: Response, restatement: str, describe: Describe) -> Response:
    """The response with that reading as its only one, if it has such a reading."""
    for candidate in readings_of(response):
        if describe(candidate.plan) == restatement:
            found = answered(replace(candidate, doubt=""), (), 1.0)
            return replace(found, followed=response.followed)
    return response


def shape_of(plan: a.Plan) -> str:
    """What stays of a plan when its names, numbers and dates change."""

    def blanked(part: object) -> object:
        match part:
            case a.Value(value) if not isinstance(value, bool):
                return a.Value("")
            case a.In(of, tuple()) | a.Match(of, _, "whole"):
                return a.Compare(of, "=", a.Value(""))
            case a.Match():
                return replace(part, text="")
            case a.Select(limit=int(limit)) if limit > 1:
                return replace(part, limit=2)
        return part

    return json.dumps(plan_to_json(transform(plan, blanked)), sort_keys=True)


def wording_of(asked: Asked) -> str:
    reading = asked.readings[0]
    values = (part for part in reading.parts if part.kind in ("name", "value"))
    hidden = {position for part in values for position in range(part.start, part.end)}
    kept = " ".join(token for i, token in enumerate(reading.tokens) if i not in hidden)
    return " ".join(word for word in split_words(kept) if not word[0].isdigit())


@dataclass
class Lessons:
    learned: list[Lesson] = field(default_factory=list)

    def add(self, asked: Asked, response: Response, meant: Candidate, describe: Describe) -> None:
        """`response` is the planner's own."""
        self.remove(asked.text)
        shapes = (shape_of(candidate.plan) for candidate in (meant, readings_of(response)[0]))
        self.learned.append(Lesson(asked.text, wording_of(asked), describe(meant.plan), *shapes))

    def remove(self, question: str) -> bool:
        before, words = len(self.learned), split_words(question)
        self.learned = [each for each in self.learned if split_words(each.question) != words]
        return len(self.learned) < before

    def apply(
        self,
        asked: Asked,
        response: Response,
        answerer: Answerer,
        run: Run,
        describe: Describe,
        language: LanguageData,
    ) -> Response:
        readings = readings_of(response)
        if not self.learned or response.followed or not readings:
            return response
        words = split_words(asked.text)
        for lesson in self.learned:
            if split_words(lesson.question) == words:
                found = picked(response, lesson.restatement, describe)
                if found.confidence == 1:
                    return found
        own, wording = shape_of(readings[0].plan), wording_of(asked)
        likeness, _, nearest = max(
            (
                (self._likeness(wording, lesson.wording, answerer, language), age, lesson)
                for age, lesson in enumerate(self.learned)
                if own in (lesson.shape, lesson.instead_of)
            ),
            default=(0.0, 0, None),
        )
        if nearest is None or likeness < _ALIKE:
            return response

        def fits(plan: a.Plan) -> bool:
            return shape_of(plan) == nearest.shape

        fitting: Sequence[Candidate] = [each for each in readings if fits(each.plan)]
        if not (fitting := fitting or proposed(asked, fits, answerer, run)):
            return response
        # Namesakes share a shape, and a lesson on other names can't settle them.
        rivals = fitting[1:] if fitting[0].doubt else ()
        return answered(fitting[0], rivals, max(min(likeness, 0.95), response.confidence))

    def _likeness(self, one: str, other: str, answerer: Answerer, language: LanguageData) -> float:
        if one == other:
            return 1.0
        if not answerer.planner or _direction(one, language) != _direction(other, language):
            return 0.0
        embed = answerer.planner.encoder.word_vector
        return float(embed(one) @ embed(other))


def _direction(wording: str, language: LanguageData) -> set[object]:
    padded = f" {wording} "
    found: set[object] = {
        name
        for name in _DECISIVE
        if any(f" {phrase} " in padded for phrase in language.operators.get(name, ()))
    }
    signs = {degree.sign for degree in language.degrees if f" {degree.word} " in padded}
    return {{"most": 1, "least": -1}.get(str(each), each) for each in found} | signs


def proposed(
    asked: Asked, fits: Callable[[a.Plan], bool], answerer: Answerer, run: Run
) -> Sequence[Candidate]:
    """The likeliest of all the network's plans that fits, even one too unlikely to offer."""
    if not (answerer.planner and answerer.detected):
        return []
    try:
        proposals = alone(answerer.weigh(asked, run)).proposals
        plans = (p for p in proposals.listed if isinstance(p.outcome, a.Plan))
        proposals.listed = [p for p in plans if fits(p.outcome)][:1]  # type: ignore[arg-type]
        earlier = [reading for _, reading in reversed(asked.earlier)]
        read = [asked.readings[0], *earlier][: len(proposals.question.turns)]
        placed = [
            p for p in place(proposals.question, read) if not proposals.question.words[p.first].turn
        ]
        options = Trial(proposals, asked.readings[0], placed, answerer.detected, run).options(None)
    except TooCostlyError:
        return []
    return [option.outcome for option in options if isinstance(option.outcome, Candidate)]
