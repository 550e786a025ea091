"""Which words of a question say each value of its gold SQL."""

import re
from collections.abc import Sequence

from rapidfuzz import fuzz

from spacy_relsurf.lang.encoder import Encoder
from spacy_relsurf.lang.normalize import fold
from spacy_relsurf.planning.features import Features
from spacy_relsurf.planning.words import Question
from spacy_relsurf.query.algebra import Value

from .sql_conversion import MASK

Span = tuple[int, int]
UNSAID = (-1, -1)


class Alignment:
    """`goal` is SQL that may hold the values that SParC masks."""

    def __init__(
        self, question: Question, features: Features, encoder: Encoder, goal: str = ""
    ) -> None:
        self.question, self.features, self.encoder, self.goal = question, features, encoder, goal
        self.used: set[Span] = set()

    def __call__(self, value: Value, column: int | None) -> Span:
        spans = self._masked(column) if value.value == MASK else self._saying(str(value.value))
        span = next((span for span in spans if span not in self.used), [*spans, UNSAID][0])
        self.used.add(span)
        return span

    def limit(self, limit: int) -> int:
        wanted = re.search(r"limit\s+(\d+)", self.goal, re.IGNORECASE)
        return int(wanted[1]) if wanted and self._number(float(wanted[1])) else limit

    def _saying(self, text: str) -> list[Span]:
        words, key = self.question.words, fold(text)
        spans = {
            (first, last): "".join(word.key for word in words[first : last + 1])
            for first in range(len(words))
            for last in range(first, min(first + len(text.split()) * 3 + 8, len(words)))
            if words[first].key and words[last].key and words[first].turn == words[last].turn
        }
        if exact := [span for span, said in spans.items() if said == key]:
            return sorted(exact, key=lambda span: self.question.text(*span) != text)
        if re.fullmatch(r"-?\d+(\.\d+)?", text):
            return self._number(abs(float(text)))
        best = max(spans, key=lambda span: fuzz.ratio(spans[span], key))
        if fuzz.ratio(spans[best], key) >= 72:
            return [best]
        vector = self.encoder.word_vector(text.lower())
        likeness = [
            self.encoder.word_vector(word.text.lower()) @ vector
            + 0.3 * (len(word.key) > 3 and word.key.startswith(key))
            for word in words
        ]
        position = likeness.index(max(likeness))
        return [(position, position)] if likeness[position] > 0.55 else []

    def _number(self, number: float) -> list[Span]:
        return [span for span in self._numbers() if self.features.numbers[span[0]] == number]

    def _numbers(self) -> list[Span]:
        spans: list[Span] = []
        for i, number in enumerate(self.features.numbers):
            if i and number == self.features.numbers[i - 1]:
                spans[-1] = (spans[-1][0], i)
            elif number == number:
                spans.append((i, i))
        return spans

    def _masked(self, column: int | None) -> Sequence[Span]:
        words = self.question.words
        cells = [match for match in self.features.matches if match.item == column]
        cells.sort(key=lambda match: (words[match.first].turn, match.first - match.last))
        if column is None or self.features.clues[:, column, 3].max() == 0:  # it has no texts
            return [span for span in self._numbers() if words[span[0]].key != "one" or not column]
        quoted = re.findall(r"""["']%?([^"']+?)%?["']""", self.goal)
        return [match[:2] for match in cells] or [s for q in quoted for s in self._saying(q)]
