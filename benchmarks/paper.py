"""Rebuild the paper's Table 4, Table 5 and Fig. 4, or choose its settings on dev.

DATA_FOLDER holds graph.tsv[.gz], schema.tsv, snippets.jsonl[.gz], questions.txt, dev.jsonl and
test.jsonl. The tables are printed as Markdown.
"""

import argparse
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import islice, product
from pathlib import Path
from typing import Any

import spacy
import srsly

from spacy_relsurf.detect.data import TrainingData
from spacy_relsurf.detect.gazetteer import Gazetteer
from spacy_relsurf.detect.paper.bootstrap import ITERATIONS, ROUNDS, bootstrap_steps
from spacy_relsurf.detect.paper.enrichment import DELTA, METHODS, Method, PaperStrategy
from spacy_relsurf.detect.protocols import Evidence
from spacy_relsurf.detect.sources import ContextCues, SurfaceForms
from spacy_relsurf.errors import RelsurfError
from spacy_relsurf.evaluation.scores import score
from spacy_relsurf.graph.read import read_graph
from spacy_relsurf.graph.sources.texts import read_questions, read_snippets
from spacy_relsurf.mining.candidates import cue_candidates, form_candidates
from spacy_relsurf.mining.contexts import end_tags
from spacy_relsurf.mining.forms import entity_contexts, surface_forms

from .paper_baselines import BagOfWordsForms, SnippetClassifier, UncheckedWords, words_of

ROWS: dict[str, list[type]] = {
    "(a) Gazetteer": [Gazetteer],
    "(b) + weakly supervised": [Gazetteer, SnippetClassifier],
    "(c) + bag-of-words surface forms": [Gazetteer, BagOfWordsForms],
    "(d) + surface forms": [Gazetteer, SurfaceForms],
    "(e) + contexts": [Gazetteer, ContextCues],
    "(f) + surface forms + contexts": [Gazetteer, SurfaceForms, ContextCues],
}
DEFAULT_SOURCES = [Gazetteer, SurfaceForms, ContextCues]
DEFAULT_METHOD: Method = "highest"
CURVE_ITERATIONS = 5
SHOWN_WORDS = 8
DELTAS, ROUND_COUNTS = (0.1, 0.2, 0.3, 0.4, 0.5), (50, 200, 400)


class Experiment:
    """Trains on the log and scores on the gold rows."""

    def __init__(self, data: TrainingData, gold: list[dict]) -> None:
        self.data, self.gold = data, gold
        texts = [*data.questions, *(row["text"] for row in gold)]
        self.docs = list(spacy.blank(data.lang).pipe(texts))
        self.evidence = cache(self._evidence)

    def _evidence(self, kind: type) -> list[list[Evidence]]:
        source = kind()
        source.initialize(self.data)
        return [source(doc) for doc in self.docs]

    def curve(
        self,
        sources: Sequence[type],
        method: Method,
        iterations: int,
        delta: float = DELTA,
        rounds: int = ROUNDS,
    ) -> list[float]:
        """Micro-F before bootstrapping, and after each iteration."""
        strategy, logged = PaperStrategy(method), len(self.data.questions)
        weights = [
            strategy.combine([found for evidence in by_source for found in evidence]).weights
            for by_source in zip(*map(self.evidence, sources), strict=True)
        ]
        words = list(map(words_of, self.docs))
        scores = [self._score(weights[logged:], delta)]
        steps = bootstrap_steps(
            words[:logged], weights[:logged], delta=delta, rounds=rounds, seed=self.data.seed
        )
        for model in islice(steps, iterations):
            predicted = model.predict(words[logged:])
            scores.append(
                self._score((dict(zip(model.labels, p, strict=True)) for p in predicted), delta)
            )
        # Once the labels have settled, every further iteration gives the same classifier.
        return scores + scores[-1:] * (iterations + 1 - len(scores))

    def _score(self, weights: Iterable[dict[str, float]], delta: float) -> float:
        rows = [{"relations": [label for label in row if row[label] >= delta]} for row in weights]
        return score(self.gold, rows)["micro_f"]


def report(experiment: Experiment, figure: Path) -> None:
    table, curves = [], {}
    for row, sources in ROWS.items():
        cells = []
        for method in METHODS:
            if method == DEFAULT_METHOD:
                curve = curves[row] = experiment.curve(sources, method, CURVE_ITERATIONS)
            else:
                curve = experiment.curve(sources, method, ITERATIONS)
            cells += [curve[0], curve[ITERATIONS]]
        table.append([row, *cells])
    columns = [name for method in METHODS for name in (method, "bootstrapped")]
    print_table("Table 4: micro-F", ["", *columns], table)

    data = experiment.data
    tags = end_tags(data.graph.schema)
    admits = form_candidates(data.corpus, tags, data.embeddings, data.lang)
    forms = surface_forms(data.embeddings, tags, admits)
    contexts = entity_contexts(data.embeddings, tags, cue_candidates(data.corpus, tags))
    rows = [
        [f"`{tag}`", *(", ".join(islice(words[tag], SHOWN_WORDS)) for words in (forms, contexts))]
        for tag in forms
        if forms[tag] or contexts[tag]
    ]
    print_table("Table 5: derived words", ["tag", "surface forms", "contexts"], rows)

    points = [[row, *curve] for row, curve in curves.items()]
    print_table("Fig. 4: micro-F by iteration", ["", *range(CURVE_ITERATIONS + 1)], points)
    draw(curves, figure)


def tune(experiment: Experiment) -> None:
    scores = {
        (delta, rounds): experiment.curve(
            DEFAULT_SOURCES, DEFAULT_METHOD, CURVE_ITERATIONS, delta, rounds
        )
        for delta, rounds in product(DELTAS, ROUND_COUNTS)
    }
    rows = [[*settings, *curve] for settings, curve in scores.items()]
    print_table("Micro-F on dev by iteration", ["δ", "M", *range(CURVE_ITERATIONS + 1)], rows)
    delta, rounds = best = max(scores, key=lambda settings: max(scores[settings][1:]))
    iterations = max(range(1, CURVE_ITERATIONS + 1), key=scores[best].__getitem__)
    print(f"Best: δ = {delta}, M = {rounds}, iterations = {iterations}")
    [unchecked] = experiment.curve([Gazetteer, UncheckedWords], DEFAULT_METHOD, 0, delta)
    print(f"With no checks on derived words, before bootstrapping: {unchecked}")


def print_table(title: str, header: Sequence, rows: Sequence[Sequence]) -> None:
    lines = [header, ["---"] * len(header), *rows]
    print(f"## {title}\n", *(f"| {' | '.join(map(str, line))} |" for line in lines), "", sep="\n")


def draw(curves: dict[str, list[float]], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 4), layout="constrained")
    axes = figure.subplots()
    for (row, curve), marker in zip(curves.items(), "osD^vx", strict=True):
        axes.plot(curve, marker=marker, label=row)
    axes.set(xlabel="Bootstrapping iteration", ylabel="Micro-F (%)")
    axes.set_xticks(range(CURVE_ITERATIONS + 1))
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right upper", frameon=False)
    figure.savefig(path, dpi=110)


def load(folder: Path, split: str, **options: Any) -> Experiment:
    def find(name: str) -> Path:
        if paths := sorted(folder.glob(f"{name}*")):
            return paths[0]
        raise RelsurfError(f"{folder} has no {name}. See --help for the files that it needs.")

    gold = list(srsly.read_jsonl(find(f"{split}.jsonl")))
    questions = read_questions(find("questions.txt"))
    if split == "dev":  # the log may hold dev's questions
        held_out = {row["text"] for row in gold}
        questions = [question for question in questions if question not in held_out]
    graph = read_graph([find("graph.tsv")], find("schema.tsv"))
    snippets = read_snippets(find("snippets.jsonl"))
    return Experiment(TrainingData(graph, snippets=snippets, questions=questions, **options), gold)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="DATA_FOLDER")
    parser.add_argument("--tune", action="store_true", help="search δ, M and iterations on dev")
    parser.add_argument("--figure", type=Path, default="paper-curves.png", help="Fig. 4's file")
    parser.add_argument("--cache", type=Path, help="a folder that keeps the mined text")
    parser.add_argument("--workers", type=int, default=1, help="processes to mine on")
    options = parser.parse_args(arguments)
    try:
        split = "dev" if options.tune else "test"
        experiment = load(options.folder, split, cache=options.cache, workers=options.workers)
        if options.tune:
            tune(experiment)
        else:
            report(experiment, options.figure)
    except RelsurfError as error:
        raise SystemExit(str(error)) from error


if __name__ == "__main__":
    main()
