"""The pieces that a plan is built from: a reading's parts, grouped and marked by its grammar."""

from dataclasses import dataclass, field
from typing import Literal

from ...detect.joint.reading import Part
from .patterns import Range

# A plain item is a word that has found no use yet.
ItemKind = Literal["type", "name", "value", "relation", "superlative", "comparative", "plain"]

SURE_CUE = 4.0
_GUESSED = ("vectors", "log", "documents", "values", "surface", "context")


@dataclass(eq=False)
class Item:
    kind: ItemKind
    start: int
    end: int
    parts: list[Part] = field(default_factory=list)
    types: list[str] = field(default_factory=list)  # root types that it may be, likeliest first
    # The relations that it may mean, measure or stand as the object of, each with its cost.
    relations: dict[int, float] = field(default_factory=dict)
    negated: bool = False
    after_or: bool = False
    after_and: bool = False
    is_either: bool = False  # what it joins was joined by "or"
    is_plural: bool = False
    # Of a type word:
    is_question_word: bool = False
    qualifies: bool = False  # it only owns the noun after it: "book prices"
    # Of a relation:
    also: list[int] = field(default_factory=list)  # "written and edited by"
    # Of a name or a value:
    nodes: tuple[int, ...] = ()
    is_choice: bool = False  # the nodes are several names, rather than namesakes
    within: Range | None = None
    # Of a superlative or a comparative:
    sign: int = 1  # 1 for more
    signs: dict[int, int] = field(default_factory=dict)  # where it differs by relation
    top: int | None = 1  # None only sorts
    counts: bool = False  # "the most books"
    measure_said: bool = False
    than: "Item | None" = None
    within_cue: "Item | None" = None  # the relation whose own name holds the superlative

    @property
    def is_fixed(self) -> bool:
        return self.kind in ("name", "value")

    @property
    def is_degree(self) -> bool:
        return self.kind in ("superlative", "comparative")

    @property
    def is_noun(self) -> bool:
        return self.kind == "type" or (self.kind == "relation" and not self.parts[0].marked)

    @property
    def is_guess(self) -> bool:
        return self.parts[0].source in _GUESSED

    def sign_for(self, relation: int) -> int:
        return self.signs.get(relation, self.sign)

    def absorb(self, other: "Item") -> None:
        """Take in a neighbour's words."""
        self.start, self.end = min(self.start, other.start), max(self.end, other.end)
        self.parts = [*self.parts, *other.parts]
