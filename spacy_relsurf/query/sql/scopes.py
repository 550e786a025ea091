"""What the parts of a statement share, and what each of them can see."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sqlglot import exp

from ...graph.records import Dataset, Table
from ..algebra import Aggregate, Expression, Field, Query, Share
from ..errors import PlanError
from ..headings import unused_name
from .cells import Sql, Typed, aliased, column, name

_ALIAS_BYTES = 56  # PostgreSQL cuts a name at 63 bytes


class Term(NamedTuple):
    """One key of an ORDER BY."""

    value: Sql
    descending: bool = False


def ordering(terms: list[Term]) -> Sql:
    keys = [exp.Ordered(this=t.value, desc=t.descending or None, nulls_first=False) for t in terms]
    return exp.Order(expressions=keys) if keys else None


@dataclass
class Bound:
    """A source in SQL. No two of its rows tie in `order`."""

    relation: Sql
    cell: Callable[[str], Typed]
    order: list[Term]


class Statement(ABC):
    """One statement as it is written. A subclass says how its engine differs from others."""

    dialect: str

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self._values: dict[tuple[type, Any], int] = {}
        self._aliases: set[str] = set()

    @abstractmethod
    def table(self, table: Table, alias: str) -> Bound: ...

    @abstractmethod
    def first(self, value: Sql, order: list[Term]) -> Sql:
        """The aggregate that gives the first row's value, even if that is NULL."""

    def number(self, value: Sql) -> Sql:
        """A number that arithmetic won't overflow or truncate."""
        return value

    def by_code_point(self, text: Sql) -> Sql:
        return text

    def indexed(self, value: Sql) -> Sql:
        """A form of a column that an index can serve, to compare with a constant."""
        return value

    def bind(self, value: Any) -> Sql:
        """A marked place for a value. Equal values share one, so a group's key is seen to recur."""
        place = self._values.setdefault((type(value), value), len(self._values))
        return exp.Var(this=f"\0{place}\0")

    def finish(self, select: exp.Select) -> tuple[str, tuple[Any, ...]]:
        """The text and its parameters. Engines refuse one that is bound but not used."""
        values = [value for _, value in self._values]
        used: dict[int, int] = {}
        pieces = select.sql(self.dialect, copy=False).split("\0")
        for i in range(1, len(pieces), 2):
            pieces[i] = f"${used.setdefault(int(pieces[i]), len(used) + 1)}"
        return "".join(pieces), tuple(values[place] for place in used)

    def alias(self, wish: str) -> str:
        short = wish.encode()[:_ALIAS_BYTES].decode(errors="ignore")
        self._aliases.add(alias := unused_name(short or "t", self._aliases))
        return alias

    def terms(self, cell: Typed, descending: bool = False) -> list[Term]:
        """Keys that sort cells, and text alphabetically whatever its case."""
        if cell.kind != "text":
            return [Term(cell.value, descending)]
        texts = (exp.Lower(this=cell.value), cell.value)
        return [Term(self.by_code_point(text), descending) for text in texts]


class Layer:
    """A SELECT that another reads. It gains a column whenever the other needs one."""

    def __init__(self, select: exp.Select, alias: str) -> None:
        self.select, self.alias = select, alias
        self.relation = aliased(select, alias)
        self._columns: dict[int, Sql] = {}
        select.set("expressions", [])

    def lift(self, value: Sql) -> Sql:
        if id(value) not in self._columns:
            label = f"c{len(self._columns)}"
            self.select.append("expressions", exp.Alias(this=value, alias=name(label)))
            self._columns[id(value)] = column(self.alias, label)
        return self._columns[id(value)]

    def lift_terms(self, terms: list[Term]) -> list[Term]:
        return [Term(self.lift(term.value), term.descending) for term in terms]

    def reader(self) -> exp.Select:
        return exp.Select(from_=exp.From(this=self.relation))


@dataclass
class Scope:
    """Where an expression stands: among rows, or, in a subclass, among groups."""

    statement: Statement
    write_query: Callable[[Query, "Scope"], "Rows"]
    outer: "Scope | None" = None
    sources: dict[str, Bound] = field(default_factory=dict)

    def inside(self) -> "Scope":
        return Scope(self.statement, self.write_query, self)

    def known(self, expression: Expression) -> Typed | None:
        """An expression that this scope has already worked out."""
        return None

    def field(self, wanted: Field) -> Typed:
        if wanted.source in self.sources:
            return self.sources[wanted.source].cell(wanted.column)
        if self.outer is None:
            raise PlanError(f"The plan reads '{wanted.source}', which is not among its sources.")
        return self.outer.field(wanted)

    def aggregate(self, wanted: Aggregate | Share) -> Typed:
        raise PlanError("An aggregate can stand only in a query's columns, having or order.")


@dataclass
class Rows:
    """A query in SQL, still without its columns. No two of its rows tie in `order`."""

    select: exp.Select
    cells: list[Typed]
    order: list[Term]
    is_cut: bool = False  # by a limit or an offset, which `select` already has
