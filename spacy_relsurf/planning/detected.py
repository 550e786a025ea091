"""What the relation detector found, as evidence for the planner; and a plan in its terms."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ..detect.joint.reading import Part, Reading
from ..detect.joint.synonyms import meanings_of
from ..graph.schema import name_label
from ..lang.normalize import without_bracket, written_words
from ..names.index import NameIndex
from ..query.algebra import Plan
from ..query.tree import columns_read
from .candidates import Name
from .cells import CellMatch
from .features import Cue
from .literals import Literal
from .lookup import Fit
from .profile import Profile
from .words import Question

# How far a cue is trusted, by its source. For near synonyms the encoder is the better judge.
_TRUST = {
    "schema": 0.9,
    "synonyms": 1.0,
    "labels": 1.0,
    "log": 0.8,
    "documents": 0.6,
    "values": 0.6,
}
_MOST_NAMESAKES = 20


class Placed(NamedTuple):
    """A part of a reading, and the first and last of the question's words that it covers."""

    part: Part
    first: int
    last: int


def place(question: Question, readings: Sequence[Reading]) -> list[Placed]:
    """`readings` has one for each turn, in the order of `question.turns`."""
    placed = []
    for turn, (text, reading) in enumerate(zip(question.said, readings, strict=True)):
        starts = [0]
        for token in reading.tokens:
            starts[-1] = text.find(token, starts[-1])
            starts.append(starts[-1] + len(token))
        for part in reading.parts:
            end = starts[part.end - 1] + len(reading.tokens[part.end - 1])
            if words := question.covering(turn, starts[part.start], end):
                placed.append(Placed(part, words[0], words[-1]))
    return placed


def explained(question: Question, placed: Sequence[Placed]) -> set[int]:
    others = (each for each in placed if each.part.kind not in ("cue", "type"))
    return set(range(len(question.words))).difference(*(range(p.first, p.last + 1) for p in others))


def _any_phrase(phrases: Sequence[str]) -> re.Pattern[str]:
    spelt = (r"\W+".join(map(re.escape, written_words(phrase))) for phrase in phrases)
    return re.compile(
        rf"(?<!\w)(?:{'|'.join(sorted(spelt, key=len, reverse=True))})(?!\w)", re.IGNORECASE
    )


class Detected:
    def __init__(self, profile: Profile, index: NameIndex) -> None:
        graph, items = index.graph, profile.catalog.items
        self.profile, self.graph = profile, graph
        blocks = [rule for rule in index.steering.rules if rule.blocks]
        silenced = [rule.phrase for rule in blocks if not rule.target]
        self.silenced = _any_phrase(silenced) if silenced else None
        self._forbidden = [
            (_any_phrase([rule.phrase]), label)
            for rule in blocks
            for kind, label in meanings_of(rule.target, graph.schema)
            if kind == "cue"
        ]
        self._labels = {relation.label for relation in graph.schema.relations}
        self._columns = {item.column.relation: [n] for n, item in enumerate(items) if item.column}
        # A type with no table of its own stands for the columns that hold it.
        self._types: dict[str, list[int]] = defaultdict(list)
        for relation in graph.schema.relations:
            self._types[relation.object_type] += self._columns.get(relation.label, [])
        self._types |= {i.table.type or i.name: [n] for n, i in enumerate(items) if not i.column}

    def ruled_out(self, question: Question, reading: Reading) -> set[str]:
        """The relations that the user says some phrase here never means, and no other word does."""
        found = {label for phrase, label in self._forbidden if phrase.search(question.said[0])}
        return found.difference(*(part.labels for part in reading.parts))

    def cues(self, placed: Sequence[Placed]) -> list[Cue]:
        found = []
        for part, first, last in placed:
            if part.kind in ("cue", "type") and (weight := _TRUST.get(part.source)):
                if part.relation is None:
                    items = self._types.get(part.role) or self._types.get(part.type, [])
                else:
                    items = self._columns.get(self.graph.schema.relations[part.relation].label, [])
                found += [Cue(i, item, weight) for i in range(first, last + 1) for item in items]
        return found

    def names(self, placed: Sequence[Placed]) -> list[CellMatch]:
        """The cells behind aliases, partial names and misheard ones."""
        found = []
        for part, first, last in placed:
            by_item: dict[int, list[int]] = {}
            for node in part.nodes[:_MOST_NAMESAKES]:
                name = self.graph.names[node]
                cells = self.profile.cells.named(name) or self.profile.cells.named(
                    without_bracket(name)
                )
                for item, code in cells:
                    by_item.setdefault(item, []).append(code)
            for item, codes in by_item.items():
                found.append(CellMatch(first, last, item, tuple(dict.fromkeys(codes)), False))
        return found

    def relations(self, plan: Plan) -> frozenset[str]:
        dataset = self.profile.catalog.dataset
        labels = (dataset.table(table).column(name).relation for table, name in columns_read(plan))
        return frozenset(self._labels.intersection(labels))

    def roles(self, placed: Sequence[Placed], literals: Sequence[Literal]) -> tuple[Name, ...]:
        """The names that a plan uses, each in the role that it has there."""
        relations = {relation.label: relation for relation in self.graph.schema.relations}
        found = []
        for part, first, last in placed:
            used = (x for x in literals if x.words[0] <= last and first <= x.words[1])
            literal = next((x for x in used if x.texts and x.fit != Fit.UNKNOWN), None)
            if part.kind != "name" or literal is None or literal.item is None:
                continue
            column = self.profile.catalog.items[literal.item].column
            relation = relations.get(column.relation if column else "")
            role = relation.object_type if relation else part.type
            labels = [*([relation.label] if relation else []), name_label(role)]
            found.append(Name(part, role, labels, part.nodes))
        return tuple(found)
