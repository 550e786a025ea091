"""A plan in plain words, so that a person can catch a misreading."""

import re
from collections.abc import Sequence
from functools import cached_property

from ..graph.records import ROW, Dataset
from ..query import algebra as a
from ..query.tree import conjuncts, first_select, is_grouped, walk
from .clauses import Clauses, is_plain, tested
from .english import Clause, is_verbal, joined, listed, ordinal, plural, predicate, spaced
from .frames import Frame
from .naming import Glossary, Naming

_COMBINED = {"union": "together with", "intersect": "that are also", "except": "except"}


def restate(plan: a.Plan, dataset: Dataset, glossary: Glossary | None = None) -> str:
    """For any plan that an engine accepts."""
    outside = Restatement(Frame(a.Select((), ()), Naming(dataset, glossary)))
    return outside.nested(plan) if isinstance(plan, a.Query) else f"whether {outside.claim(plan)}"


class Restatement(Clauses):
    """Of the select in its frame."""

    def nested(self, query: a.Query) -> str:
        if isinstance(query, a.Select):
            return self.inner(query).whole()
        left, right = (self.nested(side) for side in (query.left, query.right))
        right = f"({right})" if isinstance(query.right, a.Combine) else right
        return f"{left}, {_COMBINED[query.operator]} {right}"

    def claim(self, condition: a.Condition, *, negated: bool = False) -> str:
        """A condition that reads no source of its own."""
        match condition:
            case a.Not(inner):
                return self.claim(inner, negated=not negated)
            case a.And(terms) | a.Or(terms):
                word = "and" if isinstance(condition, a.And) else "or"
                claims = (
                    f"({c})" if isinstance(t, a.And | a.Or) else c
                    for t in terms
                    if (c := self.claim(t))
                )
                return "it is false that " * negated + f", {word} ".join(claims)
            case a.Exists(query):
                inner = self.inner(query)
                if is_plain(query) and inner.named and inner.clauses:
                    others = spaced(inner.nouns, joined(inner.clauses))
                    verb = "is not" if negated else "is"
                    return f"{listed(inner.named, 'or')} {verb} among the {others}"
                return f"the data {'lacks' if negated else 'has'} {self.existing(query)}"
        words = self.term(tested(condition)).removeprefix("the ")
        return f"the {words} is {self.outcome(condition, negated)}"

    def whole(self) -> str:
        select = self.frame.select
        if (
            all(isinstance(column, a.Query | a.Arithmetic | a.Value) for column in select.columns)
            and not self._reads_rows
        ):
            return listed([self.term(column) for column in select.columns])
        if facts := self._facts:
            return f"everything about {facts.records()}"
        if self.is_summary:
            return self._summary()
        return ", ".join(
            filter(None, [self._of(self.shown, self.records()), self._order(ranked=True)])
        )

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
    def shown(self) -> list[str]:
        """The words for each column but those that name the subject."""
        frame, columns = self.frame, self.frame.select.columns
        if not frame.table and len(frame.sources) == 1:
            inner = first_select(frame.sources[frame.subject].table)  # type: ignore[arg-type]
            if columns == tuple(a.Field(frame.subject, str(i)) for i in range(len(inner.columns))):
                return []
        own = {c.column for c in columns if isinstance(c, a.Field) and frame.is_own(c)}
        if (
            frame.table
            and len(frame.table.columns) > 2
            and own >= {c.name for c in frame.table.columns}
        ):
            return ["all details", *self._words([c for c in columns if not frame.is_own(c)])]
        words = self._words(columns)
        if len(words) == 1 and frame.is_own(columns[0]) and not self._is_asked_by_key:
            is_label = frame.table and frame.table.label and own == set(frame.table.label)
            if is_label or frame.is_subject(columns[0]):
                return []
        return words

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

    def _of(self, shown: list[str], records: str) -> str:
        if len(shown) == 1 and is_verbal(shown[0]):
            many = (
                not records.startswith("the ")
                or len(self.named) > 1
                or (self.frame.select.limit or 0) > 1
            )
            return f"who or what {records} {predicate(shown[0], many=many)}"
        different = "different" * (self.frame.select.distinct and not self.named)
        if len(shown) == 1 and different:
            shown = [plural(shown[0])]
        return f"{spaced(different, listed(shown))} of {records}" if shown else records

    def _summary(self) -> str:
        select, frame = self.frame.select, self.frame
        totals = [c for c in select.columns if _is_total(c)]
        keys = self._words(select.group_by, as_records=True)
        plain = [c for c in select.columns if c not in totals]
        others = [w for w in self._words(plain, as_records=True) if w not in keys]
        having = joined([self.clause(term) for term in conjuncts(select.having)])
        is_narrowed = self.named or self.clauses or not frame.table
        scope = f"for {self.records()}" if is_narrowed else ""
        if not totals and keys:
            groups = self._ranking(listed(keys)) if self.is_ranked else listed([*map(plural, keys)])
            groups = spaced(groups, "among those" * bool(self.is_ranked and having), having)
            head = f"{listed(others)} of {groups}" if others else groups
            return ", ".join(filter(None, [head, scope, self._order(ranked=True)]))
        words = [*others, *map(self.term, totals)]
        if len(words) == 1 and totals and self._counts_subject(totals[0]):
            words, scope = [f"number of {self.records()}"], ""
            per = ", per" if is_narrowed else " per"
        elif keys:
            per = " per"
        else:
            is_alone = sum(not table.owner for table in frame.naming.dataset.tables) == 1
            is_said = not is_narrowed and (is_alone or self.nouns in listed(words))
            return ", ".join(
                filter(
                    None,
                    [
                        listed(words) + ("" if is_said else f" of {self.records()}"),
                        having and f"if {having}",
                        self._order(),
                    ],
                )
            )
        head = listed(words) + (f"{per} {listed(keys)}" if keys else "")
        return ", ".join(
            filter(None, [head, scope, having and f"only those {having}", self._order()])
        )

    def _counts_subject(self, total: a.Expression) -> bool:
        if not isinstance(total, a.Aggregate) or total.function != "count" or total.where:
            return False
        return total.of is None or self.frame.is_subject(total.of)

    @property
    def is_count(self) -> bool:
        """Whether the select gives the number of its records, and no more."""
        select = self.frame.select
        is_single = len(select.columns) == 1 and not (select.group_by or select.having)
        return is_single and self._counts_subject(select.columns[0])

    def _ranking(self, noun: str) -> str:
        """ "the 3 books with the lowest price"."""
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

    def _order(self, *, ranked: bool = False) -> str:
        """`ranked` says that a ranking has told of the first key and the limit."""
        select = self.frame.select
        is_told = ranked and self.is_ranked
        totals = [column for column in select.columns if _is_total(column)]
        if (
            self.is_ranked
            and not (is_told or select.offset)
            and totals == [o.by for o in select.order_by]
        ):
            best = self.extreme(totals[0], high=select.order_by[0].descending)
            return spaced("only the", f"{select.limit:,}" * (select.limit != 1), best)
        orders = [o for o in select.order_by[is_told:] if self.is_summary or not _is_total(o.by)]
        parts = []
        for order in orders:
            if isinstance(order.by, a.Field) and order.by.column == ROW:
                parts.append(f"in the data's order{', reversed' * order.descending}")
                continue
            is_text = self.frame.measure(order.by).kind == "text"
            way = (
                ("A to Z", "Z to A")[order.descending]
                if is_text
                else f"{self.extreme(order.by, high=order.descending)} first"
            )
            parts.append(way if totals == [order.by] else f"by {self.term(order.by)}, {way}")
        cut = []
        if not is_told:
            cut += [f"skipping {select.offset:,}"] * bool(select.offset)
            if select.limit is not None:
                count = f"{select.limit:,}" * (select.limit != 1)
                cut.append(spaced("only the", "next" if select.offset else "first", count))
        return ", ".join(
            filter(None, ["then " * bool(is_told and parts) + ", then ".join(parts), *cut])
        )

    def _words(self, columns: Sequence[a.Expression], *, as_records: bool = False) -> list[str]:
        """Each once. A first and a last name are one name."""
        frame, found = self.frame, []
        for column in columns:
            table = frame.table_of(column.source) if isinstance(column, a.Field) else None
            if not (table and isinstance(column, a.Field)):
                found.append(self.term(column))
                continue
            label = [a.Field(column.source, name) for name in table.label]
            is_name = column in label and all(field in columns for field in label)
            if is_name and (label[1:] or (as_records and frame.naming.has_names(table))):
                found.append(
                    "name" if frame.is_own(column) and not as_records else frame.noun(column.source)
                )
            else:
                found.append(frame.words(column, as_record=as_records))
        return list(dict.fromkeys(found))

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
        """ "The name of customer 5" must not give its answer away."""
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

    @cached_property
    def _reads_rows(self) -> bool:
        select = self.frame.select
        parts = (p for column in select.columns for p in walk(column, into_queries=False))
        return (
            bool(self.frame.tests)
            or select.limit != 1
            or any(isinstance(p, a.Field | a.Aggregate | a.Share) for p in parts)
        )

    @cached_property
    def _facts(self) -> "Restatement | None":
        """The records of a list of facts, whose rows are a subject, a relation and an object."""
        match self.frame.select:
            case a.Select(
                (a.Source(a.Select() | a.Combine() as query),), order_by=(a.Order(a.Field()),)
            ):
                first = first_select(query)
                if sum(isinstance(column, a.Value) for column in first.columns) > 1:
                    tests = [t for t in conjuncts(first.where) if not isinstance(t, a.Not)]
                    return self.inner(a.Select(first.sources[:1], (), a.And(tuple(tests))))
        return None

    @property
    def lists_facts(self) -> bool:
        return self._facts is not None


def _is_total(expression: a.Expression) -> bool:
    return is_grouped(a.Select((), (expression,)))
