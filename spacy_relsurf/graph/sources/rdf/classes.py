"""RDF classes as the types at the ends of each predicate."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from urllib.parse import unquote

import polars as pl

from ...schema import Relation, Schema
from ...triples.facts import Column
from ...words import ITEM, snake_case, unused
from .literals import declare
from .syntax import OWL, RDF, RDFS, TYPE, XSD

BUILT_IN = "^(" + "|".join(map(re.escape, (RDF, RDFS, OWL, XSD))) + ")"
_SIDES = ("subject", "object")


class Classes:
    """What the statements say of classes: their members, parents, domains and ranges."""

    def __init__(self, rows: pl.DataFrame, labels: pl.DataFrame) -> None:
        is_class = ~pl.col("object").str.contains(BUILT_IN + "|^_:") & pl.col("lang").is_null()
        links = [
            rows.filter(is_class, predicate=predicate).select("subject", "object").unique()
            for predicate in (TYPE, RDFS + "domain", RDFS + "range", RDFS + "subClassOf")
        ]
        self.members, domains, ranges, self.supers = links
        self.labels = labels
        self.domains, self.ranges = dict(sorted(domains.rows())), dict(sorted(ranges.rows()))
        iris = pl.concat([*(link["object"] for link in links), self.supers["subject"]]).unique()
        self.types = self._words(iris.to_list())  # by the class's IRI
        self.parents = _tree(
            [(self.types[a], self.types[b]) for a, b in sorted(self.supers.rows())]
        )
        # An entity of several classes goes by the commonest, so that it is always one node.
        sized = self.members.with_columns(size=pl.len().over("object")).sort("size", "object")
        self.class_of = sized.unique("subject", keep="last").select(key="subject", iri="object")

    def type_facts(self, data: pl.DataFrame, given: Sequence[Relation]) -> pl.DataFrame:
        """Makes one type of the classes whose entities mix, and returns their rdf:type rows.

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
        telling = [iri for iri, name in merged.items() if name != self.types[iri]]
        self.types |= merged
        known = pl.concat([data["subject"], data["object"], data["predicate"]]).implode()
        lonely = self.class_of.filter(~pl.col("key").is_in(known))["iri"].unique()
        telling += [iri for iri in lonely if root(self.types[iri]) not in settled]
        by_domain = data.join(self.members, on="subject", how="anti").select(
            "subject",
            object=pl.col("predicate").replace_strict(
                self.domains, default=None, return_dtype=pl.String
            ),
        )
        members = pl.concat([self.members, by_domain.drop_nulls().unique()])
        members = self._with_ancestors(members.filter(pl.col("object").is_in(telling)))
        unset = pl.lit(None, pl.String)
        members = members.with_columns(predicate=pl.lit(TYPE), lang=unset, datatype=unset)
        return members.filter(pl.col("object").is_in(telling)).select(data.columns)

    def columns(self, data: pl.DataFrame, source: str, lang: str) -> list[Column]:
        """A column for each predicate and type of subject."""
        data = self._with_types(self._with_types(data, "subject"), "object")
        groups = data.partition_by("predicate", as_dict=True)
        names = self._words([iri for (iri,) in groups])
        columns: list[Column] = []
        taken: set[str] = set()
        # rdf:type goes last, so that the graph's own "type" keeps its name.
        for iri in sorted(names, key=lambda iri: (iri == TYPE, iri)):
            facts = groups[iri,]
            taken.add(name := unused(names[iri], taken))
            domain, range_ = (self.types.get(f.get(iri, "")) for f in (self.domains, self.ranges))
            usual = domain or _commonest(facts["subject_type"])
            kind = pl.lit(usual) if domain else pl.col("subject_type").fill_null(usual)
            parts = facts.with_columns(subject_type=kind).partition_by("subject_type", as_dict=True)
            for (subject_type,), part in parts.items():
                targets = part.unique("object")["object_type"]
                is_typed = 2 * targets.null_count() <= len(targets)
                target = range_ or (_commonest(targets) if is_typed else "")
                pairs = part.select("subject", "object")
                columns.append(Column(name, pairs, source, subject_type, target, iri))
                declare(columns[-1], part["datatype"], lang)
        return columns

    def _mixed_roots(self, data: pl.DataFrame, root: Callable[[str], str]) -> list[set[str]]:
        """Each root with entities of several classes, and the roots that a predicate points at."""
        used = Counter(map(root, {self.types[iri] for iri in self.class_of["iri"].unique()}))
        families = [{name} for name, count in used.items() if count > 1]
        targets = self._with_types(data, "object").drop_nulls("object_type")
        for iri, types in targets.group_by("predicate").agg(pl.col("object_type").unique()).rows():
            if len(roots := set(map(root, types))) > 1:
                if iri in self.ranges:
                    roots.add(root(self.types[self.ranges[iri]]))
                roots = roots.union(*(family for family in families if family & roots))
                families = [*(family for family in families if not family & roots), roots]
        return sorted(families, key=min)

    def _settled_types(self, data: pl.DataFrame, given: Sequence[Relation]) -> set[str]:
        """The classes that the user's schema gives types to, unless it expects rdf:type facts."""
        stated = {relation.iri or relation.name for relation in given}
        if not stated or TYPE in stated:
            return set()
        names = self._words(data["predicate"].unique().to_list())
        iris = [iri for iri, name in names.items() if iri in stated or name in stated]
        facts = data.filter(pl.col("predicate").is_in(iris))
        ends = pl.concat([self._with_types(facts, side)[f"{side}_type"] for side in _SIDES])
        return set(ends.drop_nulls().unique())

    def _with_types(self, data: pl.DataFrame, side: str) -> pl.DataFrame:
        types = self.class_of.select(
            pl.col("key").alias(side), pl.col("iri").replace(self.types).alias(f"{side}_type")
        )
        return data.join(types, on=side, how="left")

    def _with_ancestors(self, members: pl.DataFrame) -> pl.DataFrame:
        supers = self.supers.rename({"subject": "object", "object": "parent"})
        new = members
        while len(new):
            above = new.join(supers, on="object").select("subject", object="parent").unique()
            new = above.join(members, on=["subject", "object"], how="anti")
            members = pl.concat([members, new])
        return members

    def _words(self, iris: Sequence[str]) -> dict[str, str]:
        """The snake_case names of classes or properties."""
        found = dict(self.labels.filter(pl.col("key").is_in(list(iris))).rows())
        return {iri: snake_case(found.get(iri) or local_name(iri)) or ITEM for iri in iris}


def local_name(iri: str) -> str:
    return unquote(re.split(r"[/#]|^urn:.*:", iri.rstrip("/#"))[-1]) or iri


def _commonest(types: pl.Series) -> str:
    counts = Counter(dict(types.drop_nulls().value_counts().rows()))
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
