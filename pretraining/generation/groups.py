"""Questions that group records: breakdowns, rankings of totals and thresholds on them."""

from dataclasses import dataclass
from random import Random

from .conditions import bound
from .english import plural
from .grammar import Slots, Unfit, pick, say, weighted
from .query import Subject, Turn
from .records import order_by
from .schema import Attribute, Entity
from .totals import Measure, agent_verbs, measure
from .values import amounts, count_word, mark, ordinal, quote

_PERIODS = {"month": 8, "year": 5, "quarter": 2, "day": 2.5, "weekday": 2, "hour": 0.5}
_ADVERBS = {"month": ["monthly"], "year": ["yearly", "annual"], "quarter": ["quarterly"]}
_ADVERBS |= {"day": ["daily"], "hour": ["hourly"]}
_NOUNS = {
    "weekday": ["weekday", "day of the week", "day of week"],
    "hour": ["hour", "hour of the day"],
}


@dataclass
class Grouping:
    ref: str
    attribute: Attribute
    slots: Slots


def grouping(rng: Random, entity: Entity, *avoid: Attribute | None) -> Grouping:
    form, dates = rng.random(), [each for each in entity.dates if each not in avoid]
    if dates and form < (0.3 if entity.events else 0.12):
        return _period(rng, pick(rng, dates[:1] * 3 + dates))
    levels = [a for a in entity.numbers if (a.spec.high or 99) <= 10 and not a.additive]
    pool = entity.flags + levels if form > 0.95 else entity.groups
    return _by(pick(rng, [each for each in pool if each not in avoid]))


def _by(attribute: Attribute) -> Grouping:
    own = attribute.slots
    if not attribute.names:
        raise Unfit
    slots = {key: own[key] for key in ("by", "bys", "byed", "byen") if key in own}
    slots |= {"do": own["do"]} if "do" in own and attribute.kind == "text" else {}
    slots |= {
        "g": own["c"][: len(attribute.names)],
        "gs": own["cs"],
        "things": "",
    } | attribute.asked
    return Grouping(attribute.ref, attribute, slots)


def _period(rng: Random, attribute: Attribute) -> Grouping:
    is_year = attribute.spec.kind == "year"
    part = "year" if is_year else weighted(rng, _PERIODS)
    nouns = _NOUNS.get(part, [part])
    slots: Slots = {"period": ""}
    if "first" in attribute.slots:
        slots |= {"ly": _ADVERBS[part]} if part in _ADVERBS else {}
        slots |= {"monthly": ""} if part == "month" or is_year else {}
    elif is_year:
        nouns = attribute.names
    else:
        verbs = attribute.slots.get("was", ())
        nouns = [f"{nouns[0]} {verb}" for verb in verbs] + [f"{nouns[0]} of {attribute.names[0]}"]
    slots |= {"was": attribute.slots["was"]} if "was" in attribute.slots and "ly" in slots else {}
    slots |= {"g": nouns, "gs": [plural(noun) for noun in nouns]}
    return Grouping(attribute.ref if is_year else f"{part} {attribute.ref}", attribute, slots)


def _parts(
    rng: Random, entity: Entity, functions: dict[str, float]
) -> tuple[Grouping, Measure, Subject, Slots]:
    # An amount with its agent, such as what customers spend, is asked of most of all.
    pairs = [(a, entry.split()[0]) for a in entity.totals for entry in a.notes.get("agent", ())]
    pairs += [(a, header) for a in entity.totals for header in a.notes.get("counts", ())] * 2
    if pairs and rng.random() < functions.get("sum", 0) / 35:
        amount, header = pick(rng, pairs)
        by, made = _by(entity.attribute(header)), measure(rng, entity, {"sum": 1}, attribute=amount)
    else:
        by = grouping(rng, entity)
        if not entity.events:
            functions = functions | {"sum": functions.get("sum", 0) / 3}
        made = measure(rng, entity, functions, by.attribute)
    # "Monthly sales in 2023" filters the column that it groups by.
    dated = by.ref.startswith(("month ", "quarter ", "day ", "weekday "))
    subject = Subject.draw(
        rng, entity, "0000111", None if dated else by.attribute, made.attribute, plain=True
    )
    if dated and any(
        c.attribute is by.attribute and not c.test[-3:-1].isdigit() and "year" not in c.test
        for c in subject.where
    ):
        raise Unfit
    slots = by.slots | {"measure": made.names}
    if made.attribute and made.function == "sum":
        own = made.attribute.slots
        slots |= {key: own[key] for key in ("counted", "mass", "main") if key in own}
        slots |= agent_verbs(made.attribute, by.attribute)
    if made.function == "count":
        slots["counting"] = ""
    return by, made, subject, slots


def breakdown(rng: Random, entity: Entity) -> Turn:
    functions = {"sum": 10, "count": 6, "avg": 4, "max": 0.8, "min": 0.5, "count_distinct": 0.7}
    by, made, subject, slots = _parts(rng, entity, functions)
    group, shown, rule, form = by.ref, made.expression, "grouped", rng.random()
    if form < 0.09:
        second = grouping(rng, entity, by.attribute, *(c.attribute for c in subject.where))
        joint = pick(rng, (" and ", " and ", " and by ", " per ", " then "))
        group += " " + second.ref
        slots = {
            "measure": made.names,
            "g": pick(rng, slots["g"]) + joint + pick(rng, second.slots["g"]),
        }
        rule = "grouped.twice"
    elif form < 0.16:
        other = measure(rng, entity, functions, by.attribute)
        if other.expression == made.expression or made.function == "avg" != other.function:
            raise Unfit
        shown += " " + other.expression
        slots["measure"] = f"{pick(rng, made.names)} and {other.names[0]}"
    elif form < 0.23 and made.function in ("sum", "count"):
        shown, rule, slots["measure"] = f"portion {shown}", "portion", made.things
    elif made.function == "count" and form < 0.65:
        rule = "grouped.count"
    elif "verb" in slots and form < 0.45:
        rule = "grouped.agent"
    query = subject.query(f"{group} {shown}", group=group, shape="groups", measure=made.expression)
    query.attribute, query.by = made.attribute, by.attribute
    return subject.say(rule, slots), query


def _extremes(rng: Random, made: Measure, up: bool) -> Slots:
    many = "most" if up else pick(rng, ("fewest", "least")) if made.countable else "least"
    most = say(rng, "highest" if up else "lowest")
    most = ("highest" if up else "lowest") if most in ("most", "least") else most
    extreme = [f"{most} {name}" for name in made.names[:2]]
    slots: Slots = {
        "many": many,
        "extreme": extreme + [f"{many} {each}" for each in made.things[:1]] * 3,
    }
    slots["best"] = ["top", "top", "top", "best"] if up else ["bottom", "bottom", "worst"]
    slots["good"] = (
        ["best", "top", "biggest", "best performing"]
        if up
        else ["worst", "weakest", "worst performing"]
    )
    slots["well"] = "best" if up else "worst"
    slots["way"] = say(rng, "way.desc" if up else "way.asc", number="")
    if made.function == "count":
        kinds = ("common", "common", "frequent", "popular")
        slots["common"] = [f"{'most' if up else 'least'} {kind}" for kind in kinds]
        slots["busiest"] = "busiest" if up else ["quietest", "least busy"]
    return slots | ({"up": ""} if up else {})


def ranking(rng: Random, entity: Entity) -> Turn:
    by, made, subject, slots = _parts(
        rng, entity, {"sum": 11, "count": 7, "avg": 2.5, "count_distinct": 0.7}
    )
    up = rng.random() < 0.78
    slots |= _extremes(rng, made, up)
    if "period" in slots or "where" in slots or "who" in slots:
        slots["busy"] = ""
    if not entity.events:
        slots.pop("main", None)
    amount, nouns = made.attribute, slots["g"]
    if (
        made.function == "sum"
        and amount
        and by.attribute.spec.header in amount.notes.get("counts", ())
    ):
        slots |= _selling(rng, amount, nouns, up)
    order = order_by(made.expression, up)
    query = subject.query(by.ref, group=by.ref, order=order, limit="limit one", shape="groups")
    query.measure, query.attribute, query.by = made.expression, amount, by.attribute
    form = rng.random() if by.attribute.kind != "flag" else 1
    if form < 0.3:
        count = count_word(rng)
        query.select, query.limit = f"{by.ref} {made.expression}", f"limit {quote(count)}"
        return subject.say("ranks", slots, k=mark(count)), query
    if form < 0.39:
        query.select, query.limit = f"{by.ref} {made.expression}", ""
        return subject.say("ranks.all", slots), query
    if form < 0.415:
        word = ordinal(rng)
        query.limit = f"nth {quote(word)}"
        return subject.say("ranks.nth", slots, k=mark(word)), query
    rules = ["rank"] * 2 + ["rank.count"] * 2 * ("counting" in slots)
    rules += ["rank.agent"] * 4 * ("verb" in slots or "selling" in slots) + ["rank.main"] * (
        "main" in slots
    )
    if (
        amount
        and made.function in ("sum", "avg")
        and (est := amount.slots.get("hiest" if up else "loest"))
    ):
        slots["est"] = est
        rules += ["rank.adjective"] * (made.function == "avg")
        rules += ["rank.graded"] * 2 * (made.function == "sum" and est[0].startswith("most p"))
    return subject.say(pick(rng, rules), slots), query


def leaders(rng: Random, entity: Entity) -> Turn:
    """A ranking whose measure goes unsaid: "best seller", "top 5 customers", "who spent most"."""
    amount = pick(rng, [a for a in entity.totals if "counts" in a.notes or "agent" in a.notes])
    counted = amount.notes.get("counts", [])
    header = pick(rng, counted * 4 + [entry.split()[0] for entry in amount.notes.get("agent", ())])
    by, up = _by(entity.attribute(header)), rng.random() < 0.82
    made = measure(rng, entity, {"sum": 1}, attribute=amount)
    subject = Subject.draw(rng, entity, "00011", by.attribute, amount, plain=True)
    words = _extremes(rng, made, up)
    slots = by.slots | {key: words[key] for key in ("many", "best", "good", "well")}
    slots |= agent_verbs(amount, by.attribute) | ({"up": ""} if up else {})
    slots |= {key: amount.slots[key] for key in ("main", "counted") if key in amount.slots}
    if header in counted:
        slots |= _selling(rng, amount, slots["g"], up)
    order = order_by(made.expression, up)
    query = subject.query(by.ref, group=by.ref, order=order, limit="limit one", shape="groups")
    query.measure, query.attribute, query.by = made.expression, amount, by.attribute
    if rng.random() < 0.3:
        count = count_word(rng)
        query.select, query.limit = f"{by.ref} {made.expression}", f"limit {quote(count)}"
        return subject.say("ranks", slots, k=mark(count)), query
    is_plain = "main" in slots and header not in counted and rng.random() < 0.35
    return subject.say("rank.main" if is_plain else "rank.agent", slots), query


def _selling(rng: Random, amount: Attribute, nouns: list[str], up: bool) -> Slots:
    """Words for the thing that a quantity counts the most of."""
    noun, verbs = pick(rng, nouns), amount.slots.get("ween", [])
    before = [f"{'most' if up else 'least'} {word}" for word in (*verbs, "popular")]
    alone: list[str] = []
    if "sold" in verbs:
        before += (
            ["best selling", "top selling", "bestselling"]
            if up
            else ["worst selling", "slowest selling"]
        )
        alone = (
            ["best seller", "top seller", "bestseller", "biggest seller"]
            if up
            else ["worst seller"]
        )
    names = [f"{each} {noun}" for each in before] + alone
    slots: Slots = {"selling": names, "sellings": [plural(name) for name in names]}
    return slots | ({"seller": "", "verbed": ["sold"], "verbs": ["sells"]} if alone else {})


def threshold(rng: Random, entity: Entity) -> Turn:
    by, made, subject, slots = _parts(
        rng, entity, {"count": 7, "sum": 6, "avg": 2, "count_distinct": 1}
    )
    amount = made.attribute if made.function in ("sum", "avg") else None
    kind = weighted(rng, {"gt": 10, "ge": 4, "lt": 3, "le": 0.7, "eq": 0 if amount else 1})
    scale = 5 if made.function == "sum" else 1

    def texts(count: int) -> list[str]:
        return (
            amounts(rng, amount, count, scale) if amount else [count_word(rng, (1, 2, 2, 3, 5, 10))]
        )

    test, words = bound(rng, texts, kind)
    slots |= {"bound": words["bound"]}
    if made.function == "count":
        slots["threshold"] = lambda: f"{words['bound']} {subject.phrase(subject.where)}"
    else:
        forms = [
            f"{words['bound']} {'' if made.countable else 'in'} {each}" for each in made.things[:1]
        ]
        forms += [f"{made.names[0]} {pick(rng, ('', 'of'))} {words['bound']}"] * bool(amount)
        slots["threshold"] = lambda: f"{pick(rng, forms)} {subject.slots['tail']()}"
    query = subject.query(by.ref, group=by.ref, having=f"{made.expression} {test}")
    if made.function == "count" and not subject.where and rng.random() < 0.12:
        query.having = f"{made.expression} > {quote('once')}"
        return subject.say("having.repeat", slots, v=mark("once")), query
    if rng.random() < 0.25:
        return subject.say("having.count", slots), f"select count ( {query} )"
    return subject.say("having", slots), query


def mean_of_totals(rng: Random, entity: Entity) -> Turn:
    """ "Average monthly sales". For other groups, "average sales per shop" is a mean of each."""
    by, made, subject, slots = _parts(rng, entity, {"sum": 3, "count": 2})
    if made.function == "sum" and "ly" not in slots:
        raise Unfit
    slots["measure"] = made.names[0 if made.function == "count" else 1]
    rule = "mean.of.totals" if made.function == "count" else "mean.of.periods"
    return subject.say(
        rule, slots
    ), f"select avg ( {subject.query(made.expression, group=by.ref)} )"
