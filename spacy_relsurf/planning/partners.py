"""Joining a select's tables so that a record with no partner stays wherever it belongs."""

from dataclasses import replace
from itertools import takewhile

from ..lang import load_language
from ..query import algebra as a
from ..query.tree import all_of, conjuncts, free_sources, is_grouped, output_parts, transform, walk
from .joins import Step, rooted, way_to
from .words import Question, stem


def asks_for_partners(question: Question) -> bool:
    """Whether a clause narrows the records, as "those who ordered" does."""
    language, keys = load_language("en"), [word.key for word in question.words if not word.turn]
    starts = (i for i, key in enumerate(keys) if key in language.syntax["relative"] and i)
    for clause in (list(takewhile(bool, keys[i:])) for i in starts if keys[i - 1]):
        before = list(takewhile(lambda key: key not in language.operators["least"], clause))
        # "Who has the fewest orders" only ranks, unlike "who has orders has the fewest orders".
        ranked = {stem(key) for key in clause[len(before) :] if key not in language.function_words}
        if before == clause or not ranked.isdisjoint(map(stem, before)):
            return True
    return False


def count_from_zero(
    select: a.Select, first: str, steps: list[Step], is_nested: bool
) -> a.Select | None:
    """With its sources, if it is of groups that belong in the answer though they hold nothing."""
    targets = {key: _as_target(key, steps) for key in select.group_by}
    columns = tuple(targets.get(column, column) for column in select.columns)
    select = replace(select, columns=columns, group_by=tuple(targets.values()))
    keys = free_sources(a.Select((), select.group_by))
    tables = [first, *(step.table for step in steps)]
    if not keys or not keys.issubset(tables):
        return None
    first = next(table for table in tables if table in keys)
    steps = rooted(steps, first)
    far = {s.table for s in steps if not all(each.is_to_one for each in way_to({s.table}, steps))}
    plain = (c for c in select.columns if not is_grouped(a.Select((), (c,))))
    if far & keys.union(*map(free_sources, plain)) or not _admits_zero(select, far, is_nested):
        return None
    # "Fewer than two orders in May" includes whoever has none in May.
    tests, sources = conjuncts(select.where), [a.Source(first)]
    for step in steps:
        is_many = step.table in far and not step.is_to_one
        own = [test for test in tests if is_many and free_sources(test) == {step.table}]
        tests = [test for test in tests if test not in own]
        sources.append(a.Source(step.table, on=all_of(step.on, *own), outer=step.table in far))
    beyond = [test for test in tests if free_sources(test) <= far]
    if beyond and any(isinstance(part, a.Query) for part in output_parts(select)):
        return None

    def narrowed(part: object) -> object:
        if isinstance(part, a.Aggregate) and free_sources(part) & far:
            return replace(part, where=all_of(part.where, *beyond))
        return part

    select = transform(replace(select, where=None), narrowed)
    where = all_of(*(test for test in tests if test not in beyond))
    return replace(select, sources=tuple(sources), where=where)


def _as_target(key: a.Expression, steps: list[Step]) -> a.Expression:
    """The key that a joined column points to, which a record has even if nothing points to it."""
    for _, link in steps:
        if link.columns[1:] == () and key == a.Field(link.table, link.columns[0]):
            return a.Field(link.target, link.target_columns[0])
    return key


def _admits_zero(select: a.Select, far: set[str], is_nested: bool) -> bool:
    """Under a limit, as the fewest, beside another table's total, or in counts to reckon with.

    A plain list of counts has the groups that hold something, as a list of sums does.
    """

    def is_count(part: object) -> bool:
        return getattr(part, "function", "") == "count" and bool(free_sources(part) & far)

    for test in conjuncts(select.having):
        match test:
            case a.Compare(count, operator, a.Value(number)) if is_count(count):
                return operator in ("<", "<=") or (operator, number) == ("=", 0)
    if any(is_count(order.by) and not order.descending for order in select.order_by[:1]):
        return True
    if free_sources(select.where or a.And(())) & far:
        return False  # the tests say which records to group
    totals = [part for part in output_parts(select) if isinstance(part, a.Aggregate)]
    is_beside = len(far.intersection(name for t in totals for name in free_sources(t))) > 1
    return select.limit is None and (
        is_beside or (is_nested and any(map(is_count, select.columns)))
    )


def only_describing(select: a.Select, subject: str) -> set[str]:
    """The other sources that a select shows or groups by and doesn't test, if it keeps all rows."""
    totals = [part for part in output_parts(select) if isinstance(part, a.Aggregate)]
    if subject not in free_sources(a.Select((), tuple(totals) or select.columns)):
        return set()
    if totals and (select.limit or select.having):
        return set()  # those with no partner are no group that could win
    shown = a.Select((), (*select.columns, *select.group_by), order_by=select.order_by)
    tested = (free_sources(part) for part in (*conjuncts(select.where), *totals))
    return free_sources(shown).difference(*tested, {subject})


def unneeded_by_tests(select: a.Select, keys: dict[str, tuple[str, ...]]) -> set[str]:
    """The tables in which a record needs no partner to meet the tests, or to be counted."""
    tests = conjuncts(select.where)
    mixed = [
        test
        for test in tests
        if isinstance(test, a.Or) and len({frozenset(free_sources(c)) for c in test.conditions}) > 1
    ]
    shares = [p.where for p in output_parts(select) if isinstance(p, a.Share) and p.where]
    # A missing partner would pass for one whose cell is blank, or differs.
    found = [
        test
        for test in (*mixed, *shares)
        if not any(isinstance(part, a.Not | a.Blank) for part in walk(test))
    ]
    for test in tests:
        match test:
            case a.Blank(a.Field(source, column)) if keys.get(source) == (column,):
                found.append(test)
    return set().union(*map(free_sources, found))
