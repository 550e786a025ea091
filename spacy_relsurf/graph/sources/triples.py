"""Tables with a row for each fact."""

import polars as pl

from ...errors import RelsurfError
from ..triples.facts import Column, Facts
from ..words import snake_case
from .frames import series_of
from .sheet import ITEM_BREAK, MAX_COLUMNS, Sheet

_HEADERS = (
    ("subject", "head", "source", "entity", "from", "subj", "s"),
    ("relation", "predicate", "property", "relationship", "attribute", "rel", "pred", "p"),
    ("object", "tail", "target", "value", "to", "obj", "o"),
)


def triple_columns(sheet: Sheet) -> list[str] | None:
    """The headers of the subject, the relation and the object, if the table holds triples."""
    if sheet.is_database:
        return None
    names = {snake_case(name): name for name in sheet.columns}
    found = [next((names[h] for h in usual if h in names), None) for usual in _HEADERS]
    if len(names) == 2 and "subject" in names and found[1]:
        raise RelsurfError(f"{sheet.source} has no objects. Add a third column, named object.")
    return None if None in found else list(filter(None, found))


def read_triples(sheet: Sheet, headers: list[str]) -> Facts:
    ends = dict(zip(("subject", "relation", "object"), headers, strict=True))
    rows = pl.DataFrame({end: series_of(sheet.columns[name]) for end, name in ends.items()})
    for end, name in ends.items():
        if sheet.stored.get(name) == "list":
            rows = rows.with_columns(pl.col(end).str.split(ITEM_BREAK)).explode(end)
    whole = rows.drop_nulls()
    if len(whole) < len(rows):
        sheet.notes.append(
            f"{sheet.source}: left out {len(rows) - len(whole):,} rows with a blank."
        )
    check_relation_count(whole["relation"].n_unique(), sheet.source)
    groups = whole.partition_by("relation", as_dict=True, include_key=False)
    return Facts(
        [
            Column(
                snake_case(name) or "relation", pairs, sheet.source, decimal_mark=sheet.decimal_mark
            )
            for (name,), pairs in groups.items()
        ]
    )


def check_relation_count(count: int, source: str) -> None:
    if count > MAX_COLUMNS:
        raise RelsurfError(
            f"{source} has {count:,} relations; the limit is {MAX_COLUMNS:,}. Keep those that "
            "people ask about."
        )
