"""General knowledge of words, from libraries. Only training needs it."""

from collections import defaultdict
from functools import cache, cached_property

import simplemma
import Stemmer
import wordfreq

from ..errors import RelsurfError
from ..normalize import fold
from . import load_language

_COMMON = 1e-5  # Zipf 4: about 7,000 English words
_INFLECTED_WORDS = 40_000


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
        try:
            return simplemma.lemmatize(word, lang=self.lang).lower()
        except ValueError:  # simplemma lacks the language
            return word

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

    def compounds(self, head: str) -> list[str]:
        """Words that end in this one and begin with another: "songwriter" for "writer"."""
        endings = tuple(form for form in self.inflections(head) if len(form) >= 5)
        return [
            word
            for word in (self.everyday if endings else [])
            if word.endswith(endings)
            and any(
                len(first := word.removesuffix(e)) >= 4 and first != word and first in self.common
                for e in endings
            )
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
