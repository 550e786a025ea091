"""Numbering the nodes of typed facts."""

import numpy as np
import polars as pl

from ..model import Graph
from ..options import ReadOptions
from ..schema import Schema
from ..sources.frames import strings_of
from .facts import Facts
from .measures import measure, tidy_values
from .namesakes import tell_apart


def build_graph(
    facts: Facts, schema: Schema, options: ReadOptions, lang: str
) -> tuple[Graph, pl.DataFrame]:
    """The graph, and each node's root type and key."""
    for column in facts.columns:
        if kind := schema.kinds.get(column.object_type):
            tidy_values(column, kind)
    numbers = _numbers(facts, schema, options, lang)
    nodes, triples = _number_nodes(facts, schema)
    nodes = nodes.join(_by_root(facts.entities, nodes, schema), on="node", how="left")
    nodes = nodes.with_columns(pl.col("name").fill_null(pl.col("key")), pl.col("id").fill_null(""))
    nodes = tell_apart(nodes.sort("node"), triples, schema).sort("root", "name", "id")
    # An id that two nodes share identifies neither, though it still finds both as an alias.
    nodes = nodes.with_columns(
        id=pl.when(pl.len().over("root", "id") == 1).then("id").otherwise(pl.lit(""))
    )
    # Final numbers follow the names, so that the same facts in another format give the same arrays.
    position = nodes["node"].arg_sort().cast(pl.Int32)
    triples = triples.with_columns(
        subject=position.gather(triples["subject"]), object=position.gather(triples["object"])
    ).sort("subject", "relation", "object")
    aliases = _by_root(facts.aliases, nodes, schema, keep_all=True)
    aliases = aliases.with_columns(node=position.gather(aliases["node"])).unique()
    aliases = aliases.filter(pl.col("alias") != nodes["name"].gather(aliases["node"]))
    aliases = aliases.sort("node", "alias")
    values = nodes.join(numbers, on=["root", "key"], how="left", maintain_order="left")["value"]
    graph = Graph(
        schema,
        strings_of(nodes["name"]),
        strings_of(nodes["id"]),
        nodes["root"].to_numpy().astype(np.int32),
        values.fill_null(np.nan).to_numpy().copy(),
        np.ascontiguousarray(triples.to_numpy(), dtype=np.int32),
        strings_of(aliases["alias"]),
        aliases["node"].to_numpy().astype(np.int32),
        facts.origin and facts.origin.numbered(nodes["key"]),
    )
    return graph, nodes.select("root", "key")


def _number_nodes(facts: Facts, schema: Schema) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A node for each root type and key, and the distinct triples between them."""
    positions = {(r.name, r.subject_type): i for i, r in enumerate(schema.relations)}
    relations = [positions[column.name, column.subject_type] for column in facts.columns]
    ends = pl.concat(
        column.pairs.select(
            root=pl.repeat(schema.end_roots[2 * relation + side], pl.len(), dtype=pl.Int32),
            key=column.keys(side),
        )
        for side in range(2)
        for column, relation in zip(facts.columns, relations, strict=True)
    )
    half = len(ends) // 2
    roots = _root_numbers(facts.records["type"], schema)
    ends = pl.concat(
        [ends, facts.records.select(root=roots, key="key").filter(pl.col("root") >= 0)]
    )
    first = ends.with_row_index("row").select(pl.col("row").first().over("root", "key"))["row"]
    is_first = first == pl.int_range(len(ends), eager=True)
    numbers = (is_first.cum_sum() - 1).gather(first)
    lengths = [len(column.pairs) for column in facts.columns]
    triples = pl.DataFrame(
        {
            "subject": numbers[:half],
            "relation": np.repeat(np.array(relations, dtype=np.int32), lengths),
            "object": numbers[half : 2 * half],
        }
    )
    return ends.filter(is_first).with_row_index("node"), triples.unique()


def _root_numbers(types: pl.Series, schema: Schema) -> pl.Expr:
    roots = {name: schema.root(name) for name in types.drop_nulls().unique()}
    numbers = {n: schema.root_types.index(r) for n, r in roots.items() if r in schema.root_types}
    return pl.col("type").replace_strict(numbers, default=-1, return_dtype=pl.Int32)


def _by_root(
    listed: pl.DataFrame, nodes: pl.DataFrame, schema: Schema, keep_all: bool = False
) -> pl.DataFrame:
    """Rows of `Facts.entities` or `Facts.aliases`, with a node in place of the type and key."""
    root = _root_numbers(listed["type"], schema)
    found = listed.join(nodes.select("node", "root", "key"), on="key")
    found = found.filter(pl.col("type").is_null() | (root == pl.col("root")))
    found = found.drop("type", "key", "root")
    return found if keep_all else found.sort("id", "name").unique("node", keep="last")


def _numbers(facts: Facts, schema: Schema, options: ReadOptions, lang: str) -> pl.DataFrame:
    types = {"root": pl.Int32, "key": pl.String, "value": pl.Float64}
    frames = [pl.DataFrame(schema=types)]
    for name, numbers in sorted(measure(facts.columns, schema, options, lang).items()):
        roots = np.full(len(numbers), schema.root_types.index(schema.root(name)))
        frames.append(pl.DataFrame([roots, [*numbers], [*numbers.values()]], types, orient="col"))
    return pl.concat(frames).unique(["root", "key"], keep="last")
