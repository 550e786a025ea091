"""RDF classes as the types at the ends of each predicate."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from operator import itemgetter
from urllib.parse import unquote

from ...schema import OBJECT, SUBJECT, Relation, Schema
from ...triples.facts import Column
from ...words import ITEM, snake_case, unused
from .literals import declare
from .syntax import OWL, RDF, RDFS, TYPE, XSD, Row, Statements

BUILT_IN = (RDF, RDFS, OWL, XSD)

Pairs = set[tuple[str, str]]


class Classes:
    """What the statements say of classes: their members, parents, domains and ranges."""

    def __init__(self, statements: Statements, labels: dict[str, str]) -> None:
        links = [
            {
                (subject, target)
                for subject, target, lang, _ in statements.get(predicate, ())
                if lang is None and not target.startswith((*BUILT_IN, "_:"))
            }
            for predicate in (TYPE, RDFS + "domain", RDFS + "range", RDFS + "subClassOf")
        ]
        self.members, domains, ranges, self.supers = links
        self.labels = labels
        self.domains, self.ranges = dict(sorted(domains)), dict(sorted(ranges))
        iris = {iri for pairs in links for _, iri in pairs} | {iri for iri, _ in self.supers}
        self.types = self._words(iris)  # by the class's IRI
        self.parents = _tree([(self.types[a], self.types[b]) for a, b in sorted(self.supers)])
        # An entity of several classes goes by the commonest, so that it is always one node.
        members = defaultdict(list)
        for key, iri in self.members:
            members[iri].append(key)
        rising = sorted(members, key=lambda iri: (len(members[iri]), iri))
        self.class_of = {key: iri for iri in rising for key in members[iri]}

    def type_facts(self, data: Statements, given: Sequence[Relation]) -> Pairs:
        """Makes one type of the classes whose entities mix, and returns their rdf:type facts.

        A node has only a root type, so nothing but those facts can tell such classes apart. They
        are also returned for a class with a member that is in no other fact, which would be lost.
        """
        root = Schema((), self.parents).root
        settled = set(map(root, self._settled_types(data, given)))
        merged: dict[str, str] = {}
        for family in self._mixed_roots(data, root):
            if not family & settled:
                taken = {*self.types.values(), *merged.values()}
                name = min(family) if len(family) == 1 else unused(ITEM, taken)
                merged |= {iri: name for iri, old in self.types.items() if root(old) in family}
        telling = {iri for iri, name in merged.items() if name != self.types[iri]}
        self.types |= merged
        ends = (_ends(rows, side) for rows in data.values() for side in (SUBJECT, OBJECT))
        lonely = {self.class_of[key] for key in set(self.class_of).difference(data, chain(*ends))}
        telling |= {iri for iri in lonely if root(self.types[iri]) not in settled}
        members = {pair for pair in self.members if pair[1] in telling}
        for iri, rows in data.items():
            if self.domains.get(iri) in telling:
                members |= {(r[0], self.domains[iri]) for r in rows if r[0] not in self.class_of}
        return {pair for pair in self._with_ancestors(members) if pair[1] in telling}

    def columns(self, data: Statements, source: str, lang: str) -> list[Column]:
        """A column for each predicate and type of subject."""
        names = self._words(data)
        type_of = {key: self.types[iri] for key, iri in self.class_of.items()}.get
        columns: list[Column] = []
        taken: set[str] = set()
        # rdf:type goes last, so that the graph's own "type" keeps its name.
        for iri in sorted(names, key=lambda iri: (iri == TYPE, iri)):
            taken.add(name := unused(names[iri], taken))
            domain, range_ = (self.types.get(f.get(iri, "")) for f in (self.domains, self.ranges))
            parts = {domain: data[iri]} if domain else _by_subject_type(data[iri], type_of)
            for subject_type, rows in parts.items():
                subjects, objects = list(_ends(rows, SUBJECT)), list(_ends(rows, OBJECT))
                targets = [] if range_ else list(map(type_of, set(objects)))
                is_typed = 2 * targets.count(None) <= len(targets)
                target = range_ or (_commonest(targets) if is_typed else "")
                columns.append(Column(name, subjects, objects, source, subject_type, target, iri))
                declare(columns[-1], [row[3] for row in rows], lang)
        return columns

    def _mixed_roots(self, data: Statements, root: Callable[[str], str]) -> list[set[str]]:
        """Each root with entities of several classes, and the roots that a predicate points at."""
        used = Counter(map(root, {self.types[iri] for iri in set(self.class_of.values())}))
        families = [{name} for name, count in used.items() if count > 1]
        for iri, rows in data.items():
            if len(roots := set(map(root, self._types_at(rows, OBJECT)))) > 1:
                if iri in self.ranges:
                    roots.add(root(self.types[self.ranges[iri]]))
                roots = roots.union(*(family for family in families if family & roots))
                families = [*(family for family in families if not family & roots), roots]
        return sorted(families, key=min)

    def _settled_types(self, data: Statements, given: Sequence[Relation]) -> set[str]:
        """The classes that the user's schema gives types to, unless it expects rdf:type facts."""
        stated = {relation.iri or relation.name for relation in given}
        if not stated or TYPE in stated:
            return set()
        iris = [iri for iri, name in self._words(data).items() if iri in stated or name in stated]
        ends = (self._types_at(data[iri], side) for iri in iris for side in (SUBJECT, OBJECT))
        return set().union(*ends)

    def _types_at(self, rows: list[Row], side: int) -> set[str]:
        return {self.types[iri] for iri in set(map(self.class_of.get, _ends(rows, side))) if iri}

    def _with_ancestors(self, members: Pairs) -> Pairs:
        supers = defaultdict(list)
        for child, parent in self.supers:
            supers[child].append(parent)
        new = members
        while new := {(key, parent) for key, iri in new for parent in supers[iri]} - members:
            members |= new
        return members

    def _words(self, iris: Iterable[str]) -> dict[str, str]:
        """The snake_case names of classes or properties."""
        return {iri: snake_case(self.labels.get(iri) or local_name(iri)) or ITEM for iri in iris}


def _ends(rows: list[Row], side: int) -> Iterator[str]:
    return map(itemgetter(side), rows)


def _by_subject_type(rows: list[Row], type_of: Callable[[str], str | None]) -> dict[str, list[Row]]:
    """A subject with no class goes with the commonest."""
    types = list(map(type_of, _ends(rows, SUBJECT)))
    usual, parts = _commonest(types), defaultdict(list)
    for row, name in zip(rows, types, strict=True):
        parts[name or usual].append(row)
    return parts


def local_name(iri: str) -> str:
    return unquote(re.split(r"[/#]|^urn:.*:", iri.rstrip("/#"))[-1]) or iri


def _commonest(types: Iterable[str | None]) -> str:
    counts = Counter(filter(None, types))
    return max(sorted(counts), key=counts.__getitem__, default="")


def _tree(edges: list[tuple[str, str]]) -> dict[str, str]:
    """One parent for each class, with no cycles and no class of everything."""
    parents: dict[str, str] = {}
    for child, parent in edges:
        ancestor = parent
        while ancestor != child and ancestor in parents:
            ancestor = parents[ancestor]
        if ancestor != child and parent not in ("thing", "entity", "resource"):
            parents.setdefault(child, parent)
    return parents
