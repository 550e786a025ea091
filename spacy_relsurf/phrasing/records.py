"""The records that a `Select` reads, in words: their names, conditions and ranking."""

import re
from functools import cached_property

from ..graph.records import ROW
from ..query import algebra as a
from ..query.tree import is_grouped, walk
from .clauses import Clauses, tested
from .english import Clause, joined, listed, ordinal, plural, spaced


class Records(Clauses):
    @property
    def nouns(self) -> str:
        return plural(self.frame.noun(self.frame.subject))

    @property
    def named(self) -> list[str]:
        """The records that the select picks out by name."""
        return self._naming[0]

    @property
    def is_named(self) -> bool:
        return bool(self.named) and not self.clauses

    @property
    def only_clause(self) -> Clause | None:
        clauses = [Clause("named", listed(self.named, "or"))] * bool(self.named) + self.clauses
        return clauses[0] if len(clauses) == 1 else None

    @cached_property
    def clauses(self) -> list[Clause]:
        """What narrows the records, beside their names."""
        frame, said = self.frame, list(self._naming[1])
        found = []
        for source, (name, tests) in self._full_names.items():
            if source != frame.subject:
                found.append(Clause("with", f"{frame.noun(source)} {name}"))
                said += tests
        found += [self.clause(t) for t in frame.tests if t not in said and not self._is_implied(t)]
        unmentioned = list(frame.unmentioned())
        for field, target in frame.links:
            role, table = frame.role(field), frame.table_of(field.source)
            if table and frame.record_of(target) == frame.subject and role != frame.noun(target):
                found.append(self.as_role(role, frame.naming.noun(table, many=True)))
                unmentioned = [name for name in unmentioned if name != field.source]
        return found + [Clause("with", f"any {frame.noun(name)}") for name in unmentioned]

    @cached_property
    def is_summary(self) -> bool:
        """Whether rows are really added up, and not only kept from repeating or put in order."""
        select = self.frame.select
        by_support = select.order_by == (a.Order(a.Aggregate("count"), True),) and not select.limit
        order = () if by_support and select.group_by else select.order_by
        return is_grouped(a.Select((), select.columns, having=select.having, order_by=order))

    @property
    def is_ranked(self) -> bool:
        return bool(self.frame.select.order_by) and self.frame.select.limit is not None

    def records(self, *, one: bool = False, brief: bool = False) -> str:
        frame = self.frame
        noun = frame.noun(frame.subject)
        if not frame.table and frame.sources:
            noun = self.nested(frame.sources[frame.subject].table)  # type: ignore[arg-type]
            noun = f"({noun})" if self.clauses or self.is_ranked else noun
            nouns = noun
        else:
            nouns = self.nouns
        if self.named:
            kind = "" if brief else f"the {nouns if self.named[1:] else noun}"
            nouns = noun = spaced(kind, listed(self.named))
        if self.is_ranked and not self.is_summary:
            best = self._ranking(frame.noun(frame.subject) if frame.table else "row")
            among = nouns if self.named or not frame.table else "those" * bool(self.clauses)
            return best + (f", among {spaced(among, joined(self.clauses))}" if among else "")
        only = self.only_clause
        if (
            only
            and only.lead == "that are"
            and not one
            and re.match(r"among the |\S+s of ", only.text)
        ):
            return only.text.removeprefix("among ")
        return spaced(noun if one else nouns, joined(self.clauses, one=one))

    def _ranking(self, noun: str) -> str:
        """As in "the 3 items with the lowest price"."""
        select = self.frame.select
        order, limit = select.order_by[0], select.limit
        many = noun if limit == 1 else f"{limit:,} {plural(noun)}"
        place = ordinal(select.offset + 1) if select.offset and limit == 1 else ""
        skipped = f"after the first {select.offset:,}" if select.offset and not place else ""
        if isinstance(order.by, a.Field) and order.by.column == ROW:
            end = "last" if order.descending else "first" * (not place)
            return spaced("the", place, end, many, "in the data", skipped)
        if things := self.counted(order.by):
            where = order.by.where  # type: ignore[union-attr]
            best = spaced(
                "most" if order.descending else "fewest",
                things,
                self.narrowing(where) if where else "",
            )
        else:
            by = order.by
            if (
                isinstance(by, a.Aggregate)
                and by.function == ("max" if order.descending else "min")
                and not by.where
            ):
                by = by.of or by
            best = f"{self.extreme(by, high=order.descending)} {self.term(by)}"
        return spaced("the", many, "with the", place, best, skipped)

    @cached_property
    def _naming(self) -> tuple[list[str], list[a.Condition]]:
        """The names of the subject's records, and the tests that give them."""
        for test in self.frame.tests:
            if (names := self.names(test)) and self.frame.is_subject(tested(test)):  # type: ignore[arg-type]
                return ([], []) if self._is_asked_by_key else (names, [test])
        name, tests = self._full_names.get(self.frame.subject, ("", []))
        return [name] * bool(name), tests

    @cached_property
    def _full_names(self) -> dict[str, tuple[str, list[a.Condition]]]:
        """By source, a name that is tested part by part, and those tests."""
        parts, found = {}, {}
        for test in self.frame.tests:
            match test:
                case a.Compare(a.Field() as field, "=", a.Value(value)):
                    parts[field] = str(value), test
        for source in self.frame.sources:
            table = self.frame.table_of(source)
            label = [a.Field(source, name) for name in table.label] if table else []
            if label[1:] and all(field in parts for field in label):
                words, tests = zip(*(parts[field] for field in label), strict=True)
                found[source] = " ".join(words), list(tests)
        return found

    @cached_property
    def _is_asked_by_key(self) -> bool:
        """Asked for the name of record 5, a restatement must not give the answer away."""
        table, frame = self.frame.table, self.frame
        if not table or not table.label or len(table.key) != 1 or table.key == table.label:
            return False
        key = a.Field(frame.subject, table.key[0])
        is_shown = a.Field(frame.subject, table.label[0]) in frame.select.columns
        return is_shown and any(isinstance(t, a.Compare) and t.left == key for t in frame.tests)

    def _is_implied(self, test: a.Condition) -> bool:
        """That what is asked for is not blank goes without saying."""
        select = self.frame.select
        if isinstance(test, a.Or):
            return all(map(self._is_implied, test.conditions))
        if not (isinstance(test, a.Not) and isinstance(test.condition, a.Blank)):
            return False
        field = test.condition.of
        is_reached = any(isinstance(t, a.In) and t.of == field for t in self.frame.tests)
        if (
            is_reached
            or self.frame.identity(field)
            or (len(select.columns) == 1 and any(field == part for part in walk(select.columns[0])))
        ):
            return True
        return field in select.group_by or any(field == near for near, _ in self.frame.links)
