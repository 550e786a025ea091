"""Sentences about one subject, which need no second name: the words for its type and its values."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from ..graph.model import Graph
from ..graph.sources.texts import Snippet
from ..lang.lexical import load_words
from ..names.index import NameIndex
from ..names.quantities import Quantity, QuantityReader
from ..values.days import unpack
from .cues import Cue, divergence
from .pairs import PairFinder, Span
from .phrases import PhraseFinder

_MOST_SNIPPETS, _MOST_VALUES = 12_000, 200
_BEFORE_VALUE, _AFTER_VALUE, _DESCRIPTION = 5, 7, 8  # in tokens
# How far a number may be from the graph's, as a log ratio: the same, rounded, or out of date.
_TOLERANCES = np.array([1e-4, 0.03, 0.7])
_SURPRISE, _LEAST_Z = 6.0, 1.3  # in nats, and in standard deviations
_LEAST_SUBJECTS = 3
_CLAUSE_ENDS = frozenset(".;:!?,")

Numbers = dict[tuple[int, float], set[float]]  # by a fact's row and value


class Passage(NamedTuple):
    words: list[str]
    subjects: dict[int, list[Span]]  # no spans, for one that only the title names


def read_passages(
    snippets: Sequence[Snippet], index: NameIndex, totals: Mapping[str, int]
) -> list[Passage]:
    finder, found = PairFinder(index, index.spelling.lang), []

    def is_name(words: list[str], span: Span, node: int) -> bool:
        first = words[span[0]]
        return totals[first] > totals[first.lower()] or finder.reads_as_name(words, span, node)

    is_subject = np.bincount(index.graph.triples[:, 0], minlength=len(index.graph)) > 0
    for text, title in snippets[:: len(snippets) // _MOST_SNIPPETS + 1]:
        topics = finder.title_nodes(title)
        for words in finder.sentences(text):
            named = {
                node: kept
                for node, spans in finder.mentions(words).items()
                if is_subject[node] and (node in topics or not topics)
                if (kept := [span for span in spans if is_name(words, span, node)])
            }
            if named or topics:
                found.append(Passage(words, {node: [] for node in sorted(topics)} | named))
    return found


def type_nouns(
    passages: list[Passage], index: NameIndex, finder: PhraseFinder
) -> dict[int, dict[str, float]]:
    """By root type, the share of its subjects that each noun is said of, commonest first."""
    said: dict[int, set[str]] = defaultdict(set)
    lemma = load_words(index.spelling.lang).lemma
    for words, subjects in passages:
        for node, spans in subjects.items():
            for span in spans:
                nouns = (word.lower() for word in _describing(words, span, finder))
                said[node].update(map(lemma, filter(finder.is_content, nouns)))
    counts: dict[int, Counter[str]] = defaultdict(Counter)
    sizes = Counter(int(index.graph.node_types[node]) for node in said)
    for node, found in said.items():
        counts[int(index.graph.node_types[node])].update(sorted(found))
    return {
        root: {noun: n / sizes[root] for noun, n in nouns.most_common(20) if n >= _LEAST_SUBJECTS}
        for root, nouns in counts.items()
    }


def _describing(words: list[str], span: Span, finder: PhraseFinder) -> Iterator[str]:
    """As in "Lake X", "X Bay", "the town of X" and "X is a small town"."""
    (start, end), syntax = span, finder.language.syntax
    before, after = ["", "", *words[:start]][-2:], [*words[end : end + 2 + _DESCRIPTION], "", ""]
    yield from (word for word in (before[1], after[0]) if word.istitle())
    yield before[0] if before[1] in syntax.get("of", [])[:1] else before[1]
    if after[0] in syntax.get("copula", []) and after[1] in finder.language.articles:
        is_verb = load_words(finder.lang).is_verb_form
        phrase = takewhile(
            lambda word: word not in finder.fillers and word not in _CLAUSE_ENDS, after[2:]
        )
        yield from [word for word in phrase if word and not is_verb(word)][-1:]


def value_cues(
    passages: list[Passage], index: NameIndex, finder: PhraseFinder, totals: Mapping[str, int]
) -> Iterator[Cue]:
    """Phrases beside which a number is the subject's own value more often than numbers are."""
    graph, reader = index.graph, QuantityReader(index.spelling)
    facts = graph.triples[np.isfinite(graph.values[graph.triples[:, 2]])]
    starts = np.searchsorted(facts[:, 0], np.arange(len(graph) + 1))
    kinds = [graph.schema.value_kind(r) for r in range(len(graph.schema.relations))]
    # By phrase, relation and fact: the numbers that the documents give.
    given: dict[str, dict[int, Numbers]] = defaultdict(lambda: defaultdict(dict))
    everywhere: dict[str | None, list[float]] = defaultdict(list)
    leads: Counter[tuple[str, int]] = Counter()
    for words, subjects in passages:
        own = [row for node in subjects for row in range(starts[node], starts[node + 1])]
        quantities = _quantities(words, reader) if own else []
        inside = {at for quantity in quantities for at in range(quantity.start, quantity.end)}
        masked = ["" if at in inside else word for at, word in enumerate(words)]
        for quantity in quantities:
            number = _scaled(quantity.low, quantity.kind)
            everywhere[quantity.kind].append(number)
            phrases = _beside(masked, quantity, finder)
            for row, (_, relation, node) in zip(own, facts[own].tolist(), strict=True):
                if kinds[relation] == quantity.kind:
                    value = _scaled(graph.values[node], quantity.kind)
                    for phrase, is_lead in phrases:
                        given[phrase][relation].setdefault((row, value), set()).add(number)
                        if abs(number - value) <= _TOLERANCES[-1]:
                            leads[phrase, relation] += 1 if is_lead else -1
    ordered = {kind: np.sort(numbers) for kind, numbers in everywhere.items()}
    columns = {
        relation: np.sort([_scaled(v, kind) for v in _some(graph, facts[facts[:, 1] == relation])])
        for relation, kind in enumerate(kinds)
        if kind
    }
    for phrase, by_relation in given.items():
        tests = [
            (*_tested(numbers, ordered[kinds[relation]]), relation)
            for relation, numbers in by_relation.items()
            if len(numbers) >= _LEAST_SUBJECTS and _follows_subjects(numbers, columns[relation])
        ]
        # Relations of different subjects may share a phrase, but those of one compete for it.
        taken = set()
        for surprise, hits, precision, relation in sorted(tests, reverse=True):
            subject = graph.schema.end_roots[2 * relation]
            if surprise > _SURPRISE and hits >= _LEAST_SUBJECTS and subject not in taken:
                taken.add(subject)
                share = min(len(by_relation[relation]) / max(totals[phrase], 1), 1.0)
                is_after = leads[phrase, relation] < 0
                yield Cue(phrase, relation, hits, precision, share, is_after=is_after)


def _quantities(words: list[str], reader: QuantityReader) -> list[Quantity]:
    """One reading of each, so that a year is no amount."""
    if not any(word[0].isdecimal() for word in words):
        return []
    found = {q.start: q for q in reversed(reader(words, reader.spelling.words(words)))}
    return [quantity for quantity in found.values() if math.isfinite(quantity.low)]


def _scaled(value: float, kind: str) -> float:
    """So that a step is a ratio. Dates go by their year, and are right or wrong."""
    return unpack(value)[0] if kind == "date" else math.asinh(value)


def _some(graph: Graph, facts: np.ndarray) -> list[float]:
    return graph.values[facts[:: len(facts) // _MOST_VALUES + 1, 2]].tolist()


def _follows_subjects(numbers: Numbers, column: np.ndarray) -> bool:
    """Whether the numbers are nearer their own subject's value than those of other subjects."""
    ranks = []
    for (_, value), said in list(numbers.items())[:_MOST_VALUES]:
        gaps = abs(np.append(column, value)[:, None] - list(said)).min(axis=1)
        ranks.append((np.sign(gaps[:-1] - gaps[-1])).mean())  # by chance, even over -1 to 1
    return bool(np.mean(ranks) * math.sqrt(3 * len(ranks)) > _LEAST_Z)


def _tested(numbers: Numbers, everywhere: np.ndarray) -> tuple[float, int, float]:
    """At the most telling tolerance: the surprise, the facts that fit, and the precision."""
    values = np.array([value for _, value in numbers])[:, None]
    gaps = np.array([min(abs(n - value) for n in said) for (_, value), said in numbers.items()])
    hits = (gaps[:, None] <= _TOLERANCES).sum(axis=0)
    within = np.searchsorted(everywhere, values + _TOLERANCES, side="right")
    within -= np.searchsorted(everywhere, values - _TOLERANCES)
    tries = np.array([len(said) for said in numbers.values()])[:, None]
    chance = 1 - ((1 - (within + 1) / (len(everywhere) + 2)) ** tries).mean(axis=0)
    rate = np.maximum(hits / len(numbers), chance)
    surprise = len(numbers) * (divergence(rate, chance) + divergence(1 - rate, 1 - chance))
    best = surprise.argmax()
    precision = (hits[best] / (len(numbers) + 1) - chance[best]) / (1 - chance[best] + 1e-9)
    return float(surprise[best]), int(hits[best]), max(float(precision), 0.0)


def _beside(words: list[str], quantity: Quantity, finder: PhraseFinder) -> list[tuple[str, bool]]:
    """The phrases of its clause, and whether each comes first. Past "and" is another fact."""

    def reach(places: range) -> int:
        ends = _CLAUSE_ENDS.union(finder.joins)
        return len(list(takewhile(lambda at: words[at] not in ends, places)))

    start, end = quantity.start, quantity.end
    first = start - reach(range(start - 1, max(start - _BEFORE_VALUE, 0) - 1, -1))
    last = end + reach(range(end, min(end + _AFTER_VALUE, len(words))))
    last = end if quantity.kind == "date" else last  # what follows a date is no unit
    found = [*finder.phrases(words, first, start), *finder.phrases(words, end, last)]
    return [(phrase.text, phrase.start < start) for phrase in found]
