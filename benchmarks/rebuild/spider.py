"""The dev sets of Spider, Spider-Syn and SParC. Gold rows come from running the gold SQL."""

import shutil
import sqlite3
from contextlib import closing
from functools import cache
from itertools import islice, takewhile
from pathlib import Path

import sqlglot
from sqlglot import exp

from .files import Row, find, read_json, write_rows

MOST_ROWS = 500
_MOST_TIED = 20


def spider(raw: Path, data: Path) -> None:
    examples = read_json(find(raw / "spider", "dev.json"))
    rows = [{"db": e["db_id"], "text": e["question"], "sql": e["query"]} for e in examples]
    _write(raw, data / "spider" / "dev.jsonl.gz", rows)


def spider_syn(raw: Path, data: Path) -> None:
    examples = read_json(find(raw / "spider-syn", "dev.json"))
    rows = [{"db": e["db_id"], "text": e["SpiderSynQuestion"], "sql": e["query"]} for e in examples]
    _write(raw, data / "spider" / "syn-dev.jsonl.gz", rows)


def sparc(raw: Path, data: Path) -> None:
    rows = [
        {"db": each["database_id"], "dialogue": number, "text": t["utterance"], "sql": t["query"]}
        for number, each in enumerate(read_json(find(raw / "sparc", "dev.json")))
        for t in each["interaction"]
    ]
    _write(raw, data / "spider" / "sparc-dev.jsonl.gz", rows)


def _write(raw: Path, path: Path, rows: list[Row]) -> None:
    """All three are asked of Spider's databases."""
    home, copies = find(raw / "spider", "database"), path.with_name("databases")
    copies.mkdir(parents=True, exist_ok=True)
    sources = {name: find(home, f"{name}.sqlite") for name in {row["db"] for row in rows}}
    for source in sources.values():
        shutil.copyfile(source, copies / source.name)
    write_rows(path, [row | gold(sources[row["db"]], row["sql"]) for row in rows])


@cache
def gold(path: Path, sql: str) -> Row:
    """Empty, so that the question is unscored, if the SQL fails or gives nothing or too much."""
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
        database.text_factory = lambda text: text.decode(errors="replace")
        try:
            rows = database.execute(sql).fetchmany(MOST_ROWS + 1)
            query = sqlglot.parse_one(sql, "sqlite")
        except (sqlite3.Error, sqlglot.errors.SqlglotError):
            return {}
        if rows in ([], [(None,)]) or len(rows) > MOST_ROWS:
            return {}
        if not query.args.get("order"):
            return {"rows": rows}
        if len(rows) > 1:
            return {"rows": rows, "ordered": True}
        tied = _tied_for_first(database, query)
    others = [[row] for row in dict.fromkeys(tied[:_MOST_TIED]) if row != rows[0]]
    return {"rows": rows, "also": [tied, *others]} if tied[1:] else {"rows": rows}


def _tied_for_first(database: sqlite3.Connection, query: exp.Expression) -> list[tuple]:
    """`LIMIT 1` picks one of these by chance, so any of them is as right, and so are all."""
    if not isinstance(query, exp.Select):
        return []
    keys = [ordered.this for ordered in query.args["order"].expressions]
    unlimited = query.select(*keys)
    unlimited.set("limit", None)
    ranked = list(islice(database.execute(unlimited.sql("sqlite")), MOST_ROWS + 1))
    cut = -len(keys)
    return [row[:cut] for row in takewhile(lambda row: row[cut:] == ranked[0][cut:], ranked)]
