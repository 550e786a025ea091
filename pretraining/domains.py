"""Invented databases with their questions, read from the files in domains/ (see NOTATION.md).

`python -m pretraining.domains FILE...` prints each line that is wrong.
"""

import re
import sys
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from random import Random

import numpy as np

from spacy_relsurf.graph.records import BLANK, Cells, Column, Dataset, Link, Table
from spacy_relsurf.graph.strings import Strings
from spacy_relsurf.planning.catalog import Catalog
from spacy_relsurf.planning.words import Question

from .notation import Notation, NotationError

FOLDER = Path(__file__).with_suffix("")
AMOUNTS = {"number": (1, 100), "money": (5, 900), "duration": (5, 200), "year": (1980, 2025)}
_KINDS = {"key", "name", "text", "list", "date", "flag", "link", "links", *AMOUNTS}
_COLUMN = re.compile(
    r"(?P<header>\S+): *(?P<kind>\w+)(?: +(?P<target>[^\W\d][\w-]*))? *(?:\[(?P<values>.*)\])? *"
    r"(?:(?P<low>-?[\d.]+?)\.\.(?P<high>-?[\d.]+))? *(?:=(?P<others>[^|]*))?(?:\|(?P<notes>.*))?"
)
_TABLE = re.compile(r"table +(?P<name>\S+) *(?:=(?P<nouns>[^|]*))?(?:\|(?P<notes>.*))?")
_UNNAMED_ROWS = 40

Dialogue = list[tuple[str, str]]  # each turn's question and plan


@dataclass
class ColumnSpec:
    header: str
    kind: str
    values: list[str] = field(default_factory=list)
    low: float | None = None
    high: float | None = None
    others: list[str] = field(default_factory=list)  # headers that could stand in its place
    target: str = ""  # the table that a link points to
    notes: str = ""


@dataclass
class TableSpec:
    name: str
    nouns: list[str] = field(default_factory=list)
    columns: list[ColumnSpec] = field(default_factory=list)
    notes: str = ""

    def of_kind(self, kind: str) -> list[ColumnSpec]:
        return [column for column in self.columns if column.kind == kind]

    @property
    def identifier(self) -> ColumnSpec:
        """The column that links to this table hold."""
        return (self.of_kind("key") or self.of_kind("name") or self.columns)[0]

    @property
    def size(self) -> int:
        listed = self.of_kind("name") + self.of_kind("key")
        return min((len(c.values) for c in listed if c.values), default=_UNNAMED_ROWS)


@dataclass
class Domain:
    name: str
    tables: list[TableSpec] = field(default_factory=list)
    dialogues: list[Dialogue] = field(default_factory=list)

    def table(self, name: str) -> TableSpec:
        return {table.name: table for table in self.tables}[name]

    def dataset(self, rng: Random) -> Dataset:
        """The tables, with random rows that hold every listed value."""
        tables, links, cells = [], [], {}
        for spec in self.tables:
            single, own = [], {}
            for column in spec.columns:
                made, filled = self._column(spec, column, rng)
                home = spec.name
                if column.kind in ("list", "links"):
                    home = f"{spec.name}/{column.header}"
                    tables.append(Table(home, (Column("/owner"), made), spec.size, owner=spec.name))
                    links.append(Link(home, ("/owner",), spec.name, (spec.identifier.header,)))
                    cells[home] = {made.name: filled}
                else:
                    single.append(made)
                    own[made.name] = filled
                if column.target:
                    held = self.table(column.target).identifier.header
                    links.append(Link(home, (made.name,), column.target, (held,)))
            label = tuple(column.header for column in spec.of_kind("name"))
            is_linked = any(c.target == spec.name for t in self.tables for c in t.columns)
            key = (spec.identifier.header,) if spec.of_kind("key") or is_linked else ()
            tables.append(Table(spec.name, tuple(single), spec.size, key, label))
            cells[spec.name] = own
        return Dataset(tuple(tables), tuple(links), cells)

    def _column(self, table: TableSpec, column: ColumnSpec, rng: Random) -> tuple[Column, Cells]:
        source = self.table(column.target) if column.target else table
        held = source.identifier if column.target else column
        kind, texts, values = held.kind, held.values, []
        if kind == "key" and not texts:
            kind, values = "number", list(range(1, source.size + 1))
        elif kind in AMOUNTS:
            low, high = (held.low, held.high) if held.high is not None else AMOUNTS[kind]
            digits = 2 if low % 1 or high % 1 or (kind == "money" and rng.random() < 0.5) else 0
            values = sorted({low, high, *(round(rng.uniform(low, high), digits) for _ in range(6))})
        elif kind == "date":
            first = rng.choice([1950, 1995, 2015, 2018, 2020])
            days = [date(rng.randint(first, 2026), rng.randint(1, 12), 9) for _ in range(8)]
            texts = [str(day) for day in sorted(set(days))]
            values = [(date.fromisoformat(t) - date(1970, 1, 1)).days * 86400 for t in texts]
        elif kind == "flag":
            texts, values = rng.choice([["no", "yes"], ["0", "1"], ["false", "true"]]), [0, 1]
        else:
            kind, texts = "text", list(dict.fromkeys(texts))
        if not texts:
            texts = [f"{value:.12g}" for value in values]
        codes = list(range(len(texts))) or [BLANK]
        is_unique = column.kind in ("key", "name") or (kind != "flag" and rng.random() < 0.1)
        filled = Cells(
            Strings.of(texts),
            np.array(values or [np.nan] * len(texts), np.float64),
            np.array(codes if is_unique else codes * 3, np.int32),
        )
        return Column(column.header, kind, relation=f"{table.name}.{column.header}"), filled


def read_domains(path: Path) -> list[Domain]:
    domains: list[Domain] = []
    for number, line in enumerate(map(str.strip, path.read_text("utf-8").splitlines()), 1):
        if line.startswith("=="):
            domains.append(Domain(line[2:].strip()))
        elif line[:2] in ("? ", "+ ") and " => " in line:
            if line[0] == "?":
                domains[-1].dialogues.append([])
            text, plan = line[2:].rsplit(" => ", 1)
            domains[-1].dialogues[-1].append((text.strip(), plan.strip()))
        elif found := _TABLE.fullmatch(line):
            table = TableSpec(found["name"], _split(found["nouns"]), [], found["notes"] or "")
            domains[-1].tables.append(table)
        elif (found := _COLUMN.fullmatch(line)) and found["kind"] in _KINDS:
            low, high = (float(found[end]) if found[end] else None for end in ("low", "high"))
            values, others = _split(found["values"], ";"), _split(found["others"])
            target = found["target"] if found["kind"].startswith("link") else ""
            domains[-1].tables[-1].columns.append(
                ColumnSpec(
                    found["header"],
                    found["kind"],
                    values,
                    low,
                    high,
                    others,
                    target,
                    found["notes"] or "",
                )
            )
        elif line and not line.startswith("#"):
            raise NotationError(f"{path}, line {number}: can't read {line!r}")
    return domains


def _split(text: str | None, separator: str = ",") -> list[str]:
    return [part.strip() for part in (text or "").split(separator) if part.strip()]


def mistakes(domain: Domain, dialogues: list[Dialogue]) -> list[str]:
    notation = Notation(Catalog(domain.dataset(Random(0))))
    found = []
    for dialogue in dialogues:
        texts = [text for text, _ in dialogue]
        for turn, (text, plan) in enumerate(dialogue):
            try:
                notation.read(plan, Question(text, texts[:turn]))
            except NotationError as error:
                found.append(f"{domain.name}: {text} => {plan}: {error}")
    return found


if __name__ == "__main__":
    domains = (each for name in sys.argv[1:] for each in read_domains(Path(name)))
    sys.exit("\n".join(line for d in domains for line in mistakes(d, d.dialogues)) or 0)
