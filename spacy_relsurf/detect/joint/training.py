"""Training the joint model: the graph first, then whatever else the user has."""

from collections.abc import Iterable, Sequence
from itertools import chain

import spacy

from ...lang.tokenizing import guarded
from ...names.index import NameIndex
from ..data import TrainingData
from ..protocols import Source
from ..sources import SurfaceForms, WordSource
from .documents import learn_from_documents
from .lexicon import Entry
from .model import Learned, Model
from .seeds import Seeder
from .selftrain import learn_from_log
from .steer import check_rules
from .supervise import fit_classifier, label_cues
from .tables import MAX_WORDS

_MINED_WEIGHT = 1.5  # enough to tip a choice of role, too little to bring in a relation


def seeded(index: NameIndex) -> Model:
    return Model.of(index, Seeder(index).entries())


def train(data: TrainingData, index: NameIndex, sources: Sequence[Source]) -> Model:
    check_rules(index)
    return teach(seeded(index), data, sources)


def teach(model: Model, data: TrainingData, sources: Sequence[Source] = ()) -> Model:
    tokenizer = guarded(spacy.blank(data.lang)).make_doc

    def tokenised(texts: Iterable[str]) -> list[list[str]]:
        return [[token.lower_ for token in tokenizer(text[:1000])][:MAX_WORDS] for text in texts]

    entries = [
        Entry(word, "cue", label, round(_MINED_WEIGHT * share, 2), _source_name(source))
        for source in sources
        if isinstance(source, WordSource)
        for word, shares in source.table.items()
        for label, share in shares.items()
    ]
    if data.snippets:
        entries += learn_from_documents(model, data.snippets, chain.from_iterable(data.pairs))
    labelled = tokenised(question.text for question in data.labelled)
    labels = [question.relations for question in data.labelled]
    examples = list(zip(labelled, labels, strict=True))
    if examples:
        entries += label_cues(model, examples)
    model = model.taught(Learned(entries))
    if log := [*tokenised(dict.fromkeys(data.questions)), *labelled]:
        model = learn_from_log(model, log, data.seed)
    return fit_classifier(model, examples) if examples else model


def _source_name(source: Source) -> str:
    return "surface" if isinstance(source, SurfaceForms) else "context"
