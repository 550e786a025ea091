"""Running the shipped network: a beam search over the actions that the grammar allows."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..lang.encoder import open_session
from .features import Features, most_relevant, relevance
from .grammar import ALLOWED, KEYWORDS, KINDS, LATER_TURN, START, SYMBOLS, WORD, Action, advance
from .profile import Profile

WEIGHTS = Path(__file__).with_name("weights")
MAX_ACTIONS = 64
_BEAM, _MOST_SPELLINGS, _MAX_VALUE_WORDS = 5, 6, 24
# How far a hypothesis may fall behind the best, in nats.
_MARGIN = 4.0
_KIND_NAMES = list(KINDS)
# The keys and values of the speller's two layers: for the question, and for the actions so far.
_MEMORY = ("targets", "affinity", *(f"attended{n}" for n in range(4)))
_PAST = tuple(f"past{n}" for n in range(4))


class Spelt(NamedTuple):
    actions: tuple[Action, ...]
    log_odds: tuple[float, ...]  # of each action
    score: float
    stack: tuple[str, ...]


@dataclass
class Decoded:
    plans: list[Spelt]  # best first, scored as if the question could not be declined
    declining: float  # the probability that it should be
    decline: Spelt | None  # why, if that is at all likely
    word_usage: np.ndarray  # the probability that each word is part of a value
    item_usage: np.ndarray  # and that each item of the catalog is in the plan


@cache
def session(name: str) -> Any:
    return open_session((WEIGHTS / f"{name}.onnx").read_bytes())


class Decoder:
    """The network, having read one question."""

    def __init__(self, features: Features, profile: Profile) -> None:
        self.profile, self.turns = profile, features.turns
        self.items = items = most_relevant(relevance(features.clues, profile))
        inputs = {
            "states": features.states,
            "shapes": features.shapes,
            "turns": features.turns.astype(np.int64),
            "vectors": profile.vectors[items],
            "traits": profile.traits[items],
            "places": profile.places[items].astype(np.int64),
            "clues": features.clues[:, items],
            "ties": profile.ties(items).astype(np.float32),
        }
        embedded, usage, *memory = session("reader").run(
            ["embedded", "usage", *_MEMORY], {name: x[None] for name, x in inputs.items()}
        )
        self._embedded, self._usage = embedded[0], 1 / (1 + np.exp(-usage[0]))
        self._memory = dict(zip(_MEMORY, memory, strict=True))
        words = np.full(len(self.turns), KINDS[WORD])
        self._kinds = np.concatenate([np.arange(len(KEYWORDS)), profile.kinds[items], words])
        self._positions = np.concatenate([np.full(len(KEYWORDS), -1), items, np.arange(len(words))])
        self._first_word = len(self._kinds) - len(words)
        self._past = [attended[:, :, :0] for attended in memory[2:]]
        self._beam, self._last, self._parents = [Spelt((), (), 0.0, START)], [-1], [0]

    def follows(self) -> float:
        """The probability that a question leans on its earlier turns. Ask this first, if any."""
        self._beam = [Spelt((), (), 0.0, LATER_TURN)]
        probability = float(np.exp(self._step()[0, KINDS["follow"]]))
        self._beam, self._last = [Spelt((), (), 0.0, START)], [KINDS["follow"]]
        return probability

    def decode(self) -> Decoded:
        log_odds = self._step()
        declining = float(np.exp(log_odds[0, KINDS["decline"]]))
        log_odds[0, KINDS["decline"]] = -np.inf
        log_odds -= np.logaddexp.reduce(log_odds[0])
        if declining > 0.1:
            log_odds[0, KINDS["decline"]] = 0
        plans: list[Spelt] = []
        declines: list[Spelt] = []
        while True:
            for whole in self._extend(log_odds, max((p.score for p in plans), default=-np.inf)):
                (declines if whole.actions[0].kind == "decline" else plans).append(whole)
            plans.sort(key=lambda plan: -plan.score)
            is_full = len(plans) >= _MOST_SPELLINGS
            if not self._beam or is_full or self._past[0].shape[2] == MAX_ACTIONS:
                break
            log_odds = self._step()
        usage = np.zeros(len(self.profile.kinds))
        usage[self.items] = self._usage[: len(self.items)]
        decline = max(declines, key=lambda spelt: spelt.score, default=None)
        return Decoded(plans, declining, decline, self._usage[len(self.items) :], usage)

    def _step(self) -> np.ndarray:
        """For each hypothesis, the log-probability of each next action."""
        symbols = np.array([SYMBOLS[spelt.stack[0]] for spelt in self._beam], np.int64)
        inputs = {
            "previous": self._embedded[self._last][:, None],
            "symbols": symbols[:, None],
            "parents": np.array(self._parents, np.int64),
            "steps": np.array([self._past[0].shape[2]], np.int64),
            **dict(zip(_PAST, self._past, strict=True)),
        }
        scores, *self._past = session("speller").run(None, inputs | self._memory)
        scores = np.where(ALLOWED[symbols][:, self._kinds], scores[:, 0], -1e9)
        for row, spelt in zip(scores[:, self._first_word :], self._beam, strict=True):
            if spelt.stack[0] == "last word":
                first = spelt.actions[-1].position
                row[:first] = row[first + _MAX_VALUE_WORDS :] = -1e9
                row[self.turns != self.turns[first]] = -1e9
        # A hypothesis may need a kind of column that the data lacks. Its row then stays impossible.
        scores -= np.maximum(scores.max(1, keepdims=True), -1e6)
        return scores - np.log(np.maximum(np.exp(scores).sum(1, keepdims=True), 1))

    def _extend(self, log_odds: np.ndarray, best: float) -> list[Spelt]:
        """Move the beam on by one action, and return the hypotheses that are whole."""
        totals = (log_odds + np.array([spelt.score for spelt in self._beam])[:, None]).ravel()
        beam, last, parents, finished = [], [], [], []
        for choice in np.argsort(-totals)[:_BEAM].tolist():
            parent, place = divmod(choice, log_odds.shape[1])
            before, score = self._beam[parent], float(totals[choice])
            action = Action(_KIND_NAMES[self._kinds[place]], int(self._positions[place]))
            if score < max(best - _MARGIN, -1e6):
                break
            actions = (*before.actions, action)
            best = best if actions[0].kind == "decline" else max(best, score)
            odds = (*before.log_odds, score - before.score)
            spelt = Spelt(actions, odds, score, advance(before.stack, action.kind))
            if spelt.stack:
                beam.append(spelt)
                last.append(place)
                parents.append(parent)
            else:
                finished.append(spelt)
        self._beam, self._last, self._parents = beam, last, parents
        return finished
