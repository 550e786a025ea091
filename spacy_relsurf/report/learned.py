"""The words that a pipeline knows for each relation, and how its self-training settled."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from spacy.language import Language

from ..components.base import components_of
from ..components.classifier import Classifier
from ..components.enrich import Enricher
from ..detect.joint import JointStrategy
from ..detect.joint.lexicon import Entry
from ..detect.sources import SurfaceForms, WordSource
from ..lang.lexical import load_words

MAX_WORDS = 40  # for one relation, from one source

# In the order shown: what the user said, what their data taught, then general knowledge.
SOURCES = {
    "synonyms": "your synonyms file",
    "schema": "the names of relations and types",
    "labels": "your labelled questions",
    "log": "self-training on the question log",
    "documents": "words near linked names in the documents",
    "surface": "words that stand for an entity in the documents",
    "context": "words that govern an entity in the documents",
    "values": "nouns for what the relation's values are",
    "language": "question words and adjectives of the language",
    "vectors": "words of like meaning",
}


class Word(NamedTuple):
    phrase: str
    weight: float
    forms: list[str]  # the other forms that were folded into it


WordsBySource = dict[str, list[Word]]


def learned_words(enricher: Enricher) -> dict[str, WordsBySource]:
    """By relation label or root type, strongest first. A word's forms are shown as one."""
    words = load_words(enricher.lang)
    families: dict[tuple, list[Entry]] = defaultdict(list)
    for entry in _entries(enricher):
        if entry.kind != "filler" and entry.weight > 0:
            # Twice, since a regular ending may be put on an irregular form.
            stems = tuple(words.stem(words.stem(word)) for word in entry.phrase.split())
            families[entry.target, entry.source, entry.kind == "before", stems].append(entry)

    def rank(entry: Entry) -> tuple[float, float, str]:
        return -entry.weight, -words.frequencies.get(entry.phrase, 0.0), entry.phrase

    ranked = [sorted(family, key=rank) for family in families.values()]
    order = {source: position for position, source in enumerate(SOURCES)}
    ranked.sort(key=lambda family: (order.get(family[0].source, len(order)), rank(family[0])))
    found: dict[str, WordsBySource] = {}
    for best, *others in ranked:
        phrase = f"{best.phrase} …" if best.kind == "before" else best.phrase
        word = Word(phrase, best.weight, [entry.phrase for entry in others])
        found.setdefault(best.target, {}).setdefault(best.source, []).append(word)
    return found


def readable_names(enricher: Enricher) -> dict[str, str]:
    if isinstance(enricher.strategy, JointStrategy):
        return enricher.strategy.model(enricher.sources).readable_names
    return {}


def training_curve(nlp: Language, enricher: Enricher) -> list[float]:
    """For each round of self-training, the share that it left unchanged."""
    if isinstance(enricher.strategy, JointStrategy):
        return enricher.strategy.model(enricher.sources).learned.curve
    for pipe in components_of(nlp):
        if isinstance(pipe, Classifier) and pipe.enricher is enricher:
            return pipe.learned.curve
    return []


def _entries(enricher: Enricher) -> Iterator[Entry]:
    if isinstance(enricher.strategy, JointStrategy):
        yield from enricher.strategy.model(enricher.sources).entries
        return
    for outer in enricher.sources.values():
        source = getattr(outer, "source", outer)
        if isinstance(source, WordSource):
            name = "surface" if isinstance(source, SurfaceForms) else "context"
            for word, weights in source.table.items():
                yield from (Entry(word, "cue", *pair, name) for pair in weights.items())
