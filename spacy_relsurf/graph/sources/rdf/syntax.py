"""The statements of an RDF file, as rows."""

import json
import re
from collections import defaultdict
from pathlib import Path
from typing import Any, TextIO

from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, parse

from ....errors import RelsurfError
from ...options import ReadOptions
from ..files import file_format, open_text

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
XSD = "http://www.w3.org/2001/XMLSchema#"
TYPE = RDF + "type"
_FORMATS = {
    "ttl": RdfFormat.TURTLE,
    "n3": RdfFormat.N3,
    "nt": RdfFormat.N_TRIPLES,
    "nq": RdfFormat.N_QUADS,
    "trig": RdfFormat.TRIG,
    "jsonld": RdfFormat.JSON_LD,
    **dict.fromkeys(("rdf", "owl", "xml"), RdfFormat.RDF_XML),
}

# A subject, an object, and a literal's language (or "") and datatype, which a resource lacks.
Row = tuple[str, str, str | None, str | None]
Statements = dict[str, list[Row]]  # by predicate

_BASE = "http://relative.invalid/"  # so that the graph doesn't depend on where its file is
_SCHEMA_ORG = re.compile(r"https?://(www\.)?schema\.org(/|/docs/jsonldcontext\.json(ld)?)?")
# The commonest remote context is little more than a vocabulary, two aliases and some prefixes.
_SCHEMA_ORG_CONTEXT = {
    "id": "@id",
    "type": "@type",
    **dict.fromkeys(("@vocab", "schema"), "http://schema.org/"),
    **dict.fromkeys(("dct", "dcterms"), "http://purl.org/dc/terms/"),
    "dc": "http://purl.org/dc/elements/1.1/",
    "foaf": "http://xmlns.com/foaf/0.1/",
    **{"rdf": RDF, "rdfs": RDFS, "owl": OWL, "skos": SKOS, "xsd": XSD},
}
_NOT_IN_IRIS = re.compile(r'[\x00-\x20<>"{}|^`\\]')


def read_statements(paths: list[Path], options: ReadOptions) -> Statements:
    statements: Statements = defaultdict(list)
    blanks: dict[BlankNode, str] = {}
    for path in paths:
        _parse(path, options, statements, blanks)
    return dict(statements)


def is_blank(key: str) -> bool:
    return key.startswith("_:")


def bracketed(iri: str) -> str:
    """An IRI as a query writes it. Files are read leniently, so it may hold anything."""
    return f"<{_NOT_IN_IRIS.sub(lambda found: f'%{ord(found[0]):02X}', iri)}>"


def _parse(
    path: Path, options: ReadOptions, statements: Statements, blanks: dict[BlankNode, str]
) -> None:
    form = _FORMATS.get(file_format(path), RdfFormat.JSON_LD)
    shared = dict[str, str]().setdefault  # one copy of each text that recurs

    def key(term: Any) -> str:
        """Blank nodes are numbered as they come, so that a file always gives the same graph."""
        if type(term) is NamedNode:
            return shared(iri := term.value, iri)
        return blanks.get(term) or blanks.setdefault(term, f"_:{len(blanks):09}")

    def row(subject: str, target: Any) -> Row:
        if type(target) is Literal:
            lang, datatype = target.language or "", target.datatype.value
            return subject, target.value, shared(lang, lang), shared(datatype, datatype)
        if type(target) in (NamedNode, BlankNode):
            return subject, key(target), None, None
        return subject, str(target), "", XSD + "string"  # a quoted triple

    with open_text(path, options.encoding, has_controls=True) as stream:
        stream.reconfigure(newline="")  # type: ignore[attr-defined]
        try:
            text = _prepared(stream, form)
            quads = parse(text, form, base_iri=_BASE, rename_blank_nodes=True, lenient=True)
            for quad in quads:
                subject = key(quad.subject)
                statements[key(quad.predicate)].append(row(subject, quad.object))
        except (SyntaxError, json.JSONDecodeError, RecursionError, MemoryError) as error:
            cause = error.msg if isinstance(error, SyntaxError) else str(error)
            remote = "remote context" in cause.lower() or "LoadDocumentCallback" in cause
            remedy = "Put the @context in the file: none is fetched" if remote else "Mend the file"
            raise RelsurfError(f"{path} is not valid {form.name}: {cause}. {remedy}.") from None


def _prepared(stream: TextIO, form: RdfFormat) -> TextIO | str:
    if form == RdfFormat.RDF_XML:  # it is already decoded, whatever its declaration says
        return re.sub(r"^\s*<\?xml.*?\?>", "", stream.read(), count=1, flags=re.DOTALL)
    if form == RdfFormat.JSON_LD:
        return json.dumps(json.load(stream, object_hook=_with_known_contexts))
    return stream


def _with_known_contexts(node: dict[str, Any]) -> dict[str, Any]:
    def is_known(context: Any) -> bool:
        return isinstance(context, str) and bool(_SCHEMA_ORG.fullmatch(context))

    if is_known(node.get("@import")):
        return _SCHEMA_ORG_CONTEXT | {key: node[key] for key in node if key != "@import"}
    if "@context" in node:
        contexts = node["@context"] if isinstance(node["@context"], list) else [node["@context"]]
        node["@context"] = [_SCHEMA_ORG_CONTEXT if is_known(c) else c for c in contexts]
    return node
