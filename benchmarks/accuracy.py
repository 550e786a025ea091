"""Accuracy of the default pipeline: `python -m benchmarks.accuracy DATA [--only SECTION]`.

DATA holds the folders movies, people, geography and metaqa. Those that it lacks are left out,
and the `catalogues` section needs none.
"""

import argparse
import random
import sys
from collections.abc import Iterator
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from spacy.language import Language

from spacy_relsurf.cli.train import DEFAULT_CACHE
from spacy_relsurf.components.inputs import Inputs, load_data
from spacy_relsurf.detect.data import LabelledQuestion, TrainingData
from spacy_relsurf.detect.gazetteer import Gazetteer
from spacy_relsurf.detect.joint import JointStrategy
from spacy_relsurf.detect.joint.model import Model
from spacy_relsurf.detect.joint.training import learn_from_questions, read_up
from spacy_relsurf.evaluation.gold import read_gold
from spacy_relsurf.evaluation.scores import comparable_labels, score
from spacy_relsurf.mining.wording import Wording, mine_wording
from spacy_relsurf.pipelines.streaming import Annotator
from spacy_relsurf.training import blank_pipeline, train

from .markdown import print_table

Rows = list[dict[str, Any]]

# The file of each data set that relations are scored on, after "dev" or "test".
SIMPLE = {
    "movies": ".jsonl",
    "people": ".jsonl",
    "geography": "-simple.jsonl",
    "metaqa": "-1hop.jsonl.gz",
}
ANSWERED = 2000  # an even sample of about this many, of a larger file
BANDS = [(0.05, 0.5), (0.5, 0.7), (0.7, 0.85), (0.85, 0.95), (0.95, 1.01)]


@cache
def has_graph(folder: Path) -> bool:
    if not (found := any(folder.glob("graph.*"))):
        print(f"There is no graph in {folder}, so that is left out.", file=sys.stderr)
    return found


@cache
def pipeline(folder: Path, *parts: str) -> Language:
    """Trained on the graph and these other files of the folder, or else on all of them."""
    if not parts:
        return train(folder, cache=DEFAULT_CACHE)
    files = {part: path for part in parts for path in folder.glob(f"{part}.*")}
    return train(**files, cache=DEFAULT_CACHE)


def run(nlp: Language, path: Path, *, answer: bool) -> tuple[Rows, Rows]:
    gold = read_gold(path)
    if answer:
        gold = gold[:: max(len(gold) // ANSWERED, 1)]
    with nlp.select_pipes(disable=[] if answer else ["relsurf_answer"]):
        return gold, list(Annotator(nlp).rows([row["text"] for row in gold]))


def relations(data: Path) -> None:
    runs = [(name, name, ()) for name in SIMPLE]
    runs.insert(1, ("movies, graph and schema only", "movies", ("graph", "schema")))
    rows, weights = [], []
    for name, folder, parts in runs:
        if not has_graph(data / folder):
            continue
        nlp, path = pipeline(data / folder, *parts), f"{folder}/test{SIMPLE[folder]}"
        gold, found = run(nlp, data / path, answer=False)
        scores, answered = score(gold, found), score(*run(nlp, data / path, answer=True))
        keys = ("micro_f", "precision", "recall", "mention_f")
        rows.append([name, *(scores.get(key, "") for key in keys), answered["micro_f"]])
        weights.append([name, *_right_by_band(gold, found)])
    header = ["data", "micro-F", "precision", "recall", "mention F1", "micro-F with answers"]
    print_table("Relations, on test", header, rows)
    bands = [f"{low} to {min(high, 1)}" for low, high in BANDS]
    print_table("Labels that are right (of how many), by weight", ["data", *bands], weights)


def _right_by_band(gold: Rows, found: Rows) -> Iterator[str]:
    inventory = {label for row in gold for label in row["relations"]}
    pairs = [
        (weight, comparable <= set(wanted["relations"]))
        for wanted, row in zip(gold, found, strict=True)
        for label, weight in row["weights"].items()
        if (comparable := comparable_labels([label], inventory))
    ]
    for low, high in BANDS:
        right = [is_right for weight, is_right in pairs if low <= weight < high]
        yield f"{np.mean(right):.0%} ({len(right)})" if right else ""


def answers(data: Path) -> None:
    no_schema, rows = ("graph", "snippets", "questions"), []
    for name, parts, path in [
        ("metaqa, one hop", (), "metaqa/test-1hop.jsonl.gz"),
        ("metaqa, two hops", (), "metaqa/test-2hop.jsonl.gz"),
        ("geography, simple", (), "geography/test-simple.jsonl"),
        ("geography, all", (), "geography/test.jsonl"),
        ("geography, simple, no schema", no_schema, "geography/test-simple.jsonl"),
        ("geography, all, no schema", no_schema, "geography/test.jsonl"),
    ]:
        if not has_graph(folder := (data / path).parent):
            continue
        scores = score(*run(pipeline(folder, *parts), data / path, answer=True))
        keys = ("hits_at_1", "answers_exact", "exact_when_answered", "micro_f")
        rows.append([name, *(scores[key] for key in keys)])
    header = ["data", "hits@1", "exact", "exact among answered", "micro-F"]
    print_table("Answers, on test", header, rows)
    rows = []
    for trained, asked in [("movies", "geography"), ("geography", "movies"), ("movies", "movies")]:
        name, path = f"{trained} on {asked}", data / asked / "test.jsonl"
        if not (has_graph(data / trained) and path.exists()):
            continue
        found = run(pipeline(data / trained), path, answer=True)[1]
        silent = np.mean([not row["answers"] for row in found])
        rows.append([name, f"{silent:.1%}", f"{np.mean([bool(r['columns']) for r in found]):.1%}"])
    print_table("Abstaining, on test", ["pipeline and questions", "no answer", "a query"], rows)


def _predict(model: Model, rows: Rows) -> Rows:
    gazetteer, strategy = Gazetteer(), JointStrategy(model)
    gazetteer.index = model.index
    docs = list(blank_pipeline("en").pipe(row["text"] for row in rows))
    found = strategy(docs, {"names": gazetteer})
    return [{"relations": [label for label, w in d.weights.items() if w >= 0.5]} for d in found]


def _labelled(rows: Rows, found: Rows) -> list[LabelledQuestion]:
    pairs = zip(rows, found, strict=True)
    return [LabelledQuestion(row["text"], labels["relations"]) for row, labels in pairs]


def _mined(data: TrainingData) -> Wording:
    return mine_wording(data.snippets, chain.from_iterable(data.pairs), data.name_index)


def evidence(folder: Path) -> None:
    """What documents and the log each add. DATA may also hold copies named like people-opaque."""
    rows = []
    for path in filter(has_graph, sorted(p for name in SIMPLE for p in folder.glob(f"{name}*"))):
        data = load_data(Inputs.from_settings(path, cache=DEFAULT_CACHE), "en")
        ending = SIMPLE[path.name.partition("-")[0]].removesuffix(".gz")
        gold = read_gold(next(path.glob(f"test{ending}*")))
        models = [read_up(data.name_index, wording) for wording in (Wording([], {}), _mined(data))]
        models += [learn_from_questions(model, data) for model in models]
        rows.append([path.name, *(score(gold, _predict(m, gold))["micro_f"] for m in models)])
    header = ["data", "the graph alone", "+ documents", "+ log", "+ both"]
    print_table("Sources of evidence: micro-F on test", header, rows)


def labels(folder: Path) -> None:
    """Labels come from dev, and scores from test."""
    if not has_graph(folder / "movies"):
        return
    data = load_data(Inputs.from_settings(folder / "movies", cache=DEFAULT_CACHE), "en")
    base = read_up(data.name_index, _mined(data))
    test = read_gold(folder / "movies" / "test.jsonl")
    dev = read_gold(folder / "movies" / "dev.jsonl")
    random.Random(0).shuffle(dev)
    sizes, scores = (0, 100, 334, 1000), []
    for size in sizes:
        data.labelled = _labelled(dev[:size], dev[:size])
        scores.append(score(test, _predict(learn_from_questions(base, data), test))["micro_f"])
    print_table("With labels: micro-F on movies", ["labels", *map(str, sizes)], [["", *scores]])


def catalogues(_: Path | None) -> None:
    rows = []
    for table in sorted((Path(__file__).parent / "catalogues").glob("*.csv")):
        gold, found = run(train([table]), table.with_suffix(".jsonl"), answer=True)
        pairs = zip(gold, found, strict=True)
        right = sum(score([wanted], [row])["answers_exact"] > 0 for wanted, row in pairs)
        silent = sum(not row["answers"] for row in found)
        rows.append([table.stem, right, silent, len(gold) - right - silent])
    print_table("Catalogues, from the table alone", ["", "right", "no answer", "wrong"], rows)


SECTIONS = {
    section.__name__: section for section in (relations, answers, evidence, labels, catalogues)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--only", choices=SECTIONS, action="append")
    arguments = parser.parse_args()
    for name in arguments.only or (SECTIONS if arguments.data else ["catalogues"]):
        SECTIONS[name](arguments.data)
