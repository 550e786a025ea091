"""The `relsurf` command: training, the other commands, table formats, refusals and scale."""

import gzip
import shutil
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl
import spacy
from speed_inputs import (
    Bench,
    catalogue,
    catalogue_question,
    document,
    in_rounds,
    write_larger_graph,
)
from speed_library import ROUNDS, answer_latency, one_by_one, piped
from speed_tools import COST_COLUMNS, RELSURF, best_times, in_new_process, print_table, run

from spacy_relsurf.graph.read import read_graph
from spacy_relsurf.graph.sources.delimited import MAX_CELL
from spacy_relsurf.graph.sources.sheet import MAX_COLUMNS
from spacy_relsurf.pipelines.folders import find_enricher

_WRITERS: dict[str, Callable[[pl.DataFrame, Path], object]] = {
    "csv": pl.DataFrame.write_csv,
    "tsv": lambda table, path: table.write_csv(path, separator="\t"),
    "csv.gz": lambda table, path: path.write_bytes(gzip.compress(table.write_csv().encode(), 1)),
    "parquet": pl.DataFrame.write_parquet,
    "jsonl": pl.DataFrame.write_ndjson,
    "json": pl.DataFrame.write_json,
    "xlsx": pl.DataFrame.write_excel,
}
_FORMAT_ROWS = 10_000
_CAP_SECONDS, _CAP_MB = 20, 1500
_COPIES = 10


def training(bench: Bench) -> None:
    runs = {
        "from the graph alone": bench.graph_alone[1],
        "with snippets and log, two processes, nothing cached": bench.full[1],
        "adding `relsurf_answer`": bench.answering(bench.full[0])[1],
    }
    print_table(
        f"Training on {len(bench.graph.triples):,} triples",
        ["", *COST_COLUMNS],
        [(name, *cost.cost) for name, cost in runs.items()],
    )


def commands(bench: Bench) -> None:
    folder, updated = bench.answering(bench.full[0])[0], bench.work / "updated"
    questions, runs = bench.questions(1_000_000), {}
    for count in (100_000, 1_000_000):
        lines = bench.text_file("lines.txt", "\n".join(questions[:count]))
        runs[f"`parse`, {count:,} distinct lines"] = run(*RELSURF, "parse", folder, lines)
    runs["`ask`"] = run(*RELSURF, "ask", folder, bench.dev[0])
    runs["`evaluate`, dev"] = run(*RELSURF, "evaluate", folder, bench.file("dev"))
    shutil.copytree(bench.full[0], updated, dirs_exist_ok=True)
    runs["`update`, the whole graph, without `relsurf_answer`"] = run(
        *RELSURF, "update", updated, bench.file("graph")
    )
    print_table(
        "Commands, from start to exit",
        ["command", *COST_COLUMNS],
        [(name, *cost.cost) for name, cost in runs.items()],
    )


def small(bench: Bench) -> None:
    rows, kernels = [], bench.work / "kernels"
    shutil.rmtree(kernels, ignore_errors=True)
    for size, is_first_use in [(1000, True), (1000, False), (10, False)]:
        table, folder = catalogue(bench.graph, size), bench.work / f"rows-{size}"
        source = bench.text_file("catalogue.csv", table.write_csv())
        env = {"NUMBA_CACHE_DIR": str(kernels)}
        case = f"{size:,} rows{', first use on a machine' * is_first_use}"
        trained = run(*RELSURF, "train", source, "--output", folder, env=env)
        asked = run(*RELSURF, "ask", folder, catalogue_question(table), env=env)
        rows += [(case, "`train`", *trained.cost), (case, "`ask`", *asked.cost)]
    print_table("Small catalogues", ["catalogue", "command", *COST_COLUMNS], rows)
    jobs = {"ten rows": piped(spacy.load(folder, exclude=["relsurf_answer"]))}
    jobs["the whole graph"] = piped(spacy.load(bench.graph_alone[0]))
    times = best_times(jobs, in_rounds(bench.questions(ROUNDS * 2000), 2000))
    print_table(
        "`nlp.pipe` against the graph's size",
        ["graph", "questions a second"],
        [(name, f"{1 / each:,.0f}") for name, each in times.items()],
    )


def formats(bench: Bench) -> None:
    table, rows = catalogue(bench.graph, _FORMAT_ROWS), []
    for suffix, write in _WRITERS.items():
        write(table, path := bench.work / f"catalogue.{suffix}")
        times = []
        for _ in range(2):
            start = time.perf_counter()
            graph = read_graph([path])
            times.append(time.perf_counter() - start)
        rows.append((suffix, f"{len(graph.triples):,}", f"{min(times):.2f}"))
    print_table(
        f"Reading a catalogue of {len(table):,} rows and {table.width} columns, best of 2",
        ["format", "triples", "seconds"],
        rows,
    )


def refusals(bench: Bench) -> None:
    parse = ("parse", bench.answering(bench.full[0])[0], "--answer")
    train = ("train", "--output", bench.work / "refused")
    pasted, wide = document(bench.questions(30_000), 100_000), range(10 * MAX_COLUMNS)
    nested = '{"name": ' + "[" * 100_000 + "]" * 100_000 + "}"
    endless = bench.work / "endless.csv.gz"
    endless.write_bytes(gzip.compress(b"name,size\n") + gzip.compress(b"x" * 10**7) * 400)
    cases = {
        "`parse --answer`, 100,000 words on a line": (*parse, bench.text_file("a.txt", pasted)),
        "`parse`, a line of 4 GB": (*parse, endless),
        "`parse`, JSON nested 100,000 deep": (*parse, bench.text_file("a.jsonl", nested)),
        "`train`, a line of 4 GB": (*train, endless),
        "`train`, JSON nested 100,000 deep": (*train, bench.work / "a.jsonl"),
        f"`train`, a cell of {2 * MAX_CELL:,} characters": (
            *train,
            bench.text_file("a.csv", f"name,size\n{'x' * 2 * MAX_CELL},1\n"),
        ),
        f"`train`, {len(wide):,} columns": (
            *train,
            bench.text_file("b.csv", (",".join(f"c{i}" for i in wide) + "\n") * 20),
        ),
    }
    rows = []
    for name, arguments in cases.items():
        tried = run(*RELSURF, *arguments, check=False, max_seconds=_CAP_SECONDS, max_mb=_CAP_MB)
        if tried.status < 0:
            outcome = "**killed at the cap**"
        elif "Traceback" in tried.errors:
            outcome = "**crashed**"
        else:
            outcome = "refused" if tried.status else "finished"
        rows.append((name, outcome, *tried.cost))
    print_table(
        f"Outsize input, under a cap of {_CAP_SECONDS} s and {_CAP_MB:,} MB",
        ["input", "outcome", *COST_COLUMNS],
        rows,
    )


def scale(bench: Bench) -> None:
    source = bench.work / "larger.tsv"
    if not source.exists():
        write_larger_graph(bench.graph, _COPIES, source)
    built = {"as given": bench.graph_alone, "larger": bench.trained("larger", source)}
    pipelines = {name: spacy.load(folder) for name, (folder, _) in built.items()}
    calls = {name: one_by_one(nlp) for name, nlp in pipelines.items()}
    times = best_times(calls, in_rounds(bench.questions(ROUNDS * 5000), 5000))
    columns = []
    for name, (folder, trained) in built.items():
        graph, (answering, stored) = find_enricher(pipelines[name]).graph, bench.answering(folder)
        latencies, _ = in_new_process(answer_latency, answering, bench.dev)
        columns.append(
            {
                "triples": len(graph.triples),
                "names and values": len(graph),
                "training from the graph alone, seconds": trained.seconds,
                "its peak MB": trained.peak_mb,
                "adding answers, seconds": stored.seconds,
                "its peak MB ": stored.peak_mb,
                "`nlp(text)`, µs": times[name] * 1e6,
                "question to answer, median µs": np.median(latencies) * 1e3,
                "its 90th percentile": np.percentile(latencies, 90) * 1e3,
            }
        )
    given, larger = columns
    print_table(
        f"A generated graph of {_COPIES} times the size",
        ["", *built, "ratio"],
        [
            (
                row.strip(),
                f"{given[row]:,.0f}",
                f"{larger[row]:,.0f}",
                f"{larger[row] / given[row]:.2f}",
            )
            for row in given
        ],
    )
