"""A plan's conditions in words, as they follow a noun: "with a price over $5", "made by X"."""

import re
from abc import abstractmethod

from ..graph.records import ROW
from ..query import algebra as a
from ..query.tree import conjuncts, is_grouped
from .english import Clause, is_verbal, joined, listed, plural, predicate, spaced
from .terms import Terms, cycle_of, dated

Test = a.Compare | a.Between | a.Match | a.Blank | a.In

_AMOUNTS = {
    "=": "",
    "!=": "other than",
    "<": "under",
    "<=": "at most",
    ">": "over",
    ">=": "at least",
}
_TIMES = {"=": "in", "!=": "outside", "<": "before", "<=": "up to", ">": "after", ">=": "since"}
_PLACES = {"anywhere": "containing", "start": "starting with", "end": "ending in", "whole": ""}


class Clauses(Terms):
    @abstractmethod
    def records(self) -> str:
        """The records that the select reads, with its conditions and ranking."""

    @property
    @abstractmethod
    def only_clause(self) -> Clause | None:
        """The clause that narrows the records, where there is just one."""

    @property
    @abstractmethod
    def is_named(self) -> bool:
        """Whether the records are told by their names, and nothing more."""

    def narrowing(self, condition: a.Condition) -> str:
        return joined([self.clause(term) for term in conjuncts(condition)])

    def clause(self, condition: a.Condition, *, negated: bool = False) -> Clause:
        match condition:
            case a.Not(inner):
                return self.clause(inner, negated=not negated)
            case a.And(terms) | a.Or(terms):
                word = "and" if isinstance(condition, a.And) else "or"
                clauses = [self.clause(term) for term in terms]
                lead = "with" if all(clause.lead == "with" for clause in clauses) else ""
                text = joined(clauses, word).removeprefix(lead).strip()
                if negated:
                    return Clause("other than those", spaced(lead, text), True)
                return Clause(lead, spaced("either" * (word == "or"), text), word == "and")
            case a.Exists(query):
                found = self.existing(query)
                return Clause("for which there are", spaced("no" * negated, found), True)
            case a.Compare(a.Value() as left, operator, right) if not isinstance(right, a.Value):
                mirrored = a.Compare(right, a.MIRRORED.get(operator, operator), left)
                return self.clause(mirrored, negated=negated)
        if clause := self._along_link(condition) or self._flag(condition):
            return clause.negated() if negated else clause
        return self._test(condition, negated)

    def existing(self, query: a.Query) -> str:
        """A query whose columns don't matter."""
        inner = self.inner(query)
        return inner.records() if is_plain(query) and inner.frame.table else self.nested(query)

    def names(self, test: a.Condition) -> list[str]:
        """The records that a test picks out by a key, if they all have names."""
        match test:
            case a.Compare(field, "=", a.Value() as value):
                values: tuple[a.Value, ...] = (value,)
            case a.In(field, tuple() as values):
                pass
            case _:
                return []
        if not (key := self.frame.identity(field) or self.frame.target(field)):
            return []
        names = [self.frame.naming.record(key, value.value) for value in values]
        return list(filter(None, names)) if all(names) else []

    def outcome(self, test: Test, negated: bool = False) -> str:
        """What a test says of its expression: "over 5", "in March", "A or B"."""
        of = tested(test)
        is_time = self._is_time(of)

        def side(part: a.Expression) -> str:
            if isinstance(part, a.Value):
                return self.value(part, of)
            words = self.term(part)
            return words if words.startswith(("the ", "that ")) else f"the {words}"

        match test:
            case a.Compare(_, operator, right):
                if negated and operator == "=":
                    operator, negated = "!=", False
                word = (_TIMES if is_time else _AMOUNTS)[operator]
                if not isinstance(right, a.Value) and operator == "=":
                    word = "equal to"
                elif word == "in" and _is_day(of, right):
                    word = "at" if cycle_of(of) == "hour" else "on"
                text = spaced(word, side(right))
            case a.Between(_, low, high):
                text = f"from {side(low)} to {side(high)}"
            case a.Match(_, said, place):
                text = spaced(_PLACES[place], f"“{said}”")
            case a.In(_, tuple() as values):
                text = spaced("in" * is_time, listed([*map(side, values)], "or") or "nothing")
            case a.In(_, query):
                text = self.nested(query)  # type: ignore[arg-type]
                is_one = isinstance(query, a.Select) and is_grouped(query) and not query.group_by
                text = f"equal to the {text}" if is_one else f"among {text}"
            case _:
                text = "blank"
        return spaced("not" * negated, text)

    def _test(self, test: Test, negated: bool) -> Clause:
        of, frame = tested(test), self.frame
        is_open = any(isinstance(part, a.Query) for part in vars(test).values())
        if names := self.names(test):
            words = frame.words(of, as_record=True)  # type: ignore[arg-type]
            if frame.is_subject(of):
                return Clause("other than" if negated else "named", listed(names, "or"))
            return _having(frame.verb(of) or words, listed(names, "or"), negated)
        if isinstance(test, a.Blank):
            words = frame.words(of, as_record=True) if frame.target(of) else self.term(of)  # type: ignore[arg-type]
            if is_verbal(words):
                return _having(words, "anything", not negated)
            return Clause("with", f"{'any' if negated else 'no'} {words}")
        outcome = self.outcome(test, negated)
        if (things := self.counted(of)) and not is_open and of.where is None:  # type: ignore[union-attr]
            return Clause("with", f"{outcome} {things}")
        if self._is_time(of) and cycle_of(of) != "day_of_month":
            words = self.term(dated(of))
            if verb := re.fullmatch(r"(\w+ed)(?: (?:at|on|in))?", words):
                return Clause("", f"{verb[1]} {outcome}", is_open)
            if self.is_only_date(dated(of)):
                return Clause("", outcome, is_open)
            return Clause("with", f"{words} {outcome}", is_open)
        words = frame.verb(of) or self.term(of)
        if isinstance(of, a.Field) and of.column == ROW:
            words = spaced(words * (not frame.is_own(of)), "position")
        if negated and is_verbal(words):
            return _having(words, self.outcome(test), True)._replace(is_open=is_open)
        return _having(words, outcome)._replace(is_open=is_open)

    def _flag(self, test: Test) -> Clause | None:
        match test:
            case a.Compare(a.Field() as field, "=", a.Value(bool() as holds)):
                first, _, rest = (words := self.term(field)).partition(" ")
                if rest and first in ("is", "has"):
                    found = Clause("that are" if first == "is" else "with", rest)
                    return found if holds else found.negated()
                return Clause("", f"marked {'as' if holds else 'as not'} {words}")
        return None

    def _along_link(self, test: Test) -> Clause | None:
        """`In` a query that gives keys, which is how a plan reaches lists and other records."""
        if not (isinstance(test, a.In) and isinstance(test.among, a.Select)):
            return None
        frame, near, far = self.frame, test.of, test.among.columns[0]
        if not (isinstance(near, a.Field) and isinstance(far, a.Field)):
            return None
        inner = self.inner(test.among, far.source)
        key, far_key = frame.identity(near) or frame.target(near), inner.frame.identity(far)
        if not key or key != (far_key or inner.frame.target(far)):
            return None
        if not frame.is_subject(near):
            words = frame.verb(near) or frame.words(near, as_record=True)
            records = (
                inner.records() if is_plain(test.among) and far_key else self.nested(test.among)
            )
            return _having(words, spaced("among" * (not is_verbal(words)), records))._replace(
                is_open=True
            )
        if not is_plain(test.among):
            return Clause("that are", f"among {self.nested(test.among)}", True)
        if far_key and inner.only_clause:
            return inner.only_clause
        if far_key:
            return Clause("that are", f"among {inner.records()}", True)
        records = inner.records()
        return self.as_role(inner.frame.role(far), records)._replace(is_open=not inner.is_named)

    def as_role(self, role: str, records: str) -> Clause:
        """For a subject that other records link to."""
        if is_verbal(role):
            return Clause(
                "that", f"{records} {predicate(role, many=not records.startswith('the '))}"
            )
        if role == self.frame.noun(self.frame.subject):
            return Clause("with", records)
        return Clause("that are", f"{plural(role)} of {records}")

    def _is_time(self, expression: a.Expression) -> bool:
        if cycle := cycle_of(expression):
            return cycle != "day_of_month"
        return self.frame.measure(expression).kind in ("date", "year")


def is_plain(query: a.Query) -> bool:
    """Whether a query gives a row for every record that meets its conditions."""
    return isinstance(query, a.Select) and not (query.limit or query.offset or is_grouped(query))


def tested(test: Test) -> a.Expression:
    return test.left if isinstance(test, a.Compare) else test.of


def _having(words: str, value: str, negated: bool = False) -> Clause:
    if not is_verbal(words):
        return Clause("with", spaced(words, "other than" * negated, value))
    verb = predicate(words, many=True)
    found = (
        Clause("", f"{words} {value}")
        if verb.endswith(f" {words}")
        else Clause("that", f"{verb} {value}")
    )
    return found.negated() if negated else found


def _is_day(of: a.Expression, value: a.Expression) -> bool:
    if cycle := cycle_of(of):
        return cycle in ("weekday", "day_of_year", "hour")
    return isinstance(value, a.Value) and len(str(value.value)) >= len("2024-03-09")
