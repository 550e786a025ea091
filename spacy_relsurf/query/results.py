"""The table that a plan gives, and how its cells are shown."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, time
from operator import itemgetter
from typing import Any

from ..graph.records import Dataset, Kind
from ..values.units import currency_symbol
from .algebra import (
    Aggregate,
    Arithmetic,
    Between,
    Compare,
    DatePart,
    Field,
    Order,
    Plan,
    Select,
    Source,
)
from .headings import headings
from .tree import children, is_grouped, walk

Cell = str | int | float | None

_EXACT_INTEGERS = 2**53
_RECKONING = (Aggregate, Arithmetic, Between, Compare, DatePart, Order)


@dataclass(frozen=True)
class Format:
    """How to show a column's values. `period` is how fine its dates are, such as "month"."""

    kind: Kind = "text"
    unit: str = ""
    period: str = ""


@dataclass(frozen=True)
class Result:
    """`rows` hold numbers as numbers, dates as ISO text, and None for a blank.

    `texts` are the same cells as the source wrote them or, if computed, rounded and with their
    unit; a blank is empty. `truncated` says that there were more rows than the limit, and `notes`
    which cells the plan had to leave out.
    """

    columns: list[str]
    rows: list[list[Cell]]
    texts: list[list[str]]
    formats: list[Format]
    truncated: bool = False
    notes: tuple[str, ...] = ()
    sql: str | None = None
    parameters: tuple[Any, ...] = ()
    flaw: str = ""  # why the rows must not be given as an answer

    @property
    def table(self) -> dict[str, list]:
        return {"columns": self.columns, "rows": self.rows}


def make_result(
    plan: Plan,
    dataset: Dataset,
    formats: Sequence[Format],
    columns: Sequence[Iterable[tuple[Any, str | None]]],
    limit: int,
) -> Result:
    """From columns of up to `limit + 1` cells, each a value and any text that the source wrote.

    A value is None, a string, a number or a datetime.
    """
    shown = [
        [show(value, written, form) for value, written in column]
        for column, form in zip(columns, formats, strict=False)  # no rows may give no columns
    ]
    rows, texts = (
        list(map(list, zip(*(map(itemgetter(side), column) for column in shown), strict=True)))
        for side in (0, 1)
    )
    is_total = isinstance(plan, Select) and not plan.group_by and is_grouped(plan)
    if is_total and all(cell is None for row in rows for cell in row):
        rows = texts = []
    names, notes = headings(plan, dataset), unread_notes(plan, dataset)
    return Result(names, rows[:limit], texts[:limit], list(formats), len(rows) > limit, notes)


def yes_or_no(plan: Plan, dataset: Dataset, holds: bool) -> Result:
    word = "yes" if holds else "no"
    return Result(
        ["answer"], [[word]], [[word]], [Format("flag")], False, unread_notes(plan, dataset)
    )


def unread_notes(plan: Plan, dataset: Dataset) -> tuple[str, ...]:
    """A sentence for each column that the plan reckons with, if some of its cells have no value."""
    parts = list(walk(plan))
    reckoned = dict.fromkeys(
        child
        for part in parts
        if isinstance(part, _RECKONING) and getattr(part, "function", "") != "count"
        for child in children(part)
        if isinstance(child, Field)
    )
    columns = dict.fromkeys(
        column
        for part in parts
        if isinstance(part, Source) and isinstance(part.table, str)
        for column in dataset.table(part.table).columns
        if column.unread and Field(part.name, column.name) in reckoned
    )
    return tuple(
        f"{c.unread:,} of the cells in '{c.name}' could not be read as {c.kind}, and took no part."
        for c in columns
    )


def show(value: Any, written: str | None, form: Format) -> tuple[Cell, str]:
    """A cell of `Result.rows`, and the same one of `Result.texts`."""
    if value is None or isinstance(value, str):
        return value or written, value or written or ""
    if isinstance(value, datetime):
        # "1995" among full dates has the value of its first day, which it doesn't claim to be.
        is_vague = form.period == "mixed" and value.day == 1
        text = written if written and is_vague else _iso(value, form.period)
        return text, written or text
    if form.kind == "flag" and written not in ("0", "1"):
        text = written or ("yes" if value else "no")
        return text, text
    number = float(value) + 0.0  # never -0.0
    cell = int(value) if number.is_integer() and abs(number) <= _EXACT_INTEGERS else number
    return cell, written or _amount(cell, form)


def _iso(moment: datetime, period: str) -> str:
    if period == "quarter":
        return f"{moment.year:04}-Q{(moment.month + 2) // 3}"
    if period == "month":
        return f"{moment.year:04}-{moment.month:02}"
    return moment.date().isoformat() if moment.time() == time() else moment.isoformat(" ")


def _amount(number: int | float, form: Format) -> str:
    rounded = round(number, 2) if abs(number) >= 100 else float(f"{number:.5g}")
    text = str(rounded).removesuffix(".0")
    if form.kind == "duration":
        return f"{text} min"
    if form.kind == "money" and form.unit:
        return currency_symbol(form.unit) + text
    return text + "%" * (form.unit == "%")
