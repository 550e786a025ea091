"""Entity surface forms and syntactic contexts, derived from embeddings (Eq. 3-6)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..lang.encoder import unit
from .candidates import Admits, cue_candidates, form_candidates
from .contexts import context_word, dependency_contexts
from .corpus import Corpus
from .embeddings import Embeddings, train_embeddings
from .runner import Runner, digest

TOP_WORDS = 15  # the paper's N

WordTable = dict[str, dict[int, float]]  # word -> end -> probability
Ranking = dict[str, dict[str, float]]  # tag -> word -> score, best first


class Mined(NamedTuple):
    surface: WordTable  # P_F
    context: WordTable  # P_C


def embed_corpus(corpus: Corpus, tags: Sequence[str], seed: int, runner: Runner) -> Embeddings:
    def train() -> dict:
        pairs = (pair for each in corpus.sentences for pair in dependency_contexts(each, tags))
        return train_embeddings(pairs, seed=seed)._asdict()

    key = digest(corpus.key, tags, seed, Embeddings._fields)
    return Embeddings(**runner.once("embeddings", key, train))


def derive_forms(embeddings: Embeddings, tags: Sequence[str], corpus: Corpus, lang: str) -> Mined:
    forms = surface_forms(embeddings, tags, form_candidates(corpus, tags, embeddings, lang))
    contexts = entity_contexts(embeddings, tags, cue_candidates(corpus, tags))
    return Mined(probabilities(forms, tags), probabilities(contexts, tags))


def surface_forms(embeddings: Embeddings, tags: Sequence[str], admits: Admits) -> Ranking:
    """F_i with the scores of Eq. 3: the words whose vectors are like each tag's."""
    return _top_words(embeddings, tags, embeddings.words, embeddings.word_vectors, admits)


def entity_contexts(embeddings: Embeddings, tags: Sequence[str], admits: Admits) -> Ranking:
    """C_i with the scores of Eq. 5: the words of the contexts that each tag activates most."""
    words = [context_word(context) for context in embeddings.contexts]
    return _top_words(embeddings, tags, words, embeddings.context_vectors, admits)


def probabilities(ranking: Ranking, tags: Sequence[str]) -> WordTable:
    """Eq. 4 and 6: a word's scores, normalised over the tags that chose it."""
    table: WordTable = {}
    for end, tag in enumerate(tags):
        for word, score in ranking.get(tag, {}).items():
            table.setdefault(word, {})[end] = score / tags.count(tag)
    return {
        word: {end: score / sum(scores.values()) for end, score in scores.items()}
        for word, scores in table.items()
    }


def _top_words(
    embeddings: Embeddings,
    tags: Sequence[str],
    words: Sequence[str],
    vectors: np.ndarray,
    admits: Admits,
) -> Ranking:
    seen = sorted(set(tags) & set(embeddings.words))
    tag_vectors = embeddings.word_vectors[[embeddings.words.index(tag) for tag in seen]]
    # Cosines move to [0, 1]: the sum that Eq. 3 and 5 divide by could otherwise be zero or less.
    similarity = (1 + unit(vectors) @ unit(tag_vectors).T) / 2
    scores = similarity / similarity.sum(axis=1, keepdims=True)
    ranking: Ranking = {}
    for tag, column in zip(seen, scores.T, strict=True):
        best = ranking[tag] = {}
        for row in np.argsort(-column, kind="stable"):
            if admits(words[row], tag):
                best.setdefault(words[row], float(column[row]))
            if len(best) == TOP_WORDS:
                break
    return ranking
