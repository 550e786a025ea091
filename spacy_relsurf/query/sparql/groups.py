"""Grouping and aggregates.

An aggregate in SPARQL fails on a blank, and can neither narrow its rows nor count a record once. So
those that need any of that each get a subquery over the same rows, joined on the group's keys.
"""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from .. import algebra as a
from ..joins import counted_once
from ..tree import all_of as every_condition
from ..tree import output_parts
from .conditions import test_of
from .expressions import key_of, quotient, term_of
from .frames import Frame, Term
from .scope import OWN, Scope
from .syntax import TRUE, Lines, UnsayableError, all_of, block, filter_of, subquery

_FUNCTIONS = {"sum": "SUM", "mean": "AVG", "min": "MIN", "max": "MAX"}


class Rows(NamedTuple):
    """The rows that some aggregates take."""

    test: str = TRUE
    records: tuple[str, ...] = ()  # each combination of these counts once
    is_grouped: bool = True


@dataclass
class Totals:
    selected: dict[str, str] = field(default_factory=dict)  # variables, by their aggregate
    arguments: list[str] = field(default_factory=list)


class Groups(Frame):
    def __init__(self, select: a.Select, rows: Scope) -> None:
        super().__init__(rows.draft)
        self._select, self._rows = select, rows
        self._totals: dict[Rows, Totals] = {}
        self._terms: dict[a.Expression, Term] = {}
        self._identities: list[Term] = []
        self._carried: list[str] = []  # variables that the group's keys decide
        for key in select.group_by:
            if not isinstance(key, a.Value):
                term = rows.variable_of(term_of(key, rows))
                self._identities.append(identity := rows.identity(term))
                self._terms[key] = replace(term if term.whole else identity, literal="")
                self._carried += self._terms[key].variables

    def known(self, expression: a.Expression) -> Term | None:
        if expression not in self._terms:
            if isinstance(expression, a.Aggregate):
                self._terms[expression] = self._aggregate(expression)
            elif isinstance(expression, a.Share):
                self._terms[expression] = self._share(expression)
            elif isinstance(expression, a.Field):
                self._terms[expression] = self._other_column(expression)
        return self._terms.get(expression)

    def pattern(self) -> Lines:
        """One solution for each group. No expression may be added after this."""
        if self._identities or not self._totals:
            self._totals = {Rows(): Totals()} | self._totals
        is_joined = sum(rows.is_grouped for rows in self._totals) > 1
        keys = [self._rows.present(key) if is_joined else key.text for key in self._identities]
        pattern, lines = self._rows.pattern(), []
        for rows, totals in sorted(self._totals.items(), key=lambda item: item[0] != Rows()):
            shared = keys * rows.is_grouped + self._carried * (rows == Rows())
            grouped = " ".join(dict.fromkeys(shared))
            inner = pattern + filter_of(rows.test)
            if rows.records:
                distinct = dict.fromkeys([*shared, *rows.records, *totals.arguments])
                inner = subquery(f"DISTINCT {' '.join(distinct)}", inner)
            selected = [f"({call} AS {var})" for call, var in totals.selected.items()]
            head = " ".join([grouped, *selected]).strip() or f"(COUNT(*) AS {self.new('count')})"
            tail = f"GROUP BY {grouped}" * bool(grouped)
            if rows == Rows():
                lines += subquery(head, inner, tail)
            elif grouped:
                lines += block("OPTIONAL", subquery(head, inner, tail))
            else:
                size = self.new("rows")
                total = subquery(f"{head} (COUNT(*) AS {size})", inner)
                lines += block("OPTIONAL", total + filter_of(f"{size} > 0"))
        return lines + self.derived

    def _total(self, rows: Rows, call: str, argument: str, hint: str) -> str:
        totals = self._totals.setdefault(rows, Totals())
        totals.arguments += [argument] * bool(argument)
        if call not in totals.selected:
            totals.selected[call] = self.new(hint)
        return totals.selected[call]

    def _aggregate(self, wanted: a.Aggregate, *, is_grouped: bool = True) -> Term:
        scope, function = self._rows, wanted.function
        names = counted_once(wanted, self._select, self.draft.mapping.dataset)
        records = tuple(var for name in names for var in scope.record(scope.parts[name]))
        rows = Rows(test_of(wanted.where, scope) if wanted.where else TRUE, records, is_grouped)
        if function == "count":
            counted = ""
            if wanted.of is not None:
                term = scope.variable_of(term_of(wanted.of, scope))
                counted = scope.identity(term).text if wanted.distinct else term.whole or term.text
            call = f"COUNT({'DISTINCT ' * wanted.distinct}{counted})" if counted else "COUNT(*)"
            var = self._total(rows, call, counted, "count")
            return Term(
                var if rows == Rows() else self.bind(f"COALESCE({var}, 0)", "count"), "number"
            )
        assert wanted.of is not None
        key = scope.variable_of(key_of(wanted.of, scope))
        key = replace(key, whole="", literal="")
        if wanted.distinct and function in ("sum", "mean"):
            key = scope.identity(key)
        # With no rows a sum is 0 in SPARQL, so even a total that takes them all stands apart.
        test = all_of([rows.test, key.is_bound])
        if test == TRUE and not (self._identities and is_grouped):
            test = f"BOUND({key.text})"
        rows = rows._replace(test=test)
        call = f"{_FUNCTIONS[function]}({'DISTINCT ' * wanted.distinct}{key.text})"
        var, is_optional = self._total(rows, call, key.text, function), rows != Rows()
        if function in ("min", "max"):
            return replace(key, text=var, is_optional=is_optional, is_bare=True)
        return Term(var, "number", is_optional)

    def _share(self, wanted: a.Share) -> Term:
        if wanted.where:
            narrowed = replace(wanted.of, where=every_condition(wanted.of.where, wanted.where))
            part, whole = self._aggregate(narrowed), self._aggregate(wanted.of)
        else:
            part, whole = self._aggregate(wanted.of), self._aggregate(wanted.of, is_grouped=False)
        return quotient(Term(f"100 * COALESCE({part.text}, 0)", "number"), whole, self)

    def _other_column(self, wanted: a.Field) -> Term:
        term = term_of(wanted, self._rows)
        part = self._rows.parts.get(wanted.source)
        if part is None:
            raise UnsayableError("a grouped subquery that depends on each row")
        is_record = part.table and not self.draft.mapping.is_list(part.table)
        if is_record and self._rows.exposed(part, OWN) in [key.text for key in self._identities]:
            self._carried += term.variables
            return replace(term, literal="")
        functions = {p.function for p in output_parts(self._select) if isinstance(p, a.Aggregate)}
        if functions & {"min", "max"} or term.whole:
            raise UnsayableError("a column of one row of a group")
        rows = Rows(f"BOUND({term.text})")
        var = self._total(rows, f"SAMPLE({term.text})", term.text, wanted.column)
        return replace(term, text=var, is_optional=True, literal="")
