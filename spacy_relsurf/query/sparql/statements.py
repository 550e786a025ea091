"""Patterns that match the graph's facts, in its export and in the RDF that it was read from."""

import re
from functools import cache

import numpy as np

from ...graph.origin import OBJECT_SLOT, SUBJECT_SLOT, Spelling, language_test, quote_text
from ...values.days import pack, to_seconds
from ..terms import LABEL, XSD
from .mapping import Mapping
from .properties import MIDNIGHT, Property, constant
from .syntax import (
    DECIMAL,
    DOUBLE,
    NOTHING,
    UNBOUND,
    Lines,
    UnsayableError,
    Variables,
    all_of,
    any_of,
    block,
    filter_of,
    listed,
    subquery,
    union,
    values,
)

_DATE = r"^[0-9]{4}(-[0-9]{2}(-[0-9]{2}(T[0-9]{2}:.*|Z|[+-][0-9]{2}:[0-9]{2})?)?)?$"
_NUMBER = r"^[+-]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][+-]?[0-9]+)?$"
_SPACES = r"[\\s\u00A0]"
_PLAIN, _EXACT = [[XSD + "string"]], [[XSD + "integer"], [XSD + "decimal"]]
_DURATIONS = {XSD + "duration", XSD + "dayTimeDuration"}
_TAGGED = "http://www.w3.org/1999/02/22-rdf-syntax-ns#langString"
_MOST_CHECKED, _MOST_BLANKS = 50_000, 100


class Statements:
    def __init__(self, mapping: Mapping) -> None:
        self.mapping, self.terms, self.graph = mapping, mapping.terms, mapping.graph
        self.exceptions = cache(self._exceptions)
        self.spelling = cache(self._spelling)

    def facts(self, relation: int, subject: str, object_: str, new: Variables) -> Lines:
        """One solution for each fact. A text is a plain string, whatever its tag or datatype."""
        iri, spelling = self.terms.relations[relation], self.spelling(relation)
        is_text = not self._holds_values(relation) and (
            self._is_mixed(relation) or spelling.respelt
        )
        dropped = [text for text, ours in spelling.respelt.items() if not ours]
        dropped += spelling.placeholders if self._holds_values(relation) else []
        if not (is_text or dropped or spelling.path or spelling.tests or spelling.implied):
            return [f"{subject} {iri} {object_} ."]
        listed(spelling.path.split("|"))
        target = object_ if object_.startswith("?") else new.new("object")
        raw = new.new("written") if is_text else target
        lines = [f"{subject} {spelling.path or iri} {raw} ."]
        for test in spelling.tests:
            lines += filter_of(test.replace(SUBJECT_SLOT, subject).replace(OBJECT_SLOT, raw))
        if dropped:
            listed(dropped)
            lines += filter_of(
                f"!isLiteral({raw}) || STR({raw}) NOT IN ({', '.join(map(quote_text, dropped))})"
            )
        if is_text:
            lines += self._tidied(raw, target, spelling, new)
        if spelling.implied:
            lines = union([lines, [values([subject, target], spelling.implied)]])
        if target != object_:
            return subquery(f"DISTINCT {subject}", [*lines, f"FILTER({target} = {object_})"])
        return subquery(f"DISTINCT {subject} {target}", lines)

    def members(self, table: str, var: str, new: Variables) -> Lines:
        """One solution for each of a table's records."""
        ends, others = self.mapping.cover(table)
        other = new.new("other") if ends else ""
        branches = [
            self.facts(end // 2, *((other, var) if end % 2 else (var, other)), new) for end in ends
        ]
        listed(others)
        blanks = self._blanks(var, others)
        if any(len(self.terms.spellings(node)) > 1 for node in others):
            raise UnsayableError(f"which texts are records of {table}")
        if named := [[self.terms.node(node)] for node in others if node not in blanks]:
            branches.append([values([var], named)])
        if blanks:  # only the export has labels for the IRIs that stand in for them
            exported = values([var], [[self.terms.node(node)] for node in blanks])
            branches += [*blanks.values(), [exported, f"{var} {LABEL} {new.new('label')} ."]]
        return subquery(f"DISTINCT {var}", union(branches))

    def is_among(self, var: str, nodes: list[int]) -> str:
        listed(nodes)
        terms = list(dict.fromkeys(t for node in nodes for t in self.terms.spellings(node)))
        tests = [
            f"{var} IN ({', '.join(terms)})" if terms[1:] else f"{var} = {t}" for t in terms[:1]
        ]
        for facts, _ in self._blanks(var, nodes).values():
            tests.append(all_of([f"isBlank({var})", f"EXISTS {{ {facts} }}"]))
        return any_of(tests)

    def keys(self, column: Property, var: str, key: str) -> Lines:
        """A solution for each of a column's nodes, with its key."""
        branches = [[values([var, key], column.keys)]]
        if self.terms.has_blanks(column.type):
            for node, lines in self._blanks(var, column.nodes.tolist()).items():
                if (found := column.key(column.code_of(node) or 0)) is not None:
                    branches.append([*lines, f"BIND({constant(found)} AS {key})"])
        return subquery(f"DISTINCT {var} {key}", union(branches)) if branches[1:] else branches[0]

    def _blanks(self, var: str, nodes: list[int]) -> dict[int, Lines]:
        """For those that are blank nodes in the source, a pattern that finds each there."""
        patterns: dict[int, Lines] = {}
        for node in filter(self.terms.is_blank, nodes):
            if len(patterns) == _MOST_BLANKS:
                raise UnsayableError(f"this without describing over {_MOST_BLANKS} blank nodes")
            if (said := self.terms.blanks.telling(node)) is None:
                raise UnsayableError(f"which blank node {self.graph.names[node]} is")
            facts = " ; ".join(f"{path} {term}" for path, term in said)
            patterns[node] = [f"{var} {facts} .", f"FILTER(isBlank({var}))"]
        return patterns

    def is_ready(self, column: Property) -> bool:
        """Whether a column's literals can be compared as they are."""
        assert column.relation is not None
        is_year = self.terms.kinds[column.type] == "date"
        is_mixed = self._is_mixed(column.relation)
        return not (is_year or is_mixed or column.has_strays or self.exceptions(column))

    def read_value(
        self, column: Property, raw: str, var: str, is_optional: bool, new: Variables
    ) -> Lines:
        """Binds `var` to the key of the literal `raw`, if it has one."""
        assert column.relation is not None
        text = f"STR({raw})"
        if column.sort == "date":
            value, pattern = f'SUBSTR(CONCAT({text}, "-01-01"), 1, 10)', _DATE
            if column.has_times:
                clock = f'SUBSTR(CONCAT(SUBSTR({text}, 11, 9), "{MIDNIGHT}"), 1, 9)'
                value = f"CONCAT({value}, {clock})"
        else:
            value, pattern = f"COALESCE({DECIMAL}({text}), {DOUBLE}({text}))", _NUMBER
        exceptions = self.exceptions(column)
        if column.has_strays or exceptions:
            value = f'IF(REGEX({text}, "{pattern}"), {value}, {UNBOUND})'
        if _DURATIONS.intersection(self.spelling(column.relation).datatypes):
            # Virtuoso keeps a duration as its seconds.
            is_seconds = f'CONTAINS(LCASE(STR(DATATYPE({raw}))), "duration")'
            value = f"({value}) / IF({is_seconds}, 60.0, 1)"
        if is_optional:
            value, text = f"IF(BOUND({raw}), {value}, {UNBOUND})", f'COALESCE({text}, "")'
        if not exceptions:
            return [f"BIND({value} AS {var})"]
        written, known = new.new("text"), new.new("known")
        cast = known if column.sort == "date" else f"{DECIMAL}({known})"
        return [
            f"BIND({text} AS {written})",
            *block("OPTIONAL", [values([written, known], exceptions)]),
            f"BIND(IF(BOUND({known}), {cast}, {value}) AS {var})",
        ]

    def _exceptions(self, column: Property) -> list[tuple[str, str]]:
        """The literals whose text is no plain number or ISO date, each with its key."""
        assert column.relation is not None
        graph, is_rdf = self.graph, bool(self.graph.schema.relations[column.relation].iri)
        is_dated = self.terms.kinds[column.type] == "date"
        is_plain = not (is_rdf and (is_dated or self._is_mixed(column.relation)))
        if is_plain and _is_exported_exactly(column):
            return []
        if len(column.nodes) > _MOST_CHECKED:
            raise UnsayableError("values that the graph holds less exactly than the table")
        originals: dict[str, list[str]] = {}
        for text, ours in self.spelling(column.relation).respelt.items():
            originals.setdefault(ours, []).append(text)
        keys: dict[str, str | float | None] = {}
        for node, code in zip(column.nodes.tolist(), column.codes.tolist(), strict=True):
            texts, key = [self.terms.text(node)], column.key(code)
            if is_rdf:
                texts += [graph.names[node], *originals.get(graph.names[node], ())]
            if any(keys.setdefault(text, key) != key for text in texts):
                raise UnsayableError("values that the graph holds less exactly than the table")
        odd = {text: key for text, key in keys.items() if _plain_key(text, column) != key}
        if None in odd.values():
            raise UnsayableError("values that the table leaves out of comparisons")
        return [(quote_text(text), constant(key)) for text, key in odd.items() if key is not None]

    def _tidied(self, raw: str, var: str, spelling: Spelling, new: Variables) -> Lines:
        text = f"STR({raw})"
        if self.graph.origin is None:
            text = (
                f'REPLACE(REPLACE({text}, "^{_SPACES}+|{_SPACES}+$", ""), "{_SPACES}{{2,}}", " ")'
            )
        respelt = [[quote_text(a), quote_text(b)] for a, b in spelling.respelt.items() if b]
        if not respelt:
            return [f"BIND(IF(isLiteral({raw}), {text}, {raw}) AS {var})"]
        written, ours = new.new("text"), new.new("tidy")
        return [
            f"BIND(IF(isLiteral({raw}), {text}, {NOTHING}) AS {written})",
            *block("OPTIONAL", [values([written, ours], respelt)]),
            f"BIND(IF(isLiteral({raw}), COALESCE({ours}, {written}), {raw}) AS {var})",
        ]

    def _spelling(self, relation: int) -> Spelling:
        graph = self.graph
        if not (iri := graph.schema.relations[relation].iri):
            return Spelling()
        if graph.origin is not None:
            return graph.origin.spellings.get(iri, Spelling())
        # A graph saved with no origin may have had any tag and spacing on its texts.
        objects = graph.triples[graph.triples[:, 1] == relation, 2]
        if self._holds_values(relation) or np.diff(graph.ids.offsets)[objects].all():
            return Spelling()
        test = language_test(self.terms.relations[relation], self.terms.lang)
        return Spelling(tests=[test], datatypes=[_TAGGED])

    def _is_mixed(self, relation: int) -> bool:
        """Whether equal cells may be different terms, or terms that SPARQL can't compare."""
        datatypes = self.spelling(relation).datatypes
        return bool(datatypes) and datatypes not in (
            _EXACT if self._holds_values(relation) else _PLAIN
        )

    def _holds_values(self, relation: int) -> bool:
        return self.terms.end_types[2 * relation + 1] in self.terms.kinds


def _plain_key(text: str, column: Property) -> str | float | None:
    """What `Statements.read_value` makes of a text that is no exception."""
    if column.sort == "number":
        return float(text) if re.match(_NUMBER, text) else None
    clock = (text[10:19] + MIDNIGHT)[:9] * column.has_times
    return (text + "-01-01")[:10] + clock if re.match(_DATE, text) else None


def _is_exported_exactly(column: Property) -> bool:
    """A quick proof, for a large table, that a column needs no exceptions."""
    held, cells = column.terms.graph.values[column.nodes], column.cells.values[column.codes]
    if column.terms.kinds[column.type] != "date":
        return column.sort == "number" and np.array_equal(held, cells, equal_nan=True)
    if column.sort == "date":
        return not (held < pack(1)).any() and np.array_equal(
            to_seconds(held), cells, equal_nan=True
        )
    return np.array_equal(held, pack(cells), equal_nan=True)
