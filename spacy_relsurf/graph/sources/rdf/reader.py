"""RDF files: IRIs stay the ids, and labels become the names."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from ...options import ReadOptions
from ...origin import OBJECT_SLOT, SUBJECT_SLOT, Origin, Spelling, language_test
from ...schema import Relation
from ...triples.facts import Facts
from ..triples import check_relation_count
from .blanks import describe_blanks
from .classes import BUILT_IN, Classes, local_name
from .holders import VALUE, unwrap
from .literals import FITTING, language_rank, language_tier, note_literals, primary_tag, tidied
from .syntax import IS_LITERAL, OWL, RDFS, SKOS, TYPE, bracketed, read_statements

logger = logging.getLogger(__name__)

_PREDICATE = pl.col("predicate")
_IS_ALIAS = _PREDICATE.str.contains(r"(?i)[/#](alt_?label|hiddenLabel|alternateName)$") & IS_LITERAL
_IS_SCHEMA = _PREDICATE.is_in([TYPE, *(RDFS + name for name in ("domain", "range", "subClassOf"))])
_IS_AXIOM = _PREDICATE.str.starts_with(OWL) | _PREDICATE.is_in(
    [RDFS + name for name in ("subPropertyOf", "isDefinedBy", "seeAlso")]
)
_TERM_CLASS = BUILT_IN + r"\w*(Class|Property|Ontology|Restriction)$"
# Wikibase states facts with one IRI for a property, and labels another.
DIRECT_CLAIM = r"/prop/direct/(P\d+)$"


def read_rdf(
    paths: Sequence[Path], given: Sequence[Relation], options: ReadOptions, lang: str
) -> Facts:
    """The files together, since the labels or the ontology may be in a file of their own."""
    source = ", ".join(map(str, paths))
    statements = read_statements(list(paths), options)
    spellings: dict[str, Spelling] = {}
    left_out: Counter[str] = Counter()
    rows = _in_language(tidied(unwrap(statements, spellings)), lang, spellings, left_out)
    is_name = _name_rank().is_not_null() & IS_LITERAL
    is_data = ~(is_name | _IS_ALIAS | _IS_SCHEMA | _IS_AXIOM)
    note_literals(rows.filter(is_data), spellings)
    left_out["have an empty text"] = rows["object"].null_count()
    left_out["are OWL or link to other documents"] = len(rows.filter(_IS_AXIOM))
    rows = rows.drop_nulls("object").drop("written")

    labels = rows.filter(is_name).sort(
        language_tier(lang), _name_rank(), language_rank(lang), "object"
    )
    labels = labels.select(key="subject", name="object")
    names = _with_claims(labels.unique("key", keep="first"), rows["predicate"].unique())
    data = _without_terms(rows.filter(is_data), rows, spellings, left_out)
    check_relation_count(data["predicate"].n_unique(), source)
    classes = Classes(rows, names)
    kinds = classes.type_facts(data, given)
    if len(kinds):
        spellings[TYPE] = _spelling_of_types(kinds, classes.members)
    data = pl.concat([data, kinds])
    entities = _entities(data, names)
    aliases = pl.concat([labels, rows.filter(_IS_ALIAS).select(key="subject", name="object")])
    aliases = aliases.join(entities, on=["key", "name"], how="anti")
    if causes := [f"{count:,} that {cause}" for cause, count in left_out.items() if count]:
        logger.info(
            "%s: of %s statements, left out %s.", source, f"{len(statements):,}", ", ".join(causes)
        )
    used = {iri: spellings[iri] for iri in sorted(data["predicate"].unique()) if iri in spellings}
    untyped = pl.lit(None, pl.String).alias("type")
    return Facts(
        classes.columns(data, source, lang),
        entities.select(untyped, "key", "name", "id"),
        aliases.select(untyped, "key", alias="name"),
        classes.parents,
        Origin(used, describe_blanks(statements, entities["key"], is_name)),
    )


def _name_rank() -> pl.Expr:
    """Null unless the predicate gives a name, and lowest for the surest."""
    surest = [SKOS + "prefLabel", RDFS + "label"]
    patterns = [*map(re.escape, surest), r"[/#]name", r"purl\.org/dc/.*/title"]
    return pl.coalesce(
        pl.when(_PREDICATE.str.contains(pattern + "$")).then(rank)
        for rank, pattern in enumerate(patterns)
    )


def _in_language(
    rows: pl.DataFrame, lang: str, spellings: dict[str, Spelling], left_out: Counter[str]
) -> pl.DataFrame:
    """Of a subject's texts for one predicate, those in `lang` or none, else English, else all."""
    rows = rows.with_columns(tier=language_tier(lang))
    if rows["tier"].sum():
        best = pl.col("tier").min().over("subject", "predicate", IS_LITERAL)
        is_kept = (pl.col("tier") == best) & (~_IS_ALIAS | (pl.col("tier") == FITTING))
        dropped, rows = rows.filter(~is_kept), rows.filter(is_kept)
        left_out["are in other languages"] = len(dropped)
        for iri in dropped["predicate"].unique():
            spelling = spellings.setdefault(iri, Spelling())
            path = spelling.path or bracketed(iri)
            spelling.tests.append(language_test(path, primary_tag(lang)))
    return rows.drop("tier")


def _with_claims(names: pl.DataFrame, predicates: pl.Series) -> pl.DataFrame:
    claims = pl.DataFrame({"claim": predicates, "key": _claimed(predicates)})
    named = claims.join(names, on="key").select(key="claim", name="name")
    return pl.concat([names, named]).unique("key", keep="first")


def _claimed(predicates: pl.Series) -> pl.Series:
    return predicates.str.replace(DIRECT_CLAIM, "/entity/$1")


def _without_terms(
    data: pl.DataFrame, rows: pl.DataFrame, spellings: dict[str, Spelling], left_out: Counter[str]
) -> pl.DataFrame:
    """Statements about classes and properties describe the data, unless there is no other."""
    declared = rows.filter(_PREDICATE == TYPE, pl.col("object").str.contains(_TERM_CLASS))
    predicates = rows["predicate"].unique()
    claimed = _claimed(predicates.filter(predicates.str.contains(DIRECT_CLAIM)))
    terms = pl.concat([declared["subject"], predicates, claimed])
    is_about_term = pl.col("subject").is_in(terms.implode())
    dropped, kept = data.filter(is_about_term), data.filter(~is_about_term)
    if kept.is_empty():
        return data
    left_out["describe classes or properties"] = len(dropped)
    kinds = ", ".join(map(bracketed, sorted(declared["object"].unique())))
    tests = {
        f"NOT EXISTS {{ {SUBJECT_SLOT} a ?__kind FILTER(?__kind IN ({kinds})) }}": declared[
            "subject"
        ],
        f"NOT EXISTS {{ ?__any {SUBJECT_SLOT} ?__other }}": predicates,
        f'isBlank({SUBJECT_SLOT}) || !REGEX(STR({SUBJECT_SLOT}), "/entity/P[0-9]+$")': claimed,
    }
    for test, subjects in tests.items():
        for iri in dropped.filter(pl.col("subject").is_in(subjects.implode()))[
            "predicate"
        ].unique():
            spellings.setdefault(iri, Spelling()).tests.append(test)
    return kept


def _spelling_of_types(kinds: pl.DataFrame, stated: pl.DataFrame) -> Spelling:
    """The graph keeps only some classes, but also their ancestors and those that domains imply."""
    classes = ", ".join(map(bracketed, sorted(kinds["object"].unique())))
    implied = (
        kinds.join(stated, on="subject", how="anti").select("subject", "object").sort(pl.all())
    )
    is_inherited = len(kinds.join(stated, on=["subject", "object"], how="anti")) > len(implied)
    return Spelling(
        path=f"<{TYPE}>/<{RDFS}subClassOf>*" * is_inherited,
        tests=[f"{OBJECT_SLOT} IN ({classes})"],
        implied=[list(map(bracketed, pair)) for pair in implied.rows()],
    )


def _entities(data: pl.DataFrame, labels: pl.DataFrame) -> pl.DataFrame:
    """Without a label, an IRI goes by its last part and a blank node by its literals."""
    key = pl.col("key")
    keys = pl.concat([data["subject"], data.filter(~IS_LITERAL)["object"]]).unique()
    entities = keys.rename("key").to_frame().join(labels, on="key", how="left")
    nameless = entities.filter(pl.col("name").is_null())["key"]
    spelt = {key: local_name(key).replace("_", " ") for key in nameless if key[:2] != "_:"}
    entities = entities.with_columns(pl.col("name").fill_null(key.replace(spelt)))
    # A structured value goes by its value and then its unit, which may be a resource.
    is_blank, is_value = pl.col("subject").str.starts_with("_:"), _PREDICATE == VALUE
    is_unit = is_value.any().over("subject") & ~pl.col("object").str.starts_with("_:")
    parts = (
        data.filter(is_blank).filter(IS_LITERAL | is_unit).sort(~is_value, "predicate", "object")
    )
    parts = parts.join(
        entities, left_on="object", right_on="key", how="left", maintain_order="left"
    )
    contents = parts.group_by("subject").agg(pl.coalesce("name", "object"), is_value.any())
    described = {
        key: (" " if has_value else ", ").join(texts) for key, texts, has_value in contents.rows()
    }
    blank_names = {key: described.get(key, "unnamed") for key in nameless if key[:2] == "_:"}
    return entities.with_columns(
        pl.coalesce(
            key.replace_strict(blank_names, default=None, return_dtype=pl.String), "name"
        ).alias("name"),
        id=pl.when(key.str.starts_with("_:")).then(pl.lit("")).otherwise(key),
    )
