"""From the `[initialize]` settings to the data that training reads."""

import logging
import warnings
import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, SkipValidation, TypeAdapter, ValidationError, with_config

from ..detect.data import LabelledQuestion, TrainingData
from ..errors import RelsurfError
from ..evaluation.gold import match_labels, read_gold
from ..graph.model import Graph
from ..graph.options import ReadOptions
from ..graph.schema import Schema
from ..graph.sources.given import Source, as_sources
from ..names.synonyms_file import read_steering

STARTER_FOLDER = Path(__file__).parent.parent / "starter"

_DATA_FOLDER_FILES = ("schema", "snippets", "questions", "synonyms")

# A path or a URL, a data frame, a sequence of those, or a mapping from table names to frames.
Sources = Any

logger = logging.getLogger(__name__)
# spaCy checks the settings with a pydantic model, whose deprecated `schema` method nothing calls.
warnings.filterwarnings("ignore", 'Field name "schema" in "InitArgModel"')


@with_config(ConfigDict(extra="forbid"))
@dataclass(frozen=True)
class Inputs:
    """The files and settings of one training run. Equal inputs give equal data."""

    graph: SkipValidation[tuple[Source, ...]] = ()
    schema: Path | None = None
    snippets: Path | None = None
    snippets_column: str | None = None
    questions: Path | None = None
    questions_column: str | None = None
    labels: Path | None = None
    synonyms: Path | None = None
    seed: int = 0
    parser: str | None = None
    encoder: Path | None = None
    cache: Path | None = None
    workers: int = 1
    scheduler: str | None = None
    options: ReadOptions = field(default_factory=ReadOptions)

    @classmethod
    def from_settings(cls, graph: Sources = None, **settings: Any) -> "Inputs":
        """From a flat block of settings, in which None or an empty string means unset."""
        settings = {name: value for name, value in settings.items() if value not in (None, "")}
        paths = as_sources(graph)
        folder = paths[0] if len(paths) == 1 else None
        if isinstance(folder, Path) and (graph_file := _find_file(folder, "graph")):
            for name in _DATA_FOLDER_FILES:
                settings[name] = settings.get(name) or _find_file(folder, name)
            paths = (graph_file,)
        options = {f.name: settings.pop(f.name) for f in fields(ReadOptions) if f.name in settings}
        reading = ReadOptions(**options)
        try:
            return TypeAdapter(cls).validate_python(
                {"graph": paths, "options": reading, **settings}
            )
        except ValidationError as error:
            problem = error.errors()[0]
            raise RelsurfError(
                f"Can't use the setting {problem['loc'][-1]} = {problem['input']!r}: "
                f"{problem['msg']}. The settings are: {', '.join(SETTINGS)}."
            ) from None

    @property
    def files(self) -> list[Path]:
        others = [self.schema, self.snippets, self.questions, self.labels, self.synonyms]
        return [path for path in (*self.graph, *others) if isinstance(path, Path)]

    def stamp(self) -> object:
        """Changes when a setting does, or a file."""
        return self, [path.exists() and path.stat().st_mtime_ns for path in self.files]


SETTINGS = [f.name for f in (*fields(Inputs), *fields(ReadOptions)) if f.name != "options"]

STARTER = Inputs(
    graph=(STARTER_FOLDER / "graph.tsv",),
    schema=STARTER_FOLDER / "schema.tsv",
    questions=STARTER_FOLDER / "questions.txt",
)


def takes_settings(initialize: Callable) -> Callable:
    """Spell out `**settings` in the signature, since spaCy refuses any that it can't see there."""
    *named, _ = signature(initialize).parameters.values()
    named += [Parameter(name, Parameter.KEYWORD_ONLY, default=None) for name in SETTINGS]
    initialize.__signature__ = Signature(named)  # type: ignore[attr-defined]
    return initialize


def load_data(
    inputs: Inputs, lang: str, examples: Iterable[dict] = (), schema: Schema | None = None
) -> TrainingData:
    """Read every file before any learning starts, so that a bad one fails the run early."""
    # A loaded pipeline does without the readers.
    from ..graph.read import read_data
    from ..graph.schema_file import describe_graph
    from ..graph.sources.texts import read_questions, read_snippets
    from ..graph.summary import describe_dataset

    if not inputs.graph:
        raise RelsurfError("There is no graph to read. Give at least one file.")
    for path in inputs.files:
        if not path.exists():
            raise RelsurfError(f"{path} does not exist. Check the path.")
    schema_given = schema or inputs.schema
    graph, dataset = read_data(inputs.graph, schema_given, lang=lang, options=inputs.options)
    for line in describe_dataset(dataset) if dataset else describe_graph(graph):
        logger.info("%s", line)
    data = TrainingData(
        graph,
        lang,
        seed=inputs.seed,
        parser=inputs.parser,
        encoder=inputs.encoder,
        cache=inputs.cache,
        scheduler=inputs.scheduler,
        workers=inputs.workers,
    )
    if dataset:
        data.dataset = dataset
    encoding = inputs.options.encoding
    if inputs.snippets:
        data.snippets = read_snippets(inputs.snippets, inputs.snippets_column, encoding=encoding)
    if inputs.questions:
        data.questions = read_questions(
            inputs.questions, inputs.questions_column, encoding=encoding
        )
    if inputs.synonyms:
        data.steering = read_steering(inputs.synonyms)
    data.labelled = _labelled_questions(graph, inputs.labels, examples)
    return data


def fingerprint(graph: Graph) -> str:
    """Tells graphs apart, so that components trained on different ones are never combined."""
    checksum = zlib.crc32(repr(graph.schema).encode())
    for array in (graph.names.data, graph.names.offsets, graph.ids.data, graph.triples):
        checksum = zlib.crc32(array.tobytes(), checksum)
    return f"{checksum:08x}"


def _find_file(folder: Path, stem: str) -> Path | None:
    found = sorted([*folder.glob(stem), *folder.glob(f"{stem}.*")])
    if len(found) > 1:
        raise RelsurfError(f"{folder} holds both {found[0].name} and {found[1].name}. Keep one.")
    return found[0] if found else None


def _labelled_questions(
    graph: Graph, path: Path | None, examples: Iterable[dict]
) -> list[LabelledQuestion]:
    """The rows of a labels file, and those examples whose categories are the graph's labels."""
    known = graph.schema.labels
    rows = read_gold(path) if path else []
    used = {label for row in rows for label in row["relations"]}
    if path and not match_labels(used, known):
        raise RelsurfError(
            f"No relation in {path} is one of the graph's. Use these labels: {', '.join(known)}."
        )
    examples = list(examples)
    matches = match_labels(used.union(*(row["cats"] for row in examples)), known)
    rows += [row for row in examples if not matches.keys().isdisjoint(row["cats"])]
    if unknown := {label for row in rows for label in row["relations"]} - matches.keys():
        listed = ", ".join(sorted(unknown))
        logger.warning("These labels are not the graph's, so they lead to no query: %s.", listed)
    return [
        LabelledQuestion(row["text"], sorted({matches.get(r, r) for r in row["relations"]}))
        for row in rows
    ]
