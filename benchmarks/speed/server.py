"""`relsurf serve`, beside the same pipeline called in a loop."""

import asyncio
import json
import random
import re
import subprocess
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle, islice, product
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import numpy as np
import psutil
import spacy

from ..markdown import print_table
from .generated import orders, write_as
from .headline import OPENING_QUESTION
from .inputs import Bench
from .stopwatches import RELSURF

CLIENTS, ROUND = 32, 100

Request = tuple[str, dict | None]  # a path, and a body to post
Reply = tuple[int, bytes]


class Server(NamedTuple):
    port: int
    process: psutil.Process
    seconds_to_start: float

    def send(self, requests: Sequence[Request], clients: int = CLIENTS) -> list[Reply]:
        return asyncio.run(_send(self.port, requests, clients))


def server(bench: Bench) -> None:
    """The server's start, latency and throughput."""
    (dev,) = bench.distinct("movies").values()
    served = {
        "orders": _orders(bench, bench.scaled(600, least=6)),
        "movies": (bench.movies.folder, dev[: bench.scaled(400, least=6)]),
    }
    print_table(
        "`relsurf serve`, on distinct questions",
        [
            "pipeline",
            "seconds to a first reply",
            "one client, median ms",
            f"{CLIENTS} clients, answers a second",
            "over `nlp` in a loop, by the clock",
            "for each CPU-second",
            "answers unlike the loop's",
        ],
        [(name, *_beside_a_loop(folder, texts)) for name, (folder, texts) in served.items()],
    )


def _beside_a_loop(folder: Path, texts: list[str]) -> list[object]:
    nlp, cut = spacy.load(folder), len(texts) // 6 + 1
    alone, together = texts[:cut], texts[cut:]
    for text in (OPENING_QUESTION, *alone):  # the server will have had these too
        nlp(text)
    latencies, loop, served, differing = [], np.zeros(2), np.zeros(2), 0
    with _serving(folder) as running:
        for text in alone:
            start = time.perf_counter()
            running.send([_ask(text)], clients=1)
            latencies.append(time.perf_counter() - start)
        # The two take turns, so that other work on the machine weighs on both alike.
        for part in (together[at : at + ROUND] for at in range(0, len(together), ROUND)):
            with _adding_time(loop, psutil.Process()):
                tables = [nlp(text)._.relsurf_table for text in part]
            with _adding_time(served, running.process):
                replies = running.send(list(map(_ask, part)))
            differing += sum(
                status != 200 or json.loads(body)["table"] != table
                for table, (status, body) in zip(tables, replies, strict=True)
            )
    return [
        f"{running.seconds_to_start:.2f}",
        f"{np.median(latencies) * 1e3:.1f}",
        f"{len(together) / served[0]:.0f}",
        *(f"{ratio:.2f}×" for ratio in loop / served),
        differing,
    ]


def endurance(bench: Bench) -> None:
    """Errors in 100,000 requests to the server."""
    folder, texts = _orders(bench, 1000)
    requests = list(islice(_mixed(texts), bench.scaled(100_000)))
    routes = Counter(path.partition("?")[0] for path, _ in requests)
    with _serving(folder) as running, _adding_time(spent := np.zeros(2), running.process):
        errors = sum(status != 200 for status, _ in running.send(requests))
    print_table(
        f"{len(requests):,} requests from {CLIENTS} clients",
        [*routes, "errors", "requests a second"],
        [
            [
                *(f"{count:,}" for count in routes.values()),
                errors,
                f"{len(requests) / spent[0]:,.0f}",
            ]
        ],
    )


def _orders(bench: Bench, count: int) -> tuple[Path, list[str]]:
    table = orders(bench.scaled(10_000, least=200))
    source = write_as("CSV", table, bench.scratch / "served")
    templates = ["total {} in {}", "average {} by category in {}", "top 3 customers by {} in {}"]
    every = list(product(templates, ["sales", "profit", "quantity"], table["city"].unique()))
    texts = [template.format(*words) for template, *words in random.Random(0).sample(every, count)]
    return bench.trained(f"orders-{len(table)}", source).folder, texts


def _ask(text: str) -> Request:
    return "/ask", {"text": text}


@contextmanager
def _serving(folder: Path) -> Iterator[Server]:
    start, command = time.perf_counter(), [*RELSURF, "serve", folder, "--port", "0"]
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            said = ""
            while not (address := re.search(r":(\d+)/ ", said)):
                if not (line := process.stderr.readline()):
                    raise SystemExit(f"The server did not start:\n{said}")
                said += line
            asyncio.run(_send(int(address[1]), [_ask(OPENING_QUESTION)], 1))
            yield Server(int(address[1]), process, time.perf_counter() - start)
        finally:
            if process.poll() is None:
                process.terminate()


@contextmanager
def _adding_time(total: np.ndarray, process: psutil.Process) -> Iterator[None]:
    """Adds the seconds that pass, and those that the process uses."""

    def clocks() -> np.ndarray:
        return np.array([time.perf_counter(), sum(process.cpu_times()[:2])])

    began = clocks()
    yield
    total += clocks() - began


async def _send(port: int, requests: Sequence[Request], clients: int) -> list[Reply]:
    """Over bare connections, so that the clients take little of the machine from the server."""
    pending, replies = iter(enumerate(requests)), [(0, b"")] * len(requests)

    async def client() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for place, (path, data) in pending:
            body = json.dumps(data) if data else ""
            writer.write(
                f"{'POST' if data else 'GET'} {path} HTTP/1.1\r\nHost: localhost\r\n"
                f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
                f"{body}".encode()
            )
            try:
                head = await reader.readuntil(b"\r\n\r\n")
                length = int(re.search(rb"content-length: (\d+)", head)[1])
                replies[place] = int(head.split()[1]), await reader.readexactly(length)
            except (OSError, EOFError):  # the reply keeps its status of 0
                reader, writer = await asyncio.open_connection("127.0.0.1", port)
        writer.close()

    await asyncio.gather(*(client() for _ in range(clients)))
    return replies


def _mixed(texts: list[str]) -> Iterator[Request]:
    """Mostly the cheap routes: of a hundred requests, one is answered and 24 are parsed."""
    for place, text in enumerate(cycle(texts)):
        if place % 100 == 0:
            yield _ask(texts[place // 100])
        elif place % 4 == 0:
            yield "/parse", {"texts": [text]}
        else:
            yield f"/complete?text={quote(text[:-2])}" if place % 2 else "/health", None
