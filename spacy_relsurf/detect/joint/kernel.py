"""Compiled: decode a batch of questions into flat arrays of spans and label weights."""

from typing import Any

import numpy as np

from ...names.compiling import compiled
from ...names.inexact import MAX_LETTERS
from .beam import BEAM_SIZE, PATH, search
from .lattice import add_extra, add_phrases, read_words
from .links import favour_linked_names
from .mentions import add_names
from .tables import (
    EDGE,
    FILLER,
    MAX_WORDS,
    N_WORDS,
    NAME,
    PLAIN,
    UNKNOWN,
    WORD,
    Lattice,
    Tables,
)

_MAX_EDGES = 4096
_MAX_LABELS = 16
_LEAST_WEIGHT = 0.05

# The columns of a row of spans.
QUESTION, RANK, FIRST, STOP, KIND, ROLE, NODE, SOURCE, EDITS, GAIN = range(10)
GAIN_UNIT = 100


def decode(
    tables: Tables, text: bytes, extras: np.ndarray, *, questions: int, tokens: int, readings: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Spans of the best readings; rows of (question, label, weight, share); readings' scores."""
    roles, labels = len(tables.roles), len(tables.label_bias)
    lattice = Lattice(
        letters=np.empty(len(text), np.uint8),
        words=np.empty(MAX_WORDS + 1, WORD),
        edges=np.empty(_MAX_EDGES, EDGE),
        sizes=np.empty(3, np.int64),
        bits=np.empty(roles, np.uint64),
        cued=np.empty(roles, np.int64),
        bias=np.empty(labels),
        scratch=np.empty((3, max(MAX_LETTERS, MAX_WORDS) + 1), np.int64),
    )
    spans = np.empty((tokens * readings, GAIN + 1), np.int64)
    weights = np.empty((questions * _MAX_LABELS, 4))
    scores = np.empty((questions, readings))
    span_count, weight_count = _decode(
        tables,
        lattice,
        np.empty((MAX_WORDS + 1) * BEAM_SIZE, PATH),
        np.empty(MAX_WORDS + 1, np.int64),
        np.empty((3, labels)),
        np.frombuffer(text, np.uint8),
        extras,
        spans,
        weights,
        scores,
    )
    return spans[:span_count], weights[:weight_count], scores


@compiled
def _decode(
    tables: Tables,
    lattice: Lattice,
    paths: np.ndarray,
    counts: np.ndarray,
    tally: np.ndarray,
    text: np.ndarray,
    extras: np.ndarray,
    spans: np.ndarray,
    weights: np.ndarray,
    scores: np.ndarray,
) -> tuple[int, int]:
    at = extra = span_count = weight_count = np.int64(0)
    for question in range(len(scores)):
        at = read_words(tables, lattice, text, at)
        add_phrases(tables, lattice)
        while extra < len(extras) and extras[extra].question == question:
            add_extra(tables, lattice, extras, extra)
            extra += 1
        add_names(tables, lattice)
        favour_linked_names(tables, lattice)
        first = search(tables, lattice, paths, counts)
        stop = first + counts[lattice.sizes[N_WORDS]]
        for rank in range(scores.shape[1]):
            best = first
            for path in range(first, stop):
                best = path if paths[path].score > paths[best].score else best
            if rank == 0:
                _tally_labels(tables, lattice, paths, first, stop, best, tally)
                trust = _trust(tables, lattice, paths, best)
                weight_count = _write_weights(tally, trust, question, weights, weight_count)
            plain = lattice.words[lattice.sizes[N_WORDS]].before
            scores[question, rank] = paths[best].score - plain
            if paths[best].score > -np.inf:
                span_count = _write_spans(lattice, paths, best, question, rank, spans, span_count)
            paths[best].score = -np.inf
    return int(span_count), int(weight_count)


@compiled
def _tally_labels(
    tables: Tables,
    lattice: Lattice,
    paths: np.ndarray,
    first: int,
    stop: int,
    best: int,
    tally: np.ndarray,
) -> None:
    """By label: its share of the readings' probability, its last path, whether it is chosen."""
    shares, last_path, chosen = tally[0], tally[1], tally[2]
    for label in range(len(shares)):
        shares[label], last_path[label], chosen[label] = 0.0, -1.0, 0.0
    total = 0.0
    for path in range(first, stop):
        mass = np.exp((paths[path].score - paths[best].score) / tables.costs.temperature)
        total, at = total + mass, path
        while paths[at].edge >= 0:
            edge, at = lattice.edges[paths[at].edge], paths[at].back
            if edge.kind in (PLAIN, FILLER):
                continue
            role = tables.roles[edge.role]
            name_label: Any = role.name_label if edge.kind in (NAME, UNKNOWN) else np.int32(-1)
            for label in (role.label, name_label):
                if label >= 0 and last_path[label] != path:
                    shares[label], last_path[label] = shares[label] + mass, path
                    chosen[label] += path == best
    for label in range(len(shares)):
        shares[label] /= total
    # Labels that only labelled examples know are in no reading.
    for label in range(tables.graph_labels, len(shares)):
        shares[label] = 1 / (1 + np.exp(-lattice.bias[label]))
        chosen[label] = shares[label] >= 0.5


@compiled
def _trust(tables: Tables, lattice: Lattice, paths: np.ndarray, at: int) -> float:
    """The chance that the right reading is among those searched. Loose ends lower it."""
    trust = tables.costs.trust
    while paths[at].edge >= 0:
        edge, at = lattice.edges[paths[at].edge], paths[at].back
        trust *= tables.costs.loose_end if edge.kind in (PLAIN, UNKNOWN) else 1.0
    return trust


@compiled
def _write_weights(
    tally: np.ndarray, trust: float, question: int, weights: np.ndarray, count: int
) -> int:
    limit = count + _MAX_LABELS
    for chosen in (1.0, 0.0):
        for label in range(tally.shape[1]):
            share = tally[0, label]
            if tally[2, label] == chosen and (chosen or share >= _LEAST_WEIGHT) and count < limit:
                row, count = weights[count], count + 1
                # The chosen reading's labels are exactly those of weight 0.5 or more.
                weight = max(share * trust, 0.5) if chosen else min(share * trust, 0.49)
                row[0], row[1], row[2], row[3] = question, label, weight, share
    return count


@compiled
def _write_spans(
    lattice: Lattice,
    paths: np.ndarray,
    at: int,
    question: int,
    rank: int,
    spans: np.ndarray,
    count: int,
) -> int:
    """Last span first. Fillers are left out."""
    while paths[at].edge >= 0:
        edge, at = lattice.edges[paths[at].edge], paths[at].back
        if edge.kind != FILLER:
            row, count = spans[count], count + 1
            row[QUESTION], row[RANK], row[FIRST], row[STOP] = question, rank, edge.first, edge.stop
            row[KIND], row[ROLE], row[NODE] = edge.kind, edge.role, edge.node
            row[SOURCE], row[EDITS], row[GAIN] = edge.source, edge.edits, edge.gain * GAIN_UNIT
    return count
