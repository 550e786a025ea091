"""What an expression becomes, and the place in a query where it is worked out."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace

from ..algebra import Expression, Query
from ..terms import LABEL
from .mapping import Mapping
from .properties import Property, Sort
from .statements import Statements
from .syntax import DOUBLE, NOTHING, TRUE, UNBOUND, Lines, UnsayableError, Variables, all_of, block


@dataclass(frozen=True)
class Term:
    text: str  # a variable or a constant
    sort: Sort
    is_optional: bool = False  # it may be unbound, which is a blank
    column: Property | None = None  # whose cell it is, if it is not computed
    is_node: bool = False  # it is the node that stands for that cell, and not the cell's key
    # Where some cells hold text in place of a value: a variable that holds either.
    whole: str = ""
    literal: str = ""  # the variable of the literal that the key was read from
    has_times: bool = False
    is_bare: bool = False  # it is shown by its value, and not as some cell was written
    # In a union of unlike columns, those of each branch. Such a term can be shown and nothing else.
    choices: tuple["Term", ...] = ()

    @property
    def is_bound(self) -> str:
        return f"BOUND({self.text})" if self.is_optional else TRUE

    @property
    def variables(self) -> list[str]:
        if self.choices:
            return [var for term in self.choices for var in term.variables]
        return [self.text, self.whole] if self.whole else [self.text]

    def single(self) -> "Term":
        if self.choices:
            raise UnsayableError("a use of a column that mixes kinds")
        return self

    def joins(self, other: "Term") -> bool:
        """Whether the two are equal just where they are the same RDF term."""
        ours, theirs = self.column, other.column
        if not (self.is_node and other.is_node and ours and theirs):
            return False
        if ours.type != theirs.type or not (ours.is_distinct and theirs.is_distinct):
            return False
        return ours.naming == theirs.naming


@dataclass
class Draft(ABC):
    """What all the parts of one query share."""

    mapping: Mapping
    statements: Statements
    variables: Variables = field(default_factory=Variables)
    read: dict[Property, None] = field(default_factory=dict)  # the columns, in order of use
    ends: set[int] = field(default_factory=set)  # those that tell a table's records

    @abstractmethod
    def first_cell(self, query: Query, frame: "Frame") -> Term: ...

    @abstractmethod
    def exists(self, query: Query, frame: "Frame", sought: Term | None) -> str: ...


class Frame:
    """A group of solutions. `derived` are the lines that add computed variables to them."""

    def __init__(self, draft: Draft) -> None:
        self.draft, self.new = draft, draft.variables.new
        self.derived: Lines = []
        self._keys: dict[str, Term] = {}
        self._bound: dict[str, str] = {}

    def known(self, expression: Expression) -> Term | None:
        """The term of a field or an aggregate, or of anything else that is already worked out."""
        return None

    def owner(self, term: Term) -> "Frame":
        """The frame, this one or one around it, that binds a term."""
        return self

    def bind(self, expression: str, hint: str, *inputs: Term) -> str:
        """A variable that is blank where an input is. Virtuoso would take that for empty text."""
        if (test := all_of(term.is_bound for term in inputs)) != TRUE:
            expression = f"IF({test}, {expression}, {UNBOUND})"
        if expression not in self._bound:
            self._bound[expression] = self.new(hint)
            self.derived.append(f"BIND({expression} AS {self._bound[expression]})")
        return self._bound[expression]

    def variable_of(self, term: Term) -> Term:
        return term if term.text[0] == "?" else replace(term, text=self.bind(term.text, "value"))

    def key(self, term: Term) -> Term:
        """What a term is compared by: for a node, its cell's text or value."""
        if not term.is_node:
            return term
        if (owner := self.owner(term)) is not self:
            return owner.key(term)
        column = term.column
        assert column is not None
        if (place := f"{term.text} {id(column)}") not in self._keys:
            self._keys[place] = replace(
                term,
                text=self._look_up(term, column),
                is_node=False,
                is_optional=term.is_optional or column.has_strays,
            )
        return self._keys[place]

    def identity(self, term: Term) -> Term:
        """A term that is the same RDF term wherever its cells are equal."""
        if term.is_node:
            if term.column and term.column.is_distinct:
                return term
            if term.column and term.column.has_strays:
                raise UnsayableError("a column of both values and other text")
            return self.key(term)
        if term.whole:
            return replace(term, text=term.whole, whole="", literal="")
        if term.sort == "number" and not term.column:
            return replace(term, text=self.bind(f"{DOUBLE}({term.text})", "number", term))
        return term

    def present(self, term: Term) -> str:
        """A variable that is never unbound, and so can be joined on."""
        if not term.is_optional:
            return term.text
        return self.bind(f"COALESCE({term.text}, {NOTHING})", f"{term.text}_or_nothing")

    def has_free_key(self, column: Property) -> bool:
        """Whether the key can be had without listing the column in the query."""
        terms = self.draft.mapping.terms
        return (terms.is_text(column.type) or not terms.is_rdf) and column.is_named

    def _look_up(self, term: Term, column: Property) -> str:
        is_free = self.has_free_key(column)
        if is_free and self.draft.mapping.terms.is_text(column.type):
            return term.text
        node, key = self.present(term), self.new(f"{term.text}_name")
        statements = self.draft.statements
        lines = [f"{node} {LABEL} {key}"] if is_free else statements.keys(column, node, key)
        self.derived += block("OPTIONAL", lines)
        return key
