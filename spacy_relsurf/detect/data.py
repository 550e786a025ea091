"""Everything that training may read, with the costly derived parts built once, on demand."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from ..graph.model import Graph
from ..names.index import NameIndex
from ..steering import Steering

if TYPE_CHECKING:
    from ..graph.texts import Snippet


class LabelledQuestion(NamedTuple):
    text: str
    relations: list[str]


@dataclass
class TrainingData:
    graph: Graph
    lang: str = "en"
    snippets: list["Snippet"] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)
    labelled: list[LabelledQuestion] = field(default_factory=list)
    steering: Steering = field(default_factory=Steering)
    seed: int = 0

    @cached_property
    def name_index(self) -> NameIndex:
        return NameIndex.build(self.graph, self.lang, self.steering)
