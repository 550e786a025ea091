"""Columns and questions to fit on: our own domains, and the training files of DATA's benchmarks."""

import gzip
import json
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ..domains import FOLDER, Domain, read_domains

_LIKE_MEASURED = {"chinook_1", "store_1", "hr_1"}
_QUOTED = re.compile(r"'[^']*'|\"[^\"]*\"")


class Column(NamedTuple):
    database: str
    table: str
    header: str
    cells: list


class Asked(NamedTuple):
    database: str
    text: str
    names: list[list[str]]  # for each table and column that the query uses, what it may be called
    values: str


def _lines(path: Path) -> Iterator[dict]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        yield from (line for line in map(json.loads, file) if line["db"] not in _LIKE_MEASURED)


@cache
def _domains() -> list[Domain]:
    return [domain for path in sorted(FOLDER.glob("*.txt")) for domain in read_domains(path)]


@cache
def _spider_columns(data: Path, name: str) -> list[Column]:
    found = []
    with closing(sqlite3.connect(data / "spider" / "databases" / f"{name}.sqlite")) as database:
        database.text_factory = lambda text: text.decode(errors="replace")
        for (table,) in database.execute("SELECT name FROM sqlite_master WHERE type='table'"):
            rows = database.execute(f'SELECT * FROM "{table}" LIMIT 200')
            for (header, *_), *cells in zip(rows.description, *rows, strict=True):
                found.append(Column(name, table, header, cells))
    return found


def columns(data: Path) -> Iterator[Column]:
    for domain in _domains():
        for spec in domain.tables:
            for column in spec.columns:
                for header in spec.nouns if column.kind == "name" else column.others:
                    yield Column(domain.name, spec.name, header, column.values)
                yield Column(domain.name, spec.name, column.header, column.values)
    for name in sorted({line["db"] for line in _lines(data / "spider" / "train.jsonl.gz")}):
        yield from _spider_columns(data, name)
    for folder in ("wtq", "wikisql"):
        for table in _lines(data / folder / "train.tables.jsonl.gz"):
            for header, *cells in zip(table["header"], *table["rows"], strict=False):
                yield Column(table["db"], "", header, cells)


def questions(data: Path) -> Iterator[Asked]:
    for domain in _domains():
        names = {spec.name: [spec.name, *spec.nouns] for spec in domain.tables}
        names |= {c.header: [c.header, *c.others] for spec in domain.tables for c in spec.columns}
        for group in names.values():  # each name of a column is a way to ask for the others
            yield from (Asked(domain.name, said, [[n]], "") for said in group for n in group)
        for (text, plan), *_ in domain.dialogues:
            used = dict.fromkeys(re.findall(r"[\w-]+", _QUOTED.sub("", plan)))
            values = " ".join(_QUOTED.findall(plan))
            yield Asked(domain.name, text, [names[name] for name in used if name in names], values)
    for file in ("train", "syn-train"):
        for line in _lines(data / "spider" / f"{file}.jsonl.gz"):
            known = dict.fromkeys(n for c in _spider_columns(data, line["db"]) for n in c[1:3])
            query = re.sub(r"\bon +\S+ *= *\S+", "", _QUOTED.sub("", line["sql"]).lower())
            used = dict.fromkeys(re.findall(r"\w+", query))
            values = " ".join(_QUOTED.findall(line["sql"]))
            yield Asked(line["db"], line["text"], [[n] for n in known if n.lower() in used], values)
    for line in _lines(data / "wikisql" / "train.jsonl.gz"):
        quoted = _QUOTED.findall(line["sql"])
        headers = [[text] for text in quoted if text[0] == '"']
        yield Asked(line["db"], line["text"], headers, " ".join(t for t in quoted if t[0] == "'"))
