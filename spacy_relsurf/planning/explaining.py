"""A response as plain data: its query, what each word gave, and the labels of its plan."""

from collections.abc import Callable
from typing import Any

from ..detect.protocols import Detection, Evidence, Mention
from ..graph.model import Graph
from ..query.algebra import Plan
from ..query.json_plans import plan_to_json
from .answerer import Response
from .candidates import Candidate

_CHOSEN, _PASSED_OVER = 0.5, 0.49
_MOST_NAMES = 5


def query_data(
    response: Response, describe: Callable[[Plan], str], sparql: Callable[[Plan], str | None]
) -> dict[str, Any] | None:
    def written(candidate: Candidate) -> dict[str, Any]:
        return {
            "plan": plan_to_json(candidate.plan),
            "sql": candidate.result.sql,
            "parameters": candidate.result.parameters,
            "sparql": sparql(candidate.plan),
        }

    chosen = response.chosen
    if not (chosen or response.alternatives):
        return None
    return {
        **(written(chosen) if chosen else dict.fromkeys(("plan", "sql", "parameters", "sparql"))),
        "truncated": bool(chosen and chosen.result.truncated),
        "formats": [vars(form) for form in chosen.result.formats] if chosen else [],
        "alternatives": [
            {"description": describe(other.plan), **written(other), "answers": other.answers}
            for other in response.alternatives
        ],
    }


def explanation(response: Response, graph: Graph) -> list[dict[str, Any]]:
    """For each span that is more than a function word: what it was read as, and on what grounds."""
    names = response.chosen.names if response.chosen else ()
    chosen = {name.part.start: name.nodes for name in names}
    return [
        {
            "text": part.text,
            "start": part.start,
            "end": part.end,
            "kind": part.kind,
            "labels": list(part.labels),
            "type": part.type,
            "source": part.source,
            "weight": part.weight,
            "names": [graph.names[n] for n in chosen.get(part.start, part.nodes)[:_MOST_NAMES]],
            "inexact": part.inexact,
        }
        for part in response.reading.parts
    ]


def planned_detection(candidate: Candidate, graph: Graph, weights: dict[str, float]) -> Detection:
    """The labels and mentions of the plan that was run, so that they never disagree with it.

    They are the reading's own, unless the schema or the facts ruled that reading out.
    """
    schema, mentions, given = graph.schema, [], {}
    for part, role, labels, nodes in candidate.names:
        mentions.append(Mention(part.start, part.end, role, graph.node_id(nodes[0])))
        given[part.start] = labels
    chosen = candidate.relations.union(*given.values())
    weights = dict.fromkeys(sorted(chosen), _CHOSEN) | weights
    for label in weights.keys() & schema.labels:
        bound, limit = (max, _CHOSEN) if label in chosen else (min, _PASSED_OVER)
        weights[label] = bound(weights[label], limit)
    ids = {mention.start: mention.kb_id for mention in mentions}
    evidence = []
    for part in candidate.reading.parts:
        labels = given.get(part.start) or [label for label in part.labels if label in chosen]
        if labels:
            part_weights = {label: weights[label] for label in labels}
            evidence.append(Evidence(part.start, part.end, part_weights, ids.get(part.start, "")))
            if part.kind == "value":
                mentions.append(Mention(part.start, part.end, part.role, ""))
    return Detection(weights, sorted(mentions), evidence)
