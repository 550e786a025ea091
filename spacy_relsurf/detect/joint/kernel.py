"""Compiled: decode a batch of questions into flat arrays of spans and label weights."""

import cython
import numpy as np

if not cython.compiled:
    from ...names.c_types import (
        INFINITY,
        Extra,
        Floats,
        Int,
        Lattice,
        Memory,
        Output,
        Outputs,
        SpanRows,
        Tables,
        Void,
        WeightRows,
        address,
        exp,
    )
    from .beam import search
    from .detections import detections as detections
    from .lattice import add_extra, add_phrases, read_words
    from .links import favour_linked_names
    from .mentions import add_names
    from .tables import FILLER, NAME, PLAIN, UNKNOWN
    from .tokens import Speller as Speller

_MAX_LABELS = cython.declare(Int, 16)
_LEAST_WEIGHT = cython.declare(cython.double, 0.05)

# The columns of a row of spans.
QUESTION, RANK, FIRST, STOP, KIND, ROLE, NODE, SOURCE, EDITS, GAIN = range(10)
GAIN_UNIT = 100
_GAIN_UNIT = cython.declare(Int, GAIN_UNIT)


@cython.cclass
class Kernel(Memory):
    def decode(self, questions: list, readings: Int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The best readings' spans; rows of (question, label, weight, share); their scores."""
        count: Int = len(questions)
        size: Int = 0
        for text, _ in questions:
            size += len(text)
        letters, sounds = bytearray(size), bytearray(size)
        # A word takes two bytes at least.
        spans = np.empty((size // 2 * readings, GAIN + 1), np.int64)
        weights, scores = np.empty((count * _MAX_LABELS, 4)), np.empty((count, readings))
        tables, lattice = cython.address(self.tables), cython.address(self.lattice)
        output = Output(
            spans=cython.cast(SpanRows, address(spans)),
            weights=cython.cast(WeightRows, address(weights)),
            scores=cython.cast(Floats, address(scores)),
            span_count=0,
            weight_count=0,
        )
        # No Python code runs in this loop, so no other thread can use the lattice meanwhile.
        lattice.letters, lattice.sounds = letters, sounds
        for question in range(count):
            text, extras = questions[question]
            read_words(tables, lattice, text, len(text))
            add_phrases(tables, lattice)
            for first, stop, kind, role, gain in extras:
                add_extra(tables, lattice, Extra(first, stop, kind, role, gain))
            add_names(tables, lattice)
            favour_linked_names(tables, lattice)
            _write_best(tables, lattice, question, readings, cython.address(output))
        return spans[: output.span_count], weights[: output.weight_count], scores


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _write_best(
    tables: Tables, lattice: Lattice, question: Int, readings: Int, output: Outputs
) -> Void:
    paths, first = lattice.paths, search(tables, lattice)
    stop, plain = (
        first + lattice.counts[lattice.word_count],
        lattice.words[lattice.word_count].before,
    )
    for rank in range(readings):
        best = first
        for path in range(first, stop):
            best = path if paths[path].score > paths[best].score else best
        if rank == 0:
            _tally_labels(tables, lattice, first, stop, best)
            trust, rows = _trust(tables, lattice, best), output.weights + output.weight_count
            output.weight_count += _write_weights(tables, lattice, trust, question, rows)
        output.scores[question * readings + rank] = paths[best].score - plain
        if paths[best].score > -INFINITY:
            _write_spans(lattice, best, question, rank, output)
        paths[best].score = -INFINITY


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _tally_labels(tables: Tables, lattice: Lattice, first: Int, stop: Int, best: Int) -> Void:
    paths, tallies, total = lattice.paths, lattice.tallies, 0.0
    for label in range(tables.label_count):
        tallies[label].share, tallies[label].last_path, tallies[label].is_chosen = 0.0, -1, False
    for path in range(first, stop):
        mass = exp((paths[path].score - paths[best].score) / tables.costs.temperature)
        total, at = total + mass, path
        while paths[at].edge >= 0:
            edge, at = lattice.edges + paths[at].edge, paths[at].back
            if edge.kind in (PLAIN, FILLER):
                continue
            role = tables.roles + edge.role
            for i in range(2 if edge.kind in (NAME, UNKNOWN) else 1):
                label = role.name_label if i else role.label
                if label >= 0 and tallies[label].last_path != path:
                    tallies[label].share += mass
                    tallies[label].last_path = path
                    tallies[label].is_chosen |= path == best
    for label in range(tables.graph_labels):
        tallies[label].share /= total
    # Labels that only labelled examples know are in no reading.
    for label in range(tables.graph_labels, tables.label_count):
        tallies[label].share = 1 / (1 + exp(-lattice.bias[label]))
        tallies[label].is_chosen = tallies[label].share >= 0.5


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _trust(tables: Tables, lattice: Lattice, at: Int) -> float:
    """The chance that the right reading is among those searched. Loose ends lower it."""
    paths, trust = lattice.paths, tables.costs.trust
    while paths[at].edge >= 0:
        edge, at = lattice.edges + paths[at].edge, paths[at].back
        trust *= tables.costs.loose_end if edge.kind in (PLAIN, UNKNOWN) else 1.0
    return trust


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _write_weights(
    tables: Tables, lattice: Lattice, trust: float, question: Int, rows: WeightRows
) -> Int:
    """Those of the chosen reading first. Returns how many."""
    count = 0
    for others in range(2):
        for label in range(tables.label_count):
            share, is_chosen = lattice.tallies[label].share, lattice.tallies[label].is_chosen
            if (
                is_chosen != others
                and (is_chosen or share >= _LEAST_WEIGHT)
                and count < _MAX_LABELS
            ):
                row, count = rows + count, count + 1
                # The chosen reading's labels are exactly those of weight 0.5 or more.
                weight = max(share * trust, 0.5) if is_chosen else min(share * trust, 0.49)
                row.question, row.label, row.weight, row.share = question, label, weight, share
    return count


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _write_spans(lattice: Lattice, at: Int, question: Int, rank: Int, output: Outputs) -> Void:
    """Last span first. Fillers are left out."""
    paths = lattice.paths
    while paths[at].edge >= 0:
        edge, at = lattice.edges + paths[at].edge, paths[at].back
        if edge.kind != FILLER:
            row = output.spans + output.span_count
            output.span_count += 1
            row.question, row.rank, row.first, row.stop = question, rank, edge.first, edge.stop
            row.kind, row.role, row.node = edge.kind, edge.role, edge.node
            row.source, row.edits = edge.source, edge.edits
            row.gain = cython.cast(Int, edge.gain * _GAIN_UNIT)
