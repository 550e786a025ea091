"""The `joint` strategy: relations and mentions from the one best reading of a whole question."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, chain, islice
from typing import NamedTuple
from weakref import WeakKeyDictionary

from spacy.tokens import Doc

from ...errors import RelsurfError
from ...storage import State
from ..data import TrainingData
from ..gazetteer import Gazetteer
from ..protocols import Detection, Evidence, Mention, Source
from ..sources import ContextCues, SurfaceForms
from .decoder import Decoded, Encoded, Extra
from .kernel import QUESTION, RANK, detections
from .model import Model
from .reading import Reading, read
from .tables import CUE, MAX_WORDS

_BUILT_IN = (Gazetteer, SurfaceForms, ContextCues)
_OUTSIDE_GAIN = 8.0  # for a third party's evidence of weight 1


class _Kept(NamedTuple):
    """How a Doc was decoded. That holds for as long as the model and the input are the same."""

    model: Model
    question: Encoded
    decoded: Decoded
    number: int  # in its batch


class JointStrategy:
    def __init__(self, model: Model | None = None) -> None:
        self._model = model
        self._saved: State = {}
        self.keep_readings(0)

    def keep_readings(self, count: int) -> None:
        """From now on find so many for each Doc, so that `readings` need not decode it again."""
        self._kept_count = count
        self._kept: WeakKeyDictionary[Doc, _Kept] = WeakKeyDictionary()

    def initialize(self, data: TrainingData, sources: Mapping[str, Source]) -> None:
        from .training import train

        self._model = train(data, _gazetteer(sources).index, [_inner(s) for s in sources.values()])

    def update(self, data: TrainingData, sources: Mapping[str, Source]) -> None:
        from .training import seeded

        learned = (self._model or Model.from_state(self._saved, _gazetteer(sources).index)).learned
        self._model = seeded(_gazetteer(sources).index, learned)

    def model(self, sources: Mapping[str, Source]) -> Model:
        """The names belong to the gazetteer, which may be loaded after this strategy is."""
        if self._model is None:
            self._model = Model.from_state(self._saved, _gazetteer(sources).index)
        return self._model

    def __call__(self, docs: Sequence[Doc], sources: Mapping[str, Source]) -> list[Detection]:
        model = self.model(sources)
        windows = _encode(model, docs, sources)
        questions = list(chain.from_iterable(windows))
        if not questions:
            return []
        decoded = model.decoder(questions, self._kept_count or 1)
        found = detections(model, decoded)
        if self._kept_count:
            for doc, own, stop in zip(docs, windows, accumulate(map(len, windows)), strict=True):
                if len(own) == 1:
                    self._kept[doc] = _Kept(model, own[0], decoded, stop - 1)
        if len(found) == len(docs):
            return found
        rest = iter(found)
        return [_joined(islice(rest, len(own))) for own in windows]

    def readings(self, doc: Doc, sources: Mapping[str, Source], count: int) -> list[Reading]:
        """A question's best readings, best first. A text over MAX_WORDS gets an empty one."""
        model, tokens = self.model(sources), [token.text for token in doc[: MAX_WORDS + 1]]
        if len(tokens) > MAX_WORDS:
            return [Reading(tokens, [], 0.0)]
        [[question]] = _encode(model, [doc], sources)
        kept = self._kept.get(doc) if count <= self._kept_count else None
        if not (kept and kept.model is model and kept.question == question):
            kept = _Kept(model, question, model.decoder([question], count), 0)
        spans, _, scores = kept.decoded
        rows = spans[spans[:, QUESTION] == kept.number].tolist()
        return [
            read(model, tokens, [row for row in rows if row[RANK] == rank], score)
            for rank, score in enumerate(scores[kept.number, :count].tolist())
            if score > -float("inf")
        ]

    def to_state(self) -> State:
        return self._model.to_state() if self._model else self._saved

    def from_state(self, state: State) -> None:
        self._model, self._saved = None, state

    def __getstate__(self) -> State:
        return {"saved": self.to_state(), "kept_count": self._kept_count}

    def __setstate__(self, state: State) -> None:
        self.from_state(state["saved"])
        self.keep_readings(state["kept_count"])


def _encode(
    model: Model, docs: Sequence[Doc], sources: Mapping[str, Source]
) -> list[list[Encoded]]:
    """Each Doc's windows, with third parties' evidence. Ours is in the decoder's tables."""
    encoded = list(map(model.decoder.encode_doc, docs))
    for source in sources.values():
        if isinstance(_inner(source), _BUILT_IN):
            continue
        relations = {r.label: role for role, r in enumerate(model.index.graph.schema.relations)}
        for doc, windows in zip(docs, encoded, strict=True):
            for start, end, weights, _ in source(doc):
                window, first = divmod(start, MAX_WORDS)
                cues: list[Extra] = [
                    (
                        first,
                        first + end - start,
                        CUE,
                        relations[label],
                        _OUTSIDE_GAIN * float(weight),
                    )
                    for label, weight in weights.items()
                    if label in relations
                ]
                text, extras = windows[window]
                windows[window] = text, [*extras, *cues]
    return encoded


def _joined(windows: Iterable[Detection]) -> Detection:
    weights: dict[str, float] = {}
    mentions, evidence = [], []
    for number, found in enumerate(windows):
        shift = number * MAX_WORDS
        weights |= {label: w for label, w in found.weights.items() if w > weights.get(label, 0.0)}
        mentions += [Mention(a + shift, b + shift, role, id_) for a, b, role, id_ in found.mentions]
        evidence += [(a + shift, b + shift, labels, id_) for a, b, labels, id_ in found.evidence]
    return Detection(
        weights,
        mentions,
        [
            Evidence(start, end, {label: weights.get(label, 0.0) for label in labels}, id_)
            for start, end, labels, id_ in evidence
        ],
    )


def _inner(source: Source) -> Source:
    return getattr(source, "source", source)


def _gazetteer(sources: Mapping[str, Source]) -> Gazetteer:
    for source in map(_inner, sources.values()):
        if isinstance(source, Gazetteer):
            return source
    raise RelsurfError("The joint strategy needs names. Put a gazetteer among its `sources`.")
