"""A response as plain data: its query, what each word gave, and the labels of its plan."""

from typing import Any

from .answering import Response
from .detect.joint.reading import Part
from .detect.protocols import Detection, Evidence, Mention
from .graph.model import Graph
from .graph.schema import name_label

_CHOSEN, _PASSED_OVER = 0.5, 0.49
_MOST_NAMES = 5


def query_data(response: Response, graph: Graph) -> dict[str, Any] | None:
    if response.query is None:
        return None
    return {
        "plan": response.query.plan.to_json(graph),
        "sparql": response.query.sparql,
        "truncated": bool(response.result and response.result.truncated),
        "alternatives": [
            {
                "description": describe(other, graph),
                "plan": other.query.plan.to_json(graph),
                "sparql": other.query.sparql,
                "answers": other.answers,
            }
            for other in response.alternatives
            if other.query
        ],
    }


def describe(response: Response, graph: Graph) -> str:
    """What tells one reading from another: its relations and names."""
    assert response.planned
    labels = sorted(graph.schema.relations[r].label for r in response.planned.relations())
    names = [graph.names[nodes[0]] for _, _, _, nodes in _names(response)]
    return ", ".join([*labels, *names])


def explanation(response: Response, graph: Graph) -> list[dict[str, Any]]:
    """For each span that is more than a function word: what it was read as, and on what grounds."""
    chosen = {part.start: nodes for part, _, _, nodes in _names(response)}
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


def planned_detection(response: Response, weights: dict[str, float]) -> Detection:
    """The labels and mentions of the plan that was run, so that they never disagree with it.

    They are the reading's own, unless the schema or the facts ruled that reading out.
    """
    assert response.planned
    graph = response.planned.domain.graph
    schema, mentions, given = graph.schema, [], {}
    for part, role, labels, nodes in _names(response):
        mentions.append(Mention(part.start, part.end, role, graph.node_id(nodes[0])))
        given[part.start] = labels
    relations = {schema.relations[r].label for r in response.planned.relations()}
    chosen = relations.union(*given.values())
    weights = dict.fromkeys(sorted(chosen), _CHOSEN) | weights
    for label in weights.keys() & schema.labels:
        bound, limit = (max, _CHOSEN) if label in chosen else (min, _PASSED_OVER)
        weights[label] = bound(weights[label], limit)
    ids = {mention.start: mention.kb_id for mention in mentions}
    evidence = []
    for part in response.reading.parts:
        labels = given.get(part.start) or [label for label in part.labels if label in chosen]
        if labels:
            part_weights = {label: weights[label] for label in labels}
            evidence.append(Evidence(part.start, part.end, part_weights, ids.get(part.start, "")))
            if part.kind == "value":
                mentions.append(Mention(part.start, part.end, part.role, ""))
    return Detection(weights, sorted(mentions), evidence)


def _names(response: Response) -> list[tuple[Part, str, list[str], tuple[int, ...]]]:
    """Each name with its role, labels and nodes in the plan."""
    if response.planned is None:
        return []
    draft, schema = response.planned.draft, response.planned.domain.schema
    places = {}
    for number, variable in enumerate(draft.sketch.variables):
        leading = [edge.relation for edge in draft.sketch.edges if edge.object == number]
        for part in variable.fixed.parts if variable.fixed else []:
            places[part.start] = (leading, response.choice.get(number))
    found = []
    for part in response.reading.parts:
        if part.kind != "name":
            continue
        leading, nodes = places.get(part.start, ([], None))
        role, labels = part.role, list(part.labels)
        if leading and part.relation not in leading:
            relation = schema.relations[leading[0]]
            role, labels = relation.object_type, [relation.label, name_label(relation.object_type)]
        elif not leading and part.relation is not None:
            role, labels = part.type, [name_label(part.type)]
        found.append((part, role, labels, nodes or part.nodes))
    return found
