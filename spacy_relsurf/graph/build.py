"""Numbering the nodes of typed facts."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import polars as pl

from ..values.amounts import Value
from .facts import Column, Facts
from .measures import NO_VALUE, comparable, measure, spell_serial_dates
from .model import Graph
from .namesakes import tell_apart
from .options import ReadOptions
from .schema import OBJECT, Schema, ValueKind
from .strings import Strings


def build_graph(facts: Facts, schema: Schema, options: ReadOptions, lang: str) -> Graph:
    for column in facts.columns:
        if column.object_type in schema.kinds:
            column.pairs = column.pairs.filter(~pl.col("object").str.contains(NO_VALUE))
        if schema.kinds.get(column.object_type) == "date":
            column.pairs = column.pairs.with_columns(spell_serial_dates(column.keys(OBJECT)))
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
    return Graph(
        schema,
        _strings(nodes["name"]),
        _strings(nodes["id"]),
        nodes["root"].to_numpy().astype(np.int32),
        values.fill_null(np.nan).to_numpy().copy(),
        np.ascontiguousarray(triples.to_numpy(), dtype=np.int32),
        _strings(aliases["alias"]),
        aliases["node"].to_numpy().astype(np.int32),
        facts.origin and facts.origin.numbered(nodes["key"]),
    )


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
    first = ends.with_row_index("row").select(pl.col("row").first().over("root", "key"))["row"]
    is_first = first == pl.int_range(len(ends), eager=True)
    numbers = (is_first.cum_sum() - 1).gather(first)
    half = len(ends) // 2
    lengths = [len(column.pairs) for column in facts.columns]
    triples = pl.DataFrame(
        {
            "subject": numbers[:half],
            "relation": np.repeat(np.array(relations, dtype=np.int32), lengths),
            "object": numbers[half:],
        }
    )
    return ends.filter(is_first).with_row_index("node"), triples.unique()


def _by_root(
    listed: pl.DataFrame, nodes: pl.DataFrame, schema: Schema, keep_all: bool = False
) -> pl.DataFrame:
    """Rows of `Facts.entities` or `Facts.aliases`, with a node in place of the type and key."""
    roots = {name: schema.root(name) for name in listed["type"].drop_nulls().unique()}
    numbers = {n: schema.root_types.index(r) for n, r in roots.items() if r in schema.root_types}
    root = pl.col("type").replace_strict(numbers, default=-1, return_dtype=pl.Int32)
    found = listed.join(nodes.select("node", "root", "key"), on="key")
    found = found.filter(pl.col("type").is_null() | (root == pl.col("root")))
    found = found.drop("type", "key", "root")
    return found if keep_all else found.sort("id", "name").unique("node", keep="last")


def _numbers(facts: Facts, schema: Schema, options: ReadOptions, lang: str) -> pl.DataFrame:
    by_source: dict[str, list[tuple[Column, ValueKind]]] = defaultdict(list)
    declared: dict[tuple[int, str], float] = {}
    for column in facts.columns:
        if kind := schema.kinds.get(column.object_type):
            if kind == column.kind:
                root = schema.root_types.index(schema.root(column.object_type))
                declared |= {(root, text): number for text, number in column.values.items()}
                is_open = ~pl.col("object").is_in(list(column.values))
                column = replace(column, pairs=column.pairs.filter(is_open))
            by_source[column.source].append((column, kind))
    readings: dict[str, dict[str, Value]] = defaultdict(dict)
    texts = defaultdict(list)
    for columns in by_source.values():
        for (column, _), found in zip(columns, measure(columns, options, lang), strict=True):
            readings[column.object_type] |= found
            texts[column.object_type].append(column.keys(OBJECT))
    numbers = {
        (schema.root_types.index(schema.root(name)), text): number
        for name in sorted(readings)
        for text, number in comparable(name, readings[name], pl.concat(texts[name])).items()
    } | declared
    columns_types = {"root": pl.Int32, "key": pl.String, "value": pl.Float64}
    return pl.DataFrame([(*key, n) for key, n in numbers.items()], columns_types, orient="row")


def _strings(texts: pl.Series) -> Strings:
    offsets = np.zeros(len(texts) + 1, dtype=np.int64)
    np.cumsum(texts.str.len_bytes().to_numpy(), out=offsets[1:])
    joined = texts.str.join("").cast(pl.Binary).item()
    return Strings(np.frombuffer(bytearray(joined), dtype=np.uint8), offsets)
