"""Learning from labelled questions: new cue words, and a classifier that the decoder listens to.

The classifier is linear in word n-grams. Its score for a label is added to every reading that gives
the label, and it is trained on the decoder's output, so it learns only what the decoder gets wrong.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, pairwise

import numpy as np

from ...lang.lexical import load_words
from ...mining.phrases import PhraseFinder
from .kernel import FIRST, KIND, STOP
from .lexicon import Entry
from .model import Model
from .selftrain import View
from .tables import NAME

_EPOCHS, _RATE, _DECAY = 60, 0.5, 1.0
_NEW_LABEL_BIAS = -2.0
_RELIABLE, _LEAST_COUNT = 0.7, 3
_CUE_SCALE, _STRONGEST_CUE, _FAINTEST = 4.0, 5.0, 0.05

Examples = list[tuple[list[str], list[str]]]  # lower-case tokens, and labels


def label_cues(model: Model, examples: Examples) -> Iterator[Entry]:
    """Cues for the phrases that nearly always come with one relation."""
    lang = model.index.spelling.lang
    relations, words = {r.label for r in model.index.graph.schema.relations}, load_words(lang)
    finder = PhraseFinder(lang, {entry.phrase for entry in model.seeds if entry.kind == "filler"})
    settled = {entry.phrase for entry in model.seeds if entry.source in ("schema", "language")}
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    totals: Counter[str] = Counter()
    view = View(model, [tokens for tokens, _ in examples])
    for question, (tokens, labels) in enumerate(examples):
        found = finder.phrases(_outside_names(tokens, view.spans[question]), 0, len(tokens))
        for phrase in dict.fromkeys(phrase.text for phrase in found):
            totals[phrase] += 1
            counts[phrase].update(label for label in labels if label in relations)
    for phrase, by_label in counts.items():
        for label, count in by_label.most_common(1):
            share = count / (totals[phrase] + 1)
            if count >= _LEAST_COUNT and share >= _RELIABLE and phrase not in settled:
                weight = min(_CUE_SCALE * math.sqrt(share) * math.log10(count + 2), _STRONGEST_CUE)
                for form in sorted({phrase, *words.inflections(phrase)} - settled):
                    kind = "verb" if words.is_verb_form(form) else "cue"
                    yield Entry(form, kind, label, round(weight, 2), "labels")


def fit_classifier(model: Model, examples: Examples) -> Model:
    questions, golds = [tokens for tokens, _ in examples], [set(labels) for _, labels in examples]
    used = set().union(*golds)
    # Label sets that never say `.name` leave those labels unjudged.
    judged = sorted(used | {r.label for r in model.index.graph.schema.relations})
    bias = {label: 0.0 if label in model.labels else _NEW_LABEL_BIAS for label in judged}
    view, key = View(model, questions), model.index.spelling.key
    blank = {}
    for question, tokens in enumerate(questions):
        guessed = {model.labels[i] for i in np.flatnonzero(view.labels[question] > 0.1)}
        for ngram in _ngrams(tokens):
            for label in sorted((golds[question] | guessed) & bias.keys()):
                blank[key(ngram), label] = Entry(ngram, "bias", label, 0.0, "labels")
    learned = model.learned
    pupil = model.taught(
        replace(learned, entries=[*learned.entries, *blank.values()], label_bias=bias)
    )
    rows = [row for row, entry in enumerate(pupil.entries) if entry.kind == "bias"]
    weights, label_bias = _descend(pupil, rows, questions, golds, judged)
    entries = [
        pupil.entries[row]._replace(weight=round(weight, 2))
        for row, weight in zip(rows, weights.tolist(), strict=True)
        if abs(weight) >= _FAINTEST
    ]
    bias = {label: round(float(label_bias[pupil.labels.index(label)]), 2) for label in judged}
    return model.taught(replace(learned, entries=[*learned.entries, *entries], label_bias=bias))


def _descend(
    pupil: Model,
    rows: list[int],
    questions: list[list[str]],
    golds: list[set[str]],
    judged: list[str],
) -> tuple[np.ndarray, np.ndarray]:
    """AdaGrad on the gap between the labels and the decoder's weights, in the pupil's tables."""
    decoder, key, tables = pupil.decoder, pupil.index.spelling.key, pupil.decoder.tables
    holders: dict[str, list[int]] = defaultdict(list)
    for question, tokens in enumerate(questions):
        for ngram in _ngrams(tokens):
            holders[key(ngram)].append(question)
    # For each use of a weight: which weight it is, in which question, and for which label.
    uses = [holders[key(pupil.entries[row].phrase)] for row in rows]
    used = np.repeat(np.arange(len(rows)), np.fromiter(map(len, uses), int))
    cells = np.fromiter(chain.from_iterable(uses), int), tables.phrase_rows["target"][rows][used]
    wanted = np.array([[label in gold for label in pupil.labels] for gold in golds], np.float32)
    is_judged, start = np.isin(pupil.labels, judged), tables.label_bias.copy()
    encoded = [decoder.encode(tokens) for tokens in questions]
    weights = np.zeros(len(rows) + len(start))
    squares = np.ones_like(weights)
    for _ in range(_EPOCHS):
        gaps = (wanted - decoder(encoded).by_label(len(start))) * is_judged
        pulls = np.concatenate([np.bincount(used, gaps[cells], len(rows)), gaps.sum(axis=0)])
        slopes = pulls - _DECAY * weights
        squares += slopes**2
        weights += _RATE * slopes / np.sqrt(squares)
        tables.phrase_rows["weight"][rows] = weights[: len(rows)]
        tables.label_bias[:] = start + weights[len(rows) :]
    return weights[: len(rows)], tables.label_bias


def _ngrams(tokens: list[str]) -> list[str]:
    words = [token for token in tokens if any(map(str.isalnum, token))]
    return [*words, *map(" ".join, pairwise(words))]


def _outside_names(tokens: list[str], spans: list[list[int]]) -> list[str]:
    inside = {i for span in spans if span[KIND] == NAME for i in range(span[FIRST], span[STOP])}
    return ["" if i in inside else token for i, token in enumerate(tokens)]
