"""The graph patterns that find a node's members.

Oxigraph reorders a group's patterns by their shape alone, and breaks ties in the order written.
So a group here is one chain of triples from its driver; other conditions are `EXISTS` filters,
which are never moved to the front; and anything more complex is sealed in a subquery.
"""

import re
from collections import Counter
from dataclasses import replace

from .cost import Driver, Estimator
from .filters import comparable, in_range, sort_key
from .plan import AnyOf, Comparison, Condition, Link, Node, Range, Step, is_local

Lines = list[str]
# Oxigraph takes any triple with two variables for a million rows. A subquery with a lower LIMIT
# runs before it. The limit is raised to the size of the type, so that it never cuts.
_RUNS_FIRST = 999_999
_NO_LIMIT = 2**31 - 1  # any LIMIT keeps outer filters out of a subquery


def block(opening: str, lines: Lines, closing: str = "}") -> Lines:
    if len(lines) == 1:
        return [f"{opening} {lines[0]} {closing}"]
    return [opening, *(f"  {line}" for line in lines), closing]


def subquery(select: str, lines: Lines, modifiers: str = "") -> Lines:
    return block(
        f"{{ SELECT {select} WHERE {{", lines, f"}} {modifiers} }}" if modifiers else "} }"
    )


def joined(blocks: list[Lines], word: str) -> Lines:
    return [
        *blocks[0],
        *(line for first, *rest in blocks[1:] for line in (f"{word} {first}", *rest)),
    ]


def union(branches: list[Lines]) -> Lines:
    return branches[0] if len(branches) == 1 else joined([block("{", b) for b in branches], "UNION")


class Patterns:
    """Writes the patterns of one query, and notes which relations it uses and compares."""

    def __init__(self, estimator: Estimator) -> None:
        self.estimator, self.terms = estimator, estimator.terms
        self.statistics = estimator.statistics
        self.used: set[int] = set()
        self.compared: set[int] = set()
        self.parents: dict[str, tuple[str, Step]] = {}  # what a driver reached each variable from
        self._names: Counter[str] = Counter()

    def variable(self, hint: str) -> str:
        name = "_".join(re.findall("[A-Za-z]+", hint)) or "node"
        self._names[name] += 1
        return f"?{name}{self._names[name] if self._names[name] > 1 else ''}"

    def far_variable(self, step: Step) -> str:
        return self.variable(self.terms.graph.schema.end_types[step.far])

    def members(self, node: Node, var: str) -> Lines:
        """Bind `var` to each member of the node, perhaps more than once."""
        if node.is_cut:
            return self._ranked(node, var)
        driver = self.estimator.drive(node)[0]
        if driver == "named":
            lines = self._values(var, node.named or ())
        elif driver == "type":
            ends, rest = self.statistics.cover(node.type)
            branches = [[self._stands_at(var, end)] for end in ends]
            if rest or not ends:
                branches.append(self._values(var, tuple(rest)))
            lines = self.sealed(node.type, var, union(branches))
        else:
            lines = self._source(node.type, var, driver)
        return self._restrict(node, var, lines, driver)

    def start(self, node: Node, var: str) -> Lines:
        """Like `members`, in a form that further triples can follow."""
        lines = self.members(node, var)
        is_chain = not any(line.startswith(("FILTER", "MINUS", "{", "}")) for line in lines)
        return lines if is_chain else self.sealed(node.type, var, lines)

    def pairs(self, node: Node, var: str, link: Link, far: str) -> Lines:
        """Bind `var` to each member of the node and `far` to what the link leads to from it."""
        first = self.estimator.pairs(node, link)[0]
        hop = self.hop(var, link.step, far)
        self._note_compared(link)
        if first == "near":
            return self._restrict(link.node, far, self.start(node, var) + hop)
        if first == "far":
            return self._restrict(node, var, self.start(link.node, far) + hop)
        return self._restrict(node, var, self._restrict(link.node, far, hop))

    def hop(self, near: str, step: Step, far: str) -> Lines:
        self.used.add(step.relation)
        subject, object_ = (far, near) if step.inverse else (near, far)
        lines = [f"{subject} {self.terms.relations[step.relation]} {object_} ."]
        for term, end in ((near, step.near), (far, step.far)):
            type_name = self.terms.end_types[end]
            unproven = not self.statistics.proves_type[end] and type_name not in self.terms.kinds
            if unproven and term.startswith("?"):
                ends, rest = self.statistics.cover(type_name)
                tests = self._stands_at_any(term, ends)
                lines.append(f"FILTER({' || '.join([*tests, self._is(term, type_name, rest)])})")
        return lines

    def sealed(self, type_name: str, var: str, lines: Lines) -> Lines:
        limit = max(_RUNS_FIRST, self.statistics.sizes[type_name])
        return subquery(f"DISTINCT {var}", lines, f"LIMIT {limit}")

    def order_key(self, node: Node, var: str) -> tuple[Lines, str]:
        """Optional patterns for what the members at `var` are ranked by, and its expression."""
        assert node.ranking
        if isinstance(node.ranking.by, Link):
            lines, count = self._counts(replace(node, ranking=None), var, node.ranking.by)
            return block("OPTIONAL {", lines), f"COALESCE({count}, 0)"
        step = Step(node.ranking.by)
        value, kind = self.far_variable(step), self.terms.kinds[self.terms.end_types[step.far]]
        self.compared.add(step.relation)
        lines = [*self.hop(var, step, value), f"FILTER({comparable(value, kind)})"]
        return block("OPTIONAL {", lines), sort_key(value, kind)

    def _source(self, type_name: str, var: str, condition: Condition) -> Lines:
        """Bind `var` to each node that meets a condition, a link's negation aside."""
        if isinstance(condition, Comparison):
            return self._comparison(var, condition)
        if isinstance(condition, AnyOf):
            nodes = [Node(type_name, conditions=(link,)) for link in condition.links]
            return self.sealed(type_name, var, union([self.members(n, var) for n in nodes]))
        constant = self.constant(condition.node)
        far = constant or self.far_variable(condition.step)
        self.parents.setdefault(var, (far, condition.step))
        if constant:
            return self.hop(var, condition.step, constant)
        return self.pairs(Node(type_name), var, condition, far)

    def _restrict(self, node: Node, var: str, lines: Lines, driver: Driver | None = None) -> Lines:
        """Keep the rows in which `var` meets what the node requires, apart from its driver."""
        if node.is_cut and driver is None:
            return subquery("*", lines) + self.start(node, var)
        # After a lone triple with a name, other such triples can't be moved to the front.
        is_lone = len(lines) == 1 and lines[0].count("?") == 1 and driver is not None
        lines, sets = list(lines), []
        # Oxigraph runs a group's filters in any order, so the driver's cheap ones go in a subquery.
        has_filter = any(line.startswith("FILTER(") for line in lines)
        if isinstance(driver, Link) and has_filter and len(node.conditions) > 1:
            lines = subquery("*", lines, f"LIMIT {_NO_LIMIT}")
        if node.named and driver != "named":
            lines.append(f"FILTER({self._is(var, node.type, node.named)})")
        if node.excluded:
            lines.append(f"FILTER(!({self._is(var, node.type, node.excluded)}))")
        if node.within:
            lines.append(f"FILTER({in_range(var, self.terms.kinds[node.type], node.within)})")
        for condition in node.conditions:
            if condition == driver:
                continue
            if isinstance(condition, Comparison):
                lines += self._comparison(var, condition)
            elif not is_local(condition):
                found = self.sealed(node.type, var, self._source(node.type, var, condition))
                negated = isinstance(condition, Link) and condition.negated
                sets += block("MINUS {", found) if negated else found
            elif isinstance(condition, AnyOf):
                lines += block(
                    "FILTER(", joined([self._test(var, c) for c in condition.links], "||"), ")"
                )
            elif is_lone and not condition.negated and (far := self.constant(condition.node)):
                lines += self.hop(var, condition.step, far)
            else:
                first, *rest = self._test(var, condition)
                lines += [f"FILTER {first}", *rest]
        return subquery("*", lines) + sets if sets else lines

    def _test(self, var: str, link: Link) -> Lines:
        if far := self.constant(link.node):
            lines = self.hop(var, link.step, far)
        else:
            far = self.far_variable(link.step)
            self._note_compared(link)
            lines = self._restrict(link.node, far, self.hop(var, link.step, far))
        return block("NOT EXISTS {" if link.negated else "EXISTS {", lines)

    def _comparison(self, var: str, comparison: Comparison) -> Lines:
        step, other_step = Step(comparison.relation), comparison.other_step
        kind = self.terms.kinds[self.terms.end_types[step.far]]
        value, other = self.far_variable(step), self.variable(comparison.other.type)
        other_value, bound = self.far_variable(other_step), self.variable("bound")
        self.compared.add(step.relation)
        operator = comparison.operator
        others = self.pairs(
            comparison.other, other, self.estimator.value_link(other_step), other_value
        )
        theirs = sort_key(other_value, kind, end=operator in (">", "<="))
        ours = sort_key(value, kind, end="<" in operator)
        return [
            *self.hop(var, step, value),
            *subquery(f"({'MAX' if '>' in operator else 'MIN'}({theirs}) AS {bound})", others),
            f"FILTER({ours} {operator} {bound} && {comparable(value, kind)})",
        ]

    def _ranked(self, node: Node, var: str) -> Lines:
        assert node.ranking
        ranking, rest = node.ranking, replace(node, ranking=None)
        if not isinstance(ranking.by, Link):
            link = self.estimator.ranking_link(node)
            value = self.far_variable(link.step)
            rows = self.pairs(rest, var, link, value)
            key = sort_key(value, self.terms.kinds[link.node.type])
        elif ranking.descending:
            rows, key = self._counts(rest, var, ranking.by)
        else:
            counts, key = self.order_key(node, var)
            rows = self.start(rest, var) + counts
        best, worst = ("MAX", "MIN") if ranking.descending else ("MIN", "MAX")
        cut = self.variable("cut")
        if ranking.top == 1:
            cuts = subquery(f"({best}({key}) AS {cut})", rows)
        else:
            score = self.variable("score")
            order = f"{'DESC' if ranking.descending else 'ASC'}({score})"
            modifiers = f"GROUP BY {var} ORDER BY {order} LIMIT {ranking.top}"
            leaders = subquery(f"{var} ({best}({key}) AS {score})", rows, modifiers)
            cuts = subquery(f"({worst}({score}) AS {cut})", leaders)
        return [*rows, *cuts, f"FILTER({key} {'>=' if ranking.descending else '<='} {cut})"]

    def _counts(self, node: Node, var: str, link: Link) -> tuple[Lines, str]:
        far, count = self.far_variable(link.step), self.variable("count")
        select = f"{var} (COUNT(DISTINCT {far}) AS {count})"
        return subquery(select, self.pairs(node, var, link, far), f"GROUP BY {var}"), count

    def _note_compared(self, link: Link) -> None:
        far = link.node
        if far.type in self.terms.kinds and (far.within or far.named or far.excluded):
            self.compared.add(link.relation)

    def constant(self, node: Node) -> str | None:
        """The term for a node that is just one name, if it has just one."""
        if node.named and node.is_only_named and node.type not in self.terms.kinds:
            terms = [term for member in node.named for term in self.terms.spellings(member)]
            return terms[0] if len(terms) == 1 else None
        return None

    def _stands_at(self, var: str, end: int) -> str:
        relation, other = self.terms.relations[end // 2], self.variable("any")
        return f"{other} {relation} {var} ." if end % 2 else f"{var} {relation} {other} ."

    def _stands_at_any(self, var: str, ends: list[int]) -> list[str]:
        return [f"EXISTS {{ {self._stands_at(var, end)} }}" for end in ends]

    def _values(self, var: str, nodes: tuple[int, ...]) -> Lines:
        terms = dict.fromkeys(term for node in nodes for term in self.terms.spellings(node))
        lines = [f"VALUES {var} {{ {' '.join(terms)} }}"]
        if len(terms) > len(set(nodes)):  # keep only the spellings that the data has
            ends = sorted({end for node in nodes for end in self.terms.graph.degrees(node)})
            lines.append(f"FILTER({' || '.join(self._stands_at_any(var, ends)) or 'false'})")
        return lines

    def _is(self, var: str, type_name: str, nodes: tuple[int, ...] | list[int]) -> str:
        """An expression: whether `var` is one of the nodes."""
        tests, iris = [], []
        for node in nodes:
            if (value := self.terms.value(node)) is not None:
                tests.append(f"({in_range(var, self.terms.kinds[type_name], Range(value, value))})")
            elif (term := self.terms.node(node)).startswith("<"):
                iris.append(term)
            else:
                tests += [f"sameTerm({var}, {text})" for text in self.terms.spellings(node)]
        if iris or not tests:
            tests.append(f"{var} IN ({', '.join(iris)})")
        return " || ".join(tests)
