"""Finding the sentences that hold a linked pair of entities (the paper's 5.1)."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import spacy
from spacy.language import Language
from spacy.pipeline import Sentencizer

from ..graph.sources.texts import Snippet
from ..lang.normalize import without_bracket
from ..lang.tokenizing import guarded
from ..names.index import NameIndex, NameMatch
from ..storage import State
from .runner import Runner, digest

SNIPPETS_PER_SHARD = 500
# Longer runs are lists or tables, which parse slowly and badly.
MAX_SENTENCE_WORDS = 150
# The position of a subject that only the snippet's title names.
IN_TITLE = -1
# What the parser reads in place of a name: it would take "Gone with the Wind" for a clause, and
# a tag such as "$owner" for a price.
STAND_IN = "Morgan"

Span = tuple[int, int]
Fact = tuple[Span | None, int, Span]


class Link(NamedTuple):
    """A triple of the graph, by the positions of its two entities in a sentence."""

    subject: int
    relation: int
    object: int


class LinkedSentence(NamedTuple):
    words: list[str]  # one for each linked entity, however long its name
    links: list[Link]
    rows: Sequence[int] = ()  # for each link, its place in the graph's triples


def find_pairs(
    snippets: Sequence[Snippet],
    lang: str,
    get_index: Callable[[], NameIndex],
    index_key: str,
    runner: Runner,
) -> list[list[LinkedSentence]]:
    """The sentences with a linked pair, in shards. `index_key` stands for the index's inputs."""
    shards = [
        snippets[start : start + SNIPPETS_PER_SHARD]
        for start in range(0, len(snippets), SNIPPETS_PER_SHARD)
    ]
    found = runner.map(
        "pairs", lambda: PairFinder(get_index(), lang), shards, digest(index_key, lang)
    )
    return [
        [
            LinkedSentence(words, [Link(*link) for link in links], rows)
            for words, links, rows in shard["sentences"]
        ]
        for shard in found
    ]


class PairFinder:
    def __init__(self, index: NameIndex, lang: str) -> None:
        self.index = index
        self.lang = lang

    def __call__(self, snippets: Sequence[Snippet]) -> State:
        sentences = []
        for snippet in snippets:
            topics = self.title_nodes(snippet.title)
            for words in self.sentences(snippet.text):
                if linked := self._link(words, topics):
                    sentences.append(linked)
        return {"sentences": sentences}

    @cached_property
    def _nlp(self) -> Language:
        nlp = guarded(spacy.blank(self.lang))
        nlp.max_length = 2**30  # that limit is for parsers
        return nlp

    @cached_property
    def _first_triples(self) -> np.ndarray:
        graph = self.index.graph
        return np.searchsorted(graph.triples[:, 0], np.arange(len(graph) + 1))

    def sentences(self, text: str) -> Iterator[list[str]]:
        for paragraph in text.split("\n\n"):
            for sentence in Sentencizer()(self._nlp.make_doc(paragraph)).sents:
                words = [token.text for token in sentence if not token.is_space]
                if len(words) <= MAX_SENTENCE_WORDS:
                    yield words

    def title_nodes(self, title: str) -> set[int]:
        """The nodes of that name, or the very one if the title has its namesake's bracket."""
        nodes = set(self.index.named(without_bracket(title)))
        return {node for node in nodes if self.index.graph.names[node] == title} or nodes

    def mentions(self, words: list[str]) -> dict[int, list[Span]]:
        """By node, the spans that spell its name."""
        spans_of: dict[int, list[Span]] = {}
        for match in _outside_longer_names(self.index.find(words), words):
            for node in match.nodes:
                spans_of.setdefault(node, []).append((match.start, match.end))
        return spans_of

    def _link(self, words: list[str], topics: set[int]) -> LinkedSentence | None:
        rows = dict(self._facts(words, self.mentions(words), topics))
        facts = list(rows)
        chosen = _longest_first({span for s, _, o in facts for span in (s, o) if span})
        facts = [(s, r, o) for s, r, o in facts if o in chosen and (s is None or s in chosen)]
        # The title stands in only for a subject that the sentence leaves unnamed.
        named = {(r, o) for s, r, o in facts if s}
        facts = [(s, r, o) for s, r, o in facts if s or (r, o) not in named]
        return _collapse(words, {fact: rows[fact] for fact in facts}) if facts else None

    def _facts(
        self, words: list[str], spans_of: dict[int, list[Span]], topics: set[int]
    ) -> Iterator[tuple[Fact, int]]:
        """Triples with their rows: the object in the sentence, the subject in it or the title."""
        # An object that the title accounts for is no sign that some other word is a name.
        explained: set[int] = set()
        for subject in [*topics, *(spans_of.keys() - topics)]:
            first, last = self._first_triples[subject : subject + 2]
            if first == last:
                continue
            spans = spans_of.get(subject, [])
            places: list[Span | None] = [None, *spans]
            if subject not in topics:
                places = [span for span in spans if self.reads_as_name(words, span, subject)]
            if not places:
                continue
            triples = self.index.graph.triples[first:last].tolist()
            for row, (_, relation, node) in enumerate(triples, int(first)):
                if node not in spans_of or (node in explained and subject not in topics):
                    continue
                if subject in topics:
                    explained.add(node)
                for target in spans_of[node]:
                    if target not in spans:
                        yield from (((place, relation, target), row) for place in places)

    def reads_as_name(self, words: list[str], span: Span, node: int) -> bool:
        """False for ordinary words and numbers that happen to spell the node's name."""
        start, end = span
        if _has_capitals(words[max(start, 1) : end]):
            return True
        lost_capitals = _has_capitals([self.index.graph.names[node]]) and _has_capitals(words)
        if start and lost_capitals:
            return False
        return not all(
            word.isdigit() or self.index.is_common_word(word) for word in words[start:end]
        )


def _has_capitals(words: list[str]) -> bool:
    return any(word != word.lower() for word in words)


def _outside_longer_names(matches: list[NameMatch], words: list[str]) -> list[NameMatch]:
    """Drop the names that are only part of another capitalised name, linked or not."""
    inner = {
        (start, end)
        for match in matches
        if words[match.start].istitle() and words[match.end - 1].istitle() and match.start > 0
        for start in range(match.start, match.end)
        for end in range(start + 1, match.end + 1)
        if end - start < match.end - match.start
    }
    return [match for match in matches if (match.start, match.end) not in inner]


def _longest_first(spans: set[Span]) -> set[Span]:
    chosen, taken = set(), set[int]()
    for start, end in sorted(spans, key=lambda span: (span[0] - span[1], span)):
        if taken.isdisjoint(range(start, end)):
            chosen.add((start, end))
            taken.update(range(start, end))
    return chosen


def _collapse(words: list[str], facts: dict[Fact, int]) -> LinkedSentence:
    """Shorten each linked name to one word, which also makes parsing quicker."""
    short: list[str] = []
    positions: dict[Span | None, int] = {None: IN_TITLE}
    done = 0
    for start, end in sorted({span for s, _, o in facts for span in (s, o) if span}):
        short += words[done:start]
        positions[start, end] = len(short)
        name, done = words[start:end], end
        is_proper = len(name) > 1 and _has_capitals(name)
        short.append(STAND_IN if is_proper and not name[-1].isdigit() else name[-1])
    rows = {Link(positions[s], r, positions[o]): row for (s, r, o), row in facts.items()}
    links = sorted(rows)
    return LinkedSentence(short + words[done:], links, [rows[link] for link in links])
