"""Plans written as text (see NOTATION.md), read into the planner's actions."""

import re

from spacy_relsurf.planning.catalog import Catalog
from spacy_relsurf.planning.grammar import KEYWORDS, RULES, START, TABLE, WORD, Action, advance
from spacy_relsurf.planning.words import Question

_TOKEN = re.compile(r'"[^"]*"|\S+')


class NotationError(ValueError):
    """The plan doesn't fit the grammar, the data or the question."""


def spelt(name: str) -> str:
    return re.sub(r'[\s"]', "_", name)


class Notation:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.columns: dict[str, list[int]] = {}
        for (table, column), position in catalog.columns.items():
            for name in (spelt(f"{table}.{column}"), spelt(column)):
                self.columns.setdefault(name, []).append(position)
        self.tables = {spelt(name): position for name, position in catalog.tables.items()}

    def read(self, plan: str, question: Question) -> list[Action]:
        actions, stack = [], START
        tokens = [token for token in _TOKEN.findall(plan) if token != "("]
        for token in tokens:
            if not stack:
                raise NotationError(f"the plan is whole before {token}")
            for action in self._actions(token, stack[0], question):
                if action.kind not in RULES[stack[0]]:
                    raise NotationError(f"{token} ({action.kind}) is no {stack[0]}")
                actions.append(action)
                stack = advance(stack, action.kind)
        while stack:
            if "end" not in RULES[stack[0]]:
                raise NotationError(f"the plan lacks a {stack[0]}")
            actions.append(Action("end"))
            stack = advance(stack, "end")
        return actions

    def _actions(self, token: str, symbol: str, question: Question) -> list[Action]:
        if token.startswith('"'):
            span = find_span(question, token.strip('"'))
            if span is None:
                raise NotationError(f"{token} is not a run of the question's words")
            return [Action(WORD, position) for position in span]
        if token == ")":
            return [Action("end")]
        if token in KEYWORDS and token in RULES[symbol]:
            return [Action(token)]
        if TABLE in RULES[symbol] and token.removesuffix(".") in self.tables:
            return [Action(TABLE, self.tables[token.removesuffix(".")])]
        found = self.columns.get(token, [])
        if len(found) != 1:
            problem = "is in several tables" if found else f"is no {symbol}"
            raise NotationError(f"{token} {problem}")
        return [Action(self.catalog.items[found[0]].pointer, found[0])]


def find_span(question: Question, text: str) -> tuple[int, int] | None:
    """The first and last word of the text, in the latest turn that holds it."""
    wanted = [word.text.lower() for word in Question(text).words]
    said = [word.text.lower() for word in question.words]
    for first in range(len(said) - len(wanted) + 1 if wanted else 0):
        last = first + len(wanted) - 1
        same_turn = question.words[first].turn == question.words[last].turn
        if said[first : last + 1] == wanted and same_turn:
            return first, last
    return None
