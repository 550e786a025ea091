"""What "not", "and" and "or" apply to."""

from .domain import Domain
from .items import Item
from .wording import Wording

_FARTHEST = 3  # words between two things that are joined
_LIST_REACH = 6


def coordinate(items: list[Item], wording: Wording, domain: Domain) -> None:
    previous = None
    for item in list(items):
        floor = previous.end if previous else 0
        item.negated = bool(wording.take(floor, item.start, "not"))
        if previous is not None:
            has_comma = "," in wording.reading.tokens[floor : item.start]
            item.after_or = bool(wording.take(floor, item.start, "or"))
            item.after_and = bool(wording.take(floor, item.start, "and"))
            if has_comma and not (item.after_or or item.after_and):
                closing = wording.between(item.end, item.end + _LIST_REACH, "or", "and")
                item.after_or = previous.kind == item.kind and bool(
                    closing and "or" in closing.names
                )
                item.after_and = not item.after_or
            if item.after_and and _are_rival_values(previous, item, domain):
                item.after_or = True
            is_joined = item.after_or or item.after_and
            if is_joined and item.start - floor <= _FARTHEST and _merge(previous, item, domain):
                items.remove(item)
                continue
            if item.after_or and previous.negated and item.is_fixed:  # "not A or B" is neither
                item.negated, item.after_or = True, False
        previous = item


def _are_rival_values(first: Item, second: Item, domain: Domain) -> bool:
    """ "In 2017 and 2019" means either, where a thing has only one date."""
    ranges = [item.within for item in (first, second)]
    is_closed = all(r and r.low is not None and r.high is not None for r in ranges)
    is_single = all(domain.traits[relation].is_single for relation in first.relations)
    return is_closed and is_single and first.relations == second.relations


def _merge(first: Item, second: Item, domain: Domain) -> bool:
    """Join two names into one set, or two relations that share their names."""
    if first.kind != second.kind or (second.negated and not first.negated):
        return False
    if first.kind == "name" and first.types == second.types:
        if not _is_union(first, second, domain):
            second.relations = first.relations
            return False
        first.nodes, first.is_choice = (*first.nodes, *second.nodes), True
    elif first.kind == "relation":
        one, other = (item.parts[0].relation or 0 for item in (first, second))
        if domain.ends[one] != domain.ends[other]:
            return False
        first.relations = {one: 0.0}
        first.also += [other] if other != one else []
    else:
        return False
    first.is_either = second.after_or
    first.absorb(second)
    return True


def _is_union(first: Item, second: Item, domain: Domain) -> bool:
    """ "And" means "or" where nothing could be both, as in "novels and poems"."""
    if second.after_or or first.negated or not first.relations:
        return True
    is_single = domain.traits[next(iter(first.relations))].is_single
    return is_single or all(domain.is_inflected(item.parts[0]) for item in (first, second))
