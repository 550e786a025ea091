"""Pulling a graph from a SPARQL endpoint: a list of items, their facts, then labels."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pyoxigraph as ox
from tqdm import tqdm

from ..errors import RelsurfError
from ..graph.sources.files import open_text
from ..graph.sources.rdf.labels import DIRECT_CLAIM, primary_tag
from ..query.credentials import Service
from ..query.terms import as_iri
from .client import Client, PartialReplyError
from .listing import Listing, Solution, read_solutions

ALL_FACTS = "CONSTRUCT { ?item ?p ?o } WHERE { VALUES ?item { } ?item ?p ?o }"
_LABELS = """\
PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
PREFIX skos: <http://www.w3.org/2004/02/skos/core#>
CONSTRUCT { ?item ?p ?label } WHERE {
  VALUES ?item { }
  VALUES ?p { rdfs:label skos:prefLabel skos:altLabel <http://schema.org/name>
              <http://xmlns.com/foaf/0.1/name> }
  ?item ?p ?label
  FILTER(LANGMATCHES(LANG(?label), %s) || LANG(?label) IN ("", "mul"))
}"""
_SLOT = re.compile(r"VALUES\s+\?item\s*\{\s*\}", re.IGNORECASE)
_PAGE_BATCHES = 25  # a page of the list is as long as this many batches
_LONGEST_PAGE = 5000  # Virtuoso sorts at most 10,000 rows
_TRIPLES = "application/n-triples, text/turtle;q=0.9"
SEE_ALSO = ox.NamedNode("http://www.w3.org/2000/01/rdf-schema#seeAlso")


def read_queries(items: Path, facts: Path | None) -> tuple[Listing, str]:
    """The two queries, checked before any request is sent."""
    with open_text(items) as stream:
        text = stream.read()
    try:
        listing = Listing.parse(text)
    except ValueError as error:
        raise RelsurfError(f"{items} {error}.") from None
    if facts is None:
        return listing, ALL_FACTS
    with open_text(facts) as stream:
        template = stream.read()
    if not _SLOT.search(template) or not re.search(r"\bCONSTRUCT\b", template, re.IGNORECASE):
        raise RelsurfError(
            f"{facts} must hold a CONSTRUCT query with `VALUES ?item {{ }}` where the items go."
        )
    return listing, template


@dataclass
class Endpoint:
    client: Client
    service: Service
    batch_size: int
    malformed: set[str] = field(default_factory=set)  # the items and statements that were skipped

    def items(self, listing: Listing, limit: int | None) -> list[ox.NamedNode]:
        """The distinct IRIs that a query gives as ?item; with a limit, the first in its order."""
        with_keys = bool(limit and listing.order)
        size = min(self.batch_size * _PAGE_BATCHES, _LONGEST_PAGE)
        size = size if with_keys else min(size, limit or size)
        found: dict[str, Solution] = {}
        last = None
        # A server may cap a page below the size asked for, so only an empty one ends the list.
        while with_keys or limit is None or len(found) < limit:
            fields = {"query": listing.page(last, size, with_keys=with_keys)}
            accept = ox.QueryResultsFormat.JSON.media_type
            try:
                page = self.client.fetch("POST", self.service, fields, accept, read_solutions)
            except PartialReplyError as error:
                if not error.cap or not 1 < error.cap <= size:
                    raise RelsurfError(f"{error} for the list of items. Narrow --query.") from None
                size = error.cap - 1
                continue
            if not page:
                break
            if (last := page[-1]["item"]["value"]) in found or last in self.malformed:
                raise RelsurfError(f"{self.service.shown} repeats a page of the list of items.")
            for solution in page:
                if as_iri(iri := solution["item"]["value"]):
                    found[iri] = solution
                else:
                    self.malformed.add(iri)
        if not found:
            raise RelsurfError(f"The query finds no ?item at {self.service.shown}. Check its IRIs.")
        chosen = listing.in_order(list(found.values()))[:limit]
        return [ox.NamedNode(solution["item"]["value"]) for solution in chosen]

    def triples(self, items: Sequence[ox.NamedNode], query: str, lang: str) -> Iterator[ox.Triple]:
        """The items' facts, then the labels of all that those mention."""
        mentioned: set[str] = set()
        for triple in self._construct(items, query, "facts"):
            if triple.predicate != SEE_ALSO:
                mentioned.update(term.value for term in triple if isinstance(term, ox.NamedNode))
            yield triple
        mentioned |= {re.sub(DIRECT_CLAIM, r"/entity/\1", iri) for iri in mentioned}
        labels = _LABELS % ox.Literal(primary_tag(lang))
        yield from self._construct(list(map(ox.NamedNode, sorted(mentioned))), labels, "labels")

    def _construct(
        self, items: Sequence[ox.NamedNode], query: str, task: str
    ) -> Iterator[ox.Triple]:
        for start in tqdm(range(0, len(items), self.batch_size), task, disable=None):
            yield from self._batch(items[start : start + self.batch_size], query)

    def _batch(self, items: Sequence[ox.NamedNode], query: str) -> Iterator[ox.Triple]:
        """In halves, for as long as the server sends only part of the result."""
        fields = {
            "query": f"VALUES ?item {{ {' '.join(map(str, items))} }}".join(_SLOT.split(query))
        }
        try:
            triples = self.client.fetch("POST", self.service, fields, _TRIPLES, _read_triples)
        except PartialReplyError as error:
            if len(items) == 1:
                raise RelsurfError(
                    f"{error} for {items[0]} alone. Ask for fewer of its facts with --facts, or "
                    "leave it out of --query."
                ) from None
            yield from self._batch(items[: len(items) // 2], query)
            yield from self._batch(items[len(items) // 2 :], query)
            return
        for triple in triples:
            if _is_well_formed(triple):
                yield triple
            else:
                self.malformed.add(str(triple))


def _read_triples(reply: bytes) -> list[ox.Triple]:
    # Each reply numbers its blank nodes afresh. N-Triples is a part of Turtle.
    quads = ox.parse(reply, ox.RdfFormat.TURTLE, rename_blank_nodes=True, lenient=True)
    return [quad.triple for quad in quads]


def _is_well_formed(triple: ox.Triple) -> bool:
    terms = (term.datatype if isinstance(term, ox.Literal) else term for term in triple)
    return all(as_iri(term.value) for term in terms if isinstance(term, ox.NamedNode))
