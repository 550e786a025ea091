"""Answers on databases that training never saw: python -m benchmarks.tables DATA [SET...]"""

import csv
import json
import logging
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import srsly
import typer

import spacy_relsurf
from pretraining.verdicts import is_right
from spacy_relsurf.training import train

# Each set's file, and how many of its databases are asked, if not all.
SETS = {
    "spider": ("spider/dev.jsonl.gz", None),
    "spider-syn": ("spider/syn-dev.jsonl.gz", None),
    "wikisql": ("wikisql/dev.jsonl.gz", 300),
    "wtq": ("wtq/dev.jsonl.gz", 200),
    "everyday": ("everyday/dev.jsonl", None),
    "cases": ("cases/dev.jsonl", None),
    "sparc": ("spider/sparc-dev.jsonl.gz", None),
    "dialogues": ("everyday/dialogues.jsonl", None),
}
Row = dict[str, Any]


def read(path: Path) -> list[Row]:
    return list((srsly.read_gzip_jsonl if path.suffix == ".gz" else srsly.read_jsonl)(path))


def is_present(path: Path) -> bool:
    if not path.exists():
        print(f"There is no {path}, so that is left out.", file=sys.stderr)
    return path.exists()


def databases(gold: Path, count: int | None) -> Iterator[tuple[list[Path], list[Row]]]:
    """An even sample of the databases, as their files and questions."""
    questions = defaultdict(list)
    for row in read(gold):
        questions[row["db"]].append(row)
    inline = gold.with_name(gold.name.replace(".jsonl", ".tables.jsonl"))
    tables = {table["db"]: table for table in read(inline)} if inline.exists() else {}
    for name in sorted(questions)[:: max(len(questions) // count, 1) if count else 1][:count]:
        home = gold.parent / "databases" / name
        with TemporaryDirectory() as scratch:
            files = sorted(home.iterdir()) if home.is_dir() else [home.with_name(f"{name}.sqlite")]
            if name in tables:
                files = [Path(scratch, "table.csv")]
                with files[0].open("w", encoding="utf-8", newline="") as file:
                    csv.writer(file).writerows([tables[name]["header"], *tables[name]["rows"]])
            yield files, questions[name]


def replies(files: list[Path], questions: list[Row]) -> Iterator[Row]:
    """Each question with its rows under the default settings, and with `min_confidence` at 0."""
    try:
        nlp = train(files)
    except spacy_relsurf.RelsurfError:
        yield from ({"gold": row, "default": None, "guess": None} for row in questions)
        return
    answerer: Any = nlp.get_pipe("relsurf_answer")
    levels = {"default": answerer.min_confidence, "guess": 0}
    talks: dict[object, Any] = defaultdict(lambda: spacy_relsurf.Conversation(nlp))
    for row in questions:
        reply: Row = {"gold": row}
        for mode, answerer.min_confidence in levels.items():
            if reply.get("default") is not None and "dialogue" not in row:
                reply[mode] = reply["default"]
                continue
            ask = talks[mode, row["dialogue"]].ask if "dialogue" in row else nlp
            started = time.process_time()
            found = ask(row["text"])._
            reply.setdefault("seconds", time.process_time() - started)
            reply.setdefault("confidence", found.relsurf_confidence)
            reply[mode] = found.relsurf_table and found.relsurf_table["rows"]
        yield reply


def verdict(gold: Row, rows: list[list] | None) -> str:
    if gold["rows"] is None:
        return "wrong" if rows else "right"
    if rows is None:
        return "declined"
    fair = [gold["rows"], *gold.get("also", [])]
    is_fair = any(is_right(each, rows, ordered=gold.get("ordered", False)) for each in fair)
    return "right" if is_fair else "wrong"


def summary(name: str, found: list[Row]) -> str:
    def share(rows: list[Row], mode: str, wanted: str) -> str:
        count = sum(verdict(row["gold"], row[mode]) == wanted for row in rows)
        return f"{100 * count / max(len(rows), 1):.1f}"

    sure = [r for r in found if r["default"] is not None and 0.85 <= r["confidence"] <= 0.95]
    cuts = statistics.quantiles([1000 * r["seconds"] for r in found if "seconds" in r], n=100)
    cells = [name, f"{len(found):,}", share(found, "default", "right")]
    cells += [share(found, "default", "wrong"), share(found, "guess", "right")]
    cells += [
        f"{share(sure, 'default', 'right')} of {len(sure)}",
        f"{cuts[49]:.0f}, {cuts[98]:.0f}",
    ]
    return f"| {' | '.join(cells)} |"


def main(
    data: Path,
    sets: Annotated[list[str] | None, typer.Argument(help=f"Of {', '.join(SETS)}.")] = None,
    output: Annotated[Path | None, typer.Option(help="A folder for each reply.")] = None,
) -> None:
    logging.disable(logging.WARNING)
    print("| set | questions | right | wrong | right, guessing | right at 0.85 to 0.95 | ms |")
    print("|---" * 7 + "|")
    for name in sets or SETS:
        path, count = SETS[name]
        if not is_present(data / path):
            continue
        every = (reply for each in databases(data / path, count) for reply in replies(*each))
        found = [reply for reply in every if "rows" in reply["gold"]]
        print(summary(name, found), flush=True)
        if output:
            (output / f"{name}.json").write_text(json.dumps(found), "utf-8")


if __name__ == "__main__":
    typer.run(main)
