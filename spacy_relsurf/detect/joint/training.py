"""Training the joint model: the graph first, then whatever else the user has."""

from collections.abc import Sequence

from ...names.index import NameIndex
from ..data import TrainingData
from ..protocols import Source
from .model import Model
from .seeds import Seeder
from .steer import check_rules


def seeded(index: NameIndex) -> Model:
    return Model.of(index, Seeder(index.graph, index.spelling.lang).entries())


def train(data: TrainingData, index: NameIndex, sources: Sequence[Source]) -> Model:
    check_rules(index)
    return seeded(index)
