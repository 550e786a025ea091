"""Rows and columns of cells, in which the table is yet to be found."""

from dataclasses import dataclass, replace

import numpy as np

from ..records import BLANK, Cells

Row = tuple[str | None, ...]


@dataclass(frozen=True)
class Grid:
    columns: list[Cells]  # some of whose texts may be in no row
    numbers: np.ndarray  # of the rows, in the source

    @property
    def width(self) -> int:
        return len(self.columns)

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, rows: np.ndarray | slice) -> "Grid":
        columns = [replace(cells, codes=cells.codes[rows]) for cells in self.columns]
        return Grid(columns, self.numbers[rows])

    def row(self, position: int) -> Row:
        codes = ((cells.texts, cells.codes.item(position)) for cells in self.columns)
        return tuple(None if code == BLANK else texts[code] for texts, code in codes)

    def rows(self) -> list[Row]:
        return [self.row(position) for position in range(len(self))]
