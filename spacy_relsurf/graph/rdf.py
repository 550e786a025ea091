"""RDF files: IRIs stay the ids, and labels become the names."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import TextIO

import polars as pl
from pyoxigraph import Literal, NamedNode, Quad, RdfFormat, parse

from ..errors import RelsurfError
from .facts import Facts
from .files import file_format, open_text
from .options import ReadOptions
from .rdf_classes import BUILT_IN, RDF, RDFS, Classes, local_name
from .schema import Relation
from .sources.frames import tidy
from .sources.triples import check_relation_count

RDF_FORMATS = {
    "ttl": RdfFormat.TURTLE,
    "n3": RdfFormat.N3,
    "nt": RdfFormat.N_TRIPLES,
    "nq": RdfFormat.N_QUADS,
    "trig": RdfFormat.TRIG,
    "jsonld": RdfFormat.JSON_LD,
    **dict.fromkeys(("rdf", "owl", "xml"), RdfFormat.RDF_XML),
}
_SKOS = "http://www.w3.org/2004/02/skos/core#"
_ALIASES = r"(?i)[/#](alt_?label|hiddenLabel|alternateName)$"
_BASE = "http://relative.invalid/"  # so that the graph doesn't depend on where its file is
_COLUMNS = dict.fromkeys(("subject", "predicate", "object", "lang"), pl.String)


def is_rdf(path: Path, options: ReadOptions) -> bool:
    if file_format(path) != "json":
        return file_format(path) in RDF_FORMATS
    with open_text(path, options.encoding) as stream:
        return re.search(r'"@(context|graph|id)"\s*:', stream.read(10_000)) is not None


def read_rdf(
    paths: Sequence[Path], given: Sequence[Relation], options: ReadOptions, lang: str
) -> Facts:
    """The files together, since the labels or the ontology may be in a file of their own."""
    source = ", ".join(map(str, paths))
    rows = pl.concat(
        [pl.DataFrame(schema=_COLUMNS), *(b for p in paths for b in _parse(p, options))]
    )
    rows = _in_language(_unroll_lists(rows), lang)
    name_rank = _name_rank()
    labels = rows.filter(name_rank.is_not_null(), pl.col("lang").is_not_null())
    labels = labels.sort(name_rank, "object").select(key="subject", name="object")
    other_names = rows.filter(pl.col("predicate").str.contains(_ALIASES))
    # Statements about classes and properties describe the data, and are not part of it.
    terms = rows.filter(
        pl.col("predicate") == RDF + "type",
        pl.col("object").str.contains(BUILT_IN + r"\w*(Class|Property|Ontology|Restriction)$"),
    )["subject"]
    data = rows.filter(
        name_rank.is_null(),
        ~pl.col("predicate").str.contains(_ALIASES),
        ~pl.col("predicate").str.contains(BUILT_IN) | (pl.col("predicate") == RDFS + "comment"),
        ~pl.col("subject").is_in(pl.concat([terms, rows["predicate"].unique()]).implode()),
    )
    check_relation_count(data["predicate"].n_unique(), source)
    names = labels.unique("key", keep="first")
    classes = Classes(rows, names)
    data = pl.concat([data, classes.merge_mixed(data, given)])
    aliases = pl.concat([labels, other_names.select(key="subject", name="object")])
    entities = _entities(data, names)
    aliases = aliases.join(entities, on=["key", "name"], how="anti")
    untyped = pl.lit(None, pl.String).alias("type")
    return Facts(
        classes.columns(data, source),
        entities.select(untyped, "key", "name", "id"),
        aliases.select(untyped, "key", alias="name"),
        classes.parents,
    )


def _parse(path: Path, options: ReadOptions) -> Iterator[pl.DataFrame]:
    """Rows whose `lang` is null for a resource, and empty for a literal with no language."""
    form = RDF_FORMATS.get(file_format(path), RdfFormat.JSON_LD)
    with open_text(path, options.encoding) as stream:
        text = _prepared(stream, form)
        quads = parse(text, form, base_iri=_BASE, rename_blank_nodes=True, lenient=True)
        try:
            while batch := [_row(quad) for quad in islice(quads, 50_000)]:
                frame = pl.DataFrame(
                    dict(zip(_COLUMNS, zip(*batch, strict=True), strict=True)), _COLUMNS
                )
                yield frame.with_columns(tidy(frame["object"])).drop_nulls("object")
        except SyntaxError as error:
            remote = "remote context" in error.msg.lower() or "LoadDocumentCallback" in error.msg
            remedy = (
                "Put the @context in the file: none is fetched." if remote else "Mend the file."
            )
            raise RelsurfError(f"{path} is not valid {form.name}: {error.msg}. {remedy}") from None


def _prepared(stream: TextIO, form: RdfFormat) -> TextIO | str:
    if form == RdfFormat.RDF_XML:  # it is already decoded, whatever its declaration says
        return re.sub(r"^\s*<\?xml.*?\?>", "", stream.read(), count=1)
    if form == RdfFormat.JSON_LD:  # the commonest remote context is little more than a vocabulary
        context = r'("@context"\s*:\s*)"https?://schema\.org/?"'
        return re.sub(context, r'\1{"@vocab": "http://schema.org/"}', stream.read())
    return stream


def _row(quad: Quad) -> tuple[str, str, str | None, str | None]:
    subject, target = quad.subject, quad.object
    key = subject.value if type(subject) is NamedNode else str(subject)
    if type(target) is Literal:
        return key, quad.predicate.value, target.value, target.language or ""
    return (
        key,
        quad.predicate.value,
        target.value if type(target) is NamedNode else str(target),
        None,
    )


def _name_rank() -> pl.Expr:
    """Null unless the predicate gives a name, and lowest for the surest."""
    predicate = pl.col("predicate")
    surest = [_SKOS + "prefLabel", RDFS + "label"]
    patterns = [*map(re.escape, surest), r"[/#]name", r"purl\.org/dc/.*/title"]
    return pl.coalesce(
        pl.when(predicate.str.contains(pattern + "$")).then(rank)
        for rank, pattern in enumerate(patterns)
    )


def _in_language(rows: pl.DataFrame, lang: str) -> pl.DataFrame:
    """Of a subject's texts for one predicate, those in `lang` or none, else English, else all."""
    tag = pl.col("lang").str.to_lowercase().str.extract(r"^([a-z]*)")
    rank = pl.when(tag.is_null() | tag.is_in([lang, "", "mul"])).then(0).when(tag == "en").then(1)
    rows = rows.with_columns(rank=rank.otherwise(2))
    if rows["rank"].sum():
        rows = rows.filter(pl.col("rank") == pl.col("rank").min().over("subject", "predicate"))
        is_alias = pl.col("predicate").str.contains(_ALIASES)
        rows = rows.filter(~is_alias | (pl.col("rank") == 0))
    return rows.drop("rank")


def _unroll_lists(rows: pl.DataFrame) -> pl.DataFrame:
    """A fact for each member of an rdf:List, in place of the fact about the list."""
    rests = dict(rows.filter(predicate=RDF + "rest").select("subject", "object").rows())
    firsts = {row[0]: row[2:] for row in rows.filter(predicate=RDF + "first").rows()}
    is_list = pl.col("object").is_in([*firsts, RDF + "nil"])
    members = []
    for subject, predicate, cell, _ in rows.filter(is_list).rows():
        seen = set()
        while cell in firsts and cell not in seen and predicate != RDF + "rest":
            seen.add(cell)
            members.append((subject, predicate, *firsts[cell]))
            cell = rests.get(cell)
    return pl.concat([rows.filter(~is_list), pl.DataFrame(members, _COLUMNS, orient="row")])


def _entities(data: pl.DataFrame, labels: pl.DataFrame) -> pl.DataFrame:
    """Without a label, an IRI goes by its last part and a blank node by its literals."""
    keys = pl.concat([data["subject"], data.filter(pl.col("lang").is_null())["object"]]).unique()
    entities = keys.rename("key").to_frame().join(labels, on="key", how="left")
    literals = data.filter(pl.col("subject").str.starts_with("_:"), pl.col("lang").is_not_null())
    contents = literals.sort("predicate", "object").group_by("subject").agg("object")
    described = {key: ", ".join(texts) for key, texts in contents.rows()}
    spelt = {
        key: described.get(key, "unnamed") if key[:2] == "_:" else local_name(key).replace("_", " ")
        for key in entities.filter(pl.col("name").is_null())["key"]
    }
    key = pl.col("key")
    return entities.with_columns(
        pl.col("name").fill_null(key.replace(spelt)),
        id=pl.when(key.str.starts_with("_:")).then(pl.lit("")).otherwise(key),
    )
