"""How the source RDF wrote what the graph holds, so that queries can be run on that source."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from ..storage import State

SUBJECT_SLOT, OBJECT_SLOT = "?__subject", "?__object"

_UNSAFE_IN_TEXT = re.compile(r'["\\\x00-\x1f]|(?<=\\)[uU]')
_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\r": "\\r"}


@dataclass
class Spelling:
    """How one predicate's statements differ from the graph's facts. The default is: not at all."""

    path: str = ""  # a SPARQL property path that stands in for the predicate, as through a list
    tests: list[str] = field(default_factory=list)  # SPARQL that holds for the statements kept
    datatypes: list[str] = field(default_factory=list)  # of its literals
    # Texts that the graph writes in another way; one that it leaves out maps to "".
    respelt: dict[str, str] = field(default_factory=dict)
    placeholders: list[str] = field(default_factory=list)  # such as "n/a": no value, but a name
    implied: list[list[str]] = field(default_factory=list)  # unstated subjects and objects


@dataclass(frozen=True)
class Origin:
    spellings: dict[str, Spelling] = field(default_factory=dict)  # by the predicate's IRI
    # A blank node can only be told by what is said of it: pairs of a property path and a term.
    # They are listed under the reader's key, and in a graph under the node's number.
    blanks: dict[str, list[list[str]]] = field(default_factory=dict)

    def numbered(self, keys: Iterable[str]) -> "Origin":
        """For a graph whose nodes have these keys."""
        if not self.blanks:
            return self
        said = {str(node): self.blanks[key] for node, key in enumerate(keys) if key in self.blanks}
        return Origin(self.spellings, said)

    def to_state(self) -> State:
        return {"spellings": {k: vars(s) for k, s in self.spellings.items()}, "blanks": self.blanks}

    @classmethod
    def from_state(cls, state: State) -> "Origin":
        spellings = {iri: Spelling(**fields) for iri, fields in state["spellings"].items()}
        return cls(spellings, state["blanks"])


def language_test(path: str, lang: str) -> str:
    """Of a subject's texts, those in `lang` or in none, or else in English, or else all."""

    def fits(term: str) -> str:
        return f'LANG({term}) IN ("", "mul") || LANGMATCHES(LANG({term}), "{lang}")'

    english = f'LANGMATCHES(LANG(?__other), "en") && !LANGMATCHES(LANG({OBJECT_SLOT}), "en")'
    better = f"isLiteral(?__other) && ({fits('?__other')} || {english})"
    return (
        f"!isLiteral({OBJECT_SLOT}) || {fits(OBJECT_SLOT)} || "
        f"NOT EXISTS {{ {SUBJECT_SLOT} {path} ?__other FILTER({better}) }}"
    )


def quote_text(text: str) -> str:
    # Some engines decode \u before they parse, so no backslash of the text may precede a "u".
    escaped = _UNSAFE_IN_TEXT.sub(lambda m: _ESCAPES.get(m[0], f"\\u{ord(m[0]):04X}"), text)
    return f'"{escaped}"'
