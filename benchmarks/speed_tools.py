"""Stopwatches, and the tables that their readings go in."""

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
from typing import Any, NamedTuple

import psutil

RELSURF = (sys.executable, "-m", "spacy_relsurf")
COST_COLUMNS = ("seconds", "CPU seconds", "peak MB")
_WATCH_EVERY = 0.05


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mb: float  # resident, summed over the command's processes
    status: int
    errors: str

    @property
    def cost(self) -> tuple[str, str, str]:
        return f"{self.seconds:.2f}", f"{self.cpu_seconds:.2f}", f"{self.peak_mb:,.0f}"


def run(
    *command: object,
    check: bool = True,
    env: Mapping[str, str] | None = None,
    max_seconds: float = float("inf"),
    max_mb: float = float("inf"),
) -> Run:
    """Run a command in a new process, which is killed if it passes either cap."""
    peak, finished = 0.0, threading.Event()

    def watch() -> None:
        nonlocal peak
        while not finished.wait(_WATCH_EVERY):
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family) / 1e6)
                if peak > max_mb or time.perf_counter() - start > max_seconds:
                    process.kill()

    before, start = os.times(), time.perf_counter()
    with tempfile.TemporaryFile("w+") as log:
        process = psutil.Popen(
            list(map(str, command)),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=log,
            env={**os.environ, **(env or {})},
        )
        threading.Thread(target=watch, daemon=True).start()
        _, status = os.waitpid(process.pid, 0)
        seconds, after = time.perf_counter() - start, os.times()
        finished.set()
        log.seek(0)
        errors = log.read()
    process.returncode = status = os.waitstatus_to_exitcode(status)
    if check and status:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{errors}")
    cpu = sum(after[2:4]) - sum(before[2:4])  # the children's user and system time
    return Run(seconds, cpu, peak, status, errors)


def best_runs(commands: Mapping[str, Sequence[object]], rounds: int) -> dict[str, Run]:
    """The commands take turns, so that a busy moment falls on all alike."""
    runs = [{name: run(*command) for name, command in commands.items()} for _ in range(rounds)]
    return {name: min(turn[name] for turn in runs) for name in commands}


def best_times(
    jobs: Mapping[str, Callable[[Sequence[str]], object]], rounds: Iterable[Sequence[str]]
) -> dict[str, float]:
    """CPU seconds a text, in each job's best round. The jobs take turns on each round's texts."""
    best = dict.fromkeys(jobs, float("inf"))
    for texts in rounds:
        for name, job in jobs.items():
            start = time.process_time()
            job(texts)
            best[name] = min(best[name], (time.process_time() - start) / len(texts))
    return best


def in_new_process(function: Callable, *arguments: object) -> Any:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def resident_mb() -> float:
    return psutil.Process().memory_info().rss / 1e6


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [header, ["---"] * len(header), *rows]
    print(f"\n### {title}\n")
    print("\n".join(f"| {' | '.join(map(str, line))} |" for line in lines), flush=True)


def hardware() -> str:
    processor = platform.processor() or platform.machine()
    with suppress(OSError, StopIteration):
        lines = Path("/proc/cpuinfo").read_text().splitlines()
        processor = next(line for line in lines if "model name" in line).partition(": ")[2]
    libraries = ", ".join(f"{name} {version(name)}" for name in ("spacy", "duckdb"))
    return (
        f"{processor}, {os.cpu_count()} cores, {psutil.virtual_memory().total / 1e9:.0f} GB, "
        f"{platform.system()}, load {psutil.getloadavg()[0]:.1f} at the start. "
        f"Python {platform.python_version()}, {libraries}."
    )
