"""The pieces that a plan is built from: a reading's parts, grouped and marked by its grammar."""

from dataclasses import dataclass, field
from typing import Literal

from ..detect.joint.reading import Part
from ..query.plan import Range

ItemKind = Literal["type", "name", "value", "relation", "degree"]


@dataclass(eq=False)
class Item:
    kind: ItemKind
    start: int
    end: int
    parts: list[Part] = field(default_factory=list)
    types: list[str] = field(default_factory=list)  # root types that it may be, likeliest first
    # The relations that it may mean, or stand as the object of, each with its cost.
    relations: dict[int, float] = field(default_factory=dict)
    also: list[int] = field(default_factory=list)  # "written and edited by"
    is_either: bool = False  # "written or edited by"
    nodes: tuple[int, ...] = ()
    is_choice: bool = False  # the nodes are several names, rather than namesakes
    within: Range | None = None
    negated: bool = False
    after_or: bool = False
    after_and: bool = False
    is_plural: bool = False
    is_question_word: bool = False
    qualifies: bool = False  # a type word that only owns the noun after it: "book prices"
    # Of a degree:
    signs: dict[int, int] = field(default_factory=dict)  # by relation; 1 for the most
    sign: int = 1
    top: int | None = 1
    than: "Item | None" = None
    counts: bool = False  # "the most books"
    measure_said: bool = False
    within_cue: "Item | None" = None  # the relation whose own name holds this superlative

    @property
    def is_fixed(self) -> bool:
        return self.kind in ("name", "value")
