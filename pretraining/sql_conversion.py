"""The gold SQL of Spider, SParC and WikiSQL, as plans of the same shape."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import sqlglot
from sqlglot import exp

from spacy_relsurf.graph.records import Dataset, Kind
from spacy_relsurf.query import algebra as a

# SParC's stand-in for each value of a training query.
MASK = "value"

_COMPARATORS: dict[type, a.Comparator] = {
    exp.EQ: "=",
    exp.NEQ: "!=",
    exp.LT: "<",
    exp.LTE: "<=",
    exp.GT: ">",
    exp.GTE: ">=",
}
_FUNCTIONS: dict[type, a.Function] = {
    exp.Count: "count",
    exp.Sum: "sum",
    exp.Avg: "mean",
    exp.Min: "min",
    exp.Max: "max",
}
_OPERATORS: dict[type, Any] = {exp.Add: "+", exp.Sub: "-", exp.Mul: "*", exp.Div: "/"}
_PLACES: dict[tuple[bool, bool], Any] = {
    (True, True): "anywhere",
    (False, True): "start",
    (True, False): "end",
    (False, False): "whole",
}
_QUOTED_OR_SPACED_OPERATOR = re.compile(r"""('[^']*'|"[^"]*")|([<>!])\s+(=)""")


class ConversionError(ValueError):
    """The SQL is broken, doesn't fit the data set, or says what the algebra can't."""


def convert(sql: str, dataset: Dataset) -> a.Query:
    """The plan that gives the same rows as `sql`, which is in SQLite's dialect."""
    text = _QUOTED_OR_SPACED_OPERATOR.sub(lambda found: found[1] or found[2] + found[3], sql)
    try:
        tree = sqlglot.parse_one(text, read="sqlite")
    except sqlglot.errors.SqlglotError as error:
        raise ConversionError(f"Not SQL: {error}") from error
    return _query(tree, _Scope(dataset))[0]


@dataclass(frozen=True)
class _Named:
    """A column of a source or of a result, under the name that SQL calls it by."""

    name: str
    expression: a.Expression
    kind: Kind | None


@dataclass
class _Scope:
    dataset: Dataset
    outer: "_Scope | None" = None
    sources: dict[str, list[_Named]] = field(default_factory=dict)
    aliases: list[_Named] = field(default_factory=list)

    def columns(self, source: str = "") -> Iterator[_Named]:
        for name, columns in self.sources.items():
            if source.lower() in ("", name.lower()):
                yield from columns

    def find(self, column: exp.Column) -> _Named | None:
        for named in [*self.columns(column.table), *([] if column.table else self.aliases)]:
            if named.name.lower() == column.name.lower():
                return named
        return self.outer.find(column) if self.outer else None


def _query(tree: exp.Expression, outer: _Scope) -> tuple[a.Query, list[_Named]]:
    if isinstance(tree, exp.Subquery | exp.Paren):
        return _query(tree.this, outer)
    if isinstance(tree, exp.Select):
        return _select(tree, outer)
    if not isinstance(tree, exp.SetOperation) or not tree.args.get("distinct"):
        raise _unsayable(tree)
    (left, columns), (right, _) = _query(tree.left, outer), _query(tree.right, outer)
    combined = a.Combine(tree.key, left, right)  # type: ignore[arg-type]
    if not (tree.args.get("order") or tree.args.get("limit")):
        return combined, columns
    scope = _Scope(outer.dataset, outer, {"combined": _by_position("combined", columns)})
    scope.aliases = scope.sources["combined"]
    shown = tuple(named.expression for named in scope.aliases)
    select = a.Select((a.Source(combined, "combined"),), shown)
    return _ordered(select, tree, scope), columns


def _select(tree: exp.Select, outer: _Scope) -> tuple[a.Select, list[_Named]]:
    scope = _Scope(outer.dataset, outer)
    sources = _sources(tree, scope)
    columns: list[_Named] = []
    for item in tree.expressions:
        if item.is_star:
            columns += scope.columns(item.text("table"))
        else:
            inner = item.unalias()
            columns.append(
                _Named(item.alias_or_name, _expression(inner, scope), _kind(inner, scope))
            )
    scope.aliases = columns
    where, group, having = (tree.args.get(key) for key in ("where", "group", "having"))
    select = a.Select(
        sources,
        tuple(named.expression for named in columns),
        where=where and _condition(where.this, scope),
        group_by=tuple(_key(key, scope) for key in group.expressions) if group else (),
        having=having and _condition(having.this, scope),
        distinct=bool(tree.args.get("distinct")),
    )
    return _ordered(select, tree, scope), columns


def _ordered(select: a.Select, tree: exp.Expression, scope: _Scope) -> a.Select:
    if order := tree.args.get("order"):
        keys = (
            a.Order(_key(key.this, scope), bool(key.args.get("desc"))) for key in order.expressions
        )
        select = replace(select, order_by=tuple(keys))
    if limit := tree.args.get("limit"):
        select = replace(select, limit=_count(limit.expression), ties=False)
    if offset := tree.args.get("offset"):
        select = replace(select, offset=_count(offset.expression))
    return select


def _key(tree: exp.Expression, scope: _Scope) -> a.Expression:
    """What to group or order by. A number counts the result's columns from 1."""
    if not tree.is_int:
        return _expression(tree, scope)
    if not 1 <= tree.to_py() <= len(scope.aliases):
        raise ConversionError(f"There is no column {tree.sql()}.")
    return scope.aliases[tree.to_py() - 1].expression


def _count(tree: exp.Expression) -> int:
    if not (tree.is_int or _is_mask(tree)):
        raise _unsayable(tree)
    return int(tree.name) if tree.is_int else 1


def _sources(tree: exp.Select, scope: _Scope) -> tuple[a.Source, ...]:
    if not (first := tree.args.get("from_")):
        raise _unsayable(tree)
    joins = tree.args.get("joins") or []
    sources = [_source(item.this, scope) for item in (first, *joins)]
    names = [source.name for source in sources]
    tests: list[list[a.Condition]] = [[] for _ in sources]
    for position, join in enumerate(joins, 1):
        if join.side not in ("", "LEFT") or join.method or join.args.get("using"):
            raise _unsayable(join)
        sources[position] = replace(sources[position], outer=join.side == "LEFT")
        for test in _terms(join.args.get("on") or exp.true(), exp.And):
            if test == exp.true():
                continue
            # SQLite lets a join's condition name a table that comes later.
            found = (scope.find(column) for column in test.find_all(exp.Column))
            read = {n.expression.source for n in found if n and isinstance(n.expression, a.Field)}
            last = max([position, *(names.index(name) for name in read if name in names)])
            tests[last].append(_condition(test, scope))
    return tuple(
        replace(source, on=(on[0] if len(on) == 1 else a.And(tuple(on))) if on else None)
        for source, on in zip(sources, tests, strict=True)
    )


def _source(tree: exp.Expression, scope: _Scope) -> a.Source:
    if isinstance(tree, exp.Table):
        table = next((t for t in scope.dataset.tables if t.name.lower() == tree.name.lower()), None)
        if table is None:
            raise ConversionError(f"There is no table {tree.name!r}.")
        source = a.Source(table.name, tree.alias)
        columns = [_Named(c.name, a.Field(source.name, c.name), c.kind) for c in table.columns]
    else:
        query, inner = _query(tree, scope.outer or scope)
        source = a.Source(query, tree.alias or f"query{len(scope.sources)}")
        columns = _by_position(source.name, inner)
    if source.name in scope.sources:
        raise ConversionError(f"Two sources are called {source.name!r}.")
    scope.sources[source.name] = columns
    return source


def _by_position(source: str, columns: list[_Named]) -> list[_Named]:
    return [replace(named, expression=a.Field(source, str(i))) for i, named in enumerate(columns)]


def _condition(tree: exp.Expression, scope: _Scope) -> a.Condition:
    if tree.args.get("negate"):
        plain = tree.copy()
        plain.set("negate", None)
        return a.Not(_condition(plain, scope))
    match tree:
        case exp.Paren():
            return _condition(tree.this, scope)
        case exp.Not():
            return a.Not(_condition(tree.this, scope))
        case exp.And() | exp.Or():
            terms = tuple(_condition(term, scope) for term in _terms(tree, type(tree)))
            return a.And(terms) if isinstance(tree, exp.And) else a.Or(terms)
        case exp.Exists():
            return a.Exists(_query(tree.this, scope)[0])
        case exp.Predicate():
            return _test(tree, scope)
    raise _unsayable(tree)


def _test(tree: exp.Expression, scope: _Scope) -> a.Condition:
    left, kind = _expression(tree.this, scope), _kind(tree.this, scope)

    def met(other: exp.Expression) -> Any:
        found = a.Value(MASK) if _is_mask(other) else _expression(other, scope)
        return _in_kind(found, kind) if isinstance(found, a.Value) else found

    match tree:
        case exp.Between():
            return a.Between(left, met(tree.args["low"]), met(tree.args["high"]))
        case exp.In() if query := tree.args.get("query"):
            return a.In(left, _query(query, scope)[0])
        case exp.In() if all(isinstance(met(item), a.Value) for item in tree.expressions):
            return a.In(left, tuple(map(met, tree.expressions)))
        case exp.Is(expression=exp.Null()):
            return a.Blank(left)
        case exp.Like() if isinstance(met(tree.expression), a.Value):
            # The authors of these queries mean an underscore as itself.
            pattern = tree.expression.name
            if "%" not in (text := pattern.strip("%")):
                loose = _is_mask(tree.expression)
                ends = (loose or pattern.startswith("%"), loose or pattern.endswith("%"))
                return a.Match(left, text, _PLACES[ends])
        case _ if type(tree) in _COMPARATORS:
            return a.Compare(left, _COMPARATORS[type(tree)], met(tree.expression))
    raise _unsayable(tree)


def _expression(tree: exp.Expression, scope: _Scope) -> a.Expression:
    match tree:
        case exp.Paren():
            return _expression(tree.this, scope)
        case exp.Subquery() | exp.Select() | exp.SetOperation():
            return _query(tree, scope)[0]
        case exp.Column() if named := scope.find(tree):
            return named.expression
        case exp.Column() if not tree.table and (tree.this.quoted or _is_mask(tree)):
            return a.Value(tree.name)
        case exp.Column():
            raise ConversionError(f"There is no column {tree.sql()}.")
        case exp.Literal() | exp.Neg() if tree.is_string or tree.is_number:
            return a.Value(tree.name if tree.is_string else _number(str(tree.to_py())))
        case exp.Boolean():
            return a.Value(tree.this)
        case _ if type(tree) in _OPERATORS:
            sides = (_expression(side, scope) for side in (tree.this, tree.expression))
            return a.Arithmetic(_OPERATORS[type(tree)], *sides)
        case _ if type(tree) in _FUNCTIONS and not tree.expressions:
            return _aggregate(tree, scope)
    raise _unsayable(tree)


def _aggregate(tree: exp.Expression, scope: _Scope) -> a.Aggregate:
    function, of = _FUNCTIONS[type(tree)], tree.this
    if function == "count" and (of is None or of.is_star):
        return a.Aggregate("count")
    if distinct := isinstance(of, exp.Distinct):
        if len(of.expressions) != 1:
            raise _unsayable(tree)
        of = of.expressions[0]
    repeats = len(scope.sources) > 1 and not distinct and function not in ("min", "max")
    return a.Aggregate(function, _expression(of, scope), distinct, repeats=repeats)


def _kind(tree: exp.Expression, scope: _Scope) -> Kind | None:
    match tree:
        case exp.Paren() | exp.Min() | exp.Max():
            return _kind(tree.this, scope)
        case exp.Column():
            return named.kind if (named := scope.find(tree)) else None
    return "number" if type(tree) in _FUNCTIONS | _OPERATORS else None


def _in_kind(value: a.Value, kind: Kind | None) -> a.Value:
    """SQLite reads a value as the type of the column that it meets."""
    if kind in ("text", "date"):
        return a.Value(str(value.value))
    if kind and isinstance(value.value, str) and re.fullmatch(r"-?\d*\.?\d+", value.value):
        return a.Value(_number(value.value))
    return value


def _number(text: str) -> int | float:
    return int(text) if text.lstrip("-").isdigit() else float(text)


def _terms(tree: exp.Expression, connector: type) -> list[exp.Expression]:
    return list(tree.flatten()) if isinstance(tree, connector) else [tree]  # type: ignore[attr-defined]


def _is_mask(tree: exp.Expression) -> bool:
    return isinstance(tree, exp.Column) and tree.sql() == MASK


def _unsayable(tree: exp.Expression) -> ConversionError:
    return ConversionError(f"The algebra can't say {tree.sql('sqlite')}")
