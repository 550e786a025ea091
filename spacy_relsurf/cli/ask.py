"""`relsurf ask` and `relsurf teach`."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer
from spacy.tokens import Doc

from ..conversation import Conversation
from ..names.synonyms_file import ARROW
from ..pipelines.folders import find_answerer, load_pipeline, replacing
from ..planning.answerer import UNDERSTOOD
from .options import ComponentName, Endpoint, Pipeline

_SHOWN_ALTERNATIVE_ANSWERS = 3


def ask(
    pipeline: Pipeline,
    question: Annotated[
        list[str] | None,
        typer.Argument(help="A question, or a recogniser's n-best list. Default: a conversation."),
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show what each word gave, and the query.")
    ] = False,
    endpoint: Endpoint = None,
    component: ComponentName = None,
) -> None:
    """Answer a question, or say why there is no answer."""
    nlp = load_pipeline(pipeline)
    key = find_answerer(nlp, component, endpoint).enricher.key
    conversation = Conversation(nlp, component=component)
    if question:
        doc = conversation.ask(texts := _as_meant(question))
        if texts[1:]:
            _say(f"Heard: {doc.text}", err=True)
        _show(doc, key, explain)
        return
    if sys.stdin.isatty():
        with suppress(ImportError):  # line editing, where the platform has it
            import readline  # noqa: F401
        typer.echo("Ask a question, then follow it up. Ctrl-D ends.", err=True)
    with suppress(EOFError):
        while True:
            if line := input("> " if sys.stdin.isatty() else "").strip():
                _show(conversation.ask(line), key, explain)


def teach(
    pipeline: Annotated[Path, typer.Argument(help="The folder that `train` wrote.")],
    text: Annotated[
        str | None,
        typer.Argument(
            help=f"'term {ARROW} meaning', or a question. Default: list what was taught."
        ),
    ] = None,
    reading: Annotated[
        int, typer.Option(min=1, help="The question's right reading, as `ask` numbers them.")
    ] = 1,
    forget: Annotated[bool, typer.Option("--forget", help="Undo this term or question.")] = False,
    component: ComponentName = None,
) -> None:
    """Define a term, or confirm how a question is to be read, and save that in the pipeline."""
    nlp = load_pipeline(pipeline.absolute())
    answerer = find_answerer(nlp, component)
    if text is None:
        for phrase, meaning in answerer.corrections.items():
            _say(f"{phrase} {ARROW} {meaning}")
        return
    term, arrow, meaning = map(str.strip, text.partition(ARROW))
    if forget:
        answerer.forget(term)
    elif arrow:
        answerer.define(term, meaning)
    else:
        _say(f"Read as: {answerer.confirm(nlp(text), reading - 1)}", err=True)
    with replacing(pipeline) as folder:
        nlp.to_disk(folder)
    typer.echo(f"Updated {pipeline}.", err=True)


def _as_meant(arguments: list[str]) -> list[str]:
    """Single words are one question typed without quotes, not a list of transcripts."""
    return arguments if any(" " in text for text in arguments) else [" ".join(arguments)]


def _show(doc: Doc, key: str, explain: bool) -> None:
    """The result goes to standard output, and all that is said about it to standard error."""
    status, query, table = (doc._.get(f"{key}_{name}") for name in ("status", "query", "table"))
    if restatement := doc._.get(f"{key}_restatement"):
        _say(f"Read as: {restatement}", err=True)
    if table and table["rows"] and table["columns"][1:]:
        cells = [["" if cell is None else str(cell) for cell in row] for row in table["rows"]]
        _say_table([table["columns"], *cells], is_aligned=sys.stdout.isatty())
    else:
        for answer in doc._.get(f"{key}_answers"):
            _say(answer)
    if (reason := doc._.get(f"{key}_reason")) != UNDERSTOOD:
        _say(f"[{status}] {reason}", err=status in ("ok", "ambiguous"))
    _say(doc._.get(f"{key}_sentence"), err=True)
    for number, other in enumerate(query["alternatives"] if query else [], 1 + bool(restatement)):
        answers = other["answers"][:_SHOWN_ALTERNATIVE_ANSWERS]
        shown = ", ".join([*answers, *["..."] * (len(other["answers"]) > len(answers))])
        _say(f"  {number}. {other['description']}: {shown or 'nothing'}", err=True)
    if explain:
        _explain(doc, key)


def _explain(doc: Doc, key: str) -> None:
    rows = [["words", "read as", "gives", "source", "weight"]] + [
        [
            row["text"],
            " ".join([row["kind"], *row["names"][:1], *["(inexact)"] * row["inexact"]]),
            ", ".join(row["labels"]) or row["type"],
            row["source"],
            f"{row['weight']:.1f}",
        ]
        for row in doc._.get(f"{key}_explanation")
    ]
    _say("")
    _say_table(rows, is_aligned=True)
    weights = sorted(doc._.get(f"{key}_weights").items(), key=lambda pair: -pair[1])
    _say("\n" + ", ".join(f"{label} {weight:.2f}" for label, weight in weights))
    query = doc._.get(f"{key}_query") or {}
    if written := query.get("sql") or query.get("sparql"):
        _say(f"\n{written}")


def _say_table(rows: list[list[str]], *, is_aligned: bool) -> None:
    """A line for each row, in columns for a person or between tabs for a program."""
    rows = [[" ".join(cell.split()) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        _say("  ".join(map(str.ljust, row, widths)).rstrip() if is_aligned else "\t".join(row))


def _say(text: str, *, err: bool = False) -> None:
    """Control characters in the data must not drive the terminal."""
    typer.echo("".join(c if c.isprintable() or c.isspace() else "�" for c in text), err=err)
