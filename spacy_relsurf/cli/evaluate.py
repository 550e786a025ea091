"""`relsurf evaluate`, and `relsurf convert` for spaCy's own `train` and `evaluate`."""

import json
from pathlib import Path
from typing import Annotated

import typer
from spacy.tokens import DocBin
from spacy.util import minibatch
from tqdm import tqdm

from ..errors import RelsurfError
from ..evaluation.gold import gold_docs, read_gold
from ..evaluation.scores import score
from ..pipelines.folders import find_enricher, leave_out_answers, load_pipeline
from ..pipelines.streaming import BATCH_SIZE, Annotator
from ..training import blank_pipeline
from .options import ComponentName, Lang, Pipeline

Gold = Annotated[Path, typer.Argument(help='JSON Lines with "text" and "relations".')]


def evaluate(
    pipeline: Pipeline,
    gold: Gold,
    component: ComponentName = None,
    output: Annotated[Path | None, typer.Option(help="Also write the scores to this file.")] = None,
) -> None:
    """Print scores against labelled questions, as one JSON object of percentages."""
    if output and output.exists() and output.samefile(gold):
        raise RelsurfError(f"--output would overwrite {gold}. Choose another file.")
    gold_rows = read_gold(gold)
    nlp = load_pipeline(pipeline)
    if not any("answers" in row for row in gold_rows):
        leave_out_answers(nlp)
    annotator = Annotator(nlp, find_enricher(nlp, component).key)
    texts = tqdm([row["text"] for row in gold_rows], unit=" questions", delay=2, disable=None)
    predicted = [row for batch in minibatch(texts, BATCH_SIZE) for row in annotator.rows(batch)]
    scores = json.dumps(score(gold_rows, predicted))
    typer.echo(scores)
    if output:
        output.parent.mkdir(parents=True, exist_ok=True)
        output.write_text(f"{scores}\n")


def convert(
    gold: Gold,
    output: Annotated[Path, typer.Argument(help="The .spacy file to write.")],
    lang: Lang = "en",
) -> None:
    """Turn labelled questions into a corpus for `spacy train` and `spacy evaluate`."""
    if output.suffix != ".spacy":
        raise RelsurfError(f"spaCy reads only corpora that end in .spacy. Rename {output}.")
    corpus = DocBin(docs=gold_docs(read_gold(gold), blank_pipeline(lang)))
    output.parent.mkdir(parents=True, exist_ok=True)
    corpus.to_disk(output)
