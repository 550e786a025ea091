"""What readers of tables hand over: text under headers, and whatever the source declares."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from ...errors import RelsurfError
from ..records import ROW, Cells, Link

MAX_COLUMNS = 2000
# Joins the items of a cell that the source holds as a list.
ITEM_BREAK = "\x1f"

Stored = Literal["", "text", "number", "date", "duration", "flag", "list"]


@dataclass
class Sheet:
    source: str  # for messages
    name: str  # of the table, the sheet or the file
    columns: dict[str, Cells]  # untyped
    size: int
    decimal_mark: str | None = "."  # what the format suggests where the numbers leave it open
    stored: dict[str, Stored] = field(default_factory=dict)  # where the source has types
    database: str = ""  # its path or URL
    is_live: bool = False  # the columns hold only a sample, and answers come from a server
    row_numbers: np.ndarray | None = None  # where each row is in the source
    key: tuple[str, ...] = ()
    links: list[Link] = field(default_factory=list)  # as declared, so perhaps broken
    notes: list[str] = field(default_factory=list)

    @property
    def is_database(self) -> bool:
        """If so its text is taken as it stands, and it is kept even if it is empty."""
        return bool(self.database)


def distinct_names(header: Iterable[str | None]) -> list[str]:
    """Names that differ whatever their case, as SQL needs."""
    names: dict[str, str] = {ROW: ROW}
    for text in header:
        name = first = " ".join((text or "").split()) or "column"
        number = 1
        while name.lower() in names:
            number += 1
            name = f"{first} {number}"
        names[name.lower()] = name
    return list(names.values())[1:]


def sheet_of_rows(name: str, header: Sequence[str], rows: Sequence[Sequence[str | None]]) -> Sheet:
    columns = {
        column: Cells.of([(row[i] or "").strip() if i < len(row) else None for row in rows])
        for i, column in enumerate(distinct_names(header))
    }
    return Sheet(name, name, columns, len(rows))


def quoted(name: str) -> str:
    """A name in SQL."""
    return '"' + name.replace('"', '""') + '"'


def check_width(width: int, source: object) -> None:
    if width > MAX_COLUMNS:
        raise RelsurfError(
            f"{source} has {width:,} columns; the limit is {MAX_COLUMNS:,}. Keep those that "
            "people ask about."
        )


def noting_views(sheets: list[Sheet], views: Sequence[str], path: object) -> list[Sheet]:
    """A database file's views would repeat its records, so they are not read."""
    remedy = "To ask about one, save it as a table with CREATE TABLE ... AS SELECT."
    note = f"{path}: left out the views and virtual tables ({', '.join(views)}). {remedy}"
    if views and not sheets:
        raise RelsurfError(note)
    if views:
        sheets[0].notes.append(note)
    return sheets
