"""What a question asks of the graph view, before it is translated to a plan.

Relations are positions in `Schema.relations`, graph nodes are positions in the `Graph`, and types
are names from `Schema.root_types`. With `author` and `year` as relations of a book:

    by_x = Link(author, Node("person", named=(x,)))
    Pattern(Node("book", conditions=(by_x,)))                            # books by X
    Pattern(Node("book", conditions=(by_x,)), ask="count")               # how many
    Pattern(Node("book", conditions=(by_x,), ranking=Ranking(year)))     # the latest
    Pattern(Node("book", named=(b,)), through=(Step(author), Step(year)))  # B's author and year
    Pattern(Node("book", named=(b,), conditions=(by_x,)), ask="exists")  # is B by X?

    of_x = Link(author, Node("book", conditions=(by_x,)), inverse=True)
    Pattern(Node("person", excluded=(x,), conditions=(of_x,)))           # X's co-authors

    eighties = Node("date", within=Range(1980_00_00, 1989_00_00))
    Pattern(Node("book", conditions=(Link(year, eighties),)))            # books of the eighties
"""

from dataclasses import dataclass
from typing import Literal

Ask = Literal["list", "count", "sum", "mean", "exists", "describe"]
Operator = Literal["<", "<=", ">", ">="]


@dataclass(frozen=True)
class Range:
    """Bounds in the units of `Graph.values`; None is no bound, and an open bound is left out.

    A date stands for its whole period: `Range(1995_00_00, 1995_00_00)` is all of 1995, and
    `Range(low=1995_00_00, low_open=True)` starts with 1996.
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
    """A value of `relation` compares so with every value that `other` has, and it has one."""

    relation: int
    operator: Operator
    other: "Node"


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


@dataclass(frozen=True)
class Pattern:
    """A question about the members of `root`, or about what the steps of `through` lead to.

    `list` gives them, `count` counts the distinct ones and `exists` says whether there is one.
    `sum` and `mean` take one step to numbers, and use each value of each member. `describe` takes
    no step, and gives every fact that holds a member.
    """

    root: Node
    ask: Ask = "list"
    through: tuple[Step, ...] = ()
