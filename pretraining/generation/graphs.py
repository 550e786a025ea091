"""Questions that hop along relations, in either direction, with one set of nodes inside another."""

from dataclasses import dataclass, replace
from random import Random

from .conditions import Condition
from .english import agree, plural, singular
from .grammar import Slots, Unfit, pick, say
from .query import Query, Subject, Turn
from .records import ask_for, order_by, ranked
from .schema import Attribute, Entity
from .values import mark, quote


@dataclass
class Nodes:
    """A noun phrase, with its name or the query that selects its nodes."""

    phrase: str
    query: Query | None = None
    name: str = ""

    def test(self, column: str) -> str:
        return f"{column} = {quote(self.name)}" if self.name else f"{column} in ( {self.query} )"


def is_node(entity: Entity | None) -> bool:
    return bool(entity and entity.name and not entity.key and len(entity.name.columns) == 1)


def _relations(entity: Entity) -> list[Attribute]:
    links = [a for a in entity.own if is_node(a.target)]
    return links * 3 + [a for a in entity.own if a.kind == "text" and not a.target and a.values]


def _words(entity: Entity, relation: Attribute) -> Slots:
    target, slots = relation.target, entity.slots | relation.slots
    slots["wh"] = "who" if "who" in entity.asked else "what"
    slots["twh"] = "who" if "who" in relation.asked else "what"
    slots["trel"] = "who" if "who" in relation.asked else "that"
    slots |= {"twho": "who"} if "who" in relation.asked else {}
    nouns = target.slots["n"] if target else [singular(name) for name in relation.names]
    if nouns:
        slots["targets"] = [plural(noun) for noun in nouns] * (1 + relation.many) + nouns
    if relation.names:
        slots |= {"role": slots["c"], "roles": slots["cs"]}
    return slots


def _named(rng: Random, values: list[tuple[str, ...]]) -> Nodes:
    text = pick(rng, values)[0]
    return Nodes(mark(text, exact=False), name=text)


def _within(entity: Entity, nodes: Nodes, select: str, many: bool = False) -> Query:
    """A query on those records. It takes over their own query where the sense stays."""
    assert entity.name
    inner = nodes.query
    if (
        inner
        and inner.entity is entity
        and inner.select == entity.label
        and not (many and inner.limit)
    ):
        return replace(inner, select=select, shape="")
    return Query(entity, select, [Condition("", entity.name, nodes.test(entity.label))])


def _objects(rng: Random, relation: Attribute, depth: int) -> Nodes:
    if depth and not is_node(relation.target):
        raise Unfit
    return nodes(rng, relation.target, depth) if relation.target else _named(rng, relation.values)


def _backward(rng: Random, entity: Entity, depth: int) -> tuple[Query, Slots]:
    relation = pick(rng, [a for a in _relations(entity) if a.target or not depth])
    inner = _objects(rng, relation, depth)
    slots = _words(entity, relation) | {"x": inner.phrase}
    where = [Condition("", relation, inner.test(relation.ref))]
    return Query(entity, entity.label, where, shape="rows"), slots


def _post(rng: Random, slots: Slots, one: bool) -> str:
    return agree(say(rng, "backward.post", slots), one)


def _peers(rng: Random, entity: Entity) -> tuple[Query, Slots]:
    assert entity.name
    relation, named = (
        pick(rng, [a for a in _relations(entity) if a.names]),
        _named(rng, entity.name.values),
    )
    shared = f"{relation.ref} in ( select {relation.ref} where {named.test(entity.label)} )"
    where = [Condition("", relation, f"{shared} and {entity.label} != {quote(named.name)}")]
    slots = _words(entity, relation) | {"x": named.phrase}
    return Query(entity, entity.label, where, shape="rows"), slots


def nodes(rng: Random, entity: Entity, depth: int) -> Nodes:
    """Some nodes of a type, `depth` hops from a name."""
    assert entity.name
    if not depth:
        return _named(rng, entity.name.values)
    form = rng.random()
    incoming = [
        (other, relation)
        for other in entity.schema.entities.values()
        if is_node(other)
        for relation in other.own
        if relation.target is entity
    ]
    if form < 0.14 and (entity.numbers or entity.dates):
        return _extreme(rng, entity, depth - (rng.random() < 0.5))
    if form < 0.58 and incoming:
        other, relation = pick(rng, incoming)
        inner = nodes(rng, other, depth - 1)
        slots = _words(other, relation) | ({"simple": ""} if inner.name else {})
        phrase = say(rng, "forward.np", slots, x=inner.phrase)
        return Nodes(phrase, _within(other, inner, relation.ref, relation.many))
    if form > 0.75 and depth > 1:
        query, slots = _peers(rng, entity)
        return Nodes(say(rng, "peers.np", slots), query)
    query, slots = _backward(rng, entity, depth - 1)
    one = rng.random() < 0.3
    noun = pick(rng, entity.slots["n" if one else "ns"])
    return Nodes(
        f"{pick(rng, ('the', 'the', 'a' if one else ''))} {noun} {_post(rng, slots, one)}", query
    )


def _extreme(rng: Random, entity: Entity, depth: int) -> Nodes:
    attribute, up, slots = ranked(rng, entity)
    query, after, noun = Query(entity, entity.label), "", pick(rng, entity.slots["n"])
    if depth:
        inner = nodes(rng, entity, depth)
        if not inner.query or inner.query.limit:
            raise Unfit
        query = _within(entity, inner, entity.label)
        starts = (f"the {n} " for n in entity.slots["n"] + entity.slots["ns"])
        start = next((each for each in starts if inner.phrase.startswith(each)), "")
        after = inner.phrase.removeprefix(start) if start else f"among {inner.phrase}"
    top = agree(say(rng, "top.np", entity.slots, slots, np=f"{noun} {after}"), True)
    return Nodes(f"the {top}", replace(query, order=order_by(attribute.ref, up), limit="limit one"))


def hop(rng: Random, entity: Entity) -> Turn:
    linked = any(is_node(a.target) for each in entity.schema.entities.values() for a in each.own)
    if not is_node(entity) or not linked:
        raise Unfit
    depth, form = int(pick(rng, "000001111111122")), rng.random()
    if form < 0.4:
        relation, inner = pick(rng, _relations(entity)), nodes(rng, entity, depth)
        slots = (
            _words(entity, relation) | {"x": inner.phrase} | ({"simple": ""} if inner.name else {})
        )
        if relation.many and rng.random() < 0.15:
            query = _within(entity, inner, f"count_distinct {relation.ref}", many=True)
            return say(rng, "forward.count", slots), query
        query = _within(entity, inner, relation.ref, relation.many)
        if any(each.attribute is relation for each in query.where):
            raise Unfit
        if inner.query and not inner.query.limit and rng.random() < 0.5:
            return say(rng, "forward.several", slots), query
        return say(rng, "forward", slots), query
    if form < 0.64:
        query, slots = _backward(rng, entity, depth)
        if rng.random() < 0.15:
            text = say(rng, "count.nodes", slots, post=_post(rng, slots, one=False))
            return text, replace(query, select=f"count {entity.ref}", shape="count")
        return say(rng, "backward", slots, post=lambda: _post(rng, slots, one=False)), query
    if form < 0.77:
        attribute = pick(rng, entity.numbers + entity.dates)
        inner = nodes(rng, entity, max(depth, 1))
        if (
            attribute.kind == "number"
            and inner.query
            and not inner.query.limit
            and rng.random() < 0.3
        ):
            function = "sum" if attribute.additive and rng.random() < 0.6 else "avg"
            text = say(
                rng, "total.nodes", attribute.slots, fn=say(rng, f"word.{function}"), x=inner.phrase
            )
            return text, _within(entity, inner, f"{function} {attribute.ref}")
        if inner.query and not inner.query.limit and rng.random() < 0.5:
            text = say(rng, "amounts.several", attribute.slots, x=inner.phrase)
            return text, _within(entity, inner, attribute.ref)
        return ask_for(rng, attribute, inner.phrase), _within(entity, inner, attribute.ref)
    if form < 0.84:
        top = _extreme(rng, entity, max(depth, 1))
        assert top.query
        return say(rng, "name.nodes", entity.asked, x=top.phrase), top.query
    if form < 0.91:
        query, slots = _peers(rng, entity)
        return say(rng, "peers", slots), query
    return _colleagues(rng, entity)


def _colleagues(rng: Random, entity: Entity) -> Turn:
    """The others in the lists that hold a named one."""
    relation = pick(
        rng, [a for a in _relations(entity) if a.many and a.target not in (None, entity)]
    )
    named = _named(rng, relation.values)
    shared = Subject(rng, entity, [Condition("", relation, named.test(relation.ref))]).query(
        entity.label
    )
    test = f"{entity.label} in ( {shared} ) and {relation.ref} != {quote(named.name)}"
    text = say(rng, "colleagues", _words(entity, relation), x=named.phrase)
    return text, Query(entity, relation.ref, [Condition("", relation, test)])
