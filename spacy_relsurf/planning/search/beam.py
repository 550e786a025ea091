"""Beam search over the trees that the schema allows, one item at a time.

An item may speak of a variable or a relation that is already there, or add one. The costs prefer
words that stand near each other, and few links that no word asks for.
"""

from collections.abc import Iterator
from typing import TypeVar

from .direction import direction_cost
from .domain import Domain
from .items import Item
from .sketch import Edge, Sketch, Variable
from .wording import Wording

_BEAM, _BEAM_WIDTH = 24, 6.0
_NEW = -1
_FAR, _APART, _NEW_EDGE, _OTHER_ROLE, _SAID_TWICE = 0.3, 0.3, 0.4, 2.5, 3.0
_OWN_LINK, _READ_LINK, _SILENT_LINK = 0.2, 1.0, 4.0

T = TypeVar("T")


def _with(members: tuple[T, ...], at: int, member: T) -> tuple[T, ...]:
    return (*members[:at], member, *members[at + 1 :])


def _outlook(sketch: Sketch) -> float:
    return sketch.cost + _NEW_EDGE * sketch.gaps


def _distance(variable: Variable, at: int) -> float:
    return _FAR * min(max(at - variable.touched - 1, 0), 4)


class Search:
    def __init__(self, items: list[Item], wording: Wording, domain: Domain) -> None:
        self.items, self.wording, self.domain = items, wording, domain
        self.read = {part.relation for part in wording.reading.parts}
        self.shares = wording.says("same")

    def trees(self) -> Iterator[Sketch]:
        beam = [Sketch()]
        for at, item in enumerate(self.items):
            place = self._place_cue if item.kind == "relation" else self._place_node
            left = len(self.items) - at - 1  # each can join two groups of variables
            placed = (new for old in beam for new in place(old, at))
            found = sorted((new for new in placed if new.gaps <= left), key=_outlook)
            beam = [new for new in found[:_BEAM] if new.cost <= found[0].cost + _BEAM_WIDTH]
        for sketch in beam:
            if not self._adds_step(sketch):
                cost = direction_cost(sketch, self.items, self.wording, self.domain)
                yield sketch._replace(cost=sketch.cost + cost)

    def _adds_step(self, sketch: Sketch) -> bool:
        """Within one type, a relation that was asked for once must not be followed twice."""
        cued = {edge.relation for edge in sketch.edges if edge.cue}
        silent = (edge.relation for edge in sketch.edges if not edge.cue)
        return not self.shares and any(r in cued and self.domain.is_loop(r) for r in silent)

    def _place_node(self, sketch: Sketch, at: int) -> Iterator[Sketch]:
        item = self.items[at]
        for rank, type_name in enumerate(item.types):
            sketch = sketch._replace(cost=sketch.cost + 0.2 * bool(rank))
            for number, variable in enumerate(sketch.variables):
                if variable.type == type_name:
                    yield from self._merged(sketch, number, at)
            new = len(sketch.variables)
            variable = Variable(type_name, at, *((item, None) if item.is_fixed else (None, item)))
            apart = Sketch(
                sketch.cost, (*sketch.variables, variable), sketch.edges, (*sketch.homes, new)
            )
            if not item.negated:
                yield apart._replace(cost=sketch.cost + _APART * bool(new or item.relations))
            yield from self._bridges(apart, at)

    def _merged(self, sketch: Sketch, number: int, at: int) -> Iterator[Sketch]:
        """The item speaks of a variable that is already there."""
        item, variable, edges = self.items[at], sketch.variables[number], sketch.edges
        cost = self._merge_cost(sketch, number, item)
        merged = variable._replace(touched=at)
        is_member = bool(variable.word or not item.relations) and not variable.fixed
        if item.negated and item.kind == "name" and is_member:
            cost, merged = 0.0, merged._replace(excluded=item)
        elif item.is_fixed:
            merged = merged._replace(fixed=item)
        elif not (variable.word and variable.word.is_question_word):
            merged = merged._replace(word=item)
        if item.negated and merged.excluded is not item:
            leading = [e for e in sketch.edges_at(number)[-1:] if not e.negated]
            edges = tuple(e._replace(negated=True) if e in leading else e for e in edges)
            cost = cost if leading else None
        if cost is not None:
            cost += sketch.cost + _distance(variable, at)
            yield Sketch(
                cost, _with(sketch.variables, number, merged), edges, (*sketch.homes, number)
            )

    def _merge_cost(self, sketch: Sketch, number: int, item: Item) -> float | None:
        """None where the item can't be speaking of this variable."""
        variable = sketch.variables[number]
        if not item.is_fixed:
            if variable.fixed:
                return self._apposition_cost(item, variable.fixed)
            word = variable.word
            if word is None or item.is_question_word or word.is_question_word:
                return 0.0
            return 0.0 if item.start - word.end <= 1 else _SAID_TWICE
        if variable.fixed:
            return None
        cost = self._apposition_cost(variable.word, item) if variable.word else 0.0
        leading = {r for edge in sketch.edges if edge.object == number for r in edge.relations}
        if cost is None or not item.relations or leading & item.relations.keys():
            return cost
        return None if item.kind == "value" and not leading else cost + self._role_cost(item)

    def _role_cost(self, name: Item) -> float:
        """For another place than its reading's. Within one type, either end will do."""
        if any(map(self.domain.is_loop, name.relations)):
            return 0.0
        return (
            _READ_LINK if any(name.types[0] == end for end, _ in self.domain.ends) else _OTHER_ROLE
        )

    def _apposition_cost(self, word: Item, name: Item) -> float | None:
        wording = self.wording
        start, end = min(word.end, name.end), max(word.start, name.start)
        is_asked = word.is_question_word or wording.is_a(word.start - 1, "asks")
        if wording.holds(start, end, "naming") or name.is_either or word.qualifies:
            return 0.0
        if name.kind == "value" and not is_asked:
            return 0.0
        if word.is_plural or is_asked:
            return None
        if end - start <= 1 and not wording.holds(start, end, "preposition"):
            return 0.0
        return 0.5 if wording.is_a(start, "of") else 2.0

    def _bridges(self, sketch: Sketch, at: int) -> Iterator[Sketch]:
        """Join the newest variable to the rest by a relation that no cue has asked for yet."""
        item, new = self.items[at], len(sketch.variables) - 1
        present = {variable.type for variable in sketch.variables[:new]}
        for relation, side, far_type in self.domain.touching.get(sketch.variables[new].type, ()):
            is_read = relation in item.relations
            is_own = side == 1 and is_read
            if not (is_own or far_type in present) or (item.kind == "value" and not is_read):
                continue
            if relation in self.read:
                cost = _OWN_LINK if is_own else _READ_LINK
            else:
                cost = _SILENT_LINK + 2.0 * self.domain.is_loop(relation)
            cost += _OTHER_ROLE * (item.kind == "name" and bool(item.relations) and not is_read)
            cost += 0.5 * any(edge.relation == relation for edge in sketch.edges)
            cost -= 0.3 * self.domain.priors[relation]
            for other in self._candidates(sketch, far_type) + [_NEW] * is_own:
                if other != new:
                    pair = (other, new) if side else (new, other)
                    yield self._linked(sketch, relation, pair, at, cost)

    def _place_cue(self, sketch: Sketch, at: int) -> Iterator[Sketch]:
        item = self.items[at]
        placed = sketch._replace(homes=(*sketch.homes, len(sketch.edges)))
        for relation, cost in item.relations.items():
            for number, edge in enumerate(sketch.edges):
                if edge.relation == relation and not (item.negated and edge.negated):
                    yield self._repeated(sketch, number, at, cost)
            subjects, objects = (
                self._candidates(sketch, end) for end in self.domain.ends[relation]
            )
            for subject in [*subjects, _NEW]:
                joined = sketch.group_of(subject)
                for object_ in [*(number for number in objects if number not in joined), _NEW]:
                    yield self._linked(placed, relation, (subject, object_), at, cost + _NEW_EDGE)

    def _repeated(self, sketch: Sketch, number: int, at: int, cost: float) -> Sketch:
        """The cue speaks of a relation that is already there."""
        item, edge, wording = self.items[at], sketch.edges[number], self.wording
        cost += min(_distance(sketch.variables[end], at) for end in (edge.subject, edge.object))
        # "The parent of X's parent" takes two steps.
        if edge.cue and self.domain.is_loop(edge.relation) and item.is_noun:
            is_chain = wording.is_a(item.start - 1, "possessive") or wording.is_a(
                edge.cue.end, "of"
            )
            cost += 2 * _SAID_TWICE * is_chain
        cue = item if item.also or not edge.cue else edge.cue
        edges = _with(
            sketch.edges, number, edge._replace(cue=cue, negated=edge.negated or item.negated)
        )
        return Sketch(sketch.cost + cost, sketch.variables, edges, (*sketch.homes, number))

    def _candidates(self, sketch: Sketch, type_name: str) -> list[int]:
        """Two relations meet in a value only where the question says that it is the same one."""
        is_value = type_name in self.domain.schema.kinds and not self.shares
        return [
            number
            for number, variable in enumerate(sketch.variables)
            if variable.type == type_name and not (is_value and sketch.edges_at(number))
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
            cost += _distance(variable, at)
            if (name := variable.fixed) and name is not item:
                if name.relations and not (side == 1 and relation in name.relations):
                    cost += self._role_cost(name)
                cost += 1.0 * bool(sketch.edges_at(number))  # a name usually ends a chain
            variables[number] = Variable(variable.type, at, *variable[2:])
        cue = item if item.kind == "relation" else None
        edge = Edge(relation, ends[0], ends[1], item, cue, item.negated)
        return Sketch(sketch.cost + cost, tuple(variables), (*sketch.edges, edge), sketch.homes)
