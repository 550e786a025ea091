"""The probability that an answer is right, from its signs. pretraining/calibration.py fits it."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from .decoding import WEIGHTS
from .options import Option
from .signs import SIGNS

FILE = "confidence.npz"
# The least confidence of a trusted search. Set on the graphs' dev sets, and not fitted.
_TRUSTED_SEARCH = 0.8
_REFUSED_ODDS = 4.5  # by which its refusal counts against a plan that it could have made
_UNSURE = 0.3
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


def confidences(options: Sequence[Option], signs: np.ndarray, trusts_search: bool) -> list[float]:
    """The fitted model's, but for what it has seen too little of."""
    sure, sign = confidence(signs), dict(zip(SIGNS, signs.T, strict=True))
    sure = np.where(sign["negation left"], np.minimum(sure, _UNSURE), sure)
    if trusts_search and sign["search unsupported"][0] + sign["search out_of_scope"][0]:
        odds = sure / np.where(sign["groups"], 1, _REFUSED_ODDS)
        sure = odds / (odds + 1 - sure)
    searched = next((i for i, option in enumerate(options) if option.searched), None)
    if searched is None or sign["declining"][0] > _DOUBTFUL:
        return sure.tolist()
    # The search gains from a log as the network doesn't, and is surer of who does what to whom.
    is_trusted = (trusts_search and options[searched].cells) or sign["searched turned"][searched]
    is_trusted = is_trusted or options[searched].shown
    level = max(sure[searched], _TRUSTED_SEARCH)
    if is_trusted and max(sign["groups"] * sure) <= level:  # the search never considers groups
        sure = np.minimum(sure, 1 - level)
        sure[searched] = level
    return sure.tolist()


def search_precision() -> float:
    """How often the rule search is right when it answers: all that is known where it is alone."""
    return float(_weights()["search_precision"])
