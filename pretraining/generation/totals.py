"""Questions answered by one count, total, mean or share."""

from dataclasses import dataclass
from random import Random

from .conditions import Condition, during, equal, record, single
from .grammar import Slots, Unfit, pick, say, two, weighted
from .query import Query, Subject, Turn
from .records import order_by, owning
from .schema import Attribute, Entity, verb_forms
from .values import periods, pluralised


@dataclass
class Measure:
    """An aggregate, and the words that name it."""

    expression: str
    function: str
    attribute: Attribute | None
    names: list[str]  # "total sales", "number of orders"
    things: list[str]  # what there can be more of: "sales", "orders"
    countable: bool


def measure(
    rng: Random,
    entity: Entity,
    functions: dict[str, float],
    *avoid: Attribute | None,
    attribute: Attribute | None = None,
) -> Measure:
    if not entity.totals:
        functions = {name: weight for name, weight in functions.items() if name != "sum"}
    function = weighted(rng, functions or {"count": 1})
    if function == "count":
        noun = pick(rng, entity.slots["ns"])
        names = [f"number of {noun}"] * 3 + [
            f"{pick(rng, entity.slots['n'])} count",
            f"count of {noun}",
        ]
        return Measure(f"count {entity.ref}", function, None, [*names, noun], [noun], True)
    if function == "count_distinct":
        attribute = pick(rng, [a for a in entity.groups if a not in avoid and not a.far])
        different = pick(rng, ("different", "distinct", "unique", ""))
        noun = f"{different} {pick(rng, attribute.slots['cs'])}"
        expression = f"count_distinct {attribute.link or attribute.ref}"
        return Measure(expression, function, attribute, [f"number of {noun}"], [noun], True)
    attribute = attribute or pick(
        rng, entity.totals[:1] * 2 + entity.totals if function == "sum" else entity.numbers
    )
    name = pick(rng, attribute.names)
    word, bare = say(rng, f"word.{function}"), name.removeprefix("total ")
    names = [word if word == bare else f"{word} {bare}"]
    things: list[str] = []
    if function == "sum":
        done = zip(
            attribute.slots.get("counted", ()), attribute.slots.get("ween", ()), strict=False
        )
        names += [name, name, *(" ".join(pair) for pair in done if pair[1] != "got")]
        things = [*attribute.slots.get("counted", []), name]
    expression = f"{function} {attribute.ref}"
    return Measure(expression, function, attribute, names, things, "counted" in attribute.slots)


def agent_verbs(amount: Attribute | None, agent: Attribute | None) -> Slots:
    """What the values of one column do to an amount, from its note `agent: customer spend`."""
    if not amount or not agent:
        return {}
    pairs = (entry.partition(" ") for entry in amount.notes.get("agent", ()))
    return verb_forms([verb for header, _, verb in pairs if header == agent.spec.header], "verb")


def count(rng: Random, entity: Entity) -> Turn:
    subject = Subject.draw(rng, entity, "001111111112223")
    expression = f"count {entity.ref}"
    query = subject.query(expression, shape="count", measure=expression)
    if owner := owning(subject):
        return subject.say("count.owned", owner), query
    return subject.say("count", entity.asked), query


def count_distinct(rng: Random, entity: Entity) -> Turn:
    attribute = pick(rng, [a for a in entity.groups if not a.far])
    subject = Subject.draw(
        rng, entity, "1112" if attribute.has_table else "00011", attribute, plain=True
    )
    if attribute.has_table and not entity.events:
        raise Unfit
    expression = f"count_distinct {attribute.link or attribute.ref}"
    query = subject.query(expression, shape="distinct", measure=expression, attribute=attribute)
    return subject.say("count.distinct", attribute.slots), query


def list_items(rng: Random, entity: Entity) -> Turn:
    attribute = pick(rng, [a for a in entity.own if a.many])
    slots, expression = dict(attribute.slots), f"count_distinct {attribute.link or attribute.ref}"
    if attribute.target and "cs" not in slots:
        slots["nouns"] = attribute.target.slots["ns"]
        slots["cs"] = slots["nouns"]
    if rng.random() < 0.5:
        found = record(rng, entity)
        rule = "count.items" if attribute.names else "count.verbal"
        return say(rng, rule, slots, x=found.slots["v"]), Query(
            entity, expression, [found], shape="lookup"
        )
    if not entity.name:
        raise Unfit
    subject, up = Subject.draw(rng, entity, "0001", attribute), rng.random() < 0.8
    slots |= {"many": "most", "most": "highest"} if up else {"many": "fewest", "most": "lowest"}
    text = subject.say("most.items" if attribute.names else "most.verbal", slots, entity.asked)
    order = order_by(expression, up)
    return text, subject.query(entity.label, group=entity.label, order=order, limit="limit one")


def aggregate(rng: Random, entity: Entity) -> Turn:
    function = weighted(rng, {"sum": 9 if entity.events else 3, "avg": 4, "max": 1.2, "min": 0.9})
    pool = entity.totals[:1] + entity.totals if function == "sum" else entity.numbers
    attribute = pick(rng, entity.numbers if rng.random() < 0.08 else pool)
    subject = Subject.draw(rng, entity, "00111111122", attribute, plain=rng.random() < 0.85)
    expression = f"{function} {attribute.ref}"
    query = subject.query(expression, shape="total", measure=expression, attribute=attribute)
    names = [name.removeprefix("total ") for name in attribute.names]
    slots = attribute.slots | {"fn": say(rng, f"word.{function}")}
    if function in ("sum", "avg") and rng.random() < (0.6 if "flow" in slots else 0.35):
        try:
            return subject.say(f"aggregate.{function}", slots), query
        except Unfit:
            pass
    if function == "sum" and "total" in names:
        slots["fn"], names = ["sum of", "overall", "grand"], ["total"]
    short = {"sum": "total", "avg": "average"}.get(function, function)
    return subject.say("aggregate", slots, c=names, short=short), query


def several_aggregates(rng: Random, entity: Entity) -> Turn:
    attribute = pick(rng, entity.numbers)
    subject, ref = Subject.draw(rng, entity, "001", attribute, plain=True), attribute.ref
    form = rng.random()
    if form < 0.15:
        return subject.say("aggregate.range", attribute.slots), subject.query(
            f"min {ref} max {ref}"
        )
    if form < 0.3:
        return subject.say("aggregate.spread", attribute.slots), subject.query(
            f"- max {ref} min {ref}"
        )
    if form < 0.65:
        first, second = (measure(rng, entity, {"sum": 4, "avg": 2, "count": 2}) for _ in range(2))
        if first.expression == second.expression:
            raise Unfit
        text = subject.say("aggregate.both", a=first.names[0], b=second.names[0])
        return text, subject.query(f"{first.expression} {second.expression}")
    one, other = two(rng, ["min", "max", "avg"] + ["sum"] * attribute.additive)
    words = {"fn": say(rng, f"word.{one}"), "fn2": say(rng, f"word.{other}")}
    return subject.say("aggregate.two", attribute.slots, words), subject.query(
        f"{one} {ref} {other} {ref}"
    )


def extreme_date(rng: Random, entity: Entity) -> Turn:
    attribute, up = pick(rng, entity.dates), rng.random() < 0.6
    subject = Subject.draw(rng, entity, "011", *entity.dates, plain=True)
    words = ["latest", "most recent", "last"] if up else ["earliest", "first"]
    text = subject.say("aggregate.time", attribute.slots, fn=words, edge=words)
    return text, subject.query(f"{'max' if up else 'min'} {attribute.ref}", shape="lookup")


def agent_total(rng: Random, entity: Entity) -> Turn:
    """ "How much did Ann spend", or "how many bagels were sold"."""
    amount = pick(rng, [a for a in entity.totals if "agent" in a.notes or "counts" in a.notes])
    headers = amount.notes.get("counts", []) * 2 + [
        e.split()[0] for e in amount.notes.get("agent", ())
    ]
    attribute = entity.attribute(pick(rng, headers))
    value = pick(rng, attribute.values)
    first = equal(rng, attribute, value)
    subject = Subject.draw(rng, entity, "0011", attribute, amount, plain=True)
    if attribute.spec.header in amount.notes.get("counts", ()):
        text = subject.say("quantity", amount.slots, v=pluralised(value[0]))
    else:
        text = subject.say("agent.sum", amount.slots, agent_verbs(amount, attribute), first.slots)
    expression = f"sum {amount.ref}"
    where = [first, *subject.where]
    return text, Query(
        entity, expression, where, shape="total", measure=expression, attribute=amount
    )


def percent(rng: Random, entity: Entity) -> Turn:
    subject = Subject.draw(rng, entity, "1112", plain=rng.random() < 0.4)
    *whole, part = subject.where
    if "( select" in part.test:
        raise Unfit
    rest, form = Subject(rng, entity, whole), rng.random()
    slots = {form: lambda form=form: part.say(rng, form, entity) for form in ("vp", "post")}
    if form < 0.3 and entity.totals and part.rule in ("is", "true"):
        amount = pick(rng, entity.totals)
        value = part.slots.get("v") if not part.attribute.cued else None
        text = rest.say("percent.sum", slots, c=amount.names, v=value)
        return text, rest.query(f"percent sum {amount.ref} if {part.test} end")
    expression = f"percent count {entity.ref} if {part.test} end"
    if form < 0.42 and not whole:
        by = pick(rng, [a for a in entity.groups if a is not part.attribute])
        text = rest.say("percent.each", slots, g=by.names)
        return text, rest.query(f"{by.ref} {expression}", group=by.ref)
    return rest.say("percent", slots), rest.query(expression, shape="lookup")


def _sides(rng: Random, entity: Entity) -> tuple[Condition, Condition]:
    """Two values of one column, or two periods with the later one first."""
    dates = [each for each in entity.dates if "first" in each.slots]
    if dates and rng.random() < 0.45:
        earlier, later = (during(rng, dates[0], *each) for each in periods(rng, dates[0], 2))
        return later, earlier
    attribute = single(pick(rng, [a for a in entity.groups if not a.cued]))
    first, second = (equal(rng, attribute, value) for value in two(rng, attribute.values))
    return first, second


def two_totals(rng: Random, entity: Entity) -> Turn:
    first, second = _sides(rng, entity)
    by, is_time, up = first.attribute, first.rule == "time", rng.random() < 0.8
    made = measure(rng, entity, {"sum": 6 if entity.events else 2, "count": 3, "avg": 1.5})
    slots: Slots = {
        "x": first.slots["v"],
        "y": second.slots["v"],
        "measure": made.names,
        "g": by.names,
    }
    slots |= {"things": made.things} if made.things else {}
    slots |= {"counting" if made.countable else "mass": "", "higher": "higher" if up else "lower"}
    slots |= by.asked | {"more": "more" if up else "fewer" if made.countable else "less"}
    left, right = (f"( {Query(entity, made.expression, [each])} )" for each in (first, second))
    form = rng.random()
    if form < 0.3:
        rule = "totals.change" if is_time and rng.random() < 0.7 else "totals.gap"
        return say(rng, rule, slots), f"select - {left} {right}"
    if form < 0.5:
        return say(rng, "totals.compare", slots), f"compare {left} {'<>'[up]} {right}"
    if is_time:
        return say(rng, "totals.both", slots), f"select {left} {right}"
    both = [Condition("", by, f"{first.test} or {second.test}")]
    if form < 0.75:
        query = Query(entity, f"{by.ref} {made.expression}", both, group=by.ref)
        return say(rng, "totals.both", slots), query
    order = order_by(made.expression, up)
    return say(rng, "totals.either", slots), Query(
        entity, by.ref, both, by.ref, "", order, "limit one"
    )
