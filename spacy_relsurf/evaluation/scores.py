"""Scores of predicted rows against gold rows. It knows rows only, so any layer may use it."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from spacy.scorer import PRFScore

from ..errors import RelsurfError
from ..lang.normalize import without_bracket

# A line of a gold file, or of `relsurf parse`.
Row = Mapping[str, Any]

_NUMBER = re.compile(r"-?(\d+\.?\d*|\.\d+)")


def score(gold_rows: Sequence[Row], predicted_rows: Sequence[Row]) -> dict[str, float]:
    """Percentages for relations, and for mentions and answers where both sides have them."""
    if len(gold_rows) != len(predicted_rows):
        raise RelsurfError(
            f"There are {len(gold_rows)} gold rows but {len(predicted_rows)} predictions. "
            "Give one prediction for each gold row, in the same order."
        )
    total = sum(score_by_label(gold_rows, predicted_rows).values(), PRFScore())
    shares = {"micro_f": _f_score(total), "precision": _precision(total), "recall": _recall(total)}
    if any("entities" in row for row in predicted_rows):
        shares |= _mention_shares(_pairs_with("entities", gold_rows, predicted_rows))
    if any("answers" in row for row in predicted_rows):
        shares |= _answer_shares(_pairs_with("answers", gold_rows, predicted_rows))
    return {name: round(100 * share, 1) for name, share in shares.items()}


def score_by_label(gold_rows: Sequence[Row], predicted_rows: Sequence[Row]) -> dict[str, PRFScore]:
    """Right, spurious and missed counts for each label, spelt as the gold rows spell it."""
    inventory = {label for row in gold_rows for label in row["relations"]}
    counts: dict[str, PRFScore] = {}
    for gold, predicted in zip(gold_rows, predicted_rows, strict=True):
        wanted = set(gold["relations"])
        claimed = comparable_labels(predicted["relations"], inventory)
        for label in wanted | claimed:
            counts.setdefault(label, PRFScore()).score_set(claimed & {label}, wanted & {label})
    return dict(sorted(counts.items()))


def comparable_labels(labels: Iterable[str], inventory: Collection[str]) -> set[str]:
    """Gold files need not mark names, nor prefix relations with a type; nor then do predictions."""
    marked = [label for label in labels if label in inventory or not label.endswith(".name")]
    prefixed = any("." in label for label in inventory)
    return {label if prefixed else label.split(".")[-1] for label in marked}


def _pairs_with(
    field: str, gold_rows: Sequence[Row], predicted_rows: Sequence[Row]
) -> list[tuple[list, list]]:
    pairs = zip(gold_rows, predicted_rows, strict=True)
    return [(gold[field], found.get(field) or []) for gold, found in pairs if field in gold]


def _mention_shares(pairs: list[tuple[list, list]]) -> dict[str, float]:
    """A mention is right when both its character offsets are. Relations already score its role."""
    if not pairs:
        return {}
    counts = PRFScore()
    for pair in pairs:
        wanted, found = ({(span["start"], span["end"]) for span in spans} for spans in pair)
        counts.score_set(found, wanted)
    return {
        "mention_f": _f_score(counts),
        "mention_precision": _precision(counts),
        "mention_recall": _recall(counts),
    }


def _answer_shares(pairs: list[tuple[list, list]]) -> dict[str, float]:
    if not pairs:
        return {}
    exact, exact_when_answered, first_is_right = [], [], []
    for gold_answers, answers in pairs:
        wanted = set(map(_comparable_answer, gold_answers))
        found = list(map(_comparable_answer, answers))
        exact.append(set(found) == wanted)
        if found:
            exact_when_answered.append(exact[-1])
        if wanted:
            first_is_right.append(not wanted.isdisjoint(found[:1]))
    return {
        "answers_exact": _share(sum(exact), len(exact)),
        "exact_when_answered": _share(sum(exact_when_answered), len(exact_when_answered)),
        "hits_at_1": _share(sum(first_is_right), len(first_is_right)),
    }


def _comparable_answer(answer: object) -> str | float:
    text = without_bracket(str(answer).strip().casefold())
    return round(float(text), 2) if _NUMBER.fullmatch(text) else text


# PRFScore's own ratios add an epsilon, which can tip a figure that lies on a rounding boundary.
def _precision(counts: PRFScore) -> float:
    return _share(counts.tp, counts.tp + counts.fp)


def _recall(counts: PRFScore) -> float:
    return _share(counts.tp, counts.tp + counts.fn)


def _f_score(counts: PRFScore) -> float:
    return _share(2 * counts.tp, 2 * counts.tp + counts.fp + counts.fn)


def _share(part: int, whole: int) -> float:
    return part / whole if whole else 0.0
