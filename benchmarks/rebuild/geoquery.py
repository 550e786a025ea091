"""GeoQuery as a graph. A question's relations are the columns that its gold SQL touches."""

import re
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from .files import Row, find, read_json, write_graph, write_lines, write_rows

# For a table's column: its relation, and the types at the two ends.
_RELATIONS = {
    ("border_info", "border"): ("border", "state", "state"),
    ("city", "population"): ("city_population", "city", "number"),
    ("city", "state_name"): ("city_state", "city", "state"),
    ("highlow", "highest_elevation"): ("highest_elevation", "state", "number"),
    ("highlow", "highest_point"): ("highest_point", "state", "place"),
    ("highlow", "lowest_elevation"): ("lowest_elevation", "state", "number"),
    ("highlow", "lowest_point"): ("lowest_point", "state", "place"),
    ("lake", "area"): ("lake_area", "lake", "number"),
    ("lake", "state_name"): ("lake_state", "lake", "state"),
    ("mountain", "mountain_altitude"): ("mountain_altitude", "mountain", "number"),
    ("mountain", "state_name"): ("mountain_state", "mountain", "state"),
    ("river", "length"): ("length", "river", "number"),
    ("river", "traverse"): ("traverse", "river", "state"),
    ("state", "area"): ("state_area", "state", "number"),
    ("state", "capital"): ("capital", "state", "city"),
    ("state", "density"): ("density", "state", "number"),
    ("state", "population"): ("state_population", "state", "number"),
}
_STATEMENT = re.compile(r"^CREATE TABLE (?s:.*?)^\)|^INSERT INTO .*", re.MULTILINE)
_COLUMN = re.compile(r"(\w+?)alias\d+\.(\w+)")
_ONE_FACT = re.compile(r'SELECT (DISTINCT )?[\w.]+ FROM \w+ AS \w+ WHERE [\w.]+ = "\w+\d" ;')


def geoquery(raw: Path, data: Path) -> None:
    folder, dump = data / "geography", find(raw / "geoquery", "geography-db.sql")
    with closing(sqlite3.connect(":memory:")) as database:
        for statement in _STATEMENT.findall(dump.read_text("utf-8")):  # of a MySQL dump
            database.execute(statement)
        write_graph(folder, _triples(database), _RELATIONS.values())
        asked = list(_questions(database, read_json(find(raw / "geoquery", "geography.json"))))
    for name, splits in {"dev": ("dev", "train"), "test": ("test",)}.items():
        rows = [(row, simple) for each in splits for split, row, simple in asked if split == each]
        write_rows(folder / f"{name}.jsonl", [row for row, _ in rows])
        write_rows(folder / f"{name}-simple.jsonl", [row for row, simple in rows if simple])
    write_lines(folder / "questions.txt", (r["text"] for split, r, _ in asked if split != "test"))


def _triples(database: sqlite3.Connection) -> Iterator[tuple[str, str, str]]:
    cities = database.execute("SELECT DISTINCT city_name, state_name FROM city").fetchall()
    counts = Counter(name for name, _ in cities)
    namesakes = {(name, state): f"{name} ({state})" for name, state in cities if counts[name] > 1}
    for (table, column), (relation, subject_type, object_type) in _RELATIONS.items():
        state = "traverse" if table == "river" else "state_name"
        sql = f"SELECT {subject_type}_name, {column}, {state} FROM {table}"
        for subject, value, place in database.execute(sql):
            if subject_type == "city":
                subject = namesakes.get((subject, place), subject)
            if object_type == "city":
                value = namesakes.get((value, place), value)
            yield subject, relation, _written(value)


def _questions(database: sqlite3.Connection, queries: list[Row]) -> Iterator[tuple[str, Row, bool]]:
    """Each with its split, and whether it is simple: one name, one relation and no arithmetic."""
    for query in queries:
        sql = query["sql"][0]
        touched = {(table.lower(), column.lower()) for table, column in _COLUMN.findall(sql)}
        if any(table == "border_info" for table, _ in touched):
            touched.add(("border_info", "border"))
        relations = sorted(_RELATIONS[column][0] for column in touched & _RELATIONS.keys())
        is_simple = len(relations) == 1 and bool(_ONE_FACT.fullmatch(sql))
        examples = {variable["name"]: variable["example"] for variable in query["variables"]}
        for sentence in query["sentences"]:
            values = examples | {name: text for name, text in sentence["variables"].items() if text}
            row = {"text": _filled(sentence["text"], values), "relations": relations}
            with suppress(sqlite3.Error):  # a few queries are for MySQL only
                found = database.execute(_filled(sql, values))
                row["answers"] = sorted({_written(cell) for cell, *_ in found if cell is not None})
            yield sentence["question-split"], row, is_simple


def _filled(template: str, values: dict[str, str]) -> str:
    return re.sub(r"\w+", lambda word: values.get(word[0], word[0]), template)


def _written(value: object) -> str:
    return f"{value:.2f}".rstrip("0").rstrip(".") if isinstance(value, float) else str(value)
