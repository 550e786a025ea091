"""The pipeline called from Python: throughput, loading, long texts, answers and a server's life."""

import random
import sys
import time
from collections import Counter, deque
from collections.abc import Callable, Sequence
from pathlib import Path
from string import ascii_lowercase

import numpy as np
import spacy
from spacy.language import Language
from spacy.pipeline.textcat_multilabel import multi_label_bow_config
from speed_inputs import Bench, document, in_rounds
from speed_tools import (
    COST_COLUMNS,
    best_runs,
    best_times,
    in_new_process,
    print_table,
    resident_mb,
)
from thinc.api import Config

OURS, PEER = "spacy_relsurf", "`textcat_multilabel`, default"
ROUNDS = 7
_SERVED, _WARM_UP = 100_000, 2_000
_FIRST_QUESTION = "import sys, spacy; spacy.load(sys.argv[1])(sys.argv[2])"


def textcat(labels: Sequence[str], config: dict) -> Language:
    """Its weights are random, which makes no difference to its speed."""
    nlp = spacy.blank("en")
    pipe = nlp.add_pipe("textcat_multilabel", config=config)
    for label in labels:
        pipe.add_label(label)
    nlp.initialize()
    return nlp


def piped(nlp: Language) -> Callable[[Sequence[str]], object]:
    return lambda texts: deque(nlp.pipe(texts), maxlen=0)


def one_by_one(nlp: Language) -> Callable[[Sequence[str]], object]:
    return lambda texts: deque(map(nlp, texts), maxlen=0)


def throughput(bench: Bench) -> None:
    labels = bench.graph.schema.labels
    pipelines = {
        OURS: spacy.load(bench.full[0]),
        PEER: textcat(labels, {}),
        "`textcat_multilabel`, bag of words": textcat(
            labels, dict(Config().from_str(multi_label_bow_config))
        ),
        "spaCy's tokenizer alone": spacy.blank("en"),
    }
    texts = bench.questions(ROUNDS * 6000)
    pipes = {name: piped(nlp) for name, nlp in pipelines.items()}
    calls = {name: one_by_one(nlp) for name, nlp in pipelines.items()}
    timings = {
        "`nlp.pipe`, the log itself": best_times(
            pipes, in_rounds(bench.log, -(-len(bench.log) // ROUNDS))
        ),
        "`nlp.pipe`": best_times(pipes, in_rounds(texts[ROUNDS * 1000 :], 5000)),
        "`nlp(text)`": best_times(calls, in_rounds(texts[: ROUNDS * 1000], 1000)),
        "`nlp.pipe`, misspelt": best_times(
            pipes, in_rounds(bench.questions(ROUNDS * 2000, misspelt=True), 2000)
        ),
    }
    print_table(
        f"Distinct questions on one core, best of {ROUNDS} rounds of CPU time",
        ["call", "pipeline", "questions a second", "µs each", "speed over the default textcat"],
        [
            (call, name, f"{1 / each:,.0f}", f"{each * 1e6:.1f}", f"{times[PEER] / each:.1f}×")
            for call, times in timings.items()
            for name, each in times.items()
        ],
    )


def loading(bench: Bench) -> None:
    start, question = (sys.executable, "-c"), bench.dev[0]
    first = (*start, _FIRST_QUESTION)
    runs = best_runs(
        {
            "`import spacy`": (*start, "import spacy"),
            "a blank pipeline": (*first, "blank:en", question),
            OURS: (*first, bench.full[0], question),
            "with `relsurf_answer`": (*first, bench.answering(bench.full[0])[0], question),
        },
        rounds=3,
    )
    imported, blank, *_ = runs.values()
    print_table(
        "A new process, `spacy.load` and a first question, best of 3",
        ["pipeline", *COST_COLUMNS, "seconds over the import", "MB over blank"],
        [
            (
                name,
                *run.cost,
                f"{run.seconds - imported.seconds:+.2f}",
                f"{run.peak_mb - blank.peak_mb:+.0f}",
            )
            for name, run in runs.items()
        ],
    )


def length(bench: Bench) -> None:
    nlp = spacy.load(bench.answering(bench.full[0])[0])
    jobs = {
        "relations": lambda texts: [nlp(text, disable=["relsurf_answer"]) for text in texts],
        "tokenizer": one_by_one(spacy.blank("en")),
    }
    questions, rows = bench.questions(60_000), []
    for words in (10, 100, 1_000, 10_000, 100_000):
        count = max(1, 10_000 // words)
        texts = [document(part, words) for part in in_rounds(questions, words // 5 + 2)]
        times = best_times(jobs, in_rounds(texts[: 3 * count], count))
        ours, tokenizer = times.values()
        rows.append(
            (
                f"{words:,}",
                f"{ours * 1e3:,.2f}",
                *(f"{t * 1e6 / words:.1f}" for t in (ours, tokenizer)),
            )
        )
    print_table(
        "Time against a text's length, best of 3",
        ["words", "CPU ms", "µs a word", "the tokenizer's µs a word"],
        rows,
    )


def answer_latency(folder: Path, questions: list[str]) -> tuple[np.ndarray, Counter]:
    """Milliseconds from text to answers, each question asked once, after one to open the engine."""
    nlp, times, statuses = spacy.load(folder), [], Counter()
    for question in questions:
        start = time.perf_counter()
        doc = nlp(question)
        times.append(time.perf_counter() - start)
        statuses[doc._.relsurf_status] += 1
    return np.array(times[1:]) * 1e3, statuses


def answers(bench: Bench) -> None:
    rows = []
    for name, questions in {"dev": bench.dev, "generated": bench.questions(1000)}.items():
        times, statuses = in_new_process(
            answer_latency, bench.answering(bench.full[0])[0], questions
        )
        percentiles = [f"{ms:,.2f}" for ms in np.percentile(times, [50, 90, 99, 100])]
        rows.append((name, len(questions), statuses["ok"] + statuses["ambiguous"], *percentiles))
    print_table(
        "From question to answer, in a new process, in ms",
        ["questions", "asked", "answered", "median", "90th percentile", "99th", "slowest"],
        rows,
    )


def growth_in_mb(location: Path | str, questions: list[str], in_zones: bool) -> float:
    nlp = spacy.load(location)
    one_by_one(nlp)(questions[:_WARM_UP])
    before = resident_mb()
    for question in questions[_WARM_UP:]:
        if in_zones:
            with nlp.memory_zone():
                nlp(question)
        else:
            nlp(question)
    return resident_mb() - before


def server(bench: Bench) -> None:
    choose = random.Random(0)
    questions = [
        f"{question} {''.join(choose.choices(ascii_lowercase, k=9))}"
        for question in bench.questions(_WARM_UP + _SERVED)
    ]
    cases = {
        "a blank pipeline": ("blank:en", False),
        OURS: (bench.full[0], False),
        f"{OURS}, each call in `nlp.memory_zone()`": (bench.full[0], True),
    }
    print_table(
        f"A server's growth over {_SERVED:,} calls, each with a word never seen before",
        ["pipeline", "MB"],
        [
            (name, f"{in_new_process(growth_in_mb, location, questions, in_zones):+.0f}")
            for name, (location, in_zones) in cases.items()
        ],
    )
