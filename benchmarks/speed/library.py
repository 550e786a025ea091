"""The pipeline called from Python: single calls, conversations, long texts, loading and memory."""

import random
import time
from collections import defaultdict
from functools import partial
from pathlib import Path
from string import ascii_lowercase

import numpy as np
import psutil
import spacy

from spacy_relsurf import Conversation

from ..markdown import print_table
from ..tables import Row
from .headline import ANSWERED_SETS, OPENING_QUESTION, ROUNDS, each_text, print_detection
from .inputs import ANSWERER, SMALL_ROWS, Bench, document
from .stopwatches import (
    PYTHON,
    median_times,
    on_one_core,
    print_over_import,
)

LATENCY_COLUMNS = ("asked", "answered", "median ms", "90th percentile", "99th", "slowest")
_FIRST_QUESTION = "import sys, spacy; spacy.load(sys.argv[1], exclude=sys.argv[3:])(sys.argv[2])"
_DIALOGUES = {"everyday's dialogues": "dialogues", "SParC dev": "sparc"}
_WARM_UP = 2_000


def calls(bench: Bench) -> None:
    """`nlp(text)` and `Conversation`, one question at a time."""
    generated = {"generated": bench.generated(ROUNDS * bench.scaled(700))}
    print_detection("`nlp(text)`", bench.movies.folder, generated, piped=False)
    rows = [
        ("`nlp(text)`", title, *latency(bench.distinct(name)))
        for title, name in bench.present(ANSWERED_SETS).items()
    ]
    for title, name in bench.present(_DIALOGUES).items():
        rows.append(
            ("`Conversation`", title, *_spread(on_one_core(_time_turns, bench.asked(name))))
        )
    print_table("From question to answer, on one core", ["call", "", *LATENCY_COLUMNS], rows)


def latency(questions: dict[Path, list[str]]) -> list[str]:
    """Of `nlp(text)`, as the cells of LATENCY_COLUMNS."""
    asked = [(folder, [{"text": text} for text in texts]) for folder, texts in questions.items()]
    return _spread(on_one_core(_time_turns, asked))


def _time_turns(asked: list[tuple[Path, list[Row]]]) -> list[tuple[float, bool]]:
    """Each question's CPU seconds, and whether it was answered."""
    turns = []
    for folder, rows in asked:
        nlp = spacy.load(folder)
        nlp(OPENING_QUESTION)
        talks: dict[object, Conversation] = defaultdict(partial(Conversation, nlp))
        for row in rows:
            ask = talks[row["dialogue"]].ask if "dialogue" in row else nlp
            start = time.process_time()
            is_answered = ask(row["text"])._.relsurf_table is not None
            turns.append((time.process_time() - start, is_answered))
    return turns


def _spread(turns: list[tuple[float, bool]]) -> list[str]:
    seconds, answered = np.transpose(turns)
    percentiles = np.percentile(seconds * 1e3, [50, 90, 99, 100])
    return [f"{len(turns):,}", f"{answered.mean():.0%}", *(f"{ms:,.1f}" for ms in percentiles)]


def length(bench: Bench) -> None:
    """Detection in texts of 10 to 100,000 words."""
    rows = []
    for words in (10, 100, 1_000, 10_000, 100_000)[: bench.scaled(5, least=3)]:
        count = 3 * max(1, 10_000 // words)
        questions = bench.generated(count * words // 4)
        texts = [document(questions[start::count], words) for start in range(count)]
        times = on_one_core(_time_texts, bench.movies.folder, texts)
        each_word = count / sum(len(text.split()) for text in texts) * 1e6
        rows.append(
            [f"{words:,}", f"{times[0] * 1e3:,.2f}", *(f"{t * each_word:.1f}" for t in times)]
        )
    print_table(
        "Detection against a text's length, median of 3",
        ["words", "CPU ms", "µs a word", "the tokenizer's µs a word"],
        rows,
    )


def _time_texts(folder: Path, texts: list[str]) -> list[float]:
    pipelines = {"ours": spacy.load(folder, exclude=[ANSWERER]), "tokenizer": spacy.blank("en")}
    jobs = {name: each_text(nlp, piped=False) for name, nlp in pipelines.items()}
    return list(median_times(jobs, (texts[start::3] for start in range(3))).values())


def loading(bench: Bench) -> None:
    """`spacy.load` and a first question, with answers and without."""
    _, small, question = bench.small
    first = (*PYTHON, _FIRST_QUESTION)
    commands = {"blank": (*first, "blank:en", question.text)}
    for name, asked in {
        f"{SMALL_ROWS} rows": (small, question.text),
        "movies": (bench.movies.folder, bench.log[0]),
    }.items():
        commands[f"{name}, relations only"] = (*first, *asked, ANSWERER)
        commands[f"{name}, with answers"] = (*first, *asked)
    print_over_import("`spacy.load` and a first question", commands, bench.scaled(3))


def memory(bench: Bench) -> None:
    """A process's growth over 100,000 questions with new words."""
    choose, count = random.Random(0), bench.scaled(100_000)
    questions = [
        f"{question} {''.join(choose.choices(ascii_lowercase, k=9))}"
        for question in bench.generated(_WARM_UP + count)
    ]
    cases = {
        "blank": ("blank:en", False),
        "movies, relations only": (bench.movies.folder, False),
        "the same, each call in `nlp.memory_zone()`": (bench.movies.folder, True),
    }
    print_table(
        f"Growth over {count:,} calls, each with a word never seen before",
        ["pipeline", "MB"],
        [
            (name, f"{on_one_core(_growth_in_mb, location, questions, in_zones):+.0f}")
            for name, (location, in_zones) in cases.items()
        ],
    )


def _growth_in_mb(location: Path | str, questions: list[str], in_zones: bool) -> float:
    nlp, process = spacy.load(location, exclude=[ANSWERER]), psutil.Process()
    each_text(nlp, piped=False)(questions[:_WARM_UP])
    before = process.memory_info().rss
    for question in questions[_WARM_UP:]:
        if in_zones:
            with nlp.memory_zone():
                nlp(question)
        else:
            nlp(question)
    return (process.memory_info().rss - before) / 1e6
