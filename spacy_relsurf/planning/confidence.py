"""The probability that an answer is right, from its signs. pretraining/calibration.py fits it."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from .decoding import WEIGHTS
from .options import Option
from .signs import SIGNS

FILE = "confidence.npz"
# How often the rule search is right against the network, on the dev sets of graphs with a log.
_TAUGHT_SEARCH = 0.8
_DOUBTFUL = 0.3  # the network's odds of declining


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


def trusting_the_search(
    sure: list[float], options: Sequence[Option], signs: np.ndarray
) -> list[float]:
    """The search gains from a log and the network hardly does, which the fitted model never saw.

    A sure plan with groups stands, since the search can't have considered it.
    """
    searched = next(
        (i for i, option in enumerate(options) if option.searched and option.cells), None
    )
    if signs[0, SIGNS.index("declining")] > _DOUBTFUL:
        return sure
    groups = signs[:, SIGNS.index("groups")]
    if searched is None or max(groups * sure) > max(_TAUGHT_SEARCH, sure[searched]):
        return sure
    level = max(sure[searched], _TAUGHT_SEARCH)
    return [level if i == searched else min(each, 1 - level) for i, each in enumerate(sure)]


def search_precision() -> float:
    """How often the rule search is right when it answers: all that is known where it is alone."""
    return float(_weights()["search_precision"])
