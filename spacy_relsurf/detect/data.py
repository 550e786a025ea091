"""Everything that training may read, with the costly derived parts built once, on demand."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ..errors import needs_extra
from ..graph.model import Graph
from ..graph.records import Dataset
from ..names.index import NameIndex
from ..names.synonyms_file import Steering

if TYPE_CHECKING:
    from ..graph.sources.texts import Snippet
    from ..mining.corpus import Corpus
    from ..mining.embeddings import Embeddings
    from ..mining.forms import Mined
    from ..mining.pairs import LinkedSentence
    from ..mining.runner import Runner


class LabelledQuestion(NamedTuple):
    text: str
    relations: list[str]


@dataclass
class TrainingData:
    graph: Graph
    lang: str = "en"
    snippets: list["Snippet"] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)
    labelled: list[LabelledQuestion] = field(default_factory=list)
    steering: Steering = field(default_factory=Steering)
    seed: int = 0
    parser: str | None = None  # a spaCy pipeline; by default the language's small one
    encoder: Path | None = None  # a folder that holds it; by default the model hub
    cache: Path | None = None  # a folder that keeps the result of each mining step
    scheduler: str | None = None  # the address of a Dask cluster to mine on
    workers: int = 1  # local processes to mine on, when there is no scheduler

    @cached_property
    def dataset(self) -> Dataset:
        """The records. Reading tables sets them; otherwise they are a view of the graph."""
        from ..graph.views.as_records import dataset_of_graph

        return dataset_of_graph(self.graph)

    @cached_property
    def name_index(self) -> NameIndex:
        return NameIndex.build(self.graph, self.lang, self.steering)

    # The steps of mining, each built on the one before. They import it late, so that loading a
    # trained pipeline does not.

    @cached_property
    def pairs(self) -> list[list["LinkedSentence"]]:
        """The sentences that hold a linked pair, in shards."""
        from ..mining.pairs import find_pairs
        from ..mining.runner import digest

        if not self.snippets:
            return []
        rules = [(rule.phrase, rule.target, rule.blocks) for rule in self.steering.rules]
        key = digest(self.graph.to_state(), rules)
        return find_pairs(self.snippets, self.lang, lambda: self.name_index, key, self._runner)

    @cached_property
    def corpus(self) -> "Corpus":
        """Those sentences, parsed."""
        from ..mining.corpus import Corpus
        from ..mining.parsing import Parser, parse_pairs

        if not self.snippets:
            return Corpus([])
        parser = Parser.find(self.parser, self.lang)  # fails before the search for pairs
        return parse_pairs(self.pairs, parser, self._runner)

    @cached_property
    def embeddings(self) -> "Embeddings":
        from ..mining.contexts import end_tags
        from ..mining.forms import embed_corpus

        return embed_corpus(self.corpus, end_tags(self.graph.schema), self.seed, self._runner)

    @cached_property
    def mined(self) -> "Mined":
        """The surface forms and context cues."""
        from ..mining.contexts import end_tags
        from ..mining.forms import Mined, derive_forms

        if self.snippets:  # fails before the parsing
            with needs_extra("mining", "Mining the paper's embeddings"):
                import gensim  # noqa: F401
        if not self.corpus.sentences:
            return Mined({}, {})
        tags = end_tags(self.graph.schema)
        return derive_forms(self.embeddings, tags, self.corpus, self.lang)

    @property
    def _runner(self) -> "Runner":
        from ..mining.runner import Runner

        return Runner(self.cache, self.scheduler, self.workers)
