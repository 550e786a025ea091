"""The text of a plan's query, with what is needed to read its results."""

from dataclasses import dataclass, replace

from ...graph.model import Graph
from ...graph.records import Dataset
from ..algebra import Exists, Plan, Query, Select
from ..backends import ROW_LIMIT
from ..errors import PlanError
from .conditions import test_of
from .frames import Term
from .mapping import Mapping
from .properties import Property
from .queries import Queries
from .scope import Scope
from .statements import Statements
from .syntax import NOTHING, Lines, block, filter_of, subquery, union


@dataclass(frozen=True)
class Sparql:
    text: str
    outputs: list[Term]  # none for a yes or no
    # For a variable, the one that tells which blank node it holds, or all its number's digits.
    descriptions: dict[str, str]
    columns: list[Property]  # all that it reads
    relations: set[int]
    is_ordered: bool


class SparqlWriter:
    """Keep one for a data set, since it remembers how each column lies in the graph."""

    def __init__(self, dataset: Dataset, graph: Graph, lang: str = "en") -> None:
        self.mapping = Mapping(dataset, graph, lang)
        self.statements = Statements(self.mapping)

    def __reduce__(self) -> tuple:
        return type(self), (self.mapping.dataset, self.mapping.graph, self.mapping.terms.lang)

    def write(self, plan: Plan, *, limit: int = ROW_LIMIT) -> str | None:
        """For a plan that fits the data set, its query, or None if SPARQL can't say it."""
        try:
            return self.compile(plan, limit=limit).text
        except PlanError:
            return None

    def compile(self, plan: Plan, *, limit: int = ROW_LIMIT, in_full: bool = False) -> Sparql:
        """Asks for one row more than `limit`, which shows a cut. Raises `UnsayableError`.

        `in_full` also asks for each number as text, since Virtuoso sends six digits of a double.
        """
        queries = Queries(self.mapping, self.statements)
        outputs: list[Term] = []
        is_ordered = isinstance(plan, Select) and bool(plan.order_by)
        descriptions: dict[str, str] = {}
        if isinstance(plan, Query):
            selection = queries.selection(plan).at_most(limit + 1)
            outputs, lines = selection.outputs, list(selection.lines)
            if selection.distinct:
                outputs = [replace(term, literal="") for term in outputs]
            for term in (choice for output in outputs for choice in output.choices or [output]):
                if term.text in descriptions:
                    continue
                if term.is_node:
                    lines += self._describe(term, descriptions, queries)
                elif in_full and term.sort == "number":
                    text = descriptions[term.text] = queries.variables.new(f"{term.text}_text")
                    lines.append(f"BIND(STR({term.text}) AS {text})")
            more = [term.literal for term in outputs if term.literal] + [*descriptions.values()]
            lines = replace(selection, lines=lines).select(more)
        else:
            scope = Scope(queries, None)
            if isinstance(plan, Exists):
                lines = block("ASK", queries.witnesses(plan.query, scope, None))
            else:
                test = test_of(plan, scope)
                lines = block("ASK", scope.derived + filter_of(test))
        columns = list(queries.read)
        relations = {c.relation for c in columns if c.relation is not None}
        relations |= {end // 2 for end in queries.ends}
        return Sparql("\n".join(lines), outputs, descriptions, columns, relations, is_ordered)

    def _describe(self, term: Term, descriptions: dict[str, str], queries: Queries) -> Lines:
        """What is said of a blank node, since its label means nothing outside one reply."""
        assert term.column is not None
        terms, new = self.mapping.terms, queries.variables.new
        if not terms.has_blanks(term.column.type):
            return []
        node, path, other = new("node"), new("path"), new("other")
        branches = [
            [f"{node} {text} {other} BIND({number} AS {path})"]
            for number, text in enumerate(terms.blanks.paths(term.column.type))
        ]
        if not branches:
            return []
        said = descriptions[term.text] = new(f"{term.text}_said")
        fact = f'CONCAT(STR({path}), "=", ENCODE_FOR_URI(STR({other})))'
        lines = union(branches) + filter_of(f"isBlank({node}) && !isBlank({other})")
        lines = subquery(
            f'{node} (GROUP_CONCAT({fact}; SEPARATOR=" ") AS {said})', lines, f"GROUP BY {node}"
        )
        return [f"BIND(COALESCE({term.text}, {NOTHING}) AS {node})", *block("OPTIONAL", lines)]
