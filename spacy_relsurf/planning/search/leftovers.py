"""Words that carry meaning but found no use. Any one of them stops the answer."""

from collections.abc import Iterator

from ..refusal import Refusal, not_understood
from .items import Item
from .wording import Wording

# Operators that would change the answer, so that none may be left unused.
BINDING = {"not", "or", "between", "more", "less", "at_least", "at_most", "than"}

Span = tuple[int, int]


def refuse_leftovers(items: list[Item], wording: Wording) -> None:
    inside = {i for item in items for i in range(item.start, item.end)}
    spans = [*_items(items), *_operators(inside, wording), *_small_words(items, inside, wording)]
    if spans:
        raise not_understood(*(wording.text(*span) for span in sorted(spans)))
    if not items:
        raise Refusal("out_of_scope", "The question mentions nothing in the graph.")


def _items(items: list[Item]) -> Iterator[Span]:
    for item in items:
        compares_nothing = item.kind == "comparative" and not item.than
        if (
            item.kind == "plain"
            or compares_nothing
            or (item.kind == "superlative" and item.negated)
        ):
            yield item.start, item.end


def _operators(inside: set[int], wording: Wording) -> Iterator[Span]:
    for start, end, names in set(wording.operators) - wording.used:
        only_adds = end == start + 1 and wording.is_a(start, "adding")  # "show more books"
        # Last, after a light verb, it is a preposition: "what does it come under".
        is_stranded = wording.next_word(end) == len(wording.words) and wording.is_a(
            start - 1, "light"
        )
        if names & BINDING and start not in inside and not (only_adds or is_stranded):
            yield start, end


def _small_words(items: list[Item], inside: set[int], wording: Wording) -> Iterator[Span]:
    """Fillers that mean something where they stand: "what kind", and the letter of "grade D"."""
    cue_starts = {item.start for item in items if item.kind == "relation"}
    cues_by_end = {item.end: item for item in items if item.kind == "relation"}
    for i, token in enumerate(wording.reading.tokens):
        if i in inside:
            continue
        is_asked = wording.is_a(i, "kind") and wording.is_a(i - 1, "asks")
        if is_asked and wording.next_word(i + 2) not in cue_starts:
            yield i - 1, i + 1
        is_letter = len(token) == 1 and token.isalpha()
        if is_letter and i in cues_by_end and not wording.is_a(i, "article", "speaker"):
            yield cues_by_end[i].start, i + 1
