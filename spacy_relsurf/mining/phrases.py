"""The content words that a sentence offers for something in it, once that thing is masked."""

from collections.abc import Callable, Collection, Iterator
from itertools import pairwise
from typing import NamedTuple

from ..lang import load_language

_LONGEST_RUN = 3


class Phrase(NamedTuple):
    text: str
    start: int
    end: int


class PhraseFinder:
    def __init__(self, lang: str, fillers: Collection[str]) -> None:
        self.lang, self.language, self.fillers = lang, load_language(lang), fillers
        self.joins = self.language.operators.get("and", [])

    def is_content(self, word: str) -> bool:
        return word.isalpha() and word.islower() and word not in self.fillers

    def phrases(self, words: list[str], start: int, end: int) -> Iterator[Phrase]:
        """The content words in that range, and pairs of them."""
        content = [i for i in range(start, end) if self.is_content(words[i])]
        yield from (Phrase(words[i], i, i + 1) for i in content)
        for i, j in pairwise(content):
            if j == i + 1:
                yield Phrase(f"{words[i]} {words[j]}", i, j + 1)

    def nearest(
        self, words: list[str], places: range, is_masked: Callable[[int], bool]
    ) -> list[Phrase]:
        """Those of the first run of content words at the places: "written and edited"."""
        run: list[int] = []
        for at in places:
            if self.is_content(words[at]) and not is_masked(at):
                run.append(at)
            elif run and words[at] not in self.joins:
                break
            if len(run) == _LONGEST_RUN:
                break
        if not run:
            return []
        first, last = min(run), max(run)
        found = list(self.phrases(words, first, last + 1))
        if len(run) == last - first + 1 == _LONGEST_RUN:  # "main entrance" of "main west entrance"
            found.remove(Phrase(f"{words[first]} {words[first + 1]}", first, last))
            found.append(Phrase(f"{words[first]} {words[last]}", first, last + 1))
        return found
