"""How to run a plan cheaply, and what it will cost, in triples read.

A node's members are found from one source, its *driver*, and each is then tested against the
node's other conditions. The driver is the source that makes the whole cheapest.
"""

from dataclasses import replace
from typing import Literal, NamedTuple

from .plan import AnyOf, Comparison, Condition, Link, Node, Range, Step, is_local
from .statistics import Statistics

# A condition of the node, its own names, or every node of its type.
Driver = Condition | Literal["named", "type"]
SORT_COST = 5  # of ordering one row


class Estimate(NamedTuple):
    rows: float
    work: float


class Estimator:
    """Estimates for the parts of one plan."""

    def __init__(self, statistics: Statistics) -> None:
        self.statistics = statistics
        self.terms = statistics.terms
        self._drivers: dict[Node, tuple[Driver, Estimate]] = {}

    def members(self, node: Node) -> Estimate:
        if not node.is_cut:
            return self.drive(node)[1]
        assert node.ranking and node.ranking.top
        rest = replace(node, ranking=None)
        rows, work = self.pairs(rest, self.ranking_link(node))[1]
        if isinstance(node.ranking.by, Link) and not node.ranking.descending:
            everyone = self.members(rest)
            rows, work = everyone.rows, work + everyone.work
        # One pass finds the cut, and a second the members that reach it.
        work = 2 * work + rows * (SORT_COST if node.ranking.top > 1 else 1)
        if isinstance(node.ranking.by, Link) and not node.ranking.descending:
            return Estimate(rows, work)  # most may tie, with none
        return Estimate(min(rows, 3 * node.ranking.top), work)

    def drive(self, node: Node) -> tuple[Driver, Estimate]:
        """The best driver of a node, its ranking aside."""
        if node not in self._drivers:
            options: list[tuple[Driver, Estimate]] = [
                (condition, self.source(node.type, condition))
                for condition in node.conditions
                if not (isinstance(condition, Link) and condition.negated)
            ]
            if node.named and node.type not in self.terms.kinds:
                options.insert(0, ("named", Estimate(len(node.named), len(node.named))))
            if not options:
                ends, rest = self.statistics.cover(node.type)
                work = sum(self.statistics.triples[end] for end in ends) + 10 * len(rest)
                options = [("type", Estimate(self.statistics.sizes[node.type], work))]
            totals = [(driver, self._restrict(node, found, driver)) for driver, found in options]
            self._drivers[node] = min(totals, key=lambda option: sum(option[1]))
        return self._drivers[node]

    def source(self, type_name: str, condition: Condition) -> Estimate:
        """Finding all nodes that meet a condition."""
        if isinstance(condition, Link):
            return self.pairs(Node(type_name), condition)[1]
        if isinstance(condition, AnyOf):
            found = [self.members(Node(type_name, conditions=(link,))) for link in condition.links]
            return Estimate(sum(rows for rows, _ in found), sum(work for _, work in found))
        triples = self.statistics.triples[2 * condition.relation]
        return Estimate(triples, triples + self._bound(condition))

    def pairs(self, node: Node, link: Link) -> tuple[Literal["near", "far", "scan"], Estimate]:
        """Finding a node's members with what the link leads to: where to start, and the cost."""
        step, options = link.step, {}
        if self._can_start(node):
            found = self._hop(node, step)
            options["near"] = self._restrict(link.node, found)
        if self._can_start(link.node):
            found = self._hop(link.node, Step(link.relation, not link.inverse))
            options["far"] = self._restrict(node, found)
        rows = triples = self.statistics.triples[step.near]
        for end, side in ((step.near, node), (step.far, link.node)):
            if side.type in self.terms.kinds:
                rows = min(rows, self._triples_matching(end, side))
        if not options or triples < min(found.work for found in options.values()):
            options["scan"] = self._restrict(
                node, self._restrict(link.node, Estimate(rows, triples))
            )
        return min(options.items(), key=lambda option: option[1].work)  # type: ignore[return-value]

    def ranking_link(self, node: Node) -> Link:
        """The link to what a node is ranked by."""
        assert node.ranking
        by = node.ranking.by
        return by if isinstance(by, Link) else self.value_link(Step(by))

    def value_link(self, step: Step) -> Link:
        """The link to any value that can be compared."""
        return Link(step.relation, Node(self.terms.end_types[step.far], within=Range()))

    def fan_out(self, node: Node, rows: float, end: int) -> float:
        """How many triples hold `rows` members of a node at an end."""
        if node.named and node.type not in self.terms.kinds:
            degrees = self.terms.graph.degrees
            total = sum(degrees(member).get(end, 0) for member in node.named)
            return total * max(1.0, rows / len(node.named))
        statistics = self.statistics
        repeats = max(1.0, rows / max(statistics.sizes[node.type], 1))
        return min(rows * statistics.busy[end], repeats * statistics.triples[end] * 2)

    def _can_start(self, node: Node) -> bool:
        return (
            node.is_cut
            or (node.named is not None and node.type not in self.terms.kinds)
            or any(not (isinstance(c, Link) and c.negated) for c in node.conditions)
        )

    def _hop(self, node: Node, step: Step) -> Estimate:
        rows, work = self.members(node)
        reached = self.fan_out(node, rows, step.near)
        return Estimate(reached, work + rows + reached)

    def _triples_matching(self, end: int, node: Node) -> float:
        within = self.statistics.triples_within
        if node.named:
            values = [self.terms.value(member) for member in node.named]
            return sum(within(end, Range(value, value)) for value in values)
        if node.within and node.within != Range():
            return within(end, node.within)
        return self.statistics.triples[end]

    def _restrict(self, node: Node, found: Estimate, driver: Driver | None = None) -> Estimate:
        """Testing rows against what a node requires, apart from its driver."""
        rows, work = found
        if node.is_cut and driver is None:
            return Estimate(rows, work + self.members(node).work)
        for condition in node.conditions:
            if condition == driver:
                continue
            if isinstance(condition, Comparison):
                work += found.rows + self._bound(condition)
            elif is_local(condition):
                work += found.rows * self._probe(node, condition)
            else:
                work += self.source(node.type, condition).work
        return Estimate(rows, work)

    def _probe(self, node: Node, condition: Link | AnyOf) -> float:
        """Testing one member of a node."""
        if isinstance(condition, AnyOf):
            return sum(self._probe(node, link) for link in condition.links)
        far = condition.node
        if far == Node(far.type) or (far.is_only_named and self._is_one_term(far)):
            return 1
        reached = self.fan_out(node, 1, condition.step.near) / len(node.named or "1")
        return 1 + self._restrict(far, Estimate(reached, reached)).work

    def _is_one_term(self, node: Node) -> bool:
        return len(node.named or ()) == 1 and node.type not in self.terms.kinds

    def _bound(self, comparison: Comparison) -> float:
        return self.pairs(comparison.other, self.value_link(comparison.other_step))[1].work
