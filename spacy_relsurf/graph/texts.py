"""Reading documents and question logs."""

import gzip
import json
from pathlib import Path
from typing import NamedTuple


class Snippet(NamedTuple):
    text: str
    title: str = ""  # the graph name that the text is about


def read_snippets(path: Path) -> list[Snippet]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        return [Snippet(row["text"], row.get("title", "")) for row in map(json.loads, lines)]


def read_questions(path: Path) -> list[str]:
    return [line for line in path.read_text(encoding="utf-8").splitlines() if line.strip()]
