"""The actions that spell a plan, and which of them may come next.

An action is a keyword, a pointer to an item of the catalog, or a pointer to a word. Joins are left
out, since the keys give them. pretraining/NOTATION.md describes the language.
"""

from typing import NamedTuple

import numpy as np

COMPARATORS = ("=", "!=", "<", "<=", ">", ">=")
ARITHMETIC = ("+", "-", "*", "/")
DATE_PARTS = ("year", "quarter", "month", "day", "weekday", "hour")
SET_OPERATORS = ("union", "intersect", "except")
TEXT_MATCHES = ("contains", "lacks", "starts", "ends")
# What a pointer may lead to: a table, a column of some kind, or a word of the question.
POINTERS = TABLE, TEXT, NUMBER, DATE, FLAG, WORD = "TABLE", "TEXT", "NUMBER", "DATE", "FLAG", "WORD"

Rule = dict[str, tuple[str, ...]]  # for each action, the symbols that must follow it
Stack = tuple[str, ...]


class Action(NamedTuple):
    kind: str  # a keyword, or one of POINTERS
    position: int = -1  # of the item or the word


def _each(actions: tuple[str, ...], *rest: str) -> Rule:
    return dict.fromkeys(actions, rest)


def _then(rule: Rule, *rest: str) -> Rule:
    return {action: (*symbols, *rest) for action, symbols in rule.items()}


def _rules() -> dict[str, Rule]:
    column = _each((TEXT, NUMBER, DATE, FLAG))
    query: Rule = {"select": ("head",)}
    value: Rule = {WORD: ("last word",)}
    computed: Rule = {
        "via": ("column", "column"),
        "position": ("table",),
        "count": ("counted",),
        **_each(("count_distinct", "min", "max"), "expression"),
        **_each(("sum", "avg", "portion"), "amount"),
        **_each(DATE_PARTS, "date"),
        **_each(ARITHMETIC, "amount", "operand"),
        "percent": ("amount", "if"),
        **query,
    }
    expression = column | computed
    output = expression | {"all": ("table",)}
    membership = _each(("in", "not_in"), "query") | _each(("blank", "filled"))
    ordered = _each(COMPARATORS, "operand") | {"between": ("value", "value")} | membership
    textual = _each(("=", "!="), "operand") | _each(TEXT_MATCHES, "value") | membership
    truth = _each(("true", "false"))
    ending: Rule = {"end": (), **_each(SET_OPERATORS, "query")}
    limit = {"limit": ("count", "ending"), "nth": ("value", "ending")} | ending
    order = {"order": ("direction", "after order")} | limit
    having = {"having": ("test", "after having")} | order
    group = {"group": ("expression", "after group")} | having
    where = {"where": ("test", "after where")} | group
    direction = _each(("asc", "desc"), "expression")
    joined = column | {TABLE: ()}
    return {
        # After earlier turns: a question that stands alone is then planned without them.
        "turn": {"fresh": (), "follow": ("plan",)},
        "plan": query
        | {"whether": ("query",), "compare": ("query", "comparison"), "decline": ("why",)},
        "why": {"topic": (), "operation": (), "missing": ("value",)},
        "comparison": _each(COMPARATORS, "operand"),
        "query": query,
        "head": {"distinct": ("output", "after output")} | _then(output, "after output"),
        "output": output,
        "after output": _then(output, "after output") | {"from": ("joined", "after from")} | where,
        "joined": joined,
        "after from": _then(joined, "after from") | where,
        "after where": _each(("and", "or"), "test", "after where") | group,
        "after group": _then(expression, "after group") | having,
        "after having": _each(("and", "or"), "test", "after having") | order,
        "direction": direction,
        "after order": _then(direction, "after order") | limit,
        "count": value | {"one": ()},
        "ending": ending,
        "expression": expression,
        "amount": _each((NUMBER, DATE, FLAG)) | computed,
        "operand": expression | value,
        "counted": {TABLE: ()} | query,
        "if": {"if": ("test", "after if")},
        "after if": _each(("and", "or"), "test", "after if") | {"end": ()},
        "test": _then(computed, "any test")
        | {TEXT: ("text test",), FLAG: ("flag test",)}
        | _each((NUMBER, DATE), "ordered test"),
        "any test": ordered | textual | truth,
        "text test": textual,
        "flag test": truth | membership | _each(("=", "!="), "operand"),
        "ordered test": ordered,
        "column": column,
        "date": {DATE: ()},
        "table": {TABLE: ()},
        "value": value,
        "last word": {WORD: ()},
    }


RULES = _rules()
START: Stack = ("plan",)
LATER_TURN: Stack = ("turn",)
SYMBOLS = {symbol: number for number, symbol in enumerate(RULES)}
KEYWORDS = sorted({action for rule in RULES.values() for action in rule} - set(POINTERS))
KINDS = {kind: number for number, kind in enumerate([*KEYWORDS, *POINTERS])}
# For each symbol, the kinds of action that it allows.
ALLOWED = np.array([[kind in rule for kind in KINDS] for rule in RULES.values()])


def advance(stack: Stack, kind: str) -> Stack:
    """What is left to spell after an action. A plan is whole when nothing is."""
    return RULES[stack[0]][kind] + stack[1:]
