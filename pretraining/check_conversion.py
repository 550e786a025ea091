"""How often Spider's gold SQL, converted to a plan and run by the engine, gives the gold rows.

    python -m pretraining.check_conversion SPIDER/train.jsonl.gz SPIDER/dev.jsonl.gz

Columns must be in the gold order and rows equally many. Row order is checked where the gold's
counts, and where the SQL leaves a tie open, any of the gold's fair answers is right.
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from xopen import xopen

from spacy_relsurf.errors import RelsurfError
from spacy_relsurf.graph.read import read_dataset
from spacy_relsurf.query.engine import Engine
from spacy_relsurf.query.results import Result

from .sql_conversion import ConversionError, convert


def verdicts(path: Path) -> Iterator[tuple[dict, str, str]]:
    """Each question that has gold rows, its verdict, and what went wrong."""
    with xopen(path) as lines:
        questions = [question for question in map(json.loads, lines) if question.get("rows")]
    questions.sort(key=lambda question: question["db"])
    for database, group in groupby(questions, lambda question: question["db"]):
        engine = Engine(read_dataset([path.parent / "databases" / f"{database}.sqlite"]))
        for question in group:
            try:
                result = engine.run(convert(question["sql"], engine.dataset))
            except ConversionError as error:
                yield question, "not converted", str(error)
            except RelsurfError as error:
                yield question, "refused", str(error)
            else:
                yield question, "right" if is_right(result, question) else "wrong", str(result.rows)


def is_right(result: Result, question: dict) -> bool:
    arrange = list if question.get("ordered") else Counter
    # The gold has a date or "44.7%" as the database wrote it, and a row for a sum of nothing.
    written = [
        [
            t if f.kind == "date" or f.unit else c
            for c, t, f in zip(*row, result.formats, strict=True)
        ]
        for row in zip(result.rows, result.texts, strict=True)
    ] or [[None] * len(result.columns)]
    given = [arrange(tuple(map(_plain, row)) for row in rows) for rows in (result.rows, written)]
    fair = [question["rows"], *question.get("also", [])]
    return any(arrange(tuple(map(_plain, row)) for row in rows) in given for rows in fair)


def _plain(cell: object) -> str:
    """SQLite may hold a number as text, and a blank as an empty string."""
    text = "" if cell is None else str(cell).strip().removesuffix(" 00:00:00")
    try:
        return f"{float(text):.9g}"
    except ValueError:
        return text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--failures", action="store_true", help="print each one")
    arguments = parser.parse_args()
    for path in arguments.files:
        counts: Counter[str] = Counter()
        for question, verdict, detail in verdicts(path):
            counts[verdict] += 1
            if arguments.failures and verdict != "right":
                shown = (verdict, question["db"], question["sql"], question["rows"], detail)
                print(*(str(part)[:300] for part in shown), sep="\t")
        print(f"{path.name}: {counts['right'] / counts.total():.1%} right", dict(counts))


if __name__ == "__main__":
    main()
