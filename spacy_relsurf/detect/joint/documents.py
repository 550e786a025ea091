"""Lexicon entries from what documents and values show. They weigh more where names say nothing."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ...mining.cues import Cue
from .lexicon import Entry
from .naming import Namer
from .seeds import FAINTEST, Seeder


class _Trust(NamedTuple):
    scale: float  # of a phrase's evidence
    least: float
    most: float
    certain_class: float  # the weight of a noun that the values leave no doubt of


_NAMED, _OPAQUE = _Trust(6.0, 2.0, 5.0, 7.0), _Trust(7.0, 2.5, 6.5, 8.0)
_CLASS_SLOPE, _LEAST_CLASS, _STRONGEST_CLASS = 0.8, 0.02, 6.5
_PARAPHRASE, _PARAPHRASED = 6.0, 4  # the weight of the closest, and how many phrases it is of


class Teacher:
    def __init__(self, seeder: Seeder, namer: Namer) -> None:
        self.relatives, self.namer, self.words = seeder.relatives, namer, seeder.words
        self.labels = [relation.label for relation in seeder.schema.relations]
        # The words that the schema or the language gives a meaning, which nothing here overrules.
        self.settled: dict[str, set[str]] = defaultdict(set)
        for entry in seeder.entries:
            if entry.source in ("schema", "language") and entry.kind != "before":
                self.settled[entry.phrase].add(entry.target)

    def entries(self, cues: list[Cue]) -> Iterator[Entry]:
        """`cues` come best supported first."""
        for cue in cues:
            yield from self._cue(cue)
        for number, label in enumerate(self.labels):
            classes = self.namer.classes.get(number, {})
            likely = {noun: share for noun, share in classes.items() if share >= _LEAST_CLASS}
            yield from self._classes(likely, label)
            if label in self.namer.opaque:
                own = [c for c in cues if c.relation == number and self._is_free(c.phrase, label)]
                phrases = {cue.phrase: cue.support for cue in own[:_PARAPHRASED] if cue.support}
                yield from self._paraphrases(phrases, label)
                yield from self._paraphrases(likely, label)

    def _trust(self, label: str) -> _Trust:
        return _OPAQUE if label in self.namer.opaque else _NAMED

    def _is_free(self, phrase: str, label: str) -> bool:
        return all(label in self.settled.get(word, [label]) for word in phrase.split())

    def _forms(self, phrase: str) -> Iterator[tuple[str, str]]:
        for form in dict.fromkeys([phrase, *self.words.inflections(phrase)]):
            yield form, "verb" if self.words.is_verb_form(form) else "cue"

    def _cue(self, cue: Cue) -> Iterator[Entry]:
        label = self.labels[cue.relation]
        trust = self._trust(label)
        evidence = cue.precision * math.sqrt(cue.share) * math.log10(cue.pairs + 2)
        weight = round(min(trust.scale * evidence, trust.most), 2)
        for form, kind in self._forms(cue.phrase):
            if label in self.settled.get(form, []):  # it may still learn its direction
                yield Entry(form, kind, label, 0.0, "documents", cue.subject_acts)
            elif weight >= trust.least and self._is_free(form, label):
                yield Entry(form, kind, label, weight, "documents", cue.subject_acts)

    def _classes(self, classes: dict[str, float], label: str) -> Iterator[Entry]:
        for noun, share in classes.items():
            weight = self._trust(label).certain_class + _CLASS_SLOPE * math.log(share)
            for form, kind in [] if self.relatives.is_taken(noun) else self._forms(noun):
                if form not in self.settled and kind == "cue":
                    yield Entry(
                        form, kind, label, round(min(weight, _STRONGEST_CLASS), 2), "values"
                    )

    def _paraphrases(self, phrases: dict[str, float], label: str) -> Iterator[Entry]:
        for relative in self.relatives.in_common(phrases):
            weight = round(_PARAPHRASE - relative.discount, 2)
            if weight >= FAINTEST and relative.word not in self.settled and not relative.is_taken:
                kind = "verb" if relative.is_verb else "cue"
                yield Entry(relative.word, kind, label, weight, relative.source)
