"""From a pattern over the graph view to a plan over the records."""

from dataclasses import replace
from itertools import accumulate, pairwise
from typing import NamedTuple

from ...graph.records import ROW
from ...query import algebra as a
from ...query.results import Result
from ...query.tree import all_of
from ..answer_strings import first_column
from .patterns import AnyOf, Link, Node, Pattern, Step
from .places import Places
from .selection import Cell, Members, Row, Selector, filled, union


class Translation(NamedTuple):
    plan: a.Plan
    widths: tuple[int, ...] = (1,)  # how many columns spell each thing in a row
    lists_facts: bool = False  # each row is a subject, a relation and an object

    def answers(self, result: Result) -> list[str]:
        if self.widths == (1,):
            return first_column(result)
        spans = list(pairwise(accumulate(self.widths, initial=0)))
        rows = [[" ".join(filter(None, row[i:j])) for i, j in spans] for row in result.texts]
        if self.lists_facts:
            return list(dict.fromkeys("{}, {}: {}".format(*row) for row in rows))
        return list(dict.fromkeys(t for texts in zip(*rows, strict=True) for t in texts if t))


def translate(pattern: Pattern, places: Places) -> Translation:
    selector = Selector(places)
    root, steps = pattern.root, tuple(dict.fromkeys(pattern.through))
    if pattern.ask == "describe":
        return _facts(root, selector)
    if all(s.inverse for s in steps) and len({places.ends(s.relation)[0] for s in steps}) == 1:
        links = tuple(Link(step.relation, root) for step in steps)
        condition = AnyOf(links) if len(links) > 1 else links[0]
        root, steps = Node(places.ends(steps[0].relation)[0], conditions=(condition,)), ()
    if pattern.ask == "list":
        return _reached(root, steps, selector) if steps else _members(root, selector)
    found = [_targets(root, step, selector) for step in steps or (None,)]
    if pattern.ask == "exists":
        return Translation(a.Exists(union([select for select, _ in found])))
    if len(found) > 1:
        source = selector.source(union([select for select, _ in found]), "found")
        found = [(a.Select((source,), (a.Field(source.name, "0"),)), True)]
    select, is_each_once = found[0]
    total = a.Aggregate(pattern.ask, select.columns[0], distinct=pattern.ask == "count")
    if pattern.ask == "count" and is_each_once:
        total = a.Aggregate("count")
    return Translation(replace(select, columns=(total,)))


def _targets(root: Node, step: Step | None, selector: Selector) -> tuple[a.Select, bool]:
    """The members or what a step leads to from them, and whether none is repeated."""
    select, at = selector.members(root)
    if step is None:
        return replace(select, columns=(selector.identity(at),)), True
    joined, far = selector.follow(at, step)
    field = selector.identity(far)
    where = all_of(select.where, filled(field))
    return a.Select(select.sources + joined, (field,), where), False


def _members(root: Node, selector: Selector) -> Translation:
    if root.ranking or root.type in selector.places.homes:
        select, at = selector.ranked(root) if root.ranking else selector.members(root)
    else:
        select, at = selector.mentions(root)
        select = _by_support(select, (at.field,))
    _, columns = _shown(at, selector)
    return Translation(replace(select, columns=columns), (len(columns),))


def _reached(root: Node, steps: tuple[Step, ...], selector: Selector) -> Translation:
    is_ordered = root.ranking is not None and root.ranking.top != 1
    select, at = _in_order(root, selector) if is_ordered else selector.members(root)
    widths, reached, outer = [], [], len(steps) > 1
    for step in steps:
        joined, far = selector.follow(at, step, outer)
        naming, columns = _shown(far, selector, outer)
        sources = select.sources + joined + naming
        select = replace(select, sources=sources, columns=select.columns + columns)
        widths.append(len(columns))
        reached.append(selector.identity(far))
    tests = tuple(map(filled, reached))
    select = replace(select, where=all_of(select.where, a.Or(tests) if outer else tests[0]))
    are_amounts = isinstance(far, Cell) and far.type in selector.places.schema.kinds
    if not (is_ordered or outer or are_amounts or len(root.named or ()) == 1):
        select = _by_support(select, tuple(reached))
    return Translation(select, tuple(widths))


def _in_order(root: Node, selector: Selector) -> Members:
    """Ranked members to which more can be joined."""
    ranked, member = selector.ranked(root)
    scores = replace(ranked, columns=(selector.identity(member), ranked.order_by[0].by))
    select, at = selector.members(Node(root.type))
    source = selector.source(scores, "ranked")
    on = a.Compare(a.Field(source.name, "0"), "=", selector.identity(at))
    order = replace(ranked.order_by[0], by=a.Field(source.name, "1"))
    return Members(a.Select((*select.sources, replace(source, on=on)), (), order_by=(order,)), at)


def _by_support(select: a.Select, keys: tuple[a.Field, ...]) -> a.Select:
    """Each answer once, and first those that most rows give."""
    return replace(select, group_by=keys, order_by=(a.Order(a.Aggregate("count"), True),))


def _shown(
    at: Row | Cell, selector: Selector, outer: bool = False
) -> tuple[tuple[a.Source, ...], tuple[a.Expression, ...]]:
    """The columns that people know a node by, after any source that has to be joined for them."""
    joined: tuple[a.Source, ...] = ()
    if isinstance(at, Cell):
        home = selector.places.homes.get(at.type)
        if home is None or selector.places.called_by(home) == (at.target,):
            return (), (at.field,)
        source = selector.source(home)
        on = a.Compare(a.Field(source.name, at.target), "=", at.field)
        joined, at = (replace(source, on=on, outer=outer),), Row(source.name, home)
    names = selector.places.called_by(at.table)
    if names == (ROW,):
        names = tuple(column.name for column in at.table.columns)
    return joined, tuple(a.Field(at.source, name) for name in names)


def _facts(root: Node, selector: Selector) -> Translation:
    """Every fact that holds a member, those about it first."""
    places, found = selector.places, []
    ends = [
        end
        for end in range(2 * len(places.schema.relations))
        if places.ends(end // 2)[end % 2] == root.type
    ]
    if root.type not in places.schema.kinds:
        held = {end for node in root.named or () for end in places.graph.degrees(node)}
        ends = sorted(held) or ends
    for end in sorted(ends, key=lambda end: end % 2):
        select, at = selector.members(root)
        joined, far = selector.follow(at, Step(end // 2, bool(end % 2)))
        naming, columns = _shown(far, selector)
        own = _shown(at, selector)[1]
        pair = (columns, own) if end % 2 else (own, columns)
        where = all_of(select.where, filled(selector.identity(far)))
        found.append((a.Select(select.sources + joined + naming, (), where), end // 2, pair))
    left, right = (max(len(pair[side]) for _, _, pair in found) for side in (0, 1))
    queries: list[a.Query] = []
    for place, (select, relation, (subject, object_)) in enumerate(found):
        name = a.Value(places.schema.relations[relation].name)
        columns = (*_padded(subject, left), name, *_padded(object_, right), a.Value(place))
        queries.append(replace(select, columns=columns))
    source = selector.source(union(queries), "facts")
    *fields, last = (a.Field(source.name, str(i)) for i in range(left + right + 2))
    plan = a.Select((source,), tuple(fields), order_by=(a.Order(last),))
    return Translation(plan, (left, 1, right), lists_facts=True)


def _padded(columns: tuple[a.Expression, ...], width: int) -> tuple[a.Expression, ...]:
    return columns + (a.Value(""),) * (width - len(columns))
