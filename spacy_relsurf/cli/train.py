"""`relsurf train`, `mine` and `update`."""

import os
from pathlib import Path
from typing import Annotated, Any

import typer
from platformdirs import user_cache_path

from .. import training
from .options import ComponentName, GraphFiles, Lang, Scheduler, given, with_read_options

DEFAULT_CACHE = user_cache_path("spacy_relsurf")
# Each process holds a parser and the name index.
DEFAULT_WORKERS = min(4, os.cpu_count() or 1)

SchemaFile = Annotated[
    Path | None, typer.Option(help="The types at each end of each relation. Default: inferred.")
]
Snippets = Annotated[Path | None, typer.Option(help="Documents about the graph's entities.")]
Column = Annotated[str | None, typer.Option(help="The column with the text, if it is a table.")]
Synonyms = Annotated[Path | None, typer.Option(help="Synonyms and blocked phrases.")]
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1, help="The random seed.")]
Parser = Annotated[
    str | None,
    typer.Option(
        help="The spaCy pipeline that parses snippets. Default: the language's small one."
    ),
]
Cache = Annotated[
    Path, typer.Option(envvar="RELSURF_CACHE", help="Where parses and embeddings are kept.")
]
Workers = Annotated[int, typer.Option(min=1, help="Local processes to mine on.")]


@with_read_options
def train(
    graph: GraphFiles,
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to write.")],
    schema: SchemaFile = None,
    snippets: Snippets = None,
    snippets_column: Column = None,
    questions: Annotated[Path | None, typer.Option(help="A log of raw questions.")] = None,
    questions_column: Column = None,
    labels: Annotated[
        Path | None,
        typer.Option(help='Labelled questions: JSON Lines with "text" and "relations".'),
    ] = None,
    synonyms: Synonyms = None,
    method: Annotated[
        training.Method, typer.Option(help="`paper` is the method of Chen et al. (2014).")
    ] = training.Method.JOINT,
    answer: Annotated[
        bool, typer.Option(help="Include relsurf_answer and its records, or find relations only.")
    ] = True,
    mined_words: Annotated[
        bool,
        typer.Option(help="Also give `joint` the paper's mined words. Needs the extra mining."),
    ] = False,
    lang: Lang = "en",
    seed: Seed = 0,
    parser: Parser = None,
    encoder: Annotated[
        Path | None,
        typer.Option(help="A folder with the sentence encoder. Default: the model hub."),
    ] = None,
    cache: Cache = DEFAULT_CACHE,
    workers: Workers = DEFAULT_WORKERS,
    scheduler: Scheduler = None,
    **read_options: Any,
) -> None:
    """Train a pipeline on a graph, and on documents and a question log if you have them."""
    training.train(
        graph,
        output,
        method=method,
        answer=answer,
        mined_words=mined_words,
        lang=lang,
        schema=schema,
        snippets=snippets,
        snippets_column=snippets_column,
        questions=questions,
        questions_column=questions_column,
        labels=labels,
        synonyms=synonyms,
        seed=seed,
        parser=parser,
        encoder=encoder,
        cache=cache,
        workers=workers,
        scheduler=scheduler,
        **given(read_options),
    )
    typer.echo(f"Saved the pipeline to {output}.", err=True)


@with_read_options
def mine(
    graph: GraphFiles,
    schema: SchemaFile = None,
    snippets: Snippets = None,
    snippets_column: Column = None,
    synonyms: Synonyms = None,
    embed: Annotated[bool, typer.Option(help="Go on from parsing to the embeddings.")] = True,
    lang: Lang = "en",
    seed: Seed = 0,
    parser: Parser = None,
    cache: Cache = DEFAULT_CACHE,
    workers: Workers = DEFAULT_WORKERS,
    scheduler: Scheduler = None,
    **read_options: Any,
) -> None:
    """Do the slow part of training ahead of time, into the cache, and show what it finds."""
    for line in training.mine(
        graph,
        embed=embed,
        lang=lang,
        schema=schema,
        snippets=snippets,
        snippets_column=snippets_column,
        synonyms=synonyms,
        seed=seed,
        parser=parser,
        cache=cache,
        workers=workers,
        scheduler=scheduler,
        **given(read_options),
    ):
        typer.echo(line)


@with_read_options
def update(
    pipeline: Annotated[Path, typer.Argument(help="The folder that `train` wrote.")],
    graph: GraphFiles,
    component: ComponentName = None,
    **read_options: Any,
) -> None:
    """Replace a pipeline's graph with its new version, and keep what training taught."""
    training.update(pipeline, graph, component=component, **given(read_options))
    typer.echo(f"Updated {pipeline}.", err=True)
