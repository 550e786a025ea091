"""Gold plans from SQL, spelt as the planner's actions."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from spacy_relsurf.graph.records import Link
from spacy_relsurf.planning.catalog import Catalog
from spacy_relsurf.planning.grammar import TABLE, WORD, Action
from spacy_relsurf.planning.joins import Joiner
from spacy_relsurf.query import algebra as a

from .notation import NotationError

# The first and last word that say a value, given the column that it meets; -1 if none do.
Aligner = Callable[[a.Value, int | None], tuple[int, int]]
_MATCHES = {"anywhere": "contains", "start": "starts", "end": "ends", "whole": "="}


@dataclass
class _Scope:
    tables: dict[str, str]  # by alias
    joins: list[tuple[str, str, Link | None]] = field(default_factory=list)  # child, parent
    via: dict[str, tuple[str, str]] = field(default_factory=dict)  # the field that leads to it
    parents: dict[a.Field, a.Field] = field(default_factory=dict)
    mentioned: list[str] = field(default_factory=list)


class Speller:
    def __init__(self, catalog: Catalog, align: Aligner, limit: Callable[[int], int]) -> None:
        self.catalog, self.align, self.limit = catalog, align, limit

    def query(self, query: a.Query) -> list[Action]:
        if isinstance(query, a.Combine):
            return [*self.query(query.left)[:-1], Action(query.operator), *self.query(query.right)]
        inner = query.sources[0].table
        if not isinstance(inner, str):
            if query != a.Select(query.sources[:1], (a.Aggregate("count"),)):
                raise NotationError("a query as a source")
            return [Action("select"), Action("count"), *self.query(inner), Action("end")]
        scope = self._scope(query)
        head = [Action("select"), *[Action("distinct")] * query.distinct]
        head += self._outputs(query.columns, scope)
        tail = list(self._clauses(query, scope))
        return [*head, *self._from(scope), *tail, Action("end")]

    def _clauses(self, query: a.Select, scope: _Scope) -> Iterator[Action]:
        if query.where:
            yield from [Action("where"), *self._tests(query.where, scope)]
        if query.group_by:
            yield Action("group")
            for key in query.group_by:
                yield from self._expression(scope.parents.get(key, key), scope)  # type: ignore
        if query.having:
            yield from [Action("having"), *self._tests(query.having, scope)]
        if query.order_by:
            yield Action("order")
            for key in query.order_by:
                yield Action("desc" if key.descending else "asc")
                yield from self._expression(key.by, scope)
        if query.limit:
            limit = self.limit(query.limit)
            yield Action("limit")
            yield from [Action("one")] if limit == 1 else self._value(a.Value(limit), None)

    def _scope(self, query: a.Select) -> _Scope:
        if not all(isinstance(source.table, str) for source in query.sources):
            raise NotationError("a query as a source")
        scope = _Scope({source.name: str(source.table) for source in query.sources})
        uses = Counter(scope.tables.values())
        for source in query.sources:
            for test in source.on.conditions if isinstance(source.on, a.And) else [source.on]:
                if not isinstance(test, a.Compare):
                    continue
                child, parent, link = self._direction(test, scope)
                if link and uses[link.target] > 1:
                    scope.via[parent.source] = (child.source, child.column)
                else:
                    scope.joins.append((child.source, parent.source, link))
                    scope.parents[child] = parent if link else child
        own = Counter(table for alias, table in scope.tables.items() if alias not in scope.via)
        if not own or max(own.values()) > 1 or any(c in scope.via for c, _ in scope.via.values()):
            raise NotationError("a self-join")
        return scope

    def _direction(self, test: a.Compare, scope: _Scope) -> tuple[a.Field, a.Field, Link | None]:
        if not (isinstance(test.left, a.Field) and isinstance(test.right, a.Field)):
            raise NotationError("a join on a value")
        for child, parent in ((test.left, test.right), (test.right, test.left)):
            link = self.catalog.link(self.catalog.items[self._position(child, scope)])
            if link and link.target == scope.tables[parent.source]:
                return child, parent, link
        return test.left, test.right, None

    def _from(self, scope: _Scope) -> list[Action]:
        """What the mentioned columns and the keys don't imply."""
        joiner, catalog = Joiner(self.catalog), self.catalog
        tables, named, hints = list(dict.fromkeys(scope.mentioned)), [], []
        for _, _, link in scope.joins:
            if link and sum(s.table == link.target for s in joiner.steps[link.table]) > 1:
                named.append(link)
                tables += [link.table, link.target]
                hints.append(self._pointer(catalog.columns[link.table, link.columns[0]]))
        ends = Counter(alias for join in scope.joins for alias in join[:2])
        for alias in sorted(scope.tables.keys() - scope.via.keys(), key=lambda n: (ends[n], n)):
            reached = [step.table for step in joiner.connect(tables, named) or []]
            if (table := scope.tables[alias]) not in tables + reached:
                tables.append(table)
                hints.append(self._table(table))
        return [Action("from"), *hints] if hints else []

    def _outputs(self, columns: tuple[a.Expression, ...], scope: _Scope) -> list[Action]:
        for alias, name in scope.tables.items():
            whole = tuple(a.Field(alias, c.name) for c in self.catalog.dataset.table(name).columns)
            if columns == whole and len(whole) > 3:
                scope.mentioned.append(name)
                return [Action("all"), self._table(name)]
        return [action for column in columns for action in self._expression(column, scope)]

    def _expression(self, node: a.Expression, scope: _Scope) -> list[Action]:
        match node:
            case a.Field(source=alias):
                column = self._pointer(self._position(node, scope))
                if alias in scope.via:
                    return [
                        Action("via"),
                        *self._expression(a.Field(*scope.via[alias]), scope),
                        column,
                    ]
                scope.mentioned.append(scope.tables[alias])
                return [column]
            case a.Aggregate(function="count", distinct=False):
                scope.mentioned.append(table := self._counted(node.of, scope))
                return [Action("count"), self._table(table)]
            case a.Aggregate(function=function, of=of) if of:
                keyword = {"count": "count_distinct", "mean": "avg"}.get(function, function)
                return [Action(keyword), *self._expression(of, scope)]
            case a.Arithmetic():
                sides = self._expression(node.left, scope) + self._operand(node.right, None, scope)
                return [Action(node.operator), *sides]
            case a.Select() | a.Combine():
                return self.query(node)
        raise NotationError(f"no action for {node}")

    def _counted(self, of: a.Expression | None, scope: _Scope) -> str:
        """A join has a row for each record of the table that no other points to."""
        parents = {parent for _, parent, link in scope.joins if link} | scope.via.keys()
        aliases = [alias for alias in scope.tables if alias not in parents]
        if not aliases or (isinstance(of, a.Field) and of.source in aliases):
            return scope.tables[of.source if isinstance(of, a.Field) else next(iter(scope.tables))]
        return scope.tables[aliases[0]]

    def _tests(self, node: a.Condition, scope: _Scope, outer: str = "and") -> list[Action]:
        if not isinstance(node, a.And | a.Or):
            return self._test(node, scope)
        keyword = "and" if isinstance(node, a.And) else "or"
        if (outer, keyword) == ("or", "and"):
            raise NotationError("'and' inside 'or'")
        parts = ([Action(keyword), *self._tests(part, scope, keyword)] for part in node.conditions)
        return [action for part in parts for action in part][1:]

    def _test(self, node: a.Condition, scope: _Scope) -> list[Action]:
        negated = isinstance(node, a.Not)
        node = node.condition if isinstance(node, a.Not) else node
        of = node.left if isinstance(node, a.Compare) else getattr(node, "of", None)
        if of is None:
            raise NotationError(f"no action for {node}")
        actions = self._expression(of, scope)
        column = actions[-1].position if isinstance(of, a.Field) else None
        kind = actions[-1].kind if isinstance(of, a.Field) else ""
        match node:
            case a.Blank() | a.Compare(right=a.Value("null" | "NULL" | "")):
                filled = negated or getattr(node, "operator", "=") != "="
                return [*actions, Action("filled" if filled else "blank")]
            case a.Compare(operator="=" | "!=", right=a.Value(said)) if kind == "FLAG":
                is_true = str(said).lower()[:1] in "1ty"
                return [*actions, Action("true" if is_true == (node.operator == "=") else "false")]
            case a.Compare() if not negated:
                return [*actions, Action(node.operator), *self._operand(node.right, column, scope)]
            case a.Between() if not negated:
                ends = (self._operand(end, column, scope) for end in (node.low, node.high))
                return [*actions, Action("between"), *(action for end in ends for action in end)]
            case a.Match():
                keyword = "lacks" if negated else _MATCHES[node.place] if kind == "TEXT" else "="
                return [*actions, Action(keyword), *self._value(a.Value(node.text), column)]
            case a.In(among=a.Select() | a.Combine() as among):
                return [*actions, Action("not_in" if negated else "in"), *self.query(among)]
        raise NotationError(f"no action for {node}")

    def _operand(self, node: a.Expression, column: int | None, scope: _Scope) -> list[Action]:
        if isinstance(node, a.Value):
            return self._value(node, column)
        return self._expression(node, scope)

    def _value(self, value: a.Value, column: int | None) -> list[Action]:
        return [Action(WORD, position) for position in self.align(value, column)]

    def _position(self, node: a.Field, scope: _Scope) -> int:
        place = (scope.tables.get(node.source, ""), node.column)
        if place not in self.catalog.columns:
            raise NotationError(f"no item for {node}")
        return self.catalog.columns[place]

    def _pointer(self, position: int) -> Action:
        return Action(self.catalog.items[position].pointer, position)

    def _table(self, name: str) -> Action:
        if name not in self.catalog.tables:
            raise NotationError(f"no item for {name}")
        return Action(TABLE, self.catalog.tables[name])
