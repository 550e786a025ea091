"""What is in the data, for someone who has never seen it: columns, examples and completion."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from itertools import chain, islice, zip_longest
from string import Formatter

import numpy as np

from ..graph.records import Cells, Column, Table
from ..lang.normalize import split_words
from ..phrasing.english import is_noun
from ..phrasing.naming import Naming
from .messages import ColumnOverview, Completion, TableOverview

_SHOWN_VALUES, _LONGEST_NAME = 3, 80
_EXAMPLES, _TRIES, _EXAMPLE_TABLES, _FEW_GROUPS = 6, 24, 3, 30
_COMPLETIONS, _MOST_NAMES, _MOST_WORDS = 8, 200_000, 5
_AMOUNTS = ("number", "money", "duration")


def _columns(naming: Naming, table: Table) -> Iterator[tuple[Table, Column, Cells]]:
    """A table's own columns and its lists, each with the table that holds it."""
    dataset = naming.dataset
    lists = {t.columns[1].name: t for t in dataset.tables if t.owner == table.name}
    for name in dict.fromkeys([*(column.name for column in table.columns), *lists]):
        holder = lists.get(name, table)
        yield holder, holder.column(name), dataset.cells[holder.name][name]


def _commonest(cells: Cells, count: int) -> list[str]:
    codes = np.argsort(-cells.counts(), kind="stable")[:count].tolist()
    return [text for code in codes if len(text := cells.texts[code]) <= _LONGEST_NAME]


def describe_tables(naming: Naming) -> list[TableOverview]:
    def describe(holder: Table, column: Column, cells: Cells) -> ColumnOverview:
        if column.kind in ("text", "flag") or np.isnan(cells.values).all():
            values = _commonest(cells, _SHOWN_VALUES)
        else:
            ends = np.nanargmin(cells.values), np.nanargmax(cells.values)
            values = list(dict.fromkeys(cells.texts[int(end)] for end in ends))
        name = naming.header(holder, column.name)
        return ColumnOverview(name=name, kind=column.kind, unit=column.unit, values=values)

    return [
        TableOverview(
            name=naming.noun(table, many=True),
            rows=table.size,
            columns=[describe(*column) for column in _columns(naming, table)],
        )
        for table in _main_tables(naming)
    ]


def _main_tables(naming: Naming) -> list[Table]:
    tables = (table for table in naming.dataset.tables if not table.owner)
    return sorted(tables, key=lambda table: -len(list(_columns(naming, table))))


def find_examples(naming: Naming, restate: Callable[[str], str | None]) -> list[str]:
    """`restate` gives a question's restatement if its answer is sure and not empty.

    A question is kept only if that speaks of all that it was made from.
    """
    drafts = (_drafts(naming, table) for table in _main_tables(naming)[:_EXAMPLE_TABLES])
    mixed = islice(filter(None, chain(*zip_longest(*drafts))), _TRIES)
    kinds: dict[str, str] = {}
    for template, words in mixed:
        if template not in kinds and len(kinds) < _EXAMPLES:
            question = template.format(**words)
            said = (restate(question) or "").lower()
            if all(part.lower() in said for name, part in words.items() if not name.endswith("_")):
                kinds[template] = question
    return list(kinds.values())


def _drafts(naming: Naming, table: Table) -> Iterator[tuple[str, dict[str, str]]]:
    """Templates with their words. A restatement may put those marked "_" otherwise."""
    amounts, groups, dates, names = [], [], [], []
    for holder, column, cells in _columns(naming, table):
        words = naming.column(holder, column.name)
        if column.name in table.label:
            names += _commonest(cells, 1) * (len(table.label) == 1 and naming.has_names(table))
        elif not is_noun(words) or not len(cells.texts):
            continue
        elif column.kind in _AMOUNTS and not naming.is_code(holder, column.name):
            amounts.append((column.kind != "money", words))
        elif column.kind == "date":
            dates.append(words)
        elif column.kind == "text" and 1 < len(cells.texts) <= len(cells.codes) // 2:
            groups += [(len(cells.texts) > _FEW_GROUPS, words, x) for x in _commonest(cells, 1)]
    one, many = naming.noun(table), naming.noun(table, many=True)
    amounts.sort(key=lambda amount: amount[0])
    groups.sort(key=lambda group: group[0])
    for turn in range(3):
        known = {"one_": one, "many_": many}
        if amounts:
            known["amount"] = amounts[turn % len(amounts)][1]
        if groups:
            known["group"] = groups[turn % len(groups)][1]
            known["value"], known["of_"] = groups[(turn + 1) % len(groups)][:0:-1]
        known |= {"name": names[0]} if names else {}
        known |= {"date_": dates[0]} if dates else {}
        for template in (
            "Average {amount} by {group}",
            "Top 5 {many_} by {amount}"
            if names
            else "Which {group} has the highest total {amount}?",
            "How many {many_} have {of_} {value}?",
            "What is the {amount} of {name}?",
            "Number of {many_} per year of {date_}",
            "Which {group} has the most {many_}?",
            "What is the {group} of {name}?",
            "How many {many_} are there?",
        ):
            fields = {field for _, field, _, _ in Formatter().parse(template) if field}
            if fields <= known.keys():
                # With nothing else to check, the restatement must at least name the records.
                checked = {"noun": one[:-1]} if all(f.endswith("_") for f in fields) else {}
                yield template, {field: known[field] for field in fields} | checked


class Completer:
    """Completes the name or the column that a text ends in, from its start or a later word."""

    def __init__(self, naming: Naming) -> None:
        columns = [each for table in _main_tables(naming) for each in _columns(naming, table)]
        share = _MOST_NAMES // max(1, sum(column.kind == "text" for _, column, _ in columns))
        names: dict[str, str] = {}
        for holder, column, _ in columns:
            names.setdefault(naming.column(holder, column.name), "column")
        for holder, column, cells in columns:
            is_label = column.name in holder.label
            words = naming.noun(holder) if is_label else naming.column(holder, column.name)
            for text in _commonest(cells, share) if column.kind == "text" else ():
                names.setdefault(text, words)
        self._names = list(names.items())
        self._keys = sorted(
            (" ".join(parts[start:]), start > 0, position)
            for position, parts in enumerate(map(split_words, names))
            for start in range(min(len(parts), 3))
        )

    def __call__(self, text: str) -> list[Completion]:
        words = text.split()
        found: dict[int, Completion] = {}
        for start in range(max(0, len(words) - _MOST_WORDS), len(words)):
            key = " ".join(split_words(" ".join(words[start:])))
            first = bisect_left(self._keys, (key,))
            near = self._keys[first : first + 20 * _COMPLETIONS] if len(key) > 1 else []
            fitting = sorted((rest for said, *rest in near if said.startswith(key)))
            for _, position in fitting[: _COMPLETIONS - len(found)]:
                name, column = self._names[position]
                whole = " ".join([*words[:start], name])
                found.setdefault(position, Completion(text=whole, name=name, column=column))
            if found:
                break
        return list(found.values())
