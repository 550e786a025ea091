"""Decides what a sketch asks for, and which of its variables each superlative ranks."""

from collections.abc import Iterator
from typing import NamedTuple

from .domain import Domain
from .items import Item
from .sketch import Sketch, Variable
from .wording import Wording

_IDLE_CUE, _NO_SHARING, _OTHER_TARGET, _NOT_THE_ASKED = 3.0, 8.0, 2.0, 6.0
_DETOUR = 3.5  # going out along a relation and back again, with no word that asks for it


class Rank(NamedTuple):
    variable: int
    degree: Item
    relation: int | None  # None where the variable is counted


class Draft(NamedTuple):
    cost: float
    sketch: Sketch
    targets: tuple[int, ...]  # none where everything is named
    ranks: tuple[Rank, ...]
    idle: tuple[Item, ...]  # cues that neither ask nor link two things


class Finisher:
    def __init__(
        self, items: list[Item], degrees: list[Item], wording: Wording, domain: Domain
    ) -> None:
        self.items, self.degrees, self.wording, self.domain = items, degrees, wording, domain
        self.shares = bool(wording.between(0, len(wording.words), "same"))
        self.compares = bool(wording.between(0, len(wording.words), "same", "other"))
        self.question_word = self._question_word()

    def _question_word(self) -> int | None:
        """Where the question word is. A relative pronoun is none."""
        wording, starts = self.wording, {item.start: item for item in self.items}
        first = min((item.start for item in self.items), default=len(wording.words))
        for i in range(len(wording.words)):
            if not wording.is_a(i, "asks") or wording.is_a(i + 1, "modal"):
                continue
            following = starts.get(i + 1)
            is_last = wording.next_word(i + 1) == len(wording.words)
            follows_noun = any(item.end == i and item.kind == "type" for item in self.items)
            is_noun_next = bool(
                following
                and not following.is_fixed
                and not following.parts[0].marked
                or following
                and following.kind == "type"
            )
            if (
                i <= first
                or is_last
                or not wording.is_a(i, "relative")
                or (is_noun_next and not follows_noun and not i in starts)
            ):
                return i
        return None

    def drafts(self, sketch: Sketch) -> Iterator[Draft]:
        if (ranked := self._ranks(sketch)) is None:
            return
        cost, ranks = sketch.cost + ranked[0], ranked[1]
        pairs = list(shared_ends(sketch))
        twins = [
            a
            for pair in pairs
            for a, b in (pair, pair[::-1])
            if sketch.variables[b].fixed and not sketch.variables[a].fixed
        ]
        cost += _NO_SHARING * (self.shares and not pairs)
        cost += (
            _DETOUR
            * (not self.compares)
            * sum(not all(sketch.variables[v].fixed for v in pair) for pair in pairs)
        )
        # A name that was read in a role must be given one.
        cost += _IDLE_CUE * (
            not sketch.edges and any(item.is_fixed and item.relations for item in self.items)
        )
        counted = {rank.variable for rank in ranks if rank.relation is None}
        free = [n for n, v in enumerate(sketch.variables) if not v.fixed and n not in counted]
        free += [
            n
            for n, v in enumerate(sketch.variables)
            if v.fixed and v.fixed.is_either and sketch.edges and not free
        ]
        asked, is_sure = self._asked(sketch, free)
        if twins and self.compares and self.question_word is None:
            asked = twins[0]
        bare = [n for n in free if self._is_bare(sketch, n, ranks)]
        for target in free:
            others = self._asked_with(sketch, target, bare)
            idle = [sketch.edges_at(n)[0] for n in bare if n != target and n not in others]
            extra = 0.0 if target == asked else _NOT_THE_ASKED if is_sure else _OTHER_TARGET
            extra += sum(_IDLE_CUE if edge.object in bare else 1.0 for edge in idle)
            cues = tuple(edge.cue for edge in idle if edge.cue)
            yield Draft(cost + extra, sketch, (target, *others), ranks, cues)
        if not free:
            is_open = self.question_word is not None and bool(sketch.edges)
            yield Draft(cost + _NOT_THE_ASKED * is_open, sketch, (), ranks, ())

    def _is_bare(self, sketch: Sketch, number: int, ranks: tuple[Rank, ...]) -> bool:
        """Whether nothing is said of a variable but that one relation leads to it."""
        variable, edges = sketch.variables[number], sketch.edges_at(number)
        if len(edges) != 1 or edges[0].negated or any(rank.variable == number for rank in ranks):
            return False
        return (
            not variable.word
            or variable.word.is_question_word
            or variable.type in self.domain.schema.kinds
        )

    def _asked_with(self, sketch: Sketch, target: int, bare: list[int]) -> list[int]:
        """Further things that are asked of the same subject, after "and"."""
        if target not in bare:
            return []
        [edge] = sketch.edges_at(target)
        hub = edge.other(target)
        return [
            number
            for number in bare
            for other in sketch.edges_at(number)
            if number > target
            and other.other(number) == hub
            and self._follows_and(sketch.variables[number], other.item)
        ]

    @staticmethod
    def _follows_and(variable: Variable, item: Item) -> bool:
        return item.after_and or bool(variable.word and variable.word.after_and)

    def _asked(self, sketch: Sketch, free: list[int]) -> tuple[int | None, bool]:
        """The variable that word order points to, and whether a question word does."""
        position = self.question_word or 0
        order = [at for at, item in enumerate(self.items) if item.end > position]
        order += reversed([at for at, item in enumerate(self.items) if item.end <= position])
        for at in order:
            item, home = self.items[at], sketch.homes[at]
            if item.kind == "relation":
                edge = sketch.edges[home]
                choices = [edge.object, edge.subject]
                if self.domain.ends[edge.relation][0] == self.domain.ends[edge.relation][1]:
                    choices.sort(key=lambda number: len(sketch.edges_at(number)))
            elif item.kind == "type" and not item.qualifies:
                choices = [home]
            elif item.kind == "name" and item.relations and self.domain.is_inflected(item.parts[0]):
                choices = [edge.subject for edge in sketch.edges_at(home)]  # "comedies"
            else:
                continue
            for number in choices:
                if number in free:
                    return (
                        number,
                        self.question_word is not None
                        and item.start <= position + 1
                        or item.is_question_word,
                    )
        return None, False

    def _ranks(self, sketch: Sketch) -> tuple[float, tuple[Rank, ...]] | None:
        total, ranks = 0.0, []
        for degree in self.degrees:
            options = list(self._rank_options(sketch, degree))
            if degree.within_cue:
                subject = sketch.edges[sketch.homes[self.items.index(degree.within_cue)]].subject
                if sketch.variables[subject].fixed:
                    continue
                options = [
                    (0.5 + degree.relations[r.relation or 0], r)
                    for _, r in options
                    if r.variable == subject
                ]
            options = [
                o
                for o in options
                if degree.than or all(o[1].variable != r.variable or r.degree.than for r in ranks)
            ]
            if not options:
                return None
            cost, rank = min(options, key=lambda option: option[0])
            total, ranks = total + cost, [*ranks, rank]
        return total, tuple(ranks)

    def _rank_options(self, sketch: Sketch, degree: Item) -> Iterator[tuple[float, Rank]]:
        noun, position = None, self.wording.next_word(degree.end)
        position += self.wording.is_a(position, "of") and not degree.measure_said
        for at, item in enumerate(self.items):
            if (
                item.start
                in range(degree.end, self.wording.next_word(position) + 1 + 2 * degree.counts)
                and noun is None
                and not degree.than
            ):
                if item.is_fixed:
                    position = item.end
                elif item.kind == "type" or not item.parts[0].marked:
                    home = sketch.homes[at]
                    noun = home if item.kind == "type" else sketch.edges[home].object
        if degree.counts and not degree.relations:
            if noun is not None and not sketch.variables[noun].fixed and sketch.edges_at(noun):
                yield 0.0, Rank(noun, degree, None)
            return
        for number, variable in enumerate(sketch.variables):
            if variable.fixed and not (variable.fixed.is_choice or degree.than):
                continue
            spoken = [
                i.start
                for at, i in enumerate(self.items)
                if i.kind == "type" and sketch.homes[at] == number
            ]
            earlier = [degree.start - start for start in spoken if start < degree.start]
            if noun is not None:
                distance = 0.0 if number == noun else 4.0
            else:
                distance = 0.1 * min(earlier) if earlier else 1.5
            for relation, cost in degree.relations.items():
                if self.domain.ends[relation][0] == variable.type:
                    yield distance + 0.3 * cost, Rank(number, degree, relation)


def shared_ends(sketch: Sketch) -> Iterator[tuple[int, int]]:
    """The far ends of two uses of one relation that meet: two people of one team."""
    for i, first in enumerate(sketch.edges):
        for second in sketch.edges[:i]:
            if first.relation == second.relation:
                if first.subject == second.subject:
                    yield first.object, second.object
                elif first.object == second.object:
                    yield first.subject, second.subject
