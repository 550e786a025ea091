"""Decides what a sketch asks for."""

from collections.abc import Iterator
from typing import NamedTuple

from .domain import Domain
from .items import Item
from .ranks import Rank, Ranker
from .sketch import Sketch
from .wording import Wording

_IDLE_CUE, _IDLE_END, _OTHER_TARGET, _NOT_THE_ASKED = 3.0, 1.0, 2.0, 6.0
_DETOUR = 3.5  # going out along a relation and back again, with no word that asks for it


class Draft(NamedTuple):
    cost: float
    sketch: Sketch
    targets: tuple[int, ...]  # none where everything is named
    ranks: tuple[Rank, ...]
    idle: tuple[Item, ...]  # cues that neither ask nor link two things


def find_question_word(items: list[Item], wording: Wording) -> int | None:
    """Where the question word is. A relative pronoun is none."""
    first = min((item.start for item in items), default=len(wording.words))
    starts = {item.start: item for item in items}
    type_ends = {item.end for item in items if item.kind == "type"}
    for i in range(len(wording.words)):
        if not wording.is_a(i, "asks") or wording.is_a(i + 1, "modal"):
            continue
        is_last = wording.next_word(i + 1) == len(wording.words)
        picks_noun = i + 1 in starts and starts[i + 1].is_noun and i not in {*starts, *type_ends}
        if i <= first or is_last or picks_noun or not wording.is_a(i, "relative"):
            return i
    return None


class Drafter:
    def __init__(
        self, items: list[Item], degrees: list[Item], wording: Wording, domain: Domain
    ) -> None:
        self.items, self.wording, self.domain = items, wording, domain
        self.ranker = Ranker(items, degrees, wording, domain)
        self.shares, self.compares = wording.says("same"), wording.says("same", "other")
        self.question_word = find_question_word(items, wording)

    def drafts(self, sketch: Sketch) -> Iterator[Draft]:
        twins, variables = list(sketch.twins()), sketch.variables
        if (self.shares and not twins) or (ranked := self.ranker(sketch)) is None:
            return
        cost, ranks = sketch.cost + ranked[0], ranked[1]
        open_twins = [end for a, _, b in twins for end in (a, b) if not variables[end].fixed]
        cost += _DETOUR * (bool(open_twins) and not self.compares)
        cost += _IDLE_CUE * (
            not sketch.edges and any(i.is_fixed and i.relations for i in self.items)
        )
        free = self._free(sketch, ranks)
        if not free:
            is_open = self.question_word is not None and bool(sketch.edges)
            yield Draft(cost + _NOT_THE_ASKED * is_open, sketch, (), ranks, ())
            return
        asked, is_sure = self._asked(sketch, free)
        if open_twins and self.compares and self.question_word is None:
            asked = open_twins[0]
        bare = [number for number in free if self._is_bare(sketch, number, ranks)]
        measured = [rank.degree.within_cue for rank in ranks if rank.degree.within_cue]
        implied = [degree.within_cue for degree in self.ranker.degrees if degree.within_cue]
        # What hangs from a name alone narrows nothing down.
        vacuous = [
            number
            for number in free
            if len(edges := sketch.edges_at(number)) == 1
            and variables[edges[0].other(number)].fixed
            and edges[0].cue not in implied
        ]
        for target in free:
            if self._is_turned_round(sketch, target):
                continue
            targets = (target, *self._asked_with(sketch, target, bare))
            idle = [sketch.edges_at(number)[0] for number in bare if number not in targets]
            extra = 0.0 if target == asked else _NOT_THE_ASKED if is_sure else _OTHER_TARGET
            idle = [edge for edge in idle if edge.cue not in measured]
            extra += sum(_IDLE_CUE if edge.object in bare else _IDLE_END for edge in idle)
            extra += _IDLE_CUE * sum(number not in targets for number in vacuous)
            yield Draft(cost + extra, sketch, targets, ranks, tuple(e.cue for e in idle if e.cue))

    def _is_turned_round(self, sketch: Sketch, target: int) -> bool:
        """ "Where is X" asks for what X is in, never for what is in X."""
        word, edges = sketch.variables[target].word, sketch.edges_at(target)
        is_where = word and word.is_question_word and not self.wording.is_a(word.start, "person")
        return bool(is_where and edges and all(edge.subject == target for edge in edges))

    @staticmethod
    def _free(sketch: Sketch, ranks: tuple[Rank, ...]) -> list[int]:
        """The variables that can be asked for. So can a choice of names: "is it A or B"."""
        counted = {rank.variable for rank in ranks if rank.relation is None}
        numbered = list(enumerate(sketch.variables))
        free = [n for n, variable in numbered if not variable.fixed and n not in counted]
        choices = [n for n, variable in numbered if variable.fixed and variable.fixed.is_either]
        ranked = [n for n in choices if any(rank.variable == n for rank in ranks)]
        return [*ranked, *free] or (choices if sketch.edges else [])

    def _is_bare(self, sketch: Sketch, number: int, ranks: tuple[Rank, ...]) -> bool:
        """Whether nothing is said of a variable but that one relation leads to it."""
        variable, edges = sketch.variables[number], sketch.edges_at(number)
        if len(edges) != 1 or edges[0].negated or any(rank.variable == number for rank in ranks):
            return False
        is_value = variable.type in self.domain.schema.kinds
        return not variable.word or variable.word.is_question_word or is_value

    @staticmethod
    def _asked_with(sketch: Sketch, target: int, bare: list[int]) -> Iterator[int]:
        """Further things that are asked of the same subject, after "and"."""
        hubs = {number: sketch.edges_at(number)[0].other(number) for number in bare}
        for number in (n for n in bare if n > target and hubs[n] == hubs.get(target)):
            word = sketch.variables[number].word
            if sketch.edges_at(number)[0].item.after_and or (word and word.after_and):
                yield number

    def _asked(self, sketch: Sketch, free: list[int]) -> tuple[int | None, bool]:
        """The variable that word order points to, and whether a question word does."""
        position, wording = self.question_word or 0, self.wording
        homes = list(zip(self.items, sketch.homes, strict=True))
        later = [pair for pair in homes if pair[0].end > position]
        for item, home in [*later, *reversed(homes[: len(homes) - len(later)])]:
            for number in self._spoken_of(sketch, item, home):
                if number in free:
                    reach = position + 1 + 2 * (item.kind == "type")  # "what is the book"
                    is_next = self.question_word is not None and item.start <= reach
                    is_first = item.kind == "type" and item.is_plural and item is self.items[0]
                    return number, is_next or item.is_question_word or (
                        is_first and not wording.is_a(item.end, "possessive")
                    )
        return free[0], False

    def _spoken_of(self, sketch: Sketch, item: Item, home: int) -> list[int]:
        if item.kind == "relation" and not self.wording.is_a(item.end, "possessive"):
            edge = sketch.edges[home]
            ends = [edge.object, edge.subject]
            if self.domain.is_loop(edge.relation):
                ends.sort(key=lambda number: len(sketch.edges_at(number)))
            return ends
        if item.kind == "name" and item.relations and self.domain.is_inflected(item.parts[0]):
            return [edge.subject for edge in sketch.edges_at(home)]  # "novels" are books
        return [home] if item.kind == "type" and not item.qualifies else []
