"""A question against a catalog, as the arrays that the network reads."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ..lang.encoder import WIDTH, Encoder, unit
from ..names.spelling import Spelling
from .cells import CellMatch
from .profile import TRAITS, Profile
from .words import Question, stem

# What ties a word to an item: four cosines, then matches with its name, its cells and its range.
CLUES = (
    *("like name", "like word", "like name in context", "like samples"),
    *("word of name", "whole name", "longest name"),
    *("word of cell", "cell", "longest cell", "in range"),
)
SHAPES = ("number", "year", "capital", "upper", "quoted", "mark", "rare", "very rare")
MAX_ITEMS = 64
_CLUE = {name: number for number, name in enumerate(CLUES)}
_RELEVANCE = np.array([1.0, 0.5, 0.5, 0.5, 0.2, 0.3, 0.1, 0.3, 0.2, 0.6, 0.05], np.float32)
_WANTED_TRAITS = np.array([{"label": 0.4, "key": 0.2, "date": 0.2}.get(t, 0.0) for t in TRAITS])
_MAX_NAME_WORDS = 6
_QUOTED = re.compile(r"""(?<!\w)["'“‘`].+?["'”’`](?!\w)""")


class Cue(NamedTuple):
    """The relation detector takes a word to stand for an item, with this weight from 0 to 1."""

    word: int
    item: int
    weight: float


class Features(NamedTuple):
    states: np.ndarray  # the encoder's, for each word
    shapes: np.ndarray  # word by SHAPES
    turns: np.ndarray
    clues: np.ndarray  # word by item by CLUES
    matches: list[CellMatch]
    numbers: np.ndarray  # for each word, the number that it is or is part of, else NaN


class Encoded(NamedTuple):
    """What the encoder gives for each word of a question."""

    states: np.ndarray
    pieces: np.ndarray  # how many it is cut into
    alone: np.ndarray  # its embedding out of context


def encode(question: Question, encoder: Encoder) -> Encoded:
    turns = [
        encoder.states(text, [word.start for word in question.words if word.turn == turn])
        for turn, text in enumerate(question.turns)
    ]
    states, pieces = (np.concatenate(part) for part in zip(*turns, strict=True))
    alone = np.stack([encoder.word_vector(word.text.lower()) for word in question.words])
    return Encoded(states, pieces, alone)


def extract(
    question: Question,
    profile: Profile,
    encoded: Encoded,
    spelling: Spelling,
    cues: Iterable[Cue] = (),
    names: Iterable[CellMatch] = (),
) -> Features:
    """`cues` and `names` are what the relation detector found."""
    words, (states, pieces, alone) = question.words, encoded
    numbers = _numbers(question, spelling)
    matches = [*profile.cells.matches(words), *names]
    if question.turns[1:]:  # "it" is then a pronoun, whatever the data calls so
        matches = [m for m in matches if not _is_grammar(question, m)]

    clues = np.zeros((len(words), len(profile.names), len(CLUES)), np.float32)
    name_words, starts = profile.name_words
    clues[..., 0] = alone @ profile.names.T
    clues[..., 1] = np.maximum.reduceat((alone @ profile.word_vectors.T)[:, name_words], starts, 1)
    clues[..., 2] = unit(states[:, WIDTH:]) @ profile.names.T
    clues[..., 3] = alone @ profile.samples.T
    stems = [stem(word.key) for word in words]
    for i, word in enumerate(words):
        if word.key:
            clues[i, profile.overlapping(stems[i]), _CLUE["word of name"]] = 0.5
            for form in {stems[i], spelling.word(word.text)}:
                clues[i, profile.by_word.get(form, []), _CLUE["word of name"]] = 1
            holders = profile.cells.holding(word.key, misspelt=pieces[i] > 1)
            clues[i, holders, _CLUE["word of cell"]] = 1
    _mark(clues, _CLUE["whole name"], _name_spans(stems, profile))
    _mark(clues, _CLUE["cell"], [match[:3] for match in matches])
    low, high = profile.ranges.T
    clues[..., _CLUE["in range"]] = (low <= numbers[:, None]) & (numbers[:, None] <= high)
    for cue in cues:
        named = clues[cue.word, cue.item, : _CLUE["word of cell"]]
        np.maximum(named, cue.weight * np.array([0.9, 1, 0.6, 0, 1, 1, 1]), out=named)
    turns = np.array([word.turn for word in words])
    return Features(states, _shapes(question, numbers, pieces), turns, clues, matches, numbers)


def relevance(clues: np.ndarray, profile: Profile) -> np.ndarray:
    """A rough score of each item, to cut a large catalog. A table outranks its columns."""
    # A word that fits many items equally well says little about any.
    fits = clues @ _RELEVANCE
    scores = (fits - np.median(fits, axis=1, keepdims=True)).max(0)
    best = np.zeros_like(scores)
    np.maximum.at(best, profile.tables, scores)
    tables = profile.tables
    scores = scores + 0.5 * (best[tables] + scores[tables]) + profile.traits @ _WANTED_TRAITS
    np.maximum.at(scores, tables, scores + 1e-3)
    return scores


def most_relevant(scores: np.ndarray) -> np.ndarray:
    return np.sort(np.argsort(-scores, kind="stable")[:MAX_ITEMS])


def _is_grammar(question: Question, match: CellMatch) -> bool:
    is_one_word = match.first == match.last and question.words[match.first].text.islower()
    return is_one_word and match.first in question.explained


def _name_spans(stems: list[str], profile: Profile) -> list[tuple[int, int, int]]:
    return [
        (first, last, item)
        for first in range(len(stems))
        for last in range(first, min(first + _MAX_NAME_WORDS, len(stems)))
        if stems[first] and stems[last]
        for item in profile.by_name.get("".join(stems[first : last + 1]), ())
    ]


def _mark(clues: np.ndarray, clue: int, spans: Sequence[tuple[int, int, int]]) -> None:
    """Set a clue over each span, and the next clue where no longer span holds that one."""
    places = {span[:2] for span in spans}
    inside = {(a, b) for a, b in places for c, d in places if c <= a and b <= d and b - a < d - c}
    for first, last, item in spans:
        clues[first : last + 1, item, clue : clue + 2 - ((first, last) in inside)] = 1


def _numbers(question: Question, spelling: Spelling) -> np.ndarray:
    numbers = np.full(len(question.words), np.nan)
    for i, spelt in enumerate(spelling.words([word.text for word in question.words])):
        if digits := re.match(r"[0-9]{1,18}(\.[0-9]+)?", spelt):
            numbers[i] = float(digits[0])
        elif not spelt and question.words[i].key:
            numbers[i] = numbers[i - 1]
    return numbers


def _shapes(question: Question, numbers: np.ndarray, pieces: np.ndarray) -> np.ndarray:
    quotes = [[found.span() for found in _QUOTED.finditer(text)] for text in question.turns]
    shapes = [
        (
            not np.isnan(number),
            1500 <= number <= 2100 and not number % 1,
            word.start > 0 and word.text[0].isupper(),
            len(word.text) > 1 and word.text.isupper(),
            any(start < word.start and word.end < end for start, end in quotes[word.turn]),
            not word.key,
            count > 1,
            count > 2,
        )
        for word, number, count in zip(question.words, numbers.tolist(), pieces, strict=True)
    ]
    return np.array(shapes, np.float32)
