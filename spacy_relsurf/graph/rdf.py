"""RDF files: IRIs stay the ids, labels become the names, and classes the types."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import TextIO
from urllib.parse import unquote

import polars as pl
from pyoxigraph import Literal, NamedNode, Quad, RdfFormat, parse

from ..errors import RelsurfError
from .facts import Column, Facts
from .files import file_format, open_text
from .grids import tidy
from .options import ReadOptions
from .triples import check_relation_count
from .words import snake_case, unused

RDF_FORMATS = {
    "ttl": RdfFormat.TURTLE,
    "n3": RdfFormat.N3,
    "nt": RdfFormat.N_TRIPLES,
    "nq": RdfFormat.N_QUADS,
    "trig": RdfFormat.TRIG,
    "jsonld": RdfFormat.JSON_LD,
    **dict.fromkeys(("rdf", "owl", "xml"), RdfFormat.RDF_XML),
}
_RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
_RDFS = "http://www.w3.org/2000/01/rdf-schema#"
_OWL = "http://www.w3.org/2002/07/owl#"
_SKOS = "http://www.w3.org/2004/02/skos/core#"
_XSD = "http://www.w3.org/2001/XMLSchema#"
_BUILT_IN = "^(" + "|".join(map(re.escape, (_RDF, _RDFS, _OWL, _XSD))) + ")"
_ALIASES = r"(?i)[/#](alt_?label|hiddenLabel|alternateName)$"
_BASE = "http://relative.invalid/"  # so that the graph doesn't depend on where its file is
_COLUMNS = dict.fromkeys(("subject", "predicate", "object", "lang"), pl.String)


def is_rdf(path: Path, options: ReadOptions) -> bool:
    if file_format(path) != "json":
        return file_format(path) in RDF_FORMATS
    with open_text(path, options.encoding) as stream:
        return re.search(r'"@(context|graph|id)"\s*:', stream.read(10_000)) is not None


def read_rdf(paths: Sequence[Path], options: ReadOptions, lang: str) -> Facts:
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
        pl.col("predicate") == _RDF + "type",
        pl.col("object").str.contains(_BUILT_IN + r"\w*(Class|Property|Ontology|Restriction)$"),
    )["subject"]
    data = rows.filter(
        name_rank.is_null(),
        ~pl.col("predicate").str.contains(_ALIASES),
        ~pl.col("predicate").str.contains(_BUILT_IN) | (pl.col("predicate") == _RDFS + "comment"),
        ~pl.col("subject").is_in(pl.concat([terms, rows["predicate"].unique()]).implode()),
    )
    check_relation_count(data["predicate"].n_unique(), source)
    names = labels.unique("key", keep="first")
    columns, parents = _columns(data, rows, names, source)
    aliases = pl.concat([labels, other_names.select(key="subject", name="object")])
    entities = _entities(data, names)
    aliases = aliases.join(entities, on=["key", "name"], how="anti")
    untyped = pl.lit(None, pl.String).alias("type")
    return Facts(
        columns,
        entities.select(untyped, "key", "name", "id"),
        aliases.select(untyped, "key", alias="name"),
        parents,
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
    surest = [_SKOS + "prefLabel", _RDFS + "label"]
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
    rests = dict(rows.filter(predicate=_RDF + "rest").select("subject", "object").rows())
    firsts = {row[0]: row[2:] for row in rows.filter(predicate=_RDF + "first").rows()}
    is_list = pl.col("object").is_in([*firsts, _RDF + "nil"])
    members = []
    for subject, predicate, cell, _ in rows.filter(is_list).rows():
        seen = set()
        while cell in firsts and cell not in seen and predicate != _RDF + "rest":
            seen.add(cell)
            members.append((subject, predicate, *firsts[cell]))
            cell = rests.get(cell)
    return pl.concat([rows.filter(~is_list), pl.DataFrame(members, _COLUMNS, orient="row")])


def _local_name(iri: str) -> str:
    return unquote(re.split(r"[/#]|^urn:.*:", iri.rstrip("/#"))[-1]) or iri


def _entities(data: pl.DataFrame, labels: pl.DataFrame) -> pl.DataFrame:
    """Without a label, an IRI goes by its last part and a blank node by its literals."""
    keys = pl.concat([data["subject"], data.filter(pl.col("lang").is_null())["object"]]).unique()
    entities = keys.rename("key").to_frame().join(labels, on="key", how="left")
    literals = data.filter(pl.col("subject").str.starts_with("_:"), pl.col("lang").is_not_null())
    contents = literals.sort("predicate", "object").group_by("subject").agg("object")
    described = {key: ", ".join(texts) for key, texts in contents.rows()}
    spelt = {
        key: described.get(key, "unnamed")
        if key[:2] == "_:"
        else _local_name(key).replace("_", " ")
        for key in entities.filter(pl.col("name").is_null())["key"]
    }
    key = pl.col("key")
    return entities.with_columns(
        pl.col("name").fill_null(key.replace(spelt)),
        id=pl.when(key.str.starts_with("_:")).then(pl.lit("")).otherwise(key),
    )


def _words(iris: Sequence[str], labels: pl.DataFrame) -> dict[str, str]:
    """The snake_case names of classes or properties."""
    found = dict(labels.filter(pl.col("key").is_in(list(iris))).rows())
    return {iri: snake_case(found.get(iri) or _local_name(iri)) or "item" for iri in iris}


def _columns(
    data: pl.DataFrame, rows: pl.DataFrame, labels: pl.DataFrame, source: str
) -> tuple[list[Column], dict[str, str]]:
    """A column for each predicate and class of subject, and the classes' parents."""

    def links(predicate: str) -> pl.DataFrame:
        is_class = ~pl.col("object").str.contains(_BUILT_IN + "|^_:") & pl.col("lang").is_null()
        return rows.filter(is_class, predicate=predicate).select("subject", "object").unique()

    typed, domains, ranges = (links(p) for p in (_RDF + "type", _RDFS + "domain", _RDFS + "range"))
    supers = links(_RDFS + "subClassOf")
    iris = pl.concat([typed["object"], domains["object"], ranges["object"], *supers]).unique()
    classes = _words(iris.to_list(), labels)
    parents = _tree([(classes[child], classes[parent]) for child, parent in sorted(supers.rows())])
    domain, range_ = ({p: classes[c] for p, c in sorted(f.rows())} for f in (domains, ranges))
    # An entity of several classes goes by the commonest, so that it is always one node.
    typed = typed.with_columns(size=pl.len().over("object")).sort("size", "object")
    class_of = typed.unique("subject", keep="last").select(
        key="subject", kind=pl.col("object").replace(classes)
    )
    for side in ("subject", "object"):
        data = data.join(
            class_of.rename({"key": side, "kind": f"{side}_class"}), on=side, how="left"
        )
    groups = data.partition_by("predicate", as_dict=True)
    names = _words([iri for (iri,) in groups], labels)
    columns: list[Column] = []
    taken: set[str] = set()
    for (iri,), facts in sorted(groups.items()):
        taken.add(name := unused(names[iri], taken))
        usual = domain.get(iri) or _commonest(facts["subject_class"])
        kind = pl.lit(usual) if iri in domain else pl.col("subject_class").fill_null(usual)
        parts = facts.with_columns(subject_class=kind).partition_by("subject_class", as_dict=True)
        for (subject_type,), part in parts.items():
            targets = part.unique("object")["object_class"]
            is_typed = 2 * targets.null_count() <= len(targets)
            target = range_.get(iri) or (_commonest(targets) if is_typed else "")
            pairs = part.select("subject", "object")
            columns.append(Column(name, pairs, source, subject_type, target, iri))
    return columns, parents


def _commonest(classes: pl.Series) -> str:
    counts = Counter(dict(classes.drop_nulls().value_counts().rows()))
    return max(sorted(counts), key=counts.__getitem__, default="")


def _tree(edges: list[tuple[str, str]]) -> dict[str, str]:
    """One parent for each class, with no cycles and no class of everything."""
    parents: dict[str, str] = {}
    for child, parent in edges:
        ancestor = parent
        while ancestor != child and ancestor in parents:
            ancestor = parents[ancestor]
        if ancestor != child and parent not in ("thing", "entity", "resource"):
            parents.setdefault(child, parent)
    return parents
