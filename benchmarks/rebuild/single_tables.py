"""WikiSQL and WikiTableQuestions, whose questions are each about one table."""

import hashlib
import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path

from .files import Row, find, read_lines, write_rows

_AGGREGATES, _OPERATORS = ["", "MAX", "MIN", "COUNT", "SUM", "AVG"], "=><"
_NUMBER = re.compile(r"-?\d*\.?\d+")
_ESCAPES = {"n": "\n", "p": "|", "\\": "\\"}


def wikisql(raw: Path, data: Path) -> None:
    """The shipped planner learned from tables of all three published splits, so we use our own."""
    home = find(raw / "wikisql", "dev.tables.jsonl").parent

    def read(ending: str, key: str) -> list[Row]:
        paths = (find(home, f"{split}{ending}") for split in ("train", "dev", "test"))
        rows = (json.loads(line) for path in paths for line in read_lines(path))
        return [row for row in rows if is_held_out(row[key])]

    tables = {table["id"]: table for table in read(".tables.jsonl", "id")}
    questions = [
        {"db": e["table_id"], "text": e["question"], **_gold(tables[e["table_id"]], e["sql"])}
        for e in read(".jsonl", "table_id")
    ]
    grids = {name: [table["header"], *table["rows"]] for name, table in tables.items()}
    _write(data / "wikisql", questions, grids)


def is_held_out(table_id: str) -> bool:
    """The tables of one Wikipedia page in ten. An id's middle part is its page's number."""
    page = table_id.split("-")[1]
    return int(hashlib.md5(page.encode(), usedforsecurity=False).hexdigest(), 16) % 100 < 10


def _gold(table: Row, query: Row) -> Row:
    """As WikiSQL's own engine does it: text without its case, and `real` columns as numbers."""
    kinds = table["types"]

    def typed(cell: object, kind: str) -> object:
        if kind == "real" and isinstance(cell, str):
            return float(found[0]) if (found := _NUMBER.search(cell.replace(",", ""))) else None
        return cell.lower() if isinstance(cell, str) else cell

    conditions = [f"c{column} {_OPERATORS[operator]} ?" for column, operator, _ in query["conds"]]
    values = [typed(value, kinds[column]) for column, _, value in query["conds"]]
    selected = f"{_AGGREGATES[query['agg']]}(c{query['sel']})"
    columns = (f"c{i} {'REAL' if kind == 'real' else 'TEXT'}" for i, kind in enumerate(kinds))
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE TABLE t ({', '.join(columns)})")
        cells = [list(map(typed, row, kinds)) for row in table["rows"]]
        database.executemany(f"INSERT INTO t VALUES ({', '.join('?' * len(kinds))})", cells)
        sql = f"SELECT {selected} FROM t WHERE {' AND '.join(conditions) or 'TRUE'}"
        rows = database.execute(sql, values).fetchall()
    return {"rows": rows} if any(cell is not None for (cell,) in rows) else {}


def wtq(raw: Path, data: Path) -> None:
    """The dev part of the first random split, whose tables the train part lacks."""
    listed = find(raw / "wtq", "random-split-1-dev.tsv")
    header, *lines = (line.split("\t") for line in read_lines(listed))
    questions, grids = [], {}
    for example in (dict(zip(header, line, strict=True)) for line in lines):
        table = listed.parents[1] / Path(example["context"]).with_suffix(".tsv")
        name = f"{table.parent.name.removesuffix('-csv')}_{table.stem}"
        if name not in grids:
            grids[name] = [list(map(_unescaped, line.split("\t"))) for line in read_lines(table)]
        answers = [[_unescaped(answer)] for answer in example["targetValue"].split("|")]
        questions.append({"db": name, "text": _unescaped(example["utterance"]), "rows": answers})
    _write(data / "wtq", questions, grids)


def _unescaped(cell: str) -> str:
    return re.sub(r"\\([np\\])", lambda match: _ESCAPES[match[1]], cell)


def _write(folder: Path, questions: list[Row], grids: dict[str, list[list]]) -> None:
    write_rows(folder / "dev.jsonl.gz", questions)
    tables = [{"db": name, "header": grid[0], "rows": grid[1:]} for name, grid in grids.items()]
    write_rows(folder / "dev.tables.jsonl.gz", tables)
