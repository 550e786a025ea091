"""What a question asks, as a tree of frozen dataclasses over a `Dataset`.

    region, total = Field("orders", "region"), Aggregate("sum", Field("orders", "sales"))
    Select((Source("orders"),), (region, total), group_by=(region,))        # sales per region
    Select((Source("orders"),), (Aggregate("count"),), where=Blank(region))  # how many have none

A plan is a `Query` or, for a yes-or-no question, a `Condition` that reads no source of its own.
"""

from dataclasses import dataclass
from typing import Literal

Function = Literal["count", "sum", "mean", "min", "max"]
Comparator = Literal["=", "!=", "<", "<=", ">", ">="]
Period = Literal["year", "quarter", "month", "day"]
Cycle = Literal["quarter_of_year", "month_of_year", "day_of_month", "weekday", "hour"]
# The comparators of order, each with the one that says the same when the sides change places.
MIRRORED: dict[str, Comparator] = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


@dataclass(frozen=True)
class Field:
    """A column of a source in the same `Select` or in one around it.

    The columns of a source that is a query are named by their positions: "0", "1" and so on.
    """

    source: str
    column: str


@dataclass(frozen=True)
class Value:
    """In the units of the column that it meets. A date is ISO text, and a duration is minutes.

    Against a date, "2024", "2024-Q1", "2024-03" and "2024-03-09" stand for their whole periods:
    `=` is within one, `>` after its end and `>=` from its start.
    """

    value: str | float | int | bool


@dataclass(frozen=True)
class DatePart:
    """A period reads 2024, "2024-Q1", "2024-03" or "2024-03-09". A cycle is a number from 1.

    The week starts on Monday, and the day at hour 0.
    """

    part: Period | Cycle
    of: "Expression"


@dataclass(frozen=True)
class Arithmetic:
    """Division is exact, and blank for a zero divisor. Two dates differ by days."""

    operator: Literal["+", "-", "*", "/"]
    left: "Expression"
    right: "Expression"


@dataclass(frozen=True)
class Aggregate:
    """A count with no `of` counts rows. `where` narrows the rows for this aggregate alone.

    A join never multiplies a sum, a mean or a count of `of`: within a group, each record of the
    sources that `of` reads counts once, unless `repeats` asks for SQL's own reading.
    """

    function: Function
    of: "Expression | None" = None
    distinct: bool = False
    where: "Condition | None" = None
    repeats: bool = False


@dataclass(frozen=True)
class Share:
    """A percentage: of the rows that meet `where` in their group or, with none, of all rows."""

    of: Aggregate
    where: "Condition | None" = None


@dataclass(frozen=True)
class Compare:
    """False where either side is blank, so its negation is true there. Case counts in text."""

    left: "Expression"
    operator: Comparator
    right: "Expression"


@dataclass(frozen=True)
class Between:
    """Both ends are included."""

    of: "Expression"
    low: "Expression"
    high: "Expression"


@dataclass(frozen=True)
class Match:
    """Whatever the case. No character of `text` is a wildcard."""

    of: "Expression"
    text: str
    place: Literal["anywhere", "start", "end", "whole"] = "anywhere"


@dataclass(frozen=True)
class Blank:
    of: "Expression"


@dataclass(frozen=True)
class In:
    of: "Expression"
    among: "tuple[Value, ...] | Query"


@dataclass(frozen=True)
class Exists:
    query: "Query"


@dataclass(frozen=True)
class Not:
    """True wherever `condition` is not, blanks included."""

    condition: "Condition"


@dataclass(frozen=True)
class And:
    conditions: tuple["Condition", ...]


@dataclass(frozen=True)
class Or:
    conditions: tuple["Condition", ...]


@dataclass(frozen=True)
class Source:
    """A table or a query, joined to the sources before it. `outer` keeps their unmatched rows."""

    table: "str | Query"
    alias: str = ""
    on: "Condition | None" = None
    outer: bool = False

    @property
    def name(self) -> str:
        return self.alias or str(self.table)


@dataclass(frozen=True)
class Order:
    """Blanks come last, either way. Text is alphabetical, whatever its case."""

    by: "Expression"
    descending: bool = False


@dataclass(frozen=True)
class Select:
    """Where rows are grouped or aggregated, any other column takes its value from one of them.

    With `ties`, an order and a limit make a ranking: rows that tie with one of those chosen stay
    too, and rows whose first key is blank drop out. Rows otherwise keep their sources' order, and
    groups come in the order of their keys.
    """

    sources: tuple[Source, ...]
    columns: tuple["Expression", ...]
    where: "Condition | None" = None
    group_by: tuple["Expression", ...] = ()
    having: "Condition | None" = None
    order_by: tuple[Order, ...] = ()
    limit: int | None = None
    offset: int = 0
    distinct: bool = False
    ties: bool = True


@dataclass(frozen=True)
class Combine:
    """A set operation, whose rows are distinct and sorted."""

    operator: Literal["union", "intersect", "except"]
    left: "Query"
    right: "Query"


Query = Select | Combine
# As an expression, a query stands for the first cell of its first row.
Expression = Field | Value | DatePart | Arithmetic | Aggregate | Share | Query
Condition = Compare | Between | Match | Blank | In | Exists | Not | And | Or
Plan = Query | Condition
