"""The links between tables: declared by the source, or shown by names and values."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..records import Cells, Link, Table
from ..words import ID_WORDS, NAME_WORDS, ROLE_WORDS, singular
from .identity import distinctness, find_id, header_words, is_unique, record_word
from .kinds import read_header

# The column that a table gains when another refers to its records by first and last name.
FULL_NAME = "full name"

_SUFFIXES = (*ID_WORDS, "ids", "code", "no", "number", "key", "name")


def declared_links(links: Iterable[Link], tables: list[Table]) -> Iterator[Link]:
    """Those whose tables and columns exist, spelt as the tables spell them."""
    by_name = {table.name.lower(): table for table in tables}

    def spelt(table: Table, names: tuple[str, ...]) -> tuple[str, ...]:
        known = {column.name.lower(): column.name for column in table.columns}
        return tuple(known.get(name.lower(), "") for name in names)

    for link in links:
        table, target = by_name.get(link.table.lower()), by_name.get(link.target.lower())
        if table and target:
            columns, ends = spelt(table, link.columns), spelt(target, link.target_columns)
            ends = ends if ends and all(ends) else target.key
            if all(columns) and len(columns) == len(ends) and (table, columns) != (target, ends):
                yield Link(table.name, columns, target.name, ends)


def full_names(table: Table, cells: dict[str, Cells]) -> Cells:
    parts = zip(*(cells[name].row_texts() for name in table.label), strict=True)
    return Cells.of([" ".join(filter(None, names)) for names in parts])


@dataclass
class _End:
    table: Table
    name: str
    cells: Cells
    lang: str

    @cached_property
    def words(self) -> str:
        return header_words(self.name, self.lang)

    @cached_property
    def called(self) -> str:
        """What the header says that the cells stand for: author_id gives author."""
        start, _, last = self.words.rpartition("_")
        return singular(start if start and last in _SUFFIXES else self.words, self.lang)

    @cached_property
    def is_number(self) -> bool:
        return self.name != FULL_NAME and self.table.column(self.name).kind == "number"

    @cached_property
    def texts(self) -> set[str]:
        return set(self.cells.texts)

    @cached_property
    def sample(self) -> set[str]:
        return set(self.cells.sample())

    def share_in(self, other: "_End") -> float:
        if self.is_number and other.is_number:
            return float(np.isin(self.cells.values, other.cells.values).mean())
        return len(self.sample & other.texts) / len(self.sample)


def infer_links(
    tables: list[Table], cells: dict[str, dict[str, Cells]], declared: list[Link], lang: str
) -> list[Link]:
    """Where a source declares any links, another needs its header's word as well as its values."""
    targets = [
        _End(table, name, cells[table.name][name], lang)
        for table in tables
        if not table.owner
        for name in _identifiers(table, cells[table.name], lang)
    ]
    targets += [
        _End(table, FULL_NAME, full_names(table, cells[table.name]), lang)
        for table in tables
        if len(table.label) == 2 and not declared and FULL_NAME not in cells[table.name]
    ]
    linked = {(link.table, name) for link in declared for name in link.columns}
    linked |= {(table.owner, table.columns[1].name) for table in tables if table.owner}
    pairs = {(link.target, link.target_columns, link.table) for link in declared}
    links = []
    for table in tables:
        for column in table.columns[bool(table.owner) :]:
            if column.kind not in ("text", "number") or (table.name, column.name) in linked:
                continue
            end = _End(table, column.name, cells[table.name][column.name], lang)
            scored = [(_fit(end, target, not declared), target) for target in targets]
            best = max((score for score, _ in scored), default=0)
            found = [target for score, target in scored if score == best]
            if best and len(found) == 1:
                target = found[0]
                if (table.name, (column.name,), target.table.name) not in pairs:
                    links.append(
                        Link(table.name, (column.name,), target.table.name, (target.name,))
                    )
                    pairs.add((target.table.name, (target.name,), table.name))
    return links


def _identifiers(table: Table, cells: dict[str, Cells], lang: str) -> list[str]:
    names = [key[0] for key in (table.key, table.label) if len(key) == 1]
    names += [c.name for c in table.columns if header_words(c.name, lang) in (*ID_WORDS, "code")]
    names += filter(None, [find_id(table, cells, lang)])
    return [
        name
        for name in dict.fromkeys(names)
        if is_unique(cells[name]) or ((name,) == table.label and distinctness(cells[name]) >= 0.8)
    ]


def _fit(end: _End, target: _End, by_values: bool) -> float:
    """How well a column refers to a target: 0 for not at all."""
    is_own = target.table.name == (end.table.owner or end.table.name)
    is_identity = (end.name,) == end.table.key or end.name in end.table.label
    if is_own and is_identity:
        return 0
    is_count = read_header(end.name).is_measure or singular(end.words, end.lang) != end.words
    if end.is_number and is_count and not (end.table.owner or end.words.endswith(_SUFFIXES)):
        return 0
    stems = {record_word(target.table.name, end.lang), target.table.type} - {""}
    own_stem = record_word(end.table.name, end.lang)
    if end.called in stems and not is_own:
        named = 3
    elif is_identity and (
        end.called == own_stem or (not is_own and target.table.size < end.table.size)
    ):
        return 0
    elif end.words == target.words and end.words not in (*_SUFFIXES, *NAME_WORDS):
        is_key = target.table.key in ((), (target.name,)) and (target.name,) != target.table.label
        named = 2 if is_key else 0
    else:
        named = 2 if any(end.called.endswith(f"_{stem}") for stem in stems) else 0
    if not named and (is_identity or not by_values):
        return 0
    if not len(end.cells.texts):
        return named if named == 3 and (target.name,) == target.table.key else 0
    if end.is_number and not named:
        # Small numbers are somebody's id by chance, so the header has to say so.
        is_role = not ROLE_WORDS.isdisjoint(end.words.split("_"))
        is_id = end.words.endswith("_id") and not is_own and len(end.cells.texts) > 2
        if not target.is_number or not (is_role or (is_id and not _is_counter(target))):
            return 0
        share = end.share_in(target)
        return share + 0.1 * is_own + 0.05 * (len(target.table.label) > 1) if share > 0.9 else 0
    if not named and target.is_number and _is_counter(target):  # such as sizes 1, 2 and XL
        return 0
    if is_own and not end.table.owner and _mostly_repeats(end.cells, target.cells):
        return 0
    share = end.share_in(target)
    least = 0.01 if named == 3 and not end.is_number else 0.9 if is_own and named else 0.5
    return named + share + 0.1 * is_own if share >= least else 0


def _is_counter(end: _End) -> bool:
    values = end.cells.values
    return bool(len(values) and values.max() - values.min() < 2 * len(values) and values.min() < 10)


def _mostly_repeats(cells: Cells, names: Cells) -> bool:
    """A cell that repeats its own row's name doesn't show that the column refers to other rows."""
    rows = np.flatnonzero((cells.codes >= 0) & (names.codes >= 0))[:300].tolist()
    same = sum(cells.texts[cells.codes[row]] == names.texts[names.codes[row]] for row in rows)
    return 2 * same >= len(rows)
