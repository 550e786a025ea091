"""A tree of variables joined by relations: a plan before it is known what is asked."""

from collections.abc import Iterator
from typing import NamedTuple

from .items import Item


class Variable(NamedTuple):
    type: str
    touched: int  # the last item that spoke of it
    fixed: Item | None = None  # a name or a value
    word: Item | None = None  # a type word
    excluded: Item | None = None  # "other than X"


class Edge(NamedTuple):
    relation: int
    subject: int
    object: int
    item: Item  # the one that brought it in
    cue: Item | None
    negated: bool

    @property
    def relations(self) -> list[int]:
        return [self.relation, *(self.cue.also if self.cue else ())]

    def other(self, variable: int) -> int:
        return self.subject + self.object - variable


class Sketch(NamedTuple):
    cost: float = 0.0
    variables: tuple[Variable, ...] = ()
    edges: tuple[Edge, ...] = ()
    homes: tuple[int, ...] = ()  # for each item, its variable or, for a cue, its edge

    @property
    def gaps(self) -> int:
        """How many more edges would make it one tree."""
        return len(self.variables) - 1 - len(self.edges)

    def edges_at(self, variable: int) -> list[Edge]:
        return [edge for edge in self.edges if variable in (edge.subject, edge.object)]

    def bearer(self, item: Item, home: int) -> int:
        """The variable that an item stands for. A category ("novels") stands for its members."""
        edges = self.edges_at(home) if item.kind == "name" else []
        is_category = len(edges) == 1 and edges[0].object == home and edges[0].cue is None
        return edges[0].subject if is_category else home

    def items_of(self, edge: Edge, seen_from: int) -> list[Item]:
        """What brought an edge in, and the name or value at its far end."""
        far = self.variables[edge.other(seen_from)].fixed
        return [edge.item, far] if far else [edge.item]

    def group_of(self, variable: int) -> set[int]:
        group = {variable}
        for _ in self.edges:
            group |= {e.other(v) for e in self.edges for v in (e.subject, e.object) if v in group}
        return group

    def twins(self) -> Iterator[tuple[int, int, int]]:
        """Two uses of one relation that meet, as (end, middle, end): two people of one team."""
        for i, first in enumerate(self.edges):
            for second in (edge for edge in self.edges[:i] if edge.relation == first.relation):
                if first.subject == second.subject:
                    yield first.object, first.subject, second.object
                elif first.object == second.object:
                    yield first.subject, first.object, second.subject
