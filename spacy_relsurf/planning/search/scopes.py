"""Words whose reach goes past one link: "no", "all", "each", "only" and "both"."""

from collections.abc import Iterator

from ..refusal import Refusal
from .building import Planned
from .drafting import Draft
from .items import Item
from .leftovers import Span
from .wording import Wording


def with_wide_negation(draft: Draft, wording: Wording) -> Draft:
    """ "Which publishers have no novels" wants those with none, not those with something else."""
    sketch = draft.sketch
    leading = sketch.edges_at(draft.targets[0]) if len(draft.targets) == 1 else []
    if len(leading) != 1 or leading[0].object != draft.targets[0] or leading[0].negated:
        return draft
    hub = sketch.variables[leading[0].subject]
    negated = [edge for edge in sketch.edges_at(leading[0].subject) if edge.negated]
    if len(negated) != 1 or hub.fixed or (hub.word and hub.word.start < negated[0].item.start):
        return draft
    # "Publishers of novels that are not French" and "prices of non-fiction" negate further down.
    start = negated[0].item.start
    is_inner = any(edge.item.start < start for edge in sketch.edges if edge != leading[0])
    if is_inner or wording.holds(leading[0].item.end, start, "of"):
        return draft
    moved = (leading[0], negated[0])
    edges = tuple(e._replace(negated=not e.negated) if e in moved else e for e in sketch.edges)
    return draft._replace(sketch=sketch._replace(edges=edges))


def check_scopes(planned: Planned, items: list[Item]) -> None:
    """A plan has no grouping and no "for all", so questions that need them are refused."""
    spans = [*_quantifiers(planned, items), *_groups(planned, items), *_joined_names(planned)]
    if spans:
        phrase = planned.wording.text(*spans[0])
        reason = f"'{phrase}' needs a grouping or a check of every member. Ask about one at a time."
        raise Refusal("unsupported", reason, (phrase,))


def _quantifiers(planned: Planned, items: list[Item]) -> Iterator[Span]:
    cues = [item for item in items if item.kind == "relation"]
    for start, end, names in planned.wording.operators:
        is_universal = bool(names & {"all", "both"}) and planned.is_yes_or_no()
        is_sole = "only" in names and any(item.end <= start for item in items)
        if (is_universal or is_sole) and not any(cue.start <= start < cue.end for cue in cues):
            yield start, end


def _groups(planned: Planned, items: list[Item]) -> Iterator[Span]:
    """A second "how many", or "per country" or a last "by country" after a count or a ranking."""
    wording = planned.wording
    counts = [o for o in wording.operators if "count" in o.names and wording.is_a(o.start, "asks")]
    yield from ((operator.start, operator.end) for operator in counts[1:])
    if planned.draft.ranks or wording.says("count", "sum", "mean"):
        for item in items:
            is_by = wording.is_a(item.start - 1, "agent") and item is items[-1] and item.is_noun
            if not item.is_fixed and (is_by or wording.between(item.start - 1, item.start, "each")):
                yield item.start - 1, item.end


def _joined_names(planned: Planned) -> Iterator[Span]:
    """Across a hop, "publishers with novels and poems" may mean each of them, or either."""
    sketch, targets = planned.draft.sketch, planned.draft.targets
    for number, name in enumerate(variable.fixed for variable in sketch.variables):
        if name and name.is_choice and len(name.parts) > 1 and not (name.is_either or name.negated):
            near = {edge.other(number) for edge in sketch.edges_at(number)} | {number}
            is_ranked = any(rank.variable == number for rank in planned.draft.ranks)
            is_far = targets and name.relations and near.isdisjoint(targets) and not is_ranked
            if is_far or planned.is_yes_or_no():
                yield name.start, name.end
