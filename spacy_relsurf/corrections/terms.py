"""Defined terms, which are written out in a question before it is planned."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from spacy.tokens import Doc

from ..detect.joint.reading import Part, Reading
from ..graph.records import Column, Dataset
from ..lang.normalize import fold, name_words
from ..planning.answer_strings import as_answers
from ..planning.answerer import MAX_CHARACTERS, UNDERSTOOD, Answerer, Asked, Response, answered
from ..planning.candidates import Candidate
from ..planning.search.proposer import Run
from ..planning.words import Question, stem
from ..query import algebra as a
from ..query.errors import PlanError, TooCostlyError
from ..query.tree import walk
from .formulas import Formula
from .readings import proposed, readings_of

Key = tuple[str, ...]

_SIGN = re.compile(r"(?<=\s)[-+/](?=\s)|\*")


def key_of(phrase: str) -> Key:
    """The same for a phrase in any case, and for its plural."""
    return tuple(stem(word.key) for word in Question(phrase).words if word.key)


class Use(NamedTuple):
    """A term in a turn. A formula is planned as one of its columns, which is then replaced."""

    start: int
    end: int
    key: Key
    meaning: str
    formula: Formula | None = None
    stand_in: Column | None = None


@dataclass(frozen=True)
class Rewriting:
    turns: list[Doc]  # with the terms written out, the question last
    uses: list[list[Use]]  # for each turn
    origins: Sequence[int | None]  # each of the question's tokens, in the question as it was put
    notes: list[str]

    def heeded(
        self, asked: Asked, response: Response, answerer: Answerer, run: Run, dataset: Dataset
    ) -> Response:
        """The response with its formulas put in, and without readings that overlook a meaning."""
        turns = self.uses if response.followed else self.uses[-1:]
        standing = {use.stand_in: use.formula for uses in turns for use in uses if use.stand_in}
        signs = {sign for use in self.uses[-1] for sign in _SIGN.findall(use.meaning)}

        def completed(plan: a.Plan) -> a.Plan:
            for column, formula in standing.items():
                plan = formula.put_for(column, plan) if formula else plan
            return plan

        def is_heeding(plan: a.Plan) -> bool:
            sums = (part for part in walk(completed(plan)) if isinstance(part, a.Arithmetic))
            return signs <= {part.operator for part in sums}

        def rerun(candidate: Candidate) -> Candidate:
            if (plan := completed(candidate.plan)) == candidate.plan:
                return candidate
            result = run(plan)
            answers = as_answers(plan, result, dataset)
            return replace(candidate, plan=plan, result=result, answers=answers)

        kept: Sequence[Candidate] = [c for c in readings_of(response) if is_heeding(c.plan)]
        if response.chosen and not kept:
            kept = proposed(asked, is_heeding, answerer, run)
        try:
            kept, reason = list(map(rerun, kept)), "No query was found that works that out."
        except (PlanError, TooCostlyError) as error:
            kept, reason = [], str(error)
        if not response.chosen:
            return replace(response, alternatives=tuple(kept))
        found = Response("unsupported", reason, response.reading)
        found = answered(kept[0], kept[1:], response.confidence) if kept else found
        return replace(found, followed=response.followed)

    def restored(self, response: Response) -> Response:
        """The response with its spans where they lie in the question as it was put."""
        notes = self.notes
        return replace(
            response,
            reason=" ".join(notes + [response.reason] * (response.reason != UNDERSTOOD)),
            reading=self._reading(response.reading),
            chosen=response.chosen and self._candidate(response.chosen),
            alternatives=tuple(map(self._candidate, response.alternatives)),
        )

    def _candidate(self, candidate: Candidate) -> Candidate:
        moved = ((name, self._part(name.part)) for name in candidate.names)
        names = tuple(name._replace(part=part) for name, part in moved if part)
        return replace(candidate, reading=self._reading(candidate.reading), names=names)

    def _reading(self, reading: Reading) -> Reading:
        return replace(reading, parts=list(filter(None, map(self._part, reading.parts))))

    def _part(self, part: Part) -> Part | None:
        first, last = self.origins[part.start], self.origins[part.end - 1]
        return None if first is None or last is None else replace(part, start=first, end=last + 1)


class Terms:
    def __init__(self, meanings: Mapping[str, str], dataset: Dataset) -> None:
        nouns = {key_of(" ".join(name_words(t.type or t.name))) for t in dataset.tables}
        self._meanings = {key_of(term): meaning for term, meaning in meanings.items()}
        # "big order => sales over 500" narrows its noun, which has to stay in the question.
        self._narrowing = {
            key
            for key, meaning in self._meanings.items()
            if key[1:] and key[-1:] in nouns and key[-1] not in key_of(meaning)
        }
        self._longest = max(map(len, self._meanings), default=0)
        self._formulas = {key: Formula.read(m, dataset) for key, m in self._meanings.items()}

    def rewrite(self, turns: list[Doc], read: Callable[[Doc], Reading]) -> Rewriting | None:
        """None if no turn uses a term. The question comes last."""
        uses = [list(self._uses(turn)) for turn in turns] if self._meanings else []
        if not any(uses):
            return None
        readings = list(map(read, turns))
        uses = [
            [use for use in used if not _is_in_a_name(use, reading)]
            for used, reading in zip(uses, readings, strict=True)
        ]
        uses = _with_stand_ins(turns, uses, readings)
        written = [self._written(*pair) for pair in zip(turns, uses, strict=True)]
        notes = [f"Read '{turns[-1][u.start : u.end].text}' as {u.meaning}." for u in uses[-1]]
        return Rewriting([doc for doc, _ in written], uses, written[-1][1], notes)

    def _uses(self, doc: Doc) -> Iterator[Use]:
        """Of overlapping terms, the first and longest wins."""
        start = 0
        while start < len(doc) <= MAX_CHARACTERS:
            end, key = self._term_at(doc, start)
            if key:
                yield Use(start, end, key, self._meanings[key], self._formulas[key])
            start = end

    def _written(self, doc: Doc, uses: list[Use]) -> tuple[Doc, Sequence[int | None]]:
        tokens: list[tuple[str, bool, int | None]] = [
            (t.text, bool(t.whitespace_), t.i) for t in doc
        ]
        for use in reversed(uses):
            text = " ".join(name_words(use.stand_in.name)) if use.stand_in else use.meaning
            if use.key in self._narrowing:
                text = f"{doc[use.end - 1].text} with {text}"
            text += doc[use.end - 1].whitespace_
            tokens[use.start : use.end] = [(*word, None) for word in spaced_words(text)]
        words, spaces, origins = zip(*tokens, strict=True) if tokens else ((), (), ())
        return Doc(doc.vocab, list(words), list(spaces)), origins

    def _term_at(self, doc: Doc, start: int) -> tuple[int, Key]:
        found: tuple[int, Key] = start + 1, ()
        key: Key = ()
        for token in doc[start : start + 2 * self._longest] if fold(doc[start].text) else ():
            key += (own := key_of(token.text))
            if own and key in self._meanings:
                found = token.i + 1, key
        return found


def spaced_words(text: str) -> list[tuple[str, bool]]:
    """The planner's words, and whether a space follows each."""
    return [(word.text, text[word.end : word.end + 1].isspace()) for word in Question(text).words]


def _is_in_a_name(use: Use, reading: Reading) -> bool:
    names = (p for p in reading.parts if p.kind == "name" and not (p.inexact or p.partial))
    longer = (name for name in names if name.end - name.start > use.end - use.start)
    return any(name.start <= use.start and use.end <= name.end for name in longer)


def _with_stand_ins(
    turns: list[Doc], uses: list[list[Use]], readings: list[Reading]
) -> list[list[Use]]:
    """A column can stand for a formula if nothing else that was said refers to it."""
    taken: set[str] = set()
    for turn, used, reading in zip(turns, uses, readings, strict=True):
        inside = {position for use in used for position in range(use.start, use.end)}
        taken.update(stem(fold(token.text)) for token in turn if token.i not in inside)
        taken.update(*(part.labels for part in reading.parts if part.start not in inside))
        taken.update(*(key_of(use.meaning) for use in used if not use.formula))
    formulas = {use.key: use.formula for used in uses for use in used if use.formula}
    chosen: dict[Key, Column] = {}
    for key, formula in formulas.items():
        shared = {c for other in formulas.values() if other is not formula for c in other.columns}
        for column in sorted(formula.columns, key=lambda column: column.kind != "money"):
            is_said = column.relation in taken or taken.issuperset(
                map(stem, name_words(column.name))
            )
            if not is_said and column not in shared:
                chosen.setdefault(key, column)
    return [[use._replace(stand_in=chosen.get(use.key)) for use in used] for used in uses]
