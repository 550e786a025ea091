"""The (word, context) pairs that embeddings are trained on (the paper's Table 1)."""

from collections.abc import Iterator, Sequence

from ..graph.schema import OBJECT, Schema
from .corpus import Sentence
from .trees import NO_HEAD

INVERSE = "⁻¹"


def end_tags(schema: Schema) -> list[str]:
    """The entity tag of each end, such as `$author`.

    Objects of one type get a tag for each relation. Subjects of one type share theirs, since a
    sentence treats its subject alike whichever of its relations it states.
    """
    types = schema.end_types
    return [
        f"${name}:{schema.relations[end // 2].name}"
        if end % 2 == OBJECT and types.count(name) > 1
        else f"${name}"
        for end, name in enumerate(types)
    ]


def tagged_words(sentence: Sentence, tags: Sequence[str]) -> list[list[str]]:
    """For each position: its word, or the tags of its entity, or nothing for punctuation."""
    words, ends = sentence.plain_words(), sentence.ends()
    return [
        [words[at]] if at in words else sorted({tags[end] for end in ends.get(at, ())})
        for at in range(len(sentence.words))
    ]


def dependency_contexts(sentence: Sentence, tags: Sequence[str]) -> Iterator[tuple[str, str]]:
    words = tagged_words(sentence, tags)
    for dependents, head, label in zip(words, sentence.heads, sentence.labels, strict=True):
        if head != NO_HEAD:
            for governor in words[head]:
                for dependent in dependents:
                    yield governor, f"{dependent}/{label}"
                    yield dependent, f"{governor}/{label}{INVERSE}"


def context_word(context: str) -> str:
    return context.rpartition("/")[0]
