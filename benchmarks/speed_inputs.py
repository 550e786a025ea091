"""The pipelines under test, and the questions, graphs and catalogues generated for them."""

import json
import random
import shutil
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from string import ascii_lowercase

import numpy as np
import polars as pl
import spacy
from speed_tools import RELSURF, Run, run

from spacy_relsurf.graph.model import Graph
from spacy_relsurf.lang.normalize import without_bracket
from spacy_relsurf.pipelines.folders import find_enricher

_ADD_ANSWERS = """
import sys, spacy
nlp = spacy.load(sys.argv[1])
nlp.add_pipe("relsurf_answer")
nlp.to_disk(sys.argv[2])
"""
_CATEGORY_DEGREE = 1000


@dataclass
class Bench:
    """Each pipeline is trained when first asked for, and kept in `work` with what that cost."""

    data: Path
    work: Path

    def file(self, stem: str) -> Path:
        if found := sorted(self.data.glob(f"{stem}.*")):
            return found[0]
        raise SystemExit(f"{self.data} has no {stem}.* file.")

    def built(self, name: str, *command: object) -> tuple[Path, Run]:
        folder, record = self.work / name, self.work / f"{name}.json"
        if not record.exists():
            record.write_text(json.dumps(run(*command, folder)))
        return folder, Run(*json.loads(record.read_text()))

    def trained(self, name: str, graph: Path, *options: object) -> tuple[Path, Run]:
        cache = self.work / "cache"
        shutil.rmtree(cache, ignore_errors=True)
        options = (*options, "--schema", self.file("schema"), "--cache", cache, "--no-answer")
        return self.built(name, *RELSURF, "train", graph, *options, "--output")

    @property
    def graph_alone(self) -> tuple[Path, Run]:
        return self.trained("graph-alone", self.file("graph"))

    @property
    def full(self) -> tuple[Path, Run]:
        texts = ("--snippets", self.file("snippets"), "--questions", self.file("questions"))
        return self.trained("full", self.file("graph"), *texts, "--workers", 2)

    def answering(self, folder: Path) -> tuple[Path, Run]:
        return self.built(f"{folder.name}-answers", sys.executable, "-c", _ADD_ANSWERS, folder)

    @cached_property
    def graph(self) -> Graph:
        return find_enricher(spacy.load(self.graph_alone[0])).graph

    @cached_property
    def dev(self) -> list[str]:
        with self.file("dev").open(encoding="utf-8") as lines:
            return list(dict.fromkeys(json.loads(line)["text"] for line in lines))

    @cached_property
    def log(self) -> list[str]:
        return list(dict.fromkeys(self.file("questions").read_text(encoding="utf-8").splitlines()))

    @cached_property
    def _frames(self) -> list[tuple[str, np.ndarray, str]]:
        """The log's questions, cut at a name, with the nodes that the graph has in its role."""
        graph, found = self.graph, defaultdict(list)
        for end, role in enumerate(graph.schema.end_types):
            found[role].append(graph.triples[graph.triples[:, 1] == end // 2, end % 2 * 2])
        nodes = {role: np.concatenate(parts) for role, parts in found.items()}
        return [
            (doc.text[: span.start_char], nodes[span.label_], doc.text[span.end_char :])
            for doc in spacy.load(self.graph_alone[0]).pipe(self.log)
            for span in doc.spans["relsurf"]
            if span.kb_id_ and span.label_ in nodes
        ]

    def questions(self, count: int, *, misspelt: bool = False) -> list[str]:
        """Distinct ones: questions of the log, each with one name swapped for another."""
        choose, questions = random.Random(misspelt), {}
        for _ in range(20 * count):
            before, nodes, after = choose.choice(self._frames)
            name = without_bracket(self.graph.names[choose.choice(nodes)]).lower()
            if misspelt:
                at = choose.randrange(len(name))
                name = name[:at] + choose.choice(ascii_lowercase) + name[at + 1 :]
            questions[before + name + after] = None
            if len(questions) == count:
                return list(questions)
        raise SystemExit(f"The log and the graph are too small for {count:,} distinct questions.")

    def text_file(self, name: str, text: str) -> Path:
        (self.work / name).write_text(text, encoding="utf-8")
        return self.work / name


def in_rounds(texts: list[str], size: int) -> Iterator[list[str]]:
    return (texts[start : start + size] for start in range(0, len(texts), size))


def write_larger_graph(graph: Graph, copies: int, path: Path) -> None:
    """The graph and renamed copies of it, which share its values and commonest categories."""
    names, types, choose = list(graph.names), graph.node_types.tolist(), random.Random(0)
    schema, words = graph.schema, defaultdict(list)
    values = [schema.root_types.index(schema.root(name)) for name in schema.kinds]
    is_category = np.bincount(graph.triples[:, 2], minlength=len(graph)) >= _CATEGORY_DEGREE
    renamed = np.flatnonzero(~is_category & ~np.isin(graph.node_types, values)).tolist()
    for node in renamed:
        words[types[node]] += without_bracket(names[node]).split()
    relations = pl.Series([relation.name for relation in schema.relations])
    taken, copy = set(names), list(names)
    with path.open("wb") as stream:
        for number in range(copies):
            for node in renamed if number else ():
                parts = without_bracket(names[node]).split()
                parts[choose.randrange(len(parts))] = choose.choice(words[types[node]])
                while (name := " ".join(parts)) in taken:
                    parts.append(choose.choice(words[types[node]]))
                taken.add(name)
                copy[node] = name
            nodes = pl.Series(copy)
            columns = map(pl.Series.gather, (nodes, relations, nodes), graph.triples.T)
            table = pl.DataFrame(dict(zip(("subject", "relation", "object"), columns, strict=True)))
            table.write_csv(stream, separator="\t", include_header=not number)


def catalogue(graph: Graph, rows: int) -> pl.DataFrame:
    """A row for each of the graph's best-described subjects, and a column for each relation."""
    subjects = np.argsort(-np.bincount(graph.triples[:, 0]), kind="stable")[:rows]
    table = {node: {"name": graph.names[node]} for node in subjects.tolist()}
    for subject, relation, object_ in graph.triples[
        np.isin(graph.triples[:, 0], subjects)
    ].tolist():
        table[subject].setdefault(graph.schema.relations[relation].name, graph.names[object_])
    return pl.DataFrame(list(table.values()), infer_schema_length=None)


def catalogue_question(table: pl.DataFrame) -> str:
    column = min(table.columns[1:], key=lambda name: table[name].null_count())
    return f"what is the {column.replace('_', ' ')} of {table['name'][0]}"


def document(questions: list[str], words: int) -> str:
    return " ".join(islice((word for text in questions for word in text.split()), words))
