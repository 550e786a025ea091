"""What a source of evidence and a strategy must offer. Third parties register their own."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from spacy.tokens import Doc

from ..storage import State
from .data import TrainingData


class Evidence(NamedTuple):
    """The tokens from `start` up to `end` suggest these labels."""

    start: int
    end: int
    weights: dict[str, float]
    kb_id: str = ""


class Mention(NamedTuple):
    start: int
    end: int
    role: str
    kb_id: str  # empty for a name that the graph lacks


class Detection(NamedTuple):
    weights: dict[str, float]  # R_u(r)
    mentions: list[Mention]
    evidence: list[Evidence]  # a token's R_w(r) is the most that any span over it gives r


class Source(Protocol):
    def initialize(self, data: TrainingData) -> None:
        """Learn from scratch."""

    def update(self, data: TrainingData) -> None:
        """Take in a changed graph, and keep what documents, logs and labels taught."""

    def to_state(self) -> State: ...

    def from_state(self, state: State) -> None: ...

    def __call__(self, doc: Doc) -> list[Evidence]: ...


class Strategy(Protocol):
    """Combines evidence. Each method gets the sources, by name, after they have had their turn."""

    def initialize(self, data: TrainingData, sources: Mapping[str, Source]) -> None: ...

    def update(self, data: TrainingData, sources: Mapping[str, Source]) -> None: ...

    def __call__(self, docs: Sequence[Doc], sources: Mapping[str, Source]) -> list[Detection]: ...

    def to_state(self) -> State: ...

    def from_state(self, state: State) -> None: ...
