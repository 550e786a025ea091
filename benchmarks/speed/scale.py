"""The largest inputs: a million rows, a hundred tables, and ten times the movie graph."""

import csv
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np

from pretraining.domains import Domain, TableSpec
from pretraining.invented_data import all_domains
from pretraining.materials import write_domain
from spacy_relsurf.graph.model import Graph
from spacy_relsurf.lang.normalize import without_bracket

from ..markdown import print_table
from .formats import TRAIN_AND_ASK_COLUMNS, train_and_ask
from .generated import orders
from .headline import ROUNDS, time_detection
from .inputs import Bench
from .library import LATENCY_COLUMNS, latency
from .stopwatches import COST_COLUMNS, on_one_core

_COLUMNS, _CATEGORY_DEGREE = 20, 1000


def million_rows(bench: Bench) -> None:
    """`train` and `ask` on a million rows of 20 columns."""
    table, folder = orders(bench.scaled(1_000_000)), bench.scratch / "million"
    rows = [(kind, *train_and_ask(kind, table, folder)) for kind in ("CSV", "Parquet")]
    print_table(f"`train` on {len(table):,} orders", ["input", *TRAIN_AND_ASK_COLUMNS], rows)


def wide_schema(bench: Bench) -> None:
    """Training and answers on 100 tables and 2,000 columns."""
    choose, folder = Random(0), bench.scratch / "wide"
    domain = _wide_domain(bench.scaled(100, least=2), choose)
    folder.mkdir()
    write_domain(domain, folder, choose)
    trained = bench.trained(f"wide-{len(domain.tables)}", folder)
    texts = list(dict.fromkeys(text for (text, _), *_ in domain.dialogues))
    asked = choose.sample(texts, min(len(texts), bench.scaled(200)))
    print_table(
        f"{len(domain.tables)} tables of {_COLUMNS} columns",
        [*(f"`train`, {name}" for name in COST_COLUMNS), *LATENCY_COLUMNS],
        [(*trained.cost.cost, *latency({trained.folder: asked}))],
    )


def _wide_domain(count: int, choose: Random) -> Domain:
    """Invented tables from pretraining/domains/, filled out with each other's columns."""
    flat = [d for d in all_domains() if len(d.tables) == 1 and d.dialogues]
    chosen = list({domain.tables[0].name.lower(): domain for domain in flat}.values())[:count]
    spare = [c for d in flat for c in d.tables[0].columns if c.kind in ("text", "number", "date")]
    tables: list[TableSpec] = []
    for [table] in (domain.tables for domain in chosen):
        own = {c.header.lower(): c for c in table.columns if c.kind not in ("link", "links")}
        while len(own) < _COLUMNS:
            own.setdefault((column := choose.choice(spare)).header.lower(), column)
        tables.append(replace(table, columns=list(own.values())[:_COLUMNS]))
    return Domain("wide", tables, [dialogue for d in chosen for dialogue in d.dialogues])


def larger_graph(bench: Bench) -> None:
    """Training, detection and answers on ten times the movie graph."""
    copies, source = bench.scaled(10, least=2), bench.scratch / "larger.tsv"
    _write_copies(bench.graph, copies, source)
    graphs = {
        "as given": bench.graph_alone("graph-alone", bench.file("movies/graph.*")),
        f"{copies} copies": bench.graph_alone(f"graph-times-{copies}", source),
    }
    (dev,), generated = (
        bench.distinct("movies").values(),
        bench.generated(ROUNDS * bench.scaled(3000)),
    )
    rows = []
    for name, (folder, trained) in graphs.items():
        seconds, *_ = on_one_core(time_detection, folder, generated, True)
        rows.append([name, *trained.cost, f"{1 / seconds:,.0f}", *latency({folder: dev})])
    print_table(
        f"The movie graph of {len(bench.graph.triples):,} triples, and renamed copies of it",
        [
            "graph",
            *(f"`train`, {name}" for name in COST_COLUMNS),
            "detections a second",
            *LATENCY_COLUMNS,
        ],
        rows,
    )


def _write_copies(graph: Graph, copies: int, path: Path) -> None:
    """The graph and renamed copies of it, which share its values and commonest categories."""
    names, types, choose = list(graph.names), graph.node_types.tolist(), Random(0)
    schema, words = graph.schema, defaultdict(list)
    values = [schema.root_types.index(schema.root(name)) for name in schema.kinds]
    is_category = np.bincount(graph.triples[:, 2], minlength=len(graph)) >= _CATEGORY_DEGREE
    renamed = np.flatnonzero(~is_category & ~np.isin(graph.node_types, values)).tolist()
    for node in renamed:
        words[types[node]] += without_bracket(names[node]).split()
    relations, triples = [relation.name for relation in schema.relations], graph.triples.tolist()
    taken, copy = set(names), list(names)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t")
        writer.writerow(["subject", "relation", "object"])
        for number in range(copies):
            for node in renamed if number else ():
                parts = without_bracket(names[node]).split()
                parts[choose.randrange(len(parts))] = choose.choice(words[types[node]])
                while (name := " ".join(parts)) in taken:
                    parts.append(choose.choice(words[types[node]]))
                taken.add(name)
                copy[node] = name
            writer.writerows((copy[s], relations[r], copy[o]) for s, r, o in triples)
