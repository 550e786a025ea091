"""An invented domain as the files that a user would bring: CSV tables, or triples."""

import csv
from datetime import date, timedelta
from pathlib import Path
from random import Random

from .domains import AMOUNTS, ColumnSpec, Domain, TableSpec

Rows = list[dict[str, list[str]]]  # a cell is a list, most often of one text
_BLANK_SHARE, _RECENT_DAYS, _DAYS = 0.06, 500, 3000
TODAY = date(2026, 6, 15)


def is_graph(domain: Domain) -> bool:
    kinds = [[column.kind for column in table.columns] for table in domain.tables]
    is_named = all(own[0] == "name" and not {"key", "name"} & set(own[1:]) for own in kinds)
    return is_named and any(kind in ("links", "link") for own in kinds for kind in own)


def write_domain(domain: Domain, folder: Path, rng: Random) -> dict[str, object]:
    """The settings that train a pipeline on it."""
    tables = {table.name: _rows(domain, table, rng) for table in domain.tables}
    if not is_graph(domain):
        for name, rows in tables.items():
            cells = (["; ".join(cell) for cell in row.values()] for row in rows)
            _write(folder / f"{name}.csv", [list(rows[0]), *cells])
        return {"graph": sorted(folder.glob("*.csv"))}
    facts, schema = (
        [["subject", "relation", "object"]],
        [["relation", "subject_type", "object_type"]],
    )
    for table in domain.tables:
        name, *others = table.columns
        for column in others:
            schema.append([column.header, table.name, column.target or column.header])
            for row in tables[table.name]:
                facts += [[row[name.header][0], column.header, o] for o in row[column.header]]
    _write(folder / "facts.csv", facts)
    _write(folder / "schema.csv", schema)
    return {"graph": folder / "facts.csv", "schema": folder / "schema.csv"}


def _rows(domain: Domain, table: TableSpec, rng: Random) -> Rows:
    columns = {c.header: _cells(domain, table, c, rng) for c in table.columns}
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _cells(domain: Domain, table: TableSpec, column: ColumnSpec, rng: Random) -> list[list[str]]:
    if column.kind in ("key", "name"):
        return [[text] for text in _identities(table, column)]
    choices = column.values
    if column.target:
        target = domain.table(column.target)
        choices = _identities(target, target.identifier)
    choices = rng.sample(choices, len(choices))
    cells = []
    for row in range(table.size):
        if column.kind in AMOUNTS:
            low, high = (column.low, column.high) if column.high else AMOUNTS[column.kind]
            digits = 2 if low % 1 or high % 1 else 0
            cell = [f"{round(rng.uniform(low, high), digits):.12g}"]
        elif column.kind == "date":
            cell = [str(TODAY - timedelta(rng.randrange(rng.choice((_RECENT_DAYS, _DAYS)))))]
        elif column.kind == "flag":
            cell = [rng.choice(("yes", "no"))]
        else:
            cell = choices[row : row + 1] or rng.choices(choices or [""])
            if column.kind in ("list", "links"):
                cell = list(dict.fromkeys(cell + rng.choices(choices, k=rng.randint(0, 2))))
        cells.append([] if row >= len(choices) and rng.random() < _BLANK_SHARE else cell)
    return cells


def _identities(table: TableSpec, column: ColumnSpec) -> list[str]:
    return (column.values or [str(row + 1) for row in range(table.size)])[: table.size]


def _write(path: Path, rows: list[list[str]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
