"""Dependency parses of the linked sentences."""

from collections.abc import Sequence
from functools import lru_cache, partial
from pathlib import Path
from sys import intern
from typing import NamedTuple

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from ..errors import RelsurfError
from ..storage import State
from .corpus import Corpus, Sentence
from .pairs import LinkedSentence
from .runner import Runner, digest
from .trees import collapse

# The parser reads none of their annotations.
UNUSED_PIPES = [
    "attribute_ruler",
    "lemmatizer",
    "morphologizer",
    "ner",
    "senter",
    "tagger",
    "trainable_lemmatizer",
]


def default_parser(lang: str) -> str:
    """The name of spaCy's small pipeline for the language."""
    return f"{lang}_core_{'web' if lang in ('en', 'zh') else 'news'}_sm"


class Parser(NamedTuple):
    name: str  # a package or a folder
    key: str  # stands for its weights in cache keys

    @classmethod
    def find(cls, name: str | None, lang: str) -> "Parser":
        name = name or default_parser(lang)
        if spacy.util.is_package(name):
            return cls(name, digest(name, spacy.util.get_package_version(name)))
        if Path(name, "config.cfg").is_file():
            files = sorted(path for path in Path(name).rglob("*") if path.is_file())
            return cls(name, digest([(str(path), path.stat().st_mtime_ns) for path in files]))
        raise RelsurfError(
            f"Learning from documents needs a dependency parser, and {name} is not installed. "
            f"Get it with `python -m spacy download {name}`, name another spaCy pipeline as the "
            "parser, or train without documents."
        )


def parse_pairs(shards: Sequence[list[LinkedSentence]], parser: Parser, runner: Runner) -> Corpus:
    texts = [[sentence.words for sentence in shard] for shard in shards]
    parses = runner.map("parses", lambda: partial(_parse, parser), texts, parser.key)
    sentences = [
        _sentence(linked, heads, labels)
        for shard, parsed in zip(shards, parses, strict=True)
        for linked, (heads, labels) in zip(shard, parsed["trees"], strict=True)
    ]
    return Corpus(sentences, digest(parser.key, shards))


def _sentence(linked: LinkedSentence, heads: list[int], labels: list[str]) -> Sentence:
    words = [intern(word) for word in linked.words]
    return Sentence(words, linked.links, *collapse(words, heads, labels))


def _parse(parser: Parser, sentences: list[list[str]]) -> State:
    nlp = _load(parser)
    docs = (
        Doc(nlp.vocab, words, sent_starts=[at == 0 for at in range(len(words))])
        for words in sentences
    )
    trees = [
        ([token.head.i for token in doc], [intern(token.dep_) for token in doc])
        for doc in nlp.pipe(docs, batch_size=128)
    ]
    return {"trees": trees}


@lru_cache(maxsize=1)
def _load(parser: Parser) -> Language:
    nlp = spacy.load(parser.name, exclude=UNUSED_PIPES)
    if not any("token.dep" in nlp.get_pipe_meta(name).assigns for name in nlp.pipe_names):
        raise RelsurfError(
            f"The pipeline {parser.name} has no dependency parser. Name one that has."
        )
    return nlp
