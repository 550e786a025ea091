"""Cue words that need no documents and no log: from the schema's names and from the language."""

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import compress

import numpy as np
from spacy.util import get_lang_class

from ...graph.schema import Relation
from ...lang import Degree, load_language, phrases
from ...lang.lexical import load_words
from ...lang.normalize import name_words, without_bracket
from ...names.index import NameIndex
from ...names.units import unit_sizes
from .concepts import Concepts
from .lexicon import Entry
from .relatives import Relatives

NAMED = 7.0  # the weight of a word that is the relation's own name
_WHOLE_NAME = 8.5  # for each word of a longer name, said in full
_QUESTION_WORD, _COUNTING_WORD, _PREPOSITION, _UNIT = 4.5, 2.0, 2.0, 5.0
_DEGREE_WEIGHTS = (2.0, 6.0, 7.5)  # plain, comparative, superlative
FAINTEST, _FAINTEST_TYPE = 0.9, 4.0
_LEARNED_NAME = 1.0  # off a guess at the meaning of a name that is itself a guess
_TAKEN_SHARE, _ANY_NUMBER_SHARE = 0.5, 0.7


def filler_entries(lang: str) -> Iterator[Entry]:
    language, words = load_language(lang), load_words(lang)
    operators = [phrase for group in language.operators.values() for phrase in group]
    function_words = language.function_words or sorted(get_lang_class(lang).Defaults.stop_words)
    requests = [form for word in language.requests for form in [word, *words.inflections(word)]]
    for sort, group in (
        ("article", language.articles),
        ("of", language.syntax.get("of", [])[:1]),
        ("preposition", language.prepositions),
        ("question", language.syntax.get("asks", [])),
        ("request", language.requests),
        ("function", [*function_words, *language.operators.get("other", [])]),
        ("light", [*language.light_words, *operators, *requests]),
    ):
        yield from (Entry(phrase, "filler", sort, 0.0, "language") for phrase in group)


class Seeder:
    def __init__(self, index: NameIndex, readable: dict[str, str]) -> None:
        self.readable = readable
        self.graph, lang = index.graph, index.spelling.lang
        self.schema, self.concepts = self.graph.schema, Concepts(self.graph, lang, readable)
        self.language = language = load_language(lang)
        self.words, self.fillers = load_words(lang), list(filler_entries(lang))
        self.grammar = {entry.phrase for entry in self.fillers if entry.target != "light"}
        self.grammar |= {p for name in ("and", "or") for p in language.operators.get(name, [])}
        operators = {phrase for group in language.operators.values() for phrase in group}
        self.relatives = Relatives(
            index, self.grammar | operators | {d.word for d in language.degrees}
        )
        ends = [self.schema.root(name) for name in self.schema.end_types]
        # Any other type is reached by one relation alone, and is another name for it.
        self.hubs = {root for root in ends if root in ends[::2] or ends.count(root) > 1}

    @cached_property
    def entries(self) -> list[Entry]:
        return [
            *self.fillers,
            *self._type_words(),
            *(entry for relation in self.schema.relations for entry in self._cues(relation)),
            *self._codes(),
            *self._everyday_names(),
            *self._units(),
            *self._question_words(),
            *self._prepositions(),
            *self._degrees(),
        ]

    def _content(self, name: str) -> list[str]:
        """A name's telling words. One such as "list" or "title" tells, if it is all there is."""
        words = name_words(self.readable.get(name, name))
        telling = [word for word in words if word not in self.grammar]
        return telling or [word for word in words if word not in self.language.prepositions]

    def _type_words(self) -> Iterator[Entry]:
        for name in sorted({*self.schema.end_types[::2], *self.hubs}):
            for entry in self._meaning(self._content(name), "type", self.schema.root(name)):
                is_plural = self.words.lemma(entry.phrase) != entry.phrase
                if entry.kind == "type" and entry.weight >= _FAINTEST_TYPE:  # and no verb
                    yield entry._replace(kind="sought" if is_plural else "type")

    def _cues(self, relation: Relation) -> Iterator[Entry]:
        name = self.readable.get(relation.label, relation.name)
        whole, own = name_words(name), self._content(name)
        object_words, label = self._content(relation.object_type), relation.label
        if relation.object_type not in self.hubs:
            yield from self._meaning(object_words, "cue", label)
        if own != object_words:
            taken = name_words(self.readable.get(relation.subject_type, relation.subject_type))
            taken += object_words if relation.object_type in self.hubs else []
            own = [word for word in own if word not in taken]
        has_preposition = bool(whole) and whole[-1] in self.language.prepositions
        is_verb = has_preposition and len(own) == 1 and self.words.lemma(own[0]) != own[0]
        acts = self.words.names_an_act(name) if label in self.readable else None
        for entry in self._meaning(own, "verb" if is_verb else "cue", label):
            yield entry._replace(subject_acts=acts) if entry.source == "schema" else entry
        if len(own) > 1:
            yield Entry(" ".join(whole), "cue", label, len(own) * _WHOLE_NAME, "schema", acts)
        if has_preposition:
            yield Entry(whole[-1], "before", label, _PREPOSITION, "schema")

    def _meaning(self, words: list[str], kind: str, target: str) -> Iterator[Entry]:
        # One word of a longer name may be a name in its own right: "main" of "main part".
        sure = [word for word in words if len(words) == 1 or not self.relatives.is_category(word)]
        relatives = [relative for word in sure for relative in self.relatives.by_form(word)]
        for seed in [*sure, " ".join(words)] if len(words) > 1 else sure:
            relatives += self.relatives.by_meaning(seed)
        share = 1 - math.log(max(len(words), 1)) / NAMED
        doubt = _LEARNED_NAME * (target in self.readable)
        times = self.language.stands_for.get("date", [])
        for word, discount, source, is_verb, is_taken in relatives:
            is_taken |= source == "vectors" and word in times and kind != "type"
            weight = (
                (NAMED - discount - doubt * (source == "vectors"))
                * share
                * (_TAKEN_SHARE if is_taken else 1.0)
            )
            if weight >= FAINTEST:
                yield Entry(word, "verb" if is_verb else kind, target, round(weight, 2), source)

    def _codes(self) -> Iterator[Entry]:
        """Those who know the graph may still use the names that readable ones replace."""
        for relation in self.schema.relations:
            if relation.label in self.readable:
                yield Entry(
                    " ".join(name_words(relation.name)), "cue", relation.label, NAMED, "schema"
                )
        for root in sorted(self.readable.keys() & self.schema.root_types):
            yield Entry(" ".join(name_words(root)), "type", root, NAMED, "schema")

    def _everyday_names(self) -> Iterator[Entry]:
        graph = self.graph
        is_subject = np.bincount(graph.triples[:, 0], minlength=len(graph)).tolist()
        for name, root in compress(zip(graph.names, graph.node_types, strict=True), is_subject):
            if (words := without_bracket(name).lower().split()) and self.words.is_everyday(words):
                yield Entry(" ".join(words), "everyday", self.schema.root_types[root], 0.0, "names")

    def _units(self) -> Iterator[Entry]:
        for number, relation in enumerate(self.schema.relations):
            for unit in unit_sizes(self.graph, number):
                yield Entry(unit, "cue", relation.label, _UNIT, "schema")

    def _question_words(self) -> Iterator[Entry]:
        for concept, group in self.language.stands_for.items():
            kind = "who" if concept == "person" else "sought"
            weight = _COUNTING_WORD if concept == "number" else _QUESTION_WORD
            for root, likeness in self.concepts.types(phrases(concept)).items():
                for phrase in group:  # "what kind" can ask for nothing else
                    is_sure = phrase.split()[-1] in self.language.syntax.get("kind", [])
                    yield Entry(
                        phrase, kind, root, NAMED if is_sure else weight * likeness, "language"
                    )

    def _prepositions(self) -> Iterator[Entry]:
        for rank, (concept, group) in enumerate(self.language.introduces.items()):
            for target, likeness in self.concepts.relations(phrases(concept)).items():
                weight = _PREPOSITION * likeness * (4 if rank == 0 and likeness == 1 else 1)
                yield from (Entry(word, "before", target, weight, "language") for word in group)

    def _degrees(self) -> Iterator[Entry]:
        syntax, degrees = self.language.syntax, self.language.degrees
        asking = {word for group in self.language.stands_for.values() for word in group}
        for degree in degrees:
            fitting = self._measured_by(degree)
            forms = {degree.word: _DEGREE_WEIGHTS[degree.grade]}
            if degree.grade == 0:
                before = syntax.get("how", []) + syntax.get("grading", [])
                forms |= {f"{word} {degree.word}": NAMED for word in before}
                # Its first two nouns are near enough to mean any measure that it fits.
                nouns = (noun for noun in degree.measures[:2] if noun not in asking)
                for form in (form for noun in nouns for form in self.words.inflections(noun)):
                    for target, likeness in fitting.items():
                        yield Entry(form, "cue", target, _QUESTION_WORD * likeness, "language")
            if degree.measures == degrees[0].measures:  # anything that has a number can be large
                numbers = self.concepts.relations(["number"])
                fitting = dict.fromkeys(numbers, _ANY_NUMBER_SHARE) | fitting
            for target, likeness in fitting.items():
                for form, weight in forms.items():
                    yield Entry(form, "cue", target, weight * likeness, "language")

    def _measured_by(self, degree: Degree) -> dict[str, float]:
        """Only words of time measure dates, and a person is old only by a date akin to age."""
        fitting = self.concepts.relations(degree.measures, values_only=True)
        dates, people = self.concepts.relations(["date"]), self.concepts.types(["person"])
        is_temporal = degree.measures[0] == "date"
        is_age = is_temporal and degree.word in self.language.syntax.get("aged", [])
        of_age = self.concepts.closest(self.language.syntax["age"], dates) if is_age else []
        return {
            relation.label: fitting[relation.label]
            for relation in self.schema.relations
            if relation.label in fitting and (relation.label in dates) == is_temporal
            if relation.label in of_age
            or not (is_age and self.schema.root(relation.subject_type) in people)
        }
