"""Turns that follow a question. Each changes the last plan, and gives the new plan whole."""

from collections.abc import Callable
from dataclasses import replace
from random import Random

from . import conditions as tests
from .conditions import Condition
from .grammar import Unfit, pick, say, weighted
from .groups import grouping
from .query import Query, Subject, Turn, listed, refs, some_columns
from .records import ask_for, order_by, ranked, sort_words
from .schema import Attribute
from .totals import measure
from .values import count_word, mark, ordinal, quote


def _used(query: Query) -> list[Attribute | None]:
    return [query.attribute, query.by, *(each.attribute for each in query.where)]


def _instead(rng: Random, query: Query) -> Turn:
    entity = query.entity
    old = pick(rng, [c for c in query.where if c.rule in ("is", "time", "record", "amount")])
    if old.rule == "record":
        new = tests.record(rng, entity, old)
        words = pick(rng, ("", "", "for ")) + new.slots["v"]
    elif old.rule == "amount":
        new = tests.amount(rng, entity, old.attribute)
        words = new.slots["bound"]
    elif old.rule == "time":
        new = tests.time(rng, entity, old.attribute, "eq" if "within" in old.slots else "")
        words = new.slots[pick(rng, ("when", "v")) if "within" in new.slots else "when"]
    else:
        new = tests.equal(rng, old.attribute)
        words = new.say(rng, "tail", entity) if rng.random() < 0.5 else new.slots["v"]
    if new.test == old.test or "( select" in old.test:
        raise Unfit
    bare = new.slots["v"] if old.rule in ("is", "record") or "within" in new.slots else words
    where = [new if each is old else each for each in query.where]
    return say(rng, "instead", new=words, bare=bare), replace(query, where=where)


def _added(rng: Random, query: Query) -> tuple[Subject, list[Condition]]:
    if any(each.rule == "record" for each in query.where):
        raise Unfit
    subject = Subject.draw(rng, query.entity, "1", *_used(query), plain=query.shape != "rows")
    (new,) = subject.where
    subject.slots.pop("pre")
    if new.leads:
        subject.slots["pre"] = lambda: new.say(rng, "pre", query.entity)
    return subject, [*query.where, new]


def _narrow(rng: Random, query: Query) -> Turn:
    subject, where = _added(rng, query)
    if query.shape != "rows" and where[-1].rule in ("is", "time") and rng.random() < 0.6:
        words = where[-1].say(rng, "tail", query.entity)
        return say(rng, "narrow.total", new=words), replace(query, where=where)
    if query.shape == "rows" and query.limit:
        raise Unfit
    rows = "" if query.shape == "rows" else None
    return subject.say("narrow", rows=rows), replace(query, where=where)


def _exclude(rng: Random, query: Query) -> Turn:
    new = tests.unequal(rng, query.entity)
    if new.attribute.cued or new.attribute in [each.attribute for each in query.where]:
        raise Unfit
    return say(rng, "exclude", new.slots), replace(query, where=[*query.where, new])


def _widen(rng: Random, query: Query) -> Turn:
    if len(query.where) != 1:
        raise Unfit
    return say(rng, "widen", query.entity.slots), replace(query, where=[])


def _counted(query: Query, where: list[Condition]) -> Query:
    if query.limit:
        raise Unfit
    expression = f"count {query.entity.ref}"
    return Query(query.entity, expression, where, shape="count", measure=expression)


def _count_some(rng: Random, query: Query) -> Turn:
    subject, where = _added(rng, query)
    return subject.say("narrow.count"), _counted(query, where)


def _how_many(rng: Random, query: Query) -> Turn:
    if query.shape == "values" and query.attribute:
        select = f"count_distinct {query.attribute.link or query.attribute.ref}"
        return say(rng, "how.many"), replace(query, select=select, shape="distinct")
    if query.shape == "values":
        raise Unfit
    return say(rng, "how.many", query.entity.slots), _counted(query, query.where)


def _list_them(rng: Random, query: Query) -> Turn:
    entity = query.entity
    if query.shape == "distinct" and query.attribute:
        listing = replace(query, select=f"distinct {query.attribute.ref}", shape="values")
        return say(rng, "list.them", query.attribute.asked), listing
    text = say(rng, "list.them", entity.slots, entity.asked)
    return text, Query(entity, entity.label, query.where, shape="rows")


def _their(rng: Random, query: Query) -> Turn:
    columns = some_columns(rng, query.entity, "1112", *_used(query))
    words = listed(rng, columns, many=True)
    if query.select.startswith("all "):
        return say(rng, "their", cols=words), replace(query, select=refs(columns))
    if rng.random() < 0.5:
        return say(rng, "add.column", cols=words), replace(
            query, select=f"{query.select} {refs(columns)}"
        )
    label = query.entity.label + " " if query.entity.name else ""
    return say(rng, "their", cols=words), replace(query, select=label + refs(columns))


def _its(rng: Random, query: Query) -> Turn:
    entity = query.entity
    if query.shape == "lookup" and not any(each.rule == "record" for each in query.where):
        raise Unfit
    asked = [a for a in entity.own if a.ref == query.select] + [c.attribute for c in query.where]
    attribute = pick(rng, [a for a in entity.own if a not in asked and a.kind != "flag"])
    changed = replace(query, select=attribute.ref)
    if rng.random() < 0.3:
        return say(rng, "another.column", attribute.slots), changed
    pronoun = pick(
        rng, ("he", "she", "they") if "who" in entity.asked else ("it", "it", "it", "that one")
    )
    text = ask_for(rng, attribute, "§")
    own = {"he": "his", "she": "her", "they": "their"}.get(pronoun, "its")
    if text.startswith("§ "):
        raise Unfit
    if pronoun == "they":
        text = text.replace("does §", "do §").replace("is §", "are §").replace("was §", "were §")
    after_verb = any(
        f"{verb} §" in text for verb in ("do", "does", "did", "is", "are", "was", "were")
    )
    objective = {"he": "him", "she": "her", "they": "them"}.get(pronoun, pronoun)
    text = text.replace("§'s", own).replace("§", pronoun if after_verb else objective)
    return pick(rng, ("and ", "")) + text, changed


def _sort(rng: Random, query: Query) -> Turn:
    if query.limit:
        raise Unfit
    if query.shape == "groups":
        up = rng.random() < 0.7
        text = say(rng, "resort.groups", way=say(rng, "way.desc" if up else "way.asc", number=""))
        return text, replace(query, order=order_by(query.measure, up))
    attribute, order, slots = sort_words(rng, query.entity)
    return say(rng, "resort", slots), replace(query, order=order, attribute=attribute)


def _top(rng: Random, query: Query) -> Turn:
    if query.limit:
        raise Unfit
    if query.shape == "groups":
        up = rng.random() < 0.7
        text = say(
            rng,
            "of.groups.top",
            most=["highest", "biggest", "best"] if up else ["lowest", "smallest", "worst"],
        )
        return text, replace(
            query, select=query.group, order=order_by(query.measure, up), limit="limit one"
        )
    entity = query.entity
    attribute, up, slots = ranked(rng, entity)
    top = Query(
        entity, entity.label, query.where, order=order_by(attribute.ref, up), limit="limit one"
    )
    return say(rng, "of.those.top", slots, entity.asked), replace(
        top, shape="top", attribute=attribute
    )


def _keep(rng: Random, query: Query) -> Turn:
    order, count = query.order, count_word(rng)
    if query.shape == "groups":
        order = order or order_by(query.measure, True)
        query = replace(query, select=f"{query.group} {query.measure}")
    if not order:
        raise Unfit
    rule = "keep.more" if query.limit.startswith('limit "') and order[0] == "d" else "keep"
    best = "top" if order[0] == "d" else "first"
    return say(rng, rule, best=best, k=mark(count)), replace(
        query, order=order, limit=f"limit {quote(count)}"
    )


def _ordinal(rng: Random, query: Query) -> Turn:
    if query.shape != "rows" and not query.order:
        raise Unfit
    word = ordinal(rng)
    shape = "top" if query.shape == "rows" else query.shape
    return say(rng, "ordinal", k=mark(word)), replace(
        query, limit=f"nth {quote(word)}", shape=shape
    )


def _flip(rng: Random, query: Query) -> Turn:
    way, _, expression = query.order.partition(" ")
    if query.limit != "limit one":
        raise Unfit
    up, attribute = way == "asc", query.attribute
    words = ["highest", "most", "best"] if up else ["lowest", "least", "worst"]
    if query.shape == "top" and attribute:
        slots = tests.direction(rng, attribute, up)
        words = slots.get("est") or slots.get("edge") or words[:2]
    return say(rng, "flip", opposite=words), replace(query, order=order_by(expression, up))


def _total(rng: Random, query: Query) -> Turn:
    attribute = pick(rng, query.entity.numbers)
    if query.limit:
        raise Unfit
    function = "sum" if attribute.additive and rng.random() < 0.6 else "avg"
    expression = f"{function} {attribute.ref}"
    text = say(rng, "of.those.total", attribute.slots, fn=say(rng, f"word.{function}"))
    return text, Query(
        query.entity,
        expression,
        query.where,
        shape="total",
        measure=expression,
        attribute=attribute,
    )


def _remeasure(rng: Random, query: Query) -> Turn:
    entity, function = query.entity, query.measure.partition(" ")[0]
    attribute = query.attribute
    if query.shape in ("top", "rows"):
        if not attribute or attribute.kind != "number" or not query.order:
            raise Unfit
        old, attribute = attribute.ref, pick(rng, entity.numbers)
        new, text = attribute.ref, say(rng, "other.order", c=attribute.names)
    elif attribute and attribute.kind == "number" and rng.random() < 0.35:
        function = pick(rng, ["avg", "avg", "max", "min"] + ["sum"] * attribute.additive)
        if query.order and function in ("max", "min"):
            raise Unfit
        old, new = query.measure, f"{function} {attribute.ref}"
        text = say(rng, "other.function", fn=say(rng, f"word.{function}").removesuffix(" of"))
    else:
        keeps = function in ("avg", "max", "min")
        made = measure(rng, entity, {function: 1} if keeps else {"sum": 3, "count": 1})
        old, new, attribute = query.measure, made.expression, made.attribute
        names = attribute.names if keeps and attribute else made.names[:2]
        text = say(rng, "other.measure", c=names, ranked="" if query.order else None)
    if old == new or not old or "portion " in query.select:
        raise Unfit
    select, order = (
        f"{part} ".replace(f"{old} ", f"{new} ").strip() for part in (query.select, query.order)
    )
    changed = replace(query, select=select, order=order, attribute=attribute)
    return text, replace(changed, measure=new) if query.measure else changed


def _regroup(rng: Random, query: Query) -> Turn:
    by = grouping(
        rng, query.entity, *(each for each in _used(query) if each and each.kind != "date")
    )
    if not query.measure or by.ref == query.group:
        raise Unfit
    if query.shape == "groups":
        select = query.select.replace(query.group, by.ref, 1)
        text = say(rng, "regroup.top" if query.limit else "regroup", by.slots)
        return text, replace(query, select=select, group=by.ref, by=by.attribute)
    select = f"{by.ref} {query.measure}"
    return say(rng, "split", by.slots), replace(
        query, select=select, group=by.ref, by=by.attribute, shape="groups"
    )


_Move = Callable[[Random, Query], Turn]
_FILTERS: dict[_Move, float] = {_instead: 7, _narrow: 4, _exclude: 0.6, _widen: 0.4}
_MOVES: dict[str, dict[_Move, float]] = {
    "rows": _FILTERS
    | {_narrow: 6, _count_some: 2, _how_many: 2, _their: 3, _sort: 3, _top: 3, _keep: 2}
    | {_ordinal: 0.8, _total: 1.5, _remeasure: 2},
    "top": _FILTERS | {_its: 6, _flip: 3, _ordinal: 1.5, _remeasure: 1.5},
    "lookup": {_instead: 5, _its: 6},
    "values": _FILTERS | {_how_many: 3},
    "distinct": _FILTERS | {_list_them: 4},
    "count": _FILTERS | {_list_them: 5, _count_some: 3, _regroup: 3, _total: 1, _top: 1},
    "total": _FILTERS | {_regroup: 4, _remeasure: 4},
    "groups": _FILTERS
    | {_regroup: 2, _remeasure: 3, _sort: 2, _top: 2, _keep: 2, _flip: 3, _ordinal: 1},
}


def follow(rng: Random, query: Query) -> Turn:
    if query.shape not in _MOVES:
        raise Unfit
    return weighted(rng, _MOVES[query.shape])(rng, query)
