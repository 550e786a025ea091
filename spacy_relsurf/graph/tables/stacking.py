"""Joining the files or sheets that are parts of one table, such as one for each month."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...values.dates import calendar_words
from ..records import Cells
from ..sources.sheet import Sheet, distinct_names
from ..words import ID_WORDS, NAME_WORDS, snake_case, stem_words

_PART_WORDS = ("", "q", "part", "week")


def stack_parts(sheets: Sequence[Sheet], lang: str) -> list[Sheet]:
    """Sheets with distinct names. A column that says which part a row is from is added."""
    groups: dict[object, list[Sheet]] = {}
    for number, sheet in enumerate(sheets):
        headers = frozenset(map(snake_case, sheet.columns))
        is_whole = sheet.is_database or len(headers) < len(sheet.columns)
        groups.setdefault(number if is_whole else (headers, _subject(sheet, lang)), []).append(
            sheet
        )
    stacked = [_stack(parts, lang) if len(parts) > 1 else parts[0] for parts in groups.values()]
    names = distinct_names(sheet.name for sheet in stacked)
    # Two databases may each have a table of one name, and each one's links mean its own.
    pairs = list(zip(stacked, names, strict=True))
    moved = {(s.database, s.name.lower()): new for s, new in pairs if new.split() != s.name.split()}
    return [_renamed(sheet, new, moved) for sheet, new in pairs]


def _subject(sheet: Sheet, lang: str) -> str:
    """What the rows are, by a first header such as order_id, or by the name without its period."""
    start, _, last = snake_case(next(iter(sheet.columns))).rpartition("_")
    if start and last in (*ID_WORDS, *NAME_WORDS):
        return start
    months, _ = calendar_words(lang)
    words = stem_words(sheet.name).split("_")
    return "_".join(word for word in words if word not in (*months, *_PART_WORDS))


def _stack(parts: list[Sheet], lang: str) -> Sheet:
    parts = sorted(parts, key=lambda part: (part.name, part.source))
    first = parts[0]
    by_header = [{snake_case(name): name for name in part.columns} for part in parts]
    columns, stored = {}, {}
    for header, name in by_header[0].items():
        own = [(part, names[header]) for part, names in zip(parts, by_header, strict=True)]
        columns[name] = _joined([part.columns[title] for part, title in own])
        types = {part.stored.get(title, "") for part, title in own}
        stored[name] = "list" if "list" in types else types.pop() if len(types) == 1 else ""
    origins = Cells.of([part.name for part in parts])
    if len(origins.texts) > 1:
        codes = np.repeat(origins.codes, [part.size for part in parts])
        columns[distinct_names([*columns, "part"])[-1]] = replace(origins, codes=codes)
    marks = {part.decimal_mark for part in parts}
    return Sheet(
        f"{first.source} and {len(parts) - 1} more like it",
        first.name if len(origins.texts) == 1 else _subject(first, lang) or "data",
        columns,
        sum(part.size for part in parts),
        marks.pop() if len(marks) == 1 else None,
        stored,
        notes=[note for part in parts for note in part.notes],
    )


def _joined(parts: list[Cells]) -> Cells:
    # Each part's texts are followed by a blank, which is where its code of -1 then leads.
    distinct = Cells.of([text for part in parts for text in (*part.texts, None)])
    pieces = np.split(distinct.codes, np.cumsum([len(part.texts) + 1 for part in parts[:-1]]))
    codes = [piece[part.codes] for piece, part in zip(pieces, parts, strict=True)]
    return replace(distinct, codes=np.concatenate(codes))


def _renamed(sheet: Sheet, name: str, moved: dict[tuple[str, str], str]) -> Sheet:
    name = sheet.name if name.split() == sheet.name.split() else name
    links = [
        replace(k, table=name, target=moved.get((sheet.database, k.target.lower()), k.target))
        for k in sheet.links
    ]
    return replace(sheet, name=name, links=links)
