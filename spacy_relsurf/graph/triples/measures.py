"""A graph's values: their kind and their numbers, by the readers of a table's columns."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import compress

import numpy as np

from ...errors import RelsurfError
from ...values.dates import parse_date
from ...values.days import from_seconds, pack, unpack
from .. import records
from ..options import ReadOptions
from ..schema import Schema, ValueKind
from ..tables import kinds
from ..tables.cells import read_cells, respell
from ..tables.notation import settle_notations
from .facts import Column, sample

logger = logging.getLogger(__name__)


def infer_kind(name: str, texts: Iterable[str], lang: str) -> ValueKind | None:
    """The kind of value that a relation's objects are, or None if they are names."""
    written = sample(texts)
    kind = kinds.infer_kind(name, written, lang)
    is_binary = kind == "flag" and set(written) <= {"0", "1"}
    return kinds.value_kind(kinds.read_header(name), "number" if is_binary else kind)


def tidy_values(column: Column, kind: ValueKind) -> None:
    """Drops the facts whose object stands for no value, and spells out a spreadsheet's dates."""
    changes = {text: new for text in set(column.objects) if (new := respell(text, kind)) != text}
    if changes:
        objects = [changes.get(text, text) for text in column.objects]
        column.subjects = list(compress(column.subjects, objects))
        column.objects = list(filter(None, objects))


def measure(
    columns: Sequence[Column], schema: Schema, options: ReadOptions, lang: str
) -> dict[str, dict[str, float]]:
    """For each type of value, the numbers of its texts."""
    numbers: dict[str, dict[str, float]] = defaultdict(dict)
    unread: dict[str, list[tuple[Column, list[str]]]] = defaultdict(list)
    for column in columns:
        if kind := schema.kinds.get(column.object_type):
            known = column.values if kind == column.kind else {}
            numbers[column.object_type] |= known
            if texts := [text for text in column.objects if text not in known]:
                unread[column.object_type].append((column, texts))
    by_source = defaultdict(list)
    for parts in unread.values():
        column, cells = parts[0][0], records.Cells.of(text for _, texts in parts for text in texts)
        by_source[column.source, column.decimal_mark].append((column, cells))
    for (source, mark), listed in by_source.items():
        named = [(column.name, cells.texts) for column, cells in listed]
        notations = settle_notations(named, source, mark, options, lang)
        for (column, cells), notation in zip(listed, notations, strict=True):
            if isinstance(notation, RelsurfError):
                raise notation
            kind = schema.kinds[column.object_type]
            typed, cells = read_cells(column.name, cells, kind, notation, lang)
            numbers[column.object_type] |= graph_values(typed, cells, lang)
            if typed.unread:
                logger.warning(
                    "%s: %d values, such as %r, can't be compared with the rest. They are shown "
                    "as written, and left out of comparisons.",
                    *(column.name, typed.unread, cells.texts[np.isnan(cells.values).argmax()]),
                )
    return numbers


def graph_values(column: records.Column, cells: records.Cells, lang: str) -> dict[str, float]:
    """The texts, with their numbers as `Graph.values` has them."""
    texts, values = list(cells.texts), cells.values
    if column.kind == "year":
        values = pack(values)
    elif column.kind == "date":
        values = from_seconds(values)
        # Only its text says whether a date stands for a whole month or year.
        is_vague = column.precision in ("month", "mixed")
        for i in np.flatnonzero(unpack(values)[2] == 1).tolist() if is_vague else ():
            year, month, _ = unpack(values[i])
            if texts[i].isdecimal() and len(texts[i]) == 4:
                values[i] = pack(year)
            elif not unpack(parse_date(texts[i], "dmy", lang) or 1)[2]:
                values[i] = pack(year, month)
    return dict(zip(texts, values.tolist(), strict=True))
