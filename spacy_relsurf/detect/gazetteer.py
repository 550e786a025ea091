"""Names in a question, with the prior P_E of Eq. 1."""

from collections import Counter

from spacy.tokens import Doc

from ..graph.schema import OBJECT, Schema, name_label
from ..names.index import NameIndex
from ..storage import State
from .data import TrainingData
from .protocols import Evidence


def end_labels(schema: Schema, end: int) -> list[str]:
    """What a name at this end says. Being a subject tells nothing of the relation."""
    relation, side = divmod(end, 2)
    name = name_label(schema.end_types[end])
    return [schema.relations[relation].label, name] if side == OBJECT else [name]


class Gazetteer:
    index: NameIndex

    def __init__(self, drop_common_words: bool = True) -> None:
        self.drop_common_words = drop_common_words

    def initialize(self, data: TrainingData) -> None:
        self.index = data.name_index

    def update(self, data: TrainingData) -> None:
        self.index = NameIndex.build(data.graph, data.lang, self.index.steering)

    def __call__(self, doc: Doc) -> list[Evidence]:
        tokens = [token.text for token in doc]
        graph, is_common, found = self.index.graph, self.index.is_common_word, []
        for start, end, nodes in self.index.find(tokens):
            if self.drop_common_words and end - start == 1 and is_common(tokens[start]):
                continue
            degrees = [graph.degrees(node) for node in nodes]
            counts: Counter[str] = Counter()
            for degree in degrees:
                for tag, count in degree.items():
                    counts.update(dict.fromkeys(end_labels(graph.schema, tag), count))
            totals = [sum(degree.values()) for degree in degrees]
            weights = {label: count / sum(totals) for label, count in counts.items()}
            best = nodes[totals.index(max(totals))]
            found.append(Evidence(start, end, weights, graph.node_id(best)))
        return found

    def to_state(self) -> State:
        return self.index.to_state()

    def from_state(self, state: State) -> None:
        self.index = NameIndex.from_state(state)
