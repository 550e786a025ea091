"""Wordings, read from `phrases/*.txt`.

`[name]` starts a rule, and each line under it is one wording, weighted by a leading `3*`. In a
wording, `(a|b|)` is a choice, `<name>` another rule and `{slot}` a word that the caller gives.
`{?slot}` only requires the slot. A wording whose slots are missing is never chosen.
"""

import re
from collections.abc import KeysView, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random
from typing import Any, TypeVar

T = TypeVar("T")
# A slot holds a text, texts to choose from, or a function that makes one.
Slots = dict[str, Any]


class Unfit(Exception):
    """This kind of question can't be asked of this table."""


@dataclass(frozen=True)
class Wording:
    parts: tuple[tuple[str, Any], ...]
    needs: frozenset[str]
    choices: tuple[list["Wording"], ...]  # those in which every option needs a slot

    def fits(self, known: KeysView[str]) -> bool:
        if not known >= self.needs:
            return False
        return all(any(option.fits(known) for option in choice) for choice in self.choices)


def pick(rng: Random, items: Sequence[T]) -> T:
    if not items:
        raise Unfit
    return items[int(rng.random() * len(items))]


def say(rng: Random, rule: str, *given: Slots, **more: Any) -> str:
    slots: Slots = {}
    for each in given:
        slots.update(each)
    slots.update((name, value) for name, value in more.items() if value is not None)
    return _render(rng, _rules()[rule], slots).strip()


def weighted(rng: Random, weights: dict[T, float]) -> T:
    return rng.choices(list(weights), list(weights.values()))[0]


def two(rng: Random, items: Sequence[T]) -> list[T]:
    if len(items) < 2:
        raise Unfit
    return rng.sample(items, 2)


def has_rule(rule: str) -> bool:
    return rule in _rules()


def _render(rng: Random, wordings: list[Wording], slots: Slots) -> str:
    known = slots.keys()
    for _ in range(10):
        wording = pick(rng, wordings)
        if wording.fits(known):
            break
    else:
        wording = pick(rng, [each for each in wordings if each.fits(known)])
    text = ""
    for kind, part in wording.parts:
        if kind == "text":
            text += part
        elif kind == "slot":
            value = slots[part]
            if callable(value):
                value = value()
            text += value if isinstance(value, str) else pick(rng, value)
        else:
            text += _render(rng, _rules()[part] if kind == "rule" else part, slots)
    return text


@cache
def _rules() -> dict[str, list[Wording]]:
    rules: dict[str, list[Wording]] = {}
    for path in sorted((Path(__file__).parent / "phrases").glob("*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.startswith("["):
                wordings = rules.setdefault(line.strip("[]"), [])
            elif line and not line.startswith("#"):
                weight, _, text = line.rpartition("* ")
                tokens = re.findall(r"\{\??\w+\}|<[\w.]+>|[()|]|[^(){|<]+|<", text)
                wordings.extend(_choices(tokens[::-1]) * int(weight or 1))
    return rules


def _choices(tokens: list[str]) -> list[Wording]:
    """Pops tokens up to the bracket that closes this choice."""
    choices: list[Wording] = []
    parts: list[tuple[str, Any]] = []
    needs: set[str] = set()
    while True:
        token = tokens.pop() if tokens else ")"
        if token in ("|", ")"):
            inner = [part for kind, part in parts if kind == "choice"]
            strict = tuple(each for each in inner if all(w.needs or w.choices for w in each))
            choices.append(Wording(tuple(parts), frozenset(needs), strict))
            parts, needs = [], set()
            if token == ")":
                return choices
        elif token == "(":
            parts.append(("choice", _choices(tokens)))
        elif token[0] == "{":
            needs.add(token.strip("{?}"))
            if token[1] != "?":
                parts.append(("slot", token[1:-1]))
        elif token[0] == "<" and len(token) > 1:
            parts.append(("rule", token[1:-1]))
        else:
            parts.append(("text", token))
