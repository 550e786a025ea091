"""From the terms in a server's reply to cells."""

import math
from datetime import datetime, timedelta
from functools import cache
from typing import Any

import numpy as np

from ...graph.origin import quote_text
from .frames import Term
from .mapping import Mapping
from .properties import Property, date_seconds
from .writer import Sparql

Binding = dict[str, dict[str, str]]  # one solution, as the JSON results format has it
Cell = tuple[Any, str | None]  # a value, and the text that the source wrote

_EPOCH = datetime(1970, 1, 1)


class UnknownBlankError(Exception):
    pass


class Replies:
    def __init__(self, mapping: Mapping) -> None:
        self.terms = mapping.terms
        self._codes = cache(self._codes_by_term)
        self._by_key = cache(self._codes_by_key)

    def cells(self, query: Sparql, solution: Binding) -> list[Cell]:
        cells = [(self._cell(query, term, solution), term.is_bare) for term in query.outputs]
        return [(value, None if is_bare else text) for (value, text), is_bare in cells]

    def _cell(self, query: Sparql, term: Term, solution: Binding) -> Cell:
        for choice in term.choices:
            if any(var[1:] in solution for var in choice.variables):
                value, text = self._cell(query, choice, solution)
                is_mixed = len({choice.sort for choice in term.choices}) > 1
                return (text, None) if is_mixed and text else (value, text)
        found, column = solution.get(term.text[1:]), term.column
        if found is None:
            stray = solution.get(term.whole[1:])
            return None, stray["value"] if stray else None
        text = found["value"]
        said = solution.get(query.descriptions.get(term.text, "?")[1:], {}).get("value", "")
        if term.is_node and column:
            code = self._node_code(column, found, said)
            # What the endpoint holds but the graph lacks goes by its IRI or its text.
            return (text, None) if code is None else _known(column, code)
        if term.sort == "text":
            return text, None
        key = date_seconds(text) if term.sort == "date" else float(f"{float(said or text):.15g}")
        if column and (codes := self._by_key(column).get(_rounded(key))):
            literal = solution.get(term.literal[1:], found)["value"]
            return _known(
                column, next((c for c in codes if column.cells.texts[c] == literal), codes[0])
            )
        return (_moment(key) if term.sort == "date" else key), None

    def _node_code(self, column: Property, found: dict[str, str], said: str) -> int | None:
        if found["type"] != "bnode":
            text = found["value"]
            return self._codes(column).get(
                f"<{text}>" if found["type"] == "uri" else quote_text(text)
            )
        nodes = self.terms.blanks.find(column.type, said) if said else []
        codes = {column.code_of(node) for node in nodes} - {None}
        if len(codes) != 1:
            raise UnknownBlankError
        return codes.pop()

    def _codes_by_term(self, column: Property) -> dict[str, int]:
        pairs = zip(column.nodes.tolist(), column.codes.tolist(), strict=True)
        return {term: code for node, code in pairs for term in self.terms.spellings(node)}

    def _codes_by_key(self, column: Property) -> dict[str, list[int]]:
        codes: dict[str, list[int]] = {}
        for code in np.unique(column.codes).tolist():
            codes.setdefault(_rounded(column.cells.values.item(code)), []).append(code)
        return codes


def _known(column: Property, code: int) -> Cell:
    text, value = column.cells.texts[code], column.cells.values.item(code)
    if column.sort == "text":
        return text, None
    if math.isnan(value):
        return None, text
    return (_moment(value) if column.sort == "date" else value), text or None


def _moment(seconds: float) -> datetime | str:
    try:
        return _EPOCH + timedelta(seconds=seconds)
    except OverflowError:
        return str(np.datetime64(int(seconds), "s")).removesuffix("T00:00:00")


def _rounded(number: float) -> str:
    return f"{number + 0.0:.15g}"
