"""A plan in plain words, so that a person can catch a misreading."""

from collections.abc import Sequence
from functools import cached_property

from ..graph.records import ROW, Dataset
from ..query import algebra as a
from ..query.tree import conjuncts, first_select, is_grouped, walk
from .clauses import is_plain, tested
from .english import is_verbal, joined, listed, plural, predicate, spaced
from .frames import Frame
from .naming import Glossary, Naming
from .records import Records

_COMBINED = {"union": "together with", "intersect": "that are also", "except": "except"}


def restate(plan: a.Plan, dataset: Dataset, glossary: Glossary | None = None) -> str:
    """For any plan that an engine accepts."""
    outside = Restatement(Frame(a.Select((), ()), Naming(dataset, glossary)))
    return outside.nested(plan) if isinstance(plan, a.Query) else f"whether {outside.claim(plan)}"


class Restatement(Records):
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
            case a.Not(denied):
                return self.claim(denied, negated=not negated)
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
                fixed = [c.value for c in first.columns if isinstance(c, a.Value)]
                if fixed[1:] and any(value and isinstance(value, str) for value in fixed):
                    tests = [t for t in conjuncts(first.where) if not isinstance(t, a.Not)]
                    return self.inner(a.Select(first.sources[:1], (), a.And(tuple(tests))))
        return None

    @property
    def lists_facts(self) -> bool:
        return self._facts is not None


def _is_total(expression: a.Expression) -> bool:
    return is_grouped(a.Select((), (expression,)))
