"""Grouping and aggregates as SQL."""

from collections.abc import Callable
from dataclasses import replace

from sqlglot import exp

from .. import algebra as a
from ..joins import counted_once
from ..kinds import aggregate_kind
from ..tree import all_of, output_parts
from .cells import MOST_DECIMALS, Sql, Typed, cast, coalesce, connected, divided, rounded
from .expressions import condition, expression
from .scopes import Layer, Scope, Term

_FUNCTIONS = {"count": exp.Count, "sum": exp.Sum, "mean": exp.Avg, "min": exp.Min, "max": exp.Max}


def _as_it_is(value: Sql) -> Sql:
    return value


class Groups(Scope):
    """The scope of a grouped query's columns, `having` and order.

    `select` is the SQL in which they stand. It may read the groups from a layer, and that may
    read the rows from another, but each is added only where one SELECT can't do the work.
    """

    def __init__(self, plan: a.Select, rows: Scope, select: exp.Select, order: list[Term]) -> None:
        super().__init__(rows.statement, rows.write_query, rows.outer)
        self._plan, self._rows, self._row_order = plan, rows, order
        self._from_rows: Callable[[Sql], Sql] = _as_it_is
        self._from_groups: Callable[[Sql], Sql] = _as_it_is
        parts = list(output_parts(plan))
        self._aggregates = list(dict.fromkeys(p for p in parts if isinstance(p, a.Aggregate)))
        if any(counted_once(each, plan, self.statement.dataset) for each in self._aggregates):
            layer = Layer(select, self.statement.alias("rows"))
            select, self._from_rows = layer.reader(), layer.lift
        keys = {key: expression(key, rows) for key in plan.group_by if not isinstance(key, a.Value)}
        self._partition = [value for key in keys.values() for value in key.identity()]
        if keys:
            select.set("group", exp.Group(expressions=list(map(self._from_rows, self._partition))))
        # Engines differ over a subquery that reads a group, and over a total with no aggregate.
        self._is_layered = not (keys or self._aggregates) or any(
            isinstance(part, a.Query) for part in parts
        )
        if self._is_layered:
            layer = Layer(select, self.statement.alias("groups"))
            select, self._from_groups = layer.reader(), layer.lift
            layer.lift(exp.Count(this=exp.Star()))
        self.select = select
        self._keys: dict[a.Expression, Typed] = {key: self._key(cell) for key, cell in keys.items()}
        if plan.having:
            clause = exp.Where if self._is_layered else exp.Having
            select.set(clause.key, clause(this=condition(plan.having, self)))

    def order(self) -> list[Term]:
        terms: list[Term] = []
        for key in self._keys.values():
            terms += self.statement.terms(key)
            if key.irregular:
                terms += [Term(self.statement.by_code_point(key.stray()))]
        return terms

    def known(self, expression: a.Expression) -> Typed | None:
        return self._keys.get(expression)

    def field(self, wanted: a.Field) -> Typed:
        if wanted in self._keys:
            return self._keys[wanted]
        if wanted.source not in self._rows.sources:
            return super().field(wanted)
        order = self._row_order
        match [each for each in self._aggregates if each.function in ("min", "max")]:
            case [a.Aggregate(function, of, where=None)] if of:
                # Beside a lone minimum or maximum, the row that has it is the one meant.
                order = [
                    *self.statement.terms(expression(of, self._rows), function == "max"),
                    *order,
                ]
        return self._rows.field(wanted).through(lambda value: self._first(value, order))

    def aggregate(self, wanted: a.Aggregate | a.Share) -> Typed:
        if isinstance(wanted, a.Share):
            return self._share(wanted)
        return self._aggregate(wanted).through(self._from_groups)

    def _key(self, cell: Typed) -> Typed:
        written = cell.written
        return replace(
            cell,
            value=self._from_groups(self._from_rows(cell.value)),
            written=written and (lambda: self._first(written(), self._row_order)),
        )

    def _first(self, value: Sql, order: list[Term]) -> Sql:
        order = [Term(self._from_rows(term.value), term.descending) for term in order]
        return self._from_groups(self.statement.first(self._from_rows(value), order))

    def _aggregate(self, wanted: a.Aggregate) -> Typed:
        function, statement = wanted.function, self.statement
        of = expression(wanted.of, self._rows) if wanted.of else None
        kind, tests = aggregate_kind(function, of.kind if of else None), self._filters(wanted)

        def apply(function: str, value: Sql) -> Sql:
            value = self._from_rows(value) if of else value
            if wanted.distinct and of:
                value = exp.Distinct(expressions=[value])
            total = _FUNCTIONS[function](this=value)
            where = exp.Where(this=connected(tests))
            return exp.Filter(this=total, expression=where) if tests else total

        if of is None:
            return Typed(apply("count", exp.Star()), kind, decimals=0)
        if function == "count":
            counted = of.presence()
            if wanted.distinct:
                counted = coalesce(cast(of.value, "TEXT"), counted) if of.irregular else of.value
            return Typed(apply("count", counted), kind, decimals=0)
        if function in ("min", "max"):
            value = statement.by_code_point(of.value) if kind == "text" else of.value
            return replace(of.bare(), value=apply(function, value))
        value, decimals = statement.number(of.value), of.decimals
        if function == "sum":
            return Typed(rounded(apply("sum", value), decimals), kind, of.unit, decimals=decimals)
        if not decimals or decimals > MOST_DECIMALS:
            return Typed(apply("mean", value), kind, of.unit)
        # Dividing whole numbers makes equal means equal floats, so that they tie.
        scale = exp.Literal.number(10**decimals)
        total, count = (exp.Mul(this=apply(f, value), expression=scale) for f in ("sum", "count"))
        return Typed(exp.Paren(this=divided(exp.Round(this=total), count)), kind, of.unit)

    def _filters(self, wanted: a.Aggregate) -> list[Sql]:
        tests = [exp.Paren(this=condition(wanted.where, self._rows))] if wanted.where else []
        if not (names := counted_once(wanted, self._plan, self.statement.dataset)):
            return list(map(self._from_rows, tests))
        records = [term.value for name in names for term in self._rows.sources[name].order]
        place = exp.Window(this=exp.RowNumber(), partition_by=[*self._partition, *records, *tests])
        is_first = exp.EQ(this=self._from_rows(place), expression=exp.Literal.number(1))
        return [*map(self._from_rows, tests), is_first]

    def _share(self, wanted: a.Share) -> Typed:
        if wanted.where:
            narrowed = replace(wanted.of, where=all_of(wanted.of.where, wanted.where))
            part, whole = self.aggregate(narrowed), self.aggregate(wanted.of)
        else:
            everything = a.Select(self._plan.sources, (wanted.of,), self._plan.where)
            assert self.outer
            part, whole = self.aggregate(wanted.of), expression(everything, self.outer)
        aggregate_kind("sum", part.kind)
        amount = self.statement.number(coalesce(part.value, exp.Literal.number(0)))
        scaled = rounded(exp.Mul(this=amount, expression=exp.Literal.number(100)), part.decimals)
        return Typed(exp.Paren(this=divided(scaled, whole.value)), "number", "%")
