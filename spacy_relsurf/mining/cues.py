"""Phrases that single out a relation, from the sentences that join a linked pair.

Such a sentence is a labelled example: with its entities masked, the words left are those of a
question about the relation. A phrase is given its relation on half of the entity pairs, and is
scored on the other half.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..graph.model import Graph
from ..lang.lexical import load_words
from .pairs import IN_TITLE, Link, LinkedSentence
from .phrases import Phrase, PhraseFinder

_BEFORE, _AFTER = 12, 5  # how many tokens from an object its phrase may be
_NEAR = 8  # the most tokens between a pair whose word order counts
_LEAST_PAIRS = 3
_EVEN, _ONE_WAY = 0.5, 0.75


class Cue(NamedTuple):
    phrase: str  # in its commonest form
    relation: int
    pairs: int  # how many of the relation's entity pairs it stands beside
    precision: float  # on held-out pairs: 0 is chance, and 1 is always
    share: float  # of all its uses in the documents, those beside the relation
    preposition: str = ""  # the one that usually follows
    subject_acts: bool | None = None  # "A taught B"; None where the documents do not show
    is_after: bool = False  # it follows a value, as a unit does

    @property
    def support(self) -> float:
        return self.pairs * self.precision * self.share**0.25


@dataclass
class _Uses:
    relations: dict[tuple[int, int], set[int]] = field(default_factory=lambda: defaultdict(set))
    forms: dict[int, Counter[tuple[str, str]]] = field(default_factory=lambda: defaultdict(Counter))
    orders: dict[int, dict[int, bool]] = field(default_factory=lambda: defaultdict(dict))


def find_cues(
    sentences: Iterable[LinkedSentence],
    graph: Graph,
    finder: PhraseFinder,
    totals: Mapping[str, int],
) -> Iterator[Cue]:
    """`totals` counts each phrase in all the documents."""
    words, count = load_words(finder.lang), len(graph.schema.relations)
    uses: dict[str, _Uses] = defaultdict(_Uses)
    everything = _Uses()
    for sentence in sentences:
        ends = graph.triples[list(sentence.rows), ::2].tolist()
        seen: set[tuple[Phrase, int]] = set()
        firsts: dict[str, tuple[int, int]] = {}  # a list of many names is one example
        for link, row, nodes in zip(sentence.links, sentence.rows, ends, strict=True):
            pair = (min(nodes), max(nodes))
            everything.relations[pair].add(link.relation)
            for phrase in _beside(sentence, link, finder):
                use = uses[words.lemma(phrase.text) if " " not in phrase.text else phrase.text]
                following = "".join(sentence.words[phrase.end : phrase.end + 1])
                use.relations[firsts.setdefault(phrase.text, pair)].add(link.relation)
                if (phrase, link.relation) not in seen:
                    seen.add((phrase, link.relation))
                    use.forms[link.relation][phrase.text, following] += 1
                if (acts := _subject_acts(sentence, link, phrase, finder)) is not None:
                    use.orders[link.relation][row] = acts
    chance = _labels(everything, count).mean(axis=0) if everything.relations else np.zeros(count)
    chance = chance.clip(1e-9, _EVEN)  # where documents speak of one relation, its words still tell
    for use in uses.values():
        if len(use.relations) >= _LEAST_PAIRS:
            yield from _judged(use, chance, totals, finder)


def _beside(sentence: LinkedSentence, link: Link, finder: PhraseFinder) -> list[Phrase]:
    """The phrase before the object, and the one after it if the subject is still to come."""
    words, at = sentence.words, link.object
    is_masked = {end for link in sentence.links for end in link[::2]}.__contains__
    first = max(at - _BEFORE, link.subject + 1 if link.subject < at else 0, 0)
    found = finder.nearest(words, range(at - 1, first - 1, -1), is_masked)
    if words[at].islower() and any(phrase.end == at for phrase in found):
        found = []  # a category's adjectives are no cues
    if link.subject > at:
        found += finder.nearest(words, range(at + 1, min(at + _AFTER, link.subject)), is_masked)
    return [phrase for phrase in found if not any(map(is_masked, range(*phrase[1:])))]


def _subject_acts(
    sentence: LinkedSentence, link: Link, phrase: Phrase, finder: PhraseFinder
) -> bool | None:
    """Whoever comes first acts, or is the noun; but not in "A's teacher B" or "A taught by B"."""
    words, syntax = sentence.words, finder.language.syntax
    first, last = sorted(link[::2])
    if last - max(first, phrase.start * (first == IN_TITLE)) > _NEAR or phrase.start < first:
        return None
    is_passive = not set(words[phrase.end : last]).isdisjoint(syntax.get("agent", []))
    is_owned = phrase.start > 0 and words[phrase.start - 1].lower() in syntax.get("owning", [])
    return (first == link.subject) != (is_passive or is_owned) if phrase.start < last else None


def _labels(use: _Uses, count: int) -> np.ndarray:
    labels = np.zeros((len(use.relations), count), bool)
    for row, pair in zip(labels, sorted(use.relations), strict=True):
        row[list(use.relations[pair])] = True
    return labels


def divergence(rate: np.ndarray, chance: np.ndarray) -> np.ndarray:
    """Each term of the Kullback-Leibler divergence. A rate of 0 adds nothing."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(rate > 0, rate * np.log(rate / chance), 0.0)


def _likeliest(labels: np.ndarray, chance: np.ndarray) -> int:
    """Of two relations that hold for the same pairs, the rarer explains the phrase better."""
    return int(divergence(labels.mean(axis=0), chance).argmax())


def _judged(
    use: _Uses, chance: np.ndarray, totals: Mapping[str, int], finder: PhraseFinder
) -> Iterator[Cue]:
    labels = _labels(use, len(chance))
    relation, halves = _likeliest(labels, chance), (labels[::2], labels[1::2])
    right = sum(
        held_out[:, relation].sum()
        for seen, held_out in (halves, halves[::-1])
        if _likeliest(seen, chance) == relation
    )
    # One made-up miss keeps three pairs of three from counting as certainty.
    rate, base = right / (len(labels) + 1), chance[relation]
    if rate > base:
        forms = use.forms[relation]
        [((phrase, following), _)] = forms.most_common(1)
        share = forms.total() / max(sum(totals[text] for text in {text for text, _ in forms}), 1)
        orders = list(use.orders[relation].values())
        acting = np.mean(orders) if len(orders) >= _LEAST_PAIRS else 0.5
        yield Cue(
            phrase,
            relation,
            int(labels[:, relation].sum()),
            float((rate - base) / (1 - base)),
            min(share, 1.0),
            following if following in finder.language.prepositions else "",
            bool(acting > 0.5) if max(acting, 1 - acting) >= _ONE_WAY else None,
        )
