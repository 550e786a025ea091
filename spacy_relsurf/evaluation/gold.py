"""Labelled questions, as rows of JSON Lines and as the reference Docs of spaCy's corpora."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..errors import RelsurfError

_EXAMPLE_ROW = '{"text": "...", "relations": ["type.relation"]}'


def read_gold(path: Path) -> list[dict[str, Any]]:
    from ..graph.sources.files import read_json_lines

    rows = []
    for number, row in enumerate(read_json_lines(path), 1):
        if problem := _problem(row):
            raise RelsurfError(f"{path}, question {number}: {problem}. Write it as {_EXAMPLE_ROW}.")
        rows.append(row)
    if not rows:
        raise RelsurfError(f"{path} has no questions. Write one on each line: {_EXAMPLE_ROW}.")
    return rows


def gold_docs(rows: Sequence[dict[str, Any]], nlp: Language) -> Iterator[Doc]:
    """Docs whose `cats` hold 1 for each of a row's relations and 0 for the file's others."""
    inventory = sorted({label for row in rows for label in row["relations"]})
    for row in rows:
        doc = nlp.make_doc(row["text"])
        doc.cats = {label: float(label in row["relations"]) for label in inventory}
        yield doc


def gold_row(example: Example) -> dict[str, Any]:
    cats = example.reference.cats
    relations = [label for label, value in cats.items() if value >= 0.5]
    return {"text": example.reference.text, "relations": relations, "cats": cats}


def match_labels(written: Iterable[str], known: Collection[str]) -> dict[str, str]:
    """The graph's label for each written one. The type may be left out where only one fits."""
    matches = {}
    for label in written:
        fitting = [label] if label in known else [k for k in known if k.endswith(f".{label}")]
        if len(fitting) == 1:
            matches[label] = fitting[0]
    return matches


def _problem(row: dict[str, Any]) -> str | None:
    if not isinstance(row.get("text"), str):
        return '"text" must be a string'
    if not _is_list_of(row.get("relations"), str):
        return '"relations" must be a list of strings'
    if not _is_list_of(row.get("answers", []), str | int | float):
        return '"answers" must be a list of strings or numbers'
    spans = row.get("entities", [])
    if not _is_list_of(spans, dict) or not all(
        isinstance(span.get(end), int) for span in spans for end in ("start", "end")
    ):
        return '"entities" must be a list of objects with "start" and "end" offsets'
    return None


def _is_list_of(value: object, kind: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, kind) for item in value)
