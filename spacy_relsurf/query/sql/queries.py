"""Whole plans as SQL."""

from dataclasses import dataclass, replace
from typing import Any

from sqlglot import exp

from .. import algebra as a
from ..errors import PlanError, TooCostlyError
from ..kinds import find_table
from ..results import Format
from ..tree import MOST_LEVELS, depth, is_grouped, walk
from .cells import Sql, Typed, aliased, alike, cast, column, connected, is_null, name, negated
from .expressions import condition, expression
from .groups import Groups
from .scopes import Bound, Layer, Rows, Scope, Statement, Term, ordering

MOST_PARTS, MOST_QUERIES = 5000, 200
_MOST_ROWS = 2**60
_SET_OPERATIONS = {"union": exp.Union, "intersect": exp.Intersect, "except": exp.Except}


@dataclass(frozen=True)
class Written:
    """A statement. Its columns are the plan's, then the source's text for some of those."""

    sql: str
    parameters: tuple[Any, ...]
    formats: list[Format]
    text_columns: dict[int, int]


def write_sql(plan: a.Plan, statement: Statement, limit: int) -> Written:
    """For up to `limit` rows. Raises `PlanError` if the plan doesn't fit the data."""
    parts = list(walk(plan))
    if len(parts) > MOST_PARTS or sum(isinstance(part, a.Query) for part in parts) > MOST_QUERIES:
        raise TooCostlyError(f"The plan has over {MOST_PARTS:,} parts or {MOST_QUERIES} queries.")
    if depth(plan) > MOST_LEVELS:
        raise TooCostlyError(f"The plan is nested over {MOST_LEVELS} deep.")
    scope = Scope(statement, _query)
    if isinstance(plan, a.Query):
        rows = _cut(_query(plan, scope), 0, limit)
    else:
        rows = Rows(exp.Select(), [Typed(condition(plan, scope), "flag")], [])
    texts = {i: cell.written() for i, cell in enumerate(rows.cells) if cell.written}
    rows.select.set("expressions", [*(cell.value for cell in rows.cells), *texts.values()])
    return Written(
        *statement.finish(rows.select),
        [Format(cell.kind, cell.unit, cell.period) for cell in rows.cells],
        {i: place for place, i in enumerate(texts, len(rows.cells))},
    )


def _query(query: a.Query, outer: Scope) -> Rows:
    if isinstance(query, a.Combine):
        return _combine(query, outer)
    if not (query.sources and query.columns) or min(query.limit or 0, query.offset) < 0:
        raise PlanError("A query needs a source and a column, and no limit or offset below 0.")
    scope, statement = outer.inside(), outer.statement
    select = _joined(query, scope)
    order = [term for source in scope.sources.values() for term in source.order]
    ranks = bool(query.ties and query.order_by and query.limit is not None)
    if grouped := is_grouped(query):
        scope = Groups(query, scope, select, order)
        select, order = scope.select, scope.order()
    cells = [expression(each, scope) for each in query.columns]
    keys = [
        term
        for key in query.order_by
        if not isinstance(key.by, a.Value)
        for term in statement.terms(expression(key.by, scope), key.descending)
    ]
    rows = Rows(select, cells, [*keys, *order])
    if query.distinct:
        is_simple = not grouped and all(isinstance(each, a.Field) for each in query.columns)
        rows = _distinct(rows if is_simple else _layered(rows, statement), statement)
    if ranks and keys and query.limit:
        if any(isinstance(part, a.Query | a.Share) for key in query.order_by for part in walk(key)):
            rows = _layered(rows, statement)  # DuckDB allows no window within another's order
        return _ranked(rows, len(keys), query.offset, query.limit, statement)
    if query.limit is not None or query.offset:
        return _cut(rows, query.offset, query.limit)
    return rows


def _joined(query: a.Select, scope: Scope) -> exp.Select:
    select, tests = exp.Select(), []
    for source in query.sources:
        if source.name in scope.sources:
            raise PlanError(f"Two sources are called '{source.name}'. Give one an alias.")
        is_first = not scope.sources
        bound = scope.sources[source.name] = _source(source, scope)
        on = [condition(source.on, scope)] if source.on else []
        if is_first:
            select.set("from_", exp.From(this=bound.relation))
            tests += on
        else:
            side = "LEFT" if source.outer else None
            select.append("joins", exp.Join(this=bound.relation, on=connected(on), side=side))
    tests += [condition(query.where, scope)] if query.where else []
    select.set("where", exp.Where(this=connected(tests)) if tests else None)
    return select


def _source(source: a.Source, scope: Scope) -> Bound:
    statement = scope.statement
    if isinstance(source.table, str):
        table = find_table(statement.dataset, source.table)
        return statement.table(table, statement.alias(source.name))
    assert scope.outer
    rows = _query(source.table, scope.outer)
    layer = Layer(rows.select, statement.alias(source.alias))
    cells = {str(i): cell.through(layer.lift) for i, cell in enumerate(rows.cells)}

    def cell(position: str) -> Typed:
        if position not in cells:
            raise PlanError(f"'{source.name}' has no column '{position}'.")
        return cells[position]

    return Bound(layer.relation, cell, layer.lift_terms(rows.order or [Term(_count(0))]))


def _layered(rows: Rows, statement: Statement) -> Rows:
    layer = Layer(rows.select, statement.alias("result"))
    cells = [cell.through(layer.lift) for cell in rows.cells]
    return Rows(layer.reader(), cells, layer.lift_terms(rows.order))


def _distinct(rows: Rows, statement: Statement) -> Rows:
    """Each different row, where it first comes."""
    if not (order := rows.order):
        return rows
    keys = [value for cell in rows.cells for value in cell.identity()]
    rows.select.set("group", exp.Group(expressions=keys))

    def with_first_text(cell: Typed) -> Typed:
        written = cell.written
        return replace(cell, written=written and (lambda: statement.first(written(), order)))

    terms = [
        Term(statement.first(value, order[: i + 1]), descending)
        if i
        else Term((exp.Max if descending else exp.Min)(this=value), descending)
        for i, (value, descending) in enumerate(order)
    ]
    return Rows(rows.select, list(map(with_first_text, rows.cells)), terms)


def _cut(rows: Rows, offset: int, limit: int | None) -> Rows:
    select = rows.select
    if rows.is_cut and (earlier := select.args.get("limit")) and limit is not None and not offset:
        limit = min(limit, int(earlier.expression.name))
    select.set("order", ordering(rows.order))
    if limit is not None:
        select.set("limit", exp.Limit(expression=_count(limit)))
    if offset:
        select.set("offset", exp.Offset(expression=_count(offset)))
    return replace(rows, is_cut=True)


def _ranked(rows: Rows, keys: int, offset: int, limit: int, statement: Statement) -> Rows:
    """The rows in the chosen places, and all that tie with any of them."""
    layer, order = Layer(rows.select, statement.alias("ranked")), rows.order[:keys]
    first_place = layer.lift(exp.Window(this=exp.Rank(), order=ordering(order)))
    tests = [
        negated(is_null(layer.lift(order[0].value))),
        exp.LTE(this=first_place, expression=_count(offset + limit)),
    ]
    if offset:
        last_place = exp.Window(this=exp.Count(this=exp.Star()), order=ordering(order))
        tests.append(exp.GT(this=layer.lift(last_place), expression=_count(offset)))
    select = layer.reader()
    select.set("where", exp.Where(this=connected(tests)))
    cells = [cell.through(layer.lift) for cell in rows.cells]
    return Rows(select, cells, layer.lift_terms(rows.order))


def _combine(query: a.Combine, outer: Scope) -> Rows:
    statement = outer.statement
    sides = [_layered_if_cut(_query(side, outer), statement) for side in (query.left, query.right)]
    if len(sides[0].cells) != len(sides[1].cells):
        raise PlanError(f"The two sides of the {query.operator} differ in their number of columns.")
    alias, cells, order = statement.alias(query.operator), [], []

    def add(values: list[Sql]) -> Sql:
        label = f"c{len(sides[0].select.expressions)}"
        for side, value in zip(sides, values, strict=True):
            side.select.append("expressions", exp.Alias(this=value, alias=name(label)))
        return column(alias, label)

    has_texts, is_union = False, query.operator == "union"
    for left, right in zip(sides[0].cells, sides[1].cells, strict=True):
        if is_union and (left.kind == "date") != (right.kind == "date"):
            left, right = left.as_text(), right.as_text()
        pair = left, right = alike(left, right)
        cell = replace(_either(left, right), value=add([left.value, right.value]))
        order += statement.terms(cell)
        # Only a union can carry the source's text: in the others it would part "$5" from "5.00".
        irregular = left.irregular or right.irregular
        if irregular or (is_union and (left.written or right.written)):
            text = add([_text(each, is_union) for each in pair])
            cell = replace(cell, written=lambda text=text: text, irregular=irregular)  # type: ignore[misc]
            has_texts = True
            order += [Term(statement.by_code_point(cell.stray()))] * irregular
        cells.append(cell)
    both = _SET_OPERATIONS[query.operator](
        this=sides[0].select, expression=sides[1].select, distinct=True
    )
    select = exp.Select(from_=exp.From(this=aliased(both, alias)))
    if has_texts and is_union:
        ties = [Term(statement.by_code_point(cell.written())) for cell in cells if cell.written]
        rows = _distinct(Rows(select, cells, order + ties), statement)
        return replace(rows, order=rows.order[: len(order)])
    return Rows(select, cells, order)


def _either(left: Typed, right: Typed) -> Typed:
    """What holds of a cell that may come from either side."""
    exact = left.decimals is not None and right.decimals is not None
    return Typed(
        left.value,
        left.kind if left.kind == right.kind else "number",
        left.unit if left.unit == right.unit else "",
        left.period if left.period == right.period else "",
        decimals=max(left.decimals or 0, right.decimals or 0) if exact else None,
    )


def _text(cell: Typed, is_union: bool) -> Sql:
    if is_union:
        return cell.as_text().value
    return cell.stray() if cell.irregular else cast(exp.Null(), "TEXT")


def _layered_if_cut(rows: Rows, statement: Statement) -> Rows:
    return _layered(rows, statement) if rows.is_cut else rows


def _count(number: int) -> Sql:
    return exp.Literal.number(min(int(number), _MOST_ROWS))
