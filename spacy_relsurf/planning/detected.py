"""What the relation detector found, as evidence for the planner; and a plan in its terms."""

from collections.abc import Sequence
from typing import NamedTuple

from ..detect.joint.reading import Part, Reading
from ..graph.model import Graph
from ..graph.schema import name_label
from ..normalize import without_bracket
from ..query.algebra import Field, Plan, Source
from ..query.tree import walk
from .candidates import Name
from .cells import CellMatch
from .features import Cue
from .literals import Literal
from .lookup import Fit
from .profile import Profile
from .words import Question

# The encoder already knows what a relation's own name and its near synonyms mean.
_TAUGHT = {"synonyms": 1.0, "labels": 1.0, "log": 0.8, "documents": 0.6}
_MOST_NAMESAKES = 20


class Placed(NamedTuple):
    """A part of a reading, and the first and last of the question's words that it covers."""

    part: Part
    first: int
    last: int


def place(question: Question, readings: Sequence[Reading]) -> list[Placed]:
    """`readings` has one for each turn, in the order of `question.turns`."""
    placed = []
    for turn, (text, reading) in enumerate(zip(question.turns, readings, strict=True)):
        starts = [0]
        for token in reading.tokens:
            starts[-1] = text.find(token, starts[-1])
            starts.append(starts[-1] + len(token))
        for part in reading.parts:
            end = starts[part.end - 1] + len(reading.tokens[part.end - 1])
            if words := question.covering(turn, starts[part.start], end):
                placed.append(Placed(part, words[0], words[-1]))
    return placed


class Detected:
    def __init__(self, profile: Profile, graph: Graph) -> None:
        self.profile, self.graph, items = profile, graph, profile.catalog.items
        self._labels = {relation.label for relation in graph.schema.relations}
        self._columns = {item.column.relation: n for n, item in enumerate(items) if item.column}
        self._tables = {i.table.type or i.name: n for n, i in enumerate(items) if not i.column}

    def cues(self, placed: Sequence[Placed]) -> list[Cue]:
        found = []
        for part, first, last in placed:
            if part.source not in _TAUGHT or part.kind not in ("cue", "type"):
                continue
            if part.relation is None:
                item = self._tables.get(part.type)
            else:
                item = self._columns.get(self.graph.schema.relations[part.relation].label)
            if item is not None:
                found += [Cue(i, item, _TAUGHT[part.source]) for i in range(first, last + 1)]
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
        parts, dataset = list(walk(plan)), self.profile.catalog.dataset
        tables = {
            p.name: p.table for p in parts if isinstance(p, Source) and isinstance(p.table, str)
        }
        fields = (p for p in parts if isinstance(p, Field) and p.source in tables)
        labels = (dataset.table(tables[f.source]).column(f.column).relation for f in fields)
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
