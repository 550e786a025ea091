"""Building, training and updating whole pipelines. The learning itself is in `initialize`."""

import logging
import zlib
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import Any

import spacy
import srsly
from spacy.language import Language

from .components.answer import AnswerComponent
from .components.base import components_of
from .components.factories import SOURCES
from .components.inputs import Inputs, Sources, load_data
from .detect.sources import label_table
from .errors import RelsurfError
from .graph.model import Graph
from .graph.sources.given import as_sources
from .lang.tokenizing import with_plain_words_whole
from .pipelines.folders import find_enricher, load_pipeline, replacing

SCHEMA_FILE = "schema.tsv"

logger = logging.getLogger(__name__)


class Method(StrEnum):
    JOINT = "joint"
    PAPER = "paper"


_PAPER_SOURCES = ["relsurf_gazetteer", "relsurf_surface", "relsurf_context"]

# Each method's components with their configs, in order. configs/ spells out the same pipelines.
PIPELINES: dict[Method, dict[str, dict[str, Any]]] = {
    Method.JOINT: {"relsurf_enrich": {}, "relsurf_answer": {}},
    Method.PAPER: {
        **{name: {} for name in _PAPER_SOURCES},
        "relsurf_enrich": {"strategy": "highest", "sources": _PAPER_SOURCES},
        "relsurf_classifier": {},
    },
}


def blank_pipeline(lang: str) -> Language:
    try:
        return spacy.blank(lang)
    except ImportError as error:
        raise RelsurfError(
            f"spaCy can't load the language '{lang}'. Give a code such as en or de. {error}"
        ) from error


def build_pipeline(
    method: str = Method.JOINT, lang: str = "en", *, answer: bool = True, mined_words: bool = False
) -> Language:
    """An untrained pipeline."""
    if method not in PIPELINES:
        raise RelsurfError(f"'{method}' is not a method. Use {' or '.join(Method)}.")
    nlp = with_plain_words_whole(blank_pipeline(lang))
    for name, config in PIPELINES[Method(method)].items():
        if mined_words and name == "relsurf_enrich":
            config = {"sources": list(SOURCES)} | config
        if answer or name != "relsurf_answer":
            nlp.add_pipe(name, config=config)
    return nlp


def train(
    graph: Sources,
    output: str | Path | None = None,
    *,
    method: str = Method.JOINT,
    lang: str = "en",
    answer: bool = True,
    mined_words: bool = False,
    **settings: Any,
) -> Language:
    """Train a pipeline, and save it if there is an `output`. `settings` go to `initialize`."""
    graph = as_sources(graph)
    if not graph:
        raise RelsurfError("Training needs a graph. Give at least one file.")
    nlp = build_pipeline(method, lang, answer=answer, mined_words=mined_words)
    if output is None:
        _initialize(nlp, graph=graph, **settings)
        return nlp
    with replacing(Path(output)) as folder:
        _initialize(nlp, graph=graph, **settings)
        for name, pipe in nlp.pipeline:
            if isinstance(pipe, AnswerComponent):
                pipe.keep_corrections(Path(output, name))
        _save(nlp, find_enricher(nlp).graph, folder, Path(output))
    return nlp


def mine(graph: Sources, *, embed: bool = True, lang: str = "en", **settings: Any) -> Iterator[str]:
    """Fill the cache with what `train` would mine from the snippets, and describe it."""
    data = load_data(Inputs.from_settings(graph, **settings), blank_pipeline(lang).vocab.lang)
    mined = data.mined if embed else None  # first, as it may lack its extra
    yield f"Parsed {len(data.corpus.sentences):,} sentences of {len(data.snippets):,} snippets."
    if mined is None:
        return
    for kind, words in [("surface forms", mined.surface), ("cues", mined.context)]:
        table = label_table(words, data.graph.schema)
        for label in sorted({label for weights in table.values() for label in weights}):
            ranked = sorted((-row[label], word) for word, row in table.items() if label in row)
            yield f"{label} {kind}: {', '.join(word for _, word in ranked)}"


def update(
    folder: str | Path,
    graph: Sources,
    *,
    component: str | None = None,
    **read_options: Any,
) -> Language:
    """Swap a saved pipeline's graph for a new version of it, and keep what it has learned."""
    folder = Path(folder)
    nlp = load_pipeline(folder.absolute())
    enricher = find_enricher(nlp, component)
    # The table's conventions are likely to last, but the new file may be saved in another way.
    kept = enricher.cfg["read_options"] | {"encoding": None}
    given = Inputs.from_settings(graph, **kept | read_options)
    inputs = Inputs(given.graph, seed=enricher.cfg["seed"], options=given.options)
    with replacing(folder) as new_folder:
        data = load_data(inputs, enricher.lang, schema=enricher.graph.schema)
        _report_change(enricher.graph, data.graph, folder)
        assert enricher.index is not None
        data.steering = enricher.index.steering
        for pipe in [pipe for pipe in components_of(nlp) if pipe.graph_id == enricher.graph_id]:
            pipe.update_graph(data, inputs.options)
        if (folder / SCHEMA_FILE).exists():
            _save(nlp, data.graph, new_folder, folder)
        else:
            nlp.to_disk(new_folder)
    return nlp


def _report_change(old: Graph, new: Graph, folder: Path) -> None:
    before, after = set(old.names), set(new.names)
    if before.isdisjoint(after):
        raise RelsurfError(
            f"The new graph shares no name with the one in {folder}, so nothing was changed. "
            "Check the file, or use `relsurf train` for another graph."
        )
    logger.info("Names and values: %d added, %d removed", len(after - before), len(before - after))


def _initialize(nlp: Language, **settings: Any) -> None:
    """Settings are passed rather than put in the config, which would record the user's paths."""
    enricher = find_enricher(nlp)
    for pipe in components_of(nlp):
        pipe.initialize(nlp=nlp, **(settings if pipe is enricher else {}))


def _save(nlp: Language, graph: Graph, folder: Path, output: Path) -> None:
    from .graph.schema_file import write_schema

    write_schema(graph.schema, folder / SCHEMA_FILE)
    nlp.meta["relsurf_schema_checksum"] = zlib.crc32((folder / SCHEMA_FILE).read_bytes())
    nlp.to_disk(folder)
    # The user is invited to edit that file, and retraining must not undo their work.
    if _was_edited(output / SCHEMA_FILE):
        (folder / SCHEMA_FILE).unlink()
        logger.info("%s has been edited, so it was not rewritten.", output / SCHEMA_FILE)


def _was_edited(schema: Path) -> bool:
    if not schema.is_file():
        return False
    try:
        meta = srsly.read_json(schema.with_name("meta.json"))
    except ValueError:  # with the checksum lost, take the safe side
        return True
    return zlib.crc32(schema.read_bytes()) != meta.get("relsurf_schema_checksum")
