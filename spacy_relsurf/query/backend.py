"""What the embedded store and a remote endpoint have in common: running plans."""

from abc import ABC, abstractmethod
from functools import cached_property

from ..errors import RelsurfError
from ..graph.model import Graph
from .errors import TooCostlyError
from .old_sparql import Query, write_query
from .plan import Plan
from .result import Result, Solutions, read_result
from .statistics import Statistics
from .terms import Terms

ROW_LIMIT = 1000
MAX_COST = 2_000_000  # triples read: a few seconds


class Backend(ABC):
    """Runs plans on a graph. `lang` is the language tag that text may have in the source RDF."""

    def __init__(self, graph: Graph, lang: str = "en") -> None:
        self.graph = graph
        self.terms = Terms(graph, lang)

    def compile(self, plan: Plan, *, limit: int = ROW_LIMIT) -> Query:
        """The plan's SPARQL and estimated cost. Nothing is opened or run.

        Raises `PlanError` if the plan doesn't fit the schema, and `TooCostlyError` if it is huge.
        """
        if limit < 1:
            raise RelsurfError(f"The row limit is {limit}. Set it to 1 or more.")
        return write_query(plan, self._statistics, limit)

    def run(
        self, plan: Plan | Query, *, limit: int = ROW_LIMIT, max_cost: float = MAX_COST
    ) -> Result:
        """Answer a plan, or a query from `compile`, which has its own limit.

        A running query can't be cancelled, so one estimated past `max_cost` raises
        `TooCostlyError` instead.
        """
        query = plan if isinstance(plan, Query) else self.compile(plan, limit=limit)
        if query.cost > max_cost:
            raise TooCostlyError(
                f"The query would read about {query.cost:,.0f} triples, and the limit is "
                f"{max_cost:,.0f}. Narrow the question, or raise max_cost."
            )
        return read_result(query, self._solve(query), self._statistics)

    @cached_property
    def _statistics(self) -> Statistics:
        return Statistics(self.terms)

    @abstractmethod
    def _solve(self, query: Query) -> Solutions: ...
