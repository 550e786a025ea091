"""Amounts in different currencies are never added up, ranked or bounded as if they were in one."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ..graph.records import Column, Dataset, Table
from ..graph.words import MONEY_WORDS, snake_case
from ..values.amounts import read_value
from . import algebra as a
from .backends import SqlBackend
from .engine import Engine
from .errors import PlanError
from .results import Result
from .tree import all_of, children, conjuncts, output_parts, walk

Run = Callable[..., Result]

_CURRENCY_HEADERS = ("currency", "currency_code", "ccy", "curr")
_ANY_MEASURE = ("total", "net", "gross")  # as in "total area"
_REMEDY = "Ask about rows in one currency, or convert the data."


def run_by_currency(backend: SqlBackend, plan: a.Plan, limit: int, timeout: float) -> Result:
    """The result, in the one currency that the plan's rows have. With several, it has a `flaw`."""
    run, dataset = partial(backend.run, timeout=timeout), backend.dataset
    result = run(plan, limit=limit)
    met: dict[tuple[str, Column], set[str]] = {}
    for select in (part for part in walk(plan) if isinstance(part, a.Select)):
        for field, table in _reckoned(select, dataset):
            column = table.column(field.column)
            if column.decimal_mark:
                found = _written_currencies(select, field, table, run)
                met.setdefault((table.name, column), set()).update(found)
            elif stated := _currency_column(table, column):
                found = _stated_currencies(select, field, stated, run)
                met.setdefault((table.name, column), set()).update(found)
    for (name, column), currencies in met.items():
        listed = ", ".join(sorted(currencies))
        if len(currencies) > 1:
            return replace(result, flaw=f"'{column.name}' mixes currencies ({listed}). {_REMEDY}")
        if column.decimal_mark and currencies - {column.unit}:
            # A bound in the question was read in the column's main currency.
            if not isinstance(backend, Engine) or _is_bounded(plan, column):
                flaw = (
                    f"'{column.name}' is mostly in {column.unit}, but these rows are in {listed}."
                )
                return replace(result, flaw=flaw)
            dataset = _in_currency(dataset, name, column, listed)
    if dataset is not backend.dataset:
        return Engine(dataset).run(plan, limit=limit, timeout=timeout)
    return result


def _reckoned(select: a.Select, dataset: Dataset) -> Iterator[tuple[a.Field, Table]]:
    """The columns whose cells the select adds up, ranks or holds to a bound."""
    totals = (p for p in output_parts(select) if isinstance(p, a.Aggregate))
    roots = [t.of for t in totals if t.function != "count"] + [o.by for o in select.order_by]
    tables = {s.name: dataset.table(s.table) for s in select.sources if isinstance(s.table, str)}
    for test in walk(select.where, into_queries=False) if select.where else ():
        if isinstance(test, a.Between) or (isinstance(test, a.Compare) and test.operator != "="):
            roots += children(test) if _depends_on_currency(test, tables) else ()
    fields = []
    while roots:
        root = roots.pop()
        fields += [root] if isinstance(root, a.Field) and root.source in tables else []
        roots += children(root) if isinstance(root, a.Arithmetic) else ()
    return ((field, tables[field.source]) for field in dict.fromkeys(fields))


def _depends_on_currency(test: a.Between | a.Compare, tables: dict[str, Table]) -> bool:
    """A row's amounts can be set against zero or each other, unless they were left unread."""
    parts = list(walk(test))
    fields = (part for part in parts if isinstance(part, a.Field) and part.source in tables)
    return any(tables[field.source].column(field.column).decimal_mark for field in fields) or any(
        isinstance(side, a.Query) or (isinstance(side, a.Value) and side.value)
        for side in children(test)
    )


def _rows(select: a.Select, field: a.Field, run: Run, limit: int, **parts: object) -> Result:
    """A query over the select's rows, whatever their amounts."""
    tests = (test for test in conjuncts(select.where) if field not in walk(test))
    where = all_of(*tests, a.Not(a.Blank(field)))
    query = a.Select(select.sources, where=where, **parts)  # type: ignore[arg-type]
    try:
        return run(query, limit=limit)
    except PlanError:  # its tests read the query around it
        return run(replace(query, where=None), limit=limit)


def _written_currencies(select: a.Select, field: a.Field, table: Table, run: Run) -> set[str]:
    column = table.column(field.column)
    total = a.Aggregate("count", where=a.Compare(field, "!=", a.Value(0)))  # 0 has no currency
    found = {column.unit} if _rows(select, field, run, 1, columns=(total,)).rows[0][0] else set()
    strays = {"group_by": (field,), "having": a.Blank(a.Aggregate("max", field))}
    cells = _rows(select, field, run, column.unread, columns=(field,), **strays)
    values = (read_value(text, column.decimal_mark) for (text,) in cells.texts)
    return found | {v.unit.split()[0] for v in values if v and v.kind == "money" and v.number}


def _currency_column(table: Table, column: Column) -> str:
    """The column that says which currency each of this one's amounts is in."""
    *first, last = snake_case(column.name).split("_")
    telling = {word for word in first if word not in _ANY_MEASURE} | {last}
    if column.unit or MONEY_WORDS.isdisjoint(telling):
        return ""
    own = (*_CURRENCY_HEADERS, f"{snake_case(column.name)}_currency")
    return next((c.name for c in table.columns if snake_case(c.name) in own), "")


def _stated_currencies(select: a.Select, field: a.Field, stated: str, run: Run) -> set[str]:
    """Nothing if each group has one, unless groups are then set against each other."""
    currency = a.Field(field.source, stated)
    is_ranked = select.limit or any(isinstance(part, a.Share) for part in output_parts(select))
    if select.group_by and not is_ranked:
        several = a.Compare(a.Aggregate("count", currency, distinct=True), ">", a.Value(1))
        groups = {"group_by": select.group_by, "having": several}
        if not _rows(select, field, run, 1, columns=(currency,), **groups).rows:
            return set()
    found = _rows(select, field, run, 20, columns=(currency,), distinct=True)
    return {text.upper() for (text,) in found.texts if text}


def _is_bounded(plan: a.Plan, column: Column) -> bool:
    tests = (part for part in walk(plan) if isinstance(part, a.Compare | a.Between))
    parts = (part for test in tests for part in walk(test))
    return any(isinstance(part, a.Field) and part.column == column.name for part in parts)


def _in_currency(dataset: Dataset, name: str, column: Column, currency: str) -> Dataset:
    """The data set with another of the column's currencies as its own."""
    cells = dataset.cells[name][column.name]
    read = (read_value(text, column.decimal_mark) for text in cells.texts)
    values = np.array([v.number if v and v.unit == currency else np.nan for v in read])
    values[cells.values == 0] = 0
    unread = int(cells.counts()[np.isnan(values)].sum())
    table, new = dataset.table(name), replace(column, unit=currency, unread=unread)
    table = replace(table, columns=tuple(new if c == column else c for c in table.columns))
    return replace(
        dataset,
        tables=tuple(table if t.name == name else t for t in dataset.tables),
        cells=dataset.cells
        | {name: dataset.cells[name] | {new.name: replace(cells, values=values)}},
    )
