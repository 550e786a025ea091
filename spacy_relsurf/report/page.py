"""The report: one HTML page that loads nothing."""

import base64
import hashlib
from collections.abc import Sequence
from pathlib import Path

from spacy.language import Language
from spacy.util import minibatch

from ..components.answer import AnswerComponent
from ..detect.joint import JointStrategy
from ..errors import RelsurfError
from ..evaluation.scores import Row
from ..pipelines.folders import find_enricher
from ..pipelines.streaming import BATCH_SIZE, Annotator, check_text
from .accuracy import Cut, measure
from .figures import Chart, fact_counts, schema_panels, share_chart
from .learned import MAX_WORDS, SOURCES, learned_words, readable_names, training_curve
from .log import summarise_log
from .markup import asset, templates

_SIGNATURE = '<meta name="generator" content="relsurf report">'


def build_page(
    nlp: Language,
    *,
    title: str,
    questions: Sequence[str] = (),
    gold: Sequence[Row] = (),
    component: str | None = None,
) -> str:
    """With no log of `questions`, those of `gold` stand in for one."""
    enricher = find_enricher(nlp, component)
    graph, gold_texts = enricher.graph, [row["text"] for row in gold]
    _check(questions, "The log", nlp)
    _check(gold_texts, "The gold file", nlp)
    logged = questions or gold_texts
    accuracy = measure(gold, _predict(nlp, enricher.key, gold)) if gold else None
    curve = training_curve(nlp, enricher)
    style, script = asset("page.css", "question.css"), asset("page.js")
    return (
        templates()
        .get_template("page.html")
        .render(
            title=title,
            signature=_SIGNATURE,
            style=style,
            script=script,
            style_hash=_hash(style),
            script_hash=_hash(script),
            is_joint=isinstance(enricher.strategy, JointStrategy),
            schema=graph.schema,
            node_count=len(graph),
            facts=fact_counts(graph),
            panels=schema_panels(graph),
            words=learned_words(enricher),
            readable=readable_names(enricher),
            max_words=MAX_WORDS,
            sources=SOURCES,
            curve=_curve_chart(curve) if curve else None,
            log=summarise_log(nlp, enricher, logged) if logged else None,
            log_is_gold=not questions,
            accuracy=accuracy,
            coverage=_coverage_chart(accuracy.cuts) if accuracy and accuracy.cuts else None,
        )
    )


def check_output(path: Path) -> None:
    """Only an earlier report may be overwritten."""
    if path.is_dir():
        raise RelsurfError(f"{path} is a folder. Give --output a file, such as report.html.")
    if path.is_file():
        with path.open("rb") as file:
            head = file.read(1000)
        if head and _SIGNATURE.encode() not in head:
            raise RelsurfError(
                f"{path} exists and is not a relsurf report, so it was left alone. "
                "Choose another file with --output."
            )


def _predict(nlp: Language, key: str, gold: Sequence[Row]) -> list[Row]:
    """As in `relsurf evaluate`, questions are answered only if there are answers to score."""
    answering = [name for name, pipe in nlp.pipeline if isinstance(pipe, AnswerComponent)]
    with nlp.select_pipes(disable=[] if any("answers" in row for row in gold) else answering):
        batches = minibatch([row["text"] for row in gold], BATCH_SIZE)
        return [row for batch in batches for row in Annotator(nlp, key).rows(batch)]


def _check(texts: Sequence[str], source: str, nlp: Language) -> None:
    for number, text in enumerate(texts, 1):
        try:
            check_text(text, nlp.max_length)
        except RelsurfError as error:
            raise RelsurfError(f"{source}, question {number}: {error}") from None


def _curve_chart(curve: list[float]) -> Chart:
    places = {n: (n - 0.5) / len(curve) for n in range(1, len(curve) + 1)}
    points = [(x, curve[n - 1], f"Round {n}: {curve[n - 1]:.1%}") for n, x in places.items()]
    return share_chart(points, [(x, str(n)) for n, x in places.items()])


def _coverage_chart(cuts: list[Cut]) -> Chart:
    note = "Confidence {:.2f} or more: coverage {:.1%}, precision {:.1%}"
    points = [(cut.coverage, cut.precision, note.format(*cut)) for cut in cuts]
    return share_chart(points, [(n / 4, f"{n / 4:.0%}") for n in range(5)])


def _hash(source: str) -> str:
    """How a Content-Security-Policy names the one inline style or script that it allows."""
    return f"sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}"
