"""General knowledge of words. Only training needs it.

It comes from wordfreq, simplemma and Snowball. For English, the slow part is shipped as a table.
"""

import math
from collections.abc import Iterable
from functools import cache, cached_property
from itertools import islice, takewhile

import numpy as np

from ..errors import RelsurfError
from . import load_language
from .normalize import fold, name_words
from .tables import Table, packed, read_table, unpacked

_COMMON = 1e-5  # Zipf 4: about 7,000 English words
_EVERYDAY, _SHORT_WORD, _RARE = 5e-5, 1e-5, 5e-7
_EVERYDAY_PHRASE = 5e-8
_RAREST_SHIPPED = 1e-7  # Zipf 2: about 96,000 English words
_INFLECTED_WORDS, _SHORTEST_HEAD = 40_000, 5


def written_lemma(word: str, lang: str) -> str:
    """The dictionary's form, with its capital if it has one."""
    import simplemma

    try:
        return simplemma.lemmatize(word, lang, low_memory=True)  # which also loads sooner
    except ValueError:  # it lacks the language
        return word


def is_in_dictionary(word: str, lang: str) -> bool:
    import simplemma

    return simplemma.is_known(word, lang, low_memory=True)


class Words:
    def __init__(self, lang: str, frequencies: dict[str, float]) -> None:
        import Stemmer

        self.lang = lang
        self.frequencies = frequencies  # commonest first, as written
        self.everyday = list(islice(filter(str.isalpha, frequencies), _INFLECTED_WORDS))
        self._lemmas: dict[str, str] = {}
        try:
            self._stemmer = Stemmer.Stemmer(lang)
        except KeyError:
            self._stemmer = None

    @classmethod
    def from_libraries(cls, lang: str) -> "Words":
        import wordfreq

        if lang not in wordfreq.available_languages():
            raise RelsurfError(
                f"No word frequencies are known for the language {lang!r}. "
                f"Choose one of: {', '.join(sorted(wordfreq.available_languages()))}."
            )
        return cls(lang, wordfreq.get_frequency_dict(lang))

    @classmethod
    def from_table(cls, lang: str, table: Table) -> "Words":
        shares = zip(unpacked(table["words"]), table["frequencies"].tolist(), strict=True)
        words = cls(lang, dict(shares))
        words._lemmas = dict(zip(words.everyday, unpacked(table["lemmas"]), strict=True))
        words._stems = unpacked(table["stems"])
        return words

    def to_table(self) -> Table:
        kept = list(self._at_least(_RAREST_SHIPPED))
        return {
            "words": packed(kept),
            "frequencies": np.array([self.frequencies[word] for word in kept]),
            "lemmas": packed(map(self._written_lemma, self.everyday)),
            "stems": packed(self._stems),
        }

    def _at_least(self, share: float) -> Iterable[str]:
        return takewhile(lambda word: self.frequencies[word] >= share, self.frequencies)

    @cached_property
    def common(self) -> frozenset[str]:
        return frozenset(map(fold, self._at_least(_COMMON)))

    def zipf(self, word: str) -> float:
        """The log of its uses in a billion words. Below 2, it may be given as 0."""
        return round(math.log10(self.frequencies.get(word, 1e-9)) + 9, 2)

    def lemma(self, word: str) -> str:
        return self._written_lemma(word).lower()

    def _written_lemma(self, word: str) -> str:
        return self._lemmas.get(word) or written_lemma(word, self.lang)

    def is_word(self, text: str) -> bool:
        """Whether it is written out, as "colour" is and "dir" is not."""
        share = self.frequencies.get(text, 0.0)
        return share >= (_SHORT_WORD if len(text) < 4 else _RARE) and len(text) > 1

    def is_everyday(self, words: list[str]) -> bool:
        """Whether a phrase is said all the time, and not as a name."""
        return (
            self._everyday_words.issuperset(words)
            and math.prod(self.frequencies[word] for word in words) >= _EVERYDAY_PHRASE
        )

    @cached_property
    def _everyday_words(self) -> set[str]:
        common = takewhile(lambda word: self.frequencies[word] >= _EVERYDAY, self.everyday)
        return {word for word in common if len(word) == 1 or self._written_lemma(word).islower()}

    def stem(self, word: str) -> str:
        """Shared by a word's inflections, irregular ones too, and its closest derivations."""
        lemma = self.lemma(word)
        return fold(self._stemmer.stemWord(lemma) if self._stemmer else lemma)

    def inflections(self, word: str) -> list[str]:
        return self._by_lemma.get(self.lemma(word), "").split()

    def is_inflected(self, word: str) -> bool:
        """Whether a word is often seen in other forms, as common nouns are and names are not."""
        shares = sorted(self.frequencies[form] for form in self.inflections(word))
        return len(shares) > 1 and shares[-2] > shares[-1] / 15

    def is_verb_form(self, word: str) -> bool:
        """Whether a word is inflected, and not as a plural or a comparative is."""
        endings = tuple(load_language(self.lang).syntax.get("plural_endings", []))
        return (
            self.lemma(word) != word
            and not word.endswith(endings)
            and len(self.inflections(word)) > 3
        )

    def names_an_act(self, name: str) -> bool:
        """Whether the subject acts, as in "A mentored B", and not in "A mentor B"."""
        language, words = load_language(self.lang), name_words(name) or [""]
        if words[-1] in language.prepositions:
            return words[-1] not in language.syntax.get("agent", [])
        # A verb is named by an inflected form, and has more forms in common use than a noun.
        verb = words[0]
        shares = [self.frequencies[form] for form in self.inflections(verb)]
        forms = sum(share > max(shares) / 30 for share in shares)
        return verb not in language.function_words and self.lemma(verb) != verb and forms > 2

    def compounds(self, head: str) -> list[str]:
        """Words that end in this one and begin with another: "songwriter" for "writer"."""
        return [
            word
            for ending in self.inflections(head)
            for word in self._by_ending.get(ending[-_SHORTEST_HEAD:], "").split()
            if word.endswith(ending) and len(first := word.removesuffix(ending)) >= 4
            if first in self.common
        ]

    def family(self, word: str) -> list[str]:
        return self._by_stem.get(self.stem(word), "").split()

    @cached_property
    def _stems(self) -> list[str]:
        return list(map(self.stem, self.everyday))

    @cached_property
    def _by_lemma(self) -> dict[str, str]:
        return self._grouped(map(self.lemma, self.everyday))

    @cached_property
    def _by_ending(self) -> dict[str, str]:
        return self._grouped(word[-_SHORTEST_HEAD:] for word in self.everyday)

    @cached_property
    def _by_stem(self) -> dict[str, str]:
        return self._grouped(self._stems)

    def _grouped(self, keys: Iterable[str]) -> dict[str, str]:
        """Each key's everyday words in one string, since so many lists would be slow to make."""
        groups: dict[str, str] = {}
        for key, word in zip(keys, self.everyday, strict=True):
            groups[key] = f"{groups[key]} {word}" if key in groups else word
        return groups


@cache
def load_words(lang: str) -> Words:
    table = read_table(lang, "words")
    return Words.from_table(lang, table) if table else Words.from_libraries(lang)
