"""Words whose reach goes past one link: "no", "all", "each", "only" and "both"."""

from .building import Planned
from .drafting import Draft
from .items import Item
from .refusal import Refusal
from .wording import Wording


def with_wide_negation(draft: Draft) -> Draft:
    """ "Which publishers have no novels" wants those with none, not those with something else."""
    sketch = draft.sketch
    leading = sketch.edges_at(draft.targets[0]) if len(draft.targets) == 1 else []
    if len(leading) != 1 or leading[0].object != draft.targets[0] or leading[0].negated:
        return draft
    hub = sketch.variables[leading[0].subject]
    negated = [edge for edge in sketch.edges_at(leading[0].subject) if edge.negated]
    if len(negated) != 1 or hub.fixed or (hub.word and hub.word.start < negated[0].item.start):
        return draft
    if any(edge.item.start < negated[0].item.start for edge in sketch.edges if edge != leading[0]):
        return draft  # "publishers of novels that are not French" negates within the novels
    moved = (leading[0], negated[0])
    edges = tuple(e._replace(negated=not e.negated) if e in moved else e for e in sketch.edges)
    return draft._replace(sketch=sketch._replace(edges=edges))


def check_scopes(planned: Planned, items: list[Item]) -> None:
    """A plan has no grouping and no "for all", so questions that need them are refused."""
    wording, is_check = planned.wording, planned.is_yes_or_no()
    for operator in wording.operators:
        if any(
            item.start <= operator.start < item.end for item in items if item.kind == "relation"
        ):
            continue
        is_universal = "all" in operator.names and is_check
        is_sole = "only" in operator.names and any(item.end <= operator.start for item in items)
        if is_universal or is_sole or ("both" in operator.names and is_check):
            raise _too_wide(wording.text(operator.start, operator.end))
    if (
        len(
            counts := [
                o for o in wording.operators if "count" in o.names and wording.is_a(o.start, "asks")
            ]
        )
        > 1
    ):
        raise _too_wide(wording.text(counts[1].start, counts[1].end))
    if planned.draft.ranks or wording.says("count", "sum", "mean"):
        for item in items:
            if not item.is_fixed and _is_group(item, items, wording):
                raise _too_wide(wording.text(item.start - 1, item.end))
    sketch = planned.draft.sketch
    for number, (_, _, name, _, _) in enumerate(sketch.variables):
        if name and name.is_choice and len(name.parts) > 1 and not (name.is_either or name.negated):
            # "Publishers with novels and poems" may mean each of them, or either.
            near = {edge.other(number) for edge in sketch.edges_at(number)} | {number}
            is_ranked = any(rank.variable == number for rank in planned.draft.ranks)
            if is_check or (
                planned.draft.targets
                and near.isdisjoint(planned.draft.targets)
                and name.relations
                and not is_ranked
            ):
                raise _too_wide(wording.text(name.start, name.end))


def _is_group(item: Item, items: list[Item], wording: Wording) -> bool:
    """ "Per country", "in each country", or a last "by country"."""
    is_by = wording.is_a(item.start - 1, "agent") and item is items[-1] and item.is_noun
    return is_by or bool(wording.between(item.start - 1, item.start, "each"))


def _too_wide(phrase: str) -> Refusal:
    reason = f"'{phrase}' needs a grouping or a check of every member. Ask about one at a time."
    return Refusal("unsupported", reason, (phrase,))
