"""A `Select` as a person sees it: one kind of record, with the joins that reach others left out."""

from collections.abc import Iterator
from dataclasses import replace

from ..graph.records import ROW, Column, Table
from ..query import algebra as a
from ..query.kinds import kind_of, origin_of
from ..query.tree import conjuncts, first_select, output_parts, walk
from .english import is_verbal, spaced
from .naming import Key, Naming


class Frame:
    def __init__(
        self, select: a.Select, naming: Naming, outer: "Frame | None" = None, subject: str = ""
    ) -> None:
        self.select, self.naming, self.outer = select, naming, outer
        self.sources = {source.name: source for source in select.sources}
        self.in_sight: list[a.Source] = [*(outer.in_sight if outer else ()), *select.sources]
        self._same: dict[str, str] = {}  # from a source to another that has the same record
        self.links: list[tuple[a.Field, str]] = []  # joins, from a column to the source it names
        joins = [term for source in select.sources for term in conjuncts(source.on)]
        self.tests = [*filter(None, map(self._beyond_keys, joins)), *conjuncts(select.where)]
        self.subject = self.record_of(subject or self._subject())

    @property
    def table(self) -> Table | None:
        """The subject's, unless that is a query."""
        table = self.table_of(self.subject)
        return table and self.naming.home(table)

    def holder(self, source: str) -> "Frame":
        return self if source in self.sources or not self.outer else self.outer.holder(source)

    def table_of(self, name: str) -> Table | None:
        source = self.holder(name).sources.get(name)
        table = source and source.table
        return self.naming.dataset.table(table) if isinstance(table, str) else None

    def record_of(self, source: str) -> str:
        while source in self._same:
            source = self._same[source]
        return source

    def column_of(self, part: object) -> Key | None:
        """The table and column, if the part is a table's field."""
        if isinstance(part, a.Field) and (table := self.table_of(part.source)):
            return Key(table, part.column)
        return None

    def identity(self, part: object) -> Key | None:
        column = self.column_of(part)
        return self.naming.identity(*column) if column else None

    def target(self, part: object) -> Key | None:
        column = self.column_of(part)
        return self.naming.target(*column) if column else None

    def is_own(self, part: object) -> bool:
        return isinstance(part, a.Field) and self.record_of(part.source) == self.subject

    def is_subject(self, part: object) -> bool:
        return self.is_own(part) and self.identity(part) is not None

    def role(self, field: a.Field) -> str:
        table = self.table_of(field.source)
        assert table
        return self.naming.role(table, field.column)

    def noun(self, source: str) -> str:
        """What the record of a source is to the subject."""
        if (holder := self.holder(source)) is not self:
            return f"that {holder.noun(source)}"
        source, table = self.record_of(source), self.table_of(source)
        noun = self.naming.noun(table) if table else "row"
        if source == self.subject:
            return noun
        for field, target in self.links:
            if self.record_of(target) == source:
                role = self.role(field)
                is_far = self.sources[field.source].alias and not self.is_own(field)
                return spaced(self._first_noun(field.source) if is_far else "", role)
        return f"other {noun}" if table and self.naming.home(table) is self.table else noun

    def _first_noun(self, source: str) -> str:
        roles = (self.role(field) for field, target in self.links if target == source)
        return next(roles, "")

    def words(self, field: a.Field, *, as_record: bool = False) -> str:
        """A table's column. `as_record` says that its values are given as records' names."""
        table = self.table_of(field.source)
        assert table
        noun = self.noun(field.source)
        is_label = table.label == (field.column,) and not self.is_own(field)
        is_hidden = field.column == ROW or (table.owner and self.identity(field))
        if is_label or is_hidden or (as_record and self.identity(field)):
            return noun
        words = self.role(field) if as_record else self.naming.column(table, field.column)
        if self.is_own(field) or f"{words} ".startswith(f"{noun} "):
            return words
        words = words.removeprefix(f"{noun.rpartition(' ')[2]} ")
        return f"{words} of those “{noun}”" if is_verbal(noun) else f"{noun} {words}"

    def verb(self, part: object) -> str:
        """The header of the subject's own column, if that reads as a predicate."""
        column = self.column_of(part)
        header = self.naming.header(*column) if column and self.is_own(part) else ""
        return header if is_verbal(header) else ""

    def is_code(self, part: object) -> bool:
        column = self.column_of(part)
        return bool(column and self.naming.is_code(*column))

    def measure(self, expression: a.Expression) -> Column:
        """The kind, unit and scale of an expression's values."""
        return _measure(expression, self.in_sight, self.naming)

    def unmentioned(self) -> Iterator[str]:
        """The sources that are joined only so that the subject must have one."""
        read = [*self.tests, replace(self.select, sources=(), where=None)]
        fields = (part for root in read for part in walk(root) if isinstance(part, a.Field))
        named = {self.subject, *(self.record_of(field.source) for field in fields)}
        ends = [end for field, target in self.links for end in (field.source, target)]
        for name, source in self.sources.items():
            is_end = ends.count(name) <= 1 and self.table_of(name) and not source.outer
            if is_end and self.record_of(name) not in named:
                yield name

    def _beyond_keys(self, term: a.Condition) -> a.Condition | None:
        """Notes a join along a key. Any other is a condition that a person should see."""
        if not isinstance(term, a.Compare) or term.operator != "=":
            return term
        for near, far in ((term.left, term.right), (term.right, term.left)):
            if not (isinstance(near, a.Field) and isinstance(far, a.Field)):
                return term
            if not {near.source, far.source} <= self.sources.keys():
                return term
            query, table = self.sources[near.source].table, self.table_of(far.source)
            if not isinstance(query, str) and near.column == "0" and table:
                if isinstance(query, a.Select):
                    query = replace(query, columns=query.columns[:1])
                return a.In(far, query)
            own = self.identity(near)
            if own and own == self.identity(far) and self.table_of(near.source).owner:  # type: ignore[union-attr]
                if (first := self.record_of(near.source)) != (last := self.record_of(far.source)):
                    self._same[first] = last
                return None
            if table and self.target(near) == (self.identity(far) or (table, far.column)):
                self.links.append((near, far.source))
                return None
        return term

    def _subject(self) -> str:
        """What is counted or added up, or else what is shown."""
        totals = [part for part in output_parts(self.select) if isinstance(part, a.Aggregate)]
        for root in (*totals[:1], *self.select.columns):
            if isinstance(root, a.Aggregate) and root.of is None:
                targets = {self.record_of(target) for _, target in self.links}
                finest = (name for name in self.sources if self.record_of(name) not in targets)
                return next(finest, next(iter(self.sources), ""))
            for part in walk(getattr(root, "of", root), into_queries=False):
                if isinstance(part, a.Field) and part.source in self.sources:
                    return part.source
        return next(iter(self.sources), "")


def _measure(expression: a.Expression, sources: list[a.Source], naming: Naming) -> Column:
    match expression:
        case a.Field():
            origin, around = origin_of(expression, sources, naming.dataset)
            return origin if isinstance(origin, Column) else _measure(origin, list(around), naming)
        case a.Share():
            return Column("", "number", "%")
        case a.Select() | a.Combine():
            select = first_select(expression)
            return _measure(select.columns[0], [*sources, *select.sources], naming)
    kind = kind_of(expression, sources, naming.dataset)
    parts: list[a.Expression] = []
    if isinstance(expression, a.Aggregate) and expression.function != "count" and expression.of:
        parts = [expression.of]
    elif isinstance(expression, a.Arithmetic) and (expression.operator in "+-" or kind != "number"):
        parts = [expression.left, expression.right]
    alike = (m for part in parts if (m := _measure(part, sources, naming)).kind == kind)
    return next(alike, Column("", kind))
