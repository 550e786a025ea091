"""Questions with their actions, as the arrays that training reads."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from spacy_relsurf.lang.encoder import Encoder
from spacy_relsurf.names.spelling import Spelling
from spacy_relsurf.planning.catalog import Catalog
from spacy_relsurf.planning.features import Features, encode, extract, most_relevant, relevance
from spacy_relsurf.planning.grammar import (
    KINDS,
    LATER_TURN,
    RULES,
    START,
    SYMBOLS,
    WORD,
    Action,
    advance,
)
from spacy_relsurf.planning.profile import Profile
from spacy_relsurf.planning.words import Question

from .notation import NotationError

MAX_WORDS, MAX_ACTIONS = 64, 60
NEEDED = 100.0  # the relevance of an item that the plan uses


@dataclass
class Schema:
    """The part of a `Profile` that the network reads."""

    vectors: np.ndarray
    traits: np.ndarray
    kinds: np.ndarray
    tables: np.ndarray
    places: np.ndarray
    ties: np.ndarray


@dataclass
class Example:
    text: str
    schema: Schema
    items: np.ndarray  # positions in the schema
    relevance: np.ndarray
    states: np.ndarray
    shapes: np.ndarray
    turns: np.ndarray
    clues: np.ndarray
    steps: np.ndarray  # rows of a symbol, an action's kind and its position


@cache
def _spelling() -> Spelling:
    return Spelling.of("en")


class ExampleMaker:
    def __init__(self, catalog: Catalog, encoder: Encoder, profile: Profile | None = None) -> None:
        self.catalog, self.encoder = catalog, encoder
        self.profile = profile = profile or Profile.build(catalog, encoder)
        self.schema = Schema(
            profile.vectors.astype(np.float16),
            profile.traits.astype(bool),
            profile.kinds,
            profile.tables,
            profile.places,
            profile.ties(np.arange(len(catalog.items))),
        )

    def features(self, question: Question) -> Features:
        if not 0 < len(question.words) <= MAX_WORDS:
            raise NotationError("too many words")
        return extract(question, self.profile, encode(question, self.encoder), _spelling())

    def example(self, question: Question, features: Features, actions: list[Action]) -> Example:
        """After earlier turns, no actions at all mean that the question stands alone."""
        stack = START
        if len(question.turns) > 1:
            stack, actions = LATER_TURN, [Action("follow" if actions else "fresh"), *actions]
        steps = []
        for kind, position in actions:
            if not stack or kind not in RULES[stack[0]] or len(steps) == MAX_ACTIONS:
                raise NotationError(f"{kind} is no {stack[:1]}")
            steps.append((SYMBOLS[stack[0]], KINDS[kind], position))
            stack = advance(stack, kind)
        scores = relevance(features.clues, self.profile)
        used = [position for kind, position in actions if kind != WORD and position >= 0]
        scores[used] = scores[self.profile.tables[used]] = NEEDED
        items = most_relevant(scores)
        return Example(
            " <- ".join(question.turns),
            self.schema,
            items,
            scores[items].astype(np.float32),
            features.states.astype(np.float16),
            features.shapes.astype(bool),
            features.turns,
            features.clues[:, items].astype(np.float16),
            np.array(steps),
        )
