"""The tables that one `Select` reads, gathered as its columns are named and then joined."""

from dataclasses import replace
from typing import NamedTuple

from ..graph.records import ROW, Column, Link
from ..query import algebra as a
from ..query.errors import PlanError
from ..query.tree import free_sources, is_grouped
from .catalog import Catalog, Item
from .joins import Joiner, Step, along, rooted, way_to
from .partners import asks_for_partners, count_from_zero, only_describing, unneeded_by_tests
from .words import Question


class Term(NamedTuple):
    node: a.Expression
    column: Column  # whose kind and unit a value that meets it must have
    item: int | None = None  # whose cells such a value is looked up in


class Scope:
    def __init__(self, catalog: Catalog, joiner: Joiner, question: Question) -> None:
        self.catalog, self.joiner, self.question = catalog, joiner, question
        self._tables: list[str] = []
        self._aliases: dict[str, Link] = {}  # of the records that `via` reaches
        self._named: list[Link] = []
        self._tested: list[Link] = []
        self._optional: set[str] = set()

    def reads(self, table: str) -> bool:
        return table in self._tables

    def field(self, position: int) -> Term:
        item = self.catalog.items[position]
        self._tables += [item.table.name, item.home[0]]
        if item.listed_in:
            self._named.append(self.catalog.owner_link(item.listed_in))
        assert item.column
        return Term(a.Field(*item.home), item.column, position)

    def row(self, position: int) -> a.Field:
        self._tables.append(table := self.catalog.items[position].name)
        return a.Field(table, ROW)

    def all(self, position: int) -> list[Term]:
        """A table's own columns, which hold any list that the source wrote in one cell."""
        table = self.catalog.items[position].table
        self._tables.append(table.name)
        return [Term(a.Field(table.name, column.name), column) for column in table.columns]

    def via(self, pointer: int, position: int) -> Term:
        """A column of the record that another column points to."""
        start, item = self.catalog.items[pointer], self.catalog.items[position]
        link = self.catalog.link(start)
        if not link or link.target != item.table.name or not item.column:
            raise PlanError(f"'{start.name}' doesn't lead to '{item.name}'.")
        self.field(pointer)
        self._aliases[alias := f"{start.name} of {start.table.name}"] = link
        if item.listed_in:
            owner = self.catalog.owner_link(item.listed_in)
            self._aliases[f"{item.name} of {alias}"] = Link(
                alias, owner.target_columns, owner.table, owner.columns
            )
            alias = f"{item.name} of {alias}"
        return Term(a.Field(alias, item.name), item.column, position)

    def include(self, position: int) -> None:
        """Join a table, or join along a column's link."""
        item = self.catalog.items[position]
        self._tables.append(item.table.name)
        if link := self.catalog.link(item):
            self._named.append(link)
            self._tables += [link.table, link.target] * (link.target in self.catalog.tables)

    def has_item(self, item: Item, test: a.Condition) -> a.Condition:
        assert item.listed_in
        link = self.catalog.owner_link(item.listed_in)
        self._tables.append(link.target)
        owners = a.Select((a.Source(link.table),), (a.Field(link.table, link.columns[0]),), test)
        return a.In(a.Field(link.target, link.target_columns[0]), owners)

    def note_tested(self, position: int) -> None:
        self._tested += filter(None, [self.catalog.link(self.catalog.items[position])])

    def make_optional(self, test: a.Condition) -> None:
        self._optional |= free_sources(test)

    def joined(self, select: a.Select, is_nested: bool) -> a.Query:
        """The select with its sources. A join that only filters repeats no row of the answer."""
        if not self._tables:
            return self._of_queries(select)
        if not self._named and not self._aliases and (totals := _apart(select)):
            return self._of_queries(totals)
        steps = self.joiner.connect(self._tables, self._named, self._tested)
        if steps is None:
            raise PlanError(f"No keys join {' and '.join(dict.fromkeys(self._tables))}.")
        select = self._counted(select, steps, is_nested) or self._sourced(select, steps)
        sources = list(select.sources)
        for alias, link in self._aliases.items():
            is_outer = alias in self._optional or (
                alias in only_describing(select, sources[0].name) and self.joiner.is_loose(link)
            )
            sources.append(a.Source(link.target, alias, along(link, alias), is_outer))
        select = replace(select, sources=tuple(sources))
        if is_grouped(select) or select.distinct:
            return select
        shown = free_sources(replace(select, sources=(), where=None))
        if any(self.catalog.dataset.table(str(s.table)).owner for s in sources if s.name in shown):
            return replace(select, distinct=not select.order_by)
        steps = rooted(steps, sources[0].name)
        if any(not step.is_to_one and step.table not in shown for step in steps):
            return replace(select, group_by=tuple(a.Field(name, ROW) for name in sorted(shown)))
        return select

    def _counted(self, select: a.Select, steps: list[Step], is_nested: bool) -> a.Select | None:
        """A customer with no orders has the fewest, and lowers the average count."""
        is_narrowed = select.where or select.having
        if not select.group_by or (not is_narrowed and asks_for_partners(self.question)):
            return None
        key = select.group_by[0]
        # A list of the keys that one table holds speaks of no other table.
        if isinstance(key, a.Field) and (
            key not in select.columns or select.having or select.limit
        ):
            steps = steps + self._step_to_target(key, steps)
        if not select.having and not all(map(self.joiner.is_for_any, steps)):
            return None
        return count_from_zero(select, self._tables[0], steps, is_nested)

    def _step_to_target(self, key: a.Field, steps: list[Step]) -> list[Step]:
        """The join, if one is lacking, to the records that a column of keys points to."""
        joined = {self._tables[0], *(step.table for step in steps)}
        for step in self.joiner.steps[key.source]:
            is_along_key = step.is_to_one and step.link.columns == (key.column,)
            if is_along_key and step.table not in joined and self.joiner.is_for_any(step):
                return [step]
        return []

    def _sourced(self, select: a.Select, steps: list[Step]) -> a.Select:
        """An order that names no customer is still listed, and still counts towards a total."""
        first, keys = self._tables[0], {t.name: t.key for t in self.catalog.dataset.tables}
        outer = {step.table for step in way_to(unneeded_by_tests(select, keys), steps)}
        for finest in dict.fromkeys(self._tables) if steps and not outer else ():
            turned = rooted(steps, finest)
            described = way_to(only_describing(select, finest), turned)
            needed = way_to(free_sources(select.where or a.And(())), turned)
            spare = [step for step in described if step not in needed]
            is_finest = all(step.is_to_one for step in turned)
            if is_finest and any(self.joiner.is_loose(step.link) for step in spare):
                first, steps, outer = finest, turned, {step.table for step in spare}
        outer |= {step.table for step in steps if step.is_to_one and step.table in self._optional}
        joined = (a.Source(step.table, on=step.on, outer=step.table in outer) for step in steps)
        return replace(select, sources=(a.Source(first), *joined))

    def _of_queries(self, select: a.Select) -> a.Query:
        """A select whose columns are all queries, or sums of them."""
        only = select.columns[0]
        if isinstance(only, a.Query) and select == a.Select((), (only,)):
            return only
        any_table = max(self.catalog.dataset.tables, key=lambda table: table.size > 0)
        return replace(select, sources=(a.Source(any_table.name),), limit=1)


def _apart(select: a.Select) -> a.Select | None:
    """Plain totals of different tables, each as a query, since a join would leave records out."""
    totals = [c for c in select.columns if isinstance(c, a.Aggregate)]
    tables = [free_sources(total) for total in totals]
    is_plain = select == a.Select((), tuple(totals)) and all(len(own) == 1 for own in tables)
    if not is_plain or len(set().union(*tables)) < 2:
        return None
    pairs = zip(totals, tables, strict=True)
    return a.Select((), tuple(a.Select((a.Source(min(own)),), (total,)) for total, own in pairs))
