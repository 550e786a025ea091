"""What a file says of each blank node, by which a query finds it again on a server."""

import re
from collections import defaultdict

import polars as pl

from ...origin import quote_text
from .syntax import IS_LITERAL, XSD, bracketed


def describe_blanks(
    rows: pl.DataFrame, keys: pl.Series, is_name: pl.Expr
) -> dict[str, list[list[str]]]:
    """For each of the keys, its property paths to IRIs and literals, each with that term."""
    facts: dict[str, set[tuple[str, str]]] = {key: set() for key in keys if key.startswith("_:")}
    if not facts:
        return {}
    is_blank = ~IS_LITERAL & pl.col("object").str.starts_with("_:")
    touching = rows.filter(pl.col("subject").str.starts_with("_:") | is_blank)
    neighbours: list[tuple[str, str, str]] = []
    names: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for subject, iri, target, lang, datatype, leads_on, gives_name in touching.with_columns(
        leads_on=is_blank, gives_name=is_name
    ).rows():
        path = bracketed(iri)
        if not leads_on:
            fact = path, _term(target, lang, datatype)
            facts.get(subject, set()).add(fact)
            names[subject] += [fact] * gives_name
        elif subject.startswith("_:"):
            neighbours += [(subject, path, target), (target, f"^{path}", subject)]
        else:
            facts.get(target, set()).add((f"^{path}", bracketed(subject)))
    # Among nested records, only the name of the one beside it may tell a node from its twin.
    if len(set(map(frozenset, facts.values()))) < len(facts):
        for key, path, other in neighbours:
            facts.get(key, set()).update((f"{path}/{step}", term) for step, term in names[other])
    return {key: [list(fact) for fact in sorted(said)] for key, said in facts.items()}


def _term(text: str, lang: str | None, datatype: str) -> str:
    if lang is None:
        return bracketed(text)
    if lang:
        return f"{quote_text(text)}@{re.sub('[^A-Za-z0-9-]', '', lang)}"
    return quote_text(text) + ("" if datatype == XSD + "string" else f"^^{bracketed(datatype)}")
