"""Questions whose answers are records, or their cells."""

from random import Random

from .conditions import Condition, alike, direction, record
from .english import agree, singular
from .grammar import Slots, Unfit, pick, say, two
from .query import Query, Subject, Turn, listed, refs, some_columns
from .schema import Attribute, Entity
from .values import count_word, mark, ordinal, quote


def listing(rng: Random, entity: Entity) -> Turn:
    subject = Subject.draw(rng, entity, "011111111112223")
    query = subject.query(entity.label, shape="rows")
    if owner := owning(subject):
        return subject.say("list.agent", owner, entity.asked), query
    if rng.random() < 0.04:
        return subject.say("everything.list"), subject.query(f"all {entity.ref}", shape="rows")
    return subject.say("list", entity.asked), query


def owning(subject: Subject) -> Slots:
    """Slots for "what did X write" or "X's orders", now and then, if the last condition allows."""
    last = subject.where[-1] if subject.where else None
    if not last or last.rule != "is" or subject.rng.random() < 0.6:
        return {}
    attribute = last.attribute
    owns = ("who" in attribute.notes or attribute.target) and not attribute.cued
    if not owns and "by" not in attribute.slots:
        return {}

    def value() -> str:
        last.said = True
        return last.slots["v"]

    verbs = {key: attribute.slots[key] for key in ("by", "byen") if key in attribute.slots}
    return verbs | {"v": value}


def lookup(rng: Random, entity: Entity) -> Turn:
    found = record(rng, entity)
    if rng.random() < 0.17:
        columns = some_columns(rng, entity, "223")
        text = say(rng, "lookup.several", cols=listed(rng, columns), x=found.slots["v"])
        return text, Query(entity, refs(columns), [found], shape="lookup")
    others = [a for a in (entity.name, entity.key) if a and a is not found.attribute]
    attribute = pick(rng, entity.own * 3 + entity.attributes + others)
    return ask_for(rng, attribute, found.slots["v"]), Query(
        entity, attribute.ref, [found], shape="lookup", attribute=attribute
    )


def ask_for(rng: Random, attribute: Attribute, about: str) -> str:
    grain = attribute.spec.kind if attribute.kind == "date" else None
    if attribute.kind == "flag":
        return say(rng, "lookup.plain", attribute.slots, x=about)
    brief = "" if len(about.split(" ")) < 4 else None
    return say(rng, "lookup", attribute.slots, attribute.asked, x=about, grain=grain, brief=brief)


def everything(rng: Random, entity: Entity) -> Turn:
    found = record(rng, entity)
    text = say(rng, "everything", entity.asked, x=found.slots["v"])
    return text, Query(entity, f"all {entity.ref}", [found], shape="lookup")


def columns_of(rng: Random, entity: Entity) -> Turn:
    columns = some_columns(rng, entity, "111223")
    subject = Subject.draw(rng, entity, "0111122", *columns)
    if entity.name and rng.random() < 0.4:
        text = subject.say("columns.with", cols=listed(rng, columns, many=True))
        return text, subject.query(f"{entity.label} {refs(columns)}", shape="rows")
    if entity.name and rng.random() < 0.3:
        columns.insert(0, entity.name)
    if len(columns) == 1 and "flow" in columns[0].slots:
        raise Unfit
    text = subject.say("columns.of", cols=listed(rng, columns, many=True))
    return text, subject.query(refs(columns), shape="rows")


def cell(rng: Random, entity: Entity) -> Turn:
    """A column of the rows that other columns pick out, as in a table with no names."""
    (attribute,) = some_columns(rng, entity, "1")
    if (
        "flow" in attribute.slots
        or attribute.kind == "flag"
        or (entity.name and rng.random() < 0.7)
    ):
        raise Unfit
    subject = Subject.draw(rng, entity, "1112", attribute)
    query = subject.query(attribute.ref, shape="lookup", attribute=attribute)
    first = subject.where[0]
    if entity.events and all(each.rule != "is" for each in subject.where):
        raise Unfit
    if len(subject.where) == 1 and first.noun and entity.events and attribute.kind == "number":
        return ask_for(rng, attribute, pick(rng, ("a ", "", "the ")) + first.noun[0]), query
    rule = "cell" if attribute.kind == "text" else "cell.amount"
    return subject.say(rule, {"c": attribute.names}, attribute.asked), query


def distinct_values(rng: Random, entity: Entity) -> Turn:
    attribute = pick(rng, entity.groups)
    subject = Subject.draw(
        rng, entity, "11112" if attribute.has_table or attribute.far else "001", attribute
    )
    text = subject.say("values.of" if subject.where else "values", attribute.slots, attribute.asked)
    return text, subject.query(f"distinct {attribute.ref}", shape="values", attribute=attribute)


def ranked(rng: Random, entity: Entity) -> tuple[Attribute, bool, Slots]:
    """An attribute to rank by, whether from the top, and the words for that."""
    graded = [a for a in entity.numbers + entity.dates if "hiest" in a.slots or "do" in a.slots]
    attribute = pick(rng, entity.numbers * 2 + entity.dates + graded * 2)
    up = rng.random() < 0.62
    return attribute, up, attribute.slots | direction(rng, attribute, up)


def order_by(expression: str, up: bool) -> str:
    return f"{'desc' if up else 'asc'} {expression}"


def superlative(rng: Random, entity: Entity) -> Turn:
    attribute, up, slots = ranked(rng, entity)
    subject = Subject.draw(rng, entity, "00001112", attribute, plain=True)
    slots["top"] = lambda: agree(
        say(rng, "top.np", subject.slots, slots, np=subject.slots["np1"]), True
    )
    query = subject.query(entity.label, order=order_by(attribute.ref, up), limit="limit one")
    query.shape, query.attribute, form = "top", attribute, rng.random()
    if form < 0.2:
        (other,) = some_columns(rng, entity, "1", attribute, *(c.attribute for c in subject.where))
        query.select = other.ref
        return ask_for(rng, other, "the " + subject.say("top.alone", slots)), query
    if form < 0.24 and entity.name:
        query.select += " " + attribute.ref
        return subject.say("top.value", slots), query
    if form < 0.32:
        word = ordinal(rng)
        query.limit = f"nth {quote(word)}"
        return subject.say("top.nth", slots, entity.asked, k=mark(word)), query
    return subject.say("top.one", slots, entity.asked), query


def top_several(rng: Random, entity: Entity) -> Turn:
    attribute, up, slots = ranked(rng, entity)
    subject = Subject.draw(rng, entity, "000011", attribute, plain=True)
    slots["top"] = lambda: agree(say(rng, "top.np", subject.slots, slots), False)
    count = count_word(rng)
    text = subject.say("top.several", slots, entity.asked, k=mark(count))
    select = f"{entity.label} {attribute.ref}" if entity.name else entity.label
    order, limit = order_by(attribute.ref, up), f"limit {quote(count)}"
    return text, subject.query(select, order=order, limit=limit, shape="rows", attribute=attribute)


def sort_words(rng: Random, entity: Entity) -> tuple[Attribute, str, Slots]:
    """An attribute to sort by, the `order` clause and its words."""
    if rng.random() < 0.2:
        names = [a for a in entity.groups if not a.many] + [entity.name] * 3 * bool(entity.name)
        attribute, up = pick(rng, names), rng.random() < 0.15
        assert attribute
        slots = {"c": attribute.names} | (
            {"alphabet": ""} if attribute is entity.name and not up else {}
        )
    else:
        attribute, up, slots = ranked(rng, entity)
    way = say(rng, "way.desc" if up else "way.asc", attribute.slots)
    slots |= {"way": way if up else [way, "", ""], "ending": "descending" if up else "ascending"}
    slots |= {"down": ""} if up else {"plainly": ""}
    return attribute, order_by(attribute.columns[-1], up), slots


def sorting(rng: Random, entity: Entity) -> Turn:
    attribute, order, slots = sort_words(rng, entity)
    subject = Subject.draw(rng, entity, "0011", attribute)
    query = subject.query(entity.label, order=order, shape="rows", attribute=attribute)
    return subject.say("sort", slots), query


def position(rng: Random, entity: Entity) -> Turn:
    up, place, form = rng.random() < 0.5, f"position {entity.ref}", rng.random()
    query = Query(entity, entity.label, order=order_by(place, up), limit="limit one")
    edge = "last" if up else "first"
    if form < 0.3:
        return say(rng, "position.edge", entity.slots, edge=edge), query
    if form < 0.5:
        count = count_word(rng)
        query.select, query.limit = f"all {entity.ref}", f"limit {quote(count)}"
        return say(rng, "position.rows", edge=edge, k=mark(count)), query
    found = record(rng, entity)
    test = f"{place} {'><'[up]} ( select {place} where {found.test} )"
    query.where = [Condition("", found.attribute, test)]
    side, following = (
        (["before", "above"], "previous") if up else (["after", "after", "below"], "next")
    )
    slots = {"side": side, "next": following, "x": found.slots["v"]}
    return say(rng, "position.next", entity.slots, entity.asked, slots), query


def pair(rng: Random, entity: Entity) -> Turn:
    """Two records: which has more, whether one has, by how much, or both side by side."""
    attribute, up, slots = ranked(rng, entity)
    first = record(rng, entity)
    second = record(rng, entity, first)
    if first.attribute is not second.attribute or first.test == second.test:
        raise Unfit
    slots |= entity.slots | entity.asked | {"x": first.slots["v"], "y": second.slots["v"]}
    left, right = (f"( select {attribute.ref} where {each.test} )" for each in (first, second))
    form = rng.random()
    if form < 0.3:
        return say(rng, "compare", slots), f"compare {left} {'<>'[up]} {right}"
    if form < 0.48 and attribute.kind == "number":
        return say(rng, "gap", slots), f"select - {left} {right}"
    if " and " in first.test + second.test:
        raise Unfit
    both = [Condition("", first.attribute, f"{first.test} or {second.test}")]
    label = first.attribute.ref
    if form < 0.65:
        return say(rng, "side.by.side", slots), Query(entity, f"{label} {attribute.ref}", both)
    order = order_by(attribute.ref, up)
    return say(rng, "either", slots), Query(entity, label, both, order=order, limit="limit one")


def whether(rng: Random, entity: Entity) -> Turn:
    if rng.random() < 0.4:
        subject = Subject.draw(rng, entity, "1122")
        return subject.say(
            "whether.any", entity.asked
        ), f"whether {subject.query(f'all {entity.ref}')}"
    found, subject = record(rng, entity), Subject.draw(rng, entity, "1")
    (condition,) = subject.where
    if condition.rule in ("same", "not", "contains", "starts", "versus"):
        raise Unfit
    verb, _, rest = condition.say(rng, "vp", entity).partition(" ")
    name, own = found.slots["v"], condition.attribute.slots
    if verb in ("are", "were"):
        text = f"{'is' if verb == 'are' else 'was'} {name} {rest}"
    elif verb == "have" and rest.startswith("been"):
        text = f"has {name} {rest}"
    elif verb == "have" or any(
        each.split()[0] == verb
        for each in own.get("do", []) + own.get("happen", []) + own.get("can", [])
    ):
        text = f"{'did' if own.keys() & {'past', 'happen'} else 'does'} {name} {verb} {rest}"
    else:
        raise Unfit
    if "by" in own and condition.rule == "is" and rng.random() < 0.5:
        text = f"did {condition.slots['v']} {pick(rng, own['by'])} {name}"
    return text, f"whether {Query(entity, f'all {entity.ref}', [found, condition])}"


def formula(rng: Random, entity: Entity) -> tuple[str, str]:
    """Arithmetic on two columns: its expression and its words."""
    days = [each for each in entity.dates if each.spec.kind == "date"]
    if len(days) > 1 and rng.random() < 0.4:
        (second, first), rule, operator = days[:2], "days", "-"
    else:
        first, second = two(rng, entity.numbers)
        choices = [("ratio", "/")] * (second.additive and first.additive)
        choices += [("minus", "-"), ("minus", "-"), ("plus", "+")] * alike(first, second)
        amount, price = sorted((first, second), key=lambda each: each.spec.kind == "money")
        if amount.additive and price.spec.kind == "money" and not price.additive:
            choices = [("times", "*")]
        rule, operator = pick(rng, choices)
    each = [singular(unit) for unit in second.slots.get("counted", ())] or None
    words = say(rng, f"formula.{rule}", a=first.names, b=second.names, b1=each)
    return f"{operator} {first.ref} {second.ref}", words


def arithmetic(rng: Random, entity: Entity) -> Turn:
    expression, words = formula(rng, entity)
    form = rng.random()
    if form < 0.25:
        found = record(rng, entity)
        text = say(rng, "row.arithmetic", formula=words, x=found.slots["v"])
        return text, Query(entity, expression, [found])
    subject = Subject.draw(rng, entity, "001", plain=True)
    if form < 0.4 and entity.name:
        text = subject.say("rows.arithmetic", formula=words)
        return text, subject.query(f"{entity.label} {expression}")
    if form < 0.65:
        up = rng.random() < 0.7
        most = say(rng, "highest" if up else "lowest")
        text = subject.say("top.arithmetic", formula=words, most=most)
        return text, subject.query(entity.label, order=order_by(expression, up), limit="limit one")
    function = {"*": "sum", "/": "avg"}.get(expression[0]) or pick(rng, ("avg", "avg", "sum"))
    text = subject.say("aggregate", c=words, fn=say(rng, f"word.{function}"))
    return text, subject.query(
        f"{function} {expression}", shape="total", measure=f"{function} {expression}"
    )
