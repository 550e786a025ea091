"""The words that may be said for a word of the schema, each with how surely it means the same."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from ...lang import load_language
from ...lang.associations import load_associations
from ...lang.lexical import load_words
from ...lang.vectors import load_vectors
from ...names.index import NameIndex

# How much less than the word itself each sort of relative weighs.
_INFLECTION, _DOING, _FAMILY, _COMPOUND = 0.2, 1.0, 1.2, 2.5
_COSINES, _COSINE_DISCOUNTS = (0.29, 0.45, 0.8), (6.0, 3.0, 0.2)
_SYNONYM = 0.7
_CATEGORY_FACTS, _CATEGORY_SHARE = 50, 0.05


class Relative(NamedTuple):
    word: str
    discount: float
    source: str = "schema"
    is_verb: bool = False
    is_taken: bool = False  # it has another, likelier use


class Relatives:
    def __init__(self, index: NameIndex, reserved: set[str]) -> None:
        """`reserved` words have a job of their own, and are nobody's relatives."""
        self.index, self.reserved, lang = index, reserved, index.spelling.lang
        self.language, self.words, self.vectors = (
            load_language(lang),
            load_words(lang),
            load_vectors(lang),
        )
        self.schema_words = {r.name for r in index.graph.schema.relations}
        triples = index.graph.triples
        self.incoming = np.bincount(triples[:, 2], minlength=len(index.graph))
        subjects = np.count_nonzero(np.diff(triples[:, 0])) + 1
        self.least_facts = min(_CATEGORY_FACTS, max(_CATEGORY_SHARE * subjects, 2))
        self.is_category = cache(self._is_category)

    def _is_category(self, word: str) -> bool:
        """A much-used name, which must not be lost to a guess that it is a cue."""
        nodes = [*self.index.named(word), *self.index.named(self.words.lemma(word))]
        return any(self.incoming[node] >= self.least_facts for node in nodes)

    def is_taken(self, word: str) -> bool:
        return word in self.reserved or word in self.language.light_words or self.is_category(word)

    def by_form(self, word: str) -> Iterator[Relative]:
        yield Relative(word, 0.0)
        found = [
            Relative(form, _INFLECTION) for form in [*self.words.inflections(word), word + "s"]
        ]
        derived = [
            *(Relative(form, _DOING, is_verb=True) for form in self._doings(word)),
            *(Relative(form, _FAMILY) for form in self.words.family(word)),
            *(Relative(form, _COMPOUND, "vectors") for form in self.words.compounds(word)),
        ]
        found += [
            relative
            for relative in derived
            if relative.word not in self.schema_words and not self.is_category(relative.word)
        ]
        yield from (relative for relative in found if relative.word not in self.reserved)

    def by_meaning(self, phrase: str) -> Iterator[Relative]:
        associations = load_associations(self.words.lang)
        return self._graded(associations.neighbours(phrase, _COSINES[0]) if associations else {})

    def in_common(self, phrases: dict[str, float]) -> Iterator[Relative]:
        """The words for what some weighted phrases share: "child" for "son" and "daughter"."""
        if self.vectors and phrases:
            yield from self._graded(self.vectors.neighbours(phrases, _COSINES[0]))

    def _graded(self, neighbours: dict[str, float]) -> Iterator[Relative]:
        for word, cosine in neighbours.items():
            discount = float(np.interp(cosine, _COSINES, _COSINE_DISCOUNTS))
            forms = [word, *self.words.inflections(word)] if word not in self.reserved else []
            for form in (form for form in forms if form not in self.reserved):
                is_taken = self.is_taken(form)
                is_verb = self.words.is_verb_form(form) and cosine < _SYNONYM
                yield Relative(form, discount, "vectors", is_verb, is_taken and cosine < _SYNONYM)

    def _doings(self, noun: str) -> Iterator[str]:
        """The forms of what a doer does: "edits" and "edited" for "editor"."""
        noun = self.words.lemma(noun)
        for ending in self.language.syntax.get("doer_endings", []):
            stem = noun.removesuffix(ending)
            forms = self.words.inflections(stem) if 3 < len(stem) < len(noun) else []
            if len(forms) > 3:  # only a verb has so many
                yield from forms
