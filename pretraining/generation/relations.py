"""Questions about who did what, and about records with or without linked ones."""

from dataclasses import replace
from random import Random

from .conditions import Condition, equal, single
from .grammar import Slots, Unfit, pick, say, two, weighted
from .query import Query, Subject, Turn
from .schema import Attribute, Entity, verb_forms
from .values import pluralised

_FRAMES = {"object": 5, "actor": 5, "count": 1.5, "times": 1, "when": 1, "last": 1, "whether": 1.2}
_FRAMES |= {"quantity": 1.5, "never": 1.2, "both": 1, "only": 0.6}


def act(rng: Random, entity: Entity) -> Turn:
    """One column's values act on another's, as in the note `acts: buy product`."""
    actor = pick(rng, [a for a in entity.own if "acts" in a.notes])
    verb, _, header = pick(rng, actor.notes["acts"]).rpartition(" ")
    thing, frame = entity.attribute(header), weighted(rng, _FRAMES)
    value, another = two(rng, thing.values)
    who, what, other = equal(rng, actor), equal(rng, thing, value), equal(rng, thing, another)
    plain = frame in ("never", "both", "only")
    subject = Subject.draw(rng, entity, "0" if plain else "001", actor, thing, plain=True)
    if any(each.rule not in ("time", "is") or each.attribute.far for each in subject.where):
        raise Unfit
    slots: Slots = verb_forms([verb], "act") | actor.asked
    slots |= {"actor": who.slots["v"], "object": what.slots["v"], "other": other.slots["v"]}
    slots |= {"actors": actor.slots.get("cs", ()), "objects": thing.slots.get("cs", ())}
    select, where, shape = f"distinct {actor.ref}", [who, what], "lookup"
    if frame == "object":
        select, where, shape = f"distinct {thing.ref}", [who], "values"
    elif frame == "actor":
        where, shape = [what], "values"
    elif frame == "count":
        select, where = f"count_distinct {actor.link or actor.ref}", [what]
    elif frame == "times":
        select = f"count {entity.ref}"
    elif frame in ("when", "last"):
        last = rng.random() < 0.7
        slots["last"] = "last" if last else "first"
        function = "" if frame == "when" else "max " if last else "min "
        select = function + pick(rng, [a for a in entity.dates[:1] if not subject.where]).ref
    elif frame == "quantity":
        amount = pick(rng, [a for a in entity.totals if header in a.notes.get("counts", ())])
        select, slots["object"] = f"sum {amount.ref}", pluralised(value[0])
    text = subject.say(f"act.{frame}", slots)
    if frame == "never":
        return text, _never(entity, actor, Query(entity, "", [what]))
    if plain:
        left, right = (Query(entity, actor.ref, [each]) for each in (what, other))
        return text, f"{left} {'intersect' if frame == 'both' else 'except'} {right}"
    query = Query(entity, select, where + subject.where, shape=shape)
    query.attribute = {"object": thing, "actor": actor}.get(frame)
    return (
        text,
        f"whether {replace(query, select=f'all {entity.ref}')}" if frame == "whether" else query,
    )


def _never(entity: Entity, attribute: Attribute, events: Query) -> str:
    column = attribute.link or attribute.ref
    inner = f"not_in ( {replace(events, select=column)} )"
    if (target := attribute.target) and not target.is_bare:
        return f"select {target.label} where {target.identifier} {inner}"
    return f"select distinct {column} where {column} {inner}"


def absence(rng: Random, entity: Entity) -> Turn:
    """Records that no record of this table points to, or that some do."""
    link = pick(rng, [a for a in entity.own if a.target and (not a.cued or "by" in a.slots)])
    target = link.target
    if not target or target.is_bare:
        raise Unfit
    inner = Subject.draw(rng, entity, "0011", link, plain=True)
    outer = Subject.draw(rng, target, "0001", plain=True)
    if any(each.attribute.far for each in inner.where + outer.where):
        raise Unfit
    slots = {key: link.slots[key] for key in ("by", "byed", "byen") if key in link.slots}
    slots |= target.asked | {"others": inner.phrase(inner.where)}
    slots |= {} if outer.where else {"alone": ""}
    outer.slots.pop("alone", None)
    rule = weighted(rng, {"never": 6, "never.count": 1.5, "some": 2})
    text = outer.say(rule, slots)
    test = (
        f"{target.identifier} {'in' if rule == 'some' else 'not_in'} ( {inner.query(link.link)} )"
    )
    where = [*outer.where, Condition("", link, test)]
    if rule == "never.count":
        return text, Query(target, f"count {target.ref}", where, shape="count")
    return text, Query(target, target.label, where, shape="rows")


def both(rng: Random, entity: Entity) -> Turn:
    by, attribute = two(rng, entity.groups)
    if (
        by is attribute
        or attribute.cued
        or attribute.many
        or (attribute.far and not attribute.target)
    ):
        raise Unfit
    first, second = (equal(rng, single(attribute), value) for value in two(rng, attribute.values))
    phrases = [Subject(rng, entity, [each]).phrase([each]) for each in (first, second)]
    slots = {"x": first.slots["v"], "y": second.slots["v"], "np": phrases[0], "np2": phrases[1]}
    text = say(rng, "both", entity.slots, by.asked, slots, cs=by.slots["cs"])
    return text, f"{Query(entity, by.ref, [first])} intersect {Query(entity, by.ref, [second])}"
