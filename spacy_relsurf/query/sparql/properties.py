"""A column in terms of the graph: the node that stands for each of its cells."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from ...graph.origin import quote_text
from ...graph.records import Cells, Kind
from ..terms import Terms, number_text
from .syntax import UnsayableError, listed

# What SPARQL compares. A date is ISO text there, since it can't compare a year with a day.
Sort = Literal["text", "number", "date"]
MIDNIGHT = "T00:00:00"


@dataclass(eq=False)
class Property:
    """`nodes[i]` stands for the text `codes[i]` of `cells`. No node is listed twice."""

    terms: Terms
    kind: Kind
    cells: Cells
    nodes: np.ndarray
    codes: np.ndarray
    type: str  # the nodes' root type
    relation: int | None  # with none, the node is the record's own
    is_total: bool  # no cell is blank
    # Two columns of one naming hold equal cells just where they hold the same node.
    naming: object = None

    @property
    def sort(self) -> Sort:
        return "text" if self.kind == "text" else "date" if self.kind == "date" else "number"

    @property
    def is_literal(self) -> bool:
        """Whether the graph holds its cells as typed values."""
        return self.type in self.terms.kinds

    @cached_property
    def is_distinct(self) -> bool:
        """Whether different nodes are different cells."""
        if self.sort == "text":
            return bool(np.bincount(self.codes, minlength=1).max() <= 1)
        numbers = self.cells.values[self.codes]
        return len(np.unique(numbers[~np.isnan(numbers)])) == len(self.nodes)

    @cached_property
    def is_named(self) -> bool:
        """Whether each cell is its node's name."""
        if self.sort != "text":
            return False
        names, texts = self.terms.graph.names.take(self.nodes), self.cells.texts.take(self.codes)
        return np.array_equal(names.offsets, texts.offsets) and np.array_equal(
            names.data, texts.data
        )

    @cached_property
    def has_strays(self) -> bool:
        """Whether some cells of a column of values hold other text."""
        return self.sort != "text" and bool(np.isnan(self.cells.values[self.codes]).any())

    @cached_property
    def has_times(self) -> bool:
        return self.sort == "date" and bool((self.cells.values[self.codes] % 86400 > 0).any())

    @cached_property
    def is_ancient(self) -> bool:
        """Whether some of its dates are before the year 0."""
        return bool((self.cells.values[self.codes] < date_seconds("0000-01-01")).any())

    @cached_property
    def fits_decimals(self) -> bool:
        """Whether its numbers, and their products, have the 18 digits that every server keeps."""
        sizes = np.abs(self.cells.values[self.codes])
        return not ((sizes > 1e9) | (np.abs(sizes.round(8) - sizes) > 0)).any()

    def key(self, code: int) -> str | float | None:
        """What SPARQL compares a cell by."""
        if self.sort == "text":
            return self.cells.texts[code]
        if math.isnan(value := self.cells.values.item(code)):
            return None
        if self.sort == "number":
            return value
        return date_key(value) if self.has_times else date_key(value).removesuffix(MIDNIGHT)

    @cached_property
    def keys(self) -> list[tuple[str, str]]:
        """Each node's term with its key, for a query to look one up by the other."""
        listed(self.nodes)
        return [
            (term, constant(key))
            for node, code in zip(self.nodes.tolist(), self.codes.tolist(), strict=True)
            if (key := self.key(code)) is not None
            for term in self.terms.spellings(node)
        ]

    def nodes_of(self, value: str | float) -> list[int]:
        """The nodes whose cell is this text, or this number."""
        if isinstance(value, str):
            found = np.array(self._codes_of(value.encode(errors="replace")), np.int64)
        else:
            found = np.flatnonzero(self.cells.values == value)
        order, codes = self._by_code
        starts, stops = codes.searchsorted(found), codes.searchsorted(found, side="right")
        return [
            n for a, b in zip(starts, stops, strict=True) for n in self.nodes[order[a:b]].tolist()
        ]

    def code_of(self, node: int) -> int | None:
        position = int(self.nodes.searchsorted(node))
        is_here = position < len(self.nodes) and self.nodes[position] == node
        return self.codes.item(position) if is_here else None

    @cached_property
    def folded(self) -> list[tuple[str, int]]:
        """Each node after its text in lower case."""
        texts = list(self.cells.texts)
        pairs = zip(self.codes.tolist(), self.nodes.tolist(), strict=True)
        return [(texts[code].lower(), node) for code, node in pairs]

    def _codes_of(self, text: bytes) -> list[int]:
        """Narrowed by length and then byte by byte, which needs no index."""
        texts = self.cells.texts
        found = np.flatnonzero(self._lengths == len(text))
        for position, byte in enumerate(text):
            if len(found) < 8:
                break
            found = found[texts.data[texts.offsets[found] + position] == byte]
        return [code for code in found.tolist() if texts[code].encode() == text]

    @cached_property
    def _lengths(self) -> np.ndarray:
        return np.diff(self.cells.texts.offsets).astype(np.int32)

    @cached_property
    def _by_code(self) -> tuple[np.ndarray, np.ndarray]:
        order = np.argsort(self.codes, kind="stable")
        return order, self.codes[order].astype(np.int64)


def date_key(seconds: float) -> str:
    """ISO text, but for a year before 1, which is counted up from -9999 so that it sorts."""
    text = str(np.datetime64(math.floor(seconds), "s"))
    if text[0] != "-":
        return text
    year, rest = text[1:].split("-", 1)
    return f"-{max(10_000 - int(year), 0):04}-{rest}"


def date_seconds(key: str) -> float:
    if key[0] == "-":
        key = f"-{10_000 - int(key[1:5]):04}{key[5:]}"
    return float(np.datetime64(key, "s").astype(np.int64))


def constant(value: str | float) -> str:
    if isinstance(value, str):
        return quote_text(value)
    if not math.isfinite(value):
        raise UnsayableError("an infinite number")
    return number_text(value)
