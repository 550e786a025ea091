"""The paper's baselines: a weakly supervised classifier (row b) and linear contexts (row c)."""

import random
from collections.abc import Iterator, Sequence

from spacy.tokens import Doc

from spacy_relsurf.detect.data import TrainingData
from spacy_relsurf.detect.paper.bootstrap import bootstrap
from spacy_relsurf.detect.protocols import Evidence
from spacy_relsurf.detect.sources import WordSource, label_table
from spacy_relsurf.lang.normalize import fold
from spacy_relsurf.mining.candidates import form_candidates
from spacy_relsurf.mining.contexts import end_tags, tagged_words
from spacy_relsurf.mining.corpus import Sentence
from spacy_relsurf.mining.embeddings import train_embeddings
from spacy_relsurf.mining.forms import entity_contexts, probabilities, surface_forms
from spacy_relsurf.mining.pairs import Link

MAX_PATTERNS = 30_000
# A sigmoid is never zero, so Eq. 7 would otherwise give every question every relation.
LEAST_PROBABILITY = 0.1
WINDOW = 2


def words_of(doc: Doc) -> list[str]:
    return [fold(token.text) for token in doc]


class SnippetClassifier:
    """Trained on the dependency paths between linked pairs, labelled by the graph."""

    def initialize(self, data: TrainingData) -> None:
        relations = data.graph.schema.relations
        examples: dict[tuple[int, int, int], tuple[list[str], dict[str, float]]] = {}
        for number, sentence in enumerate(data.corpus.sentences):
            for link in sentence.links:
                pair = number, link.subject, link.object
                _, labels = examples.setdefault(pair, (pattern(sentence, link), {}))
                labels[relations[link.relation].label] = 1.0
        sample = random.Random(data.seed).sample(
            list(examples.values()), min(MAX_PATTERNS, len(examples))
        )
        patterns, weights = [words for words, _ in sample], [labels for _, labels in sample]
        self.model = bootstrap(patterns, weights, iterations=1, seed=data.seed)

    def __call__(self, doc: Doc) -> list[Evidence]:
        scores = zip(self.model.labels, self.model.predict([words_of(doc)])[0], strict=True)
        weights = {label: float(score) for label, score in scores if score >= LEAST_PROBABILITY}
        return [Evidence(0, len(doc), weights)]


def pattern(sentence: Sentence, link: Link) -> list[str]:
    """The words on the pair's path in their written order, with their prepositions put back."""
    words, found = sentence.plain_words(), []
    for position in sorted(sentence.path(link)):
        if sentence.labels[position].startswith("prep_"):
            found.append(sentence.labels[position].removeprefix("prep_"))
        if position in words:
            found.append(words[position])
    return found


class BagOfWordsForms(WordSource):
    """Surface forms from the same sentences and trainer, with neighbouring words as contexts."""

    def initialize(self, data: TrainingData) -> None:
        tags = end_tags(data.graph.schema)
        pairs = (pair for each in data.corpus.sentences for pair in linear_contexts(each, tags))
        embeddings = train_embeddings(pairs, seed=data.seed)
        admits = form_candidates(data.corpus, tags, embeddings, data.lang)
        ranking = surface_forms(embeddings, tags, admits)
        self.table = label_table(probabilities(ranking, tags), data.graph.schema)


class UncheckedWords:
    """Surface forms and contexts as the paper ranks them, with every word a candidate."""

    def initialize(self, data: TrainingData) -> None:
        tags = end_tags(data.graph.schema)
        self.sources = [
            WordSource(label_table(probabilities(ranking, tags), data.graph.schema))
            for derive in (surface_forms, entity_contexts)
            for ranking in [derive(data.embeddings, tags, lambda word, tag: word not in tags)]
        ]

    def __call__(self, doc: Doc) -> list[Evidence]:
        return [found for source in self.sources for found in source(doc)]


def linear_contexts(sentence: Sentence, tags: Sequence[str]) -> Iterator[tuple[str, str]]:
    words = list(tagged_words(sentence, tags).values())
    for at, word in enumerate(words):
        for neighbour in words[max(at - WINDOW, 0) : at] + words[at + 1 : at + 1 + WINDOW]:
            yield word, neighbour
