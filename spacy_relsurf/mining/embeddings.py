"""Word and context vectors from arbitrary (word, context) pairs (Eq. 2)."""

from array import array
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from .runner import progress

DIMENSION = 200
NEGATIVES = 5
MIN_COUNT = 5
# Pairs seen in training. A small corpus needs more epochs for its vectors to settle.
UPDATES = 15_000_000
MIN_EPOCHS, MAX_EPOCHS = 3, 20
# Contexts trained in one call. Longer runs of one word bias its vector; shorter ones are slow.
CHUNK = 16


class Embeddings(NamedTuple):
    words: list[str]
    word_vectors: np.ndarray
    word_counts: np.ndarray
    contexts: list[str]
    context_vectors: np.ndarray


def train_embeddings(pairs: Iterable[tuple[str, str]], *, seed: int = 0) -> Embeddings:
    """Skip-gram with negative sampling.

    gensim's DBOW has that objective when each word is a document tag and its contexts are the
    document. One thread keeps the result the same from run to run.
    """
    from gensim.models.callbacks import CallbackAny2Vec
    from gensim.models.doc2vec import Doc2Vec, TaggedDocument

    chunks = _chunks(pairs, np.random.default_rng(seed))
    if not chunks:
        no_vectors, no_counts = np.zeros((0, DIMENSION), np.float32), np.zeros(0, np.int64)
        return Embeddings([], no_vectors, no_counts, [], no_vectors)
    size = sum(len(contexts) for _, contexts in chunks)
    epochs = min(max(UPDATES // size, MIN_EPOCHS), MAX_EPOCHS)
    bar = iter(progress(range(epochs), "Training embeddings", epochs))

    class Advance(CallbackAny2Vec):
        def on_epoch_begin(self, model: Doc2Vec) -> None:
            next(bar)

        def on_train_end(self, model: Doc2Vec) -> None:
            next(bar, None)

    model = Doc2Vec(
        [TaggedDocument(contexts, [word]) for word, contexts in chunks],
        dm=0,
        vector_size=DIMENSION,
        negative=NEGATIVES,
        sample=0,
        min_count=1,
        epochs=epochs,
        workers=1,
        seed=seed,
        callbacks=[Advance()],
    )
    return Embeddings(
        model.dv.index_to_key,
        model.dv.vectors,
        model.dv.expandos["word_count"],
        model.wv.index_to_key,
        model.syn1neg,
    )


def _chunks(
    pairs: Iterable[tuple[str, str]], random: np.random.Generator
) -> list[tuple[str, list[str]]]:
    """Each word with a few of its contexts at a time, shuffled, without rare words or contexts."""
    numbers: dict[str, int] = {}
    flat = array("i", (numbers.setdefault(text, len(numbers)) for pair in pairs for text in pair))
    texts = np.array(list(numbers), dtype=object)
    words, contexts = np.array(flat, dtype=np.int32).reshape(-1, 2).T
    frequent = (np.bincount(words)[words] >= MIN_COUNT) & (
        np.bincount(contexts)[contexts] >= MIN_COUNT
    )
    order = random.permutation(np.flatnonzero(frequent))
    order = order[np.argsort(words[order], kind="stable")]
    chunks = [
        (texts[words[rows[0]]], texts[contexts[rows[start : start + CHUNK]]].tolist())
        for rows in np.split(order, np.flatnonzero(np.diff(words[order])) + 1)
        for start in range(0, len(rows), CHUNK)
    ]
    return [chunks[position] for position in random.permutation(len(chunks))]
