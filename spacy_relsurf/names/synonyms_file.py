"""The user's synonyms file: one `phrase => target` rule a line."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ..errors import RelsurfError
from ..lang.normalize import split_words

ARROW, BLOCK = "=>", "!"


class Rule(NamedTuple):
    phrase: str
    target: str  # a relation, a type or a name; empty when the phrase is blocked for everything
    blocks: bool
    place: str  # file and line, for errors


@dataclass(frozen=True)
class Steering:
    rules: tuple[Rule, ...] = ()

    @classmethod
    def from_state(cls, rules: list[list]) -> "Steering":
        return cls(tuple(Rule(*rule) for rule in rules))


def read_steering(path: Path) -> Steering:
    from ..graph.sources.files import open_text

    rules = []
    with open_text(path) as lines:
        for number, line in enumerate(map(str.strip, lines), 1):
            if not line or line.startswith("#"):
                continue
            phrase, _, target = map(str.strip, line.partition(ARROW))
            if not split_words(phrase) or not target:
                raise RelsurfError(
                    f"{path}, line {number}: {line!r} is not a rule. Write 'phrase {ARROW} target' "
                    f"for a synonym, or 'phrase {ARROW} {BLOCK}' to block the phrase."
                )
            blocks = target.startswith(BLOCK)
            place = f"{path.name}, line {number}"
            rules.append(Rule(phrase, target.removeprefix(BLOCK).strip(), blocks, place))
    return Steering(tuple(rules))
