"""SQL expressions that know their kind, and what can be done with them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from sqlglot import exp

from ...graph.records import Kind
from ..errors import PlanError
from ..kinds import NUMERIC

Sql = Any  # a sqlglot expression. One may stand at several places in a tree, as none is changed

MOST_DECIMALS = 8
_CACHED_NAMES = 10_000
COMPARATORS = {"=": exp.EQ, "!=": exp.NEQ, "<": exp.LT, "<=": exp.LTE, ">": exp.GT, ">=": exp.GTE}


@dataclass(frozen=True, eq=False)
class Typed:
    """A cell in SQL: its value, and the text that the source wrote for it, if that is known."""

    value: Sql
    kind: Kind
    unit: str = ""
    period: str = ""
    # Made only if asked for, since a column is loaded when a query first names it.
    written: Callable[[], Sql] | None = None
    irregular: bool = False  # some cells have a text but no value, such as "TBD" among dates
    # For binary floats that stand for decimals: rounding to this makes a sum or product exact.
    decimals: int | None = None

    def through(self, change: Callable[[Sql], Sql]) -> "Typed":
        """With the same change made to the value and to the text."""
        written = self.written
        return replace(
            self, value=change(self.value), written=written and (lambda: change(written()))
        )

    def bare(self) -> "Typed":
        return replace(self, written=None, irregular=False)

    def stray(self) -> Sql:
        """The text, where it has no value."""
        assert self.written
        return exp.Case(ifs=[exp.If(this=is_null(self.value), true=self.written())])

    def identity(self) -> list[Sql]:
        """Cells are the same if these are: "$5" and "5.00" are, and "TBD" and a blank are not."""
        return [self.value, self.stray()] if self.irregular else [self.value]

    def presence(self) -> Sql:
        """NULL just where the cell is empty."""
        return self.written() if self.irregular and self.written else self.value

    def as_text(self) -> "Typed":
        if self.kind == "text":
            return self
        if self.written and not self.irregular:
            return Typed(self.written(), "text")
        ending = exp.Literal.string("([.]0*| 00:00:00)$")
        text = call("REGEXP_REPLACE", cast(self.value, "TEXT"), ending, exp.Literal.string(""))
        return Typed(coalesce(self.written(), text) if self.written else text, "text")


def alike(left: Typed, right: Typed, *, ordered: bool = False) -> tuple[Typed, Typed]:
    """Two cells in a form in which they can be compared."""
    kinds = {left.kind, right.kind}
    if len(kinds) == 1 or kinds <= set(NUMERIC):
        return left, right
    if kinds == {"date", "year"}:
        return year_of(left), year_of(right)
    if "text" in kinds and not ordered:
        return left.as_text(), right.as_text()
    raise PlanError(f"Can't compare {left.kind} with {right.kind}.")


def year_of(cell: Typed) -> Typed:
    return cell if cell.kind == "year" else Typed(extract("YEAR", cell.value), "year", decimals=0)


def rounded(value: Sql, decimals: int | None) -> Sql:
    if not decimals or decimals > MOST_DECIMALS:
        return value
    return call("ROUND", value, exp.Literal.number(decimals))


def call(function: str, *arguments: Sql) -> Sql:
    return exp.Anonymous(this=function, expressions=list(arguments))


def cast(value: Sql, to: str) -> Sql:
    return exp.Cast(this=value, to=exp.DataType(this=exp.DataType.Type[to]))


def coalesce(value: Sql, otherwise: Sql) -> Sql:
    return exp.Coalesce(this=value, expressions=[otherwise])


def extract(part: str, value: Sql) -> Sql:
    return exp.Extract(this=exp.Var(this=part), expression=value)


def divided(value: Sql, divisor: Sql) -> Sql:
    divisor = exp.Nullif(this=divisor, expression=exp.Literal.number(0))
    return exp.Div(this=value, expression=divisor, typed=True)


def is_null(value: Sql) -> Sql:
    return exp.Is(this=value, expression=exp.Null())


def negated(test: Sql) -> Sql:
    """SQL's NOT leaves NULL as it is, and a plan's makes it true."""
    is_decided = isinstance(test, exp.Exists | exp.Is)
    return exp.Not(this=test if is_decided else coalesce(test, exp.false()))


def connected(tests: list[Sql], connector: type = exp.And) -> Sql:
    if len(tests) < 2:
        return tests[0] if tests else exp.Boolean(this=connector is exp.And)
    middle = len(tests) // 2  # a balanced tree stays shallow
    halves = (connected(half, connector) for half in (tests[:middle], tests[middle:]))
    left, right = (
        exp.Paren(this=half) if isinstance(half, exp.Or) and connector is exp.And else half
        for half in halves
    )
    return connector(this=left, expression=right)


@lru_cache(_CACHED_NAMES)
def quoted(text: str) -> str:
    """Standard SQL, which every engine here reads. Names are half of a tree, so each is kept."""
    return exp.Identifier(this=text.replace("\0", " "), quoted=True).sql()


def name(text: str) -> Sql:
    return exp.Var(this=quoted(text))


def column(source: str, column_name: str) -> Sql:
    return exp.Var(this=f"{quoted(source)}.{quoted(column_name)}")


def aliased(relation: Sql, alias: str) -> Sql:
    relation = relation if isinstance(relation, exp.Table) else exp.Subquery(this=relation)
    relation.set("alias", exp.TableAlias(this=name(alias)))
    return relation
