"""What RDF calls things: the predicates that give names, and the languages of texts."""

import re
from collections import defaultdict

from .syntax import RDFS, SKOS, Row, Statements

# Wikibase states facts with one IRI for a property, and labels another.
DIRECT_CLAIM = r"/prop/direct/(P\d+)$"

_NAMING = [  # the surest first
    *map(re.escape, [SKOS + "prefLabel", RDFS + "label"]),
    *(r"[/#]name", r"purl\.org/dc/.*/title"),
]
_FITTING, _ENGLISH, _FOREIGN = range(3)


def name_rank(predicate: str) -> int | None:
    """None unless the predicate gives a name, and lowest for the surest."""
    ranks = (rank for rank, pattern in enumerate(_NAMING) if re.search(f"{pattern}$", predicate))
    return next(ranks, None)


def gives_aliases(predicate: str) -> bool:
    return bool(re.search(r"(?i)[/#](alt_?label|hiddenLabel|alternateName)$", predicate))


def best_names(labels: Statements, lang: str) -> dict[str, str]:
    """By key, from the literals of the predicates that give names."""
    offers = defaultdict(list)
    for predicate, rows in labels.items():
        if (rank := name_rank(predicate)) is not None:
            tags = {row[2] or "" for row in rows}
            ranks = {tag: (_tier(tag, lang), rank, _language_rank(tag, lang)) for tag in tags}
            for row in rows:
                offers[ranks[row[2] or ""]].append(row)
    names: dict[str, str] = {}
    for _, rows in sorted(offers.items(), reverse=True):
        least: dict[str, str] = {}
        for key, text, _, _ in rows:
            least[key] = min(text, least.get(key, text))
        names |= least
    return names


def in_language(predicate: str, rows: list[Row], lang: str) -> list[Row]:
    """Of each subject's texts, those in `lang` or none, else English, else all."""
    tiers = {tag: _tier(tag or "", lang) for tag in {row[2] for row in rows}}
    if not any(tiers.values()):
        return rows
    best: dict[str, int] = {}
    for subject, _, tag, _ in () if gives_aliases(predicate) else rows:
        if tag is not None:
            best[subject] = min(tiers[tag], best.get(subject, _FOREIGN))
    return [row for row in rows if row[2] is None or tiers[row[2]] == best.get(row[0], _FITTING)]


def primary_tag(lang: str) -> str:
    return re.split("[^a-z]", lang.lower())[0]


def _tier(tag: str, lang: str) -> int:
    """A text fits if it is in the language, in none or in all."""
    if primary_tag(tag) in (primary_tag(lang), "", "mul"):
        return _FITTING
    return _ENGLISH if primary_tag(tag) == "en" else _FOREIGN


def _language_rank(tag: str, lang: str) -> int:
    """Within a tier: the very tag, then narrower, broader and kindred ones, then the rest."""
    tag, wanted = tag.lower(), lang.lower()
    return [
        tag == wanted,
        tag.startswith(f"{wanted}-"),
        wanted.startswith(f"{tag}-"),
        tag.startswith(f"{primary_tag(lang)}-"),
        tag in ("", "mul", "en"),
        True,
    ].index(True)
