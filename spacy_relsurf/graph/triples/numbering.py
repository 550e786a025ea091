"""Numbering the nodes of typed facts."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import chain, count
from typing import TypeVar

import numpy as np

from ..model import Graph
from ..options import ReadOptions
from ..schema import OBJECT, SUBJECT, Schema
from ..strings import Strings
from .facts import ANY_TYPE, Column, Facts
from .measures import measure, tidy_values
from .namesakes import Nodes, tell_apart

Item = TypeVar("Item")


def build_graph(
    facts: Facts, schema: Schema, options: ReadOptions, lang: str
) -> tuple[Graph, list[str]]:
    """The graph, and each node's key."""
    for column in facts.columns:
        if kind := schema.kinds.get(column.object_type):
            tidy_values(column, kind)
    measured = measure(facts.columns, schema, options, lang)
    numbering = _Numbering(facts, schema)
    nodes, triples = numbering.nodes(), numbering.triples()
    tell_apart(nodes, triples, schema)
    # Final numbers follow the names, so that the same facts in another format give the same arrays.
    order = [node for own in nodes.by_root for node in sorted(own, key=nodes.names.__getitem__)]
    position = np.argsort(np.array(order, dtype=np.int32)).astype(np.int32)
    triples[:, ::2] = position[triples[:, ::2]]
    values = np.full(len(order), np.nan)
    for node, value in numbering.find(measured):
        values[node] = value
    aliases = sorted(
        (position.item(node), alias)
        for node, others in numbering.find(facts.aliases)
        for alias in others
        if alias != nodes.names[node]
    )
    aliases = list(dict.fromkeys(aliases))
    keys, ids = [nodes.keys[node] for node in order], _own_ids(nodes)
    graph = Graph(
        schema,
        Strings.of(map(nodes.names.__getitem__, order)),
        Strings.of(map(ids.__getitem__, order)),
        np.repeat(np.arange(len(nodes.by_root), dtype=np.int32), list(map(len, nodes.by_root))),
        values[order],
        _sorted_distinct(triples),
        Strings.of(alias for _, alias in aliases),
        np.array([node for node, _ in aliases], dtype=np.int32),
        facts.origin and facts.origin.numbered(keys),
    )
    return graph, keys


class _Numbering:
    """A node for each root type and key. Those of one root have numbers that follow each other."""

    def __init__(self, facts: Facts, schema: Schema) -> None:
        self.facts, self.schema = facts, schema
        positions = {(r.name, r.subject_type): i for i, r in enumerate(schema.relations)}
        self.relations = [positions[column.name, column.subject_type] for column in facts.columns]
        parts: dict[str, list] = {root: [] for root in schema.root_types}
        for column in facts.columns:
            for side, name in enumerate((column.subject_type, column.object_type)):
                parts[schema.root(name)].append(column.keys(side))
        for name, listed in facts.entities.items():
            parts.get(schema.root(name), []).append(listed)
        counter = count()
        self.numbers = {
            root: dict(zip(dict.fromkeys(chain(*keys)), counter, strict=False))
            for root, keys in parts.items()
        }

    def find(self, listed: Mapping[str, Mapping[str, Item]]) -> Iterator[tuple[int, Item]]:
        """What is listed by type and key, with the node in their place."""
        for name, items in sorted(listed.items()):
            for root in self.numbers if name == ANY_TYPE else [self.schema.root(name)]:
                numbers = self.numbers.get(root, {})
                for key in filter(items.__contains__, numbers):
                    yield numbers[key], items[key]

    def nodes(self) -> Nodes:
        keys = [key for numbers in self.numbers.values() for key in numbers]
        ends = np.cumsum([0, *map(len, self.numbers.values())]).tolist()
        nodes = Nodes(keys, keys.copy(), [""] * len(keys), list(map(range, ends, ends[1:])))
        named: dict[int, tuple[str, str]] = {}
        for node, entity in self.find(self.facts.entities):
            named[node] = max(entity, named.get(node, entity))
            nodes.ids[node], nodes.names[node] = named[node]
        return nodes

    def triples(self) -> np.ndarray:
        def end(column: Column, type_name: str, side: int) -> np.ndarray:
            numbers = self.numbers[self.schema.root(type_name)]
            return np.fromiter(map(numbers.__getitem__, column.keys(side)), np.int32)

        parts = [
            (
                end(column, column.subject_type, SUBJECT),
                np.full(len(column.subjects), relation, dtype=np.int32),
                end(column, column.object_type, OBJECT),
            )
            for column, relation in zip(self.facts.columns, self.relations, strict=True)
        ]
        return np.concatenate([np.column_stack(part) for part in parts])


def _own_ids(nodes: Nodes) -> list[str]:
    """An id that two nodes share identifies neither, though it still finds both as an alias."""
    ids = []
    for own in nodes.by_root:
        counts = Counter(listed := nodes.ids[own.start : own.stop])
        ids += [code if counts[code] == 1 else "" for code in listed]
    return ids


def _sorted_distinct(triples: np.ndarray) -> np.ndarray:
    shape = triples.max(axis=0, initial=0) + 1
    packed = np.sort(np.ravel_multi_index(tuple(triples.T), shape))
    distinct = packed[np.diff(packed, prepend=-1) > 0]
    return np.column_stack(np.unravel_index(distinct, shape)).astype(np.int32)
