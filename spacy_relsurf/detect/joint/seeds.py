"""Cue words that need no documents and no log: from the schema's names and from the language."""

import math
from collections.abc import Iterator

import numpy as np
from spacy.util import get_lang_class

from ...lang import load_language, phrases
from ...lang.lexical import load_words
from ...lang.vectors import load_vectors
from ...names.index import NameIndex
from ...names.normalize import name_words
from .concepts import Concepts
from .lexicon import Entry

NAMED = 7.0  # the weight of a word that is the relation's own name
_QUESTION_WORD, _COUNTING_WORD, _PREPOSITION = 4.5, 2.0, 2.0
_DEGREE_WEIGHTS = (2.0, 6.0, 7.5)  # plain, comparative, superlative
_COSINES, _COSINE_WEIGHTS = (0.29, 0.45, 0.8), (1.0, 4.0, 6.8)
_LIGHT_SHARE = 0.5
_CATEGORY = 50  # facts


def filler_entries(lang: str) -> Iterator[Entry]:
    language = load_language(lang)
    operators = [phrase for group in language.operators.values() for phrase in group]
    function_words = language.function_words or sorted(get_lang_class(lang).Defaults.stop_words)
    asks = language.syntax.get("asks", [])
    for sort, group in (
        ("article", language.articles),
        ("of", language.syntax.get("of", [])[:1]),
        ("preposition", language.prepositions),
        ("function", [*function_words, *asks]),
        ("light", [*language.light_words, *operators]),
    ):
        yield from (Entry(phrase, "filler", sort, 0.0, "language") for phrase in group)


class Seeder:
    def __init__(self, index: NameIndex) -> None:
        self.index, graph, lang = index, index.graph, index.spelling.lang
        self.incoming = np.bincount(graph.triples[:, 2], minlength=len(graph))
        self.schema, self.concepts = graph.schema, Concepts(graph, lang)
        self.language = language = load_language(lang)
        self.words, self.vectors = load_words(lang), load_vectors(lang)
        self.fillers = list(filler_entries(lang))
        operators = {phrase for group in language.operators.values() for phrase in group}
        self.grammar = {entry.phrase for entry in self.fillers if entry.target != "light"}
        self.grammar |= {p for name in ("and", "or") for p in language.operators.get(name, [])}
        # Words with a job of their own mean a relation only if its name holds them.
        self.reserved = self.grammar | operators | {degree.word for degree in language.degrees}
        self.question_words = {word for group in language.stands_for.values() for word in group}
        self.time_words = set(language.stands_for.get("date", []))

    def entries(self) -> list[Entry]:
        return [
            *self.fillers,
            *self._from_schema(),
            *self._question_words(),
            *self._prepositions(),
            *self._degrees(),
        ]

    def _nouns(self, concept: list[str]) -> list[str]:
        """The first two nouns of a concept are near enough to mean any measure that fits it."""
        nouns = [noun for noun in concept[:2] if noun not in self.question_words]
        return [form for noun in nouns for form in self.words.inflections(noun)]

    def _verbs(self, noun: str) -> list[str]:
        """The forms of what a doer does: "edits" and "edited" for "editor"."""
        noun, endings = self.words.lemma(noun), self.language.syntax.get("doer_endings", [])
        stems = [noun.removesuffix(ending) for ending in endings if noun.endswith(ending)]
        # A verb has many forms, which tells "edit" from the "col" of "color".
        forms = [self.words.inflections(stem) for stem in stems if len(stem) > 2]
        is_alike = lambda verb: (
            self.vectors is None
            or self.vectors.similarity(noun, verb) > 0.3
            or verb + "r" == noun
            or verb + "er" == noun
        )
        return [
            form
            for group in forms
            if len(group) > 3 and any(map(is_alike, group))
            for form in group
            if form not in self.reserved
        ]

    def _is_category(self, word: str) -> bool:
        """A much-used name, which must not be lost to a guess that it is a cue."""
        return any(self.incoming[node] >= _CATEGORY for node in self.index.named(word))

    def _content(self, name: str) -> list[str]:
        words = name_words(name)
        return [word for word in words if word not in self.grammar] or words

    def _from_schema(self) -> Iterator[Entry]:
        schema = self.schema
        ends = [schema.root(name) for name in schema.end_types]
        # A type that only one relation leads to is another name for that relation.
        hubs = {root for root in schema.root_types if root in ends[::2] or ends.count(root) > 1}
        for type_name in sorted({*schema.end_types[::2], *hubs}):
            words = self._content(type_name)
            for entry in self._meaning(words, "type", schema.root(type_name), NAMED):
                is_plural = self.words.lemma(entry.phrase) != entry.phrase
                yield entry._replace(kind="sought" if is_plural else "type")
        for relation in schema.relations:
            whole, own = name_words(relation.name), self._content(relation.name)
            object_words = self._content(relation.object_type)
            if relation.object_type not in hubs:
                yield from self._meaning(object_words, "cue", relation.label, NAMED)
            if own != object_words:
                taken = name_words(relation.subject_type)
                taken += object_words if relation.object_type in hubs else []
                own = [word for word in own if word not in taken]
            has_preposition = bool(whole) and whole[-1] in self.language.prepositions
            is_verb = has_preposition and len(own) == 1 and self.words.lemma(own[0]) != own[0]
            yield from self._meaning(own, "verb" if is_verb else "cue", relation.label, NAMED)
            if len(own) > 1:
                yield Entry(
                    " ".join(whole), "cue", relation.label, len(own) * (NAMED + 1.5), "schema"
                )
            if has_preposition:
                yield Entry(whole[-1], "before", relation.label, _PREPOSITION, "schema")

    def _meaning(self, words: list[str], kind: str, target: str, weight: float) -> Iterator[Entry]:
        """The words themselves, their families, and their neighbours in meaning."""
        weight -= math.log(max(len(words), 1))
        for word in words:
            yield Entry(word, kind, target, weight, "schema")
            inflections = [*self.words.inflections(word), word + "s"]
            for form in [*inflections, *self.words.family(word)]:
                if form not in self.reserved and (
                    form in inflections or not self._is_category(form)
                ):
                    yield Entry(
                        form, kind, target, weight - 0.2 - (form not in inflections), "schema"
                    )
            if kind != "type":
                yield from (
                    Entry(verb, "verb", target, weight - 0.5, "schema")
                    for verb in self._verbs(word)
                )
            for compound in self.words.compounds(word):
                if not self._is_category(compound):
                    yield Entry(compound, kind, target, weight - 2.5, "vectors")
        if self.vectors is None:
            return
        for seed in [*words, " ".join(words)] if len(words) > 1 else words:
            for word, cosine in self.vectors.neighbours(seed, _COSINES[0]).items():
                near = float(np.interp(cosine, _COSINES, _COSINE_WEIGHTS)) * weight / NAMED
                for form in [word, *self.words.inflections(word)]:
                    if word not in self.reserved and form not in self.reserved:
                        is_taken = form in self.language.light_words or self._is_category(form)
                        is_taken |= form in self.time_words and kind != "type"
                        share = _LIGHT_SHARE if is_taken else 1.0
                        yield Entry(form, kind, target, round(near * share, 2), "vectors")

    def _question_words(self) -> Iterator[Entry]:
        counting = self.language.operators.get("count", [])
        for concept, group in self.language.stands_for.items():
            for root, likeness in self.concepts.types(phrases(concept)).items():
                for phrase in group:
                    weight = _COUNTING_WORD if phrase in counting else _QUESTION_WORD
                    kind = "who" if concept == "person" else "sought"
                    yield Entry(phrase, kind, root, weight * likeness, "language")

    def _prepositions(self) -> Iterator[Entry]:
        first = next(iter(self.language.introduces), None)  # its preposition has no other use
        for concept, group in self.language.introduces.items():
            fitting = self.concepts.relations(phrases(concept))
            for target, likeness in fitting.items():
                weight = (
                    _PREPOSITION
                    * likeness
                    * (2 if likeness == len(group) == 1 and concept == first else 1)
                )
                yield from (Entry(word, "before", target, weight, "language") for word in group)

    def _degrees(self) -> Iterator[Entry]:
        syntax, degrees = self.language.syntax, self.language.degrees
        for degree in degrees:
            fitting = self.concepts.relations(degree.measures, values_only=True)
            if degree.measures == degrees[0].measures:  # anything that has a number can be large
                fitting = dict.fromkeys(self.concepts.relations(["number"]), 0.7) | fitting
            forms = {degree.word: _DEGREE_WEIGHTS[degree.grade]}
            if degree.grade == 0:
                before = syntax.get("how", []) + syntax.get("grading", [])
                forms |= {f"{word} {degree.word}": NAMED for word in before}
                forms |= dict.fromkeys(self._nouns(degree.measures), _QUESTION_WORD)
            for target, likeness in fitting.items():
                for form, weight in forms.items():
                    yield Entry(form, "cue", target, weight * likeness, "language")
