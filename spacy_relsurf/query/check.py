"""Checking a plan against the schema, so that a mistake is an error and never an empty result."""

import math
from itertools import islice
from typing import get_args

from .errors import PlanError, TooCostlyError
from .plan import AnyOf, Ask, Comparison, Link, Node, Operator, Plan, Ranking, Step, parts
from .terms import LAST_DATE, Terms

MAX_PARTS = 100
MAX_NAMES = 500
MAX_EXTREMES = 5  # rankings and comparisons: each doubles the work on what is nested in it


def check_plan(plan: Plan, terms: Terms) -> None:
    every = list(islice(parts(plan), MAX_PARTS + 1))
    nodes = [part for part in every if isinstance(part, Node)]
    if (
        len(every) > MAX_PARTS
        or sum(isinstance(part, Ranking | Comparison) for part in every) > MAX_EXTREMES
        or sum(len(node.named or ()) + len(node.excluded) for node in nodes) > MAX_NAMES
    ):
        raise TooCostlyError(
            f"A plan may have {MAX_PARTS} parts, {MAX_NAMES} names, and {MAX_EXTREMES} rankings or "
            "comparisons. Split the question."
        )
    _require(plan.ask in get_args(Ask), f"ask is {plan.ask!r}, not one of {get_args(Ask)}")
    for node in nodes:
        _check_node(node, terms)
    reached = [_far_type(plan.root, step, terms) for step in plan.through]
    _require(plan.ask != "describe" or not reached, "describe takes no step")
    if plan.ask in ("sum", "mean"):
        numbers = len(reached) == 1 and terms.kinds.get(reached[0]) not in (None, "date")
        _require(numbers, f"{plan.ask} takes one step, to numbers")


def _check_node(node: Node, terms: Terms) -> None:
    graph, types = terms.graph, terms.graph.schema.root_types
    _require(node.type in types, f"{node.type!r} is not one of the root types {types}")
    _require(node.named != (), "named is empty; None stands for any node")
    for member in (*(node.named or ()), *node.excluded):
        if not (0 <= member < len(graph) and types[graph.node_types[member]] == node.type):
            _require(False, f"node {member} is not of type {node.type!r}")
    if node.within:
        _require(node.type in terms.kinds, f"{node.type!r} holds no values, so it has no range")
        for bound in {node.within.low, node.within.high}:
            if bound is not None:
                fits = terms.kinds[node.type] != "date" or 1_00_00 <= bound <= LAST_DATE
                _require(fits and math.isfinite(bound), f"{bound} is no bound for {node.type!r}")
    for condition in node.conditions:
        if isinstance(condition, Comparison):
            _require(condition.operator in get_args(Operator), "the operator is unknown")
            own = _value_kind(node, Step(condition.relation), terms)
            other = _value_kind(condition.other, condition.other_step, terms)
            _require(own == other, f"a {own} can't be compared with a {other}")
        else:
            links = condition.links if isinstance(condition, AnyOf) else (condition,)
            _require(bool(links), "AnyOf has no links")
            for link in links:
                _check_link(node, link, terms)
    if ranking := node.ranking:
        _require(ranking.top is None or 1 <= ranking.top < 2**31, f"top can't be {ranking.top}")
        if isinstance(ranking.by, Link):
            _require(not ranking.by.negated, "a ranking can't count a negated link")
            _check_link(node, ranking.by, terms)
        else:
            _value_kind(node, Step(ranking.by), terms)


def _check_link(node: Node, link: Link, terms: Terms) -> None:
    reached = _far_type(node, link.step, terms)
    _require(reached == link.node.type, f"a link leads to {reached!r}, not {link.node.type!r}")


def _value_kind(node: Node, step: Step, terms: Terms) -> str:
    reached = _far_type(node, step, terms)
    _require(reached in terms.kinds, f"{reached!r} holds no values to compare")
    return terms.kinds[reached]


def _far_type(node: Node, step: Step, terms: Terms) -> str:
    relations = terms.graph.schema.relations
    _require(0 <= step.relation < len(relations), f"there is no relation {step.relation}")
    near, label = terms.end_types[step.near], relations[step.relation].label
    _require(near == node.type, f"this step along {label} leaves {near!r}, not {node.type!r}")
    return terms.end_types[step.far]


def _require(holds: bool, problem: str) -> None:
    if not holds:
        raise PlanError(f"The plan doesn't fit the graph: {problem}.")
