"""Which words may be derived for a tag.

Eq. 3 and 5 rank every word for every tag, so each tag gets its N words even when the text holds
none that suit it. Unchecked, those are unlinked names, rare words and function words.
"""

from collections import Counter
from collections.abc import Callable, Sequence

import spacy

from ..graph.schema import OBJECT
from ..lang.encoder import unit
from .corpus import Corpus
from .embeddings import Embeddings

Admits = Callable[[str, str], bool]  # (word, tag)

MIN_FORM_COUNT = 10
MIN_FORM_COSINE = 0.6
# A tag with fewer contexts has too rough a vector, unless the whole corpus is small.
MIN_TAG_COUNT, MIN_TAG_SHARE = 500, 0.01
MIN_CUE_COUNT = 5
# Of the sentences that hold a cue word, and of its uses as a cue of any object.
MIN_SENTENCE_SHARE, MIN_CUE_SHARE = 0.1, 0.3

_NOMINAL = ("nsubj", "dobj", "obj", "appos", "compound", "poss", "nmod", "prep_")


def form_candidates(
    corpus: Corpus, tags: Sequence[str], embeddings: Embeddings, lang: str
) -> Admits:
    """A surface form stands for an entity, so it is a common noun that lies close to the tag."""
    nouns = _common_nouns(corpus, lang)
    vectors = dict(zip(embeddings.words, unit(embeddings.word_vectors), strict=True))
    counts = dict(zip(embeddings.words, embeddings.word_counts.tolist(), strict=True))
    least = min(MIN_TAG_COUNT, MIN_TAG_SHARE * sum(counts.get(tag, 0) for tag in set(tags)))
    return lambda word, tag: (
        word in nouns and counts[tag] >= least and vectors[word] @ vectors[tag] >= MIN_FORM_COSINE
    )


def _common_nouns(corpus: Corpus, lang: str) -> set[str]:
    nominal = Counter(
        word
        for sentence in corpus.sentences
        for position, word in sentence.plain_words().items()
        if sentence.labels[position].startswith(_NOMINAL)
    )
    return {
        word
        for word in corpus.ordinary_words - spacy.util.get_lang_class(lang).Defaults.stop_words
        if MIN_FORM_COUNT <= corpus.word_counts[word] <= 2 * nominal[word]
    }


def cue_candidates(corpus: Corpus, tags: Sequence[str]) -> Admits:
    """A context word must single out the tag: often a cue of it, and not mostly of others."""
    admitted = set()
    for word, ends in corpus.cue_counts.items():
        objects = {end: count for end, count in ends.items() if end % 2 == OBJECT}
        least = max(
            MIN_CUE_COUNT,
            MIN_SENTENCE_SHARE * corpus.word_counts[word],
            MIN_CUE_SHARE * sum(objects.values()),
        )
        if word in corpus.ordinary_words:
            admitted |= {(word, tags[end]) for end, count in objects.items() if count >= least}
    return lambda word, tag: (word, tag) in admitted
