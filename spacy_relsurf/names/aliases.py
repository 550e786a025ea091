"""The ways in which people shorten and bend a name, each with how often they do it."""

import re
from collections import Counter
from collections.abc import Iterator
from enum import IntEnum

import numpy as np

from ..graph.model import Graph
from ..lang import load_language
from ..lang.lexical import load_words
from ..lang.normalize import without_bracket, written_words
from ..lang.proper_names import countries_by_name
from .spelling import Spelling

MAX_NAME_WORDS = 24


class Form(IntEnum):
    """From the surest to the loosest."""

    FULL = 0
    GIVEN = 1  # an alias from the graph or the synonyms file
    VARIANT = 2  # no article, a numeral as digits
    INFLECTED = 3
    DEMONYM = 4
    SHORT = 5  # no middle name, or no generic tail such as "Holdings"
    SURNAME = 6
    TITLE_PART = 7  # either side of a colon
    OPENING = 8
    LAST_WORD = 9


# How often a mention takes each form, relative to the full name.
FORM_SHARES = np.array([1.0, 1.0, 0.5, 0.4, 1.0, 0.8, 0.1, 0.1, 0.01, 0.003])

_PARTS = re.compile(r": | [-–—] |, | / ")
_LETTER_NUMERALS = {"I": "1", "V": "5", "X": "10"}
_SAMPLE = 2000
_CATEGORY_DEGREE = 3


def personal_types(graph: Graph) -> set[int]:
    """The root types whose names are those of people."""
    from ..graph.tables.people import PERSON, look_like_people

    found = set()
    for root, type_name in enumerate(graph.schema.root_types):
        nodes = np.flatnonzero(graph.node_types == root)
        sample = [graph.names[node] for node in nodes[:: len(nodes) // _SAMPLE + 1].tolist()]
        if type_name == PERSON or look_like_people(sample):
            found.add(root)
    return found


class AliasMaker:
    def __init__(self, graph: Graph, spelling: Spelling) -> None:
        self.graph, self.spelling = graph, spelling
        self.language = load_language(spelling.lang)
        self.replies = {w for name in ("yes", "no") for w in self.language.syntax.get(name, [])}
        self.words = load_words(spelling.lang)
        self.countries = countries_by_name(spelling.lang)
        self.personal = personal_types(graph)
        schema = graph.schema
        self.value_types = {schema.root_types.index(schema.root(name)) for name in schema.kinds}
        self.endings = Counter(
            (root, without_bracket(name).rpartition(" ")[2])
            for root, name in zip(graph.node_types.tolist(), graph.names, strict=True)
        )

    def __iter__(self) -> Iterator[tuple[int, list[str], Form]]:
        """(node, words, form). Values have no names: questions give them in other words."""
        graph = self.graph
        incoming = np.bincount(graph.triples[:, 2], minlength=len(graph)).tolist()
        for node, (name, root) in enumerate(
            zip(graph.names, graph.node_types.tolist(), strict=True)
        ):
            if root not in self.value_types:
                for words, form in self._forms(name, root, incoming[node]):
                    yield node, words, form
        for node, alias in zip(graph.alias_nodes.tolist(), graph.aliases, strict=True):
            yield node, self._spell(alias), Form.GIVEN

    def _spell(self, text: str) -> list[str]:
        return [word for word in self.spelling.words(written_words(text)) if word]

    def _forms(self, name: str, root: int, incoming: int) -> Iterator[tuple[list[str], Form]]:
        bare = without_bracket(name)
        if bare[:1] == "#" and bare[1:].isdecimal():  # a record with no name
            return
        words = self._spell(bare)
        # The "no" of a column of yes and no would otherwise be found in "no pets".
        if not words or len(words) > MAX_NAME_WORDS or (incoming and bare.lower() in self.replies):
            return
        yield words, Form.FULL
        if bare != name:
            yield self._spell(name), Form.GIVEN
        if len(words) > 1 and words[0] in self.language.articles:
            words = words[1:]
            yield words, Form.VARIANT
        last = bare.rpartition(" ")[2]
        if len(words) > 1 and last in _LETTER_NUMERALS:
            yield [*words[:-1], _LETTER_NUMERALS[last]], Form.VARIANT
        if root not in self.personal or incoming >= _CATEGORY_DEGREE:
            yield from self._inflected(words, last, incoming)
        if len(words) > 1:
            yield from self._shortened(bare, words, root)

    def _inflected(
        self, words: list[str], last: str, incoming: int
    ) -> Iterator[tuple[list[str], Form]]:
        if incoming and (country := self.countries.get("".join(words))):
            yield from ((self._spell(name), Form.VARIANT) for name in country.names)
            yield from ((self._spell(demonym), Form.DEMONYM) for demonym in country.demonyms)
        # Categories are inflected; a title or a minor name is said as it stands.
        if last.isalpha() and (last.islower() or incoming >= _CATEGORY_DEGREE or self._is_small):
            forms = self.words.inflections(last.lower())
            if last.islower() and incoming >= _CATEGORY_DEGREE:
                forms = [*forms, *self.words.family(last)]
            for form in dict.fromkeys([*forms, self.words.lemma(last.lower()), last.lower() + "s"]):
                if (word := self.spelling.word(form)) != words[-1] and len(words[-1]) > 2:
                    yield [*words[:-1], word], Form.INFLECTED

    @property
    def _is_small(self) -> bool:
        return len(self.graph) < 20_000

    def _shortened(
        self, bare: str, words: list[str], root: int
    ) -> Iterator[tuple[list[str], Form]]:
        last = bare.rpartition(" ")[2]
        recurs = words[-1] in self.words.common and self.endings[root, last] >= 3
        if recurs and self._is_generic(last):
            yield words[:-1], Form.SHORT
        elif root in self.personal and len(words) <= 5:
            yield words[-1:], Form.SURNAME
            if len(words) > 2:
                yield [words[0], words[-1]], Form.SHORT
                yield words[-2:], Form.SURNAME
        elif not words[-1][0].isdecimal():
            yield words[-1:], Form.LAST_WORD
            if len(words) > 2:
                yield words[-2:], Form.LAST_WORD
        if len(parts := _PARTS.split(bare)) > 1:
            for part in map(self._spell, parts):
                yield part, Form.TITLE_PART
                if len(part) > 1 and part[0] in self.language.articles:
                    yield part[1:], Form.TITLE_PART
        for length in range(1, min(len(words), 4)):
            yield words[:length], Form.OPENING

    def _is_generic(self, last: str) -> bool:
        """A common noun ("Holdings") rather than a common name ("Smith")."""
        return self.words.is_inflected(last.lower())
