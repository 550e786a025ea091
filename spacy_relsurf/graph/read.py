"""Reading a graph from users' files."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl

from .model import Graph
from .schema import Relation, Schema
from .strings import Strings
from .values import parse_value


def read_graph(paths: Sequence[Path], schema: Path | None = None, *, lang: str = "en") -> Graph:
    assert schema is not None
    facts = pl.concat(pl.read_csv(path, separator="\t", infer_schema=False) for path in paths)
    facts = facts.drop_nulls()
    rows = pl.read_csv(schema, separator="\t", infer_schema=False).to_dicts()
    relations = tuple(Relation(r["relation"], r["subject_type"], r["object_type"]) for r in rows)
    parents = {r["object_type"]: r["object_parent"] for r in rows if r.get("object_parent")}
    kinds = {}
    for relation in relations:
        sample = facts.filter(relation=relation.name)["object"].head(500)
        kind, count = Counter((parse_value(t) or [None])[0] for t in sample).most_common(1)[0]
        if kind and count > 0.6 * len(sample):
            kinds[relation.object_type] = kind
    described = Schema(relations, parents, kinds)
    number = pl.col("relation").replace_strict({r.name: i for i, r in enumerate(relations)})
    facts = facts.with_columns(relation=number)
    roots = np.array(described.end_roots)[2 * facts["relation"].to_numpy()[:, None] + [0, 1]]
    ends = pl.DataFrame(
        {"name": pl.concat([facts["subject"], facts["object"]]), "type": roots.T.ravel()}
    )
    nodes = ends.unique().sort("type", "name").with_row_index("node")
    pairs = ends.join(nodes, on=["name", "type"], maintain_order="left")["node"].to_numpy()
    triples = pl.DataFrame(
        {"s": pairs[: len(facts)], "r": facts["relation"], "o": pairs[len(facts) :]}
    )
    values = np.full(len(nodes), np.nan)
    for type_name, kind in kinds.items():
        for node, name, _ in nodes.filter(type=described.root_types.index(type_name)).rows():
            if parsed := parse_value(name):
                values[node] = parsed[1] // 10000 if parsed[0] == "date" != kind else parsed[1]
    return Graph(
        described,
        Strings.of(nodes["name"]),
        Strings.of([""] * len(nodes)),
        nodes["type"].to_numpy().astype(np.int32),
        values,
        np.ascontiguousarray(triples.unique().sort("s", "r", "o").to_numpy(), dtype=np.int32),
        Strings.of([]),
        np.zeros(0, dtype=np.int32),
    )
