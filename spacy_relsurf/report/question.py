"""One question as it is shown, in the report and in a notebook alike."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape
from itertools import groupby
from typing import Any, NamedTuple

from spacy import displacy
from spacy.tokens import Doc

from ..components.outputs import DEFAULT_KEY, doc_to_row
from ..errors import RelsurfError
from ..graph.schema import name_label
from .markup import asset, shorten, templates

MAX_ANSWERS = 10
MAX_TOKENS = 100
_MAX_CHARACTERS = 1000


class Mark(NamedTuple):
    start: int
    end: int
    kind: str  # name, value, unknown (a name), unexplained or cue
    label: str = ""
    note: str = ""


class Piece(NamedTuple):
    text: str
    space: str
    mark: Mark | None


@dataclass(frozen=True)
class QuestionView:
    """It holds plain data only, so it outlives its Doc."""

    text: str
    pieces: list[Piece] = field(repr=False)
    relations: dict[str, float]
    status: str | None  # None where the pipeline gives no answers
    reason: str = field(repr=False)
    answers: list[str]
    more_answers: int = field(repr=False)
    sparql: str | None = field(repr=False)
    alternatives: list[tuple[str, list[str]]] = field(repr=False)
    explanation: list[dict[str, Any]] = field(repr=False)

    def _repr_html_(self) -> str:
        template = templates().get_template("notebook.html")
        return template.render(view=self, style=asset("question.css"))


def render(doc: Doc, key: str = DEFAULT_KEY) -> QuestionView:
    """A processed question with its mentions, relations, query and answers, for a notebook."""
    if not isinstance(doc, Doc) or key not in doc.spans:
        raise RelsurfError(
            f"This is not a Doc with results under the key '{key}'. Pass nlp(text), and the "
            "`key` of its relsurf_enrich component if you changed that."
        )
    row = doc_to_row(doc, key)
    answers = row.get("answers", [])
    others = doc._.get(f"{key}_query")["alternatives"] if row.get("columns") else []
    return QuestionView(
        text=shorten(doc.text, _MAX_CHARACTERS),
        pieces=list(_pieces(doc, marks(doc, key))),
        relations={label: row["weights"][label] for label in row["relations"]},
        status=row.get("status"),
        reason=shorten(row.get("reason", ""), _MAX_CHARACTERS),
        answers=answers[:MAX_ANSWERS],
        more_answers=len(answers[MAX_ANSWERS:]),
        sparql=row.get("sparql") or row.get("sql"),
        alternatives=[(other["description"], other["answers"][:MAX_ANSWERS]) for other in others],
        explanation=_answer_field(doc, key, "explanation"),
    )


def displacy_spans(doc: Doc, key: str = DEFAULT_KEY) -> dict[str, Any]:
    """The mentions, for `displacy.render(..., style="span", manual=True)`.

    displaCy escapes a text's tokens, but writes labels and ids into its HTML as they are.
    """
    parsed = displacy.parse_spans(doc, {"spans_key": key})
    for span in parsed["spans"]:
        span |= {name: escape(span[name]) for name in ("label", "kb_id")}
    return parsed | {"title": parsed["title"] and escape(parsed["title"])}


def marks(doc: Doc, key: str) -> list[Mark]:
    """What to highlight. Where marks overlap, the earlier one in the list is shown."""
    evidence, relations = doc._.get(f"{key}_evidence"), doc._.get(f"{key}_relations")
    given = {(start, end): weights for start, end, weights, _ in evidence}
    found = []
    for span in doc.spans[key]:
        is_name = name_label(span.label_) in given.get((span.start, span.end), ())
        kind = "name" if span.kb_id_ else "unknown" if is_name else "value"
        found.append(Mark(span.start, span.end, kind, span.label_, span.kb_id_))
    words = [token.lower_ for token in doc[:MAX_TOKENS]]
    for phrase in _answer_field(doc, key, "unknown"):
        wanted = phrase.lower().split()
        found += [
            Mark(start, start + len(wanted), "unexplained", note="Not understood")
            for start in range(len(words))
            if words[start : start + len(wanted)] == wanted
        ]
    types = {p["start"] for p in _answer_field(doc, key, "explanation") if p["kind"] == "type"}
    for (start, end), weights in given.items():
        if start not in types and (labels := [r for r in weights if r in relations]):
            found.append(Mark(start, end, "cue", note=", ".join(labels)))
    return found


def _answer_field(doc: Doc, key: str, name: str) -> list:
    extension = f"{key}_{name}"
    return (doc._.get(extension) if Doc.has_extension(extension) else None) or []


def _pieces(doc: Doc, found: list[Mark]) -> Iterator[Piece]:
    shown = [token for token in doc[:MAX_TOKENS] if token.idx < _MAX_CHARACTERS]
    owners = {i: mark for mark in reversed(found) for i in range(mark.start, mark.end)}
    for mark, group in groupby(shown, lambda token: owners.get(token.i)):
        tokens = list(group)
        text = doc[tokens[0].i : tokens[-1].i + 1].text
        yield Piece(shorten(text, _MAX_CHARACTERS), tokens[-1].whitespace_, mark)
    if len(shown) < len(doc):
        yield Piece("…", "", None)
