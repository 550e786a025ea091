"""A question, with the turns before it, as the words that the planner points at."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ..lang.normalize import fold

_WORD = re.compile(r"\d+(?:[.,:/]\d+)*[^\W_]*|[^\W_](?:[^\W_]|[\u0300-\u036f])*|\S")


class Word(NamedTuple):
    text: str
    key: str  # empty for punctuation
    turn: int  # 0 is the question, 1 the turn before it
    start: int
    end: int


class Question:
    """What `silenced` matches is blanked out, unless nothing would be left."""

    def __init__(
        self, text: str, earlier: Sequence[str] = (), silenced: re.Pattern[str] | None = None
    ) -> None:
        self.said = self.turns = [text, *reversed(earlier)]
        if silenced:
            blanked = (silenced.sub(lambda found: " " * len(found[0]), said) for said in self.said)
            self.turns = [
                new if fold(new) else old for new, old in zip(blanked, self.said, strict=True)
            ]
        self.words = [
            Word(match[0], fold(match[0]), turn, *match.span())
            for turn, said in enumerate(self.turns)
            for match in _WORD.finditer(said)
        ]
        # The words that the relation detector takes for grammar, or for a relation or a type.
        self.explained: set[int] = set()

    def text(self, first: int, last: int) -> str:
        start, end = self.words[first], self.words[last]
        return self.turns[start.turn][start.start : end.end]

    def covering(self, turn: int, start: int, end: int) -> list[int]:
        """The words of a turn that overlap those characters."""
        words = enumerate(self.words)
        return [i for i, w in words if w.turn == turn and w.start < end and start < w.end]


def stem(key: str) -> str:
    """Enough to match a plural with its singular. The encoder knows the other forms."""
    if len(key) < 4 or not key.isalpha():
        return key
    return re.sub(r"(?<=..)(?:ies|ie|es|(?<!s)s|e|y)$", "", key)
