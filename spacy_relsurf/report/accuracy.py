"""How a pipeline fares on labelled questions."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, product
from typing import NamedTuple

from spacy.scorer import PRFScore

from ..evaluation.scores import Row, comparable_labels, score, score_by_label

MAX_CONFUSIONS = 15
_CURVE_POINTS = 40


class Confusion(NamedTuple):
    wanted: str  # empty where a label was only added
    found: str  # empty where one was only missed
    questions: list[str]


class Cut(NamedTuple):
    """What is left if questions under some confidence are turned away."""

    confidence: float
    coverage: float
    precision: float


class _Outcome(NamedTuple):
    text: str
    wanted: set[str]
    found: set[str]
    confidence: float  # the weight of its weakest label


@dataclass(frozen=True)
class Accuracy:
    total: int
    scores: dict[str, float]
    by_label: dict[str, PRFScore]
    confusions: list[Confusion]
    confusion_count: int
    cuts: list[Cut]


def measure(gold: Sequence[Row], predicted: Sequence[Row]) -> Accuracy:
    inventory = {label for row in gold for label in row["relations"]}
    outcomes = [
        _Outcome(
            wanted["text"],
            set(wanted["relations"]),
            comparable_labels(found["relations"], inventory),
            min((found["weights"][label] for label in found["relations"]), default=0.0),
        )
        for wanted, found in zip(gold, predicted, strict=True)
    ]
    confusions = _confusions(outcomes)
    return Accuracy(
        len(gold),
        score(gold, predicted),
        score_by_label(gold, predicted),
        confusions[:MAX_CONFUSIONS],
        len(confusions),
        list(_cuts(outcomes)),
    )


def _confusions(outcomes: list[_Outcome]) -> list[Confusion]:
    """A missed label is paired with each spurious one of its sort: a name's, or a relation's."""
    questions = defaultdict(list)
    for (text, wanted, found, _), is_name in product(outcomes, (False, True)):
        missed, added = (
            sorted(label for label in labels if label.endswith(".name") == is_name)
            for labels in (wanted - found, found - wanted)
        )
        for pair in product(missed or [""], added or [""]):
            if any(pair):
                questions[pair].append(text)
    confusions = [Confusion(wanted, found, texts) for (wanted, found), texts in questions.items()]
    return sorted(confusions, key=lambda confusion: -len(confusion.questions))


def _cuts(outcomes: list[_Outcome]) -> Iterator[Cut]:
    labelled = sorted((o for o in outcomes if o.found), key=lambda o: -o.confidence)
    counts, kept, drawn = PRFScore(), 0, 0
    for confidence, group in groupby(labelled, lambda outcome: outcome.confidence):
        for outcome in group:
            counts.score_set(outcome.found, outcome.wanted)
            kept += 1
        if kept - drawn >= len(labelled) / _CURVE_POINTS or kept == len(labelled):
            drawn = kept
            yield Cut(confidence, kept / len(outcomes), counts.precision)
