"""Words mined from documents as evidence: P_F of Eq. 4 and P_C of Eq. 6."""

from collections.abc import Mapping

from spacy.tokens import Doc

from ..graph.schema import OBJECT, Schema
from ..lang.normalize import fold
from ..storage import State
from .data import TrainingData
from .protocols import Evidence

LabelTable = dict[str, dict[str, float]]  # folded word -> label -> probability


def label_table(words: Mapping[str, Mapping[int, float]], schema: Schema) -> LabelTable:
    """A word for an object infers the relation. As with names, one for a subject infers none."""
    table: LabelTable = {}
    for word, ends in sorted(words.items()):
        for end, probability in ends.items():
            relation, side = divmod(end, 2)
            if side == OBJECT:
                table.setdefault(fold(word), {})[schema.relations[relation].label] = probability
    return table


class WordSource:
    """Evidence from single words. It names no entity, so it gives no `.name` label."""

    def __init__(self, table: LabelTable | None = None) -> None:
        self.table = table or {}

    def update(self, data: TrainingData) -> None:
        labels = set(data.graph.schema.labels)
        self.table = {
            word: kept
            for word, weights in self.table.items()
            if (kept := {label: weight for label, weight in weights.items() if label in labels})
        }

    def __call__(self, doc: Doc) -> list[Evidence]:
        return [
            Evidence(token.i, token.i + 1, dict(weights))
            for token in doc
            if (weights := self.table.get(fold(token.text)))
        ]

    def to_state(self) -> State:
        return {"table": self.table}

    def from_state(self, state: State) -> None:
        self.table = state["table"]


class SurfaceForms(WordSource):
    """Words that stand for an unnamed entity."""

    def initialize(self, data: TrainingData) -> None:
        self.table = label_table(data.mined.surface, data.graph.schema)


class ContextCues(WordSource):
    """Words that govern or modify an entity."""

    def initialize(self, data: TrainingData) -> None:
        self.table = label_table(data.mined.context, data.graph.schema)
