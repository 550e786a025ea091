"""The headline ratios: detection over textcat, answers over MiniLM, commands over the import."""

import time
from collections import deque
from pathlib import Path

import spacy
from spacy.language import Language

from spacy_relsurf.pipelines.folders import find_enricher

from ..markdown import print_table
from .inputs import ANSWERER, SMALL_ROWS, Bench
from .peers import MiniLM, textcat
from .stopwatches import (
    RELSURF,
    Job,
    cpu_seconds,
    median_times,
    on_one_core,
    print_over_import,
)

ROUNDS = 7
ANSWERED_SETS = {"Spider dev": "spider", "everyday": "everyday", "movies dev": "movies"}
# Asked before the clock starts, so that what is loaded on first use counts as loading.
OPENING_QUESTION = "how many are there in all"


def headline(bench: Bench) -> None:
    """Detection, answers and the smallest commands, each beside its peer."""
    _commands(bench)
    size = ROUNDS * bench.scaled(3000)
    questions = {
        "the log": bench.log,
        "generated": bench.generated(size),
        "misspelt": bench.generated(size, misspelt=True),
    }
    print_detection("`nlp.pipe`", bench.movies.folder, questions, piped=True)
    _answers(bench)


def each_text(nlp: Language, *, piped: bool) -> Job:
    return lambda texts: deque(nlp.pipe(texts) if piped else map(nlp, texts), maxlen=0)


def time_detection(folder: Path, texts: list[str], piped: bool) -> list[float]:
    nlp = spacy.load(folder, exclude=[ANSWERER])
    labels = find_enricher(nlp).graph.schema.labels
    pipelines = {"ours": nlp, "default": textcat(labels), "bow": textcat(labels, bag_of_words=True)}
    jobs = {name: each_text(each, piped=piped) for name, each in pipelines.items()}
    return list(median_times(jobs, (texts[start::ROUNDS] for start in range(ROUNDS))).values())


def print_detection(call: str, folder: Path, questions: dict[str, list[str]], piped: bool) -> None:
    rows = []
    for name, texts in questions.items():
        ours, default, bag = times = on_one_core(time_detection, folder, texts, piped)
        rates = [f"{1 / each:,.0f}" for each in times]
        rows.append(
            [name, f"{len(texts):,}", *rates, f"**{default / ours:.2f}×**", f"{bag / ours:.2f}×"]
        )
    peers = ["default textcat", "bag of words"]
    print_table(
        f"Relation detection in {call}: questions a CPU-second, median of {ROUNDS} rounds",
        ["questions", "asked", "spacy_relsurf", *peers, *(f"over {peer}" for peer in peers)],
        rows,
    )


def _time_answers(questions: dict[Path, list[str]]) -> tuple[int, float, float, float]:
    peer, answered, ours, singly = MiniLM(), 0, 0.0, 0.0
    peer.one_by_one([OPENING_QUESTION])
    for folder, texts in questions.items():
        nlp = spacy.load(folder)
        nlp(OPENING_QUESTION)
        start = time.process_time()
        answered += sum(doc._.relsurf_table is not None for doc in nlp.pipe(texts))
        ours += time.process_time() - start
        singly += cpu_seconds(peer.one_by_one, texts)
    # Sorted across all the databases, which leaves the peer the least padding.
    every = [text for texts in questions.values() for text in texts]
    return answered, ours, singly, cpu_seconds(peer.in_batches, every)


def _answers(bench: Bench) -> None:
    rows = []
    for title, name in bench.present(ANSWERED_SETS).items():
        questions = bench.distinct(name)
        count = sum(map(len, questions.values()))
        answered, *times = on_one_core(_time_answers, questions)
        rates = [f"{count / seconds:,.0f}" for seconds in times]
        ratios = [f"**{seconds / times[0]:.2f}×**" for seconds in times[1:]]
        rows.append([title, f"{count:,}", f"{answered / count:.0%}", *rates, *ratios])
    peers = ["MiniLM, one at a time", "MiniLM, in batches"]
    print_table(
        "Answers in `nlp.pipe`, beside float32 MiniLM alone: questions a CPU-second",
        ["questions", "asked", "answered", "spacy_relsurf", *peers, *(f"over {p}" for p in peers)],
        rows,
    )


def _commands(bench: Bench) -> None:
    source, folder, question = bench.small
    commands = {
        "`relsurf train`": (*RELSURF, "train", source, "--output", folder),
        "`relsurf ask`": (*RELSURF, "ask", folder, question.text),
    }
    print_over_import(
        f"A table of {SMALL_ROWS} rows and 20 columns", commands, bench.scaled(ROUNDS)
    )
