"""From a plan to a SPARQL 1.1 query that needs nothing but the graph's own triples."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from .check import check_plan
from .cost import SORT_COST, Estimator
from .patterns import Lines, Patterns, block, subquery, union
from .plan import Link, Node, Plan, Step
from .statistics import Statistics


class Column(NamedTuple):
    """A variable that holds answers, and the step that leads to them from their owner."""

    name: str
    type: str
    step: Step | None


@dataclass(frozen=True)
class Query:
    """`sparql` is the text, and `cost` the estimated number of triples that running it reads."""

    plan: Plan
    sparql: str
    cost: float
    limit: int
    relations: frozenset[int]
    compared: frozenset[int]  # relations whose values must be typed literals
    columns: tuple[Column, ...] = ()
    # Names of further variables, where the query has them.
    owner: str | None = None
    support: str | None = None
    key: str | None = None


def write_query(plan: Plan, statistics: Statistics, limit: int) -> Query:
    check_plan(plan, statistics.terms)
    return _Writer(plan, statistics, limit).write()


class _Writer:
    def __init__(self, plan: Plan, statistics: Statistics, limit: int) -> None:
        self.plan, self.limit, self.terms = plan, limit, statistics.terms
        self.estimator = Estimator(statistics)
        self.patterns = Patterns(self.estimator)
        self.root = self.patterns.variable(plan.root.type)
        self.steps = tuple(dict.fromkeys(plan.through))
        if plan.ask == "describe":
            self.steps = self._every_step(plan.root)

    def write(self) -> Query:
        plan, patterns = self.plan, self.patterns
        if plan.ask in ("list", "describe"):
            return self._listing()
        if plan.ask in ("sum", "mean"):
            link = self.estimator.value_link(self.steps[0])
            value = patterns.far_variable(link.step)
            pairs = patterns.pairs(plan.root, self.root, link, value)
            total, count = patterns.variable(plan.ask), patterns.variable("count")
            function = "SUM" if plan.ask == "sum" else "AVG"
            head = f"SELECT ({function}({value}) AS {total}) (COUNT(*) AS {count}) WHERE {{"
            lines = block(head, subquery(f"DISTINCT {self.root} {value}", pairs))
            return self._query(lines, self.estimator.pairs(plan.root, link)[1].work)
        target = patterns.variable("answer") if self.steps else self.root
        lines, _, work = self._answers([target] * len(self.steps))
        if plan.ask == "exists":
            return self._query(block("ASK {", lines), work)
        head = f"SELECT (COUNT(DISTINCT {target}) AS {patterns.variable('count')}) WHERE {{"
        return self._query(block(head, lines), work)

    def _listing(self) -> Query:
        plan, patterns, root = self.plan, self.patterns, self.root
        ranking = plan.root.ranking
        is_ordered = ranking is not None and ranking.top != 1
        targets = [patterns.far_variable(step) for step in self.steps]
        lines, rows, work = self._answers(targets, from_root=is_ordered)
        columns = [
            Column(target[1:], self.terms.end_types[step.far], step)
            for target, step in zip(targets, self.steps, strict=True)
        ]
        owner = root if targets else None
        if not targets:
            targets, step = [root], None
            if plan.root.type in self.terms.kinds and root in patterns.parents:
                # Equal values are one literal; its owner tells how it was written.
                owner, back = patterns.parents[root]
                step = Step(back.relation, not back.inverse)
            columns = [Column(root[1:], plan.root.type, step)]
        selected, extra = " ".join(targets), {}
        tail = f"LIMIT {self.limit + 1}"  # one more shows that the result was cut

        if ranking and is_ordered:
            optional, expression = patterns.order_key(plan.root, root)
            lines += optional
            selected = " ".join(dict.fromkeys([*targets, root]))
            key = extra["key"] = patterns.variable("key")
            best = "MAX" if ranking.descending else "MIN"
            order = f"DESC({key})" if ranking.descending else f"DESC(BOUND({key})) {key}"
            select = f"{selected} ({best}({expression}) AS {key})"
            tail = f"GROUP BY {selected} ORDER BY {order} {selected} {tail}"
            work += rows * SORT_COST
            if isinstance(ranking.by, Link):
                work += self.estimator.pairs(replace(plan.root, ranking=None), ranking.by)[1].work
            if self.steps:
                extra["owner"] = root
        elif plan.ask == "describe":
            select, extra["owner"] = f"DISTINCT {root} {selected}", root
        elif (self.steps or owner or self._has_paths()) and not self._is_one_hop():
            support = extra["support"] = patterns.variable("support")
            if rows > self.limit:  # so that a cut keeps the best supported
                tail = f"ORDER BY DESC({support}) {tail}"
            select, tail = f"{selected} (COUNT(*) AS {support})", f"GROUP BY {selected} {tail}"
            if owner and any(column.type in self.terms.kinds for column in columns):
                extra["owner"] = patterns.variable("owner")
                select += f" (MIN({owner}) AS {extra['owner']})"
        else:
            # With no grouping or order, the store stops at the limit.
            select = f"DISTINCT {selected}"
            if plan.root == Node(plan.root.type) and rows > self.limit:
                work *= self.limit / rows
        query = self._query(block(f"SELECT {select} WHERE {{", lines, f"}} {tail}"), work)
        return replace(query, columns=tuple(columns), **{k: v[1:] for k, v in extra.items()})  # type: ignore[arg-type]

    def _answers(self, targets: list[str], from_root: bool = False) -> tuple[Lines, float, float]:
        """Patterns that bind the root, and a target for each step; their rows and work."""
        root, patterns, estimator = self.plan.root, self.patterns, self.estimator
        if len(self.steps) == 1 and not from_root:
            step = self.steps[0]
            link = Link(step.relation, Node(self.terms.end_types[step.far]), step.inverse)
            return patterns.pairs(root, self.root, link, targets[0]), *estimator.pairs(root, link)[
                1
            ]
        rows, work = estimator.members(root)
        if not self.steps:
            find = patterns.start if from_root else patterns.members
            return find(root, self.root), rows, work
        hops = [patterns.hop(self.root, s, far) for s, far in zip(self.steps, targets, strict=True)]
        reached = sum(estimator.fan_out(root, rows, step.near) for step in self.steps)
        lines = patterns.start(root, self.root) + union(hops)
        return lines, reached, work + rows * len(hops) + reached

    def _is_one_hop(self) -> bool:
        """Whether the answers are entities one step from one name, and so equal in support."""
        root, kinds = self.plan.root, self.terms.kinds
        return (
            len(self.steps) == 1
            and self.terms.end_types[self.steps[0].far] not in kinds
            and self.patterns.constant(root) is not None
        )

    def _has_paths(self) -> bool:
        """Whether answers are two hops from a name, so that some have more support than others."""
        root = self.plan.root
        if root.is_cut:
            return False
        driver = self.estimator.drive(root)[0]
        return isinstance(driver, Link) and bool(driver.node.conditions)

    def _every_step(self, node: Node) -> tuple[Step, ...]:
        ends = [end for end, name in enumerate(self.terms.end_types) if name == node.type]
        if node.named and node.type not in self.terms.kinds:
            held = {end for member in node.named for end in self.terms.graph.degrees(member)}
            ends = sorted(held) or ends
        return tuple(Step(end // 2, bool(end % 2)) for end in sorted(ends, key=lambda e: e % 2))

    def _query(self, lines: Lines, work: float) -> Query:
        used, compared = frozenset(self.patterns.used), frozenset(self.patterns.compared)
        return Query(self.plan, "\n".join(lines), work, self.limit, used, compared)
