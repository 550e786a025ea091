"""The graph as RDF: a term for each node and relation."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import pyoxigraph as ox

from ..errors import RelsurfError
from ..graph.model import Graph
from ..graph.origin import quote_text
from ..graph.schema import ValueKind
from ..values.dates import parse_moment
from ..values.days import ANY, iso_text, known_parts, pack
from .blanks import Blanks

XSD = "http://www.w3.org/2001/XMLSchema#"
LABEL = "<http://www.w3.org/2000/01/rdf-schema#label>"

_UNSAFE_IN_IRI = re.compile(r"[^\w (),.'!-]")
_DATE_TYPES = {1: "gYear", 2: "gYearMonth", 3: "date"}
_TRIPLES_PER_BLOCK = 100_000


class Terms:
    """Terms are strings, valid in both N-Triples and SPARQL.

    An IRI in `Graph.ids` or `Relation.iri` is kept. A value is a typed literal, or a plain one if
    it can't be compared. An idless object of RDF relations was text in the source and stays text.
    Everything else gets an IRI minted from its type and id.
    """

    def __init__(self, graph: Graph, lang: str = "en") -> None:
        if not re.fullmatch(r"[a-zA-Z]{2,8}(-[a-zA-Z0-9]{1,8})*", lang):
            raise RelsurfError(f"{lang!r} is not a language tag such as 'en' or 'pt-BR'.")
        self.graph, self.lang = graph, lang
        schema = graph.schema
        self.end_types = [schema.root_types[root] for root in schema.end_roots]
        leaves = set(self.end_types[1::2]) - set(self.end_types[::2])  # no literal is a subject
        self.kinds: dict[str, ValueKind] = {
            schema.root(name): kind
            for name, kind in schema.kinds.items()
            if schema.root(name) in leaves
        }
        self._texts = leaves - {schema.root(r.object_type) for r in schema.relations if not r.iri}
        self.is_rdf = any(r.iri for r in schema.relations)
        self.is_text = cache(self._is_text)
        self._prefixes = [f"<urn:relsurf:{_quote(name)}:" for name in schema.root_types]
        uses = Counter(r.name for r in schema.relations)
        self.relations = [
            as_iri(r.iri)
            or f"<urn:relsurf:{_quote(r.name)}{f'/{number}' if uses[r.name] > 1 else ''}>"
            for number, r in enumerate(schema.relations)
        ]

    def value(self, node: int) -> float | None:
        """The node's value, if it has one that queries can compare."""
        kind = self.kinds.get(self._type(node))
        value = self.graph.values.item(node)
        if kind is None or not math.isfinite(value):
            return None
        return value if kind != "date" or abs(value) <= pack(9999, ANY, ANY) else None

    def node(self, node: int) -> str:
        graph, type_name = self.graph, self._type(node)
        if type_name in self.kinds:
            if (value := self.value(node)) is None:
                return quote_text(graph.names[node])
            if self.kinds[type_name] != "date":
                return _number(value)
            return _date_literal(value, graph.names[node])
        if own := graph.ids[node]:
            if iri := as_iri(own):
                return iri
        elif type_name in self._texts and not self.is_blank(node):
            return quote_text(graph.names[node])
        return f"{self._prefixes[graph.node_types.item(node)]}{_quote(own or graph.names[node])}>"

    def text(self, node: int) -> str:
        """The text of a value's literal."""
        return self.graph.names[node] if self.value(node) is None else self.node(node).split('"')[1]

    def spellings(self, node: int) -> list[str]:
        """A node's terms. Where the source named it by a literal, the export may have an IRI."""
        term = self.node(node)
        is_minted = self.is_rdf and term[0] == "<" and not self.graph.ids[node]
        if is_minted and not self.is_blank(node):
            return [term, quote_text(self.graph.names[node])]
        return [term]

    @cached_property
    def blanks(self) -> Blanks:
        return Blanks(self.graph)

    def is_blank(self, node: int) -> bool:
        return node in self.blanks.facts

    def has_blanks(self, type_name: str) -> bool:
        return type_name in self.blanks.by_type

    def _is_text(self, type_name: str) -> bool:
        """Whether each of a type's nodes is the literal of its name."""
        graph = self.graph
        of_type = graph.node_types == graph.schema.root_types.index(type_name)
        has_ids = np.diff(graph.ids.offsets)[of_type].any()
        return type_name in self._texts and not (has_ids or self.has_blanks(type_name))

    def ntriples(self) -> Iterator[bytes]:
        """The graph as blocks of N-Triples."""
        graph, relations = self.graph, self.relations
        nodes = [self.node(node) for node in range(len(graph))]
        for start in range(0, len(graph.triples), _TRIPLES_PER_BLOCK):
            rows = graph.triples[start : start + _TRIPLES_PER_BLOCK].tolist()
            yield "".join(
                [f"{nodes[s]} {relations[r]} {nodes[o]} .\n" for s, r, o in rows]
            ).encode()
        for term, name in zip(nodes, graph.names, strict=True):
            if term.startswith("<"):
                yield f"{term} {LABEL} {quote_text(name)} .\n".encode()

    def _type(self, node: int) -> str:
        return self.graph.schema.root_types[self.graph.node_types.item(node)]


def export_ntriples(graph: Graph, path: Path | str) -> None:
    """Write the graph, with `rdfs:label`s, to load into an endpoint for its queries."""
    try:
        with open(path, "wb") as stream:
            stream.writelines(Terms(graph).ntriples())
    except OSError as error:
        raise RelsurfError(f"Can't write {path}: {error.strerror}. Choose another path.") from error


def number_text(value: float) -> str:
    """A number in SPARQL's short syntax: an integer, a decimal or, failing those, a double."""
    value = float(value)
    if value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    text = repr(value)
    return f"{text}e0" if "e" not in text and len(text.partition(".")[2]) > 18 else text


def _date_literal(value: float, name: str = "") -> str:
    """The value holds only the day, so the time comes from the name."""
    text = iso_text(parts := known_parts(value))
    if ":" in name and len(parts) == 3 and (moment := parse_moment(name, "dmy")) and moment[1]:
        minutes, seconds = divmod(int(moment[1]), 60)
        return f'"{text}T{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"^^<{XSD}dateTime>'
    return f'"{text}"^^<{XSD}{_DATE_TYPES[len(parts)]}>'


def _number(value: float) -> str:
    text = number_text(value)
    datatype = "double" if "e" in text else "decimal" if "." in text else "integer"
    return f'"{text}"^^<{XSD}{datatype}>'


def as_iri(text: str) -> str | None:
    """The text in angle brackets, if it is a valid IRI."""
    if ":" not in text:
        return None
    try:
        return str(ox.NamedNode(text))
    except ValueError:
        return None


def _quote(text: str) -> str:
    escaped = _UNSAFE_IN_IRI.sub(lambda m: "".join(f"%{b:02X}" for b in m[0].encode()), text)
    return escaped.replace(" ", "+")
