"""The server, conversations and speech: `python -m benchmarks.serving DATA [--only SECTION]`.

DATA is the `everyday` folder: dev.jsonl, and a folder under databases/ for each data set. The
`speech` section needs piper-tts, transformers and torch.
"""

import argparse
import asyncio
import json
import random
import re
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import cycle, islice, product
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

import numpy as np
import psutil
import spacy

from pretraining.verdicts import is_right
from spacy_relsurf import Conversation, train
from spacy_relsurf.cli.train import DEFAULT_CACHE

from .hearing import transcripts
from .speed_tools import print_table

CLIENTS, ROUND, SERVED = 32, 100, "superstore"


def questions(data: Path) -> list[dict]:
    return [json.loads(line) for line in (data / "dev.jsonl").read_text("utf-8").splitlines()]


@cache
def pipeline(data: Path, name: str) -> spacy.Language:
    return train(sorted((data / "databases" / name).iterdir()))


def distinct_questions(nlp: spacy.Language, count: int) -> list[str]:
    (cells,) = nlp.get_pipe("relsurf_answer").dataset.cells.values()
    templates = ["total {} in {}", "average {} by category in {}", "top 3 customers by {} in {}"]
    places = [*cells["State"].texts, *cells["City"].texts]
    every = list(product(templates, ["sales", "profit", "quantity"], places))
    return [template.format(*words) for template, *words in random.Random(0).sample(every, count)]


async def send(port: int, requests: list[tuple[str, dict | None]]) -> list[tuple[int, bytes]]:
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

    await asyncio.gather(*(client() for _ in range(CLIENTS)))
    return replies


def mixed(texts: list[str]) -> Iterator[tuple[str, dict | None]]:
    """Mostly the cheap routes: of a hundred requests, one is answered and 24 are parsed."""
    for place, text in enumerate(cycle(texts)):
        if place % 100 == 0:
            yield "/ask", {"text": text}
        elif place % 4 == 0:
            yield "/parse", {"texts": [text]}
        else:
            yield f"/complete?text={quote(text[:-2])}" if place % 2 else "/health", None


def timed(work: Callable[[], list], process: psutil.Process) -> tuple[list, np.ndarray]:
    """The result, and the seconds that passed and that the process used."""

    def clocks() -> np.ndarray:
        return np.array([time.perf_counter(), sum(process.cpu_times()[:2])])

    began = clocks()
    return work(), clocks() - began


def server(options: argparse.Namespace) -> None:
    nlp = pipeline(options.data, SERVED)
    texts = distinct_questions(nlp, options.questions)
    asks = [("/ask", {"text": text}) for text in texts]
    mix = list(islice(mixed(texts), max(0, options.requests - len(asks))))
    expected, replies, loop, served = [], [], np.zeros(2), np.zeros(2)
    nlp("how many orders are there")

    def in_loop(part: slice) -> list:
        return [nlp(text)._.relsurf_table for text in texts[part]]

    def over_http(port: int, requests: list) -> list:
        return asyncio.run(send(port, requests))

    with TemporaryDirectory() as folder:
        nlp.to_disk(folder)
        command = [sys.executable, "-m", "spacy_relsurf", "serve", folder, "--port", "0"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            try:
                found = (re.search(r":(\d+)/ ", line) for line in process.stderr)
                port, watched = int(next(filter(None, found))[1]), psutil.Process(process.pid)
                # The two take turns, so that other work on the machine weighs on both alike.
                for part in (slice(at, at + ROUND) for at in range(0, len(texts), ROUND)):
                    done, seconds = timed(partial(in_loop, part), psutil.Process())
                    expected, loop = expected + done, loop + seconds
                    done, seconds = timed(partial(over_http, port, asks[part]), watched)
                    replies, served = replies + done, served + seconds
                statuses = Counter(status for status, _ in replies + over_http(port, mix))
            finally:
                process.terminate()
    tables = [json.loads(body).get("table") if body else None for _, body in replies]
    rows = [
        [name, *(f"{len(texts) / seconds:.1f}" for seconds in times)]
        for name, times in (("`nlp` in a loop", loop), (f"server, {CLIENTS} clients", served))
    ]
    rows.append(["ratio", *(f"{a / b:.2f}" for a, b in zip(loop, served, strict=True))])
    print_table(f"{len(texts):,} distinct questions", ["", "a second", "a CPU-second"], rows)
    differing = sum(a != b for a, b in zip(expected, tables, strict=True))
    routes = Counter(path.partition("?")[0] for path, _ in asks + mix)
    print(f"\nAnswers unlike the loop's: {differing}. Routes: {dict(routes)}.")
    print(f"Errors: {statuses.total() - statuses[200]} in {statuses.total():,} requests.")


def alone(options: argparse.Namespace) -> None:
    """Each question stands alone, and is asked after the others on its data, in a seeded order."""
    asked, talks, same = questions(options.data), {}, 0
    random.Random(0).shuffle(asked)
    for question in asked:
        nlp = pipeline(options.data, question["db"])
        docs = (
            talks.setdefault(question["db"], Conversation(nlp)).ask(question["text"]),
            nlp(question["text"]),
        )
        inside, outside = ((doc._.relsurf_status, doc._.relsurf_table) for doc in docs)
        same += inside == outside
    print(f"\nThe same status and table in a conversation: {same / len(asked):.1%} of {len(asked)}")


def speech(options: argparse.Namespace) -> None:
    asked = questions(options.data)[::3]
    options.cache.parent.mkdir(parents=True, exist_ok=True)
    heard = transcripts([question["text"] for question in asked], options.cache)
    counts = {name: Counter() for name in ("typed", "best transcript", "n-best list")}
    for question, texts in zip(asked, heard, strict=True):
        for count, text in zip(counts.values(), (question["text"], texts[0], texts), strict=True):
            found = Conversation(pipeline(options.data, question["db"])).ask(text)._
            if table := found.relsurf_table:
                fair = [question["rows"] or [], *question.get("also", ())]
                ordered = question.get("ordered", False)
                is_fair = any(is_right(rows, table["rows"], ordered=ordered) for rows in fair)
                count["right" if is_fair else "wrong"] += 1
    typed = counts["typed"]["right"]
    rows = [[n, c["right"], c["wrong"], f"{c['right'] / typed:.0%}"] for n, c in counts.items()]
    print_table(f"{len(asked)} questions", ["", "right", "wrong", "right, over typed"], rows)


if __name__ == "__main__":
    sections = {section.__name__: section for section in (server, alone, speech)}
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=sections, action="append")
    parser.add_argument("--questions", type=int, default=1500)
    parser.add_argument("--requests", type=int, default=100_000)
    parser.add_argument("--cache", type=Path, default=DEFAULT_CACHE / "transcripts.json")
    arguments = parser.parse_args()
    for name in arguments.only or sections:
        sections[name](arguments)
