"""Whole queries, and the queries inside them."""

from dataclasses import replace

from .. import algebra as a
from ..kinds import kind_of
from ..tree import free_sources, is_grouped
from .conditions import compare_terms, test_of
from .expressions import key_of, term_of
from .frames import Draft, Frame, Term
from .groups import Groups
from .joining import Joiner, is_plain
from .scope import Scope
from .selections import Key, Selection, order_of
from .syntax import DOUBLE, Lines, UnsayableError, all_of, block, filter_of, inline, union


class Queries(Draft):
    def selection(self, query: a.Query) -> Selection:
        """A query that reads nothing from around it."""
        if isinstance(query, a.Combine):
            branches = _branches(query)
            return self._side_by_side(branches) if _are_apart(branches) else self._combine(query)
        scope = Joiner(self, query := self._regrouped(query), None).join()
        frame: Scope | Groups = Groups(query, scope) if is_grouped(query) else scope
        terms = [frame.known(column) or term_of(column, frame) for column in query.columns]
        outputs = list(map(frame.variable_of, terms))
        if query.distinct:
            pairs = zip(query.columns, outputs, strict=True)
            outputs = [
                t if t.whole or isinstance(c, a.Value) else frame.identity(t.single())
                for c, t in pairs
            ]
            if any(order.by not in query.columns for order in query.order_by):
                raise UnsayableError("distinct rows in the order of a column that they lack")
        keys = [key for order in query.order_by for key in _keys(order, frame)]
        having = filter_of(test_of(query.having, frame)) if query.having else []
        lines, order = frame.pattern() + having, order_of(keys)
        found = Selection(lines, outputs, keys, order, query.distinct, query.offset, query.limit)
        return found.ranked(frame) if query.ties and keys and query.limit else found

    def _regrouped(self, select: a.Select) -> a.Select:
        """Distinct rows in the order of a value that they lack: each goes by its first value."""
        if not select.distinct or len(select.order_by) != 1 or is_grouped(select):
            return select
        (order,) = select.order_by
        if order.by in select.columns or free_sources(select):
            return select
        if kind_of(order.by, select.sources, self.mapping.dataset) == "text":
            return select
        first = a.Aggregate("max" if order.descending else "min", order.by)
        order_by = (replace(order, by=first),)
        return replace(select, distinct=False, group_by=select.columns, order_by=order_by)

    def first_cell(self, query: a.Query, frame: Frame) -> Term:
        selection = self.selection(query).at_most(1)
        frame.derived += block("OPTIONAL", selection.nested())
        return replace(selection.outputs[0].single(), is_optional=True, literal="")

    def exists(self, query: a.Query, frame: Frame, sought: Term | None) -> str:
        lines = self.witnesses(query, frame, sought)
        return all_of([*([sought.is_bound] if sought else []), f"EXISTS {{ {inline(lines)} }}"])

    def witnesses(self, query: a.Query, frame: Frame, sought: Term | None) -> Lines:
        """A pattern that has a solution if the query has a row, or one that holds `sought`."""
        if isinstance(query, a.Select) and is_plain(query):
            joiner = Joiner(self, query, frame)
            is_joined = sought and joiner.give(query.columns[0], sought)
            scope = joiner.join()
            if sought and not is_joined:
                member = term_of(query.columns[0], scope)
                scope.tests.append(compare_terms(sought, "=", member, (frame, scope)))
            return scope.pattern()
        selection, inner = self.selection(query), Frame(self)
        if sought is None:
            return selection.nested()
        test = compare_terms(sought, "=", selection.outputs[0].single(), (frame, inner))
        return selection.nested() + inner.derived + filter_of(test)

    def _side_by_side(self, branches: list[a.Query]) -> Selection:
        """A union in which no row can come from two branches, so its columns needn't be alike."""
        selects = (branch for branch in branches if isinstance(branch, a.Select))
        selections = [self.selection(replace(select, distinct=True)) for select in selects]
        lines, outputs = [selection.nested() for selection in selections], []
        for terms in zip(*(selection.outputs for selection in selections), strict=True):
            var, sorts = self.variables.new("cell"), {term.single().sort for term in terms}
            if len(sorts) > 1 or any(term.column or term.sort == "date" for term in terms):
                choices = tuple(replace(term, is_optional=True, literal="") for term in terms)
                outputs.append(Term(var, "text", True, choices=choices))
                continue
            outputs.append(Term(var, terms[0].sort, any(term.is_optional for term in terms)))
            for branch, term in zip(lines, terms, strict=True):
                branch.append(f"BIND({term.text} AS {var})")
        return Selection(union(lines), outputs)

    def _combine(self, query: a.Combine) -> Selection:
        sides = [self.selection(query.left), self.selection(query.right)]
        frames = [Frame(self), Frame(self)]
        outputs = []
        for left, right in zip(sides[0].outputs, sides[1].outputs, strict=True):
            pair, output = _as_one(left.single(), right.single(), frames)
            for frame, text in zip(frames, pair, strict=True):
                frame.derived.append(f"BIND({text} AS {output.text})")
            outputs.append(replace(output, is_bare=query.operator != "union"))
        side, cells = self.variables.new("side"), " ".join(term.text for term in outputs)
        branches = [
            [*selection.nested(), *frame.derived, f"BIND({number} AS {side})"]
            for number, (selection, frame) in enumerate(zip(sides, frames, strict=True))
        ]
        if query.operator == "union":
            return Selection(union(branches), outputs, distinct=True)
        test = f"MIN({side}) < MAX({side})" if query.operator == "intersect" else f"MAX({side}) = 0"
        head, tail = f"{{ SELECT {cells} WHERE", f"GROUP BY {cells} HAVING({test}) }}"
        return Selection(block(head, union(branches), tail), outputs)


def _branches(query: a.Query) -> list[a.Query]:
    if isinstance(query, a.Combine) and query.operator == "union":
        return _branches(query.left) + _branches(query.right)
    return [query]


def _are_apart(branches: list[a.Query]) -> bool:
    """Whether some column holds a different constant in each."""
    selects = [b for b in branches if isinstance(b, a.Select) and is_plain(b)]
    return len(selects) == len(branches) and any(
        len({cell for cell in cells if isinstance(cell, a.Value)}) == len(cells)
        for cells in zip(*(select.columns for select in selects), strict=True)
    )


def _as_one(left: Term, right: Term, frames: list[Frame]) -> tuple[list[str], Term]:
    """Expressions for two columns that are the same RDF term where the cells are equal."""
    var, is_optional = frames[0].new("cell"), left.is_optional or right.is_optional
    if left.whole or right.whole or left.sort != right.sort:
        raise UnsayableError("a set operation on columns of mixed kinds")
    if left.joins(right):
        assert left.column and right.column
        both = frames[0].draft.mapping.both(left.column, right.column)
        return [left.text, right.text], replace(
            left, text=var, is_optional=is_optional, column=both
        )
    left, right = frames[0].key(left), frames[1].key(right)
    if left.has_times != right.has_times:
        raise UnsayableError("a set operation on days and moments")
    texts = [f"{DOUBLE}({t.text})" if t.sort == "number" else t.text for t in (left, right)]
    column = left.column if left.column is right.column else None
    return texts, Term(var, left.sort, is_optional, column, has_times=left.has_times)


def _keys(order: a.Order, frame: Frame) -> list[Key]:
    if isinstance(order.by, a.Value):
        return []
    key = frame.variable_of(key_of(order.by, frame))
    if key.sort != "text":
        return [Key(key, order.descending)]
    folded = replace(key, text=frame.bind(f"LCASE({key.text})", "folded", key))
    return [Key(folded, order.descending), Key(key, order.descending)]
