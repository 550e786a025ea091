"""Algorithm 1: a classifier of boosted stumps, self-trained on a log of questions."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ...errors import RelsurfError, needs_extra
from .enrichment import DELTA

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

# docs/paper.md says how these two were chosen.
ROUNDS = 400  # the paper's M
ITERATIONS = 2

LONGEST_NGRAM = 3
LEARNING_RATE = 0.5
# A label's stumps are chosen among the n-grams most associated with it, which bounds their cost.
CANDIDATES = 300
# The logit of a label that every question has, or none.
CERTAIN = 10.0
_BOOSTING = "Training the paper's classifier"


class BootstrapResult(NamedTuple):
    """A label's probability is the sigmoid of its bias plus the rows of the n-grams present."""

    labels: list[str]
    ngrams: list[str]
    coefficients: np.ndarray  # float32, (n-grams, labels)
    bias: np.ndarray
    curve: list[float]  # for each iteration, the share of pseudo-labels that it left unchanged

    def predict(self, questions: Sequence[Sequence[str]]) -> np.ndarray:
        from scipy.special import expit

        return expit(_features(questions, self.ngrams) @ self.coefficients + self.bias)


def ngrams(words: Sequence[str]) -> list[str]:
    """The distinct runs of one to three words."""
    runs = (
        " ".join(words[start : start + size])
        for size in range(1, LONGEST_NGRAM + 1)
        for start in range(len(words) - size + 1)
    )
    return list(dict.fromkeys(runs))


def bootstrap(
    questions: list[list[str]],
    weights: list[dict[str, float]],
    *,
    delta: float = DELTA,
    rounds: int = ROUNDS,
    iterations: int = ITERATIONS,
    seed: int = 0,
) -> BootstrapResult:
    """Train on the labels whose `weights` reach `delta`, then on the classifier's own labels."""
    if iterations < 1:
        raise RelsurfError(f"Bootstrapping needs 1 or more iterations, not {iterations}.")
    steps = bootstrap_steps(questions, weights, delta=delta, rounds=rounds, seed=seed)
    *_, last = islice(steps, iterations)
    return last


def bootstrap_steps(
    questions: list[list[str]],
    weights: list[dict[str, float]],
    *,
    delta: float = DELTA,
    rounds: int = ROUNDS,
    seed: int = 0,
) -> Iterator[BootstrapResult]:
    """The classifier after each iteration, until the labels no longer change."""
    if rounds < 1:
        raise RelsurfError(f"Boosting needs 1 or more rounds, not {rounds}.")
    labels = sorted({label for row in weights for label, weight in row.items() if weight >= delta})
    targets = np.array(
        [[row.get(label, 0.0) >= delta for label in labels] for row in weights], dtype=bool
    ).reshape(len(questions), len(labels))
    counts = Counter(ngram for words in questions for ngram in ngrams(words))
    vocabulary = sorted(counts)
    features = _features(questions, vocabulary)
    coefficients = np.zeros((len(vocabulary), len(labels)), dtype=np.float32)
    bias = np.zeros(len(labels), dtype=np.float32)
    changed = np.ones(len(labels), dtype=bool)
    curve: list[float] = []
    while True:
        for label in np.flatnonzero(changed):
            coefficients[:, label], bias[label] = _boost(features, targets[:, label], rounds, seed)
        used = np.flatnonzero(coefficients.any(axis=1))
        result = BootstrapResult(
            labels, [vocabulary[row] for row in used], coefficients[used], bias.copy(), []
        )
        previous, targets = targets, result.predict(questions) >= delta
        either = (previous | targets).sum()
        curve.append(float((previous & targets).sum() / either) if either else 1.0)
        yield result._replace(curve=list(curve))
        changed = (previous != targets).any(axis=0)
        if not changed.any():
            return


def _features(questions: Sequence[Sequence[str]], vocabulary: list[str]) -> "csr_matrix":
    with needs_extra("mining", _BOOSTING):
        from scipy.sparse import csr_matrix

    columns = {ngram: column for column, ngram in enumerate(vocabulary)}
    rows = [[columns[ngram] for ngram in ngrams(words) if ngram in columns] for words in questions]
    offsets = np.cumsum([0, *map(len, rows)])
    return csr_matrix(
        (np.ones(offsets[-1], np.float32), [column for row in rows for column in row], offsets),
        shape=(len(rows), len(vocabulary)),
    )


def _boost(
    features: "csr_matrix", targets: np.ndarray, rounds: int, seed: int
) -> tuple[np.ndarray, float]:
    """One label's stumps as a linear model: each tests one binary feature, so they add up."""
    with needs_extra("mining", _BOOSTING):
        from scipy.sparse import eye
        from sklearn.ensemble import GradientBoostingClassifier
        from sklearn.feature_selection import chi2

    coefficients = np.zeros(features.shape[1])
    if targets.all() or not targets.any() or not features.nnz:
        return coefficients, CERTAIN if targets.all() else -CERTAIN
    candidates = np.argsort(-chi2(features, targets)[0], kind="stable")[:CANDIDATES]
    # AdaBoost's loss, whose leaf values are bounded. Those of log loss overflow on rare labels.
    model = GradientBoostingClassifier(
        loss="exponential",
        n_estimators=rounds,
        max_depth=1,
        learning_rate=LEARNING_RATE,
        random_state=seed,
    ).fit(features[:, candidates], targets)
    # A row for each n-gram alone, and a last one with none. AdaBoost scores half the log odds.
    logits = 2 * model.decision_function(eye(len(candidates) + 1, len(candidates), format="csr"))
    coefficients[candidates] = logits[:-1] - logits[-1]
    return coefficients, logits[-1]
