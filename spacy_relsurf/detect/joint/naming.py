"""Readable names for relations and types whose own say nothing: `P57`, `rel_12`, `dirBy`."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from ...graph.model import Graph
from ...graph.schema import Relation, Schema
from ...graph.tables.people import PERSON
from ...lang import load_language
from ...lang.lexical import load_words
from ...lang.normalize import name_words, without_bracket
from ...lang.vectors import load_vectors
from ...mining.cues import Cue
from ...mining.wording import Wording
from ...names.aliases import personal_types

_NUMBERED = re.compile(r"(\D*?)[\W_]*\d+")
_SAMPLE = 60
_LIKELY_CLASS, _LIKELY_NOUN = 0.05, 0.2
_SURE_CLASS, _LEAST_VALUES = 0.3, 5
_LEAST_SUPPORT = 1.0

Classes = dict[str, float]  # nouns for what some values are, likeliest first


def find_codes(names: Iterable[str], lang: str) -> set[str]:
    """Numbered names with no word in them, or with the same word as most of the others."""
    stems = {name: found[1].lower() for name in names if (found := _NUMBERED.fullmatch(name))}
    shared, words = Counter(stems.values()), load_words(lang)
    most = max(len(set(names)) / 2, 2)
    return {
        name
        for name, stem in stems.items()
        if shared[stem] > most or (stem and not any(map(words.is_word, name_words(stem))))
    }


def opaque_names(schema: Schema, lang: str) -> set[str]:
    """The labels of such relations, and the names of such types."""
    relations = find_codes({relation.name for relation in schema.relations}, lang)
    types = find_codes({*schema.end_types, *schema.root_types}, lang)
    return {r.label for r in schema.relations if r.name in relations} | types


class Namer:
    """A name comes from what the values are, or else from what documents say beside them."""

    def __init__(self, graph: Graph, lang: str, wording: Wording) -> None:
        self.graph, self.schema, self.wording = graph, graph.schema, wording
        self.language, self.words = load_language(lang), load_words(lang)
        self.vectors = load_vectors(lang)
        self.opaque = opaque_names(self.schema, lang)

    @cached_property
    def people(self) -> set[int]:
        return personal_types(self.graph)

    @cached_property
    def classes(self) -> dict[int, Classes]:
        """By relation. Of those whose values fit a noun, the larger has more of it."""
        triples, roots = self.graph.triples, self.schema.end_roots
        found = {
            number: self._classes(triples[triples[:, 1] == number, 2])
            for number, relation in enumerate(self.schema.relations)
            if not self.schema.value_kind(number) and roots[2 * number + 1] not in self.people
        }
        sizes = np.bincount(triples[:, 1], minlength=len(self.schema.relations))
        most: dict[str, tuple[float, int]] = {}
        for number, classes in found.items():
            for noun, share in classes.items():
                claim = (share * sizes[number], roots[2 * number + 1])
                most[noun] = max(most.get(noun, claim), claim)
        for number, classes in found.items():
            for noun in [noun for noun in classes if most[noun][1] != roots[2 * number + 1]]:
                classes[noun] *= classes[noun] * sizes[number] / most[noun][0]
        return {number: _ranked(classes) for number, classes in found.items()}

    def names(self) -> dict[str, str]:
        names = self._type_names() if self.opaque else {}
        cues: dict[int, list[Cue]] = {}
        for cue in self.wording.cues:
            cues.setdefault(cue.relation, []).append(cue)
        for number, relation in enumerate(self.schema.relations):
            own = cues.get(number, [])
            if relation.label not in self.opaque:
                name = self._spelt_out(relation, own)
            else:
                name = self._relation_name(number, own, names)
            if name:
                names[relation.label] = name
        return names

    def _classes(self, nodes: np.ndarray) -> Classes:
        if self.vectors is None or not len(nodes):
            return {}
        distinct, counts = np.unique(nodes, return_counts=True)
        commonest = np.argsort(-counts, kind="stable")[:_SAMPLE]
        names = self.graph.names
        values = {without_bracket(names[distinct[i]]): counts[i] for i in commonest}
        return self.vectors.classes(values)

    def _type_names(self) -> dict[str, str]:
        schema, claims = self.schema, []
        for root, name in enumerate(schema.root_types):
            if name not in self.opaque or name in schema.kinds:
                continue
            nouns = self.wording.type_nouns.get(root, {})
            claims += [
                (1 + lead * self._as_header(noun) ** 0.2, name, noun)
                for noun, share in nouns.items()
                if noun not in self.language.light_words
                if (lead := share - _elsewhere(noun, root, self.wording)) >= _LIKELY_NOUN
            ]
            leading = [r for r, end in enumerate(schema.end_roots[1::2]) if end == root]
            if root in self.people:
                claims += [(np.inf, name, PERSON)] * (self.vectors is not None)
                continue
            if len(leading) == 1 and leading[0] in self.classes:
                classes = self.classes[leading[0]]
            else:
                ends = self.graph.triples[:, ::2].ravel()
                classes = self._classes(ends[self.graph.node_types[ends] == root])
            claims += [(p, name, noun) for noun, p in classes.items() if p >= _LIKELY_CLASS]
        names: dict[str, str] = {}
        for _, name, noun in sorted(claims, reverse=True):
            if name not in names and noun not in names.values():
                names[name] = noun
        return names

    def _relation_name(self, number: int, cues: list[Cue], names: dict[str, str]) -> str:
        ends = self.schema.end_roots
        roots = [self.schema.root_types[root] for root in ends[2 * number : 2 * number + 2]]
        subject, object_ = (
            names.get(root, "" if root in self.opaque else " ".join(name_words(root)))
            for root in roots
        )
        is_value = bool(self.schema.value_kind(number))
        if object_ and not is_value and ends.count(ends[2 * number + 1]) == 1:
            return object_
        type_words = {subject, object_}
        cues = [
            cue
            for cue in cues
            if (
                cue.pairs >= _LEAST_VALUES * (1 + cue.is_after)
                if is_value
                else cue.support >= _LEAST_SUPPORT
            )
        ]
        if is_value:  # what follows a number is more often its unit than its name
            cues.sort(key=lambda c: -c.pairs * self._as_header(c.phrase) / (1 + 4 * c.is_after))
        said = [self.words.lemma(cue.phrase) for cue in cues]
        # Documents that join two things by the words for their types show a plain link.
        pairs = list(zip(ends[::2], ends[1::2], strict=True))
        is_plain = pairs.count(pairs[number]) == 1 and roots[0] != roots[1] and not is_value
        if is_plain and subject and object_ and (not cues or said[0] in type_words):
            return f"{subject} {object_}"
        for cue in cues:
            words = [
                word for word in cue.phrase.split() if self.words.lemma(word) not in type_words
            ]
            if words:
                return self._directed(" ".join(words), cue)
        noun, share = next(iter(self.classes.get(number, {}).items()), ("", 0.0))
        return noun if share >= _SURE_CLASS and noun not in names.values() else ""

    def _spelt_out(self, relation: Relation, cues: list[Cue]) -> str:
        """An abbreviation is named only by a phrase of the documents that it abbreviates."""
        short = [w for w in name_words(relation.name) if w not in self.language.function_words]
        if short and not any(map(self.words.is_word, short)):
            letters = re.compile(".*".join(map(re.escape, short[0])) + ".+")
            for cue in cues:
                if cue.support >= _LEAST_SUPPORT and letters.match(cue.phrase):
                    return self._directed(cue.phrase, cue)
        return ""

    def _directed(self, phrase: str, cue: Cue) -> str:
        """Worded to run from subject to object: "taught by", but "teacher" and "pupil of"."""
        of, by = (self.language.syntax.get(name, [""])[0] for name in ("of", "agent"))
        is_verb = self.words.is_verb_form(phrase.split()[-1])
        if cue.subject_acts is None:
            ending = cue.preposition if is_verb or cue.preposition != of else ""
        elif cue.subject_acts:
            ending = cue.preposition if cue.preposition != by else ""
        else:
            ending = by if is_verb or cue.preposition == by else ""
        return f"{phrase} {ending}".strip()

    def _as_header(self, phrase: str) -> float:
        """A noun that people put at the head of columns makes a likelier name."""
        return (1 + self.vectors.header_count(phrase.split()[-1])) ** 0.5 if self.vectors else 1.0


def _elsewhere(noun: str, root: int, wording: Wording) -> float:
    shares = [nouns.get(noun, 0.0) for other, nouns in wording.type_nouns.items() if other != root]
    return sum(shares) / max(len(shares), 1)


def _ranked(classes: Classes) -> Classes:
    return dict(sorted(classes.items(), key=lambda item: -item[1]))
