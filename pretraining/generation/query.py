"""A plan under construction, and the words for the records that it is about."""

import re
from dataclasses import dataclass, field
from random import Random
from typing import Any

from .conditions import Condition, conditions
from .grammar import Slots, Unfit, pick, say
from .schema import Attribute, Entity

_TOKEN = re.compile(r'"[^"]*"|\S+')


@dataclass
class Query:
    entity: Entity
    select: str
    where: list[Condition] = field(default_factory=list)
    group: str = ""
    having: str = ""
    order: str = ""
    limit: str = ""
    # What a follow-up may change.
    shape: str = ""  # rows, lookup, count, total or groups
    measure: str = ""
    attribute: Attribute | None = None
    by: Attribute | None = None

    def __str__(self) -> str:
        tests = " and ".join(each.test for each in self.where)
        clauses = {"where": tests, "group": self.group, "having": self.having, "order": self.order}
        rest = " ".join(f"{word} {text}" for word, text in clauses.items() if text)
        source = "" if self._implies_table(f"{self.select} {rest}") else f"from {self.entity.ref}"
        return " ".join(filter(None, ("select", self.select, source, rest, self.limit)))

    def _implies_table(self, text: str) -> bool:
        schema, own = self.entity.schema, self.entity.spec.name
        if len(schema.entities) == 1:
            return True
        depth, tables = 0, set()
        for token in _TOKEN.findall(text):
            depth += (token == "(") - (token == ")")
            if not depth and token in schema.homes:
                tables.add(schema.homes[token])
        paths = (schema.paths[start].get(end, ()) for start in tables for end in tables)
        return own in tables or any(step[0] == own for path in paths for step in path)


Turn = tuple[str, Query | str]


class Subject:
    """Some records of one table. It fills the slots that name them, such as `np` and `tail`."""

    def __init__(self, rng: Random, entity: Entity, where: list[Condition]) -> None:
        self.rng, self.entity, self.where = rng, entity, where
        self.slots: Slots = entity.slots | {
            "np": lambda: self.phrase(where),
            "np1": lambda: self.phrase(where, one=True),
            "pre": self._before,
            "tail": self._tail,
        }
        if where:
            last = where[-1]
            self.slots |= {
                "head": lambda: self.phrase(where[:-1]),
                "head1": lambda: self.phrase(where[:-1], one=True),
                "vp": lambda: last.say(rng, "vp", entity),
                "vp1": lambda: last.say(rng, "vp", entity, one=True),
                "base": self._base,
                "post": lambda: self._after(where, one=False),
            }
        if len(where) == 1:
            self.slots["alone"] = ""

    @classmethod
    def draw(
        cls, rng: Random, entity: Entity, counts: str, *avoid: Attribute | None, plain: bool = False
    ) -> "Subject":
        """With as many conditions as a random digit of `counts`."""
        return cls(rng, entity, conditions(rng, entity, int(pick(rng, counts)), avoid, plain))

    def say(self, rule: str, *given: Slots, **more: Any) -> str:
        """A wording that leaves no condition out."""
        for _ in range(4):
            for each in self.where:
                each.said = False
            try:
                text = say(self.rng, rule, self.slots, *given, **more)
            except Unfit:
                continue
            if all(each.said for each in self.where):
                return text
        raise Unfit

    def query(self, select: str, **clauses: Any) -> Query:
        return Query(self.entity, select, self.where, **clauses)

    def phrase(self, where: list[Condition], one: bool = False) -> str:
        rng, rest, before = self.rng, [], []
        noun, is_value = pick(rng, self.entity.slots["n" if one else "ns"]), False
        for each in where:
            if each.noun and not is_value and self.entity.name and rng.random() < 0.5:
                noun, is_value, each.said = each.noun[not one], True, True
            elif each.leads and len(before) < 2 and rng.random() < 0.55:
                before.append(self._lead(each))
            else:
                rest.append(each)
        return " ".join([*before, noun, self._after(rest, one)])

    def _lead(self, condition: Condition) -> str:
        said = condition.say(self.rng, "pre", self.entity)
        return condition.slots.get("before", said)

    def _after(self, where: list[Condition], one: bool) -> str:
        text = ""
        for each in where:
            said = each.say(self.rng, "post", self.entity, one)
            repeats = text and said.split()[0] == text.split()[0]
            if repeats and said.startswith(("with ", "where ")):
                said = "and " + said.partition(" ")[2]
            elif repeats or (text and self.rng.random() < 0.15):
                said = "and " + said
            text += " " + said
        return text

    def _before(self) -> str:
        leading = [each for each in self.where if each.leads]
        return self._lead(leading[0]) if leading and self.rng.random() < 0.5 else ""

    def _tail(self) -> str:
        unsaid = [each for each in self.where if not each.said]
        return " ".join(each.say(self.rng, "tail", self.entity) for each in unsaid)

    def _base(self) -> str:
        said = self.where[-1].say(self.rng, "vp", self.entity)
        verbs = ("have", *self.where[-1].attribute.slots.get("do", ()))
        if not said.startswith(tuple(verb + " " for verb in verbs)) or " been " in said:
            raise Unfit
        return said


def listed(rng: Random, attributes: list[Attribute], many: bool = False) -> str:
    """Their names as a list: "price, cost and colour"."""
    slot = "cs" if many and rng.random() < 0.5 else "c"
    names = [pick(rng, each.slots.get(slot, ())) for each in attributes]
    if len(names) == 1:
        return names[0]
    return pick(rng, (" , ", " ")).join(names[:-1]) + " and " + names[-1]


def some_columns(
    rng: Random, entity: Entity, counts: str, *avoid: Attribute | None
) -> list[Attribute]:
    usable = [a for a in entity.attributes if a.names and a not in avoid and not (a.far and a.many)]
    usable = [a for a in usable if not a.far or rng.random() < 0.4]
    if entity.key and rng.random() < 0.15:
        usable.append(entity.key)
    if not usable:
        raise Unfit
    return rng.sample(usable, min(len(usable), int(pick(rng, counts))))


def refs(attributes: list[Attribute]) -> str:
    return " ".join(each.ref for each in attributes)
