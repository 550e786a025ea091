"""Tables with a row for each fact."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product

from ...errors import RelsurfError
from ..triples.facts import Column, Facts
from ..words import snake_case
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
    ends: dict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))  # by relation
    blanks = 0
    for subject, relation, object_ in _rows(sheet, headers):
        if subject and relation and object_:
            subjects, objects = ends[relation]
            subjects.append(subject)
            objects.append(object_)
        else:
            blanks += 1
    if blanks:
        sheet.notes.append(f"{sheet.source}: left out {blanks:,} rows with a blank.")
    check_relation_count(len(ends), sheet.source)
    columns = [
        Column(snake_case(name) or "relation", *keys, sheet.source, decimal_mark=sheet.decimal_mark)
        for name, keys in ends.items()
    ]
    return Facts(columns)


def _rows(sheet: Sheet, headers: list[str]) -> Iterator[tuple[str | None, ...]]:
    """A cell that holds a list gives a row for each item."""
    columns = [sheet.columns[name].row_texts() for name in headers]
    if "list" not in map(sheet.stored.get, headers):
        return zip(*columns, strict=True)
    items = ([(text or "").split(ITEM_BREAK) for text in column] for column in columns)
    return (row for cells in zip(*items, strict=True) for row in product(*cells))


def check_relation_count(count: int, source: str) -> None:
    if count > MAX_COLUMNS:
        raise RelsurfError(
            f"{source} has {count:,} relations; the limit is {MAX_COLUMNS:,}. Keep those that "
            "people ask about."
        )
