"""What people call a data set's tables, columns and records."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..graph.records import ROW, Dataset, Table
from ..graph.words import CODE_WORDS, ID_WORDS, snake_case
from ..lang.normalize import fold
from .english import is_noun, is_verbal, plural

_BRACKET = re.compile(r"(?<=\S)\s*[(\[][^()\[\]]*[)\]]$")
# Below this share of distinct labels, a label names a kind of record rather than one.
_MOSTLY_DISTINCT = 0.8


class Key(NamedTuple):
    """A column by which the records of a table are told apart."""

    table: Table
    column: str


@lru_cache(1 << 12)
def words_of(name: str) -> str:
    return snake_case(name).replace("_", " ") or name


@dataclass(frozen=True)
class Glossary:
    """Words that a data set's own names lack."""

    # For the relation labels and the types whose names say nothing.
    readable: Mapping[str, str] = field(default_factory=dict)
    # By relation label, what its objects are called: "maker" for "made by".
    roles: Mapping[str, str] = field(default_factory=dict)


class Naming:
    def __init__(self, dataset: Dataset, glossary: Glossary | None = None) -> None:
        self.dataset, self._glossary = dataset, glossary or Glossary()
        self._targets = {
            (link.table, column): (link.target, target)
            for link in dataset.links
            for column, target in zip(link.columns, link.target_columns, strict=True)
        }

    def home(self, table: Table) -> Table:
        """The table whose records a table speaks of."""
        return self.dataset.table(table.owner) if table.owner else table

    def noun(self, table: Table, *, many: bool = False) -> str:
        table = self.home(table)
        noun = self._glossary.readable.get(table.type) or words_of(table.type or table.name)
        return plural(noun) if many else noun

    def column(self, table: Table, name: str) -> str:
        """A noun, if one is known."""
        words, column = self.header(table, name), table.column(name)
        if is_noun(words) or (not self.target(table, name) and not is_verbal(words)):
            return words
        role, readable = self._glossary.roles.get(column.relation, ""), self._glossary.readable
        # Where the relation's own name said nothing, its objects' is unlikely to.
        role = readable.get(role, "") if column.relation in readable else words_of(role)
        return role if role and is_noun(role) and column.kind == "text" else words

    def is_code(self, table: Table, name: str) -> bool:
        """Whether a column's numbers are no amounts."""
        is_key = name == ROW or name in table.key or self.target(table, name)
        return bool(is_key) or words_of(name).rpartition(" ")[2] in {*ID_WORDS, *CODE_WORDS}

    def header(self, table: Table, name: str) -> str:
        column = table.column(name)
        if found := self._glossary.readable.get(column.relation):
            return found
        has_unit = column.unit or column.scale != 1 or column.kind == "duration"
        bare = _BRACKET.sub("", name) if has_unit else name
        if bare != name and sum(other.name.startswith(bare) for other in table.columns) > 1:
            bare = name
        words = words_of(bare)
        return words if column.kind == "flag" else re.sub(r"^(?:has|is) ", "", words)

    def role(self, table: Table, name: str) -> str:
        """What a link's column calls the record that it leads to: manager_id gives manager."""
        *start, last = self.column(table, name).split() or [name]
        target = self.target(table, name)
        if target and fold(name) == fold(target.column) and target.table is not table:
            return self.noun(target.table)
        if last in (*ID_WORDS, "code", "key", "no", "number", "row") and target:
            return " ".join(start) or self.noun(target.table)
        return " ".join([*start, last])

    def target(self, table: Table, name: str) -> Key | None:
        found = self._targets.get((table.name, name))
        return Key(self.dataset.table(found[0]), found[1]) if found else None

    def identity(self, table: Table, name: str) -> Key | None:
        """The key that a column is, if it stands for the very record that the row speaks of."""
        if table.owner:
            return self.target(table, name) if name == table.columns[0].name else None
        is_label = table.label == (name,) and self.has_names(table)
        return Key(table, name) if is_label or name == ROW or table.key == (name,) else None

    def has_names(self, table: Table) -> bool:
        if len(table.label) != 1 or table.label == table.key:
            return bool(table.label)
        cells = self.dataset.cells.get(table.name, {}).get(table.label[0])
        return cells is not None and len(cells.texts) >= _MOSTLY_DISTINCT * len(cells.codes)

    def record(self, key: Key, value: object) -> str | None:
        """The name of the record with that key, and what sets it apart from any namesake."""
        table, column = key
        if table.label == (column,):
            return str(value)
        row = self._row(key, value)
        if row is None or not table.label:
            return None
        cells = self.dataset.cells[table.name]

        def text(name: str) -> str:
            code = int(cells[name].codes[row])
            return cells[name].texts[code] if code >= 0 else ""

        name = " ".join(filter(None, map(text, table.label)))
        alike = np.logical_and.reduce([cells[c].codes == cells[c].codes[row] for c in table.label])
        if len(namesakes := np.flatnonzero(alike)) == 1 or not name:
            return name or None
        for other in sorted(table.columns, key=lambda c: (c.name in table.key, c.kind != "year")):
            codes = cells[other.name].codes
            is_plain = not self.target(table, other.name) or other.kind == "text"
            if is_plain and text(other.name) and (codes[namesakes] == codes[row]).sum() == 1:
                return f"{name} ({self.column(table, other.name)} {text(other.name)})"
        return f"{name} (row {row + 1})"

    def _row(self, key: Key, value: object) -> int | None:
        table, column = key
        cells = self.dataset.cells.get(table.name)
        if not cells or isinstance(value, bool):
            return None
        if column == ROW:
            is_held = not self.dataset.server and isinstance(value, int | float)
            return int(value) if is_held and value % 1 == 0 and 0 <= value < table.size else None  # type: ignore[call-overload,operator]
        if isinstance(value, str):  # a key of text is readable as it is
            return None
        codes = np.flatnonzero(cells[column].values == value)
        rows = np.flatnonzero(cells[column].codes == codes[0]) if len(codes) else codes
        return int(rows[0]) if len(rows) == 1 else None
