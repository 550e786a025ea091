"""Expressions and conditions as SQL."""

import math
import re
from decimal import Decimal

from sqlglot import exp

from .. import algebra as a
from ..errors import PlanError
from ..kinds import arithmetic_kind, part_kind, period_bounds, period_of, value_kind
from .cells import (
    COMPARATORS,
    Sql,
    Typed,
    alike,
    call,
    cast,
    connected,
    divided,
    extract,
    is_null,
    negated,
    rounded,
    year_of,
)
from .scopes import Layer, Scope, Statement, ordering

_CYCLES = {
    "quarter_of_year": "QUARTER",
    "month_of_year": "MONTH",
    "day_of_month": "DAY",
    "weekday": "ISODOW",
    "hour": "HOUR",
}
_OPERATORS = {"+": exp.Add, "-": exp.Sub, "*": exp.Mul}
_PATTERNS = {"anywhere": "%{}%", "start": "{}%", "end": "%{}", "whole": "{}"}
_NUMBER = re.compile(r"-?\d*\.?\d+", re.ASCII)
_SECONDS_A_DAY = 86400


def expression(wanted: a.Expression, scope: Scope) -> Typed:
    if known := scope.known(wanted):
        return known
    match wanted:
        case a.Field():
            return scope.field(wanted)
        case a.Value(value):
            return _constant(value, scope.statement)
        case a.DatePart(part, of):
            return _date_part(part, expression(of, scope))
        case a.Arithmetic():
            return _arithmetic(wanted, scope)
        case a.Aggregate() | a.Share():
            return scope.aggregate(wanted)
        case a.Select() | a.Combine():
            return _first_cell(wanted, scope)
    raise PlanError(f"{type(wanted).__name__} stands where a value must.")


def condition(wanted: a.Condition, scope: Scope) -> Sql:
    """True where the condition holds, and false or NULL elsewhere."""
    match wanted:
        case a.Compare(left, operator, right):
            return _compare(left, operator, right, scope)
        case a.Between(of, low, high):
            return connected([_compare(of, ">=", low, scope), _compare(of, "<=", high, scope)])
        case a.Match(of, text, place):
            pattern = _PATTERNS[place].format(re.sub(r"[!%_]", r"!\g<0>", text))
            cell, bound = expression(of, scope).as_text(), _constant(pattern, scope.statement)
            like = exp.ILike(this=cell.value, expression=bound.value)
            return exp.Escape(this=like, expression=exp.Literal.string("!"))
        case a.Blank(of):
            return is_null(expression(of, scope).presence())
        case a.In(of, tuple() as values):
            return _among_values(expression(of, scope), values, scope.statement)
        case a.In(of, a.Select() | a.Combine() as query):
            return _among_rows(expression(of, scope), query, scope)
        case a.Exists(query):
            rows = scope.write_query(query, scope)
            return exp.Exists(this=_with_columns(rows.select, [c.value for c in rows.cells]))
        case a.Not(inner):
            return negated(condition(inner, scope))
        case a.And(members):
            return connected([condition(member, scope) for member in members])
        case a.Or(members):
            return connected([condition(member, scope) for member in members], exp.Or)
    raise PlanError(f"{type(wanted).__name__} stands where a condition must.")


def _constant(value: object, statement: Statement) -> Typed:
    if isinstance(value, str):
        if re.search("[\0\ud800-\udfff]", value):
            raise PlanError(f"{value!r} holds a character that no text can.")
        return Typed(cast(statement.bind(value), "TEXT"), "text")
    if not isinstance(value, int | float) or not abs(value) < math.inf or abs(value) > 1e300:
        raise PlanError("A value must be text, a finite number, true or false.")
    exponent = Decimal(str(float(value))).normalize().as_tuple().exponent
    bound = statement.bind(int(value) if value % 1 == 0 and abs(value) < 2**63 else float(value))
    return Typed(bound, value_kind(value), decimals=max(0, -int(exponent)))


def _date_part(part: str, of: Typed) -> Typed:
    kind = part_kind(part, of.kind)
    if kind == "year":
        return year_of(of)
    if kind == "date":
        return Typed(call("DATE_TRUNC", exp.Literal.string(part), of.value), kind, period=part)
    return Typed(extract(_CYCLES[part], of.value), kind, decimals=0)


def _arithmetic(wanted: a.Arithmetic, scope: Scope) -> Typed:
    operator, number = wanted.operator, scope.statement.number
    left, right = expression(wanted.left, scope), expression(wanted.right, scope)
    if "date" in (left.kind, right.kind):
        left, right = (
            _moment(side.value, scope.statement) if isinstance(side, a.Value) else cell
            for side, cell in ((wanted.left, left), (wanted.right, right))
        )
    kind = arithmetic_kind(operator, left.kind, right.kind)
    if left.kind == "date":
        seconds = extract("EPOCH", exp.Sub(this=left.value, expression=right.value))
        return Typed(exp.Paren(this=divided(seconds, exp.Literal.number(_SECONDS_A_DAY))), kind)
    keeps_unit = kind != "number" or (operator in "+-" and left.unit == right.unit)
    unit = (left if left.kind == kind else right).unit if keeps_unit else ""
    if operator == "/":
        return Typed(exp.Paren(this=divided(number(left.value), right.value)), kind, unit)
    decimals = None
    if left.decimals is not None and right.decimals is not None:
        decimals = (sum if operator == "*" else max)((left.decimals, right.decimals))
    value = exp.Paren(this=_OPERATORS[operator](this=number(left.value), expression=right.value))
    return Typed(rounded(value, decimals), kind, unit, decimals=decimals)


def _moment(value: object, statement: Statement) -> Typed:
    if not isinstance(value, str) or not (period := period_of(value)):
        raise PlanError(f"{value!r} is not a date.")
    return Typed(cast(statement.bind(period[0]), "TIMESTAMP"), "date")


def _compare(left: a.Expression, operator: str, right: a.Expression, scope: Scope) -> Sql:
    if isinstance(left, a.Value) and not isinstance(right, a.Value):
        return _compare(right, a.MIRRORED.get(operator, operator), left, scope)
    cell = expression(left, scope)
    if isinstance(right, a.Value):
        return _compare_with_value(cell, operator, right.value, scope.statement)
    return _compare_cells(cell, operator, expression(right, scope), scope.statement)


def _compare_with_value(cell: Typed, operator: str, value: object, statement: Statement) -> Sql:
    if cell.kind == "date" and (period := period_of(value)):
        column = statement.indexed(cell.value)
        tests = [
            COMPARATORS[sign](this=column, expression=statement.bind(moment))
            for sign, moment in period_bounds(operator, *period)
        ]
        return connected(tests, exp.Or if operator == "!=" else exp.And)
    if cell.kind == "text" and not isinstance(value, str) and operator in ("=", "!="):
        value = str(value).removesuffix(".0")
    elif cell.kind not in ("text", "date") and isinstance(value, str) and _NUMBER.fullmatch(value):
        value = float(value)
    if cell.kind == "text" and operator == "=" and value:
        cell = Typed(statement.indexed(cell.value), "text")
    return _compare_cells(cell, operator, _constant(value, statement), statement)


def _compare_cells(left: Typed, operator: str, right: Typed, statement: Statement) -> Sql:
    ordered = operator in a.MIRRORED
    left, right = alike(left, right, ordered=ordered)
    value = statement.by_code_point(left.value) if ordered and left.kind == "text" else left.value
    return COMPARATORS[operator](this=value, expression=right.value)


def _among_values(cell: Typed, values: tuple[a.Value, ...], statement: Statement) -> Sql:
    if cell.kind == "text" and values and all(isinstance(v.value, str) and v.value for v in values):
        listed = [_constant(value.value, statement).value for value in values]
        return exp.In(this=statement.indexed(cell.value), expressions=listed)
    return connected([_compare_with_value(cell, "=", v.value, statement) for v in values], exp.Or)


def _among_rows(cell: Typed, query: a.Query, scope: Scope) -> Sql:
    rows = scope.write_query(query, scope)
    if len(rows.cells) != 1:
        raise PlanError(f"A value is sought among rows of {len(rows.cells)} columns. Give one.")
    cell, member = alike(cell, rows.cells[0])
    select = _with_columns(rows.select, [member.value])
    return exp.In(this=cell.value, query=exp.Subquery(this=select))


def _first_cell(query: a.Query, scope: Scope) -> Typed:
    rows = scope.write_query(query, scope)
    select, cell, order = rows.select, rows.cells[0], rows.order
    if rows.is_cut:
        layer = Layer(select, scope.statement.alias("first"))
        select, cell, order = layer.reader(), cell.through(layer.lift), layer.lift_terms(order)
    if order:
        select.set("order", ordering(order))
        select.set("limit", exp.Limit(expression=exp.Literal.number(1)))
    return cell.through(lambda value: exp.Subquery(this=_with_columns(select, [value])))


def _with_columns(select: exp.Select, columns: list[Sql]) -> exp.Select:
    return exp.Select(**{**select.args, "expressions": columns})
