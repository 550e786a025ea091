"""Giving namesakes a trailing bracket that tells a person which is which."""

import polars as pl

from ..schema import Schema

_LONGEST_HINT = 40


def tell_apart(nodes: pl.DataFrame, triples: pl.DataFrame, schema: Schema) -> pl.DataFrame:
    """Nodes in order of number, with names that are distinct within each root type."""
    clashing = nodes.filter(_clashes()).select("node", "root", "name", "id", "key")
    if clashing.is_empty():
        return nodes
    names = nodes["name"].clone()
    hints = _best_hints(clashing, _hints(clashing, nodes, triples, schema))
    named = clashing.join(hints, on="node", how="left").sort("id", "key")
    # Those that still clash add a short id, or failing that a number.
    tied = pl.len().over("root", "name", "hint") > 1
    short_id = pl.col("id").str.extract(r"([^/#]+)/?$")
    # For all or for none, since one's id could be another's number.
    is_telling = (short_id.drop_nulls().n_unique() == pl.len()).over("root", "name", "hint")
    ordinal = pl.int_range(1, pl.len() + 1).over("root", "name", "hint").cast(pl.String)
    extra = pl.when(tied | pl.col("hint").is_null()).then(
        pl.when(is_telling).then(short_id).otherwise(ordinal)
    )
    bracket = pl.concat_str("hint", extra, separator=", ", ignore_nulls=True)
    named = named.with_columns(
        name=pl.col("name") + " (" + bracket.str.replace_all(r"[()]", "") + ")"
    )
    # A name that only refers to the namesakes stays bare: it might be any of them.
    is_reference = pl.col("key") == names.gather(named["node"])
    named = named.filter(~is_reference)
    renamed = nodes.with_columns(name=names.scatter(named["node"], named["name"]))
    # One's hint may be another's id or number. Numbers alone then part them.
    while len(again := renamed.filter(_clashes()).sort("id", "key")):
        ordinal = pl.int_range(1, pl.len() + 1).over("root", "name").cast(pl.String)
        numbered = again.select(pl.col("name") + " (" + ordinal + ")").to_series()
        renamed = renamed.with_columns(
            name=renamed["name"].clone().scatter(again["node"], numbered)
        )
    return renamed


def _clashes() -> pl.Expr:
    return pl.len().over("root", "name") > 1


def _hints(
    clashing: pl.DataFrame, nodes: pl.DataFrame, triples: pl.DataFrame, schema: Schema
) -> pl.DataFrame:
    """Each node's short facts, one for each relation, with a rank: years, names, other values."""
    kinds = [schema.value_kind(relation) for relation in range(len(schema.relations))]
    ranks = pl.Series([0 if kind == "date" else 2 if kind else 1 for kind in kinds])
    facts = triples.filter(pl.col("subject").is_in(clashing["node"].implode()))
    text, rank = nodes["name"].gather(facts["object"]), ranks.gather(facts["relation"])
    facts = facts.select("relation", node="subject", hint=text, rank=rank)
    year = pl.col("hint").str.extract(r"\b(\d{4})\b")
    facts = facts.with_columns(hint=pl.coalesce(pl.when(pl.col("rank") == 0).then(year), "hint"))
    facts = facts.filter(pl.col("hint").str.len_chars() <= _LONGEST_HINT)
    return facts.group_by("node", "relation", "rank").agg(pl.col("hint").min())


def _best_hints(clashing: pl.DataFrame, hints: pl.DataFrame) -> pl.DataFrame:
    """For each set of namesakes, the facts of the relation that separates the most of them."""
    hints = hints.join(clashing, on="node")
    choices = hints.group_by("root", "name", "relation", "rank").agg(
        separated=pl.col("hint").n_unique()
    )
    best = choices.sort(-pl.col("separated").cast(pl.Int64), "rank", "relation")
    best = best.unique(["root", "name"], keep="first")
    return hints.join(best, on=["root", "name", "relation"]).select("node", "hint")
