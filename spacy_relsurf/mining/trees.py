"""Collapsed dependency trees, in which content words are joined directly (the paper's Fig. 3).

The labels are those of spaCy's English pipelines and of Universal Dependencies. Arcs with other
labels stay as they are.
"""

from collections.abc import Sequence
from sys import intern

NO_HEAD = -1  # the root, and words that were folded into a label or dropped

_PREPOSITIONS = {"prep", "agent", "dative"}


def collapse(
    words: Sequence[str], heads: Sequence[int], labels: Sequence[str]
) -> tuple[list[int], list[str]]:
    """New heads and labels for a parse in spaCy's form, where the root is its own head."""
    heads = [NO_HEAD if head == word else head for word, head in enumerate(heads)]
    labels = list(labels)
    _promote_predicates(heads, labels)
    _share_with_conjuncts(heads, labels)
    _fold_prepositions(words, heads, labels)
    parents = set(heads)
    for word, label in enumerate(labels):
        if label in ("punct", "cc") and word not in parents:
            heads[word] = NO_HEAD
    return heads, labels


def _promote_predicates(heads: list[int], labels: list[str]) -> None:
    """In "X is a Y", make Y the head of X and of the copula."""
    for word in range(len(heads)):
        verb = heads[word]
        if labels[word] == "attr" and verb != NO_HEAD:
            heads[word], labels[word] = heads[verb], labels[verb]
            heads[:] = [word if head == verb else head for head in heads]
            heads[verb], labels[verb] = word, "cop"


def _share_with_conjuncts(heads: list[int], labels: list[str]) -> None:
    """In "by X and Y", Y gets the arc of X."""
    for word in range(len(heads)):
        while labels[word] == "conj" and heads[word] != NO_HEAD and heads[heads[word]] != NO_HEAD:
            heads[word], labels[word] = heads[heads[word]], labels[heads[word]]


def _fold_prepositions(words: Sequence[str], heads: list[int], labels: list[str]) -> None:
    folded = set()
    for word, head in enumerate(heads):
        if head == NO_HEAD:
            continue
        if labels[word] == "pobj" and labels[head] in _PREPOSITIONS:
            preposition, noun = head, word
        elif labels[word] == "case" and word < head:  # not the possessive "'s"
            preposition, noun = word, head
        else:
            continue
        labels[noun] = intern(f"prep_{words[preposition].lower()}")
        folded.add(preposition)
    for word in range(len(heads)):
        while heads[word] in folded:
            heads[word] = heads[heads[word]]
    for word in folded:
        heads[word] = NO_HEAD


def path_to_root(heads: Sequence[int], word: int) -> list[int]:
    path = [word]
    while heads[path[-1]] != NO_HEAD:
        path.append(heads[path[-1]])
    return path


def path_between(heads: Sequence[int], first: int, second: int) -> list[int]:
    """The words from one to the other, both included."""
    up, down = path_to_root(heads, first), path_to_root(heads, second)
    shared = len(set(up) & set(down))
    return up[: len(up) - shared + 1] + down[: len(down) - shared][::-1]
