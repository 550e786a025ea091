"""From a question's readings to the plans worth offering, which the data helps to choose."""

from collections.abc import Callable
from dataclasses import replace

from ...detect.joint.model import Model
from ...detect.joint.reading import Reading
from ...graph.records import Dataset
from ...graph.schema import name_label
from ...query.algebra import Plan
from ...query.errors import PlanError
from ...query.results import Result
from ..candidates import Candidate, Name
from ..refusal import Refusal
from .building import Choice, Planned
from .cheapest import plan_reading
from .domain import Domain
from .places import Places
from .relation_behaviour import Traits
from .selection import Row, Selector
from .translation import translate

READINGS = 6
# How far behind the best reading another may be, in nats: to be offered beside it, and to stand
# in for it where the schema allows it no plan.
_RIVAL, _FALLBACK = 0.7, 3.0
_TELLING = 3.0
_MOST_NAMESAKES = 5

Run = Callable[[Plan], Result]


class Proposer:
    def __init__(self, model: Model, traits: list[Traits], dataset: Dataset) -> None:
        self.model = model
        self._domain = Domain(model, traits)
        self._places = Places(dataset, self._domain.graph)

    def propose(self, readings: list[Reading], run: Run) -> list[Candidate]:
        """The likeliest plan, then any for namesakes and close readings. Or raises `Refusal`.

        `readings` come best first. `run` is called at most once for a plan.
        """
        best, *others = readings
        results: dict[Plan, Result] = {}

        def run_once(plan: Plan) -> Result:
            return results.get(plan) or results.setdefault(plan, run(plan))

        found: list[Candidate] = []
        refusal = None
        try:
            found = self._candidates(best, run_once)
        except Refusal as error:
            refusal = error
        for reading in others:
            behind = best.score - reading.score
            lacks_plan = not found and refusal and refusal.status != "out_of_scope"
            if behind > (_FALLBACK if lacks_plan else _RIVAL):
                break
            if not _says_as_much(reading, best):
                continue
            if behind <= _RIVAL or _places_loose_words(reading, best):
                rivals = self._rivals(reading, run_once)
                if rivals and (rivals[0].answers or behind <= _RIVAL or not _loose_words(best)):
                    found = _weigh(found, rivals)
        if refusal and not found:
            raise refusal
        return found

    def _rivals(self, reading: Reading, run: Run) -> list[Candidate]:
        try:
            return self._candidates(reading, run, is_rival=True)
        except Refusal:
            return []

    def _candidates(self, reading: Reading, run: Run, is_rival: bool = False) -> list[Candidate]:
        planned, *mirrored = plan_reading(reading, self._domain)
        if is_rival and planned.draft.idle:
            return []
        try:
            first, *others = self._choices(planned, run)
            found = [self._candidate(planned, c, run) for c in [first, *others[:_MOST_NAMESAKES]]]
            for other in mirrored if found[0].answers else []:
                found.append(self._candidate(other, self._choices(other, run)[0], run))
        except PlanError as error:
            raise Refusal("unsupported", str(error)) from error
        if others:
            chosen = ", ".join(self._domain.graph.names[nodes[0]] for nodes in first.values())
            doubt = f"Answered for {chosen}. The name also fits {len(others):,} more."
            found[0] = replace(found[0], doubt=doubt)
        return found

    def _choices(self, planned: Planned, run: Run) -> list[Choice]:
        """The namesakes that the rest of the question leaves, likeliest first."""
        left = planned.namesakes()
        for variable, nodes in left.items():
            selector = Selector(self._places)
            select, at = selector.members(planned.members(variable, left))
            field = selector.identity(at)
            result = run(replace(select, columns=(field,)))
            found = {row[0] for row in result.rows} | {row[0] for row in result.texts}
            fitting = [
                node
                for node in nodes
                if (
                    any(v.value in found for v in self._places.values(node, at.table, field.column))
                    if isinstance(at, Row)
                    else self._domain.graph.names[node] in found
                )
            ]
            left[variable] = tuple(fitting) or nodes[:1]
        first = {variable: nodes[:1] for variable, nodes in left.items()}
        return [first, *(first | {v: (node,)} for v, nodes in left.items() for node in nodes[1:])]

    def _candidate(self, planned: Planned, choice: Choice, run: Run) -> Candidate:
        pattern, reading, graph = planned.pattern(choice), planned.reading, self._domain.graph
        translation = translate(pattern, self._places)
        result = run(translation.plan)
        answers, names = translation.answers(result), _names(planned, choice)
        if not pattern.root.ranking:  # what the question itself named is the least news
            said = {name.part.text.casefold() for name in names}
            answers.sort(key=lambda text: text.casefold() in said)
        notes = tuple(
            f"Read '{part.text}' as {graph.names[nodes[0]]}."
            for part, _, _, nodes in names
            if part.inexact or part.partial
        )
        relations = frozenset(graph.schema.relations[r].label for r in planned.relations())
        found = Candidate(translation.plan, reading, result, answers, relations, names, notes)
        return replace(found, lists_facts=translation.lists_facts)


def _names(planned: Planned, choice: Choice) -> tuple[Name, ...]:
    sketch, schema = planned.draft.sketch, planned.domain.schema
    places = {}
    for number, variable in enumerate(sketch.variables):
        leading = [edge.relation for edge in sketch.edges if edge.object == number]
        for part in variable.fixed.parts if variable.fixed else []:
            places[part.start] = (leading, choice.get(number))
    found = []
    for part in planned.reading.parts:
        if part.kind != "name":
            continue
        leading, nodes = places.get(part.start, ([], None))
        role, labels = part.role, list(part.labels)
        if leading and part.relation not in leading:
            relation = schema.relations[leading[0]]
            role, labels = relation.object_type, [relation.label, name_label(relation.object_type)]
        elif not leading and part.relation is not None:
            role, labels = part.type, [name_label(part.type)]
        found.append(Name(part, role, labels, nodes or part.nodes))
    return tuple(found)


def _weigh(found: list[Candidate], rivals: list[Candidate]) -> list[Candidate]:
    """A close runner-up is offered if it gives other answers, and comes first if it alone does."""
    if not found:
        return rivals
    if not rivals[0].answers or any(set(c.answers) == set(rivals[0].answers) for c in found):
        return found
    return [*found, rivals[0]] if found[0].answers else [*rivals, found[0]]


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
