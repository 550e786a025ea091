"""Quicker functions for the attributes that spaCy works out for each word that is new to it.

Names are mostly such words, and their attributes take as long as the rest of tokenising. Only
spaCy's own defaults are replaced, and each by a function with the same results.
"""

from collections.abc import Callable
from operator import itemgetter
from types import FunctionType

from spacy.lang import lex_attrs
from spacy.vocab import Vocab

_QUICKER: dict[Callable, Callable] = {
    lex_attrs.lower: str.lower,
    lex_attrs.prefix: itemgetter(0),
    lex_attrs.suffix: itemgetter(slice(-3, None)),
    lex_attrs.is_alpha: str.isalpha,
    lex_attrs.is_ascii: str.isascii,
    lex_attrs.is_digit: str.isdigit,
    lex_attrs.is_lower: str.islower,
    lex_attrs.is_space: str.isspace,
    lex_attrs.is_title: str.istitle,
    lex_attrs.is_upper: str.isupper,
    # Lambdas are pickled by value, so a pickled Doc still opens without this package.
    lex_attrs.like_email: lambda text: "@" in text and lex_attrs.like_email(text),
    lex_attrs.like_url: lambda text: not text.isalpha() and lex_attrs.like_url(text),
    lex_attrs.word_shape: lambda text: (
        "xxxx"[: len(text)]
        if text.isalpha() and text.islower() and text.isascii() and len(text) < 100
        else lex_attrs.word_shape(text)
    ),
}


def quicken(vocab: Vocab) -> None:
    getters = vocab.lex_attr_getters or {}  # type: ignore[attr-defined]
    for attribute, getter in getters.items():
        if isinstance(getter, FunctionType):
            getters[attribute] = _QUICKER.get(getter, getter)
