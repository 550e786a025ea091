"""Small graphs, random plans and a naive evaluator for the tests of `spacy_relsurf.query`."""

import calendar
import math
import operator

import numpy as np

from spacy_relsurf.graph.model import Graph
from spacy_relsurf.graph.schema import Relation, Schema
from spacy_relsurf.graph.strings import Strings
from spacy_relsurf.query.plan import AnyOf, Comparison, Link, Node, Plan, Range, Ranking, Step

AUTHOR, EDITOR, TOPIC, PUBLISHED, PRICE, MENTOR, BORN = range(7)
SCHEMA = Schema(
    (
        Relation("author", "book", "writer"),
        Relation("editor", "book", "person"),
        Relation("topic", "book", "topic"),
        Relation("published", "book", "date"),
        Relation("price", "book", "money"),
        Relation("mentor", "person", "person"),
        Relation("born", "person", "date"),
    ),
    {"writer": "person"},
    {"date": "date", "money": "money"},
)
DATES = {
    "1989": 1989_00_00,
    "December 31, 1989": 1989_12_31,
    "1990": 1990_00_00,
    "January 1, 1990": 1990_01_01,
    "February 1990": 1990_02_00,
    "February 28, 1990": 1990_02_28,
    "December 1990": 1990_12_00,
    "May 5, 1995": 1995_05_05,
}
PRICES = {"$5": 5, "$7.50": 7.5, "$20": 20, "$2 million": 2e6, "$0": 0}
VALUES = DATES | PRICES | {"$20.00": 20}
FACTS = {
    "Salt": {AUTHOR: ["Ana", "Bo"], TOPIC: ["sea"], PUBLISHED: ["1990"], PRICE: ["$20"]},
    "Tide": {AUTHOR: ["Ana", "Bo"], TOPIC: ["sea"], PUBLISHED: ["May 5, 1995"], PRICE: ["$20.00"]},
    "Moss": {AUTHOR: ["Ana", "Cy"], PUBLISHED: ["February 1990"], PRICE: ["$7.50"]},
    "Fern": {AUTHOR: ["Cy"], EDITOR: ["Ana"], PUBLISHED: ["unknown"], PRICE: ["on request"]},
}


def make_graph(triples, schema=SCHEMA, ids=None, loose=()):
    """`triples` are (name, relation, name), and `loose` are (type, name) in no triple."""
    roots = schema.end_roots
    rows = [((roots[2 * r], s), r, (roots[2 * r + 1], o)) for s, r, o in triples]
    extra = {(schema.root_types.index(type_name), name) for type_name, name in loose}
    nodes = sorted({node for s, _, o in rows for node in (s, o)} | extra, reverse=True)
    number = {node: position for position, node in enumerate(nodes)}
    return Graph(
        schema,
        Strings.of(name for _, name in nodes),
        Strings.of((ids or {}).get(name, "") for _, name in nodes),
        np.array([root for root, _ in nodes], np.int32),
        np.array([VALUES.get(name, np.nan) for _, name in nodes], np.float64),
        np.array(sorted({(number[s], r, number[o]) for s, r, o in rows}), np.int32).reshape(-1, 3),
        Strings.of([]),
        np.zeros(0, np.int32),
    )


def library(**options):
    triples = [(s, r, o) for s, facts in FACTS.items() for r in facts for o in facts[r]]
    return make_graph(triples, **options)


def named(graph, *names):
    nodes = tuple(list(graph.names).index(name) for name in names)
    return Node(graph.schema.root_types[graph.node_types[nodes[0]]], nodes)


def books(*conditions, **fields):
    return Node("book", conditions=conditions, **fields)


def random_graph(random, **options):
    pools = {
        "book": [f"b{n}" for n in range(9)],
        "person": [f"p{n}" for n in range(6)],
        "topic": ["sea", "sky", "soil"],
        "date": [*DATES, "unknown", "1990 or so"],
        "money": [*PRICES, "on request"],
    }
    triples = [
        (random.choice(pools[r.subject_type]), n, random.choice(pools[SCHEMA.root(r.object_type)]))
        for n, r in enumerate(SCHEMA.relations)
        for _ in range(random.randint(5, 14))
    ]
    return make_graph(triples, loose=[("book", "blank")], **options)


class RandomPlans:
    def __init__(self, graph, random):
        self.graph, self.random = graph, random
        self.types = [graph.schema.root_types[root] for root in graph.schema.end_roots]

    def plan(self):
        random, self.extremes = self.random, 0
        root = self.node(random.choice(["book", "book", "person", *self.types]), 2)
        ask = random.choice(["list"] * 4 + ["count", "exists", "describe", "sum", "mean"])
        if ask in ("sum", "mean"):
            return Plan(root, ask, (Step(PRICE),)) if root.type == "book" else Plan(root)
        count = 0 if ask == "describe" else random.choice([0, 0, 1, 2])
        return Plan(root, ask, tuple(self.step(root.type) for _ in range(count)))

    def step(self, type_name):
        end = self.random.choice([e for e, name in enumerate(self.types) if name == type_name])
        return Step(end // 2, bool(end % 2))

    def link(self, type_name, depth, negated=0.25):
        step = self.step(type_name)
        far = self.node(self.types[step.far], depth - 1)
        return Link(step.relation, far, step.inverse, self.random.random() < negated)

    def node(self, type_name, depth):
        random, fields = self.random, {}
        pool = np.flatnonzero(self.graph.node_types == SCHEMA.root_types.index(type_name)).tolist()
        if random.random() < (0.15 if depth else 0.55):
            fields["named"] = tuple(random.choices(pool, k=random.choice([1, 1, 3])))
        if random.random() < 0.15:
            fields["excluded"] = (random.choice(pool),)
        if type_name in SCHEMA.kinds and random.random() < 0.6:
            bounds = [None, None, *(DATES if type_name == "date" else PRICES).values()]
            opens = random.choices([False, True], k=2)
            fields["within"] = Range(*random.choices(bounds, k=2), *opens)
        valued = {"book": [PUBLISHED, PRICE], "person": [BORN]}.get(type_name, [])
        conditions = []
        for _ in range(random.choice([0, 1, 1, 2]) if depth else 0):
            kind = random.random()
            if kind < 0.2:
                conditions.append(AnyOf((self.link(type_name, depth), self.link(type_name, depth))))
            elif kind < 0.35 and valued and self.extremes < 5:
                self.extremes += 1
                relation, sign = random.choice(valued), random.choice(["<", "<=", ">", ">="])
                other = PRICE if relation == PRICE else random.choice([PUBLISHED, BORN])
                node = self.node(self.types[2 * other], depth - 1)
                conditions.append(Comparison(relation, sign, node, other))
            else:
                conditions.append(self.link(type_name, depth))
        if random.random() < 0.2 and self.extremes < 5:
            self.extremes += 1
            by = random.choice([*valued, None])
            by = self.link(type_name, max(depth, 1), negated=0) if by is None else by
            fields["ranking"] = Ranking(by, random.random() < 0.5, random.choice([1, 1, 2, None]))
        return Node(type_name, conditions=tuple(conditions), **fields)


class Naive:
    """The meaning of plans, by sets and loops."""

    def __init__(self, graph):
        self.graph, self.triples = graph, graph.triples.tolist()

    def follow(self, node, step):
        pairs = [(s, o) for s, r, o in self.triples if r == step.relation]
        return {p[not step.inverse] for p in pairs if p[step.inverse] == node}

    def values(self, node, relation):
        found = self.graph.values[list(self.follow(node, Step(relation)))]
        return [value for value in found if not math.isnan(value)]

    def members(self, node):
        root = self.graph.schema.root_types.index(node.type)
        found = {
            member
            for member in np.flatnonzero(self.graph.node_types == root).tolist()
            if (node.named is None or any(self.matches(member, n) for n in node.named))
            and not any(self.matches(member, n) for n in node.excluded)
            and (node.within is None or inside(self.graph.values[member], node.within))
        }
        for condition in node.conditions:
            found = self.meeting(found, condition)
        if not node.is_cut:
            return found
        scores = {m: s for m, s in self.scores(found, node.ranking).items() if s is not None}
        if isinstance(node.ranking.by, Link):
            scores = {m: s for m, s in scores.items() if s >= 0 or not node.ranking.descending}
        leaders = sorted(scores.values(), reverse=True)[: node.ranking.top]
        return {member for member, score in scores.items() if score >= leaders[-1]}

    def scores(self, members, ranking):
        """Higher is better, and None is no score."""
        sign = 1 if ranking.descending else -1
        if isinstance(ranking.by, Link):
            far = self.members(ranking.by.node)
            counts = {m: len(self.follow(m, ranking.by.step) & far) for m in members}
            return {m: sign * n if n or sign < 0 else None for m, n in counts.items()}
        return {
            m: max((sign * v for v in self.values(m, ranking.by)), default=None) for m in members
        }

    def matches(self, member, name):
        value = self.graph.values[name]
        if math.isnan(value):
            return member == name
        return inside(self.graph.values[member], Range(value, value))

    def meeting(self, members, condition):
        if isinstance(condition, AnyOf):
            return set().union(*(self.meeting(members, link) for link in condition.links))
        if isinstance(condition, Link):
            far = self.members(condition.node)
            step = condition.step
            return {m for m in members if bool(self.follow(m, step) & far) != condition.negated}
        relation, sign = condition.other_step.relation, condition.operator
        others = [
            v for other in self.members(condition.other) for v in self.values(other, relation)
        ]

        def beats(value, other):
            if sign == ">=":  # "1990" is not known to be on or after a named day of 1990
                return value >= other
            if sign == "<=" and is_date(value):
                return period_end(value) <= period_end(other)
            bounds = (
                Range(other, None, True)
                if sign == ">"
                else Range(None, other, False, "=" not in sign)
            )
            return inside(value, bounds)

        return {
            m
            for m in members
            if others
            and any(all(beats(v, o) for o in others) for v in self.values(m, condition.relation))
        }

    def targets(self, plan):
        members = self.members(plan.root)
        if not plan.through:
            return members
        return {far for m in members for step in plan.through for far in self.follow(m, step)}

    def facts(self, plan):
        names, members = self.graph.names, self.members(plan.root)
        return {
            f"{names[s]}, {self.graph.schema.relations[r].name}: {names[o]}"
            for s, r, o in self.triples
            if s in members or o in members
        }


def is_date(value):
    return value > 1e7


def period_end(value):
    return value + (9999 if value % 10000 == 0 else 99 if value % 100 == 0 else 0)


def period(value):
    """The first and last day that a date covers. A number covers itself."""
    if not is_date(value):
        return value, value
    year, month, day = int(value) // 10000, int(value) // 100 % 100, int(value) % 100
    last = day or calendar.monthrange(year, month or 12)[1]
    return (year, month or 1, day or 1), (year, month or 12, last)


def inside(value, bounds):
    if math.isnan(value):
        return False
    first, last = period(value)
    above = operator.gt if bounds.low_open else operator.ge
    below = operator.lt if bounds.high_open else operator.le
    return (bounds.low is None or above(first, period(bounds.low)[bounds.low_open])) and (
        bounds.high is None or below(last, period(bounds.high)[not bounds.high_open])
    )


def assert_agrees(backend, plan):
    """Check a backend against the naive evaluator, and say whether the answer held anything."""
    naive, result = Naive(backend.graph), backend.run(plan, max_cost=math.inf)
    targets, sparql = naive.targets(plan), result.query.sparql
    if plan.ask == "list":
        nodes = [answer.node for answer in result.answers]
        assert sorted(nodes) == sorted(targets), sparql
        if plan.root.ranking and not plan.through:
            scores = naive.scores(nodes, plan.root.ranking)
            order = [-math.inf if scores[node] is None else scores[node] for node in nodes]
            assert order == sorted(order, reverse=True), sparql
    elif plan.ask == "describe":
        assert sorted(result.texts) == sorted(naive.facts(plan)), sparql
    elif plan.ask in ("count", "exists"):
        assert result.value == (len(targets) if plan.ask == "count" else bool(targets)), sparql
    elif values := [v for m in naive.members(plan.root) for v in naive.values(m, PRICE)]:
        expected = sum(values) / (len(values) if plan.ask == "mean" else 1)
        assert math.isclose(result.value, expected), sparql
    else:
        assert (result.value, result.answers) == (None, ()), sparql
    return bool(targets)
