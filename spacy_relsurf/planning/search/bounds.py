"""Values and the words that bound them: "over 20 million", "2022 or newer", "cheaper than X"."""

import math
import re

from ...lang.normalize import fold
from ...names.quantities import Quantity
from ...values.days import pack
from ...values.units import MINUTES, SPOKEN_UNITS
from ..refusal import Refusal, not_understood
from .domain import Domain
from .items import Item
from .patterns import Range
from .wording import Wording

_BOUNDS = ("more", "less", "at_least", "at_most")
_REACH = 5  # words between a bound and its value


def bound_values(items: list[Item], wording: Wording, domain: Domain) -> None:
    for item in list(items):
        if item not in items:
            continue
        at = items.index(item)
        before, after = items[:at][-1:], items[at + 1 :]
        if item.kind == "comparative" and after and after[0].kind != "value":
            _compare_with_name(item, after, items, wording)
        elif item.kind == "value":
            _tie_to_noun(item, items[:at], after, domain)
            if after and after[0].kind == "value" and _is_range(item, after[0], wording):
                _tie_to_noun(after[0], items[:at], after[1:], domain)
                _join_range(item, after[0], wording, domain)
                items.remove(after[0])
                continue
            bound = _by_comparative(item, items, wording) or _by_operator(
                item, before, after, wording
            )
            bound = bound or _by_context(item, items, wording)
            low, high = _amounts(item, item, wording, domain)
            item.within = {
                "": Range(low, high),
                "more": Range(low=high, low_open=True),
                "less": Range(high=low, high_open=True),
                "at_least": Range(low=low),
                "at_most": Range(high=high),
            }[bound]


def _tie_to_noun(value: Item, before: list[Item], after: list[Item], domain: Domain) -> None:
    """A bare number goes with a measure just before it, or else with the noun after it."""
    if _quantity(value).kind != "number":
        return
    earlier, measure = [None, None, *before][-2:]
    if measure and measure.kind == "relation" and value.start - measure.end <= 2:
        is_unit = (
            earlier and earlier.kind == "value" and earlier.relations.keys() & measure.relations
        )
        if not is_unit and _tie(value, domain.measurable(measure)):
            return
    is_named = any(i.relations.keys() & value.relations and not i.is_fixed for i in before)
    for noun in after[:1]:
        is_beside = noun.start == value.end and noun.kind in ("type", "relation")
        if is_beside and not is_named and not _tie(value, domain.measurable(noun)):
            text = f"{value.parts[0].text} {noun.parts[0].text}"
            reason = f"A threshold on a count, as in '{text}', can't be asked."
            raise Refusal("unsupported", reason, (text,))


def _tie(value: Item, measures: dict[int, float]) -> bool:
    if measures and measures.keys().isdisjoint(value.relations):
        value.relations = {min(measures, key=measures.__getitem__): 0.0}
    return bool(measures)


def _by_context(value: Item, items: list[Item], wording: Wording) -> str:
    """Bounds that are no operators: "300+", "from $300", "by 2012", "a maximum price of $50"."""
    tokens, is_date = wording.reading.tokens, _quantity(value).kind == "date"
    previous = max((i for i in range(value.start) if wording.words[i]), default=-1)
    if wording.is_a(previous, "roughly") and not is_date:
        raise not_understood(wording.text(previous, value.end))
    if tokens[value.end - 1].endswith("+") or tokens[value.end : value.end + 1] == ["+"]:
        return "at_least"
    if wording.is_a(previous, "agent" if is_date else "from"):
        return "at_most" if is_date else "at_least"
    for degree in items[: items.index(value)][-1:]:
        is_own = not degree.relations or not degree.relations.keys().isdisjoint(value.relations)
        is_beside = previous < degree.end or (
            previous == degree.end and wording.is_a(previous, "of")
        )
        if degree.kind == "superlative" and not degree.signs and is_own and is_beside:
            value.absorb(degree)
            items.remove(degree)
            return "at_most" if degree.sign > 0 else "at_least"
    return ""


def _compare_with_name(
    degree: Item, after: list[Item], items: list[Item], wording: Wording
) -> None:
    name = next((item for item in after if item.kind != "type"), None)
    if name is None or name.kind != "name":
        return
    if wording.take(degree.end, name.start, "than") or wording.is_a(degree.start, "temporal"):
        degree.than = name
        for item in after:  # with its type word, on either side
            if item is name or (item.kind == "type" and item.start <= name.end):
                items.remove(item)
    elif wording.between(name.end, len(wording.words), "or"):
        degree.kind = "superlative"  # the better of two is the best of them


def _by_comparative(value: Item, items: list[Item], wording: Wording) -> str:
    at = items.index(value)
    for degree in [*items[:at][-1:], *items[at + 1 : at + 2]]:
        comes_first = degree.start < value.start
        if degree.kind != "comparative" or degree.than:
            continue
        if comes_first:
            wording.take(degree.end, value.start, "than")
        elif degree.start - value.end > 1 or not wording.take(
            value.end, degree.end, "or", *_BOUNDS
        ):
            continue
        if degree.relations and degree.relations.keys().isdisjoint(value.relations):
            value.relations = {min(degree.relations, key=degree.relations.__getitem__): 0.0}
        value.absorb(degree)
        items.remove(degree)
        is_less = degree.sign_for(next(iter(value.relations))) < 0
        return _BOUNDS[2 * (not comes_first) + is_less]
    return ""


def _by_operator(value: Item, before: list[Item], after: list[Item], wording: Wording) -> str:
    # The measure may stand between: "at least a rating of 4", "30 minutes or less".
    floor = before[0].end if before else 0
    units = [item for item in after[:1] if item.kind == "relation" and item.start == value.end]
    end = units[0].end if units else value.end
    wording.take(floor, value.start, "than")
    operator = wording.take(max(floor, value.start - _REACH), value.start, *_BOUNDS)
    postfix = wording.between(end, end + 2, "at_least", "at_most")
    if not operator and postfix and postfix.end - postfix.start > 1:
        is_prefix = bool(after) and after[0].kind == "value" and after[0].start == postfix.end
        operator = None if is_prefix else wording.take(end, end + 2, *_BOUNDS)
    return next(name for name in _BOUNDS if name in operator.names) if operator else ""


def _is_range(low: Item, high: Item, wording: Wording) -> bool:
    gap = [word for word in wording.words[low.end : high.start] if word]
    if len(gap) > 1 or not (
        wording.holds(low.end, high.start, "range") or "-" in wording.text(low.end, high.start)
    ):
        return False
    opens = wording.take(0, low.start, "between")
    if wording.between(low.end, high.start, "and") and not opens:
        return False
    wording.take(low.end, high.start, "and", "at_most")
    return True


def _join_range(low: Item, high: Item, wording: Wording, domain: Domain) -> None:
    low.relations = high.relations = max(
        (low, high), key=lambda item: item.parts[0].weight
    ).relations
    first, last = _amounts(low, high, wording, domain), _amounts(high, high, wording, domain)
    # In "between 2 and 3 million", the last word goes with both numbers.
    said = re.match(r"\d+(\.\d+)?", domain.spelling.word(high.parts[0].text.split()[0]))
    if said and _quantity(low).kind != "date" and 0 < first[0] < float(said[0]):
        first = (first[0] * last[0] / float(said[0]),) * 2
    low.within = Range(min(*first, *last), max(*first, *last))
    low.absorb(high)


def _quantity(value: Item) -> Quantity:
    quantity = value.parts[0].quantity
    assert quantity is not None
    return quantity


def _amounts(value: Item, last: Item, wording: Wording, domain: Domain) -> tuple[float, float]:
    """A value's bounds in its relation's own units. A unit may be said with the `last` value."""
    quantity, text, [relation] = _quantity(value), value.parts[0].text, value.relations
    value.types = [domain.ends[relation][1]]
    label, kind = domain.schema.relations[relation].label, domain.schema.value_kind(relation)
    language, words = domain.grammar.language, domain.words_of(relation)
    signs = (sign for sign, names in language.currencies.items() if set(names) & set(words))
    currency = domain.traits[relation].currency or "".join(signs)
    units = [MINUTES[word] for word in words if word in MINUTES]
    end = _quantity(last).end
    said = [fold(token) for token in wording.reading.tokens[end - 1 : end + 1]]
    sizes = domain.traits[relation].units
    if size := next((sizes[word] for word in said if word in sizes), None):
        return quantity.low * size, quantity.high * size
    if kind == "number" and SPOKEN_UNITS.keys() & said and (sizes or quantity.currency):
        problem = f"is in another unit than {label}"
    elif math.isnan(quantity.low):
        problem = "is no one period. Give the year, and the month by name"
    elif quantity.currency and currency and quantity.currency != currency:
        problem = f"is in another currency than {label}, which is in {currency}"
    elif quantity.kind == "date" != kind and text.isdecimal():
        return quantity.low / pack(1), quantity.low / pack(1)  # a number that looks like a year
    elif (kind == "date") != (quantity.kind == "date"):
        problem = f"is no value of {label}"
    elif quantity.kind != "duration" or kind == "duration":
        return quantity.low, quantity.high
    elif units:
        return quantity.low / units[0], quantity.high / units[0]
    else:
        problem = f"can't be compared with {label}, whose unit is not known"
    raise Refusal("unsupported", f"'{text}' {problem}.", (text,))
