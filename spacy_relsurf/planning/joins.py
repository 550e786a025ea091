"""The joins that a plan leaves out: the cheapest way along the keys between the tables it reads."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from ..graph.records import Link
from ..lang.normalize import fold
from .catalog import Catalog
from .words import stem

# Two records that point to the same third are seldom what a question means by "related".
_SIBLING_COST, _TESTED_COST, _NAMED_COST = 0.6, 0.3, 0.01
# A link that is named for a role, and not for its target, is meant only where the plan names it.
_ROLE_COST = 0.2


class Step(NamedTuple):
    table: str  # the one that is reached
    link: Link

    @property
    def is_to_one(self) -> bool:
        return self.table == self.link.target


class Joiner:
    def __init__(self, catalog: Catalog) -> None:
        self.steps: dict[str, list[Step]] = defaultdict(list)
        self._lists = {table.name for table in catalog.dataset.tables if table.owner}
        self._roles = set(filter(_names_a_role, catalog.dataset.links))
        for link in catalog.dataset.links:
            if link.table != link.target and link.target in catalog.tables:
                self.steps[link.table].append(Step(link.target, link))
                self.steps[link.target].append(Step(link.table, link))

    def connect(
        self, tables: Sequence[str], named: Collection[Link] = (), tested: Collection[Link] = ()
    ) -> list[Step] | None:
        """Steps from the first table to all the others, or None if the keys don't join them.

        Of two links, the `named` one is taken, or else the one that is not `tested` for a value.
        """
        steps: list[Step] = []
        reached = list(tables[:1])
        while wanted := set(tables).difference(reached):
            path = self._nearest(reached, wanted, named, tested)
            if path is None:
                return None
            steps += path
            reached += [step.table for step in path]
        return steps

    def _nearest(
        self,
        reached: list[str],
        wanted: set[str],
        named: Collection[Link],
        tested: Collection[Link],
    ) -> list[Step] | None:
        order = count()
        queue: list[tuple[float, int, str, list[Step]]] = [(0, next(order), t, []) for t in reached]
        seen = set()
        while queue:
            cost, _, table, path = heappop(queue)
            if table in wanted:
                return path
            if table in seen:
                continue
            seen.add(table)
            for step in self.steps[table]:
                if step.link in named:
                    price = _NAMED_COST
                else:
                    is_sibling = bool(path) and path[-1].is_to_one and not step.is_to_one
                    price = 0.55 if step.link.table in self._lists else 1
                    price += _SIBLING_COST * is_sibling + _TESTED_COST * (step.link in tested)
                    price += _ROLE_COST * (step.link in self._roles)
                heappush(queue, (cost + price, next(order), step.table, [*path, step]))
        return None


def _names_a_role(link: Link) -> bool:
    column = fold(link.columns[0])
    return stem(fold(link.target)) not in column and column != fold(link.target_columns[0])
