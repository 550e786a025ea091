"""Timing commands and functions, each in a process that nothing has warmed."""

import os
import platform
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from importlib.metadata import version
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import psutil

from ..markdown import print_table

RELSURF = (sys.executable, "-m", "spacy_relsurf")
PYTHON = (sys.executable, "-c")
IMPORT_SPACY = (*PYTHON, "import spacy")
COST_COLUMNS = ("seconds", "CPU seconds", "peak MB")
_WATCH_EVERY, _KEPT_OUTPUT = 0.05, 1000

Job = Callable[[Sequence[str]], object]


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mb: float  # resident, summed over the command's processes
    status: int
    output: str  # its start
    errors: str

    @property
    def cost(self) -> tuple[str, str, str]:
        return f"{self.seconds:.2f}", f"{self.cpu_seconds:.2f}", f"{self.peak_mb:,.0f}"


def run(
    *command: object,
    check: bool = True,
    max_seconds: float = float("inf"),
    max_mb: float = float("inf"),
    **popen_options: Any,
) -> Run:
    """Run a command in a new process, which is killed if it passes either cap."""
    peak, finished, words = 0.0, threading.Event(), list(map(str, command))

    def watch() -> None:
        nonlocal peak
        while not finished.wait(_WATCH_EVERY):
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family) / 1e6)
                if peak > max_mb or time.perf_counter() - start > max_seconds:
                    process.kill()

    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = psutil.Popen(
            words, stdin=subprocess.DEVNULL, stdout=out, stderr=log, **popen_options
        )
        threading.Thread(target=watch, daemon=True).start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        finished.set()
        out.seek(0)
        log.seek(0)
        output, errors = out.read(_KEPT_OUTPUT), log.read()
    process.returncode = status = os.waitstatus_to_exitcode(status)
    if check and status:
        # A database's URL may hold a password.
        shown = " ".join("URL" if "://" in word else word for word in words)
        raise SystemExit(f"{shown} failed:\n{output}{errors}")
    return Run(seconds, usage.ru_utime + usage.ru_stime, peak, status, output, errors)


def median_runs(commands: Mapping[str, Sequence[object]], rounds: int) -> dict[str, Run]:
    """The commands take turns, so that a busy moment falls on all alike."""
    runs = [{name: run(*command) for name, command in commands.items()} for _ in range(rounds)]
    return {name: sorted(turn[name] for turn in runs)[rounds // 2] for name in commands}


def cpu_seconds(job: Callable, *arguments: object) -> float:
    start = time.process_time()
    job(*arguments)
    return time.process_time() - start


def median_times(jobs: Mapping[str, Job], rounds: Iterable[Sequence[str]]) -> dict[str, float]:
    """CPU seconds a text, in each job's median round. The jobs take turns on each round's texts."""
    times = [[cpu_seconds(job, texts) / len(texts) for job in jobs.values()] for texts in rounds]
    return dict(zip(jobs, map(median, zip(*times, strict=True)), strict=True))


def on_one_core(function: Callable, *arguments: object) -> Any:
    """In a new process, so that no cache holds anything from another measurement."""
    with ProcessPoolExecutor(1, get_context("spawn"), _keep_to_one_core) as pool:
        return pool.submit(function, *arguments).result()


def _keep_to_one_core() -> None:
    """This module imports nothing numerical, so the libraries have yet to size their pools."""
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", TOKENIZERS_PARALLELISM="false")
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def hardware() -> str:
    processor = platform.processor() or platform.machine()
    with suppress(OSError, StopIteration):
        lines = Path("/proc/cpuinfo").read_text().splitlines()
        processor = next(line for line in lines if "model name" in line).partition(": ")[2]
    libraries = ", ".join(f"{name} {version(name)}" for name in ("spacy", "onnxruntime", "duckdb"))
    return (
        f"{processor}, {os.cpu_count()} cores, {psutil.virtual_memory().total / 1e9:.0f} GB, "
        f"{platform.system()}, load {psutil.getloadavg()[0]:.1f} at the start. "
        f"Python {platform.python_version()}, {libraries}."
    )


def print_over_import(title: str, commands: Mapping[str, Sequence[object]], rounds: int) -> None:
    """Each command's cost, and its seconds over those of importing spaCy alone."""
    alone = "`import spacy`"
    runs = median_runs({alone: IMPORT_SPACY, **commands}, rounds)
    imported = runs[alone].seconds
    print_table(
        f"{title}: median of {rounds} new processes",
        ["", *COST_COLUMNS, "seconds over the import"],
        [(name, *each.cost, f"**{each.seconds - imported:+.2f}**") for name, each in runs.items()],
    )
