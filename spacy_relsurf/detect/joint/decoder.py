"""Turns tokens into the compiled decoder's input, and runs it."""

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc

from ...lang.normalize import fold
from ...names.index import NameIndex
from ...names.quantities import Quantity, QuantityReader
from .kernel import Kernel, Speller
from .priors import role_types
from .tables import CONTINUED, MAX_WORDS, NUMBER_END, TOKEN_END, VALUE, Tables

# A value, or a third party's evidence: first token, stop, kind, role, gain.
Extra = tuple[int, int, int, int, float]

_MAX_CACHED_NUMBERS = 10_000
_NUMBER_END = ord(NUMBER_END)  # `in` finds an int in bytes sooner than it finds bytes
_SURE_VALUE, _BARE_NUMBER, _BOUNDED = 6.0, 1.0, 4.5
_BOUND_OPERATORS = ("more", "less", "at_least", "at_most", "than", "between")
_LARGE_AMOUNT = 10_000
_BARE_KINDS = {"money": 1.0, "number": 0.7, "duration": 0.0}  # which is said with no unit


# A question of at most MAX_WORDS tokens, and the spans found in it outside the kernel.
Encoded = tuple[bytes, Sequence[Extra]]


class Decoded(NamedTuple):
    spans: np.ndarray
    weights: np.ndarray
    scores: np.ndarray

    def by_label(self, labels: int) -> np.ndarray:
        """For each question and label, its share of the readings' probability."""
        shares = np.zeros((len(self.scores), labels), dtype=np.float32)
        shares[self.weights[:, 0].astype(int), self.weights[:, 1].astype(int)] = self.weights[:, 3]
        return shares


class Decoder:
    def __init__(self, tables: Tables, index: NameIndex) -> None:
        self.tables, self.spelling, self._kernel = tables, index.spelling, Kernel(tables)
        self.quantities = QuantityReader(index.spelling)
        schema = index.graph.schema
        self.role_types = role_types(schema)
        kinds = [schema.value_kind(number) for number in range(len(schema.relations))]
        self._valued = [(relation, kind) for relation, kind in enumerate(kinds) if kind]
        operators = self.quantities.language.operators
        bounds = (phrase for name in _BOUND_OPERATORS for phrase in operators.get(name, []))
        self._bounds = {fold(phrase.split()[-1]) for phrase in bounds}
        self._speller = Speller(partial(_spell, self.quantities))
        self._lone_values: dict[tuple[str, ...], Sequence[Extra]] = {}

    def __call__(self, questions: list[Encoded], readings: int = 1) -> Decoded:
        return Decoded(*self._kernel.decode(questions, readings))

    def encode_doc(self, doc: Doc) -> list[Encoded]:
        """A window for each MAX_WORDS tokens. Most Docs are short and hold no number."""
        if (text := self._speller(doc)) is not None:
            if _NUMBER_END not in text:
                return [(text, ())]
            if (extras := self._lone_value(doc, text)) is not None:
                return [(text, extras)]
        tokens = [token.text for token in doc]
        return [self.encode(tokens[i : i + MAX_WORDS]) for i in range(0, len(tokens), MAX_WORDS)]

    def _lone_value(self, doc: Doc, text: bytes) -> list[Extra] | None:
        """Where a Doc's only number is one token, just a sign or a bound beside it can matter."""
        before, _, after = text.partition(NUMBER_END)
        if _NUMBER_END in after or not self.quantities.units.isdisjoint(after.decode().split()[:1]):
            return None
        at = before.count(TOKEN_END)
        start = max(at - 1, 0)
        tokens = [doc[i].text for i in range(start, min(at + 2, len(doc)))]
        for i, word in enumerate(map(self.spelling.word, tokens)):
            if word and start + i != at and word not in self._bounds:
                tokens[i] = "?"
        if (values := self._lone_values.get(key := tuple(tokens))) is None:
            if len(self._lone_values) > _MAX_CACHED_NUMBERS:
                self._lone_values.clear()
            values = self._lone_values[key] = self.encode(tokens)[1]
        return [(start + a, start + b, kind, role, gain) for a, b, kind, role, gain in values]

    def encode(self, tokens: Sequence[str]) -> Encoded:
        tokens = tokens[:MAX_WORDS]
        words = self.spelling.words(tokens)
        text = b"".join(
            [
                CONTINUED if not word and token.isalpha() else word.encode() + TOKEN_END
                for word, token in zip(words, tokens, strict=True)
            ]
        )
        extras = []
        for quantity in self.quantities(tokens, words):
            start, end = quantity[:2]
            # After "under" or "than", even a bare number is surely some relation's value.
            is_bounded = quantity.kind == "number" and start and words[start - 1] in self._bounds
            extras += [
                (start, end, VALUE, relation, gain + _BOUNDED * is_bounded)
                for relation, kind in self._valued
                if (gain := value_gain(quantity, kind))
            ]
        return text, extras


def _spell(quantities: QuantityReader, token: str) -> bytes:
    word = quantities.spelling.spelled(token)
    return word.encode() + (NUMBER_END if quantities.may_hold_one(word) else TOKEN_END)


def value_gain(quantity: Quantity, kind: str) -> float:
    """How well a quantity suits values of a kind; 0 if it can't be one."""
    if quantity.kind == kind != "number":
        return (
            _SURE_VALUE if math.isfinite(quantity.low) or quantity.end > quantity.start + 1 else 0.1
        )
    if kind == "date" or quantity.kind == "date":
        return 0.0
    if quantity.kind == "number":
        return _BARE_NUMBER + (quantity.low >= _LARGE_AMOUNT) + _BARE_KINDS[kind]
    return _SURE_VALUE / 2 if kind == "number" else 0.0
