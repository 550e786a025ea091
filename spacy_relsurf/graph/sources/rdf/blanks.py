"""What a file says of each blank node, by which a query finds it again on a server."""

import re
from collections import defaultdict
from collections.abc import Iterable

from ...origin import quote_text
from .labels import name_rank
from .syntax import XSD, Statements, bracketed, is_blank


def describe_blanks(statements: Statements, keys: Iterable[str]) -> dict[str, list[list[str]]]:
    """For each of the keys, its property paths to IRIs and literals, each with that term."""
    facts: dict[str, set[tuple[str, str]]] = {key: set() for key in filter(is_blank, keys)}
    if not facts:
        return {}
    neighbours: list[tuple[str, str, str]] = []
    names: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for iri, rows in statements.items():
        path, gives_name = bracketed(iri), name_rank(iri) is not None
        for subject, target, lang, datatype in rows:
            if lang is None and is_blank(target):
                if is_blank(subject):
                    neighbours += [(subject, path, target), (target, f"^{path}", subject)]
                else:
                    facts.get(target, set()).add((f"^{path}", bracketed(subject)))
            elif is_blank(subject):
                fact = path, _term(target, lang, datatype)
                facts.get(subject, set()).add(fact)
                names[subject] += [fact] * (gives_name and lang is not None)
    # Among nested records, only the name of the one beside it may tell a node from its twin.
    if len(set(map(frozenset, facts.values()))) < len(facts):
        for key, path, other in neighbours:
            facts.get(key, set()).update((f"{path}/{step}", term) for step, term in names[other])
    return {key: [list(fact) for fact in sorted(said)] for key, said in facts.items()}


def _term(text: str, lang: str | None, datatype: str | None) -> str:
    if datatype is None:
        return bracketed(text)
    if lang:
        return f"{quote_text(text)}@{re.sub('[^A-Za-z0-9-]', '', lang)}"
    return quote_text(text) + ("" if datatype == XSD + "string" else f"^^{bracketed(datatype)}")
