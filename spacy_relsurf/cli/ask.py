"""`relsurf ask`."""

import sys
from contextlib import suppress
from typing import Annotated

import typer
from spacy.language import Language
from spacy.tokens import Doc

from ..annotate import check_text
from ..components.answer import AnswerComponent
from ..folders import find_answerer, load_pipeline
from .options import ComponentName, Endpoint, Pipeline

_SHOWN_ALTERNATIVE_ANSWERS = 3


def ask(
    pipeline: Pipeline,
    question: Annotated[
        list[str] | None,
        typer.Argument(help="A question, or a recogniser's n-best list. Default: open a prompt."),
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show what each word gave, and the query.")
    ] = False,
    endpoint: Endpoint = None,
    component: ComponentName = None,
) -> None:
    """Answer a question, or say why there is no answer."""
    nlp = load_pipeline(pipeline)
    answerer = find_answerer(nlp, component, endpoint)
    if question:
        _answer(nlp, answerer, _as_meant(question), explain)
        return
    if sys.stdin.isatty():
        with suppress(ImportError):  # line editing, where the platform has it
            import readline  # noqa: F401
        typer.echo("Ask a question. Ctrl-D ends.", err=True)
    with suppress(EOFError):
        while True:
            if line := input("> " if sys.stdin.isatty() else "").strip():
                _answer(nlp, answerer, [line], explain)


def _as_meant(arguments: list[str]) -> list[str]:
    """Single words are one question typed without quotes, not a list of transcripts."""
    return arguments if any(" " in text for text in arguments) else [" ".join(arguments)]


def _answer(nlp: Language, answerer: AnswerComponent, texts: list[str], explain: bool) -> None:
    for text in texts:
        check_text(text, nlp.max_length)
    doc = nlp(answerer.choose(map(nlp.make_doc, texts)) if len(texts) > 1 else texts[0])
    key = answerer.enricher.key
    status, query = doc._.get(f"{key}_status"), doc._.get(f"{key}_query")
    if len(texts) > 1:
        _say(f"Heard: {doc.text}", err=True)
    for answer in doc._.get(f"{key}_answers"):
        _say(answer)
    is_inexact = any(row["inexact"] for row in doc._.get(f"{key}_explanation"))
    if status != "ok" or is_inexact or query["truncated"]:
        _say(f"[{status}] {doc._.get(f'{key}_reason')}", err=status in ("ok", "ambiguous"))
    for other in query["alternatives"] if query else []:
        answers = other["answers"][:_SHOWN_ALTERNATIVE_ANSWERS]
        more = ", ..." if len(other["answers"]) > len(answers) else ""
        _say(f"  or {other['description']}: {', '.join(answers) or 'nothing'}{more}", err=True)
    if explain:
        _explain(doc, key)


def _explain(doc: Doc, key: str) -> None:
    rows = [("words", "read as", "gives", "source", "weight")] + [
        (
            row["text"],
            " ".join([row["kind"], *row["names"][:1], *["(inexact)"] * row["inexact"]]),
            ", ".join(row["labels"]) or row["type"],
            row["source"],
            f"{row['weight']:.1f}",
        )
        for row in doc._.get(f"{key}_explanation")
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    _say("")
    for row in rows:
        _say("  ".join(map(str.ljust, row, widths)).rstrip())
    weights = sorted(doc._.get(f"{key}_weights").items(), key=lambda pair: -pair[1])
    _say("\n" + ", ".join(f"{label} {weight:.2f}" for label, weight in weights))
    if query := doc._.get(f"{key}_query"):
        _say("\n" + (query["sql"] or query["sparql"]))


def _say(text: str, *, err: bool = False) -> None:
    """Control characters in the graph's names must not drive the terminal."""
    typer.echo("".join(c if c.isprintable() or c.isspace() else "�" for c in text), err=err)
