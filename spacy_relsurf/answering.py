"""From readings to an answer with its status, or to the reason why there is none."""

from dataclasses import dataclass, field, replace

from .detect.joint.reading import Reading
from .detect.joint.tables import MAX_WORDS
from .planning.building import Choice, Planned
from .planning.domain import Domain
from .planning.planner import plan_reading
from .planning.refusal import Refusal, Status
from .query.backend import Backend
from .query.errors import PlanError, TooCostlyError
from .query.old_sparql import Query
from .query.result import Result

READINGS = 6
# How far behind the best reading another may be, in nats: to be offered beside it, and to stand
# in for it where the schema allows it no plan.
_RIVAL, _FALLBACK = 0.7, 3.0
_TELLING = 3.0
_MOST_ALTERNATIVES = 5
_FAILURES = ("out_of_scope", "unsupported", "unknown_name", "no_results")


@dataclass(frozen=True)
class Response:
    status: Status
    reason: str
    reading: Reading
    phrases: tuple[str, ...] = ()  # unknown names, or words that were not understood
    planned: Planned | None = None
    choice: Choice = field(default_factory=dict)
    query: Query | None = None
    result: Result | None = None
    alternatives: tuple["Response", ...] = ()

    @property
    def answers(self) -> list[str]:
        if self.result is None:
            return []
        if self.result.query.plan.root.ranking:
            return self.result.texts
        # What the question itself named is the least news.
        said = {part.text.casefold() for part in self.reading.parts if part.kind == "name"}
        return sorted(self.result.texts, key=lambda text: text.casefold() in said)

    @property
    def support(self) -> tuple[int, int]:
        """How well the graph bears a transcript out, to compare it with others."""
        level = _FAILURES.index(self.status) if self.status in _FAILURES else len(_FAILURES)
        return level, -sum(part.inexact + part.partial for part in self.reading.parts)

    def beside(self, other: "Response", reason: str = "") -> "Response":
        if not reason and self.status == "ambiguous":
            reason = self.reason
        reason = reason or "The question can be read in more than one way."
        alternatives = (*self.alternatives, other)
        return replace(self, status="ambiguous", reason=reason, alternatives=alternatives)


@dataclass
class Answerer:
    domain: Domain
    backend: Backend
    limit: int
    max_cost: float

    def __call__(self, readings: list[Reading]) -> Response:
        best, *others = readings
        if len(best.tokens) > MAX_WORDS:
            reason = f"The text is over {MAX_WORDS} tokens long. Ask one question at a time."
            return Response("unsupported", reason, best)
        response = self._respond(best)
        for reading in others:
            behind = best.score - reading.score
            lacks_plan = response.status != "out_of_scope" and not response.query
            if behind > (_FALLBACK if lacks_plan else _RIVAL):
                break
            if _says_as_much(reading, best) and (
                behind <= _RIVAL or _places_loose_words(reading, best)
            ):
                rival = self._respond(reading, response)
                if rival.answers or behind <= _RIVAL or not _loose_words(best):
                    response = _weigh(response, rival)
        return response

    def _respond(self, reading: Reading, known: Response | None = None) -> Response:
        """`known` is returned, rather than run again, if the reading comes to the same plan."""
        try:
            planned, *mirrored = plan_reading(reading, self.domain)
            if known and known.query and known.query.plan == planned.plan(known.choice):
                return known
            first, *others = self._choices(planned)
            response = self._run(planned, first)
            for choice in others[:_MOST_ALTERNATIVES] if response.result else []:
                response = response.beside(
                    self._run(planned, choice), self._namesakes(first, others)
                )
            for other in mirrored:
                rival = self._run(other, self._choices(other)[0])
                response = response.beside(rival) if response.answers else response
        except Refusal as refusal:
            return Response(refusal.status, refusal.reason, reading, refusal.phrases)
        except PlanError as error:
            return Response("unsupported", str(error), reading)
        return response

    def _choices(self, planned: Planned) -> list[Choice]:
        """The namesakes that the rest of the question leaves, likeliest first."""
        left = planned.namesakes()
        for variable, nodes in left.items():
            try:
                result = self.backend.run(planned.members(variable, left), max_cost=self.max_cost)
            except (PlanError, TooCostlyError):
                continue
            found = {answer.node for answer in result.answers}
            left[variable] = tuple(node for node in nodes if node in found) or nodes[:1]
        first = {variable: nodes[:1] for variable, nodes in left.items()}
        return [first, *(first | {v: (node,)} for v, nodes in left.items() for node in nodes[1:])]

    def _run(self, planned: Planned, choice: Choice) -> Response:
        response = Response("ok", "", planned.reading, (), planned, choice)
        try:
            query = self.backend.compile(planned.plan(choice), limit=self.limit)
            response = replace(response, query=query)
            result = self.backend.run(query, max_cost=self.max_cost)
        except TooCostlyError as error:
            return replace(response, status="unsupported", reason=str(error))
        names = self.domain.graph.names
        notes = [
            f"Read '{part.text}' as {names[_chosen(part.nodes, choice)[0]]}."
            for part in planned.reading.parts
            if part.kind == "name" and (part.inexact or part.partial)
        ]
        if not result.answers:
            reason = " ".join([*notes, "The graph holds no such fact."])
            return replace(response, status="no_results", reason=reason, result=result)
        notes += [f"Only the first {self.limit:,} answers are given."] * result.truncated
        return replace(response, reason=" ".join(notes) or "Every word was used.", result=result)

    def _namesakes(self, first: Choice, others: list[Choice]) -> str:
        names = self.domain.graph.names
        chosen = ", ".join(names[nodes[0]] for nodes in first.values())
        return f"Answered for {chosen}. The name also fits {len(others):,} more."


def _chosen(nodes: tuple[int, ...], choice: Choice) -> tuple[int, ...]:
    return next((chosen for chosen in choice.values() if chosen[0] in nodes), nodes)


def _weigh(response: Response, rival: Response) -> Response:
    """A close runner-up is offered if it gives other answers, and comes first if it alone does."""
    if rival is response or not rival.query or (rival.planned and rival.planned.draft.idle):
        return response
    if not response.query:
        return rival
    seen = [set(other.answers) for other in (response, *response.alternatives)]
    if not rival.answers or set(rival.answers) in seen:
        return response
    return response.beside(rival) if response.answers else rival.beside(response)


def _says_as_much(reading: Reading, best: Reading) -> bool:
    """A runner-up may not win by passing over a word that the best reading gave a meaning."""
    telling = {i for p in best.parts if p.weight > _TELLING for i in range(p.start, p.end)}
    return telling <= {i for part in reading.parts for i in range(part.start, part.end)}


def _loose_words(reading: Reading) -> set[int]:
    loose = (part for part in reading.parts if part.kind in ("plain", "unknown"))
    return {i for part in loose for i in range(part.start, part.end)}


def _places_loose_words(reading: Reading, best: Reading) -> bool:
    """Whether what the best reading couldn't place is, in this one, an exact and telling name."""
    names = (p for p in reading.parts if p.kind == "name" and not (p.inexact or p.partial))
    return _loose_words(best) <= {
        i for p in names if p.weight > _TELLING for i in range(p.start, p.end)
    }
