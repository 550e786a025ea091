"""From sheets of text to a data set: kinds, keys, labels, lists and links."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..errors import RelsurfError
from .cells import read_cells
from .identity import find_key, find_label, find_type, header_words, record_word
from .items import Split, find_split, list_items
from .kinds import infer_kind
from .links import declared_links, infer_links
from .notation import Notation, settle_notations
from .options import ReadOptions
from .records import ROW, Cells, Column, Dataset, Kind, Link, Table
from .sources.sheet import ITEM_BREAK, Sheet, distinct_names
from .words import ITEM, NAME_WORDS, snake_case

# "NA", "None" and "Nan" are names of real things, so they count as blank only among values.
_BLANK = re.compile(
    r"(?i:n/a)|null|NULL|nan|NaN|NaT|<NA>|\\N|[-–—?]+|#(N/A|NAME\?|(DIV/0|NULL|NUM|REF|VALUE|SPILL|CALC)!)"
)


@dataclass
class _Assembly:
    options: ReadOptions
    lang: str
    tables: dict[str, Table] = field(default_factory=dict)
    cells: dict[str, dict[str, Cells]] = field(default_factory=dict)
    links: list[Link] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add(self, sheet: Sheet, taken: list[str]) -> None:
        self.notes += sheet.notes
        written = {
            name: cells if sheet.is_database else _without_blanks(cells)
            for name, cells in sheet.columns.items()
        }
        kinds = {name: self._kind(sheet, name, cells) for name, cells in written.items()}
        lists = {}
        for name, cells in written.items():
            if split := self._split(sheet, name, cells, kinds[name]):
                lists[name] = list_items(cells, split)
                written[name] = cells.rewritten([t.replace(ITEM_BREAK, ", ") for t in cells.texts])
                kinds[name] = "text"
        columns, cells_of = self._typed(sheet, written, kinds)
        table = Table(sheet.name, columns, sheet.size)
        table = replace(table, key=sheet.key or find_key(table, cells_of, self.lang))
        references = {*lists, *(name.lower() for link in sheet.links for name in link.columns)}
        references |= {name for name in cells_of if name.lower() in references}
        wanted = snake_case(self.options.name_column or "")
        chosen = tuple(name for name in cells_of if wanted and snake_case(name) == wanted)[:1]
        table = replace(table, label=chosen or find_label(table, cells_of, references, self.lang))
        if sheet.is_database:
            table = replace(table, type=record_word(table.name, self.lang) or ITEM)
        else:
            table = replace(table, type=find_type(table, cells_of, self.lang))
        self.tables[table.name], self.cells[table.name] = table, cells_of
        for name, (owners, items) in lists.items():
            taken.append(distinct_names([*taken, f"{table.name}_{snake_case(name)}"])[-1])
            self._add_list(taken[-1], sheet, name, owners, items)

    def _kind(self, sheet: Sheet, name: str, cells: Cells) -> Kind:
        stored = sheet.stored.get(name, "")
        if stored != "number" and header_words(name, self.lang) in NAME_WORDS:
            return "text"
        is_strict = sheet.is_database and stored == "text"
        return infer_kind(name, cells.sample(), self.lang, stored, 1 if is_strict else 0.75)

    def _split(self, sheet: Sheet, name: str, cells: Cells, kind: Kind) -> Split | None:
        is_list = None
        if sheet.stored.get(name) == "list":
            is_list = True
        elif self.options.list_columns is not None:
            is_list = snake_case(name) in map(snake_case, self.options.list_columns.split(","))
        elif (
            sheet.is_database
            or kind != "text"
            or header_words(name, self.lang).rpartition("_")[2] in NAME_WORDS
        ):
            is_list = False
        return find_split(name, cells, self.lang, is_list)

    def _typed(
        self, sheet: Sheet, written: dict[str, Cells], kinds: dict[str, Kind]
    ) -> tuple[tuple[Column, ...], dict[str, Cells]]:
        loose = [
            (name, written[name].texts)
            for name, kind in kinds.items()
            if kind not in ("text", "flag") and sheet.stored.get(name) != "number"
        ]
        options = self.options
        found = settle_notations(loose, sheet.source, sheet.decimal_mark, options, self.lang)
        notations = dict(zip(dict(loose), found, strict=True))
        columns, cells_of = [], {}
        for name, cells in written.items():
            notation = notations.get(name, Notation())
            if isinstance(notation, RelsurfError):
                # One odd column among a database's hundreds must not shut out the rest.
                if not sheet.is_database:
                    raise notation
                self.notes.append(f"{notation} Until then the column is text.")
                notation, kinds[name] = Notation(), "text"
            column, cells_of[name] = read_cells(name, cells, kinds[name], notation, self.lang)
            columns.append(column)
        return tuple(columns), cells_of

    def _add_list(
        self, title: str, sheet: Sheet, name: str, owners: np.ndarray, items: Cells
    ) -> None:
        kind = infer_kind(name, items.sample(), self.lang)
        (column,), cells = self._typed(sheet, {name: items}, {name: kind})
        first = distinct_names([name, f"{sheet.name}_row"])[1]
        self.tables[title] = Table(
            title, (Column(first, "number"), column), len(owners), owner=sheet.name
        )
        self.cells[title] = {first: Cells.of_rows(owners), **cells}
        self.links.append(Link(title, (first,), sheet.name, (ROW,)))

    def match_kinds(self, link: Link) -> None:
        """Gives the referring columns the kinds of their targets."""
        for name, other in zip(link.columns, link.target_columns, strict=True):
            table, kind = self.tables[link.table], self.tables[link.target].column(other).kind
            if table.column(name).kind != kind:
                cells = self.cells[link.table]
                new, cells[name] = read_cells(name, cells[name], kind, Notation(), self.lang)
                columns = tuple(new if old.name == name else old for old in table.columns)
                self.tables[link.table] = replace(table, columns=columns)


def assemble(sheets: Sequence[Sheet], options: ReadOptions, lang: str) -> Dataset:
    wanted = snake_case(options.name_column or "")
    if sheets and wanted and not any(wanted == snake_case(c) for s in sheets for c in s.columns):
        raise RelsurfError(
            f"{sheets[0].source} has no column {options.name_column!r}. Pass --name-column with "
            f"one of: {', '.join(sheets[0].columns)}."
        )
    assembly = _Assembly(options, lang)
    taken = [sheet.name for sheet in sheets]
    for sheet in sheets:
        assembly.add(sheet, taken)
    tables = list(assembly.tables.values())
    stated = [link for sheet in sheets for link in sheet.links]
    links = list(dict.fromkeys(declared_links(stated, tables)))
    links += infer_links(tables, assembly.cells, links, lang)
    for link in links * 3:  # a target may itself refer to another
        assembly.match_kinds(link)
    tables = list(assembly.tables.values())
    return Dataset(tuple(tables), (*links, *assembly.links), assembly.cells, tuple(assembly.notes))


def _without_blanks(cells: Cells) -> Cells:
    texts = list(cells.texts)
    if not any(map(_BLANK.fullmatch, texts)):
        return cells
    return cells.rewritten([None if _BLANK.fullmatch(text) else text for text in texts])
