"""Reading a user's list of items in pages, each of which starts after the last one's key.

Servers limit how far OFFSET may reach into a sorted result: Virtuoso's limit is 10,000 rows.
"""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from ..graph.origin import quote_text

Solution = dict[str, dict[str, str]]  # as the JSON results format has it

# Strings and IRIs are matched too, since they may hold a "#", a brace or a keyword.
_TOKEN = re.compile(
    r'''#[^\n]*|<[^<>"{}|^`\\\s]*>|"""(?:\\.|[^\\])*?"""|\'\'\'(?:\\.|[^\\])*?\'\'\''''
    r"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""",
    re.DOTALL,
)
_KEYWORD = r"(?<![\w?$:])(?i:{})(?![\w:])"
_DATASET = re.compile(_KEYWORD.format("FROM") + r"\s*(?i:NAMED\s*)?(<_*>|[\w.-]*:[\w.-]*)")
_DIRECTION = re.compile(r"(?i)(ASC|DESC)\s*(?=\()")
_TERM_START = re.compile(r"[?$]\w+|(?:<_*>|[\w:.-]*)\s*\(")


@dataclass(frozen=True)
class Listing:
    """A SELECT query, taken apart."""

    prologue: str
    dataset: str  # its FROM clauses
    selected: str
    rest: str  # from its pattern up to its order
    order: list[tuple[str, bool]]  # each expression, and whether it descends

    @classmethod
    def parse(cls, query: str) -> "Listing":
        """Raises `ValueError`, whose message completes a sentence about the query."""
        query = _TOKEN.sub(lambda found: "" if found[0][0] == "#" else found[0], query)
        masked = _TOKEN.sub(lambda found: f"<{'_' * (len(found[0]) - 2)}>", query)
        select = re.search(_KEYWORD.format("SELECT") + r"\s*(?i:DISTINCT|REDUCED)?", masked)
        if not select or not re.search(r"[?$]item\b", masked) or "{" not in masked:
            raise ValueError("must hold a SELECT query that gives ?item")
        tail = masked.rfind("}")
        if re.search(_KEYWORD.format("LIMIT|OFFSET"), masked[tail:]):
            raise ValueError("is read in pages. Drop its LIMIT or OFFSET, and use --limit")
        body = re.compile(_KEYWORD.format("WHERE") + r"|\{").search(masked, select.end())
        assert body is not None
        clauses = list(_DATASET.finditer(masked, select.end(), body.start()))
        head_end = clauses[0].start() if clauses else body.start()
        ordering = re.compile(_KEYWORD.format(r"ORDER\s+BY")).search(masked, tail)
        return cls(
            query[: select.start()],
            query[head_end : body.start()],
            query[select.end() : head_end],
            query[body.start() : ordering.start() if ordering else None],
            list(_conditions(query, masked, ordering.end())) if ordering else [],
        )

    def page(self, after: str | None, size: int, *, with_keys: bool) -> str:
        """The distinct items whose IRIs follow `after`, perhaps each with what it sorts by."""
        order = list(enumerate(self.order)) if with_keys else []
        keys = "".join(f" (({key}) AS ?__key{i})" for i, (key, _) in order)
        best = "".join(
            f" ({'MAX' if descends else 'MIN'}(?__key{i}) AS ?__best{i})"
            for i, (_, descends) in order
        )
        selected = "?item" if self.selected.strip() == "*" else self.selected
        later = f" && STR(?item) > {quote_text(after)}" if after else ""
        return (
            f"{self.prologue}SELECT ?item{best} {self.dataset} WHERE {{\n"
            f"{{ SELECT {selected}{keys} {self.rest}\n}}\nFILTER(isIRI(?item){later})\n"
            f"}} GROUP BY ?item ORDER BY STR(?item) LIMIT {size}"
        )

    def in_order(self, solutions: list[Solution]) -> list[Solution]:
        for i, (_, descends) in reversed(list(enumerate(self.order))):
            solutions = sorted(solutions, key=_sort_key(f"__best{i}"), reverse=descends)
        return solutions


def read_solutions(reply: bytes) -> list[Solution]:
    """Not by an RDF library, for which one malformed IRI would spoil the page."""
    return [solution for solution in json.loads(reply)["results"]["bindings"] if solution["item"]]


def _conditions(query: str, masked: str, start: int) -> Iterator[tuple[str, bool]]:
    while rest := masked[start:].strip():
        start = masked.index(rest, start)
        direction = _DIRECTION.match(masked, start)
        start = direction.end() if direction else start
        if not (term := _TERM_START.match(masked, start)):
            raise ValueError("has an ORDER BY that can't be read. Sort by variables")
        end, depth = term.end(), int(term[0].endswith("("))
        while depth and end < len(masked):
            depth, end = depth + (masked[end] == "(") - (masked[end] == ")"), end + 1
        yield query[start:end], bool(direction and direction[1].upper() == "DESC")
        start = end


def _sort_key(name: str) -> Callable[[Solution], tuple[int, Any]]:
    def key(solution: Solution) -> tuple[int, Any]:
        if (term := solution.get(name)) is None:
            return 0, 0
        if re.search(
            r"#(.*[iI]nt.*|.*[lL]ong|.*[sS]hort|decimal|double|float)$", term.get("datatype", "")
        ):
            return 1, float(term["value"])
        return 2, term["value"]

    return key
