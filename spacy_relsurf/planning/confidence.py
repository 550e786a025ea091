"""The probability that an answer is right, from its signs. pretraining/calibration.py fits it."""

from functools import cache

import numpy as np

from .decoding import WEIGHTS

FILE = "confidence.npz"


@cache
def _weights() -> dict[str, np.ndarray]:
    with np.load(WEIGHTS / FILE) as arrays:
        return dict(arrays)


def confidence(signs: np.ndarray) -> np.ndarray:
    """A logistic model with one hidden layer beside it, for each row of signs."""
    weights = _weights()
    standard = (signs - weights["mean"]) / weights["spread"]
    hidden = np.tanh(standard @ weights["inner"] + weights["inner_bias"])
    log_odds = standard @ weights["direct"] + hidden @ weights["outer"] + weights["bias"]
    return 1 / (1 + np.exp(-log_odds))


def search_precision() -> float:
    """How often the rule search is right when it answers: all that is known where it is alone."""
    return float(_weights()["search_precision"])
