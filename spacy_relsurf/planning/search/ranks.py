"""Which variable each superlative ranks or comparative compares, and by what."""

from collections.abc import Iterator
from typing import NamedTuple

from .domain import Domain
from .items import Item
from .sketch import Sketch
from .wording import Wording

_OTHER_NOUN, _NO_NOUN, _VAGUE = 4.0, 1.5, 2.0


class Rank(NamedTuple):
    variable: int
    degree: Item
    relation: int | None  # None where the variable is counted


class Ranker:
    def __init__(
        self, items: list[Item], degrees: list[Item], wording: Wording, domain: Domain
    ) -> None:
        self.items, self.degrees, self.wording, self.domain = items, degrees, wording, domain

    def __call__(self, sketch: Sketch) -> tuple[float, tuple[Rank, ...]] | None:
        """None if some degree fits nothing in the sketch."""
        total = 0.0
        ranks: list[Rank] = []
        for degree in self.degrees:
            options = list(self._options(sketch, degree))
            if degree.within_cue:
                subject = sketch.edges[sketch.homes[self.items.index(degree.within_cue)]].subject
                if sketch.variables[subject].fixed:
                    continue
                options = [
                    (0.5 + degree.relations[r.relation or 0], r)
                    for _, r in options
                    if r.variable == subject
                ]
            ranked = {rank.variable for rank in ranks if not rank.degree.than}
            options = [
                option for option in options if degree.than or option[1].variable not in ranked
            ]
            if not options:
                return None
            (cost, rank), *others = sorted(options, key=lambda option: option[0])
            # "Largest" can mean any number, but not one of several.
            is_vague = rank.relation is not None and degree.relations[rank.relation] > _VAGUE
            if is_vague and any(c == cost and r.variable == rank.variable for c, r in others):
                return None
            total += cost
            ranks.append(rank)
        return total, tuple(ranks)

    def _options(self, sketch: Sketch, degree: Item) -> Iterator[tuple[float, Rank]]:
        noun = None if degree.than else self._noun_after(sketch, degree)
        if degree.counts and not degree.relations:
            if noun is not None and not sketch.variables[noun].fixed and sketch.edges_at(noun):
                yield 0.0, Rank(noun, degree, None)
            return
        for number, variable in enumerate(sketch.variables):
            if degree.than and degree.than.types[0] != variable.type:
                continue
            if variable.fixed and not (variable.fixed.is_choice or degree.than):
                continue
            gaps = [
                degree.start - item.start
                for item, home in zip(self.items, sketch.homes, strict=True)
                if item.kind == "type" and home == number and item.start < degree.start
            ]
            if noun is not None:
                distance = _OTHER_NOUN * (number != noun)
            else:
                distance = 0.1 * min(gaps) if gaps else _NO_NOUN
            for relation, cost in degree.relations.items():
                if self.domain.ends[relation][0] == variable.type:
                    yield distance + 0.3 * cost, Rank(number, degree, relation)

    def _noun_after(self, sketch: Sketch, degree: Item) -> int | None:
        """The variable of the noun in "longest book", "longest of the books", "longest X book"."""
        position = degree.end + (self.wording.is_a(degree.end, "of") and not degree.measure_said)
        category = None
        for item, home in zip(self.items, sketch.homes, strict=True):
            if degree.end <= item.start <= self.wording.next_word(position):
                if item.is_noun and not (category is not None and item.kind == "relation"):
                    return home if item.kind == "type" else sketch.edges[home].object
                if item.is_fixed:
                    position, bearer = item.end, sketch.bearer(item, home)
                    category = bearer if bearer != home and not degree.counts else None
        return category
