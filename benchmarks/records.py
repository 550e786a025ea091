"""Row counts and column sums of the records, against each source read directly.

    python -m benchmarks.records DATA/spider DATA/everyday DATA/cases

Each folder has `databases/`, with a SQLite file or a folder of tables for each database. The direct
readers here share no code with the package.
"""

import csv
import logging
import math
import re
import sqlite3
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
import openpyxl

from spacy_relsurf.graph.read import read_dataset
from spacy_relsurf.graph.records import Dataset

Rows = list[list[Any]]


def direct_tables(path: Path) -> Iterator[tuple[str, list[str], Rows]]:
    if path.suffix == ".sqlite":
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
            database.text_factory = lambda text: text.decode(errors="replace")
            listed = (
                "SELECT name FROM sqlite_master WHERE type='table' AND name NOT GLOB 'sqlite_*'"
            )
            for (name,) in database.execute(listed).fetchall():
                cursor = database.execute(f'SELECT * FROM "{name}"')
                yield name, [column[0] for column in cursor.description], list(map(list, cursor))
        return
    if path.suffix == ".xlsx":
        sheet = openpyxl.load_workbook(path, data_only=True).worksheets[0]
        rows = [[_shown(cell) for cell in row] for row in sheet.rows]
    else:
        lines = [line.decode("latin-1") for line in path.read_bytes().splitlines(keepends=True)]
        separator = max("\t;,", key=lines[1].count)
        rows = [row for row in csv.reader(lines, delimiter=separator) if len(row) > 1]
        if separator == ";":
            rows = [[_with_point(cell) for cell in row] for row in rows]
    is_total = re.compile("(grand |sub)?total", re.IGNORECASE).fullmatch
    yield path.stem, rows[0], [row for row in rows[1:] if not is_total(str(row[0]))]


def _shown(cell: Any) -> Any:
    is_percent = "%" in cell.number_format and cell.data_type == "n"
    return cell.value * 100 if is_percent else cell.value


def _with_point(cell: str) -> str:
    is_number = re.fullmatch(r"-?[\d.]+,\d+\W*\S*", cell)
    return re.sub(r"[^\d,-]", "", cell).replace(",", ".") if is_number else cell


def direct_sum(cells: list[Any]) -> float | None:
    """None unless every filled cell is a number."""
    filled = [str(cell) for cell in cells if cell not in (None, "")]
    plain = [re.sub(r"^\((.*)\)$", r"-\1", cell.removeprefix("$")) for cell in filled]
    if plain and all(re.fullmatch(r"-?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", cell) for cell in plain):
        return math.fsum(map(float, plain))
    return None


def compare(
    dataset: Dataset, name: str, header: list[str], rows: Rows
) -> Iterator[tuple[str, str]]:
    """A verdict on the count and on each sum, with what it is about."""
    table = dataset.table(name)
    yield "counts equal" if table.size == len(rows) else "counts DIFFER", name
    for i, title in enumerate(header):
        if (expected := direct_sum([row[i] for row in rows])) is None:
            continue
        cells, kind = dataset.cells[name][title], table.column(title).kind
        if kind in ("text", "date"):  # such as a postcode, which is never summed
            yield f"digits read as {kind}", f"{name}.{title}"
        else:
            is_equal = math.isclose(np.nansum(cells.row_values()), expected, abs_tol=1e-12)
            yield "sums equal" if is_equal else "sums DIFFER", f"{name}.{title}"


def main(folders: list[Path]) -> int:
    logging.disable()
    differences = 0
    for folder in folders:
        verdicts: Counter[str] = Counter()
        for source in sorted((folder / "databases").iterdir()):
            dataset = read_dataset(source)
            for path in sorted(source.iterdir()) if source.is_dir() else [source]:
                for name, header, rows in direct_tables(path):
                    if header == ["subject", "relation", "object"]:
                        continue
                    for verdict, place in compare(dataset, name, header, rows):
                        verdicts[verdict] += 1
                        if "equal" not in verdict:
                            print(f"  {source.name}: {place}: {verdict}")
        print(f"{folder.name}: {', '.join(f'{n:,} {v}' for v, n in sorted(verdicts.items()))}")
        differences += sum(count for verdict, count in verdicts.items() if "DIFFER" in verdict)
    return int(differences > 0)


if __name__ == "__main__":
    sys.exit(main([Path(folder) for folder in sys.argv[1:]]))
