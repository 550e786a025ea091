"""The planner's network: relation-aware layers over words and items, and a pointer decoder.

The layers follow RAT-SQL (Wang et al. 2020), with real-valued relations. `Reader` and `Speller`
are exported to ONNX as they are, so the package needs no copy of them.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from spacy_relsurf.lang.encoder import WIDTH
from spacy_relsurf.planning.features import CLUES, SHAPES
from spacy_relsurf.planning.grammar import KEYWORDS, SYMBOLS
from spacy_relsurf.planning.profile import TIES, TRAITS

SIZE, HEADS, HIDDEN = 192, 6, 512
READER_LAYERS, SPELLER_LAYERS = 4, 2
MAX_STEPS, MAX_TURNS, MAX_POSITIONS = 64, 6, 64
_HEAD = SIZE // HEADS
_DISTANCES = 9  # from four words before to four after
_RELATIONS = 2 * len(CLUES) + len(TIES) + _DISTANCES + 5
MASKED = -1e4
Mask = Tensor | None
Pair = Sequence[Tensor]  # keys and values


class Dropout(nn.Module):
    """Cuts its masks from one long random row: drawing them is a third of a step on a CPU."""

    _rows: dict[tuple[float, torch.dtype], Tensor] = {}  # noqa: RUF012
    _LENGTH = 1 << 22

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, x: Tensor) -> Tensor:
        if not self.training:
            return x
        key = self.rate, x.dtype
        if key not in self._rows:
            self._rows[key] = functional.dropout(torch.ones(self._LENGTH, dtype=x.dtype), self.rate)
        start = int(torch.randint(self._LENGTH - x.numel(), ()))
        return x * self._rows[key][start : start + x.numel()].view(x.shape)


def _heads(x: Tensor) -> Tensor:
    return x.unflatten(-1, (HEADS, _HEAD)).transpose(1, 2)


def _merged(x: Tensor) -> Tensor:
    return x.transpose(1, 2).flatten(2)


def _feed_forward() -> nn.Module:
    return nn.Sequential(
        nn.LayerNorm(SIZE),
        nn.Linear(SIZE, HIDDEN),
        nn.ReLU(),
        nn.Linear(HIDDEN, SIZE),
        Dropout(0.1),
    )


class RelationLayer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(SIZE)
        self.project = nn.Linear(SIZE, 3 * SIZE)
        self.interest = nn.Linear(SIZE, HEADS * _RELATIONS)
        self.out = nn.Linear(SIZE + HEADS * _RELATIONS, SIZE)
        self.dropout, self.feed_forward = Dropout(0.1), _feed_forward()
        nn.init.normal_(self.interest.bias, std=1.0)

    def forward(self, x: Tensor, relations: Tensor, padding: Tensor) -> Tensor:
        normal = self.norm(x)
        query, key, value = map(_heads, self.project(normal).chunk(3, -1))
        interest = self.interest(normal).unflatten(-1, (HEADS, _RELATIONS))
        scores = (query * _HEAD**-0.5) @ key.transpose(2, 3) + padding
        scores = scores + (interest @ relations.transpose(2, 3)).transpose(1, 2)
        weights = scores.softmax(-1)
        seen = (weights.transpose(1, 2) @ relations).flatten(2)
        x = x + self.dropout(self.out(torch.cat([_merged(weights @ value), seen], -1)))
        return x + self.feed_forward(x)


class Reader(nn.Module):
    """Reads a question and a catalog into the memory that `Speller` attends to and points at."""

    def __init__(self) -> None:
        super().__init__()
        self.states, self.vectors = nn.Linear(2 * WIDTH, SIZE), nn.Linear(2 * WIDTH, SIZE)
        self.shapes = nn.Linear(len(SHAPES) + 2 * len(CLUES), SIZE)
        self.traits = nn.Linear(len(TRAITS) + 2 * len(CLUES), SIZE)
        self.turns, self.order = nn.Embedding(MAX_TURNS, SIZE), nn.Embedding(4, SIZE)
        self.word_dropout, self.item_dropout = Dropout(0.15), Dropout(0.3)
        self.layers = nn.ModuleList(RelationLayer() for _ in range(READER_LAYERS))
        self.norm = nn.LayerNorm(SIZE)
        self.keywords = nn.Parameter(torch.randn(len(KEYWORDS) + 1, SIZE) * 0.5)
        self.as_input, self.as_target = nn.Linear(SIZE, SIZE), nn.Linear(SIZE, SIZE)
        self.attended = nn.Linear(SIZE, 2 * SPELLER_LAYERS * SIZE)
        self.affinity = nn.Sequential(nn.Linear(len(CLUES), 16), nn.ReLU(), nn.Linear(16, 1))
        self.usage = nn.Linear(SIZE, 1)
        for table in (self.turns, self.order):
            nn.init.normal_(table.weight, std=0.2)

    def forward(
        self,
        states: Tensor,
        shapes: Tensor,
        turns: Tensor,  # -1 pads
        vectors: Tensor,
        traits: Tensor,
        order: Tensor,  # an item's place in its table, up to 3; -1 pads
        clues: Tensor,
        ties: Tensor,
    ) -> tuple[Tensor, ...]:
        is_table, is_current = traits[:, None, :, :1], (turns == 0)[:, :, None, None]
        by_word = torch.cat([(clues * is_table).amax(2), (clues * (1 - is_table)).amax(2)], -1)
        by_item = torch.cat([(clues * is_current).amax(1), (clues * ~is_current).amax(1)], -1)
        words = self.states(self.word_dropout(states)) + self.turns(turns.clamp(0, MAX_TURNS - 1))
        words = words + self.shapes(torch.cat([shapes, by_word], -1))
        items = self.vectors(self.item_dropout(vectors * 12)) + self.order(order.clamp(min=0))
        items = items + self.traits(torch.cat([traits, by_item], -1))
        x = torch.cat([items, words], 1)
        padding = ((torch.cat([order, turns], 1) < 0) * MASKED).to(clues.dtype)[:, None, None]
        relations = _relations(turns, clues, ties)
        for layer in self.layers:
            x = layer(x, relations, padding)
        x = self.norm(x)
        keywords = self.keywords.to(x.dtype).expand(x.shape[0], -1, -1)
        return (
            torch.cat([keywords[:, 1:], self.as_input(x), keywords[:, :1]], 1),
            self.usage(x).squeeze(-1),  # whether the plan uses an item, or a word as a value
            padding,
            self.as_target(x),
            self.affinity(clues).squeeze(-1),
            *map(_heads, self.attended(x).chunk(2 * SPELLER_LAYERS, -1)),  # keys, values, keys...
        )


def _relations(turns: Tensor, clues: Tensor, ties: Tensor) -> Tensor:
    places = torch.ones_like(turns).cumsum(1)
    distance = (places[:, None] - places[:, :, None]).clamp(-4, 4) + 4
    same_turn = turns[:, None] == turns[:, :, None]
    distance = torch.where(same_turn, distance, _DISTANCES + (distance > 4))
    spacing = (distance[..., None] == torch.arange(_DISTANCES + 2)).to(clues.dtype)
    blocks, start = [], 0
    for block in (ties, clues.transpose(1, 2), clues, spacing):
        if block is not spacing:
            block = functional.pad(block, (0, 1), value=1.0)
        blocks.append(functional.pad(block, (start, _RELATIONS - start - block.shape[-1])))
        start += block.shape[-1]
    return torch.cat([torch.cat(blocks[:2], 2), torch.cat(blocks[2:], 2)], 1)


class SpellerLayer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.own_norm, self.cross_norm = nn.LayerNorm(SIZE), nn.LayerNorm(SIZE)
        self.project, self.own_out = nn.Linear(SIZE, 3 * SIZE), nn.Linear(SIZE, SIZE)
        self.query, self.cross_out = nn.Linear(SIZE, SIZE), nn.Linear(SIZE, SIZE)
        self.dropout, self.feed_forward = Dropout(0.1), _feed_forward()

    def forward(
        self, x: Tensor, past: Pair, causal: Mask, attended: Pair, padding: Mask
    ) -> tuple[Tensor, Pair]:
        query, key, value = map(_heads, self.project(self.own_norm(x)).chunk(3, -1))
        key, value = torch.cat([past[0], key], 2), torch.cat([past[1], value], 2)
        x = x + self.dropout(self.own_out(_attend(query, key, value, causal)))
        query = _heads(self.query(self.cross_norm(x)))
        x = x + self.dropout(self.cross_out(_attend(query, attended[0], attended[1], padding)))
        return x + self.feed_forward(x), (key, value)


def _attend(query: Tensor, key: Tensor, value: Tensor, mask: Mask) -> Tensor:
    scores = (query * _HEAD**-0.5) @ key.transpose(2, 3)
    return _merged((scores if mask is None else scores + mask).softmax(-1) @ value)


class Speller(nn.Module):
    """Scores the next action: each keyword, then each item, then each word."""

    def __init__(self) -> None:
        super().__init__()
        self.symbols, self.steps = nn.Embedding(len(SYMBOLS), SIZE), nn.Embedding(MAX_STEPS, SIZE)
        self.layers = nn.ModuleList(SpellerLayer() for _ in range(SPELLER_LAYERS))
        self.norm = nn.LayerNorm(SIZE)
        self.keywords, self.pointers = nn.Linear(SIZE, len(KEYWORDS)), nn.Linear(SIZE, 2 * SIZE)
        for table in (self.symbols, self.steps):
            nn.init.normal_(table.weight, std=0.5)

    def forward(
        self,
        previous: Tensor,  # the last actions, as `Reader` embeds them
        symbols: Tensor,
        steps: Tensor,
        past: Sequence[Tensor],  # each layer's keys and values so far
        causal: Mask,
        padding: Mask,
        targets: Tensor,
        affinity: Tensor,
        *attended: Tensor,
    ) -> tuple[Tensor, ...]:
        x = previous + self.symbols(symbols) + self.steps(steps)
        present: list[Tensor] = []
        for n, layer in enumerate(self.layers):
            own = slice(2 * n, 2 * n + 2)
            x, kept = layer(x, past[own], causal, attended[own], padding)
            present += kept
        x = self.norm(x)
        pointer, focus = (
            part @ targets.transpose(1, 2) for part in (self.pointers(x) * SIZE**-0.5).chunk(2, -1)
        )
        if padding is not None:
            pointer, focus = pointer + padding[:, 0], focus + padding[:, 0]
        # An item also gains by its clues with the words in focus, which holds for any schema.
        count = affinity.shape[2]
        items = pointer[..., :count] + 4 * (focus[..., count:].softmax(-1) @ affinity)
        return torch.cat([self.keywords(x), items, pointer[..., count:]], -1), *present


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.reader, self.speller = Reader(), Speller()

    def forward(self, inputs: list[Tensor], actions: Tensor, symbols: Tensor) -> tuple[Tensor, ...]:
        """The scores of every step of a known plan, and of usage."""
        embedded, usage, *memory = self.reader(*inputs)
        previous = functional.pad(actions[:, :-1], (1, 0), value=embedded.shape[1] - 1)
        previous = embedded.gather(1, previous[..., None].expand(-1, -1, SIZE))
        past = embedded.new_zeros(2 * SPELLER_LAYERS, len(actions), HEADS, 0, _HEAD)
        steps = torch.arange(actions.shape[1])
        causal = ((steps > steps[:, None]) * MASKED).to(embedded.dtype)
        return self.speller(previous, symbols, steps, past, causal, *memory)[0], usage
