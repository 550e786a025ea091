"""Compiled: the decoder's rows as weights, mentions and evidence."""

from typing import Any

import cython
import numpy as np

from ..protocols import Detection

if not cython.compiled:
    from ...names.c_types import Bool, Int, Ints, Letters, SpanRows, Texts, WeightRows, address
    from .tables import NAME, PLAIN, UNKNOWN


def detections(model: Any, decoded: Any) -> list[Detection]:
    """One for each question, from its best reading.

    Plain tuples stand in for Mention and Evidence, which take several times as long to make.
    """
    labels: list = model.labels
    roles: list = model.decoder.role_types
    span_labels: tuple = model.span_labels
    graph = model.index.graph
    ids, names = _texts_of(graph.ids), _texts_of(graph.names)
    has_ids: Bool = len(graph.ids.data) > 0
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
        kb_id = ""
        if span.kind == NAME:  # as `Graph.node_id`
            kb_id = (_text(ids, span.node) if has_ids else "") or _text(names, span.node)
        if span.kind >= NAME:
            detection[1].append((span.first, span.stop, roles[span.role], kb_id))
        given: tuple = span_labels[span.kind in (NAME, UNKNOWN)][span.role]
        if given:
            shares = {label: known.get(label, 0.0) for label in given}
            detection[2].append((span.first, span.stop, shares, kb_id))
    return found


@cython.cfunc
def _texts_of(strings: Any) -> Texts:
    assert strings.offsets.dtype == np.int64
    data, offsets = address(strings.data), address(strings.offsets)
    return Texts(data=cython.cast(Letters, data), offsets=cython.cast(Ints, offsets))


@cython.cfunc
def _text(texts: Texts, position: Int) -> str:
    return texts.data[texts.offsets[position] : texts.offsets[position + 1]].decode("utf-8")
