"""The mined sentences, and plain counts of the words around their entities."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ..graph.schema import OBJECT, SUBJECT
from .pairs import IN_TITLE, Link
from .trees import NO_HEAD, path_between, path_to_root

# Dependents that say what their head is: "the poet X", "X, a poet".
_DESCRIBING = {"amod", "appos", "compound", "flat", "nmod"}


class Sentence(NamedTuple):
    """A linked sentence with its collapsed tree."""

    words: list[str]
    links: list[Link]
    heads: list[int]
    labels: list[str]

    def ends(self) -> dict[int, list[int]]:
        """For the position of each linked entity, the ends at which it stands."""
        found: dict[int, set[int]] = {}
        for link in self.links:
            found.setdefault(link.object, set()).add(2 * link.relation + OBJECT)
            if link.subject != IN_TITLE:
                found.setdefault(link.subject, set()).add(2 * link.relation + SUBJECT)
        return {position: sorted(ends) for position, ends in found.items()}

    def plain_words(self) -> dict[int, str]:
        """By position and in lower case, the words that are neither entities nor punctuation."""
        entities = self.ends()
        return {
            position: word.lower()
            for position, word in enumerate(self.words)
            if position not in entities and any(map(str.isalnum, word))
        }

    def path(self, link: Link) -> list[int]:
        """The positions from the subject to the object; from the root if the title names it."""
        if link.subject == IN_TITLE:
            return path_to_root(self.heads, link.object)[::-1]
        return path_between(self.heads, link.subject, link.object)

    def cues(self) -> Iterator[tuple[int, int]]:
        """(position, end) for the words next to an entity in the tree, or on a pair's path."""
        ends = self.ends()
        for position, head in enumerate(self.heads):
            if head != NO_HEAD:
                yield from ((head, end) for end in ends.get(position, ()))
                if self.labels[position] in _DESCRIBING:
                    yield from ((position, end) for end in ends.get(head, ()))
        for link in self.links:
            yield from ((position, 2 * link.relation + OBJECT) for position in self.path(link))


@dataclass(frozen=True, eq=False)
class Corpus:
    sentences: list[Sentence]
    key: str = ""  # stands for the sentences in cache keys

    @cached_property
    def word_counts(self) -> dict[str, int]:
        """How many sentences hold each lower-case word, outside their linked names."""
        return dict(
            Counter(
                word
                for sentence in self.sentences
                for word in dict.fromkeys(sentence.plain_words().values())
            )
        )

    @cached_property
    def cue_counts(self) -> dict[str, dict[int, int]]:
        """For each lower-case word and end, in how many sentences the word is a cue of the end."""
        counts: Counter[tuple[str, int]] = Counter()
        for sentence in self.sentences:
            words = sentence.plain_words()
            counts.update({(words[at], end) for at, end in sentence.cues() if at in words})
        table: dict[str, dict[int, int]] = {}
        for (word, end), count in sorted(counts.items()):
            table.setdefault(word, {})[end] = count
        return table

    @cached_property
    def ordinary_words(self) -> set[str]:
        """Words that are usually in lower case inside a sentence, unlike names and numbers."""
        balance: Counter[str] = Counter()
        for sentence in self.sentences:
            for position, word in sentence.plain_words().items():
                if position and word.isalpha():
                    balance[word] += 1 if sentence.words[position] == word else -1
        return {word for word, lead in balance.items() if lead > 0}
