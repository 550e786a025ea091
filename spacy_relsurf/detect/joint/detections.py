"""Compiled: the decoder's rows as weights, mentions and evidence."""

from typing import Any

import cython

from ..protocols import Detection

if not cython.compiled:
    from ...names.c_types import Int, SpanRows, WeightRows, address
    from .tables import NAME, PLAIN, UNKNOWN


def detections(model: Any, decoded: Any) -> list[Detection]:
    """One for each question, from its best reading.

    Plain tuples stand in for Mention and Evidence, which take several times as long to make.
    """
    labels: list = model.labels
    roles: list = model.decoder.role_types
    span_labels: tuple = model.span_labels
    node_id = model.index.graph.node_id
    found: list = [tuple.__new__(Detection, ({}, [], [])) for _ in range(len(decoded.scores))]
    weights = cython.cast(WeightRows, address(decoded.weights))
    for weight in weights[: cython.cast(Int, len(decoded.weights))]:
        known: dict = found[cython.cast(Int, weight.question)][0]
        known[labels[cython.cast(Int, weight.label)]] = weight.weight
    spans = cython.cast(SpanRows, address(decoded.spans))
    count: Int = len(decoded.spans)
    for row in range(count - 1, -1, -1):
        span = spans + row
        if span.rank or span.kind == PLAIN:
            continue
        detection = cython.cast(tuple, found[span.question])
        known = detection[0]
        kb_id = node_id(span.node) if span.kind == NAME else ""
        if span.kind >= NAME:
            detection[1].append((span.first, span.stop, roles[span.role], kb_id))
        given: tuple = span_labels[span.kind in (NAME, UNKNOWN)][span.role]
        if given:
            shares = {label: known.get(label, 0.0) for label in given}
            detection[2].append((span.first, span.stop, shares, kb_id))
    return found
