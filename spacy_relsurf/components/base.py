"""The lifecycle that all components share: initialising, batching, updating and saving."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple, Self

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import minibatch

from ..detect.data import TrainingData
from ..errors import RelsurfError
from ..evaluation.gold import gold_row
from ..graph.model import Graph
from ..graph.options import ReadOptions
from ..graph.sources.given import refuse_passwords
from ..names.index import NameIndex
from ..storage import State, state_from_bytes, state_from_disk, state_to_bytes, state_to_disk
from .inputs import STARTER, Inputs, fingerprint, load_data, takes_settings

# The fingerprint of a component whose training stopped half way.
_UNFINISHED = "unfinished"


class Run(NamedTuple):
    """A training run's data, held until the last component of the pipeline has used it."""

    data: TrainingData
    options: ReadOptions
    stamp: object = None  # of the inputs, where the component was given them itself


class Component(Pipe):
    """Subclasses fill in `predict`, `set_annotations` and the four methods that hold state."""

    # Annotations that outlive a few collections make the garbage collector sweep the whole heap,
    # which halves the speed at spaCy's default batch of 1,000.
    max_batch = 64

    def __init__(self, name: str, lang: str, upstream: Sequence["Component"] = ()) -> None:
        self.name = name
        self.lang = lang
        self.upstream = list(upstream)  # the earlier components that this one reads
        self.cfg: dict[str, Any] = {}  # what it was trained on; empty until then
        self._run: Run | None = None
        self.register_extensions()

    def predict(self, docs: Sequence[Doc]) -> Sequence[Any]:
        """One result for each Doc, which is left as it is."""
        self.require_trained()
        return self._predict(docs)

    def set_annotations(self, docs: Sequence[Doc], results: Sequence[Any]) -> None:
        raise NotImplementedError

    def register_extensions(self) -> None:
        """Called on construction, and again after unpickling in a new process."""

    def _predict(self, docs: Sequence[Doc]) -> Sequence[Any]:
        raise NotImplementedError

    def _learn(self, data: TrainingData) -> None:
        raise NotImplementedError

    def _update(self, data: TrainingData) -> None:
        raise NotImplementedError

    def _to_state(self) -> State:
        raise NotImplementedError

    def _from_state(self, state: State) -> None:
        raise NotImplementedError

    @property
    def index(self) -> NameIndex | None:
        """The names, where this component or one that it reads holds a gazetteer."""
        indexes = (component.index for component in self.upstream)
        return next((index for index in indexes if index is not None), None)

    @property
    def graph(self) -> Graph:
        self.require_trained()
        if self.index is None:
            raise RelsurfError(
                f"'{self.name}' holds no graph. Put a gazetteer among its sources and train again."
            )
        return self.index.graph

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.cfg.get("labels", ()))

    @property
    def graph_id(self) -> str | None:
        return self.cfg.get("graph_id")

    @property
    def is_trainable(self) -> bool:
        # `nlp.pipe` asks this just before it starts its processes. It is the last chance to load
        # the starter once, in the parent, and not in each child.
        if not self.cfg:
            self.require_trained()
        return False

    def __call__(self, doc: Doc) -> Doc:
        docs = (doc,)
        self.set_annotations(docs, self.predict(docs))
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        error_handler = self.get_error_handler()
        for docs in minibatch(stream, size=min(batch_size, self.max_batch)):
            try:
                self.set_annotations(docs, self.predict(docs))
            except Exception as error:
                error_handler(self.name, self, docs, error)
            else:
                yield from docs

    @takes_settings
    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
        **settings: Any,
    ) -> None:
        """Learn from the files that `settings` name: the fields of `Inputs` and `ReadOptions`.

        With no graph, learn from what an earlier component has just read, or else keep what is
        already loaded.
        """
        inputs = Inputs.from_settings(**settings)
        refuse_passwords(nlp and nlp.config)
        peers = components_of(nlp, enabled_only=True) if nlp else []
        run: Run | None
        if inputs.graph:
            run = self._read(inputs, peers, get_examples)
        elif inputs.files:
            raise RelsurfError(
                f"'{self.name}' was given {inputs.files[0]} but no graph. Set `graph` too."
            )
        else:
            run = self._upstream_run()
        try:
            if run:
                self._train(run, frozen=nlp.disabled if nlp else ())
        finally:
            if self not in peers[:-1]:
                for component in [self, *self.upstream, *peers]:
                    component._run = None

    def update_graph(self, data: TrainingData, options: ReadOptions) -> None:
        """Take in a changed graph, after the components that this one reads have done so."""
        self._record(self._update, Run(data, options))

    def require_trained(self) -> None:
        if not self.cfg:
            self._train(self._upstream_run() or self._default_run(), frozen=self._trained_names())
        graph_id = self.cfg["graph_id"]
        if graph_id == _UNFINISHED:
            raise RelsurfError(f"Training '{self.name}' did not finish. Initialise it again.")
        for component in self.upstream:
            if component.graph_id != graph_id:
                raise RelsurfError(
                    f"'{self.name}' reads '{component.name}', which was trained on another "
                    "graph. Initialise both from the same files."
                )

    def _read(
        self,
        inputs: Inputs,
        peers: Sequence["Component"],
        get_examples: Callable[[], Iterable[Example]] | None,
    ) -> Run:
        stamp = inputs.stamp()
        for peer in peers:
            if peer is not self and peer._run and peer._run.stamp == stamp:
                return peer._run
        examples = map(gold_row, get_examples() if get_examples else ())
        return Run(load_data(inputs, self.lang, examples), inputs.options, stamp)

    def _upstream_run(self) -> Run | None:
        runs = (component._run for component in self.upstream)
        return next((run._replace(stamp=None) for run in runs if run), None)

    def _trained_names(self) -> list[str]:
        return [component.name for component in self.upstream if component.cfg]

    def _default_run(self) -> Run:
        """For a component used before it is initialised: its upstream's graph, or the starter."""
        for component in self.upstream:
            if component.cfg and (index := component.index) is not None:
                data = TrainingData(index.graph, self.lang, steering=index.steering)
                return Run(data, component.read_options)
        warnings.warn(
            f"'{self.name}' has no graph, so it is using the bundled starter graph of films. "
            f"For your own, call nlp.get_pipe('{self.name}').initialize(graph='your_file.csv').",
            stacklevel=2,
        )
        return Run(load_data(STARTER, "en"), STARTER.options)

    def _train(self, run: Run, frozen: Sequence[str] = ()) -> None:
        """Train what this component reads too, unless that has settings of its own or is frozen."""
        for component in self.upstream:
            held = component._run
            settled = held and (held.stamp or held.data is run.data)
            if not settled and not (component.cfg and component.name in frozen):
                component._train(run._replace(stamp=None), frozen)
        self._record(self._learn, run)
        self._run = run

    def _record(self, step: Callable[[TrainingData], None], run: Run) -> None:
        self.cfg = {
            "graph_id": fingerprint(run.data.graph),
            "labels": run.data.graph.schema.labels,
            "read_options": asdict(run.options),
            "seed": run.data.seed,
        }
        try:
            self.require_trained()
            step(run.data)
        except BaseException:
            self.cfg["graph_id"] = _UNFINISHED
            raise

    @property
    def read_options(self) -> ReadOptions:
        return ReadOptions(**self.cfg["read_options"])

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        state_to_disk(self._saved(), Path(path))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        return self._restore(state_from_disk(Path(path)))

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return state_to_bytes(self._saved())

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        return self._restore(state_from_bytes(bytes_data))

    def _saved(self) -> State:
        self.require_trained()
        return {"cfg": self.cfg, "learned": self._to_state()}

    def _restore(self, state: State) -> Self:
        self._from_state(state["learned"])
        self.cfg, self._run = state["cfg"], None
        return self

    def __reduce__(self) -> tuple:
        return _blank, (type(self),), {**vars(self), "_run": None}

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        vars(self).update(attributes)
        self.register_extensions()


def components_of(nlp: Language, *, enabled_only: bool = False) -> list[Component]:
    pipes = nlp.pipeline if enabled_only else nlp.components
    return [pipe for _, pipe in pipes if isinstance(pipe, Component)]


def _blank(kind: type[Component]) -> Component:
    return kind.__new__(kind)
