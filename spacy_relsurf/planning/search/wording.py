"""The grammar of a question: its operators, adjectives of degree and small words."""

from collections import defaultdict
from typing import NamedTuple

from ...detect.joint.reading import Reading
from ...lang import Degree, load_language
from ...lang.normalize import fold

_LONGEST_OPERATOR = 4
_IN_NAME = "\0"
_SIGNS = {
    "<": "less",
    ">": "more",
    "<=": "at_most",
    "≤": "at_most",
    ">=": "at_least",
    "≥": "at_least",
    "!=": "not",
    "≠": "not",
}


class Operator(NamedTuple):
    start: int
    end: int
    names: frozenset[str]  # keys of the language's `operators`


class Grammar:
    def __init__(self, lang: str) -> None:
        self.language = language = load_language(lang)
        self.operators: dict[str, set[str]] = defaultdict(set)
        for name, phrases in language.operators.items():
            for phrase in phrases:
                self.operators[fold(phrase)].add(name)
        classes = language.syntax | {
            "preposition": language.prepositions,
            "light": language.light_words,
            "article": language.articles,
            "person": language.stands_for.get("person", []),
            "time": language.stands_for.get("date", []),
            "temporal": language.introduces.get("date", []),
            "typed": [word for group in language.stands_for.values() for word in group],
        }
        self.classes = {name: frozenset(map(fold, words)) for name, words in classes.items()}
        self.degrees: dict[str, list[Degree]] = defaultdict(list)
        for degree in language.degrees:
            self.degrees[fold(degree.word)].append(degree)


class Wording:
    """One reading's words. Those inside a name or a value have no grammar."""

    def __init__(self, reading: Reading, grammar: Grammar) -> None:
        self.reading, self.grammar = reading, grammar
        self.words = [fold(token) for token in reading.tokens]
        for part in reading.parts:
            if part.kind in ("name", "unknown", "value"):
                self.words[part.start : part.end] = [_IN_NAME] * (part.end - part.start)
        self.operators = self._find_operators()
        self.used: set[Operator] = set()

    def _find_operators(self) -> list[Operator]:
        found, start = [], 0
        while start < len(self.words):
            ends = range(min(start + _LONGEST_OPERATOR, len(self.words)), start, -1)
            operator = next(filter(None, (self._operator(start, end) for end in ends)), None)
            found += [operator] if operator else []
            start = operator.end if operator else start + 1
        return found

    def _operator(self, start: int, end: int) -> Operator | None:
        words, tokens = self.words, self.reading.tokens
        if not (words[start] and words[end - 1]):
            sign = _SIGNS.get("".join(tokens[start:end]))
            return Operator(start, end, frozenset([sign])) if sign else None
        names = self.grammar.operators.get("".join(words[start:end]))
        if (
            names
            and end > start + 1
            and self.grammar.operators.get(words[start], set()) & {"or", "and"}
        ):
            # "Or under" closes a value, unless it opens the next: "red or under $40".
            values = (part for part in self.reading.parts if part.kind == "value")
            if any(part.start == self.next_word(end) for part in values):
                return None
        return Operator(start, end, frozenset(names)) if names else None

    def is_a(self, position: int, *classes: str) -> bool:
        word = self.words[position] if 0 <= position < len(self.words) else ""
        return any(word in self.grammar.classes.get(name, ()) for name in classes)

    def holds(self, start: int, end: int, *classes: str) -> bool:
        return any(self.is_a(position, *classes) for position in range(start, end))

    def degree_at(self, position: int) -> Degree | None:
        return next(iter(self.grammar.degrees.get(self.words[position], [])), None)

    def next_word(self, position: int) -> int:
        """The first word from here on that is neither punctuation nor an article."""
        while position < len(self.words) and (
            not self.words[position] or self.is_a(position, "article")
        ):
            position += 1
        return position

    def between(self, start: int, end: int, *names: str) -> Operator | None:
        """The last operator of one of these names that lies within the tokens."""
        for operator in reversed(self.operators):
            is_within = start <= operator.start and operator.end <= end
            if is_within and not operator.names.isdisjoint(names):
                return operator
        return None

    def says(self, *names: str) -> bool:
        return self.between(0, len(self.words), *names) is not None

    def take(self, start: int, end: int, *names: str) -> Operator | None:
        """Like `between`, but an operator is handed out only once."""
        operator = self.between(start, end, *names)
        if operator is None or operator in self.used:
            return None
        self.used.add(operator)
        return operator

    def text(self, start: int, end: int) -> str:
        return " ".join(self.reading.tokens[start:end])
