"""Conditions on records, each with its test and the ways to say it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random

from .english import agree, plural
from .grammar import Slots, Unfit, has_rule, pick, say, two, weighted
from .schema import Attribute, Entity
from .values import amounts, mark, periods, pluralised, quote, text_value

OPERATORS = {"gt": ">", "lt": "<", "ge": ">=", "le": "<=", "eq": "="}
_BOUNDS = {"gt": 10, "lt": 7, "ge": 2.5, "le": 1.5, "eq": 2, "between": 2}
_WHEN = {"eq": 14, "gt": 2, "lt": 2, "ge": 1.6, "le": 0.4, "between": 1.3}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


@dataclass(eq=False)
class Condition:
    rule: str  # in phrases/conditions.txt
    attribute: Attribute
    test: str
    slots: Slots = field(default_factory=dict)
    leads: bool = False  # it can stand before the noun
    noun: tuple[str, str] | None = None  # its value as the noun itself: singular and plural
    said: bool = False

    def say(self, rng: Random, form: str, entity: Entity, one: bool = False) -> str:
        self.said = True
        rule = f"{self.rule}.{form}"
        if form == "tail" and (self.attribute.cued or not has_rule(rule)):
            rule = f"{self.rule}.post"
        if not has_rule(rule):
            raise Unfit
        sort = self.noun and ("a " + self.noun[0] if one else self.noun[1])
        words = (entity.slots, self.attribute.slots, self.slots)
        return agree(say(rng, rule, *words, sort=sort if entity.name else None), one)


def direction(rng: Random, attribute: Attribute, up: bool) -> Slots:
    """The words for more or for less of an attribute."""
    own, end, other = attribute.slots, "hi" if up else "lo", "lo" if up else "hi"
    slots: Slots = {"up" if up else "low": "", "above": "above" if up else "below"}
    if attribute.kind == "date":
        slots["most"] = ["latest", "most recent"] if up else ["earliest"]
        slots["recent"] = ["last", "most recently"] if up else ["first", "earliest"]
        slots["edge"] = ["last", "latest", "most recent"] if up else ["first", "first", "earliest"]
        slots["sooner"] = ["later", "last", "more recently"] if up else ["first", "earlier"]
        slots["higher"], slots["side"] = ("later", "after") if up else ("earlier", "before")
        if up:
            slots["recently"] = ["most recently", "last"]
        if "first" in own and end + "est" not in own:
            slots["est"] = (
                ["latest", "most recent", "newest", "last"]
                if up
                else ["earliest", "oldest", "first"]
            )
    else:
        slots["most"] = lambda: say(rng, "highest" if up else "lowest")
        slots["higher"] = ["higher", "higher", "greater", "bigger"] if up else ["lower", "smaller"]
        countable = "counted" in own
        slots["many"] = "most" if up else ["fewest", "least"] if countable else "least"
        slots["more"] = "more" if up else ["fewer", "less"] if countable else "less"
        is_rank = bool({"rank", "ranking", "position", "place"} & set(attribute.names))
        slots["best"] = "top" if up != is_rank else ["bottom", "bottom", "lowest"]
    if end + "est" in own:
        slots["est"], slots["er"] = own[end + "est"], own[end + "er"]
    elif lesser := [word[5:] for word in own.get(other + "est", ()) if word.startswith("most ")]:
        slots["est"] = [f"least {word}" for word in lesser]
        slots["er"] = [f"less {word}" for word in lesser]
    if "er" in slots:
        slots["than"] = [f"{word} than" for word in slots["er"]]
    if other + "est" in own:
        slots["opposite"] = own[other + "est"]
    return slots


def record(rng: Random, entity: Entity, avoid: Condition | None = None) -> Condition:
    """One record, by its name or its key. The slot `v` says it."""
    name, key = entity.name, entity.key
    if name and name.values and (not key or rng.random() < 0.9):
        unused = [v for v in name.values if not avoid or quote(v[-1]) not in avoid.test]
        said, column, text = text_value(rng, name, pick(rng, unused))
        if rng.random() < 0.06:
            said = f"the {pick(rng, entity.nouns)} {pick(rng, ('', 'called', 'named'))} {said}"
        return Condition("record", name, f"{column} = {quote(text)}", {"v": said})
    if not key:
        raise Unfit
    number = rng.randint(1, pick(rng, (12, 40, 2100, 20000)))
    text = pick(rng, key.values)[0] if key.values else str(number)
    noun = pick(rng, entity.nouns)
    before = [noun, noun, noun, f"{noun} number", f"{noun} id", f"{noun} #", pick(rng, key.names)]
    said = f"{pick(rng, before + [''] * 3 * bool(key.values and not text.isdigit()))} {mark(text)}"
    return Condition("record", key, f"{key.ref} = {quote(text)}", {"v": said})


def equal(rng: Random, attribute: Attribute, value: tuple[str, ...] | None = None) -> Condition:
    said, column, text = text_value(rng, attribute, value or pick(rng, attribute.values))
    made = Condition("is", attribute, f"{column} = {quote(text)}", {"v": said})
    notes = attribute.notes
    if not attribute.cued:
        named = "who" in notes or attribute.target
        made.leads = "adjective" in notes or rng.random() < (0.15 if named else 0.6)
        if "head" in notes and text[-1].isalpha() and len(attribute.columns) == 1:
            made.noun = said, pluralised(text)
            if "product" in attribute.names and rng.random() < 0.4:
                made.slots["v"] = made.noun[1]
        if demonym := _DEMONYMS.get(text.lower()):
            made.slots["before"] = mark(text, demonym)
    return made


_DEMONYMS = dict(
    pair.split("/")
    for pair in re.findall(
        r"\S+",
        """france/french germany/german italy/italian spain/spanish japan/japanese china/chinese
        india/indian brazil/brazilian canada/canadian mexico/mexican sweden/swedish kenya/kenyan
        ireland/irish poland/polish norway/norwegian australia/australian portugal/portuguese
        chile/chilean greece/greek netherlands/dutch denmark/danish egypt/egyptian usa/american
        uk/british scotland/scottish europe/european asia/asian africa/african peru/peruvian""",
    )
)


def single(attribute: Attribute) -> Attribute:
    """The attribute, if one test can name a value of it."""
    if len(attribute.columns) > 1:
        raise Unfit
    return attribute


def _is(rng: Random, entity: Entity) -> Condition:
    return equal(rng, pick(rng, entity.texts))


def _code(rng: Random, entity: Entity) -> Condition:
    attribute = pick(rng, entity.codes)
    text = str(rng.randint(int(attribute.spec.low or 1), int(attribute.spec.high or 999)))
    return Condition("code", attribute, f"{attribute.ref} = {quote(text)}", {"v": mark(text)})


def _either(rng: Random, entity: Entity) -> Condition:
    attribute = single(pick(rng, entity.texts))
    count = 3 if len(attribute.values) > 3 and rng.random() < 0.2 else 2
    texts = [value[0] for value in rng.sample(attribute.values, min(count, len(attribute.values)))]
    joint = " and " if rng.random() < 0.2 and not attribute.many else " or "
    said = [mark(text, exact=False) for text in texts]
    if len(said) < 2:
        raise Unfit
    glue = " or "
    if attribute.many and not attribute.far and rng.random() < 0.5:
        joint = glue = " and "
    words = pick(rng, (" , ", " ", joint)).join(said[:-1]) + joint + said[-1]
    if count == 2 and joint == glue and rng.random() < 0.2:
        words = ("either " if glue == " or " else "both ") + words
    test = glue.join(f"{attribute.ref} = {quote(text)}" for text in texts)
    return Condition("is", attribute, test, {"v": words}, leads="adjective" in attribute.notes)


def unequal(rng: Random, entity: Entity) -> Condition:
    attribute = single(pick(rng, [a for a in entity.texts if not (a.many and a.far)]))
    text = pick(rng, attribute.values)[0]
    test = f"{attribute.ref} != {quote(text)}"
    leads = "adjective" in attribute.notes and rng.random() < 0.4
    return Condition("not", attribute, test, {"v": mark(text, exact=False)}, leads)


def bound(rng: Random, texts: Callable[[int], list[str]], kind: str = "") -> tuple[str, Slots]:
    """The rest of a test on an amount, and its words."""
    kind = kind or weighted(rng, _BOUNDS)
    values = texts(2 if kind == "between" else 1)
    if len(set(values)) < len(values):
        raise Unfit
    slots: Slots = {"v": mark(values[0]), "w": mark(values[-1])}
    slots["bound"] = say(rng, f"bound.{kind}", slots)
    return f"{OPERATORS.get(kind, kind)} {' '.join(map(quote, values))}", slots


def amount(rng: Random, entity: Entity, attribute: Attribute | None = None) -> Condition:
    far = [a for a in entity.attributes if a.far and a.kind == "number"]
    attribute = attribute or pick(rng, far if far and rng.random() < 0.1 else entity.numbers)
    kind = weighted(rng, _BOUNDS)
    test, slots = bound(rng, lambda count: amounts(rng, attribute, count), kind)
    if kind in ("gt", "lt") and (than := direction(rng, attribute, kind == "gt").get("than")):
        slots["than"] = than
    if not slots["v"][1].isalnum() or "\x1f" in slots["v"]:
        slots["obvious"] = (
            "" if attribute.spec.kind == "duration" else attribute.slots.get("obvious")
        )
    slots = {key: value for key, value in slots.items() if value is not None}
    if kind == "eq" and attribute.spec.kind == "money" and rng.random() < 0.8:
        raise Unfit
    leads = kind == "eq" and "unit1" in attribute.slots and (attribute.spec.high or 99) < 20
    return Condition("amount", attribute, f"{attribute.ref} {test}", slots, leads)


def time(
    rng: Random, entity: Entity, attribute: Attribute | None = None, kind: str = ""
) -> Condition:
    attribute = attribute or pick(rng, entity.dates[:1] * 2 + entity.dates)
    if (
        not kind
        and attribute.spec.kind == "date"
        and "first" in attribute.slots
        and rng.random() < 0.04
    ):
        day = pick(rng, _WEEKDAYS)
        when = pick(rng, (f"on {pluralised(day)}", f"on a {mark(day)}"))
        return Condition(
            "time", attribute, f"weekday {attribute.ref} = {quote(day)}", {"when": when}
        )
    kind = kind or weighted(rng, _WHEN)
    found = periods(rng, attribute, 2 if kind == "between" else 1)
    on, text = found[0]
    if on == "over" or text == "year to date":
        kind, on = "eq" if len(found) == 1 else kind, pick(rng, ("in", "over", "during", "within"))
    if kind == "eq":
        return during(rng, attribute, on * (text != "year to date"), text)
    slots = {"v": mark(text), "w": mark(found[-1][1]), "on": on}
    values = " ".join(quote(each) for _, each in found)
    test = f"{attribute.ref} {OPERATORS.get(kind, kind)} {values}"
    return Condition("time", attribute, test, slots | {"when": say(rng, f"when.{kind}", slots)})


def during(rng: Random, attribute: Attribute, on: str, text: str) -> Condition:
    on = "during" if on == "in" and rng.random() < 0.06 else on
    slots = {"v": mark(text), "when": f"{on} {mark(text)}", "within": ""}
    leads = "first" in attribute.slots and on == "in" and text[:3] != "the" and rng.random() < 0.5
    return Condition("time", attribute, f"{attribute.ref} = {quote(text)}", slots, leads)


def flag(rng: Random, entity: Entity) -> Condition:
    attribute, truth = pick(rng, entity.flags), "true" if rng.random() < 0.6 else "false"
    words = attribute.slots.get("yes" if truth == "true" else "no", ())
    leads = bool(words) and not any(" " in word for word in words)
    return Condition(truth, attribute, f"{attribute.ref} {truth}", leads=leads)


def _blank(rng: Random, entity: Entity) -> Condition:
    attribute = pick(rng, [a for a in entity.own if a.kind != "flag" and a.names])
    rule = "blank" if rng.random() < 0.75 else "filled"
    return Condition(rule, attribute, f"{attribute.link or attribute.ref} {rule}")


def _match(rng: Random, entity: Entity) -> Condition:
    texts = [a for a in entity.own if a.kind == "text" and a.values and not a.target and a.names]
    texts += [a for a in texts if "unique" in a.notes] * 3
    attribute = pick(rng, texts + [entity.name] * 4 if entity.name else texts)
    rule = weighted(rng, {"contains": 6, "starts": 3, "ends": 1, "lacks": 0.5})
    parts = re.findall(r"[^\W\d_]{3,}", pick(rng, attribute.values)[0])
    text = pick(rng, parts)
    if rule == "starts":
        text = parts[0][: pick(rng, (1, 1, 1, 2, 3, 20))]
    elif rule == "ends":
        text = parts[-1][-pick(rng, (1, 3, 20)) :]
    said = f"the letter {mark(text)}" if len(text) == 1 and rng.random() < 0.3 else mark(text)
    said = pick(rng, ("'{}'", '"{}"')).format(mark(text)) if rng.random() < 0.2 else said
    slots = {"v": said} | ({"obvious": ""} if attribute is entity.name else {})
    return Condition(rule, attribute, f"{attribute.columns[0]} {rule} {quote(text)}", slots)


def _versus(rng: Random, entity: Entity) -> Condition:
    attribute, up = pick(rng, entity.numbers + entity.dates), rng.random() < 0.6
    other, slots = record(rng, entity), direction(rng, attribute, up)
    test = f"{attribute.ref} {'<>'[up]} ( select {attribute.ref} where {other.test} )"
    if attribute.kind == "date" and ("than" not in slots or rng.random() < 0.5):
        return Condition("time", attribute, test, {"when": f"{slots['side']} {other.slots['v']}"})
    return Condition("versus", attribute, test, slots | other.slots)


def _average(rng: Random, entity: Entity) -> Condition:
    attribute, up = pick(rng, entity.numbers), rng.random() < 0.65
    test = f"{attribute.ref} {'<>'[up]} ( select avg {attribute.ref} )"
    return Condition("average", attribute, test, direction(rng, attribute, up))


def _columns(rng: Random, entity: Entity) -> Condition:
    first, second = two(rng, entity.numbers if rng.random() < 0.75 else entity.dates)
    if first.spec.kind != second.spec.kind or not alike(first, second):
        raise Unfit
    up = rng.random() < 0.6
    slots = direction(rng, first, up) | {"other": second.names}
    if first.kind == "date":
        slots["above"] = slots["side"]
    return Condition("columns", first, f"{first.ref} {'<>'[up]} {second.ref}", slots)


def alike(first: Attribute, second: Attribute) -> bool:
    """Whether two amounts are of a size to be compared."""
    ratio = (first.spec.high or 100) / (second.spec.high or 100)
    return first.spec.kind == second.spec.kind and 0.25 < ratio < 4


def _same(rng: Random, entity: Entity) -> Condition:
    attribute = pick(rng, [a for a in entity.groups if not a.far])
    other, column = record(rng, entity), attribute.link or attribute.ref
    if " and " in other.test:
        raise Unfit
    others = other.test.replace(" = ", " != ", 1)
    test = f"{column} in ( select {column} where {other.test} ) and {others}"
    return Condition("same", attribute, test, other.slots)


def _related(rng: Random, entity: Entity) -> Condition:
    """A condition on the record that a link points to: "from shops in York"."""
    attribute = pick(rng, [a for a in entity.own if a.target])
    target = attribute.target
    assert target
    inner = weighted(rng, {_is: 5, amount: 2, time: 1, flag: 1})(rng, target)
    if inner.attribute.far or (attribute.cued and "verbal" not in attribute.slots):
        raise Unfit
    one = rng.random() < 0.4
    noun = pick(rng, target.nouns if one else [plural(each) for each in target.nouns])
    if inner.leads and rng.random() < 0.5:
        others = f"{inner.say(rng, 'pre', target)} {noun}"
    else:
        others = f"{noun} {inner.say(rng, 'post', target, one)}"
    test = inner.test
    is_joined = target.spec.name in entity.schema.paths[entity.spec.name]
    if not (is_joined and target.key) or "via " in test:
        test = f"{attribute.link} in ( select {target.identifier} where {test} )"
    return Condition("related", attribute, test, {"others": "a " * one + others})


_ANY = {
    _is: 36,
    time: 15,
    amount: 17,
    flag: 8,
    _related: 7,
    _either: 4,
    _code: 5,
    unequal: 4,
    _blank: 2,
    _match: 2.5,
    _versus: 2,
    _average: 1.5,
    _columns: 2,
    _same: 1.2,
}
_PLAIN = {_is: 45, time: 38, flag: 5, amount: 4, _either: 3, unequal: 2, _related: 4}


def conditions(
    rng: Random,
    entity: Entity,
    count: int,
    avoid: tuple[Attribute | None, ...] = (),
    plain: bool = False,
) -> list[Condition]:
    """Conditions on different attributes. `plain` favours those that qualify a total."""
    found: list[Condition] = []
    for _ in range(count * 6):
        try:
            made = weighted(rng, _PLAIN if plain else _ANY)(rng, entity)
        except Unfit:
            continue
        used = [*avoid, *(each.attribute for each in found)]
        dated = made.rule == "time" and any(each.rule == "time" for each in found)
        if made.attribute not in used and not (dated and rng.random() < 0.8):
            found.append(made)
        if len(found) == count:
            break
    if count and not found:
        raise Unfit
    return sorted(found, key=lambda each: each.rule != "is") if rng.random() < 0.75 else found
