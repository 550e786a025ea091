"""Which rows the graph view holds, and which rows their references lead to."""

import numpy as np

from ..records import BLANK, ROW, Dataset, Link

MAX_FACTS = 3_000_000
# Past that, the view has an even sample of facts, and one more for each name that it missed.
_SAMPLED_FACTS, _SAMPLED_NAMES = 500_000, 500_000


def choose_rows(
    dataset: Dataset, is_whole: bool
) -> tuple[dict[str, dict[str, np.ndarray]], list[str]]:
    """By table and column, the rows whose cells become facts; and a note if those are not all."""
    sizes = {name: len(next(iter(cells.values())).codes) for name, cells in dataset.cells.items()}
    counts = {name: sizes[name] * max(len(cells) - 1, 1) for name, cells in dataset.cells.items()}
    total = sum(counts.values())
    is_whole |= total <= MAX_FACTS
    rows = {}
    for name, cells in dataset.cells.items():
        is_small = counts[name] * len(counts) <= _SAMPLED_FACTS
        size = sizes[name] if is_whole or is_small else sizes[name] * _SAMPLED_FACTS // total + 1
        rows[name] = dict.fromkeys(cells, np.arange(size) * sizes[name] // max(size, 1))
    if is_whole:
        return rows, []
    texts = [(t.name, c.name) for t in dataset.tables for c in t.columns if c.kind == "text"]
    room, partial = _SAMPLED_NAMES, []
    for table, name in sorted(texts, key=lambda end: len(dataset.cells[end[0]][end[1]].texts)):
        column = dataset.cells[table][name]
        end = len(column.codes)
        first = np.full(len(column.texts) + 1, end)  # the row of each text, and of a blank
        np.minimum.at(first, column.codes, np.arange(end))
        first[column.codes[rows[table][name]]] = end
        missing = first[first < end]
        if len(missing) <= room:
            rows[table][name] = np.union1d(rows[table][name], missing)
            room -= len(missing)
        else:
            partial.append(name)
    names = f", and only some of the names in {', '.join(partial)}" if partial else ""
    return rows, [
        f"Answers come from every row. With over {MAX_FACTS:,} cells, the graph view, which "
        f"serves relation detection and RDF export, holds a sample of the rows{names}."
    ]


def target_rows(dataset: Dataset, link: Link) -> np.ndarray:
    """For each row, the one row that it refers to, or BLANK if there are none or several."""
    cells, (name,) = dataset.cells[link.table][link.columns[0]], link.target_columns
    if name == ROW:
        return cells.row_values().astype(np.int64)
    target = dataset.cells[link.target][name]
    is_text = dataset.table(link.target).column(name).kind == "text"
    own, other = (c.texts if is_text else c.values.tolist() for c in (cells, target))
    rows = np.full(len(target.texts) + 1, BLANK)
    rows[target.codes] = np.arange(len(target.codes))
    rows[np.append(target.counts() != 1, True)] = BLANK
    found = dict(zip(other, rows.tolist(), strict=False))
    return np.array([*(found.get(value, BLANK) for value in own), BLANK])[cells.codes]
