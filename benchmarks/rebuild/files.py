"""Finding an origin's files, however deep its archive put them, and writing ours."""

import csv
import gzip
import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from spacy_relsurf import RelsurfError

Row = dict[str, Any]


def find(folder: Path, pattern: str) -> Path:
    """The match that is nearest the top."""
    found = sorted(folder.rglob(pattern), key=lambda path: (len(path.parts), path))
    if not found:
        raise RelsurfError(f"{folder} has no {pattern}. See docs/rebuilding.md.")
    return found[0]


def read_json(path: Path) -> Any:
    return json.loads(path.read_text("utf-8"))


def read_lines(path: Path) -> list[str]:
    """Only a line feed ends a line: names and cells hold other separators of Unicode's."""
    return path.read_text("utf-8").removesuffix("\n").split("\n")


def write_lines(path: Path, lines: Iterable[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with (gzip.open if path.suffix == ".gz" else open)(path, "wt", encoding="utf-8") as file:
        file.writelines(f"{line}\n" for line in lines)


def write_rows(path: Path, rows: Sequence[Row]) -> None:
    write_lines(path, map(json.dumps, rows))
    print(f"{path}: {len(rows):,} lines")


def write_graph(
    folder: Path, triples: Iterable[Sequence[str]], schema: Iterable[Sequence[str]]
) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    tables = {
        "graph.tsv": [("subject", "relation", "object"), *sorted(set(map(tuple, triples)))],
        "schema.tsv": [("relation", "subject_type", "object_type"), *sorted(schema)],
    }
    for name, rows in tables.items():
        with (folder / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter="\t", lineterminator="\n").writerows(rows)
        print(f"{folder / name}: {len(rows) - 1:,} rows")
