"""Tables with a row for each fact."""

import logging

import polars as pl

from ..errors import RelsurfError
from .facts import Column, Facts
from .tables import MAX_COLUMNS, Table
from .words import snake_case

logger = logging.getLogger(__name__)

_HEADERS = (
    ("subject", "head", "source", "entity", "from", "subj", "s"),
    ("relation", "predicate", "property", "relationship", "attribute", "rel", "pred", "p"),
    ("object", "tail", "target", "value", "to", "obj", "o"),
)


def triple_columns(table: Table) -> list[str] | None:
    """The headers of the subject, the relation and the object, if the table holds triples."""
    found = [next((h for h in usual if h in table.cells.columns), None) for usual in _HEADERS]
    if table.cells.width == 2 and found[0] == "subject" and found[1]:
        raise RelsurfError(f"{table.source} has no objects. Add a third column, named object.")
    return None if None in found else list(filter(None, found))


def read_triples(table: Table, headers: list[str]) -> Facts:
    rows = table.cells.select(**dict(zip(("subject", "relation", "object"), headers, strict=True)))
    for column in rows.select(pl.col(pl.List(pl.String))).columns:
        rows = rows.explode(column)
    whole = rows.drop_nulls()
    if len(whole) < len(rows):
        logger.warning(
            "%s: leaving out %d rows with a blank.", table.source, len(rows) - len(whole)
        )
    check_relation_count(whole["relation"].n_unique(), table.source)
    groups = whole.partition_by("relation", as_dict=True, include_key=False)
    return Facts(
        [
            Column(
                snake_case(name) or "relation", pairs, table.source, decimal_mark=table.decimal_mark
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
