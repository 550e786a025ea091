"""One way to understand a question, with what its plan gives."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ..detect.joint.reading import Part, Reading
from ..query.algebra import Plan
from ..query.results import Cell, Result


class Name(NamedTuple):
    """A name in the question, with the role, labels and nodes that it has in the plan."""

    part: Part
    role: str
    labels: list[str]
    nodes: tuple[int, ...]


@dataclass(frozen=True)
class Candidate:
    plan: Plan
    reading: Reading
    result: Result
    answers: list[str]  # the result as distinct strings, best first
    relations: frozenset[str]  # the labels of those that the plan follows
    names: tuple[Name, ...]
    notes: tuple[str, ...] = ()  # sentences on names that were misspelt or partial
    doubt: str = ""  # a sentence on namesakes, if this was chosen among some
    lists_facts: bool = False  # each row is a subject, a relation and an object

    @cached_property
    def cells(self) -> frozenset[Cell]:
        return frozenset(rounded(cell) for row in self.result.rows for cell in row) - {None}


def rounded(cell: Cell) -> Cell:
    """Two ways to one sum may differ in the last digits."""
    return float(f"{cell:.9g}") if isinstance(cell, float) else cell
