"""Scores for `nlp.evaluate`, `spacy train` and `spacy evaluate`."""

from collections.abc import Iterable
from typing import Any

from spacy.training import Example

from ..evaluation.gold import gold_row
from ..evaluation.scores import score, score_by_label
from .outputs import DEFAULT_KEY, doc_to_row


def score_relations(examples: Iterable[Example], *, key: str = DEFAULT_KEY) -> dict[str, Any]:
    """Compare the predicted relations with the reference's `cats`, as `relsurf evaluate` would."""
    labelled = [example for example in examples if example.reference.cats]
    if not labelled:
        return dict.fromkeys([f"{key}_micro_f", f"{key}_precision", f"{key}_recall"])
    gold = [gold_row(example) for example in labelled]
    predicted = [doc_to_row(example.predicted, key) for example in labelled]
    scores: dict[str, Any] = {
        f"{key}_{name}": percent / 100 for name, percent in score(gold, predicted).items()
    }
    per_type = {label: prf.to_dict() for label, prf in score_by_label(gold, predicted).items()}
    scores[f"{key}_per_type"] = per_type
    # `spacy evaluate` prints only spaCy's own keys, so borrow a text classifier's if it has none.
    if key == DEFAULT_KEY and not labelled[0].predicted.cats:
        scores["cats_score"] = scores[f"{key}_micro_f"]
        scores["cats_score_desc"] = "micro F"
        scores["cats_f_per_type"] = per_type
    return scores
