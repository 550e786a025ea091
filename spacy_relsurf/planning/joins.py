"""The joins that a plan leaves out: the cheapest way along the keys between the tables it reads."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cache
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

import numpy as np

from ..graph.records import BLANK, ROW, Link
from ..lang.normalize import fold
from ..query import algebra as a
from ..query.tree import all_of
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

    @property
    def start(self) -> str:
        return self.link.table if self.is_to_one else self.link.target

    @property
    def on(self) -> a.Condition | None:
        return along(self.link, self.link.target)


def along(link: Link, target: str) -> a.Condition | None:
    """That a record points to one of the source called `target`."""
    pairs = zip(link.columns, link.target_columns, strict=True)
    return all_of(*(a.Compare(a.Field(link.table, c), "=", a.Field(target, t)) for c, t in pairs))


def way_to(tables: Collection[str], steps: list[Step]) -> list[Step]:
    """The steps that lead to some tables, last first."""
    way: list[Step] = []
    for step in reversed(steps):
        if step.table in tables or any(step.table == later.start for later in way):
            way.append(step)
    return way


def rooted(steps: list[Step], first: str) -> list[Step]:
    """The same joins, starting from another of their tables."""
    way = way_to({first}, steps)
    return [Step(step.start, step.link) for step in way] + [s for s in steps if s not in way]


class Joiner:
    def __init__(self, catalog: Catalog) -> None:
        self.steps: dict[str, list[Step]] = defaultdict(list)
        self._dataset, self.is_loose = catalog.dataset, cache(self._is_loose)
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

    def is_for_any(self, step: Step) -> bool:
        """Whether a link might point to any record. One named "translator" is for some people."""
        link = step.link
        if link not in self._roles or self._dataset.table(link.table).owner == link.target:
            return True
        return fold(link.columns[0])[:3] == fold(link.target)[:3]  # as "cust_no" is for customers

    def _is_loose(self, link: Link) -> bool:
        """Whether some record may point to none. Of a live database, only a sample is at hand."""
        if self._dataset.server or link.table not in self._dataset.cells:
            return True
        own = self._dataset.cells[link.table][link.columns[0]]
        if (own.codes == BLANK).any():
            return True
        if link.target_columns[0] == ROW:
            return False
        known = self._dataset.cells[link.target][link.target_columns[0]]
        if self._dataset.table(link.table).column(link.columns[0]).kind == "text":
            return not set(known.texts).issuperset(own.texts)
        return not np.isin(own.values, known.values).all()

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
