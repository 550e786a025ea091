"""What the planner knows of a catalog before any question: embeddings, traits and links."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import get_args

import numpy as np

from ..graph.records import Kind
from ..lang.encoder import WIDTH, Encoder
from ..lang.normalize import fold
from ..storage import State
from .catalog import Catalog, Item
from .cells import CellIndex
from .grammar import KINDS, TEXT
from .words import stem

TRAITS = (
    *("table", *get_args(Kind)),
    *("key", "label", "link", "self link", "linked to", "list"),
    *("unique", "whole", "has label", "alone"),
)
# How two items stand to each other.
TIES = (
    *("self", "sibling", "column of", "has column"),
    *("points to", "pointed to by", "points to table", "table pointed to by"),
    *("table links to", "table linked from", "two links apart", "same name"),
)
_SAMPLES, _SAMPLE_LENGTH = 5, 24
_SECONDS_A_YEAR = 365.2425 * 86400


@dataclass(eq=False)
class Profile:
    catalog: Catalog
    cells: CellIndex
    vectors: np.ndarray  # for each item, its name's embedding and that of some of its texts
    word_vectors: np.ndarray  # for each of `vocabulary`
    traits: np.ndarray
    ranges: np.ndarray  # the least and greatest value of a column, as years for dates

    @classmethod
    def build(cls, catalog: Catalog, encoder: Encoder) -> "Profile":
        items = catalog.items
        names = encoder.embed([" ".join(catalog.words(item)) for item in items])
        textual = [i for i, item in enumerate(items) if item.pointer == TEXT]
        samples = np.zeros_like(names)
        samples[textual] = encoder.embed([_sample(catalog, items[i]) for i in textual])
        return cls(
            catalog,
            CellIndex.build(catalog),
            np.hstack([names, samples]),
            encoder.embed(_vocabulary(catalog)),
            np.array([_traits(catalog, item) for item in items], np.float32),
            np.array([_range(catalog, item) for item in items]),
        )

    @cached_property
    def names(self) -> np.ndarray:
        return np.ascontiguousarray(self.vectors[:, :WIDTH])

    @cached_property
    def samples(self) -> np.ndarray:
        return np.ascontiguousarray(self.vectors[:, WIDTH:])

    @cached_property
    def name_words(self) -> tuple[np.ndarray, np.ndarray]:
        """The items' words end to end, as rows of `word_vectors`, and where each item's begin."""
        numbers = {word: n for n, word in enumerate(_vocabulary(self.catalog))}
        rows = [[numbers[word] for word in self.catalog.words(i)] for i in self.catalog.items]
        return np.concatenate(rows), np.cumsum([0, *map(len, rows[:-1])])

    @cached_property
    def stems(self) -> list[list[str]]:
        return [[stem(fold(w)) for w in self.catalog.words(item)] for item in self.catalog.items]

    @cached_property
    def by_word(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for position, stems in enumerate(self.stems):
            for word in set(stems):
                found[word].append(position)
        return dict(found)

    def overlapping(self, word: str) -> list[int]:
        """The items with a name word that holds this one, is cut from it or starts as it does."""
        if len(word) < 4:
            return []
        starts = (word[:length] for length in range(3, len(word)))
        items = [item for start in starts for item in self.by_word.get(start, ())]
        root = word[: max(5, len(word) - 3)]
        if root in self._joined:
            for other, holders in self.by_word.items():
                items += holders * (word in other or other.startswith(root))
        return items

    @cached_property
    def _joined(self) -> str:
        return " ".join(self.by_word)

    @cached_property
    def by_name(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for position, stems in enumerate(self.stems):
            run_together = stem(fold("".join(self.catalog.words(self.catalog.items[position]))))
            for name in {"".join(stems), run_together}:
                found[name].append(position)
        return dict(found)

    @cached_property
    def kinds(self) -> np.ndarray:
        return np.array([KINDS[item.pointer] for item in self.catalog.items])

    @cached_property
    def tables(self) -> np.ndarray:
        """For each item, the position of its table."""
        return np.array([self.catalog.tables[item.table.name] for item in self.catalog.items])

    @cached_property
    def places(self) -> np.ndarray:
        """For each item, how far it stands from its table, up to 3."""
        return np.minimum(np.arange(len(self.tables)) - self.tables, 3)

    def ties(self, chosen: np.ndarray) -> np.ndarray:
        """For each pair of the chosen items, which of TIES hold."""
        targets, linked, nearby, numbers, names = self._structure
        table, target = self.tables[chosen], targets[chosen]
        number, name = numbers[chosen], names[chosen]
        column_of = (table[:, None] == chosen) & (table != chosen)[:, None]
        points_to = target[:, None] == chosen
        points_to_table = np.where(target < 0, -1, self.tables[target])[:, None] == chosen
        links_to = linked[number[:, None], number]
        return np.stack(
            [
                *(chosen[:, None] == chosen, table[:, None] == table, column_of, column_of.T),
                *(points_to, points_to.T, points_to_table, points_to_table.T),
                *(links_to, links_to.T, nearby[number[:, None], number], name[:, None] == name),
            ],
            axis=-1,
        )

    @cached_property
    def _structure(self) -> tuple[np.ndarray, ...]:
        catalog = self.catalog
        targets = np.full(len(catalog.items), -1)
        numbers = np.unique(self.tables, return_inverse=True)[1]
        linked = np.zeros((len(catalog.tables),) * 2, np.float32)
        for position, item in enumerate(catalog.items):
            if (link := catalog.link(item)) and link.target in catalog.tables:
                table = catalog.tables[link.target]
                targets[position] = catalog.columns.get(
                    (link.target, link.target_columns[0]), table
                )
                linked[numbers[position], numbers[table]] = 1
        either = linked + linked.T
        nearby = (either @ either > 0) & ~np.eye(len(linked), dtype=bool)
        names = np.unique(["".join(stems) for stems in self.stems], return_inverse=True)[1]
        return targets, linked > 0, nearby, numbers, names

    def to_state(self) -> State:
        arrays = [self.vectors, self.word_vectors, self.traits, self.ranges]
        return {"cells": self.cells.to_state(), "arrays": arrays}

    @classmethod
    def from_state(cls, state: State, catalog: Catalog) -> "Profile":
        return cls(catalog, CellIndex.from_state(state["cells"], catalog), *state["arrays"])


def _vocabulary(catalog: Catalog) -> list[str]:
    return sorted({word for item in catalog.items for word in catalog.words(item)})


def _sample(catalog: Catalog, item: Item) -> str:
    cells = catalog.cells(item)
    commonest = np.argsort(-cells.counts(), kind="stable")[:_SAMPLES].tolist()
    return ", ".join(cells.texts[code][:_SAMPLE_LENGTH] for code in commonest)


def _traits(catalog: Catalog, item: Item) -> list[bool]:
    held = {
        item.column.kind if item.column else "table": True,
        "has label": bool(item.table.label),
        "alone": len(catalog.tables) == 1,
    }
    if item.column:
        cells, link = catalog.cells(item), catalog.link(item)
        target = link.target if link and link.target in catalog.tables else None
        values = cells.values[np.isfinite(cells.values)]
        held |= {
            "key": item.is_key,
            "label": item.is_label,
            "link": bool(target),
            "self link": target == item.table.name,
            "linked to": item.home in catalog.linked_to,
            "list": bool(item.listed_in),
            "unique": len(cells.texts) > 0.9 * int(cells.counts().sum()),
            "whole": bool(len(values)) and not (values % 1).any(),
        }
    return [held.get(trait, False) for trait in TRAITS]


def _range(catalog: Catalog, item: Item) -> tuple[float, float]:
    values = catalog.cells(item).values if item.column else np.zeros(0)
    values = values[np.isfinite(values)]
    if not item.column or not len(values):
        return np.inf, -np.inf
    if item.column.kind == "date":
        values = np.floor(1970 + values / _SECONDS_A_YEAR)
    return values.min(), values.max()
