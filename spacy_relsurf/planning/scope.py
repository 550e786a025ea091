"""The tables that one `Select` reads, gathered as its columns are named and then joined."""

from dataclasses import replace
from typing import NamedTuple

from ..graph.records import ROW, Column, Link
from ..query import algebra as a
from ..query.errors import PlanError
from ..query.tree import all_of, conjuncts, free_sources, is_grouped, output_parts, walk
from .catalog import Catalog, Item
from .joins import Joiner, Step


class Term(NamedTuple):
    node: a.Expression
    column: Column  # whose kind and unit a value that meets it must have
    item: int | None = None  # whose cells such a value is looked up in


class Scope:
    def __init__(self, catalog: Catalog, joiner: Joiner) -> None:
        self.catalog, self.joiner = catalog, joiner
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

    def joined(self, select: a.Select) -> a.Query:
        """The select with its sources. A join that only filters repeats no row of the answer."""
        if not self._tables:
            return self._of_queries(select)
        if not self._named and not self._aliases and (totals := _apart(select)):
            return self._of_queries(totals)
        steps = self.joiner.connect(self._tables, self._named, self._tested)
        if steps is None:
            raise PlanError(f"No keys join {' and '.join(dict.fromkeys(self._tables))}.")
        sources, tests = [a.Source(self._tables[0])], conjuncts(select.where)
        counted = _counted_from_zero(select, steps)
        outer = _on_the_way(steps, counted | self._may_lack(select))
        for step in steps:
            # "Fewer than two orders in May" includes whoever has none in May.
            own = [t for t in tests if step.table in counted and free_sources(t) == {step.table}]
            tests = [test for test in tests if test not in own]
            is_outer = step.table in outer or (step.table in self._optional and step.is_to_one)
            on = all_of(_on(step.link, step.link.target), *own)
            sources.append(a.Source(step.table, on=on, outer=is_outer))
        select = replace(select, where=all_of(*tests))
        for alias, link in self._aliases.items():
            sources.append(a.Source(link.target, alias, _on(link, alias), alias in self._optional))
        select = replace(select, sources=tuple(sources))
        if is_grouped(select) or select.distinct:
            return select
        shown = free_sources(replace(select, sources=(), where=None))
        if any(self.catalog.dataset.table(str(s.table)).owner for s in sources if s.name in shown):
            return replace(select, distinct=not select.order_by)
        if any(not step.is_to_one and step.table not in shown for step in steps):
            return replace(select, group_by=tuple(a.Field(name, ROW) for name in sorted(shown)))
        return select

    def _may_lack(self, select: a.Select) -> set[str]:
        """The tables in which a record needs no partner to meet the tests, or to be counted."""
        tests = conjuncts(select.where)
        mixed = [
            test
            for test in tests
            if isinstance(test, a.Or)
            and len({frozenset(free_sources(c)) for c in test.conditions}) > 1
        ]
        shares = [p.where for p in output_parts(select) if isinstance(p, a.Share) and p.where]
        # A missing partner would pass for one whose cell is blank, or differs.
        found = [
            test
            for test in (*mixed, *shares)
            if not any(isinstance(part, a.Not | a.Blank) for part in walk(test))
        ]
        tables = {table.name: table for table in self.catalog.dataset.tables}
        for test in tests:
            match test:
                case a.Blank(a.Field(source, column)) if source in tables:
                    found += [test] * ((column,) == tables[source].key)
        return set().union(*map(free_sources, found))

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


def _counted_from_zero(select: a.Select, steps: list[Step]) -> set[str]:
    """The tables of which a group may have no record: under a limit, or beside another's total."""
    many = {step.table for step in steps if not step.is_to_one} - free_sources(
        a.Select((), select.group_by)
    )
    totals = (part for part in output_parts(select) if isinstance(part, a.Aggregate))
    found = many.intersection(name for total in totals for name in free_sources(total))
    found = found if select.group_by and len(found) > 1 and not select.where else set()
    for test in conjuncts(select.having):
        match test:
            case a.Compare(a.Aggregate("count") as count, operator, a.Value(number)):
                if operator in ("<", "<=") or (operator, number) == ("=", 0):
                    found |= many & free_sources(count)
    return found


def _on_the_way(steps: list[Step], tables: set[str]) -> set[str]:
    """Those that steps reach, with the ones between them and the first."""
    found = tables & {step.table for step in steps}
    for step in reversed(steps):
        if step.table in found:
            found |= {step.link.table, step.link.target}
    return found


def _on(link: Link, target: str) -> a.Condition | None:
    pairs = zip(link.columns, link.target_columns, strict=True)
    return all_of(*(a.Compare(a.Field(link.table, c), "=", a.Field(target, t)) for c, t in pairs))
