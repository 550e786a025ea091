"""One reading of a question, as the planner and explanations need it."""

from dataclasses import dataclass
from itertools import takewhile
from typing import Literal

import numpy as np

from ...graph.schema import OBJECT
from ...lang.normalize import without_bracket
from ...names.aliases import Form
from ...names.index import NameIndex
from ...names.quantities import Quantity
from .decoder import value_gain
from .kernel import GAIN_UNIT
from .model import Model
from .tables import CUE, NAME, PLAIN, TYPE, UNKNOWN, VALUE

PartKind = Literal["cue", "type", "name", "unknown", "value", "plain"]
_KINDS: dict[int, PartKind] = {
    CUE: "cue",
    TYPE: "type",
    NAME: "name",
    UNKNOWN: "unknown",
    VALUE: "value",
    PLAIN: "plain",
}


@dataclass(frozen=True)
class Part:
    """Some tokens and what they were read as. Function words make no part."""

    start: int
    end: int
    text: str
    kind: PartKind
    relation: int | None = None  # the one it asks for, or stands as the object of
    type: str = ""  # its root type
    role: str = ""
    labels: tuple[str, ...] = ()
    weight: float = 0.0  # log-odds against reading it as plain words
    source: str = ""
    nodes: tuple[int, ...] = ()  # those that a name fits, likeliest first
    inexact: bool = False  # misspelt or misheard
    partial: bool = False  # only part of the name was said
    marked: bool = False  # a verb, or a type word that asks for things of its type
    quantity: Quantity | None = None
    # Of a cue, where documents or synonyms show it: whether it runs as "A taught B" does.
    subject_acts: bool | None = None


@dataclass(frozen=True)
class Reading:
    tokens: list[str]
    parts: list[Part]
    score: float  # log-odds against reading every word as a plain one


def read(model: Model, tokens: list[str], spans: list[list[int]], score: float) -> Reading:
    return Reading(tokens, [_part(model, tokens, *span[2:]) for span in reversed(spans)], score)


def _part(model: Model, tokens: list[str], start: int, end: int, kind: int, *rest: int) -> Part:
    role_number, node, source, edits, gain = rest
    text = " ".join(tokens[start:end])
    if kind == PLAIN:
        return Part(start, end, text, "plain")
    schema, role = model.index.graph.schema, model.decoder.tables.roles[role_number]
    relation = int(role["relation"]) if role["relation"] >= 0 else None
    details: dict = {"source": "names" if kind in (NAME, UNKNOWN) else "other"}
    if kind == NAME:
        signs = _signs("".join(tokens[end - 1 : end] + list(takewhile(_signs, tokens[end:]))))
        nodes, form = _nodes(model.index, source, node, relation, signs)
        details |= {"nodes": nodes, "partial": form >= Form.SHORT}
    elif kind == VALUE:
        value_kind = schema.value_kind(role_number) or ""
        quantities = model.decoder.quantities(tokens, model.index.spelling.words(tokens))
        fitting = [q for q in quantities if q.start == start and value_gain(q, value_kind)]
        details = {"source": "values", "quantity": fitting[0]}
    elif kind != UNKNOWN and source >= 0:
        entry = model.entries[source]
        details = {"source": entry.source, "marked": entry.kind in ("verb", "sought", "who")}
        details["subject_acts"] = entry.subject_acts
    return Part(
        start,
        end,
        text,
        _KINDS[kind],
        relation,
        schema.root_types[role["root"]],
        model.decoder.role_types[role_number],
        model.span_labels[kind in (NAME, UNKNOWN)][role_number],
        gain / GAIN_UNIT,
        inexact=edits > 0,
        **details,
    )


def _nodes(
    index: NameIndex, key: int, chosen: int, relation: int | None, signs: str
) -> tuple[tuple[int, ...], int]:
    """The chosen node and its namesakes: those of its type that the words fit just as well."""
    graph, entries = index.graph, index.entries_of(key)
    form = int(entries["form"][entries["node"] == chosen][0])
    nodes = entries["node"][entries["form"] == form]
    nodes = nodes[graph.node_types[nodes] == graph.node_types[chosen]]
    if len(nodes) == 1:
        return (chosen,), form
    offsets, ends, counts = graph.end_counts
    widths = offsets[nodes + 1] - offsets[nodes]
    cells = np.arange(widths.sum()) + np.repeat(offsets[nodes] - widths.cumsum() + widths, widths)
    in_role = True if relation is None else ends[cells] == 2 * relation + OBJECT
    degrees = np.bincount(
        np.repeat(np.arange(len(nodes)), widths), counts[cells] * in_role, len(nodes)
    )
    order = np.argsort(-degrees, kind="stable")
    ranked = nodes[order][(degrees[order] > 0) | (degrees.max() == 0)].tolist()
    ranked = [n for n in ranked if _signs(without_bracket(graph.names[n])) == signs] or ranked
    return tuple(sorted(ranked, key=lambda node: node != chosen)), form


def _signs(text: str) -> str:
    """Keys drop signs, but "C++" is not "C"."""
    return text[len(text.rstrip("+#")) :]
