"""Training the joint model: the graph first, then whatever else the user has."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain

import spacy

from ...lang.tokenizing import guarded
from ...mining.wording import Wording, mine_wording
from ...names.index import NameIndex
from ..data import TrainingData
from ..protocols import Source
from ..sources import SurfaceForms, WordSource
from .documents import Teacher
from .lexicon import Entry
from .model import Learned, Model
from .naming import Namer
from .seeds import Seeder
from .selftrain import learn_from_log
from .supervise import fit_classifier, label_cues
from .synonyms import check_rules
from .tables import MAX_WORDS

_MINED_WEIGHT = 1.5  # enough to tip a choice of role, too little to bring in a relation


def seeded(index: NameIndex, learned: Learned) -> Model:
    """A model of this graph that knows what another has learned."""
    return Model.of(index, Seeder(index, learned.readable_names).entries, learned)


def train(data: TrainingData, index: NameIndex, sources: Sequence[Source] = ()) -> Model:
    check_rules(index)
    wording = mine_wording(data.snippets, chain.from_iterable(data.pairs), index)
    return learn_from_questions(read_up(index, wording, sources), data)


def read_up(index: NameIndex, wording: Wording, sources: Sequence[Source] = ()) -> Model:
    """The model before it has seen any question."""
    namer = Namer(index.graph, index.spelling.lang, wording)
    seeder = Seeder(index, namer.names())
    entries = list(Teacher(seeder, namer).entries(wording.cues))
    entries += [
        Entry(word, "cue", label, round(_MINED_WEIGHT * share, 2), _source_name(source))
        for source in sources
        if isinstance(source, WordSource)
        for word, shares in source.table.items()
        for label, share in shares.items()
    ]
    return Model.of(index, seeder.entries, Learned(entries, readable_names=seeder.readable))


def learn_from_questions(model: Model, data: TrainingData) -> Model:
    if not data.questions and not data.labelled:
        return model
    tokenizer = guarded(spacy.blank(data.lang)).make_doc

    def tokenised(texts: Iterable[str]) -> list[list[str]]:
        return [[token.lower_ for token in tokenizer(text[:1000])][:MAX_WORDS] for text in texts]

    labelled = tokenised(question.text for question in data.labelled)
    labels = [question.relations for question in data.labelled]
    examples = list(zip(labelled, labels, strict=True))
    if examples:
        entries = [*model.learned.entries, *label_cues(model, examples)]
        model = model.taught(replace(model.learned, entries=entries))
    log = [*tokenised(dict.fromkeys(data.questions)), *labelled]
    model = learn_from_log(model, log, data.seed)
    return fit_classifier(model, examples) if examples else model


def _source_name(source: Source) -> str:
    return "surface" if isinstance(source, SurfaceForms) else "context"
