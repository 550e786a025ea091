"""From sheets of text to a data set: kinds, keys, labels, lists and links."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ...errors import RelsurfError
from ..options import ReadOptions
from ..records import ROW, Cells, Column, Dataset, Kind, Link, Table
from ..sources.sheet import ITEM_BREAK, Sheet, distinct_names
from ..words import ITEM, NAME_WORDS, snake_case, unused
from .cells import read_cells
from .declared_types import Stated
from .identity import find_key, find_label, find_type, header_words, record_word
from .kinds import infer_kind
from .links import FULL_NAME, declared_links, full_names, infer_links
from .lists import Split, find_split, list_items
from .notation import Notation, settle_notations
from .repairs import mend_text, without_blanks


def assemble(
    sheets: Sequence[Sheet], options: ReadOptions, lang: str, stated: Stated | None = None
) -> Dataset:
    wanted = snake_case(options.name_column or "")
    headers = [snake_case(name) for sheet in sheets for name in sheet.columns]
    if sheets and wanted and wanted not in headers:
        raise RelsurfError(
            f"{sheets[0].source} has no column {options.name_column!r}. Pass --name-column with "
            f"one of: {', '.join(sheets[0].columns)}."
        )
    assembly = _Assembly(options, lang, stated or Stated(), [sheet.name for sheet in sheets])
    # Of two tables about one thing, the wider is its own, and gives it its name.
    for sheet in sorted(sheets, key=lambda sheet: (-len(sheet.columns), sheet.name)):
        assembly.add(sheet)
    links = assembly.link(sheets)
    tables = tuple(_with_true_key(assembly.tables[n], assembly.cells[n]) for n in assembly.names)
    if any(sheet.is_live for sheet in sheets):  # where a sample proves no key
        tables = tuple(replace(t, key=sheet.key) for t, sheet in zip(tables, sheets, strict=True))
    notes = [note for sheet in sheets for note in sheet.notes]
    return Dataset(tables, tuple(links), assembly.cells, tuple(notes))


@dataclass
class _Assembly:
    options: ReadOptions
    lang: str
    stated: Stated
    names: list[str]  # of the tables, in order
    tables: dict[str, Table] = field(default_factory=dict)
    cells: dict[str, dict[str, Cells]] = field(default_factory=dict)

    def add(self, sheet: Sheet) -> None:
        written = {
            name: cells if sheet.is_database else without_blanks(cells)
            for name, cells in sheet.columns.items()
        }
        kinds = {name: self._kind(sheet, name, cells) for name, cells in written.items()}
        lists = {}
        for name, cells in written.items():
            if split := self._split(sheet, name, cells, kinds[name]):
                lists[name] = list_items(cells, split)
                written[name] = cells.rewritten([t.replace(ITEM_BREAK, ", ") for t in cells.texts])
                kinds[name] = "text"
        table = self._identified(sheet, written, kinds, set(lists))
        for name in kinds.keys() - {*lists, *table.label} if not sheet.is_live else ():
            kinds[name] = self.stated.kind(table.type, name, kinds[name], written[name], self.lang)
        columns, self.cells[table.name] = self._typed(sheet, written, kinds, {*lists, *table.label})
        self.tables[table.name] = replace(table, columns=columns)
        for name, (owners, items) in lists.items():
            self._add_list(sheet, name, owners, items)

    def _kind(self, sheet: Sheet, name: str, cells: Cells) -> Kind:
        stored = sheet.stored.get(name, "")
        if stored in ("date", "flag", "duration"):
            return stored
        is_name = header_words(name, self.lang) in NAME_WORDS
        is_number = sheet.is_database and stored == "number"
        if (is_name or sheet.is_live) and not is_number:
            return "text"
        least = 1 if sheet.is_database and stored == "text" else 0.75
        kind = infer_kind(name, cells.sample(), self.lang, is_number, least)
        # A server computes with its own types.
        return "number" if sheet.is_live and kind in ("text", "flag", "date") else kind

    def _split(self, sheet: Sheet, name: str, cells: Cells, kind: Kind) -> Split | None:
        chosen = self.options.list_columns
        if sheet.stored.get(name) == "list":
            return lambda text: [item.strip() for item in text.split(ITEM_BREAK) if item.strip()]
        if chosen is not None and not sheet.is_live:
            is_list = snake_case(name) in map(snake_case, chosen.split(","))
            return find_split(name, cells, self.lang, is_list=True) if is_list else None
        words = header_words(name, self.lang)
        is_name = words.rpartition("_")[2] in NAME_WORDS or words == record_word(
            sheet.name, self.lang
        )
        if sheet.is_database or kind != "text" or is_name:
            return None
        return find_split(name, cells, self.lang)

    def _identified(
        self, sheet: Sheet, cells: dict[str, Cells], kinds: dict[str, Kind], lists: set[str]
    ) -> Table:
        table = Table(sheet.name, tuple(Column(*pair) for pair in kinds.items()), sheet.size)
        table = replace(table, key=sheet.key or find_key(table, cells, self.lang))
        linked = {name.lower() for link in sheet.links for name in link.columns}
        references = lists | {name for name in cells if name.lower() in linked}
        wanted = snake_case(self.options.name_column or "")
        chosen = tuple(name for name in cells if wanted and snake_case(name) == wanted)[:1]
        table = replace(table, label=chosen or find_label(table, cells, references, self.lang))
        own = record_word(table.name, self.lang) or ITEM
        guess = own if sheet.is_database else find_type(table, cells, self.lang)
        taken = {other.type for other in self.tables.values()}
        guess = unused(own if guess in taken else guess, taken)
        return replace(table, type=self.stated.type(table, guess, taken, self.lang))

    def _typed(
        self, sheet: Sheet, written: dict[str, Cells], kinds: dict[str, Kind], whole: set[str]
    ) -> tuple[tuple[Column, ...], dict[str, Cells]]:
        """The columns with their values. The text of those in `whole` is not mended."""
        loose = [
            (name, written[name].texts)
            for name, kind in kinds.items()
            if kind not in ("text", "flag") and sheet.stored.get(name, "") in ("", "text", "list")
        ]
        found = settle_notations(loose, sheet.source, sheet.decimal_mark, self.options, self.lang)
        notations = dict(zip(dict(loose), found, strict=True))
        columns, typed = [], {}
        for name, cells in written.items():
            place, kind = f"{sheet.source}, column {name}", kinds[name]
            notation = notations.get(name, Notation())
            if isinstance(notation, RelsurfError):
                # One odd column among a database's hundreds must not shut out the rest.
                if not sheet.is_database:
                    raise notation
                sheet.notes.append(f"{notation} Until then the column is text.")
                notation, kind = Notation(), "text"
            if kind == "text" and not sheet.is_database and name not in whole:
                cells, remark = mend_text(name, cells)
                sheet.notes += [f"{place}: {remark}."] if remark else []
            column, typed[name] = read_cells(name, cells, kind, notation, self.lang)
            columns.append(column)
            if column.unread:
                sheet.notes.append(f"{place}: {_unread(column, typed[name], sheet)}")
        return tuple(columns), typed

    def _add_list(self, sheet: Sheet, name: str, owners: np.ndarray, items: Cells) -> None:
        owner, items = self.tables[sheet.name], without_blanks(items)
        owners, items = (
            owners[items.codes >= 0],
            replace(items, codes=items.codes[items.codes >= 0]),
        )
        kind = infer_kind(name, items.sample(), self.lang)
        kind = self.stated.kind(owner.type, name, kind, items, self.lang)
        listed = replace(sheet, row_numbers=None)
        (column,), cells = self._typed(listed, {name: items}, {name: kind}, set())
        title = distinct_names([*self.names, f"{owner.name}_{snake_case(name)}"])[-1]
        first = Column(distinct_names([name, f"{owner.name}_row"])[1], "number")
        self.names.append(title)
        self.tables[title] = Table(title, (first, column), len(owners), owner=owner.name)
        self.cells[title] = {first.name: Cells.of_rows(owners), **cells}

    def link(self, sheets: Sequence[Sheet]) -> list[Link]:
        tables = [self.tables[name] for name in self.names]
        links = list(dict.fromkeys(declared_links((k for s in sheets for k in s.links), tables)))
        links += infer_links(tables, self.cells, links, self.lang)
        if any(sheet.is_live for sheet in sheets):  # whose columns are as the server has them
            links = [link for link in links if self._is_joinable(link)]
        for link in links:
            table = self.tables[link.target]
            if link.target_columns == (FULL_NAME,) and FULL_NAME not in self.cells[table.name]:
                self.cells[table.name][FULL_NAME] = full_names(table, self.cells[table.name])
                self.tables[table.name] = replace(
                    table, columns=(*table.columns, Column(FULL_NAME))
                )
        for link in links * 3:  # a target may itself refer to another
            self._match_kinds(link)
        owned = [table for table in tables if table.owner]
        return links + [Link(t.name, (t.columns[0].name,), t.owner, (ROW,)) for t in owned]

    def _is_joinable(self, link: Link) -> bool:
        table, target = self.tables[link.table], self.tables[link.target]
        return all(
            other in self.cells[target.name]
            and (table.column(name).kind == "text") == (target.column(other).kind == "text")
            for name, other in zip(link.columns, link.target_columns, strict=True)
        )

    def _match_kinds(self, link: Link) -> None:
        """Gives the referring columns the kinds of their targets."""
        for name, other in zip(link.columns, link.target_columns, strict=True):
            table, kind = self.tables[link.table], self.tables[link.target].column(other).kind
            if table.column(name).kind != kind:
                cells = self.cells[link.table]
                new, cells[name] = read_cells(name, cells[name], kind, Notation(), self.lang)
                columns = tuple(new if old.name == name else old for old in table.columns)
                self.tables[link.table] = replace(table, columns=columns)


def _with_true_key(table: Table, cells: dict[str, Cells]) -> Table:
    """Even a declared key may have blanks, or texts such as 7 and 07 that are one number."""
    parts = []
    for name in table.key:
        own = cells[name]
        is_text = table.column(name).kind == "text"
        parts.append(np.where(own.codes < 0, np.nan, own.codes) if is_text else own.row_values())
    if not parts:
        return table
    ordered = np.array(parts)[:, np.lexsort(parts)]
    is_true = not np.isnan(ordered).any() and np.diff(ordered).any(axis=0).all()
    return table if is_true else replace(table, key=())


def _unread(column: Column, cells: Cells, sheet: Sheet) -> str:
    row = int((np.isnan(cells.row_values()) & (cells.codes >= 0)).argmax())
    where = "" if sheet.row_numbers is None else f" in row {sheet.row_numbers[row]}"
    more = f" and {column.unread - 1:,} more" if column.unread > 1 else ""
    return (
        f"{cells.texts[cells.codes[row]]!r}{where}{more} can't be read as {column.kind}"
        f"{f' in {column.unit}' if column.unit else ''}. Such cells are shown as written, and "
        "left out of sums and comparisons."
    )
