"""One spelling for words that differ only in case, accents or punctuation."""

import re
import unicodedata

# Letters that Unicode does not decompose into a plain letter and an accent.
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "æ": "ae", "œ": "oe", "ı": "i"}
)
_ACCENTS = re.compile("[\u0300-\u036f]")
_UNSPOKEN = re.compile(r"[^\w.&]|_|(?<!\d)\.|\.(?!\d)")
_WORD = re.compile(r"&|[^\W_]+(?:(?:['’\u0300-\u036f]+|(?<=\d)[.,](?=\d))[^\W_]*)*")
_BRACKET = re.compile(r"(?<=\S) \([^()]*\)$")


def fold(text: str) -> str:
    """Lower-case letters and digits alone, but for "&" and a decimal point."""
    if text.isascii():
        text = text.lower()
        if text.isalnum():
            return text
    else:
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).casefold()
        text = text.translate(_PLAIN_LETTERS)
    return _UNSPOKEN.sub("", text)


def written_words(text: str) -> list[str]:
    return _WORD.findall(text)


def split_words(text: str) -> list[str]:
    return [word for word in map(fold, _WORD.findall(text)) if word]


def without_bracket(name: str) -> str:
    """The name without the trailing bracket that tells namesakes apart."""
    return _BRACKET.sub("", name) if name.endswith(")") else name


def name_words(name: str) -> list[str]:
    """The words of a relation's or a type's name."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
