"""A result as the strings of `relsurf_answers`."""

from itertools import groupby

from ..graph.records import Dataset
from ..query import algebra as a
from ..query.results import Result
from ..query.tree import first_select


def as_answers(plan: a.Plan, result: Result, dataset: Dataset) -> list[str]:
    """The cells of one row or one column, or else a string for each row.

    A full name is one string, and the measure that a top few are ranked by is left to the table.
    """
    if not isinstance(plan, a.Query):
        return result.texts[0]
    if len(result.columns) == 1:
        return first_column(result)
    select = first_select(plan)
    tables = {s.name: dataset.table(s.table) for s in select.sources if isinstance(s.table, str)}

    def whose_name(position: int) -> object:
        match select.columns[position]:
            case a.Field(source, column) if source in tables and column in tables[source].label:
                return source
        return position

    groups = [list(group) for _, group in groupby(range(len(select.columns)), whose_name)]
    is_top = select.limit is not None and select.order_by and len(result.rows) > 1
    if is_top and len(groups) == 2 and select.columns[-1] == select.order_by[0].by:
        groups.pop()
    rows = [[" ".join(filter(None, (row[i] for i in g))) for g in groups] for row in result.texts]
    texts = rows[0] if len(rows) == 1 else [", ".join(filter(None, row)) for row in rows]
    return list(dict.fromkeys(filter(None, texts)))


def first_column(result: Result) -> list[str]:
    """Its distinct texts. Most results have one column, and some have a thousand rows."""
    return list(dict.fromkeys(row[0] for row in result.texts if row[0]))
