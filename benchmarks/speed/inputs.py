"""The pipelines under test, and the questions that they are asked."""

import json
import random
import shutil
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np
import spacy

from spacy_relsurf.graph.model import Graph
from spacy_relsurf.lang.normalize import without_bracket
from spacy_relsurf.pipelines.folders import find_enricher

from ..tables import SETS, Row, databases, is_present, read
from .generated import OrdersQuestion, orders
from .stopwatches import RELSURF, Run, run

ANSWERER = "relsurf_answer"
SMALL_ROWS = 10


class Trained(NamedTuple):
    folder: Path
    cost: Run


@dataclass
class Bench:
    """Each pipeline is trained when first asked for, and kept in `work` with what that cost."""

    data: Path
    work: Path
    scratch: Path
    fraction: float = 1
    postgres: str | None = None

    def scaled(self, count: int, least: int = 1) -> int:
        return max(round(count * self.fraction), least)

    def file(self, pattern: str) -> Path:
        if found := sorted(self.data.glob(pattern)):
            return found[0]
        raise SystemExit(f"{self.data} has no {pattern}. See docs/rebuilding.md.")

    def text_file(self, name: str, text: str) -> Path:
        (self.scratch / name).write_text(text, encoding="utf-8")
        return self.scratch / name

    def trained(self, name: str, *arguments: object) -> Trained:
        folder, record, cache = self.work / name, self.work / f"{name}.json", self.scratch / "cache"
        if not record.exists():
            shutil.rmtree(cache, ignore_errors=True)
            cost = run(*RELSURF, "train", *arguments, "--cache", cache, "--output", folder)
            record.write_text(json.dumps(cost))
        return Trained(folder, Run(*json.loads(record.read_text())))

    @cached_property
    def small(self) -> tuple[Path, Path, OrdersQuestion]:
        """A table of ten rows, its pipeline and a question. This also fetches the encoder."""
        table = orders(SMALL_ROWS)
        source, folder = (
            self.text_file("orders.csv", table.to_csv(index=False)),
            self.scratch / "ten-rows",
        )
        run(*RELSURF, "train", source, "--output", folder)
        question = OrdersQuestion.about(table)
        question.check(run(*RELSURF, "ask", folder, question.text).output)
        return source, folder, question

    @property
    def movies(self) -> Trained:
        return self.trained("movies", self.file("movies/graph.*").parent, "--workers", 2)

    def graph_alone(self, name: str, graph: Path) -> Trained:
        return self.trained(name, graph, "--schema", self.file("movies/schema.*"))

    def present(self, sets: dict[str, str]) -> dict[str, str]:
        """Those of these titled sets that DATA holds, since not all can be rebuilt."""
        return {
            title: name
            for title, name in sets.items()
            if name == "movies" or is_present(self.data / SETS[name][0])
        }

    def asked(self, name: str) -> list[tuple[Path, list[Row]]]:
        """Each pipeline of a set of questions, with the set's rows for it."""
        if name == "movies":
            rows = read(self.file("movies/dev.jsonl"))
            return [(self.movies.folder, rows[: self.scaled(len(rows))])]
        gold = self.file(SETS[name][0])
        count = self.scaled(len({row["db"] for row in read(gold)}))
        return [
            (self.trained(f"{gold.parent.name}-{rows[0]['db']}", *files).folder, rows)
            for files, rows in databases(gold, count)
        ]

    def distinct(self, name: str) -> dict[Path, list[str]]:
        return {
            folder: list(dict.fromkeys(row["text"] for row in rows))
            for folder, rows in self.asked(name)
        }

    @cached_property
    def graph(self) -> Graph:
        return find_enricher(self._detector).graph

    @cached_property
    def log(self) -> list[str]:
        lines = self.file("movies/questions.txt").read_text(encoding="utf-8").splitlines()
        return list(dict.fromkeys(lines))

    def generated(self, count: int, *, misspelt: bool = False) -> list[str]:
        """Distinct ones: questions of the log, each with one name swapped for another."""
        choose, questions = random.Random(misspelt), {}
        for _ in range(20 * count):
            before, nodes, after = choose.choice(self._frames)
            name = without_bracket(self.graph.names[choose.choice(nodes)]).lower()
            if misspelt:
                at = choose.randrange(len(name))
                name = (
                    name[:at]
                    + choose.choice(ascii_lowercase.replace(name[at], ""))
                    + name[at + 1 :]
                )
            questions[before + name + after] = None
            if len(questions) == count:
                return list(questions)
        raise SystemExit(f"The log and the graph are too small for {count:,} distinct questions.")

    @cached_property
    def _detector(self) -> spacy.Language:
        return spacy.load(self.movies.folder, exclude=[ANSWERER])

    @cached_property
    def _frames(self) -> list[tuple[str, np.ndarray, str]]:
        """The log's questions, cut at a name, with the nodes that the graph has in its role."""
        graph, found = self.graph, defaultdict(list)
        for end, role in enumerate(graph.schema.end_types):
            found[role].append(graph.triples[graph.triples[:, 1] == end // 2, end % 2 * 2])
        nodes = {role: np.concatenate(parts) for role, parts in found.items()}
        return [
            (doc.text[: span.start_char], nodes[span.label_], doc.text[span.end_char :])
            for doc in self._detector.pipe(self.log)
            for span in doc.spans["relsurf"]
            if span.kb_id_ and span.label_ in nodes
        ]


def document(questions: list[str], words: int) -> str:
    return " ".join(islice((word for text in questions for word in text.split()), words))
