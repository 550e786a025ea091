"""From a draft to a pattern, for any choice among namesakes."""

from dataclasses import dataclass, replace

from ...detect.joint.reading import Reading
from ..refusal import Refusal
from .domain import Domain
from .drafting import Draft
from .patterns import (
    AnyOf,
    Ask,
    Comparison,
    Condition,
    Link,
    Node,
    Operator,
    Pattern,
    Ranking,
    Step,
)
from .ranks import Rank
from .sketch import Edge
from .wording import Wording

Choice = dict[int, tuple[int, ...]]  # by variable, the nodes that its name is taken for

_OPERATORS: dict[tuple[bool, bool], Operator] = {  # by (more, negated)
    (True, False): ">",
    (False, False): "<",
    (True, True): "<=",
    (False, True): ">=",
}


@dataclass(frozen=True)
class Planned:
    draft: Draft
    wording: Wording
    domain: Domain
    question_word: int | None

    @property
    def reading(self) -> Reading:
        return self.wording.reading

    def relations(self) -> set[int]:
        linking = {relation for edge in self.draft.sketch.edges for relation in edge.relations}
        return linking | {rank.relation for rank in self.draft.ranks if rank.relation is not None}

    def namesakes(self) -> Choice:
        """The names that fit several nodes. "Named X" means them all."""
        names = (
            (number, v.fixed) for number, v in enumerate(self.draft.sketch.variables) if v.fixed
        )
        return {
            number: name.nodes
            for number, name in names
            if len(name.nodes) > 1
            and not (name.is_choice or self.wording.is_a(name.start - 1, "naming"))
        }

    def pattern(self, choice: Choice) -> Pattern:
        targets = self.draft.targets
        if not targets or self.is_yes_or_no():
            return self._statement(choice)
        if (measure := self._asked_measure()) is not None:
            return Pattern(self.members(targets[0], choice), through=(Step(measure),))
        edges = self._last_steps(choice)
        if not edges:
            return Pattern(self.members(targets[0], choice), self._ask(is_amount=False))
        hub = edges[0].other(targets[0])
        steps = tuple(Step(r, inverse=edge.object == hub) for edge in edges for r in edge.relations)
        root = self.members(hub, choice, edges)
        kind = None if steps[0].inverse else self.domain.schema.value_kind(steps[0].relation)
        is_one = root.named is not None or root.is_cut
        return Pattern(root, self._ask(is_amount=kind not in (None, "date"), is_one=is_one), steps)

    def _statement(self, choice: Choice) -> Pattern:
        """Nothing is left open: check the facts, or describe what is named."""
        sketch = self.draft.sketch
        if self._says("count", "sum", "mean"):
            raise Refusal("unsupported", "The question does not say what to count.")
        named = [n for n, v in enumerate(sketch.variables) if v.fixed and v.fixed.kind == "name"]
        subjects = [n for n in named if any(edge.subject == n for edge in sketch.edges)]
        is_check = self.is_yes_or_no() and bool(
            sketch.edges or self.draft.ranks or sketch.variables[0].word
        )
        return Pattern(
            self.members([*subjects, *named, 0][0], choice), "exists" if is_check else "describe"
        )

    def is_yes_or_no(self) -> bool:
        wording, targets = self.wording, self.draft.targets
        if self.question_word is not None or not wording.is_a(wording.next_word(0), "auxiliary"):
            return False
        is_choice = any(self.draft.sketch.variables[target].fixed for target in targets)
        is_request = wording.holds(0, len(wording.words), "indefinite")  # "are there any"
        return not targets or not (is_choice or is_request)

    def _asked_measure(self) -> int | None:
        """ "What is the highest price" asks for the price, not for what has it."""
        target = self.draft.targets[0]
        word = self.draft.sketch.variables[target].word
        first = min(part.start for part in self.reading.parts if part.kind != "plain")
        for variable, degree, relation in self.draft.ranks:
            opens = degree.start <= first and self.wording.holds(0, degree.start, "copula")
            is_head = degree.measure_said and not (
                degree.than or (word and word.start == degree.end)
            )
            if variable == target and opens and is_head:
                return relation
        return None

    def _last_steps(self, choice: Choice) -> tuple[Edge, ...]:
        """The edges to the targets, if the answers are just what those edges lead to."""
        sketch, targets = self.draft.sketch, self.draft.targets
        edges = tuple(edge for target in targets for edge in sketch.edges_at(target))
        if len(edges) != len(targets) or edges[0].negated or sketch.variables[targets[0]].fixed:
            return ()
        hub, cue = edges[0].other(targets[0]), edges[0].cue
        is_ranked = any(
            rank.variable == targets[0] or (rank.variable == hub and rank.relation is None)
            for rank in self.draft.ranks
        )
        # "Who wrote and edited it" asks for one who did both; "its writer and editor" for each.
        does_both = (
            cue and cue.also and not cue.is_either and (not cue.is_noun or edges[0].object == hub)
        )
        return () if is_ranked or does_both or self._excluded(targets[0], choice) else edges

    def _ask(self, *, is_amount: bool, is_one: bool = False) -> Ask:
        if self._says("mean") and not is_amount:
            raise Refusal("unsupported", "An average can only be asked for itself, of amounts.")
        if not is_amount and self._says("sum") and not self._says("count"):
            raise Refusal("unsupported", "A total can only be asked for itself, of amounts.")
        if not is_amount:
            return "count" if self._says("count") else "list"
        if self._says("mean"):
            return "mean"
        return "sum" if self._says("sum") or (self._says("count") and not is_one) else "list"

    def _says(self, *names: str) -> bool:
        """Whether there is such an operator, outside a superlative and a relation's own name."""
        cues = [p for p in self.reading.parts if p.kind == "cue" and p.source == "schema"]
        return any(
            not operator.names.isdisjoint(names)
            and not any(cue.start <= operator.start < cue.end for cue in cues)
            for operator in set(self.wording.operators) - self.wording.used
        )

    def _named(self, number: int, choice: Choice) -> tuple[int, ...] | None:
        item = self.draft.sketch.variables[number].fixed
        return choice.get(number, item.nodes) if item and item.kind == "name" else None

    def _excluded(self, number: int, choice: Choice) -> tuple[int, ...]:
        """Those that are said to be left out, and nobody is their own fellow."""
        sketch = self.draft.sketch
        variable = sketch.variables[number]
        nodes = variable.excluded.nodes if variable.excluded else ()
        if not variable.fixed and self.wording.says("same", "other"):
            twins = [a + b - number for a, _, b in sketch.twins() if number in (a, b)]
            nodes += tuple(node for twin in twins for node in self._named(twin, choice) or ())
        return nodes

    def members(self, number: int, choice: Choice, above: tuple[Edge, ...] = ()) -> Node:
        """Those of a variable's nodes that meet the rest of the question."""
        sketch, ranks = self.draft.sketch, self.draft.ranks
        variable, ranking = sketch.variables[number], None
        groups: list[list[Link]] = []  # each holds alternatives
        edges = (edge for edge in sketch.edges_at(number) if edge not in above)
        for edge in sorted(edges, key=lambda edge: sketch.items_of(edge, number)[-1].start):
            child = edge.other(number)
            link = Link(
                edge.relation,
                self.members(child, choice, (edge,)),
                edge.object == number,
                edge.negated,
            )
            if edge.negated and link.node == Node(link.node.type):  # a cell may say "none"
                link = replace(
                    link,
                    node=Node(
                        link.node.type, excluded=tuple(self.domain.traits[edge.relation].none)
                    ),
                )
            links = [replace(link, relation=relation) for relation in edge.relations]
            counting = [r.degree for r in ranks if r.variable == child and r.relation is None]
            if counting:
                ranking = Ranking(link, counting[0].sign > 0, counting[0].top)
            elif groups and any(item.after_or for item in sketch.items_of(edge, number)):
                groups[-1] += links
            elif edge.cue and edge.cue.is_either and not edge.negated:
                groups.append(links)
            else:
                groups += [[link] for link in links]
        conditions: list[Condition] = [AnyOf(tuple(g)) if len(g) > 1 else g[0] for g in groups]
        for rank in ranks:
            if rank.variable != number or rank.relation is None:
                continue
            is_more = rank.degree.sign_for(rank.relation) > 0
            if than := rank.degree.than:
                operator = _OPERATORS[is_more, rank.degree.negated]
                conditions.append(
                    Comparison(rank.relation, operator, Node(variable.type, than.nodes[:1]))
                )
            else:
                ranking = Ranking(rank.relation, is_more, self._top(rank))
        within = variable.fixed.within if variable.fixed else None
        named, excluded = self._named(number, choice), self._excluded(number, choice)
        return Node(variable.type, named, excluded, within, tuple(conditions), ranking)

    def _top(self, rank: Rank) -> int | None:
        """ "The longest books" asks for them in order, rather than for one."""
        word, degree = self.draft.sketch.variables[rank.variable].word, rank.degree
        is_plural = word is not None and word.is_plural and word.start >= degree.end
        is_listing = is_plural and rank.variable in self.draft.targets and not degree.measure_said
        is_among = self.wording.is_a(degree.end, "of")
        return None if degree.top == 1 and is_listing and not is_among else degree.top
