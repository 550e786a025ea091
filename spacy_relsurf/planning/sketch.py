"""Search over the trees that the schema allows, one item at a time.

A tree has variables, each of one root type, joined by relations. An item may speak of a variable
or a relation that is already there, or add one. Costs prefer near words and few silent guesses.
"""

from collections.abc import Iterator
from typing import NamedTuple

from .domain import Domain
from .items import Item
from .wording import Wording

_BEAM, _BEAM_WIDTH = 24, 6.0
_NEW = -1
_FAR, _NEW_EDGE, _OTHER_ROLE, _SILENT_LINK, _WRONG_WAY = 0.3, 0.4, 2.5, 4.0, 5.0


class Variable(NamedTuple):
    type: str
    touched: int  # the last item that spoke of it
    fixed: Item | None = None  # a name or a value
    word: Item | None = None  # a type word


class Edge(NamedTuple):
    relation: int
    subject: int
    object: int
    item: Item  # the one that brought it in
    cue: Item | None
    negated: bool

    def other(self, variable: int) -> int:
        return self.subject + self.object - variable


class Sketch(NamedTuple):
    cost: float = 0.0
    variables: tuple[Variable, ...] = ()
    edges: tuple[Edge, ...] = ()
    homes: tuple[int, ...] = ()  # for each item, its variable or, for a cue, its edge

    def edges_at(self, variable: int) -> list[Edge]:
        return [edge for edge in self.edges if variable in (edge.subject, edge.object)]

    def group_of(self, variable: int) -> set[int]:
        group = {variable}
        for _ in self.edges:
            group |= {e.other(v) for e in self.edges for v in (e.subject, e.object) if v in group}
        return group


class Sketcher:
    def __init__(self, items: list[Item], wording: Wording, domain: Domain) -> None:
        self.items, self.wording, self.domain = items, wording, domain
        self.read = {part.relation for part in wording.reading.parts}
        self.shares = bool(wording.between(0, len(wording.words), "same"))

    def search(self) -> list[Sketch]:
        beam = [Sketch()]
        for at, item in enumerate(self.items):
            extend = self._place_cue if item.kind == "relation" else self._place_node
            found = sorted((new for old in beam for new in extend(old, at)), key=lambda s: s.cost)
            beam = [
                sketch for sketch in found[:_BEAM] if sketch.cost <= found[0].cost + _BEAM_WIDTH
            ]
        trees = (s for s in beam if len(s.edges) == len(s.variables) - 1)
        return [
            s._replace(cost=s.cost + sum(self._direction_cost(s, e) for e in s.edges))
            for s in trees
        ]

    def _place_node(self, sketch: Sketch, at: int) -> Iterator[Sketch]:
        item = self.items[at]
        slot = {"fixed" if item.is_fixed else "word": item}
        for rank, type_name in enumerate(item.types):
            base = sketch.cost + 0.2 * rank
            for number, variable in enumerate(sketch.variables):
                if (
                    variable.type == type_name
                    and (cost := self._merge_cost(sketch, number, item)) is not None
                ):
                    if item.kind == "type" and variable.word and variable.word.is_question_word:
                        merged = variable._replace(touched=at)
                    else:
                        merged = variable._replace(touched=at, **slot)  # type: ignore[arg-type]
                    edges = sketch.edges
                    if item.negated:
                        [last] = [e for e in edges if number in (e.subject, e.object)][-1:] or [
                            None
                        ]
                        if last is None or last.negated:
                            continue
                        edges = tuple(e._replace(negated=True) if e is last else e for e in edges)
                    variables = (
                        *sketch.variables[:number],
                        merged,
                        *sketch.variables[number + 1 :],
                    )
                    cost += base + self._distance(variable, at)
                    yield Sketch(cost, variables, edges, (*sketch.homes, number))
            new = len(sketch.variables)
            variables = (*sketch.variables, Variable(type_name, at, **slot))  # type: ignore[arg-type]
            apart = Sketch(base, variables, sketch.edges, (*sketch.homes, new))
            if not item.negated:
                yield apart._replace(cost=base + 0.3 * bool(new or item.relations))
            yield from self._bridges(apart, at)

    def _merge_cost(self, sketch: Sketch, number: int, item: Item) -> float | None:
        """None where the item can't be speaking of this variable."""
        variable = sketch.variables[number]
        if item.is_fixed:
            if variable.fixed:
                return None
            cost = self._apposition_cost(variable.word, item) if variable.word else 0.0
            leading = {e.relation for e in sketch.edges if e.object == number}
            if cost is None or not item.relations or leading & item.relations.keys():
                return cost
            return (
                None
                if item.kind == "value" and not leading
                else cost + self._other_role(item, variable)
            )
        if variable.fixed:
            return self._apposition_cost(item, variable.fixed)
        if variable.word and not (item.is_question_word or variable.word.is_question_word):
            return 0.0 if item.start - variable.word.end <= 1 else 3.0
        return 0.0

    def _other_role(self, item: Item, variable: Variable) -> float:
        """A name that the reading links by a relation to its own type fits either end of it."""
        subjects = {self.domain.ends[relation][0] for relation in item.relations}
        return 0.0 if variable.type in subjects else _OTHER_ROLE

    def _apposition_cost(self, word: Item, name: Item) -> float | None:
        start, end = min(word.end, name.end), max(word.start, name.start)
        if (
            self.wording.holds(start, end, "naming")
            or name.kind == "value"
            and not word.is_question_word
        ):
            return 0.0
        if word.qualifies:
            return 0.5
        if word.is_plural or word.is_question_word or self.wording.is_a(word.start - 1, "asks"):
            return None
        is_beside = end - start <= 1 and not self.wording.holds(start, end, "preposition")
        return 0.0 if is_beside else 0.5 if self.wording.is_a(start, "of") else 2.0

    def _bridges(self, sketch: Sketch, at: int) -> Iterator[Sketch]:
        """Join the newest variable to the rest by a relation that no cue has asked for yet."""
        item, new = self.items[at], len(sketch.variables) - 1
        type_name = sketch.variables[new].type
        for relation, ends in enumerate(self.domain.ends):
            for side in (1, 0):
                if ends[side] != type_name or (
                    item.kind == "value" and relation not in item.relations
                ):
                    continue
                is_own = side == 1 and relation in item.relations
                cost = 0.2 if is_own else 1.0 if relation in self.read else _SILENT_LINK
                cost += _OTHER_ROLE * (
                    item.kind == "name" and bool(item.relations) and relation not in item.relations
                )
                cost += 0.5 * any(edge.relation == relation for edge in sketch.edges)
                cost += 2.0 * (ends[0] == ends[1] and relation not in self.read)
                cost -= 0.3 * self.domain.priors[relation]
                others = self._candidates(sketch, ends[1 - side], exclude=new) + [_NEW] * is_own
                for other in others:
                    pair = (other, new) if side else (new, other)
                    yield self._linked(sketch, relation, pair, at, cost)

    def _place_cue(self, sketch: Sketch, at: int) -> Iterator[Sketch]:
        item = self.items[at]
        for relation, cost in item.relations.items():
            for number, edge in enumerate(sketch.edges):
                if edge.relation == relation and not (item.negated and edge.negated):
                    again = edge._replace(
                        cue=item if item.also or not edge.cue else edge.cue,
                        negated=edge.negated or item.negated,
                    )
                    edges = (*sketch.edges[:number], again, *sketch.edges[number + 1 :])
                    near = min(
                        self._distance(sketch.variables[v], at) for v in (edge.subject, edge.object)
                    )
                    yield Sketch(
                        sketch.cost + cost + near, sketch.variables, edges, (*sketch.homes, number)
                    )
            placed = sketch._replace(homes=(*sketch.homes, len(sketch.edges)))
            subjects, objects = (
                self._candidates(sketch, end) for end in self.domain.ends[relation]
            )
            for subject in [*subjects, _NEW]:
                joined = sketch.group_of(subject) if subject != _NEW else set()
                for object_ in [*(v for v in objects if v not in joined), _NEW]:
                    yield self._linked(placed, relation, (subject, object_), at, cost + _NEW_EDGE)

    def _candidates(self, sketch: Sketch, type_name: str, exclude: int = _NEW) -> list[int]:
        """Two relations meet in a value only where the question says that it is the same one."""
        is_value = type_name in self.domain.schema.kinds and not self.shares
        return [
            number
            for number, variable in enumerate(sketch.variables)
            if variable.type == type_name
            and number != exclude
            and not (is_value and sketch.edges_at(number))
        ]

    def _linked(
        self, sketch: Sketch, relation: int, pair: tuple[int, int], at: int, cost: float
    ) -> Sketch:
        item, variables, ends = self.items[at], list(sketch.variables), list(pair)
        for side, number in enumerate(pair):
            if number == _NEW:
                ends[side] = len(variables)
                variables.append(Variable(self.domain.ends[relation][side], at))
                continue
            variable = variables[number]
            cost += self._distance(variable, at)
            if variable.fixed and variable.fixed is not item:
                fits = side == 1 and relation in variable.fixed.relations
                if variable.fixed.relations and not fits:
                    cost += self._other_role(variable.fixed, variable)
                # A name ends a chain, unless it is the subject that everything is said of.
                cost += 1.0 * bool(sketch.edges_at(number))
            variables[number] = variable._replace(touched=at)
        cue = item if item.kind == "relation" else None
        edge = Edge(relation, ends[0], ends[1], item, cue, item.negated)
        return Sketch(sketch.cost + cost, tuple(variables), (*sketch.edges, edge), sketch.homes)

    @staticmethod
    def _distance(variable: Variable, at: int) -> float:
        return _FAR * min(max(at - variable.touched - 1, 0), 4)

    def _direction_cost(self, sketch: Sketch, edge: Edge) -> float:
        """Where both ends are of one type, only word order tells who does what to whom."""
        ends, traits = self.domain.ends[edge.relation], self.domain.traits[edge.relation]
        if ends[0] != ends[1] or edge.cue is None:
            return 0.0
        cue, wording = edge.cue, self.wording
        mentions = [
            (mention, number)
            for number in (edge.subject, edge.object)
            for at, mention in enumerate(self.items)
            if mention.kind != "relation" and sketch.homes[at] == number
        ]
        after = [pair for pair in mentions if pair[0].start >= cue.end]
        before = [pair for pair in mentions if pair[0].end <= cue.start]
        is_passive = wording.is_a(cue.end, "agent") or wording.is_a(cue.end - 1, "agent")
        if after:
            _, number = min(after, key=lambda pair: pair[0].start)
            acts = is_passive or wording.is_a(cue.end, "copula")
        elif before:
            mention, number = max(before, key=lambda pair: pair[0].end)
            is_sentence = (
                wording.holds(0, cue.start, "asks", "auxiliary", "relative") or not mention.is_fixed
            )
            is_owner = (
                wording.is_a(mention.end, "possessive")
                and mention.is_fixed
                or wording.is_a(cue.end, "of")
                and cue.end + 1 < len(wording.words)
            )
            acts = is_sentence and not is_passive and not is_owner
        else:
            return 0.0
        is_right = (number == edge.subject) == (acts == traits.subject_acts)
        return 0.0 if is_right else 0.1 if traits.is_symmetric else _WRONG_WAY
