"""From a query's solutions to answers, named and ordered."""

import unicodedata
from bisect import bisect_left
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyoxigraph as ox

from ..graph.model import Graph
from .old_sparql import Column, Query
from .plan import Step
from .statistics import Statistics
from .terms import Terms, number_text

Solutions = bool | list[ox.QuerySolution]


class Answer(NamedTuple):
    """`text` is a name or value as the graph writes it; for `describe`, a whole fact.

    `node` is None for a count, sum, mean or yes/no, and for what an endpoint holds but the graph
    lacks. `step` is the step of `Plan.through`, or of the described fact, that led here.
    """

    text: str
    node: int | None = None
    step: Step | None = None


@dataclass(frozen=True)
class Result:
    """Distinct answers, best first: by step, the asked order, supporting paths, degree and name.

    A count, sum, mean or yes/no is in `value`, and is the one answer too ("yes" or "no"); a sum or
    mean of nothing has neither. `truncated` says that there were more rows than the limit. A cut
    keeps the first by the asked order or by support, and otherwise those that the store met first.
    """

    query: Query
    answers: tuple[Answer, ...]
    value: bool | int | float | None = None
    truncated: bool = False

    @property
    def texts(self) -> list[str]:
        return [answer.text for answer in self.answers]


def read_result(query: Query, solutions: Solutions, statistics: Statistics) -> Result:
    if isinstance(solutions, bool):
        return Result(query, (Answer("yes" if solutions else "no"),), solutions)
    if query.plan.ask == "count":
        count = int(solutions[0][0].value) if solutions else 0
        return Result(query, (Answer(str(count)),), count)
    if query.plan.ask in ("sum", "mean"):
        if not solutions or solutions[0][0] is None or int(solutions[0][1].value) == 0:
            return Result(query, ())
        total = float(solutions[0][0].value)
        text = _amount(total, query.plan.through[0], statistics.terms)
        return Result(query, (Answer(text),), total)
    rows = solutions[: query.limit]
    places = [0] * len(rows)
    if query.key:
        seen: dict[object, int] = {}
        places = [seen.setdefault(row[query.key], len(seen)) for row in rows]
    elif query.support:
        places = [-int(row[query.support].value) for row in rows]
    answers: dict[object, Answer] = {}
    for column in query.columns:
        for _, _, _, identity, answer in sorted(
            _read_column(query, column, rows, places, statistics)
        ):
            answers.setdefault(identity, answer)
    return Result(query, tuple(answers.values()), truncated=len(solutions) > query.limit)


def _read_column(
    query: Query,
    column: Column,
    rows: list[ox.QuerySolution],
    places: list[int],
    statistics: Statistics,
) -> list[tuple[int, int, str, tuple[int, str], Answer]]:
    """A column's answers, each after what it sorts by and what tells it from the others."""
    terms, graph, step = statistics.terms, statistics.graph, column.step
    found = [
        (term, row, place)
        for row, place in zip(rows, places, strict=True)
        if (term := row[column.name]) is not None
    ]
    if not found:
        return []
    matches = terms.find(column.type, [term for term, _, _ in found])
    describes = query.plan.ask == "describe"
    owners: list[list[int]] = [[]] * len(found)
    if query.owner and step and (describes or any(len(nodes) > 1 for nodes in matches)):
        owners = terms.find(terms.end_types[step.near], [row[query.owner] for _, row, _ in found])
    shown_step = step if query.plan.through or describes else None
    entries = []
    for (term, row, place), nodes, owner in zip(found, matches, owners, strict=True):
        node = nodes[0] if nodes else None
        if len(nodes) > 1 and owner and step:
            node = next((n for n in nodes if _holds(graph, owner[0], step.relation, n)), node)
        text = term.value if node is None else graph.names[node]
        identity = (nodes[0], "") if nodes else (-1, text)
        if describes and step and query.owner:
            name = graph.names[owner[0]] if owner else row[query.owner].value
            subject, object_ = (text, name) if step.inverse else (name, text)
            text = f"{subject}, {graph.schema.relations[step.relation].name}: {object_}"
            identity = (-1, text)
        degree = 0 if node is None else statistics.degrees.item(node)
        entries.append((place, -degree, text, identity, Answer(text, node, shown_step)))
    return entries


def _holds(graph: Graph, subject: int, relation: int, object_: int) -> bool:
    triple = [subject, relation, object_]
    position = bisect_left(graph.triples, triple, key=np.ndarray.tolist)
    return graph.triples[position : position + 1].tolist() == [triple]


def _amount(value: float, step: Step, terms: Terms) -> str:
    """A computed value, with the unit that its relation's values have."""
    graph, type_name = terms.graph, terms.end_types[step.far]
    text = number_text(round(value, 2) if abs(value) >= 100 else float(f"{value:.5g}"))
    if terms.kinds[type_name] == "duration":
        return f"{text} min"
    if terms.kinds[type_name] == "money":
        of_type = graph.node_types == graph.schema.end_roots[step.far]
        example = graph.names[int(np.argmax(of_type & np.isfinite(graph.values)))]
        return "".join(c for c in example if unicodedata.category(c) == "Sc") + text
    return text
