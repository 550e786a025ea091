"""A table of invented orders, of any size, and every form that it can be saved in."""

import json
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import duckdb
import numpy as np
import pandas as pd

_CATEGORIES = dict(region=8, country=60, segment=4, channel=3, category=30, product=20_000, rep=400)
_KEY, _BASE = "order id", "https://example.org/"
_LABEL = "<http://www.w3.org/2000/01/rdf-schema#label>"
_TYPE = "<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>"


def orders(rows: int) -> pd.DataFrame:
    """Twenty columns. A code, a time, an address and two amounts are nearly all distinct."""
    random = np.random.default_rng(0)

    def numbered(word: str, count: int) -> pd.Series:
        return word + pd.Series(random.integers(count, size=rows)).astype(str)

    syllables = [c + v for c in "bdfgklmnprstvz" for v in "aeiou"]
    words = ["".join(parts).title() for parts in random.choice(syllables, (3000, 3))]
    people = [" ".join(pair) for pair in random.choice(words, (50_000, 2))]
    placed = pd.Series(np.datetime64("2020-01-01", "s") + random.integers(15e7, size=rows))
    columns = {
        _KEY: [f"O-{number}" for number in range(rows)],
        "placed": placed.astype(str),
        "ship date": placed.dt.date.astype(str),
        "customer": random.choice(people, rows),
        "email": numbered("user", 10**8) + "@example.com",
        "city": random.choice(words, rows),
        **{name: numbered(f"{name} ", count) for name, count in _CATEGORIES.items()},
        "quantity": random.integers(1, 50, rows),
        "price": "$" + pd.Series(random.integers(100, 10**5, rows) / 100).astype(str),
        "sales": random.integers(10**8, size=rows) / 100,
        "profit": random.normal(0, 5000, rows).round(2),
        "discount": random.integers(40, size=rows) / 100,
        "weight (kg)": random.integers(10**4, size=rows) / 10,
        "returned": random.choice(["no", "yes"], rows),
    }
    return pd.DataFrame(columns)


class OrdersQuestion(NamedTuple):
    text: str
    answer: str

    @classmethod
    def about(cls, table: pd.DataFrame) -> "OrdersQuestion":
        city = table["city"][0]
        highest = table["quantity"][table["city"] == city].max()
        return cls(f"what is the highest quantity in {city}", str(highest))

    def is_answered(self, output: str) -> bool:
        return output.strip() == self.answer

    def check(self, output: str) -> None:
        """The time of a refusal must not pass for that of an answer."""
        if not self.is_answered(output):
            raise SystemExit(f"'{self.text}' gave {output!r}, not {self.answer}.")


def _sqlite(table: pd.DataFrame, path: Path) -> None:
    with closing(sqlite3.connect(path)) as database:
        table.to_sql("orders", database, index=False)


def _duckdb(table: pd.DataFrame, path: Path) -> None:
    with duckdb.connect(path) as database:
        database.from_df(table).create("orders")


def _folder(table: pd.DataFrame, path: Path) -> None:
    path.mkdir()
    table.drop(columns="email").to_csv(path / "orders.csv", index=False)
    customers = table[["customer", "email"]].drop_duplicates("customer")
    customers.rename(columns={"customer": "name"}).to_csv(path / "customers.csv", index=False)


def _facts(table: pd.DataFrame) -> pd.DataFrame:
    facts = table.melt(_KEY, var_name="relation", value_name="object")
    facts["relation"] = facts["relation"].str.replace(r"\W+", "_", regex=True).str.strip("_")
    return facts.rename(columns={_KEY: "subject"})


def _n_triples(table: pd.DataFrame, path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        for key in table[_KEY]:
            file.write(f'<{_BASE}{key}> {_LABEL} "{key}" .\n')
            file.write(f"<{_BASE}{key}> {_TYPE} <{_BASE}Order> .\n")
        for key, relation, value in _facts(table).itertuples(index=False):
            file.write(f"<{_BASE}{key}> <{_BASE}{relation}> {json.dumps(str(value))} .\n")


# For each kind of input, its file's name and its writer.
WRITERS: dict[str, tuple[str, Callable[[pd.DataFrame, Path], object]]] = {
    "CSV": ("orders.csv", lambda table, path: table.to_csv(path, index=False)),
    "xlsx": (
        "orders.xlsx",
        lambda table, path: table.to_excel(path, sheet_name="orders", index=False),
    ),
    "JSON Lines": (
        "orders.jsonl",
        lambda table, path: table.to_json(path, orient="records", lines=True),
    ),
    "Parquet": ("orders.parquet", pd.DataFrame.to_parquet),
    "SQLite": ("orders.sqlite", _sqlite),
    "DuckDB": ("shop.duckdb", _duckdb),
    "a pandas frame": ("orders.pickle", pd.DataFrame.to_pickle),
    "a folder of two CSV files": ("shop", _folder),
    "a TSV graph": (
        "orders.tsv",
        lambda table, path: _facts(table).to_csv(path, sep="\t", index=False),
    ),
    "RDF": ("orders.nt", _n_triples),
}


def write_as(kind: str, table: pd.DataFrame, folder: Path) -> Path:
    name, write = WRITERS[kind]
    folder.mkdir(parents=True, exist_ok=True)
    write(table, folder / name)
    return folder / name
