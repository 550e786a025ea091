"""Tokenising any text in linear time.

spaCy's tokenizer strips one prefix or suffix at a time, and searches the rest again for the next.
On a long run with no space, such as 20,000 "!", that takes minutes.
"""

import re
from functools import partial

from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc

from ..errors import RelsurfError
from .lexemes import quicken

_LONG_RUN = re.compile(r"(?<!\S)(\S{80,})( ?)")
_LONGEST_TOKEN = 200  # a word's attributes, such as `like_url`, are no quicker
_SURROGATE = re.compile("[\ud800-\udfff]")


def _make_doc(nlp: Language, text: str) -> Doc:
    if not text.isascii() and (found := _SURROGATE.search(text)):
        raise RelsurfError(
            f"The text is not valid Unicode: character {found.start() + 1} is half of a "
            "surrogate pair. Decode it as UTF-8."
        )
    is_cut = len(text) <= nlp.max_length and _LONG_RUN.search(text)
    if not (is_cut and isinstance(nlp.tokenizer, Tokenizer)):
        return type(nlp).make_doc(nlp, text)
    *parts, last = _LONG_RUN.split(text)
    docs = []
    for before, run, space in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        words = [run[i : i + _LONGEST_TOKEN] for i in range(0, len(run), _LONGEST_TOKEN)]
        spaces = [False] * (len(words) - 1) + [bool(space)]
        docs += [nlp.tokenizer(before), Doc(nlp.vocab, words, spaces)]
    docs.append(nlp.tokenizer(last))
    return Doc.from_docs(docs, ensure_whitespace=False, attrs=["ORTH", "NORM", "SPACY"])


def with_plain_words_whole(nlp: Language) -> Language:
    """The same tokens, sooner: no English rule splits a word of plain letters, so none is tried.

    It is for a pipeline of our own making, whose tokenizer has spaCy's default rules.
    """
    if nlp.lang == "en" and isinstance(nlp.tokenizer, Tokenizer):
        nlp.tokenizer.token_match = re.compile("[A-Za-z][a-z]*$").match
    return nlp


def guarded(nlp: Language) -> Language:
    """The same pipeline, in which a long run with no space is not split at its punctuation.

    The tokenizer is left as it is, since loading a pipeline replaces its settings.
    """
    if "make_doc" not in vars(nlp):
        nlp.make_doc = partial(_make_doc, nlp)  # type: ignore[method-assign]
        quicken(nlp.vocab)
    return nlp
