"""The (word, context) pairs that embeddings are trained on (the paper's Table 1)."""

from collections.abc import Iterator, Sequence

from ..graph.schema import OBJECT, Schema
from .corpus import Sentence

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


def tagged_words(sentence: Sentence, tags: Sequence[str]) -> dict[int, str]:
    """By position: each word, and each entity's tag.

    An entity that is the object of several relations is left out. The sentence may state only one
    of them, and guessing would blur their tags together.
    """
    words = sentence.plain_words()
    for position, ends in sentence.ends().items():
        objects = [end for end in ends if end % 2 == OBJECT]
        found = {tags[end] for end in objects or ends}
        if len(found) == 1:
            words[position] = found.pop()
    return dict(sorted(words.items()))


def dependency_contexts(sentence: Sentence, tags: Sequence[str]) -> Iterator[tuple[str, str]]:
    words = tagged_words(sentence, tags)
    for position, word in words.items():
        if head := words.get(sentence.heads[position]):
            label = sentence.labels[position]
            yield head, f"{word}/{label}"
            yield word, f"{head}/{label}{INVERSE}"


def context_word(context: str) -> str:
    return context.rpartition("/")[0]
