"""`relsurf report`."""

from pathlib import Path
from typing import Annotated

import typer

from ..errors import RelsurfError
from ..evaluation.gold import read_gold
from ..pipelines.folders import load_pipeline
from .options import ComponentName, Pipeline


def report(
    pipeline: Pipeline,
    questions: Annotated[
        Path | None, typer.Option(help="A log of raw questions, to see how they are read.")
    ] = None,
    questions_column: Annotated[
        str | None, typer.Option(help="The column with the text, if the log is a table.")
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(help="The log's encoding. Default: detected.")
    ] = None,
    gold: Annotated[
        Path | None,
        typer.Option(help='Labelled questions to score: JSON Lines with "text" and "relations".'),
    ] = None,
    output: Annotated[Path, typer.Option("--output", "-o", help="The page to write.")] = Path(
        "report.html"
    ),
    component: ComponentName = None,
) -> None:
    """Write one HTML page that shows what a pipeline learned and how it reads questions."""
    from ..graph.sources.texts import read_questions
    from ..report.page import build_page, check_output

    check_output(output)
    log = read_questions(questions, questions_column, encoding=encoding) if questions else []
    if questions and not log:
        raise RelsurfError(f"{questions} has no questions. Write one on each line.")
    page = build_page(
        load_pipeline(pipeline),
        title=Path(pipeline).resolve().name,
        questions=log,
        gold=read_gold(gold) if gold else [],
        component=component,
    )
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text(page, encoding="utf-8")
    typer.echo(f"Wrote {output}.", err=True)
