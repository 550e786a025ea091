"""Each `relsurf` command from start to exit, and its refusal of outsize input."""

import gzip
import shutil
import socket
import subprocess
import sysconfig
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

import spacy_relsurf

from ..markdown import print_table
from .generated import orders, write_as
from .inputs import SMALL_ROWS, Bench, Trained, document
from .stopwatches import COST_COLUMNS, RELSURF, Run, run

_STARTER = Path(spacy_relsurf.__path__[0], "starter")
_CAP_SECONDS, _CAP_MB = 20, 1500


def commands(bench: Bench) -> None:
    """Each command, on the starter graph and on the movie graph."""
    movies, graph = bench.file("movies/dev.jsonl"), bench.file("movies/graph.*")
    log = (_STARTER / "questions.txt").read_text("utf-8").splitlines()
    small = _each_command(bench, bench.trained("starter", _STARTER), _STARTER / "test.jsonl", log)
    large = _each_command(bench, bench.movies, movies, bench.generated(bench.scaled(100_000)))
    if find_spec("gensim") and find_spec("en_core_web_sm"):
        small["`mine`"] = run(*RELSURF, "mine", _STARTER, "--cache", bench.scratch / "mined")
    large["`train`, on the graph alone"] = bench.graph_alone("graph-alone", graph).cost
    runs = {"starter": small, "movies": large}
    for rows in (SMALL_ROWS, bench.scaled(5_000, least=2 * SMALL_ROWS)):
        runs[f"{rows:,} orders"] = {
            "`collect`, from loopback, with no delay": _collect(bench, rows)
        }
    print_table(
        "Commands, from start to exit",
        ["data", "command", *COST_COLUMNS],
        [(data, name, *cost.cost) for data, costs in runs.items() for name, cost in costs.items()],
    )


def _each_command(bench: Bench, trained: Trained, gold: Path, texts: list[str]) -> dict[str, Run]:
    folder = shutil.copytree(trained.folder, bench.scratch / f"{trained.folder.name}-copy")
    lines, few = bench.text_file("lines.txt", "\n".join(texts)), texts[: bench.scaled(200)]
    few_lines, page = bench.text_file("few.txt", "\n".join(few)), bench.scratch / "report.html"
    arguments = {
        "`ask`": ("ask", folder, texts[0]),
        f"`parse`, {len(texts):,} lines": ("parse", folder, lines),
        f"`parse --answer`, {len(few):,} lines": ("parse", folder, few_lines, "--answer"),
        "`evaluate`": ("evaluate", folder, gold),
        "`convert`": ("convert", gold, bench.scratch / "gold.spacy"),
        f"`report`, {len(few):,} questions": (
            "report",
            folder,
            "--questions",
            few_lines,
            "-o",
            page,
        ),
        "`teach`": ("teach", folder, "flick => movie"),
        "`update`, the whole graph": ("update", folder, next(gold.parent.glob("graph.*"))),
    }
    runs = {name: run(*RELSURF, *words) for name, words in arguments.items()}
    return {"`train`, with snippets and log": trained.cost, **runs}


def _collect(bench: Bench, rows: int) -> Run:
    folder = bench.scratch / f"collect-{rows}"
    query = bench.text_file("items.rq", "SELECT ?item WHERE { ?item a ?type }")
    options = ("--contact", "benchmark@example.org", "--query", query, "--delay", 0)
    with _endpoint(write_as("RDF", orders(rows), folder)) as address:
        return run(*RELSURF, "collect", folder / "collected", "--endpoint", address, *options)


@contextmanager
def _endpoint(triples: Path) -> Iterator[str]:
    program, store = Path(sysconfig.get_path("scripts"), "oxigraph"), triples.with_name("store")
    run(program, "load", "--location", store, "--file", triples)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        host, port = probe.getsockname()
    command = [program, "serve-read-only", "--location", store, "--bind", f"{host}:{port}"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None:
                with suppress(OSError), socket.create_connection((host, port)):
                    break
                time.sleep(0.05)
            yield f"http://{host}:{port}/query"
        finally:
            process.kill()


def refusals(bench: Bench) -> None:
    """How soon outsize input is turned away."""
    parse = ("parse", bench.small[1], "--answer")
    train = ("train", "--output", bench.scratch / "refused")
    pasted = bench.text_file("a.txt", document([bench.small[2].text] * 20_000, 100_000))
    nested = bench.text_file("a.jsonl", '{"name": ' + "[" * 100_000 + "]" * 100_000 + "}")
    long_cell = bench.text_file("a.csv", f"name,size\n{'x' * 20_000_000},1\n")
    wide = bench.text_file("b.csv", (",".join(f"c{i}" for i in range(100_000)) + "\n") * 20)
    endless = bench.scratch / "endless.csv.gz"
    endless.write_bytes(gzip.compress(b"name,size\n") + gzip.compress(b"x" * 10**7) * 400)
    cases = {
        "`parse --answer`, 100,000 words on a line": (*parse, pasted),
        "`parse`, a line of 4 GB": (*parse, endless),
        "`parse`, JSON nested 100,000 deep": (*parse, nested),
        "`train`, a line of 4 GB": (*train, endless),
        "`train`, JSON nested 100,000 deep": (*train, nested),
        "`train`, a cell of 20 million characters": (*train, long_cell),
        "`train`, 100,000 columns": (*train, wide),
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
