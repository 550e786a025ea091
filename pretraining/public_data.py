"""Training examples from the `train` files of Spider, Spider-Syn, SParC and WikiSQL."""

import gzip
import json
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from random import Random

from spacy_relsurf.errors import RelsurfError
from spacy_relsurf.graph.read import dataset_from_rows, read_dataset
from spacy_relsurf.graph.records import Dataset
from spacy_relsurf.lang.encoder import Encoder
from spacy_relsurf.planning.catalog import Catalog
from spacy_relsurf.planning.words import Question

from .alignment import Alignment
from .examples import Example, ExampleMaker
from .notation import NotationError
from .sql_conversion import ConversionError, convert
from .targets import Speller

# These resemble databases that the planner is measured on.
_EXCLUDED = {"chinook_1", "store_1", "hr_1"}
skipped: Counter[str] = Counter()


def is_held_out(database: str) -> bool:
    """The spare domains and one database in twelve are kept to fit the confidence on."""
    return database.startswith("spare") or zlib.crc32(database.encode()) % 12 == 0


def read_lines(path: Path) -> list[dict]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def by_database(path: Path) -> dict[str, list[dict]]:
    grouped = defaultdict(list)
    for row in read_lines(path):
        if row["db"] not in _EXCLUDED:
            grouped[row["db"]].append(row)
    return grouped


def single_tables(folder: Path) -> Iterator[tuple[str, Dataset, list[dict]]]:
    """Each of WikiSQL's or WikiTableQuestions' training tables, with its questions."""
    questions = by_database(folder / "train.jsonl.gz")
    for table in read_lines(folder / "train.tables.jsonl.gz"):
        try:
            dataset = dataset_from_rows({"table": (table["header"], table["rows"])})
        except RelsurfError:  # its dates or decimals can be read in two ways
            continue
        yield table["db"], dataset, questions[table["db"]]


def spider(data: Path, encoder: Encoder, rng: Random) -> Iterator[tuple[str, Example]]:
    folder = data / "spider"
    plain, reworded, turns = (
        by_database(folder / f"{name}.jsonl.gz") for name in ("train", "syn-train", "sparc-train")
    )
    for database, rows in plain.items():
        dataset = read_dataset([folder / "databases" / f"{database}.sqlite"])
        maker = ExampleMaker(Catalog(dataset), encoder)
        suffix = "-held-out" * is_held_out(database)
        changed = [row for row in reworded[database] if row["changed"]]
        for name, listed in (("spider", rows), ("spider-syn", changed)):
            for row in listed:
                for example in _from_sql(maker, Question(row["text"]), row["sql"]):
                    yield name + suffix, example
        earlier: list[str] = []
        for row in turns[database]:
            earlier = earlier if row["turn"] else []
            question = Question(row["text"], earlier[-3:])
            for example in _from_sql(maker, question, row["sql_masked"], row["goal_sql"]):
                yield "sparc" + suffix, example
            earlier.append(row["text"])
            if rng.random() < 0.25:
                question = Question(rng.choice(rows)["text"], earlier[-2:])
                if len(question.words) < 50 and question.turns[0] != row["goal_text"]:
                    yield "fresh" + suffix, maker.example(question, maker.features(question), [])


def wikisql(data: Path, encoder: Encoder) -> Iterator[tuple[str, Example]]:
    for database, dataset, rows in single_tables(data / "wikisql"):
        maker = ExampleMaker(Catalog(dataset), encoder)
        for row in rows:
            sql = row["sql"].replace(" FROM t", ' FROM "table"')
            for example in _from_sql(maker, Question(row["text"]), sql):
                yield "wikisql" + "-held-out" * is_held_out(database), example


def _from_sql(maker: ExampleMaker, question: Question, sql: str, goal: str = "") -> list[Example]:
    try:
        plan = convert(sql, maker.catalog.dataset)
        features = maker.features(question)
        align = Alignment(question, features, maker.encoder, goal)
        actions = Speller(maker.catalog, align, align.limit).query(plan)
        return [maker.example(question, features, actions)]
    except (ConversionError, NotationError) as error:
        skipped[str(error)[:28]] += 1
        return []
