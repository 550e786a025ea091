"""RDF files: IRIs stay the ids, and labels become the names."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from ...options import ReadOptions
from ...origin import OBJECT_SLOT, SUBJECT_SLOT, Origin, Spelling, language_test
from ...schema import Relation
from ...triples.facts import ANY_TYPE, Facts
from ..triples import check_relation_count
from .blanks import describe_blanks
from .classes import BUILT_IN, Classes, Pairs, local_name
from .holders import VALUE, unwrap
from .labels import DIRECT_CLAIM, best_names, gives_aliases, in_language, name_rank, primary_tag
from .literals import tidied
from .syntax import OWL, RDFS, TYPE, Statements, bracketed, is_blank, read_statements

logger = logging.getLogger(__name__)

_SCHEMA = [TYPE, *(RDFS + name for name in ("domain", "range", "subClassOf"))]
_LINKS = [RDFS + name for name in ("subPropertyOf", "isDefinedBy", "seeAlso")]
_TERM_CLASS = re.compile(
    f"({'|'.join(map(re.escape, BUILT_IN))})" + r"\w*(Class|Property|Ontology|Restriction)"
)
_FOREIGN, _EMPTY, _AXIOMS, _TERMS = _CAUSES = (
    "are in other languages",
    "have an empty text",
    "are OWL or link to other documents",
    "describe classes or properties",
)


def read_rdf(
    paths: Sequence[Path], given: Sequence[Relation], options: ReadOptions, lang: str
) -> Facts:
    """The files together, since the labels or the ontology may be in a file of their own."""
    source = ", ".join(map(str, paths))
    statements = read_statements(list(paths), options)
    spellings: dict[str, Spelling] = defaultdict(Spelling)
    left_out = Counter(dict.fromkeys(_CAUSES, 0))
    kept, data, labels = _sort_out(unwrap(statements, spellings), lang, spellings, left_out)
    names = best_names(labels, lang)
    names |= {p: names[_claimed(p)] for p in kept if p not in names and _claimed(p) in names}
    data = _without_terms(data, kept, spellings, left_out)
    check_relation_count(len(data), source)
    classes = Classes(kept, names)
    if kinds := classes.type_facts(data, given):
        spellings[TYPE] = _spelling_of_types(kinds, classes)
        data[TYPE] = [(key, iri, None, None) for key, iri in sorted(kinds)]
    entities = _entities(data, names)
    if causes := [f"{count:,} that {cause}" for cause, count in left_out.items() if count]:
        total = f"{_count(statements):,}"
        logger.info("%s: of %s statements, left out %s.", source, total, ", ".join(causes))
    used = {iri: spellings[iri] for iri in sorted(data) if iri in spellings}
    facts = Facts(
        classes.columns(data, source, lang),
        {ANY_TYPE: {key: ("" if is_blank(key) else key, name) for key, name in entities.items()}},
        parents=classes.parents,
        origin=Origin(used, describe_blanks(statements, entities)),
    )
    texts = (row[:2] for rows in labels.values() for row in rows)
    facts.add_aliases(ANY_TYPE, ((key, text) for key, text in texts if entities.get(key) != text))
    return facts


def _count(statements: Statements) -> int:
    return sum(map(len, statements.values()))


def _sort_out(
    statements: Statements, lang: str, spellings: dict[str, Spelling], left_out: Counter[str]
) -> tuple[Statements, Statements, Statements]:
    """The statements worth keeping, tidied; the facts among them; and the names and aliases."""
    kept, data, labels = {}, {}, {}
    for iri, every in statements.items():
        rows = in_language(iri, every, lang)
        if len(rows) < len(every):
            left_out[_FOREIGN] += len(every) - len(rows)
            path = spellings[iri].path or bracketed(iri)
            spellings[iri].tests.append(language_test(path, primary_tag(lang)))
        is_axiom = iri.startswith(OWL) or iri in _LINKS
        is_data = not is_axiom and iri not in _SCHEMA
        is_label = name_rank(iri) is not None or gives_aliases(iri)
        has_values = is_data and not is_label and any(row[2] is not None for row in rows)
        kept[iri] = facts = tidied(rows, spellings[iri] if has_values else None)
        left_out[_EMPTY] += len(rows) - len(facts)
        left_out[_AXIOMS] += len(rows) * is_axiom
        if is_label:
            labels[iri] = [row for row in facts if row[2] is not None]
            facts = [row for row in facts if row[2] is None]
        if is_data and facts:
            data[iri] = facts
    return {iri: rows for iri, rows in kept.items() if rows}, data, labels


def _claimed(predicate: str) -> str:
    return re.sub(DIRECT_CLAIM, r"/entity/\1", predicate)


def _without_terms(
    data: Statements, kept: Statements, spellings: dict[str, Spelling], left_out: Counter[str]
) -> Statements:
    """Statements about classes and properties describe the data, unless there is no other."""
    kinds = set(filter(_TERM_CLASS.fullmatch, {row[1] for row in kept.get(TYPE, ())}))
    declared = {row[0] for row in kept.get(TYPE, ()) if row[1] in kinds}
    claimed = {_claimed(iri) for iri in kept if re.search(DIRECT_CLAIM, iri)}
    listed = ", ".join(map(bracketed, sorted(kinds)))
    tests = {
        f"NOT EXISTS {{ {SUBJECT_SLOT} a ?__kind FILTER(?__kind IN ({listed})) }}": declared,
        f"NOT EXISTS {{ ?__any {SUBJECT_SLOT} ?__other }}": set(kept),
        f'isBlank({SUBJECT_SLOT}) || !REGEX(STR({SUBJECT_SLOT}), "/entity/P[0-9]+$")': claimed,
    }
    terms = set().union(*tests.values())
    rest = {iri: [row for row in rows if row[0] not in terms] for iri, rows in data.items()}
    if not _count(rest):
        return data
    left_out[_TERMS] = _count(data) - _count(rest)
    for iri, rows in data.items():
        if len(rest[iri]) < len(rows):
            subjects = {row[0] for row in rows}
            spellings[iri].tests += [test for test, keys in tests.items() if keys & subjects]
    return {iri: rows for iri, rows in rest.items() if rows}


def _spelling_of_types(kinds: Pairs, classes: Classes) -> Spelling:
    """The graph keeps only some classes, but also their ancestors and those that domains imply."""
    listed = ", ".join(map(bracketed, sorted({iri for _, iri in kinds})))
    implied = sorted(pair for pair in kinds if pair[0] not in classes.class_of)
    is_inherited = len(kinds - classes.members) > len(implied)
    return Spelling(
        path=f"<{TYPE}>/<{RDFS}subClassOf>*" * is_inherited,
        tests=[f"{OBJECT_SLOT} IN ({listed})"],
        implied=[list(map(bracketed, pair)) for pair in implied],
    )


def _entities(data: Statements, labels: dict[str, str]) -> dict[str, str]:
    """Their names. Without a label, an IRI goes by its last part and a blank node by its texts."""
    keys = {row[0] for rows in data.values() for row in rows}
    keys.update(row[1] for rows in data.values() for row in rows if row[2] is None)
    nameless = {key for key in keys.difference(labels) if is_blank(key)}
    names = {
        key: labels.get(key) or (key if key in nameless else local_name(key).replace("_", " "))
        for key in keys
    }
    # A structured value goes by its value and then its unit, which may be a resource.
    valued = {row[0] for row in data.get(VALUE, ())}
    parts = defaultdict(list)
    for iri, rows in data.items() if nameless else ():
        for key, target, tag, _ in rows:
            if key in nameless and (tag is not None or (key in valued and not is_blank(target))):
                parts[key].append((iri != VALUE, iri, target))
    described = dict.fromkeys(nameless, "unnamed")
    for key, said in parts.items():
        has_no_value, _, _ = min(said)
        texts = (names.get(target, target) for _, _, target in sorted(said))
        described[key] = (", " if has_no_value else " ").join(texts)
    return names | described
