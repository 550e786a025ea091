"""The `joint` strategy: relations and mentions from the one best reading of a whole question."""

from collections.abc import Mapping, Sequence

from spacy.tokens import Doc

from ...errors import RelsurfError
from ...storage import State
from ..data import TrainingData
from ..gazetteer import Gazetteer
from ..protocols import Detection, Source
from ..sources import ContextCues, SurfaceForms
from .decoder import Encoded, Extra
from .kernel import NODE, RANK
from .model import Model
from .reading import Reading, read
from .tables import CUE, MAX_WORDS, NAME, PLAIN, UNKNOWN

_BUILT_IN = (Gazetteer, SurfaceForms, ContextCues)
_OUTSIDE_GAIN = 8.0  # for a third party's evidence of weight 1

# Where a window's results go: its Doc's weights, mentions and evidence, and its first token.
Place = tuple[dict[str, float], list, list, int]


class JointStrategy:
    def __init__(self, model: Model | None = None) -> None:
        self._model = model
        self._saved: State = {}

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
        outside = _outside(sources)
        encode = model.decoder.encode_doc
        found, questions, places = [], [], []
        for doc in docs:
            found.append(detection := Detection({}, [], []))
            if len(doc) <= MAX_WORDS and not outside:
                questions.append(encode(doc))
                places.append((*detection, 0))
            else:
                windows = _windows(model, doc, outside)
                questions += windows
                places += [(*detection, MAX_WORDS * i) for i in range(len(windows))]
        if questions:
            _fill(model, questions, places)
        return found

    def readings(self, doc: Doc, sources: Mapping[str, Source], count: int) -> list[Reading]:
        """A question's best readings, best first. A text over MAX_WORDS gets an empty one."""
        model, tokens = self.model(sources), [token.text for token in doc[: MAX_WORDS + 1]]
        if len(tokens) > MAX_WORDS:
            return [Reading(tokens, [], 0.0)]
        spans, _, scores = model.decoder(_windows(model, doc, _outside(sources))[:1], count)
        return [
            read(model, tokens, spans[spans[:, RANK] == rank].tolist(), score)
            for rank, score in enumerate(scores[0].tolist())
            if score > -float("inf")
        ]

    def to_state(self) -> State:
        return self._model.to_state() if self._model else self._saved

    def from_state(self, state: State) -> None:
        self._model, self._saved = None, state

    def __getstate__(self) -> State:
        return {"_model": None, "_saved": self.to_state()}


def _fill(model: Model, questions: list[Encoded], places: list[Place]) -> None:
    """Plain tuples stand in for Mention and Evidence, which take several times as long to make."""
    spans, weights, _ = model.decoder(questions)
    labels, span_labels, node_id = model.labels, model.span_labels, model.index.graph.node_id
    roles = model.decoder.role_types
    for question, number, weight, _ in zip(*weights.T.tolist(), strict=True):
        known, label = places[int(question)][0], labels[int(number)]
        if weight > known.get(label, 0.0):
            known[label] = weight
    # By column, since a list for each row would keep the garbage collector busy.
    columns = spans[::-1, : NODE + 1].T.tolist()
    for question, _, start, end, kind, role, node in zip(*columns, strict=True):
        if kind == PLAIN:
            continue
        known, mentions, evidence, shift = places[question]
        kb_id = node_id(node) if kind == NAME else ""
        if kind >= NAME:
            mentions.append((start + shift, end + shift, roles[role], kb_id))
        if given := span_labels[kind in (NAME, UNKNOWN)][role]:
            shares = {}
            for label in given:
                shares[label] = known.get(label, 0.0)
            evidence.append((start + shift, end + shift, shares, kb_id))
    for _, mentions, _, shift in places:
        if shift == MAX_WORDS:
            mentions.sort()


def _windows(model: Model, doc: Doc, outside: list[Source]) -> list[Encoded]:
    tokens = [token.text for token in doc]
    windows = [
        model.decoder.encode(tokens[start : start + MAX_WORDS])
        for start in range(0, max(len(tokens), 1), MAX_WORDS)
    ]
    relations = {r.label: role for role, r in enumerate(model.index.graph.schema.relations)}
    for source in outside:
        for start, end, weights, _ in source(doc):
            window, first = divmod(start, MAX_WORDS)
            cues: list[Extra] = [
                (first, first + end - start, CUE, relations[label], _OUTSIDE_GAIN * weight)
                for label, weight in weights.items()
                if label in relations
            ]
            windows[window] = windows[window]._replace(extras=[*windows[window].extras, *cues])
    return windows


def _inner(source: Source) -> Source:
    return getattr(source, "source", source)


def _outside(sources: Mapping[str, Source]) -> list[Source]:
    """Third parties' sources. The built-in ones are folded into the decoder's tables."""
    return [source for source in sources.values() if not isinstance(_inner(source), _BUILT_IN)]


def _gazetteer(sources: Mapping[str, Source]) -> Gazetteer:
    for source in map(_inner, sources.values()):
        if isinstance(source, Gazetteer):
            return source
    raise RelsurfError("The joint strategy needs names. Put a gazetteer among its `sources`.")
