"""Examples, thinned at random and padded into batches."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from spacy_relsurf.planning.features import CLUES
from spacy_relsurf.planning.grammar import KEYWORDS, KINDS, SYMBOLS, TABLE, WORD
from spacy_relsurf.planning.profile import TRAITS

from .examples import NEEDED, Example

IGNORED = -100
_BATCH, _POOL = 20, 8000
# Each new shape has its matrix kernels compiled, so sizes are rounded up to a multiple of this.
_GRAIN = 4
# Most examples see a cut catalog, which is quicker and varies the distractors.
_CUTS, _CUT_SHARES = (16, 24, 36, 64), (0.4, 0.35, 0.17, 0.08)
_MISSING_SHARE, _UNKNOWN_SHARE = 0.04, 0.1
_UNSURE_TRAITS = [TRAITS.index(name) for name in ("key", "label", "unique", "has label")]
_NAMED, _IN_CELL = CLUES.index("longest name"), CLUES.index("word of cell")


class View(NamedTuple):
    example: Example
    kept: np.ndarray  # positions in the example's items
    steps: np.ndarray


class Batch(NamedTuple):
    inputs: list[Tensor]
    actions: Tensor  # positions in the network's scores
    symbols: Tensor
    kinds: Tensor  # of each score; padding has one more kind, which nothing allows
    usage: Tensor


def whole(example: Example) -> View:
    return View(example, np.arange(len(example.items)), example.steps)


def stream(
    sources: Mapping[str, Sequence[Example]], shares: Mapping[str, float], rng: np.random.Generator
) -> Iterator[Batch]:
    """Endless batches of like size, which draw on each source by its share."""
    cycles = {name: _shuffled(sources[name], rng) for name in shares}
    total = sum(shares.values())
    while True:
        views = [
            _thinned(next(cycles[name]), rng)
            for name, share in shares.items()
            for _ in range(round(_POOL * share / total))
        ]
        views.sort(key=_shape)
        for start in rng.permutation(range(0, len(views) - _BATCH + 1, _BATCH)):
            yield collate(views[start : start + _BATCH], rng)


def _shape(view: View) -> tuple[int, ...]:
    sizes = len(view.kept), len(view.example.turns), len(view.steps)
    return tuple(-(-size // _GRAIN) * _GRAIN for size in sizes)


def _shuffled(examples: Sequence[Example], rng: np.random.Generator) -> Iterator[Example]:
    while True:
        yield from (examples[i] for i in rng.permutation(len(examples)))


def _thinned(example: Example, rng: np.random.Generator) -> View:
    scores = example.relevance + rng.normal(0, 0.5, len(example.items))
    steps = example.steps
    tables = example.items.searchsorted(example.schema.tables[example.items])
    np.maximum.at(scores, tables, scores + 1e-3)
    count = max(rng.choice(_CUTS, p=_CUT_SHARES), int((example.relevance == NEEDED).sum()))
    kept = np.sort(np.argsort(-scores)[:count])
    if rng.random() < _MISSING_SHARE and not example.turns.any():
        return _without_a_column(View(example, kept, steps), rng)
    return View(example, kept, steps)


def _without_a_column(view: View, rng: np.random.Generator) -> View:
    """Take away a column that the question names and needs, so that it must be declined."""
    example, schema = view.example, view.example.schema
    named = example.clues[:, :, _NAMED] > 0
    is_plain = ~schema.traits[example.items][:, _UNSURE_TRAITS[:2]].any(1)
    is_column = schema.kinds[example.items] != KINDS[TABLE]
    needed = np.flatnonzero((example.relevance == NEEDED) & is_plain & is_column & named.any(0))
    if not len(needed):
        return view
    words = np.flatnonzero(named[:, rng.choice(needed)])
    rivals = named[words].any(0)
    if words[-1] - words[0] >= len(words) or (rivals & ~is_column).any():
        return view
    steps = [
        (SYMBOLS["plan"], KINDS["decline"], -1),
        (SYMBOLS["why"], KINDS["missing"], -1),
        (SYMBOLS["value"], KINDS[WORD], words[0]),
        (SYMBOLS["last word"], KINDS[WORD], words[-1]),
    ]
    return View(example, view.kept[~rivals[view.kept]], np.array(steps))


def _make_unknown(clues: np.ndarray, value_words: np.ndarray, rng: np.random.Generator) -> None:
    """As if the data lacked the values, or held only one of their words."""
    spared = rng.choice(value_words) if len(value_words) > 1 and rng.random() < 0.5 else -1
    clues[value_words[value_words != spared], :, _IN_CELL : _IN_CELL + 3] = 0


def collate(views: Sequence[View], rng: np.random.Generator | None = None) -> Batch:
    size, keywords = len(views), len(KEYWORDS)
    items, words, length = map(max, zip(*map(_shape, views), strict=True))
    first = views[0].example

    def blank(like: np.ndarray, *shape: int) -> np.ndarray:
        return np.zeros((size, *shape, like.shape[-1]), like.dtype)

    states, shapes = blank(first.states, words), blank(first.shapes, words)
    vectors, traits = blank(first.schema.vectors, items), blank(first.schema.traits, items)
    clues, ties = blank(first.clues, words, items), blank(first.schema.ties, items, items)
    turns, places = np.full((size, words), -1), np.full((size, items), -1)
    actions, symbols = np.full((size, length), IGNORED), np.zeros((size, length), int)
    kinds = np.full((size, keywords + items + words), len(KINDS))
    kinds[:, :keywords] = np.arange(keywords)
    usage = np.zeros((size, items + words), np.float32)
    for row, (example, kept, steps) in enumerate(views):
        schema, chosen = example.schema, example.items[kept]
        q, s = len(example.turns), len(kept)
        states[row, :q], shapes[row, :q] = example.states, example.shapes
        vectors[row, :s], traits[row, :s] = schema.vectors[chosen], schema.traits[chosen]
        turns[row, :q], places[row, :s] = example.turns, schema.places[chosen]
        clues[row, :q, :s] = example.clues[:, kept]
        ties[row, :s, :s] = schema.ties[chosen][:, chosen]
        kinds[row, keywords : keywords + s] = schema.kinds[chosen]
        kinds[row, keywords + items : keywords + items + q] = KINDS[WORD]
        symbols[row, : len(steps)] = steps[:, 0]
        for step, (symbol, kind, position) in enumerate(steps.tolist()):
            if kind < keywords:
                actions[row, step] = kind
            elif position >= 0:
                place = items + position if kind == KINDS[WORD] else chosen.searchsorted(position)
                actions[row, step] = keywords + place
                is_end = symbol == SYMBOLS["last word"]
                usage[row, (actions[row, step - 1] - keywords if is_end else place) : place + 1] = 1
        if rng and rng.random() < _UNKNOWN_SHARE:
            _make_unknown(clues[row], np.flatnonzero(usage[row, items:]), rng)
    if rng:  # the readers only guess at these
        traits[..., _UNSURE_TRAITS] &= rng.random((size, 1, len(_UNSURE_TRAITS))) > 0.12
    arrays = (states, shapes, turns, vectors, traits, places, clues, ties)
    inputs = [torch.from_numpy(array) for array in arrays]
    inputs = [tensor if tensor.dtype == torch.int64 else tensor.bfloat16() for tensor in inputs]
    return Batch(inputs, *map(torch.from_numpy, (actions, symbols, kinds, usage)))
