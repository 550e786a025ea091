"""Superlatives and comparatives: what each measures, and how many it keeps."""

from ..refusal import not_understood
from .domain import Domain
from .items import Item
from .wording import Operator, Wording

_GRADING = ("most", "least", "more", "less")
_MOST_LISTED = 100
_OTHER_MEASURE = 3.0


def as_degree(item: Item, wording: Wording, domain: Domain) -> bool:
    """Settle an item that ends in an adjective of degree. A bare "large" is too vague to use."""
    last, [part] = item.end - 1, item.parts
    degree = wording.degree_at(last)
    if degree is None or wording.is_a(item.start, "how"):
        return False
    costs, signs = domain.measures(wording.words[last])
    if part.source in ("schema", "synonyms") and (not costs or last > item.start):
        return False
    grading = None if degree.grade else wording.take(last - 1, last, *_GRADING)
    # "Last year" is a date that depends on today's.
    if (degree.grade or grading) and not (
        "date" in degree.measures and wording.is_a(item.end, "time")
    ):
        wording.take(last, item.end, *_GRADING)
        flip = -1 if grading and grading.names & {"least", "less"} else 1
        compares = degree.grade == 1 or bool(grading and grading.names & {"more", "less"})
        item.kind = "comparative" if compares else "superlative"
        item.start = grading.start if grading else item.start
        item.relations, item.sign = costs, flip * degree.sign
        item.signs = {relation: flip * sign for relation, sign in signs.items()}
    return True


def ranking_operators(items: list[Item], wording: Wording) -> list[Item]:
    """Operators that rank or compare by whatever is named beside them: "most", "sorted by"."""
    taken = {i for item in items if item.kind != "plain" for i in range(item.start, item.end)}
    found = []
    for operator in wording.operators:
        if operator in wording.used or operator.start in taken:
            continue
        item = Item("superlative", operator.start, operator.end)
        item.sign = -1 if operator.names & {"least", "less", "order", "at_most"} else 1
        item.counts = wording.is_a(operator.start, "quantity")
        if "order" in operator.names:
            item.top = None
        elif operator.names & {"more", "less"} and _compares_names(operator, items, wording):
            item.kind = "comparative"
        elif not operator.names & {"most", "least"}:
            continue
        wording.used.add(operator)
        found.append(item)
    return found


def _compares_names(operator: Operator, items: list[Item], wording: Wording) -> bool:
    """ "More X than A", "before A", or "which has more X, A or B"."""
    fixed = [item for item in items if item.is_fixed and item.start >= operator.end]
    if not fixed or fixed[0].kind != "name":
        return False
    is_choice = len(fixed) > 1 and wording.between(fixed[0].end, fixed[1].start, "or")
    is_temporal = wording.is_a(operator.start, "temporal")
    return bool(is_choice or is_temporal or wording.between(operator.end, fixed[0].start, "than"))


def join_measures(items: list[Item], wording: Wording, domain: Domain) -> None:
    """Give each degree its number and the measure that is named with it: "3 highest prices"."""
    for degree in [item for item in items if item.is_degree]:
        if degree not in items:
            continue
        if degree.kind == "superlative":
            _take_top(degree, items, domain)
            if degree.top != 1 and wording.is_a(degree.end, "time"):  # "the last 3 years"
                raise not_understood(wording.text(degree.start, degree.end + 1))
        if count := wording.take(degree.end, degree.end + 2, "count"):
            degree.counts, degree.end = True, count.end
        for other in _beside(degree, items, wording):
            if (measures := domain.measurable(other)) and not other.is_question_word:
                degree.relations, degree.measure_said, degree.counts = measures, True, False
                degree.parts += other.parts
                degree.end = other.end if other.start == degree.end else degree.end
                items.remove(other)
                break
        if not degree.relations and wording.is_a(degree.start, "temporal"):
            kinds = map(domain.schema.value_kind, range(len(domain.ends)))
            degree.relations = {r: 0.0 for r, kind in enumerate(kinds) if kind == "date"}


def _beside(degree: Item, items: list[Item], wording: Wording) -> list[Item]:
    """Where a measure may stand: "highest price", "largest by area", "costs the most"."""
    at = items.index(degree)
    before, after = items[:at][-1:], items[at + 1 :]
    is_last = not after or after[0].is_fixed or after[0].start > wording.next_word(degree.end)
    return [
        *(item for item in after[:1] if item.start <= wording.next_word(degree.end)),
        *(item for item in after if wording.is_a(item.start - 1, "agent")),
        *(
            item
            for item in before
            if degree.kind == "comparative"
            or (is_last and not degree.signs and wording.next_word(item.end) == degree.start)
        ),
    ]


def _take_top(degree: Item, items: list[Item], domain: Domain) -> None:
    """A small whole number beside a superlative says how many to give: "top 3 longest"."""
    for other in list(items):
        if other is degree or (other.end != degree.start and other.start != degree.end):
            continue
        if other.kind in ("value", "plain"):
            digits = domain.spelling.key(other.parts[0].text)
            if not (digits.isdecimal() and 0 < int(digits) <= _MOST_LISTED):
                continue
            degree.top = int(digits)
        elif other.kind == "superlative" and not degree.relations:
            degree.relations, degree.signs, degree.sign = other.relations, other.signs, other.sign
        else:
            continue
        degree.absorb(other)
        items.remove(other)


def superlatives_in_names(items: list[Item], wording: Wording, domain: Domain) -> list[Item]:
    """A relation named with a superlative ranks its subjects too, unless one of them is named."""
    found = []
    for item in items:
        degree = wording.degree_at(item.start)
        if item.kind == "relation" and not item.is_plural and degree and degree.grade == 2:
            word = wording.words[item.start]
            costs, signs = domain.measures(word)
            costs = {r: _OTHER_MEASURE * (word not in domain.words_of(r)) for r in costs}
            implied = Item("superlative", item.start, item.end, relations=costs, signs=signs)
            implied.within_cue = item
            found += [implied] if costs else []
    return found
