"""From the planner's actions to a plan of the algebra."""

from collections import deque
from collections.abc import Iterable
from typing import Any

from ..graph.records import ROW, Column
from ..query import algebra as a
from ..query.errors import PlanError
from ..query.tree import all_of, is_grouped, walk
from ..values.units import unit_ratio
from .catalog import Catalog
from .exclusion import refuse_exclusion
from .grammar import ARITHMETIC, DATE_PARTS, POINTERS, RULES, SET_OPERATORS, TABLE, WORD, Action
from .joins import Joiner
from .literals import Literals, Words
from .scope import Scope, Term

_NEGATIONS = {"!=": "=", "lacks": "contains", "not_in": "in", "blank": "filled"}
_FUNCTIONS: dict[str, a.Function] = {"sum": "sum", "avg": "mean", "min": "min", "max": "max"}
_NUMBER = Column("", "number")


class Assembler:
    """Reads actions that the grammar allows. Raises `PlanError` where the data doesn't."""

    def __init__(
        self, actions: Iterable[Action], catalog: Catalog, joiner: Joiner, literals: Literals
    ) -> None:
        self.actions, self.catalog = deque(actions), catalog
        self.joiner, self.literals = joiner, literals

    def plan(self) -> a.Plan:
        plan, literals = self._plan(), self.literals
        refuse_exclusion(plan, literals.read, literals.question, self.catalog, self.joiner)
        return plan

    def _plan(self) -> a.Plan:
        if self._take("whether"):
            return a.Exists(_rows_of(self._query()[0]))
        if self._take("compare"):
            query, first = self._query()
            return self._predicate(first._replace(node=query), self._scope())
        return self._query()[0]

    def _scope(self) -> Scope:
        return Scope(self.catalog, self.joiner, self.literals.question)

    def _next_is(self, *kinds: str) -> bool:
        return bool(self.actions) and self.actions[0].kind in kinds

    def _take(self, *kinds: str) -> Any:
        return self.actions.popleft().kind if self._next_is(*kinds) else ""

    def _position(self) -> int:
        return self.actions.popleft().position

    def _words(self) -> Words:
        return self._position(), self._position()

    def _query(self, *, is_nested: bool = False) -> tuple[a.Query, Term]:
        """A query, and its first column."""
        self._take("select")
        scope, distinct = self._scope(), bool(self._take("distinct"))
        outputs: list[Term] = []
        while self._next_is(*RULES["output"]):
            outputs += scope.all(self._position()) if self._take("all") else [self._term(scope)]
        if self._take("from"):
            while self._next_is(*POINTERS):
                scope.include(self._position())
        where = self._tests(scope) if self._take("where") else None
        groups, order = [], []
        if self._take("group"):
            while self._next_is(*RULES["expression"]):
                groups.append(self._term(scope).node)
        having = self._tests(scope) if self._take("having") else None
        if self._take("order"):
            while direction := self._take("asc", "desc"):
                order.append(a.Order(self._term(scope).node, direction == "desc"))
        limit, offset = None, 0
        if self._take("limit"):
            limit = 1 if self._take("one") else self.literals.count(self._words())
        elif self._take("nth"):
            limit, offset = 1, self.literals.count(self._words()) - 1
        columns = tuple(term.node for term in outputs)
        select = a.Select(
            (), columns, where, tuple(groups), having, tuple(order), limit, offset, distinct
        )
        query = scope.joined(select, is_nested)
        if operator := self._take(*SET_OPERATORS):
            return a.Combine(operator, query, self._query()[0]), outputs[0]
        self._take("end")
        return query, outputs[0]

    def _term(self, scope: Scope) -> Term:
        if self._next_is("select"):
            query, first = self._query(is_nested=True)
            return first._replace(node=query)
        kind: Any
        kind, position = self.actions.popleft()
        if kind in POINTERS:
            return scope.field(position)
        if kind == "via":
            return scope.via(self._position(), self._position())
        if kind == "position":
            return Term(scope.row(self._position()), _NUMBER)
        if kind == "count" and self._next_is(TABLE):
            return Term(a.Aggregate("count", scope.row(self._position())), _NUMBER)
        inner = self._term(scope)
        if kind in DATE_PARTS:
            column = Column(kind, "year") if kind == "year" else inner.column
            return Term(a.DatePart(kind, inner.node), _NUMBER if kind == "hour" else column)
        if kind in ARITHMETIC:
            is_sum = kind in "+-" and inner.column.kind not in ("date", "year")
            column = inner.column if is_sum else _NUMBER
            return Term(a.Arithmetic(kind, inner.node, self._operand(scope, inner, column)), column)
        if kind in ("percent", "portion"):
            where = self._tests(scope, optional=True) if self._take("if") else None
            self._take("end" * (kind == "percent"))
            total = inner.node if isinstance(inner.node, a.Aggregate) else _total("sum", inner.node)
            if not isinstance(total, a.Aggregate):
                raise PlanError("A share is of a count or a sum.")
            return Term(a.Share(total, where), Column("", "number", "%"))
        if kind.startswith("count"):
            return Term(_total("count", inner.node, distinct=kind != "count"), _NUMBER)
        return inner._replace(node=_total(_FUNCTIONS[kind], inner.node))

    def _operand(self, scope: Scope, left: Term, column: Column) -> a.Expression:
        """In the terms of `column`, which is plain for a product or a ratio."""
        if not self._next_is(WORD):
            return _in_terms_of(column, self._term(scope))
        words = self._words()
        is_points = column.unit == "%" or column.fractions
        if is_points or (share := self.literals.percentage(words)) is None:
            return self.literals.amount(words, column)
        # "Plus 10%" adds a tenth of it.
        return a.Value(share) if column is _NUMBER else a.Arithmetic("*", left.node, a.Value(share))

    def _tests(self, scope: Scope, *, optional: bool = False) -> a.Condition:
        """`optional` keeps the rows that have no partner in the tables that the tests read."""
        clauses: list[list[a.Condition]] = [[]]
        while True:
            clauses[-1].append(self._test(scope))
            if self._take("and"):
                clauses.append([])
            elif not self._take("or"):
                break
        either = list(map(_any_of, clauses))
        for test in either:
            if optional or isinstance(test, a.Or | a.Not | a.Blank):
                scope.make_optional(test)
        condition = all_of(*either)
        assert condition
        return condition

    def _test(self, scope: Scope) -> a.Condition:
        item = self.catalog.items[self.actions[0].position] if self._next_is(*POINTERS) else None
        if not item or not item.listed_in:
            return self._predicate(self._term(scope), scope)
        # A list is tested by whether any item fits, unless the test leaves items out of the answer.
        position = self._position()
        is_negated = self._next_is(*_NEGATIONS)
        if is_negated and scope.reads(item.listed_in.name) and not self._next_is("blank"):
            return self._predicate(scope.field(position), scope)
        self.actions[0] = Action(_NEGATIONS.get(self.actions[0].kind, self.actions[0].kind))
        listed = Term(a.Field(*item.home), item.column or _NUMBER, position)
        test = scope.has_item(item, self._predicate(listed, scope))
        return a.Not(test) if is_negated else test

    def _predicate(self, left: Term, scope: Scope) -> a.Condition:
        operator: Any = self.actions.popleft().kind
        if operator in ("blank", "filled"):
            blank = self.literals.blank_test(left.node, left.item)
            return blank if operator == "blank" else a.Not(blank)
        if operator in ("true", "false"):
            return a.Compare(left.node, "=", a.Value(operator == "true"))
        if operator in _NEGATIONS:
            self.actions.appendleft(Action(_NEGATIONS[operator]))
            return a.Not(self._predicate(left, scope))
        if operator == "in":
            return a.In(left.node, self._query()[0])
        if not self._next_is(WORD):
            right = _in_terms_of(left.column, self._term(scope))
            if operator == "=" and isinstance(right, a.Query):
                return a.In(left.node, right)
            return a.Compare(left.node, operator, right)
        if left.item is not None:
            scope.note_tested(left.item)
        return self._against_words(left, operator)

    def _against_words(self, left: Term, operator: Any) -> a.Condition:
        ends = [self._words() for _ in range(1 + (operator == "between"))]
        node, column, item = left
        if column.kind == "text":
            if operator not in ("=", "contains", "starts", "ends"):
                raise PlanError(f"'{column.name}' holds text, which has no order.")
            return self.literals.text_test(node, operator, ends[0], item)
        if operator in ("contains", "starts", "ends"):
            raise PlanError(f"'{column.name}' holds no text.")
        if column.kind in ("date", "year"):
            if isinstance(node, a.DatePart):
                return self.literals.time_test(node.of, operator, ends, item, years=False)
            return self.literals.time_test(node, operator, ends, item, years=column.kind == "year")
        if isinstance(node, a.DatePart) and any(map(self.literals.is_clock, ends)):
            return self.literals.time_test(node.of, operator, ends, item, years=False)
        if ends[1:]:
            return a.Between(node, *self.literals.bounds(ends, column, item))
        return a.Compare(node, operator, self.literals.amount(ends[0], column, item))


def _in_terms_of(column: Column, term: Term) -> a.Expression:
    """Grams beside kilograms are converted. Euros beside dollars can't be."""
    unit, other = ("minutes" if c.kind == "duration" else c.unit for c in (column, term.column))
    ratio = unit_ratio(other, unit) if unit and other else 1
    if ratio is None and column.kind == term.column.kind == "money":
        raise PlanError(f"'{column.name}' is in {unit}, and '{term.column.name}' in {other}.")
    if column.kind == term.column.kind and column.name and term.column.name:
        ratio = (ratio or 1) * term.column.scale / column.scale
    return term.node if ratio in (None, 1) else a.Arithmetic("*", term.node, a.Value(ratio or 1))


def _rows_of(query: a.Query) -> a.Query:
    """A total has a row even where no record does, so it can't say whether there is one."""
    if not isinstance(query, a.Select) or query.group_by or query.having or not is_grouped(query):
        return query
    return a.Select(query.sources, (a.Field(query.sources[0].name, ROW),), query.where)


def _any_of(tests: list[a.Condition]) -> a.Condition:
    """ "Not A or B" of one column means neither, since every row would fit the other reading."""
    denied = [test.condition for test in tests if isinstance(test, a.Not)]
    subjects = {getattr(test, "left", None) or getattr(test, "of", None) for test in denied}
    if len(denied) == len(tests) > 1 and len(subjects) == 1:
        return a.Not(a.Or(tuple(denied)))
    return a.Or(tuple(tests)) if tests[1:] else tests[0]


def _total(function: a.Function, of: a.Expression, *, distinct: bool = False) -> a.Expression:
    if not isinstance(of, a.Query):
        if any(isinstance(part, a.Aggregate) for part in walk(of, into_queries=False)):
            raise PlanError("An aggregate can't hold another.")
        return a.Aggregate(function, of, distinct)
    last = str(len(of.columns) - 1) if isinstance(of, a.Select) and not distinct else "0"
    column = None if function == "count" and not distinct else a.Field("rows", last)
    return a.Select((a.Source(of, "rows"),), (a.Aggregate(function, column, distinct),))
