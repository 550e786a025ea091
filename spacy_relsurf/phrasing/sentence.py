"""An answer as a sentence that is fit to be spoken."""

import re
from itertools import islice
from textwrap import shorten

from ..graph.records import Dataset
from ..query import algebra as a
from ..query.results import Result
from ..query.tree import first_select
from .english import capitalised, listed, plural, predicate, spaced
from .figures import amount, in_cycle, period
from .frames import Frame
from .naming import Glossary, Naming, words_of
from .restatement import Restatement
from .terms import cycle_of

_MOST_ITEMS, _MOST_ROWS, _MOST_CELLS, _MOST_FACTS = 5, 4, 6, 8
_LONGEST_CELL, _EASY_FIGURES = 200, 6  # in characters
_BARE_NUMBER = re.compile(r"-?[\d.,]+")


def speak(plan: a.Plan, result: Result, dataset: Dataset, glossary: Glossary | None = None) -> str:
    """With units, rounded figures, and long lists cut short."""
    if not isinstance(plan, a.Query):
        return f"{capitalised(result.texts[0][0])}."
    text = _Speaker(plan, result, Naming(dataset, glossary)).sentence()
    return text if text.endswith((".", "?", "!")) else f"{text}."


class _Speaker:
    def __init__(self, plan: a.Query, result: Result, naming: Naming) -> None:
        self.plan, self.result, self.select = plan, result, first_select(plan)
        self.frame = Frame(self.select, naming)
        self.said = said = Restatement(self.frame)
        self.is_of_records = plan is self.select and self.frame.table is not None
        is_bare = not (said.is_summary or said.shown or said.is_ranked or said.named)
        self.is_list = self.is_of_records and is_bare

    @property
    def topic(self) -> str:
        if self.plan is self.select:
            return self.said.whole()
        return Restatement(Frame(a.Select((), ()), self.frame.naming)).nested(self.plan)

    def sentence(self) -> str:
        said, rows = self.said, self.result.rows
        # Repeats matter in a table, but only lengthen speech.
        places = {tuple(row): place for place, row in enumerate(rows) if row.count(None) < len(row)}
        if not places:
            sought = f"no {said.records()}" if self.is_list else f"nothing for {_the(self.topic)}"
            return f"I found {sought}"
        if self.is_of_records and said.is_count and not said.named:
            return self._there_are(int(rows[0][0] or 0))
        if said.lists_facts:
            return self._facts()
        cells = [self._cells(place) for place in islice(places.values(), _MOST_ITEMS)]
        if any(len(row) != 1 for row in cells):
            return self._table(cells, len(places))
        return self._list([row[0][1] for row in cells], len(places))

    def _there_are(self, count: int, bound: str = "") -> str:
        figure = f"{count:,}" if count else "no"
        records = self.said.records(one=count == 1).removeprefix("the ")
        return spaced("There is" if count == 1 else "There are", bound, figure, records)

    def _list(self, texts: list[str], total: int) -> str:
        said, many, is_cut = self.said, total > 1, self.result.truncated
        items = listed([*texts, "many more"]) if is_cut else listed(texts, total=total)
        if self.is_list and many:
            return f"{self._there_are(len(self.result.rows), 'over' * is_cut)}: {items}"
        if self.is_list and not any(clause.lead.startswith("that") for clause in said.clauses):
            return f"The {said.records(one=True)} is {items}"
        if self.is_of_records and not said.is_summary and len(said.shown) == 1:
            records = _closed(said.records(brief=True))
            if verb := self.frame.verb(self.select.columns[0]):
                is_one = len(said.named) == 1 or self.select.limit == 1
                subject = records if said.named and not said.is_ranked else capitalised(records)
                return f"{subject} {predicate(verb, many=not is_one)} {items}"
            words = plural(said.shown[0]) if many else said.shown[0]
            return f"The {words} of {records} {'are' if many else 'is'} {items}"
        if self.is_list or (many and not (said.is_ranked and (self.select.limit or 0) > 1)):
            return f"{capitalised(self.topic)}: {items}"
        return f"{capitalised(_the(_closed(self.topic)))} {'are' if many else 'is'} {items}"

    def _table(self, cells: list[list[tuple[str, str]]], total: int) -> str:
        totals = (c for c in self.select.columns if isinstance(c, a.Aggregate | a.Share))
        rows, figures = [], set(map(self.said.term, totals))
        for row in cells[: _MOST_ROWS if len(cells[0]) <= 3 else 1]:
            is_clear = len(row) <= 2 and (total > 1 or self.select.group_by or self.said.is_ranked)
            if self.select.group_by:  # what a figure is for comes before the figure
                row = sorted(row, key=lambda cell: cell[0] in figures)
            parts = [text if is_clear else spaced(words, text) for words, text in row]
            is_long = len(parts) > _MOST_CELLS
            rows.append(listed(parts, most=_MOST_CELLS) if is_long else ", ".join(parts))
        if rest := total - len(rows):
            rows.append("and many more" if self.result.truncated else f"and {rest:,} more")
        return f"{capitalised(self.topic)}: {'; '.join(rows)}"

    def _facts(self) -> str:
        """Those of one subject are told together, and so are those of one relation."""
        columns = first_select(self.select.sources[0].table).columns  # type: ignore[arg-type]
        middle = next(i for i, c in enumerate(columns) if isinstance(c, a.Value) and c.value)
        facts: dict[str, dict[str, list[str]]] = {}
        told = self.result.texts[:_MOST_FACTS]
        for row in told:
            about = facts.setdefault(spaced(*row[:middle]), {})
            about.setdefault(words_of(row[middle]), []).append(spaced(*row[middle + 1 :]))
        sentences = [
            f"{subject}: {'; '.join(f'{name} {listed(values)}' for name, values in about.items())}."
            for subject, about in facts.items()
        ]
        rest = len(self.result.rows) - len(told)
        return spaced(*sentences, f"The table has {rest:,} more" * bool(rest))

    def _cells(self, place: int) -> list[tuple[str, str]]:
        """A row's filled cells, each with its column's words. The parts of a name are joined."""
        found: list[tuple[str, str]] = []
        named = None
        row = self.select.columns, self.result.rows[place], self.result.texts[place]
        for column, cell, text in zip(*row, strict=True):
            if cell is None:
                if column in self.select.group_by and not found:
                    found.append(("", f"no {self.said.term(column)}"))
                continue
            source = None
            if isinstance(column, a.Field) and (table := self.frame.table_of(column.source)):
                source = column.source if column.column in table.label else None
            if source and source == named:
                found[-1] = "", f"{found[-1][1]} {text}"
            else:
                words = "" if source or len(row[0]) == 1 else self.said.term(column)
                found.append((words, self._cell(column, cell, text)))
            named = source
        return found

    def _cell(self, column: a.Expression, cell: str | float, text: str) -> str:
        measure = self.frame.measure(column)
        if isinstance(cell, str):
            is_date = measure.kind == "date"
            return period(cell) if is_date else shorten(text, _LONGEST_CELL, placeholder="…")
        if cycle := cycle_of(column):
            return in_cycle(cycle, cell)
        if measure.kind == "flag":
            return "yes" if cell else "no"
        is_held = isinstance(column, a.Field) and self.frame.table_of(column.source) is not None
        is_worded = is_held and measure.scale == 1 and not _BARE_NUMBER.fullmatch(text)
        if is_worded or self.frame.is_code(column):
            return text
        is_exact = bool(self.said.counted(column)) or (is_held and len(text) <= _EASY_FIGURES)
        return amount(cell, measure, rounded=not is_exact)


def _the(topic: str) -> str:
    return topic if topic.startswith(("the ", "who ", "everything ")) else f"the {topic}"


def _closed(phrase: str) -> str:
    """An aside that began with a comma ends with one."""
    return phrase + "," * bool(re.search(r", (?:among|for|by) ", phrase))
