"""From readings to an answer with its status, or to the reason why there is none."""

from dataclasses import dataclass, field, replace

from .detect.joint.reading import Reading
from .detect.joint.tables import MAX_WORDS
from .planning.domain import Domain
from .planning.planner import Planned, plan_reading
from .planning.refusal import Refusal, Status
from .query.backend import Backend
from .query.errors import PlanError, TooCostlyError
from .query.plan import Plan
from .query.result import Result
from .query.sparql import Query

READINGS = 6
_RIVAL, _FALLBACK = 0.7, 3.0  # how far behind the best reading another may be, in nats
_MOST_ALTERNATIVES = 5

Choice = dict[int, tuple[int, ...]]  # by variable, the nodes that its name is taken for


@dataclass
class Response:
    status: Status
    reason: str
    reading: Reading
    phrases: tuple[str, ...] = ()  # unknown names, or words that were not understood
    planned: Planned | None = None
    choice: Choice = field(default_factory=dict)
    query: Query | None = None
    result: Result | None = None
    alternatives: list["Response"] = field(default_factory=list)

    @property
    def answers(self) -> list[str]:
        if not self.result:
            return []
        if self.result.query.plan.root.ranking:
            return self.result.texts
        # What the question itself named is the least news.
        said = {part.text.casefold() for part in self.reading.parts if part.kind == "name"}
        return sorted(self.result.texts, key=lambda text: text.casefold() in said)

    @property
    def support(self) -> tuple[int, float]:
        """How well the graph bears a transcript out, to compare it with others."""
        order = ("out_of_scope", "unsupported", "unknown_name", "no_results")
        level = order.index(self.status) if self.status in order else len(order)
        return level, -sum(part.inexact + part.partial for part in self.reading.parts)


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
            if behind > (_RIVAL if response.query else _FALLBACK) or not _says_as_much(
                reading, best
            ):
                continue
            rival = self._respond(reading)
            seen = [response, *response.alternatives]
            if not rival.query or any(
                r.query and r.query.sparql == rival.query.sparql for r in seen
            ):
                continue
            if not response.query:
                response = rival
            elif rival.answers and set(rival.answers) != set(response.answers):
                response = (
                    _ambiguous(response, rival) if response.answers else _ambiguous(rival, response)
                )
        return response

    def _respond(self, reading: Reading) -> Response:
        try:
            planned = plan_reading(reading, self.domain)
            choices = self._choices(planned)
            response = self._run(planned, choices[0])
            rivals = [self._run(planned, choice) for choice in choices[1 : _MOST_ALTERNATIVES + 1]]
        except Refusal as refusal:
            return Response(refusal.status, refusal.reason, reading, refusal.phrases)
        except PlanError as error:
            return Response("unsupported", str(error), reading)
        if rivals and response.result:
            names = [self._chosen_names(r) for r in (response, *rivals)]
            more = len(choices) - len(names)
            reason = f"Answered for {names[0]}. The name also fits {'; '.join(names[1:])}"
            reason += f", and {more} more." if more else "."
            return replace(response, status="ambiguous", reason=reason, alternatives=rivals)
        return response

    def _choices(self, planned: Planned) -> list[Choice]:
        """The namesakes that the rest of the question leaves, likeliest first."""
        namesakes = planned.namesakes()
        left: Choice = {}
        for variable, nodes in namesakes.items():
            try:
                plan = planned.members(variable, namesakes | left)
                found = {a.node for a in self.backend.run(plan, max_cost=self.max_cost).answers}
            except (PlanError, TooCostlyError):
                found = set(nodes)
            left[variable] = tuple(node for node in nodes if node in found) or nodes[:1]
        first = {variable: nodes[:1] for variable, nodes in left.items()}
        return [first, *(first | {v: (node,)} for v, nodes in left.items() for node in nodes[1:])]

    def _run(self, planned: Planned, choice: Choice) -> Response:
        plan: Plan = planned.plan(choice)
        response = Response("ok", "", planned.reading, (), planned, choice)
        try:
            response.query = self.backend.compile(plan, limit=self.limit)
            response.result = result = self.backend.run(response.query, max_cost=self.max_cost)
        except TooCostlyError as error:
            return replace(response, status="unsupported", reason=str(error))
        if not result.answers:
            return replace(response, status="no_results", reason="The graph holds no such fact.")
        notes = ["Every word was understood."]
        graph = self.domain.graph
        for part in planned.reading.parts:
            if part.kind == "name" and (part.inexact or part.partial):
                notes = [f"Read '{part.text}' as {graph.names[part.nodes[0]]}."]
        if result.truncated:
            notes.append(f"Only the first {self.limit:,} answers are given.")
        return replace(response, reason=" ".join(notes))

    def _chosen_names(self, response: Response) -> str:
        return ", ".join(self.domain.graph.names[nodes[0]] for nodes in response.choice.values())


def _says_as_much(reading: Reading, best: Reading) -> bool:
    """A runner-up may not win by passing over a word that the best reading gave a meaning."""

    def covered(reading: Reading) -> set[int]:
        parts = (p for p in reading.parts if p.kind != "plain" and p.weight > 3)
        return {i for part in parts for i in range(part.start, part.end)}

    return covered(best) <= {i for part in reading.parts for i in range(part.start, part.end)}


def _ambiguous(first: Response, other: Response) -> Response:
    reason = (
        first.reason
        if first.status == "ambiguous"
        else "The question can be read in more than one way."
    )
    return replace(
        first, status="ambiguous", reason=reason, alternatives=[*first.alternatives, other]
    )
