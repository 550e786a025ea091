"""Telling blank nodes apart, which a query can't name and a reply labels afresh."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property
from urllib.parse import unquote

import pyoxigraph as ox

from ..graph.model import Graph

Fact = list[str]  # a property path and a term

_TIME_ZONE = re.compile(r"(?<=\d)(\.0+)?(Z|\+00:00)$")


class Blanks:
    """A blank node goes by what the source says of it."""

    def __init__(self, graph: Graph) -> None:
        said = graph.origin.blanks if graph.origin else {}
        self.facts = {int(node): facts for node, facts in said.items()}
        self.by_type: dict[str, list[int]] = defaultdict(list)
        for node in self.facts:
            self.by_type[graph.schema.root_types[graph.node_types.item(node)]].append(node)
        self.paths, self._by_description = cache(self._paths), cache(self._index)

    def telling(self, node: int) -> list[Fact] | None:
        """A few facts that no other blank node has all of, if there are any."""
        rivals: set[int] | None = None
        chosen = []
        for fact in sorted(self.facts[node], key=lambda fact: len(self._holders[tuple(fact)])):
            chosen.append(fact)
            holders = self._holders[tuple(fact)]
            if len(rivals := holders if rivals is None else rivals & holders) == 1:
                return chosen
        return None

    def find(self, type_name: str, description: str) -> list[int]:
        """The nodes that fit a reply's description: numbered paths, each with a text."""
        facts = (fact.partition("=") for fact in description.split())
        key = _key((number, unquote(text)) for number, _, text in facts)
        return self._by_description(type_name).get(key, [])

    @cached_property
    def _holders(self) -> dict[tuple, set[int]]:
        holders = defaultdict(set)
        for node, facts in self.facts.items():
            for fact in facts:
                holders[tuple(fact)].add(node)
        return holders

    def _paths(self, type_name: str) -> list[str]:
        return sorted({path for node in self.by_type[type_name] for path, _ in self.facts[node]})

    def _index(self, type_name: str) -> dict[frozenset, list[int]]:
        numbers = {path: str(number) for number, path in enumerate(self.paths(type_name))}
        nodes = self.by_type[type_name]
        statements = "".join(f"_:s <urn:p> {t} .\n" for n in nodes for _, t in self.facts[n])
        quads = ox.parse(statements, ox.RdfFormat.N_TRIPLES, lenient=True)
        index = defaultdict(list)
        for node in nodes:
            facts = [(numbers[path], next(quads).object.value) for path, _ in self.facts[node]]
            index[_key(facts)].append(node)
        return index


def _key(facts: Iterable[tuple[str, str]]) -> frozenset:
    return frozenset((path, _loosely(text)) for path, text in facts)


def _loosely(text: str) -> str:
    """A server may write a number, a truth value or a time zone in its own way."""
    try:
        return f"{float({'true': '1', 'false': '0'}.get(text, text)):.6g}"
    except ValueError:
        return _TIME_ZONE.sub("", text)
