"""Pulling a graph from a SPARQL endpoint: a list of items, their facts, then labels."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pyoxigraph as ox
from tqdm import tqdm

from ..errors import RelsurfError
from ..graph.files import open_text
from .client import Client, public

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
_PAGE_BATCHES = 50  # a page of the list is as long as this many batches
SEE_ALSO = ox.NamedNode("http://www.w3.org/2000/01/rdf-schema#seeAlso")


def read_queries(items: Path, facts: Path | None) -> tuple[str, str]:
    """The two queries, checked before any request is sent."""
    with open_text(items) as stream:
        listing = stream.read()
    if not re.search(r"\bSELECT\b", listing, re.IGNORECASE) or "?item" not in listing:
        raise RelsurfError(f"{items} must hold a SELECT query that gives ?item.")
    if re.search(r"\b(LIMIT|OFFSET)\b", _modifiers(listing), re.IGNORECASE):
        raise RelsurfError(f"{items} is read in pages. Drop its LIMIT or OFFSET, and use --limit.")
    if facts is None:
        return listing, ALL_FACTS
    with open_text(facts) as stream:
        template = stream.read()
    if not _SLOT.search(template) or not re.search(r"\bCONSTRUCT\b", template, re.IGNORECASE):
        raise RelsurfError(
            f"{facts} must hold a CONSTRUCT query with `VALUES ?item {{ }}` where the items go."
        )
    return listing, template


def _modifiers(query: str) -> str:
    return re.sub(r"(^|\s)#.*", "", query).rpartition("}")[2]


@dataclass(frozen=True)
class Endpoint:
    client: Client
    url: str
    batch_size: int

    def items(self, query: str, limit: int | None) -> list[ox.NamedNode]:
        """The distinct IRIs that a query gives as ?item, in its order."""
        # Pages are only sure to fit together under a total order.
        is_ordered = re.search(r"\bORDER\s+BY\b", _modifiers(query), re.IGNORECASE)
        ordered = f"{query}\n{'' if is_ordered else 'ORDER BY'} ?item"
        size = self.batch_size * _PAGE_BATCHES
        found: dict[ox.NamedNode, None] = {}
        offset = 0
        # A server may cap a page below the size asked for, so only an empty one ends the list.
        while limit is None or len(found) < limit:
            fields = {"query": f"{ordered}\nLIMIT {min(size, limit or size)} OFFSET {offset}"}
            accept = ox.QueryResultsFormat.JSON.media_type
            page = self.client.fetch("POST", self.url, fields, accept, _read_items)
            if not page:
                break
            found |= dict.fromkeys(term for term in page if isinstance(term, ox.NamedNode))
            offset += len(page)
        if not found:
            raise RelsurfError(f"The query finds no ?item at {public(self.url)}. Check its IRIs.")
        return list(found)[:limit]

    def triples(self, items: Sequence[ox.NamedNode], query: str, lang: str) -> Iterator[ox.Triple]:
        """The items' facts, then the labels of all that those mention."""
        mentioned: set[ox.NamedNode] = set()
        for triple in self._construct(items, query, "facts"):
            if triple.predicate != SEE_ALSO:
                mentioned.update(term for term in triple if isinstance(term, ox.NamedNode))
            yield triple
        yield from self._construct(sorted(mentioned, key=str), _LABELS % ox.Literal(lang), "labels")

    def _construct(
        self, items: Sequence[ox.NamedNode], query: str, task: str
    ) -> Iterator[ox.Triple]:
        for start in tqdm(range(0, len(items), self.batch_size), task, disable=None):
            iris = " ".join(map(str, items[start : start + self.batch_size]))
            fields = {"query": f"VALUES ?item {{ {iris} }}".join(_SLOT.split(query))}
            yield from self.client.fetch("POST", self.url, fields, "text/turtle", _read_triples)


def _read_items(reply: bytes) -> list[object]:
    solutions = ox.parse_query_results(reply, ox.QueryResultsFormat.JSON)
    if not isinstance(solutions, ox.QuerySolutions):
        raise ValueError("it is not a table of results")
    return [solution["item"] for solution in solutions]


def _read_triples(reply: bytes) -> list[ox.Triple]:
    # Each reply numbers its blank nodes afresh.
    return [quad.triple for quad in ox.parse(reply, ox.RdfFormat.TURTLE, rename_blank_nodes=True)]
