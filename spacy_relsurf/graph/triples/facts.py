"""What readers hand over: facts between keys, before types are settled and nodes numbered."""

import heapq
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from zlib import crc32

from ..origin import Origin
from ..schema import ValueKind

ANY_TYPE = ""


@dataclass
class Column:
    """One relation's facts from one source. An empty type is still to be inferred."""

    name: str
    subjects: list[str]  # a key for each fact
    objects: list[str]
    source: str
    subject_type: str = ""
    object_type: str = ""
    iri: str = ""
    decimal_mark: str | None = "."  # see Sheet
    # Where the source declares them: the objects' kind, and the numbers of some of their keys.
    kind: ValueKind | None = None
    values: dict[str, float] = field(default_factory=dict)
    is_read: bool = False  # its source settles its kind: with none, its objects are names

    def keys(self, side: int) -> list[str]:
        return (self.subjects, self.objects)[side]


@dataclass
class Facts:
    columns: list[Column] = field(default_factory=list)
    # By type and key, an id (or "") and a name. Any other key is its own name. Those of a type are
    # nodes even if no fact mentions them, and those under ANY_TYPE name whichever node has the key.
    entities: dict[str, dict[str, tuple[str, str]]] = field(default_factory=dict)
    aliases: dict[str, dict[str, list[str]]] = field(default_factory=dict)  # likewise
    parents: dict[str, str] = field(default_factory=dict)
    origin: Origin | None = None

    def extend(self, other: "Facts") -> None:
        """With facts whose entities are of other types."""
        self.columns += other.columns
        self.entities |= other.entities
        self.aliases |= other.aliases
        self.parents |= other.parents
        self.origin = other.origin or self.origin

    def add_aliases(self, type_name: str, pairs: Iterable[tuple[str, str]]) -> None:
        """From pairs of a key and another name for it."""
        listed = self.aliases.setdefault(type_name, {})
        for key, alias in pairs:
            listed.setdefault(key, []).append(alias)

    @cached_property
    def last_words(self) -> dict[str, list[str]]:
        """The last words of the objects, by what comes before them."""
        words: dict[str, list[str]] = {}
        for text in {text for column in self.columns for text in column.objects}:
            start, _, word = text.rpartition(" ")
            if start and word.isalpha():
                words.setdefault(start, []).append(word)
        return words

    def names(self, keys: Collection[str]) -> list[str]:
        found: dict[str, str] = {}
        for listed in self.entities.values():
            found |= {key: listed[key][1] for key in listed.keys() & keys}
        return [found.get(key, key) for key in keys]


def sample(texts: Iterable[str], size: int = 300) -> list[str]:
    """Some of the distinct texts, the same ones whatever their order."""
    return sorted(heapq.nsmallest(size, set(texts), key=lambda text: (crc32(text.encode()), text)))
