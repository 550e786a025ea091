"""The sources of a `Select` as a graph pattern."""

from dataclasses import dataclass, field, replace

from ..algebra import (
    Expression,
    Field,
    Source,
)
from .frames import Draft, Frame, Term
from .properties import Property
from .syntax import NOTHING, UNBOUND, Lines, UnsayableError, all_of, block, filter_of, values

OWN = ""  # the slot of a record's own node, which all the columns that name the record share


class OuterFieldError(UnsayableError):
    def __init__(self) -> None:
        super().__init__("a grouped or limited subquery that depends on each row")


@dataclass
class Part:
    """One source. Its slots are columns, or `OWN`."""

    source: Source
    table: str = ""  # or else it is a query, with these `lines` and `outputs`
    lines: Lines = field(default_factory=list)
    outputs: list[Term] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)  # by slot
    columns: dict[str, Property] = field(default_factory=dict)
    required: set[str] = field(default_factory=set)
    joined: dict[str, Term] = field(default_factory=dict)  # slots that equal an earlier term
    pinned: dict[str, list[str]] = field(default_factory=dict)  # slots that hold one of these terms
    terms: dict[str, Term] = field(default_factory=dict)  # by column, once an expression reads it
    readings: dict[str, Lines] = field(default_factory=dict)
    tests: list[str] = field(default_factory=list)


class Scope(Frame):
    """Columns are matched only once an expression has read them, so `pattern` is called last."""

    def __init__(self, draft: Draft, parent: Frame | None) -> None:
        super().__init__(draft)
        self.parent = parent
        self.parts: dict[str, Part] = {}
        self.first: Lines = []  # subqueries that narrow the rest
        self.tests: list[str] = []
        self.stand_ins: set[str] = set()  # variables for a join on a term that may be blank
        self.members: set[tuple[str, str]] = set()  # variables, each with a table that it is in

    def known(self, expression: Expression) -> Term | None:
        if not isinstance(expression, Field):
            return None
        if (part := self.parts.get(expression.source)) is None:
            if self.parent is None or (term := self.parent.known(expression)) is None:
                raise OuterFieldError
            return term
        if expression.column not in part.terms:
            part.terms[expression.column] = self._term(part, expression.column)
        return part.terms[expression.column]

    def owner(self, term: Term) -> Frame:
        is_ours = any(t.text == term.text for p in self.parts.values() for t in p.terms.values())
        return self if is_ours or self.parent is None else self.parent.owner(term)

    def peek(self, of: Expression) -> tuple[Part, str, Term] | None:
        """A field's source and slot, and its term but for the variable. Nothing is matched."""
        if not isinstance(of, Field) or (part := self.parts.get(of.source)) is None:
            return None
        if not part.table:
            return part, of.column, part.outputs[int(of.column)]
        column = self.draft.mapping.column(part.table, of.column)
        slot = OWN if column.relation is None else of.column
        term = Term(
            "", column.sort, False, column, not column.is_literal, has_times=column.has_times
        )
        return part, slot, term

    def require(self, part: Part, slot: str, term: Term) -> None:
        part.required.add(slot)
        if part.table and term.column:
            self._use(part, slot, term.column)

    def record(self, part: Part) -> list[str]:
        """Variables that tell a source's records apart."""
        if not part.table:
            raise UnsayableError("a total over a subquery that a join repeats")
        slots = [OWN, *self._item_slots(part)]
        return [self.exposed(part, slot) for slot in slots]

    def pattern(self) -> Lines:
        pins: Lines = []
        lines: Lines = []
        run: list[Part] = []
        for part in self.parts.values():
            if part.source.outer:
                lines += self._inner(run, pins)
                lines += self._keys_of(part)
                inside: Lines = []
                body = self._inner([part], inside)
                body += [
                    f"BIND({part.variables[slot]} AS {part.variables[f'?{slot}']})"
                    for slot in part.joined
                    if f"?{slot}" in part.variables
                ]
                lines += block("OPTIONAL", inside + body + filter_of(all_of(part.tests)))
                run = []
            elif keys := self._keys_of(part):
                lines += self._inner(run, pins) + keys
                run = [part]
            else:
                run.append(part)
        lines += self._inner(run, pins)
        tests = [line for test in self.tests for line in filter_of(test)]
        return pins + self.first + lines + self.derived + tests

    def variable(self, part: Part, slot: str) -> str:
        """The variable in the source's own pattern."""
        if slot not in part.variables:
            earlier = part.joined.get(slot)
            if earlier and not earlier.is_optional:
                part.variables[slot] = earlier.text
            else:
                owner = part.table and self.draft.mapping.dataset.table(part.table).owner
                part.variables[slot] = self.new(slot or owner or part.table)
                self.stand_ins.update([part.variables[slot]] if earlier else [])
        return part.variables[slot]

    def exposed(self, part: Part, slot: str) -> str:
        """A joined variable is bound even where an outer source has no match, so it is copied."""
        if not part.table and slot not in part.joined:
            return part.outputs[int(slot)].text
        var = self.variable(part, slot)
        if part.source.outer and slot in part.joined:
            if f"?{slot}" not in part.variables:
                part.variables[f"?{slot}"] = self.new(f"matched_{var}")
            return part.variables[f"?{slot}"]
        return var

    def _term(self, part: Part, name: str) -> Term:
        found = self.peek(Field(part.source.name, name))
        assert found is not None
        _, slot, term = found
        column, statements = term.column, self.draft.statements
        var = self.exposed(part, slot)
        if not part.table:
            is_optional = term.is_optional and slot not in part.joined
            return replace(term, text=var, is_optional=is_optional or part.source.outer)
        assert column is not None
        self._use(part, slot, column)
        is_optional = part.source.outer or not self._is_matched(part, slot)
        if not column.is_literal or statements.is_ready(column):
            return replace(term, text=var, is_optional=is_optional)
        key = self.new(f"{name}_value")
        part.readings[slot] = statements.read_value(
            column, var, key, is_optional, self.draft.variables
        )
        term = replace(term, text=key, is_optional=is_optional, literal=var)
        if not column.has_strays:
            return term
        whole = self.new(f"{name}_cell")
        part.readings[slot].append(
            f"BIND(COALESCE({key}, IF(BOUND({var}), STR({var}), {UNBOUND})) AS {whole})"
        )
        return replace(term, is_optional=True, whole=whole)

    def _use(self, part: Part, slot: str, column: Property) -> None:
        self.draft.read[column] = None
        if slot != OWN:
            part.columns[slot] = column

    def _item_slots(self, part: Part) -> list[str]:
        table = self.draft.mapping.dataset.table(part.table)
        if not table.owner:
            return []
        name = table.columns[1].name
        self._use(part, name, self.draft.mapping.column(part.table, name))
        return [name]

    def _is_matched(self, part: Part, slot: str) -> bool:
        if slot == OWN or slot in part.required or self.draft.mapping.is_list(part.table):
            return True
        return part.columns[slot].is_total

    def _keys_of(self, part: Part) -> Lines:
        return [
            f"BIND(COALESCE({term.text}, {NOTHING}) AS {self.variable(part, slot)})"
            for slot, term in part.joined.items()
            if term.is_optional
        ]

    def _inner(self, parts: list[Part], pins: Lines) -> Lines:
        """The patterns of sources that are joined with no outer join between them."""
        mapping, statements, new = self.draft.mapping, self.draft.statements, self.draft.variables
        matched: Lines = []
        optional: Lines = []
        ends: dict[str, list[int]] = {}
        for part in parts:
            if not part.table:
                matched += self._subquery(part)
                continue
            self._item_slots(part)
            node = self.variable(part, OWN)
            if OWN in part.pinned:
                pins.append(values([node], [[term] for term in part.pinned[OWN]]))
            for slot, column in sorted(part.columns.items(), key=lambda c: c[0] not in part.pinned):
                assert column.relation is not None
                var, terms = self.variable(part, slot), part.pinned.get(slot, [])
                if len(terms) == 1 and slot not in part.terms and slot not in part.joined:
                    var = var if self._is_counted(part) else terms[0]
                if terms and var.startswith("?"):
                    pins.append(values([var], [[term] for term in terms]))
                lines = statements.facts(column.relation, node, var, new)
                if self._is_matched(part, slot):
                    matched += lines
                    ends.setdefault(node, []).append(2 * column.relation)
                    ends.setdefault(var, []).append(2 * column.relation + 1)
                else:
                    optional += block("OPTIONAL", lines)
        for part in parts:
            if part.table:
                table = mapping.dataset.table(part.table).owner or part.table
                node = self.variable(part, OWN)
                is_known = (node, table) in self.members and not part.source.outer
                if not (is_known or any(mapping.is_within(e, table) for e in ends.get(node, ()))):
                    matched += statements.members(table, node, new)
                    self.draft.ends.update(mapping.cover(table)[0])
                if not part.source.outer:
                    self.members.add((node, table))
        readings = [line for part in parts for lines in part.readings.values() for line in lines]
        return matched + optional + readings

    def _is_counted(self, part: Part) -> bool:
        """Whether `record` may have handed out the variable of a list's item."""
        return self.draft.mapping.is_list(part.table) and len(self.parts) > 1

    def _subquery(self, part: Part) -> Lines:
        if not part.joined:
            return part.lines
        lines = list(part.lines)
        for slot in part.joined:
            output = part.outputs[int(slot)]
            lines += filter_of(output.is_bound)
            lines.append(f"BIND({output.text} AS {self.variable(part, slot)})")
        return block("", lines)
