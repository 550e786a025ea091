"""Pieces of SPARQL text. A pattern is a list of lines."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence, Sized

from ..errors import PlanError
from ..terms import XSD

Lines = list[str]

DECIMAL, DOUBLE, INTEGER = (f"<{XSD}{name}>" for name in ("decimal", "double", "integer"))
# An unbound variable joins with everything, so this stands in for it where it must join with none.
NOTHING = "<urn:relsurf:nothing>"
UNBOUND = "?__blank"  # nothing binds it
FALSE, TRUE = "1 = 0", "1 = 1"
MOST_LISTED = 2000  # terms that a query may spell out in one place

_NOT_IN_VARIABLES = re.compile(r"[^a-z0-9]+")


class UnsayableError(PlanError):
    def __init__(self, what: str) -> None:
        super().__init__(f"SPARQL can't express {what}, so an endpoint can't answer this.")


class Variables:
    """Gives each variable of a query a name of its own."""

    def __init__(self) -> None:
        self._uses: Counter[str] = Counter()

    def new(self, hint: str) -> str:
        name = _NOT_IN_VARIABLES.sub("_", hint.lower()).strip("_")[:30] or "x"
        self._uses[name] += 1
        return f"?{name}" if self._uses[name] == 1 else f"?{name}__{self._uses[name]}"


def block(head: str, lines: Lines, tail: str = "") -> Lines:
    head, tail = f"{head} {{".lstrip(), f"}} {tail}".rstrip()
    if len(lines) == 1 and len(lines[0]) < 200:
        return [f"{head} {lines[0]} {tail}"]
    return [head, *(f"  {line}" for line in lines), tail]


def subquery(selected: str, lines: Lines, tail: str = "") -> Lines:
    return block(f"{{ SELECT {selected} WHERE", lines, f"{tail} }}".lstrip())


def union(branches: Sequence[Lines]) -> Lines:
    if len(branches) == 1:
        return branches[0]
    return [
        line
        for position, branch in enumerate(branches)
        for line in block("UNION" if position else "", branch)
    ]


def inline(lines: Lines) -> str:
    return " ".join(line.strip() for line in lines)


def values(variables: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    listed(rows)
    if len(variables) == 1:
        return f"VALUES {variables[0]} {{ {' '.join(row[0] for row in rows)} }}"
    return f"VALUES ({' '.join(variables)}) {{ {' '.join(f'({t})' for t in map(' '.join, rows))} }}"


def listed(terms: Sized) -> None:
    if len(terms) > MOST_LISTED:
        raise UnsayableError(f"this without listing over {MOST_LISTED:,} of the graph's values")


def all_of(tests: Iterable[str]) -> str:
    return _joined(tests, " && ", TRUE)


def any_of(tests: Iterable[str]) -> str:
    return _joined(tests, " || ", FALSE)


def _joined(tests: Iterable[str], operator: str, neutral: str) -> str:
    kept = [test for test in dict.fromkeys(tests) if test != neutral]
    return f"({operator.join(kept)})" if len(kept) > 1 else kept[0] if kept else neutral


def filter_of(test: str) -> Lines:
    return [] if test == TRUE else [f"FILTER({test})"]
