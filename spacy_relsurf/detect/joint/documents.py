"""Cue words from the user's documents: those that stand just beside a fact of the graph."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise, takewhile

import numpy as np

from ...graph.texts import Snippet
from ...lang import load_language
from ...lang.lexical import load_words
from ...mining.pairs import LinkedSentence
from ...normalize import written_words
from .lexicon import Entry
from .model import Model

_STRONGEST, _SCALE = 5.0, 4.0
_EXCLUSIVE = 0.75  # of a phrase's places beside any fact, the share beside this relation's
_RELIABLE = 0.2  # and of all its places
_LEAST_COUNT = 5
_BEFORE_NAME, _BEFORE_VALUE, _AFTER_VALUE = 2, 4, 5  # in words
_CLAUSE_END = re.compile(r"[.;:!?,]\s|[$€£¥₹]")

Counts = Mapping[str, Counter[int]]  # by phrase and relation


def learn_from_documents(
    model: Model, snippets: list[Snippet], sentences: Iterable[LinkedSentence]
) -> list[Entry]:
    fillers = {entry.phrase for entry in model.seeds if entry.kind == "filler"}
    counts: dict[str, Counter[int]] = defaultdict(Counter)
    for relation, words in [*_beside_names(sentences), *_beside_values(model, snippets)]:
        for phrase in plain_phrases(words, fillers):
            counts[phrase][relation] += 1
    totals: Counter[str] = Counter()
    for snippet in snippets:
        words = written_words(snippet.text)
        totals.update(filter(counts.__contains__, [*words, *map(" ".join, pairwise(words))]))
    return list(telling_phrases(model, counts, totals, "documents", _RELIABLE, _LEAST_COUNT))


def plain_phrases(words: list[str], fillers: set[str]) -> list[str]:
    """Lower-case content words, and pairs of them."""
    plain = [
        word if word.isalpha() and word.islower() and word not in fillers else "" for word in words
    ]
    pairs = (" ".join(pair) for pair in pairwise(plain) if all(pair))
    return list(dict.fromkeys([*filter(None, plain), *pairs]))


def telling_phrases(
    model: Model,
    counts: Counts,
    totals: Mapping[str, int],
    source: str,
    reliable: float,
    least: int,
) -> Iterator[Entry]:
    """Cues for the phrases that single out one relation."""
    relations, words = model.index.graph.schema.relations, load_words(model.index.spelling.lang)
    settled = {entry.phrase for entry in model.seeds if entry.source in ("schema", "language")}
    for phrase, by_relation in counts.items():
        [(relation, count)] = by_relation.most_common(1)
        share = min(count / (totals[phrase] + 1), 1.0)
        is_exclusive = source == "labels" or count >= _EXCLUSIVE * by_relation.total()
        if count >= least and share >= reliable and is_exclusive and phrase not in settled:
            weight = round(min(_SCALE * math.sqrt(share) * math.log10(count + 2), _STRONGEST), 2)
            for form in dict.fromkeys([phrase, *words.inflections(phrase)]):
                if form not in settled:
                    yield Entry(
                        form,
                        "verb" if words.is_verb_form(form) else "cue",
                        relations[relation].label,
                        weight,
                        source,
                    )


def _beside_names(sentences: Iterable[LinkedSentence]) -> Iterator[tuple[int, list[str]]]:
    for sentence in sentences:
        linked = {link.object for link in sentence.links}
        for link in sentence.links:
            before = range(max(link.object - _BEFORE_NAME, 0), link.object)
            is_name = not sentence.words[
                link.object
            ].islower()  # a category's adjectives are no cues
            if is_name and linked.isdisjoint(before):
                yield link.relation, [sentence.words[i] for i in before]


def _beside_values(model: Model, snippets: list[Snippet]) -> Iterator[tuple[int, list[str]]]:
    """Values are no names, so they are sought as written, in texts about their subject."""
    graph = model.index.graph
    joins = load_language(model.index.spelling.lang).operators.get("and", [])

    def same_clause(words: list[str]) -> list[str]:
        """What stands past an "and" speaks of another fact."""
        return list(takewhile(lambda word: word not in joins, words))

    amounts = [r for r in range(len(graph.schema.relations)) if graph.schema.value_kind(r)]
    facts = graph.triples[np.isin(graph.triples[:, 1], amounts)]
    subjects = facts[:, 0].astype(np.int64)
    for text, title in snippets:
        for node in model.index.named(title):
            first, last = np.searchsorted(subjects, [node, node + 1])
            for _, relation, value in facts[first:last].tolist():
                before, found, after = text.partition(graph.names[value])
                if found and not found.isdecimal():  # a bare number may be there by chance
                    before_words = written_words(_CLAUSE_END.split(before)[-1])[-_BEFORE_VALUE:]
                    after_words = written_words(_CLAUSE_END.split(after)[0])[:_AFTER_VALUE]
                    lead = same_clause(before_words[::-1])[::-1]
                    yield relation, [*lead, "", *same_clause(after_words)]
