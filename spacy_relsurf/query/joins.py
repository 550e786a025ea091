"""Which joins can repeat a record."""

from ..graph.records import ROW, Dataset
from .algebra import Aggregate, Compare, Field, Select
from .tree import conjuncts, free_sources


def counted_once(aggregate: Aggregate, select: Select, dataset: Dataset) -> list[str]:
    """The sources whose records the aggregate must take care to count once, if there are any."""
    unharmed = aggregate.repeats or aggregate.distinct or aggregate.function in ("min", "max")
    if aggregate.of is None or unharmed:
        return []
    free = free_sources(aggregate.of)
    read = [source.name for source in select.sources if source.name in free]
    return read if read and len(_fixed_by(read, select, dataset)) < len(select.sources) else []


def _fixed_by(read: list[str], select: Select, dataset: Dataset) -> set[str]:
    """The sources of which at most one record joins each combination of records of `read`."""
    fixed = set(read)
    while more := {
        source.name
        for source in select.sources
        if isinstance(source.table, str) and source.name not in fixed
        for key in (dataset.table(source.table).key, (ROW,))
        if key and set(key) <= _pinned(source.name, fixed, read, select)
    }:
        fixed |= more
    return fixed


def _pinned(name: str, fixed: set[str], read: list[str], select: Select) -> set[str]:
    """The columns of a source that must equal something already fixed."""
    # An outer join's condition says nothing of the rows that found no match.
    joins = [s.on for s in select.sources if not s.outer or s.name == name or s.name in read]
    return {
        near.column
        for test in (term for whole in (*joins, select.where) for term in conjuncts(whole))
        if isinstance(test, Compare) and test.operator == "="
        for near, far in ((test.left, test.right), (test.right, test.left))
        if isinstance(near, Field) and near.source == name
        if isinstance(far, Field) and far.source in fixed
    }
