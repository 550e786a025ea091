"""`relsurf parse`."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer
from tqdm import tqdm

from ..graph.options import ReadOptions
from ..graph.sources.files import open_text
from ..pipelines.folders import find_answerer, find_enricher, leave_out_answers, load_pipeline
from ..pipelines.streaming import BATCH_SIZE, Annotator, annotate_stream
from .options import ComponentName, Endpoint, Pipeline, Scheduler


def parse(
    pipeline: Pipeline,
    file: Annotated[
        Path | None,
        typer.Argument(help='Lines of text, or JSON Lines with "text". Default: standard input.'),
    ] = None,
    answer: Annotated[
        bool, typer.Option("--answer", help="Add the status, reason, query, answers and rows.")
    ] = False,
    endpoint: Endpoint = None,
    component: ComponentName = None,
    batch_size: Annotated[
        int, typer.Option(min=1, help="Lines read before any is answered. Use 1 for a dialogue.")
    ] = BATCH_SIZE,
    workers: Annotated[int, typer.Option(min=1, help="Local processes.")] = 1,
    scheduler: Scheduler = None,
    encoding: Annotated[str | None, typer.Option(help="The input's, such as cp1252.")] = None,
) -> None:
    """Write each question's relations, weights and entities as a line of JSON, in order."""
    encoding = ReadOptions(encoding=encoding).encoding  # refuses an unknown one
    nlp = load_pipeline(pipeline)
    if answer or endpoint:
        find_answerer(nlp, component, endpoint)
    else:
        leave_out_answers(nlp)
    annotator = Annotator(nlp, find_enricher(nlp, component).key)
    if file == Path("-"):
        file = None
    if file is None:
        # Bad bytes are kept as surrogates, so that the error can name their line.
        sys.stdin.reconfigure(encoding=encoding or "utf-8-sig", errors="surrogateescape")  # type: ignore[union-attr]
    # A bar would garble results that go to the same terminal.
    progress = tqdm(unit=" questions", delay=2, disable=sys.stdout.isatty() or None)
    with open_text(file, encoding) if file else nullcontext(sys.stdin) as lines, progress:
        for block in annotate_stream(
            annotator,
            lines,
            str(file or "Standard input"),
            batch_size=1 if lines.isatty() else batch_size,
            workers=workers,
            scheduler=scheduler,
        ):
            sys.stdout.buffer.write(block.encode(errors="backslashreplace"))
            sys.stdout.buffer.flush()
            progress.update(block.count("\n"))
