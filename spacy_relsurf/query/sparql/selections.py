"""A query's solutions, and how they are ordered and cut."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from .frames import Frame, Term
from .syntax import TRUE, Lines, all_of, any_of, block, filter_of, subquery


class Key(NamedTuple):
    term: Term
    descending: bool


@dataclass(frozen=True)
class Selection:
    lines: Lines
    outputs: list[Term]
    keys: list[Key] = field(default_factory=list)
    order: str = ""  # the conditions of ORDER BY
    distinct: bool = False
    offset: int = 0
    limit: int | None = None

    @property
    def variables(self) -> list[str]:
        return list(dict.fromkeys(var for term in self.outputs for var in term.variables))

    def select(self, more: list[str]) -> Lines:
        selected = " ".join(dict.fromkeys(self.variables + more))
        modifiers = [
            f"ORDER BY {self.order}" * bool(self.order),
            f"LIMIT {self.limit}" * (self.limit is not None),
            f"OFFSET {self.offset}" * bool(self.offset),
        ]
        head = f"SELECT {'DISTINCT ' * self.distinct}{selected} WHERE"
        return block(head, self.lines, " ".join(filter(None, modifiers)))

    def nested(self) -> Lines:
        is_cut = self.limit is not None or self.offset
        first, *rest = (self if is_cut else replace(self, order="")).select([])
        lines = [f"{{ {first}", *rest]
        return [*lines[:-1], f"{lines[-1]} }}"]

    def at_most(self, limit: int) -> "Selection":
        return replace(self, limit=limit if self.limit is None else min(limit, self.limit))

    def ranked(self, frame: Frame) -> "Selection":
        """The rows from the offset to the limit, and all that tie with any of them."""
        assert self.limit
        rows = self.lines + filter_of(self.keys[0].term.is_bound)
        variables = [*self.variables, *(key.term.text for key in self.keys)]
        variables += [term.literal for term in self.outputs if term.literal and not self.distinct]
        rows = subquery("DISTINCT " * self.distinct + " ".join(dict.fromkeys(variables)), rows)

        top = self.keys[0]
        order = order_of([top._replace(term=replace(top.term, is_optional=False)), *self.keys[1:]])

        def row_at(place: int, hint: str) -> tuple[Lines, list[Term]]:
            marks = [replace(key.term, text=frame.new(hint)) for key in self.keys]
            pairs = zip(self.keys, marks, strict=True)
            selected = " ".join(f"({key.term.text} AS {mark.text})" for key, mark in pairs)
            tail = f"ORDER BY {order} LIMIT 1" + f" OFFSET {place}" * bool(place)
            return subquery(selected, rows, tail), marks

        ours = [key.term for key in self.keys]
        last, marks = row_at(self.offset + self.limit - 1, "last")
        if self.offset + self.limit == 1:
            lines, tests = last + rows, [self._is_no_later(ours, marks)]
        else:  # there may be fewer rows
            lines = rows + block("OPTIONAL", last)
            tests = [any_of([f"!BOUND({marks[0].text})", self._is_no_later(ours, marks)])]
        if self.offset:
            first, marks = row_at(self.offset, "first")
            lines = first + lines
            tests.append(self._is_no_later(marks, ours))
        return replace(
            self, lines=lines + filter_of(all_of(tests)), order=order, limit=None, offset=0
        )

    def _is_no_later(self, left: list[Term], right: list[Term]) -> str:
        """Blanks come last, and the first key has none."""
        test = TRUE
        for place in reversed(range(len(self.keys))):
            a, b, sign = left[place], right[place], ">" if self.keys[place].descending else "<"
            if test == TRUE:
                compared = f"{a.text} {sign}= {b.text}"
            else:
                tied = all_of([f"{a.text} = {b.text}", test])
                compared = any_of([f"{a.text} {sign} {b.text}", tied])
            if place and a.is_optional:
                if_blank = all_of([f"!{b.is_bound}", any_of([a.is_bound, test])])
                compared = any_of([if_blank, all_of([a.is_bound, b.is_bound, compared])])
            test = compared
        return test


def order_of(keys: list[Key]) -> str:
    """Blanks come last. SPARQL sorts them lowest, and not every server sorts by a truth value."""
    conditions = []
    for term, descending in keys:
        if term.is_optional and not descending:
            conditions.append(f"ASC(IF({term.is_bound}, 0, 1))")
        conditions.append(f"DESC({term.text})" if descending else term.text)
    return " ".join(conditions)
