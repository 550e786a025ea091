"""What a question asks, as a tree of frozen dataclasses.

Relations are positions in `Schema.relations`, graph nodes are positions in the `Graph`, and types
are names from `Schema.root_types`. With `author` and `year` as relations of a book:

    by_x = Link(author, Node("person", named=(x,)))
    Plan(Node("book", conditions=(by_x,)))                            # books by X
    Plan(Node("book", conditions=(by_x,)), ask="count")               # how many
    Plan(Node("book", conditions=(by_x,), ranking=Ranking(year)))     # the latest
    Plan(Node("book", named=(b,)), through=(Step(author), Step(year)))  # B's author and year
    Plan(Node("book", named=(b,), conditions=(by_x,)), ask="exists")  # is B by X?

    of_x = Link(author, Node("book", conditions=(by_x,)), inverse=True)
    Plan(Node("person", excluded=(x,), conditions=(of_x,)))           # X's co-authors

    eighties = Node("date", within=Range(1980_00_00, 1989_00_00))
    Plan(Node("book", conditions=(Link(year, eighties),)))            # books of the eighties
"""

from collections.abc import Iterator
from dataclasses import dataclass, fields, is_dataclass
from typing import Any, Literal

from ..graph.model import Graph

Ask = Literal["list", "count", "sum", "mean", "exists", "describe"]
Operator = Literal["<", "<=", ">", ">="]


@dataclass(frozen=True)
class Range:
    """Bounds in the units of `Graph.values`; None is no bound, and an open bound is left out.

    A date stands for its whole period: `Range(1995_00_00, 1995_00_00)` is all of 1995, and
    `Range(low=1995_00_00, low_open=True)` starts with 1996. A date in the graph must lie wholly
    inside, so a bare "1995" is not in May 1995. Values that can't be compared are in no range.
    """

    low: float | None = None
    high: float | None = None
    low_open: bool = False
    high_open: bool = False


@dataclass(frozen=True)
class Step:
    """A relation followed from subject to object or, if `inverse`, from object to subject."""

    relation: int
    inverse: bool = False

    @property
    def near(self) -> int:
        """The schema end that the step leaves from."""
        return 2 * self.relation + self.inverse

    @property
    def far(self) -> int:
        return self.near ^ 1


@dataclass(frozen=True)
class Link:
    """The relation leads to some member of `node` or, if `negated`, to none."""

    relation: int
    node: "Node"
    inverse: bool = False
    negated: bool = False

    @property
    def step(self) -> Step:
        return Step(self.relation, self.inverse)


@dataclass(frozen=True)
class AnyOf:
    """At least one of the links holds. Their relations may differ."""

    links: tuple[Link, ...]


@dataclass(frozen=True)
class Comparison:
    """A value of `relation` compares so with every value that `other` has, and it has one.

    `other_relation` is for another relation of the same kind of value; by default it is the same.
    """

    relation: int
    operator: Operator
    other: "Node"
    other_relation: int | None = None

    @property
    def other_step(self) -> Step:
        return Step(self.relation if self.other_relation is None else self.other_relation)


@dataclass(frozen=True)
class Ranking:
    """Keeps the `top` best members of a node, and any that tie with the last of them.

    `by` is a relation that holds values (a member's best value counts, and one with none drops
    out), or a `Link`, whose linked nodes are counted (a member with none drops out of "most" and
    wins "fewest"). With `top=None` all members stay, and only the root's answers are ordered.
    A node is ranked after its own conditions and before its parent's.
    """

    by: int | Link
    descending: bool = True
    top: int | None = 1


Condition = Link | AnyOf | Comparison


@dataclass(frozen=True)
class Node:
    """The graph nodes of a root type that meet every restriction given here.

    `named` holds alternatives: namesakes, or names joined by "or". In `named` and `excluded`, a
    value matches by what it means: "1995" covers every date in that year. `within` is for types
    that hold values.
    """

    type: str
    named: tuple[int, ...] | None = None
    excluded: tuple[int, ...] = ()
    within: Range | None = None
    conditions: tuple[Condition, ...] = ()
    ranking: Ranking | None = None

    @property
    def is_cut(self) -> bool:
        """Whether a ranking drops members, so that membership depends on the other nodes."""
        return self.ranking is not None and self.ranking.top is not None

    @property
    def is_only_named(self) -> bool:
        return self.named is not None and self == Node(self.type, self.named)


@dataclass(frozen=True)
class Plan:
    """A question about the members of `root`, or about what the steps of `through` lead to.

    `list` gives them, `count` counts the distinct ones and `exists` says whether there is one.
    `sum` and `mean` take one step to numbers, and use each value of each member. `describe` takes
    no step, and gives every fact that holds a member.
    """

    root: Node
    ask: Ask = "list"
    through: tuple[Step, ...] = ()

    def to_json(self, graph: Graph) -> dict[str, Any]:
        """Plain data, with labels for relations and ids for nodes. Unset fields are left out."""
        return {"ask": self.ask, **_to_json(self, graph)}


def parts(item: object) -> Iterator[object]:
    """A plan, or a part of one, and every part below it. Depth costs no recursion."""
    pending = [item]
    while pending:
        yield (part := pending.pop())
        match part:
            case Plan():
                pending += [part.root, *part.through]
            case Node():
                pending += filter(None, (*part.conditions, part.ranking))
            case Link():
                pending.append(part.node)
            case AnyOf():
                pending += part.links
            case Comparison():
                pending.append(part.other)
            case Ranking(by=Link() as link):
                pending.append(link)


def is_local(condition: Condition) -> bool:
    """Whether a condition can be tested on one node, with no maximum or minimum over others."""
    return not any(
        isinstance(part, Comparison) or (isinstance(part, Node) and part.is_cut)
        for part in parts(condition)
    )


def _to_json(item: Any, graph: Graph, key: str = "") -> Any:
    if isinstance(item, tuple):
        return [_to_json(member, graph, key) for member in item]
    if is_dataclass(item):
        return {
            field.name: _to_json(value, graph, field.name)
            for field in fields(item)
            if (value := getattr(item, field.name)) != field.default or isinstance(item, Ranking)
        }
    if key in ("named", "excluded"):
        return graph.node_id(item)
    if key in ("relation", "other_relation", "by"):
        return graph.schema.relations[item].label
    return float(item) if key in ("low", "high") else item
