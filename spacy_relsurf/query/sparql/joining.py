"""The sources and conditions of a `Select`, with each equality that can be a shared variable."""

from dataclasses import replace
from typing import TYPE_CHECKING

from .. import algebra as a
from ..tree import conjuncts, free_sources, is_grouped
from .conditions import nodes_among, test_of
from .frames import Frame, Term
from .scope import OWN, Part, Scope
from .syntax import FALSE, UnsayableError, filter_of, subquery

if TYPE_CHECKING:
    from .queries import Queries


class Joiner:
    """A server looks a shared variable or a constant up in its index, and scans for a filter."""

    def __init__(self, queries: "Queries", select: a.Select, parent: Frame | None) -> None:
        self.queries, self.select, self.scope = queries, select, Scope(queries, parent)
        for position, source in enumerate(select.sources):
            part = Part(source if position else replace(source, outer=False))
            if isinstance(source.table, str):
                part.table = source.table
            else:
                selection = queries.selection(source.table)
                part.lines = selection.nested()
                part.outputs = [replace(term, literal="") for term in selection.outputs]
            self.scope.parts[source.name] = part

    def give(self, column: a.Expression, term: Term) -> bool:
        """Makes a column the same variable as a term from around the query, if it can be."""
        found = self.scope.peek(column)
        if not found or found[0].source.outer or found[1] in found[0].joined:
            return False
        part, slot, ours = found
        if not (part.table and ours.joins(term)):
            return False
        self.scope.require(part, slot, ours)
        part.joined[slot] = replace(term, is_optional=False)
        return True

    def join(self) -> Scope:
        scope, parts = self.scope, self.scope.parts.values()
        inner = [part.source.on for part in parts if not part.source.outer]
        conditions = [c for whole in (*inner, self.select.where) for c in conjuncts(whole)]
        for condition in conditions:
            for found in filter(None, map(scope.peek, _needed(condition))):
                if not found[0].source.outer:
                    scope.require(*found)
        outer = {p.source.name: conjuncts(p.source.on) for p in parts if p.source.outer}
        # Source by source, since a variable is settled once it is read.
        for position, part in enumerate(parts):
            earlier = list(scope.parts)[:position]
            own = outer.get(part.source.name, conditions)
            own[:] = [c for c in own if not self._share_variable(c, part, earlier)]
        for name, tests in outer.items():
            derived = len(scope.derived)
            scope.parts[name].tests += [test_of(test, scope) for test in tests]
            if len(scope.derived) > derived:
                raise UnsayableError("an outer join on a computed value")
        conditions = [c for c in conditions if not (self._pin(c) or self._join_subquery(c))]
        scope.tests += [test_of(condition, scope) for condition in conditions]
        return scope

    def _share_variable(self, condition: a.Condition, part: Part, earlier: list[str]) -> bool:
        if not isinstance(condition, a.Compare) or condition.operator != "=":
            return False
        scope = self.scope
        for near, far in ((condition.left, condition.right), (condition.right, condition.left)):
            ours, theirs = scope.peek(near), scope.peek(far)
            if not (ours and ours[0] is part and theirs and theirs[0].source.name in earlier):
                continue
            _, slot, term = ours
            if slot in part.joined or not term.joins(theirs[2]):
                continue
            part.joined[slot] = other = scope.known(far)  # type: ignore[assignment]
            assert other and other.column
            scope.require(part, slot, term)
            is_new = other.column.relation is not None and not other.is_optional
            if slot == OWN and part.table and is_new:
                self._note_member(other, part)
            return True
        return False

    def _note_member(self, term: Term, part: Part) -> None:
        table = self.queries.mapping.dataset.table(part.table)
        if term.column and self.queries.mapping.holds(term.column, table.owner or table.name):
            self.scope.members.add((term.text, table.owner or table.name))

    def _pin(self, condition: a.Condition) -> bool:
        match condition:
            case a.Compare(of, "=", a.Value() as value):
                values: tuple[a.Value, ...] = (value,)
            case a.In(of, tuple() as values):
                pass
            case _:
                return False
        found = self.scope.peek(of)
        if not found or not found[0].table or found[0].source.outer:
            return False
        part, slot, term = found
        nodes, terms = nodes_among(term, [v.value for v in values]), self.queries.mapping.terms
        is_taken = slot in part.pinned or slot in part.joined
        if nodes is None or is_taken or any(map(terms.is_blank, nodes)):
            return False
        if nodes:
            part.pinned[slot] = list(dict.fromkeys(t for n in nodes for t in terms.spellings(n)))
        else:
            self.scope.tests.append(FALSE)
        return True

    def _join_subquery(self, condition: a.Condition) -> bool:
        if not isinstance(condition, a.In) or isinstance(query := condition.among, tuple):
            return False
        scope, found = self.scope, self.scope.peek(condition.of)
        if not found or found[0].source.outer or not found[2].is_node or free_sources(query):
            return False
        sought = scope.known(condition.of)
        assert sought is not None
        if sought.is_optional or sought.text in scope.stand_ins:
            return False
        if isinstance(query, a.Select) and is_plain(query):
            joiner = Joiner(self.queries, query, None)
            if not joiner.give(query.columns[0], sought):
                return False
            member = joiner.scope.peek(query.columns[0])[2]  # type: ignore[index]
            scope.first += subquery(f"DISTINCT {sought.text}", joiner.join().pattern())
        else:
            selection = self.queries.selection(query)
            if not (member := selection.outputs[0]).joins(sought):
                return False
            lines = selection.nested() + filter_of(member.is_bound)
            scope.first += subquery(f"DISTINCT ({member.text} AS {sought.text})", lines)
        if found[1] == OWN and found[0].table:
            self._note_member(replace(member, text=sought.text), found[0])
        return True


def is_plain(select: a.Select) -> bool:
    """Whether its rows are just the solutions of its pattern."""
    return not (is_grouped(select) or select.limit is not None or select.offset)


def _needed(condition: a.Condition) -> tuple[a.Expression, ...]:
    """The expressions that a condition is false without."""
    if isinstance(condition, a.Compare):
        return condition.left, condition.right
    if isinstance(condition, a.Between):
        return condition.of, condition.low, condition.high
    return (condition.of,) if isinstance(condition, a.Match | a.In) else ()
