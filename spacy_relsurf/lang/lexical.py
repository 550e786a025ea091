"""General knowledge of words, from libraries. Only training needs it."""

import math
from collections import defaultdict
from functools import cache, cached_property
from itertools import takewhile

import simplemma
import Stemmer
import wordfreq

from ..errors import RelsurfError
from . import load_language
from .normalize import fold, name_words

_COMMON = 1e-5  # Zipf 4: about 7,000 English words
_EVERYDAY, _SHORT_WORD, _RARE = 5e-5, 1e-5, 5e-7
_EVERYDAY_PHRASE = 5e-8
_INFLECTED_WORDS, _SHORTEST_HEAD = 40_000, 5


class Words:
    def __init__(self, lang: str) -> None:
        if lang not in wordfreq.available_languages():
            raise RelsurfError(
                f"No word frequencies are known for the language {lang!r}. "
                f"Choose one of: {', '.join(sorted(wordfreq.available_languages()))}."
            )
        self.lang = lang
        # Commonest first, as written.
        self.frequencies: dict[str, float] = wordfreq.get_frequency_dict(lang)
        try:
            self._stemmer = Stemmer.Stemmer(lang)
        except KeyError:
            self._stemmer = None

    @cached_property
    def common(self) -> frozenset[str]:
        return frozenset(fold(word) for word, share in self.frequencies.items() if share >= _COMMON)

    @cached_property
    def everyday(self) -> list[str]:
        words = (word for word in self.frequencies if word.isalpha())
        return [word for word, _ in zip(words, range(_INFLECTED_WORDS), strict=False)]

    def lemma(self, word: str) -> str:
        return self._written_lemma(word).lower()

    def _written_lemma(self, word: str) -> str:
        try:
            return simplemma.lemmatize(word, lang=self.lang)
        except ValueError:  # simplemma lacks the language
            return word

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
        return self._by_lemma.get(self.lemma(word), [])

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
            for word in self._by_ending.get(ending[-_SHORTEST_HEAD:], [])
            if word.endswith(ending) and len(first := word.removesuffix(ending)) >= 4
            if first in self.common
        ]

    def family(self, word: str) -> list[str]:
        return self._by_stem.get(self.stem(word), [])

    @cached_property
    def _by_lemma(self) -> dict[str, list[str]]:
        forms = defaultdict(list)
        for word in self.everyday:
            forms[self.lemma(word)].append(word)
        return forms

    @cached_property
    def _by_ending(self) -> dict[str, list[str]]:
        words = defaultdict(list)
        for word in self.everyday:
            words[word[-_SHORTEST_HEAD:]].append(word)
        return words

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        forms = defaultdict(list)
        for word in self.everyday:
            forms[self.stem(word)].append(word)
        return forms


@cache
def load_words(lang: str) -> Words:
    return Words(lang)


@cache
def country_names(lang: str) -> dict[str, tuple[list[str], list[str]]]:
    """For each folded name of a country: its other names, and its demonyms."""
    from countryinfo import all_countries

    known = {}
    for country in all_countries():
        facts = country.info()
        if lang == "en":
            names = [facts["name"], *facts.get("altSpellings", [])]
            codes = set(facts.get("ISO", {}).values())
            # Most ISO codes are never said, and many are words ("in", "and").
            initials = {"".join(filter(str.isupper, name)) for name in names if " " in name}
            names = [name for name in names if name not in codes - initials]
            endings = (name.partition(" of ")[2] for name in names)
            names += [ending for ending in endings if ending.isalpha()]
            demonyms = (facts.get("demonym") or "").split(",")
        else:
            names, demonyms = [facts.get("translations", {}).get(lang) or facts["name"]], []
        for name in names:
            if name == names[0] or fold(name) not in known:
                known[fold(name)] = (names, [demonym for demonym in demonyms if demonym])
    return known


@cache
def place_names() -> frozenset[str]:
    """Folded names of countries, their capitals and their provinces."""
    from countryinfo import all_countries

    facts = [country.info() for country in all_countries()]
    names = (n for f in facts for n in (f["name"], f.get("capital"), *f.get("provinces", [])))
    return frozenset(fold(name) for name in names if isinstance(name, str))
