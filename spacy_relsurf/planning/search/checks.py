"""Reasons to give no answer, although a query could be written."""

from itertools import pairwise

from ...detect.joint.reading import Reading
from ..refusal import Refusal, not_understood
from .domain import Domain
from .drafting import Draft
from .items import SURE_CUE, Item
from .sketch import Edge
from .wording import Wording

_FAINT_CUE, _SOLID, _SOLID_UNKNOWN = 2.5, 2.0, 6.0


def check_scope(reading: Reading) -> None:
    solid = sum(
        part.weight >= (_SOLID_UNKNOWN if part.kind == "unknown" else _SOLID)
        for part in reading.parts
        if part.kind != "value"
    )
    loose = sum(part.kind in ("plain", "unknown") for part in reading.parts)
    if not reading.parts or loose > 2 * solid:
        raise Refusal("out_of_scope", "The question is not about anything in the graph.")
    if unknown := tuple(part.text for part in reading.parts if part.kind == "unknown"):
        raise _unknown_name(*unknown)
    for first, second in pairwise(reading.parts):  # a known surname after another first name
        kinds = {first.kind, second.kind}
        if first.end == second.start and "plain" in kinds and (first.partial or second.partial):
            raise _unknown_name(f"{first.text} {second.text}")


def _unknown_name(*names: str, where: str = "") -> Refusal:
    listed = " or ".join(f"'{name}'" for name in names)
    return Refusal("unknown_name", f"The graph has nothing named {listed}{where}.", names)


def check_draft(draft: Draft, items: list[Item], wording: Wording, domain: Domain) -> None:
    sketch = draft.sketch
    for cue in draft.idle:  # merely having an amount narrows nothing down
        if (
            domain.schema.value_kind(cue.parts[0].relation or 0) not in (None, "date")
            and cue.is_noun
            and not wording.is_a(cue.start, "light")
        ):
            raise not_understood(wording.text(cue.start, cue.end))
    _check_detours(draft, wording)
    for number, edge in enumerate(sketch.edges):
        homes = zip(items, sketch.homes, strict=True)
        cues = [item for item, home in homes if item.kind == "relation" and home == number]
        if cues:
            _check_guesses(draft, edge, cues, items, wording)
            _check_agent(draft, edge, cues[0], items, wording)
        is_spoken = edge.item.after_or and len(sketch.edges_at(edge.subject)) < 2
        if is_spoken and len(sketch.edges_at(edge.object)) < 2:
            raise not_understood("or")
    is_anchored = draft.ranks or any(variable.fixed for variable in sketch.variables)
    is_general = any(item.is_plural or item.negated for item in items)
    if not (is_anchored or is_general or wording.says("count", "sum", "mean")):
        rest = wording.text(items[-1].end, len(wording.words)).strip(" ?.!")
        if rest and items[-1].kind == "relation":
            raise _unknown_name(rest)
        raise Refusal("unsupported", "The question does not say which one it is about.")


def _check_detours(draft: Draft, wording: Wording) -> None:
    """Going out along a relation and back needs a word: "same", "with", or what is between."""
    sketch = draft.sketch
    if wording.says("same", "other") or wording.holds(0, len(wording.words), "with"):
        return
    for numbers in sketch.twins():
        first, middle, second = (sketch.variables[number] for number in numbers)
        if not (middle.word or middle.fixed or (first.fixed and second.fixed)):
            raise Refusal("unsupported", "No query that the schema allows fits the question.")


def _check_guesses(
    draft: Draft, edge: Edge, cues: list[Item], items: list[Item], wording: Wording
) -> None:
    """A faint guess at a word's meaning may agree with other words, but may not stand alone."""
    subject, object_ = (draft.sketch.variables[end] for end in (edge.subject, edge.object))
    # "The area of Ohio" asks about Ohio, not for whatever lies there.
    is_turned = (
        bool(object_.fixed and object_.fixed.nodes)
        and not subject.word
        and edge.subject in draft.targets
    )
    for cue in cues:
        part = cue.parts[0]
        if cue.is_guess and part.weight < SURE_CUE and not wording.is_a(part.start, "light"):
            is_adjective = any(item.kind == "type" and item.start == cue.end for item in items)
            if (
                cue in draft.idle
                or (is_adjective and part.source == "log")
                or (is_turned and cue.is_noun)
            ):
                raise not_understood(part.text)
    is_counted = any(wording.between(cue.start - 2, cue.start, "count") for cue in cues)
    is_light = all(wording.is_a(cue.start, "light") for cue in cues)
    has_word = object_.word and (is_light or not object_.word.is_question_word)
    is_backed = has_word or object_.fixed or is_counted
    if not is_backed and sum(cue.parts[0].weight for cue in cues) < _FAINT_CUE:
        raise not_understood(*(cue.parts[0].text for cue in cues))


def _check_agent(draft: Draft, edge: Edge, cue: Item, items: list[Item], wording: Wording) -> None:
    """The name in "written by X" can't be put to another use because X wrote nothing."""
    subject, object_ = (draft.sketch.variables[end] for end in (edge.subject, edge.object))
    if cue.is_noun or cue.is_guess or not wording.is_a(cue.end, "agent"):
        return
    for item in items:
        if (
            item.kind == "name"
            and item.start == cue.end + 1
            and item not in (subject.fixed, object_.fixed)
        ):
            raise _unknown_name(item.parts[0].text, where=" in that role")
