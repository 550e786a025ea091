"""What was read, in a few lines that a person can check."""

from .records import Column, Dataset, Link, Table

_LISTED = 30


def describe_dataset(dataset: Dataset) -> list[str]:
    lines = []
    for table in dataset.tables:
        if table.owner:
            continue
        lists = {t.columns[1].name for t in dataset.tables if t.owner == table.name}
        columns = [_describe(column, column.name in lists) for column in table.columns[:_LISTED]]
        if len(table.columns) > _LISTED:
            columns.append(f"and {len(table.columns) - _LISTED:,} more")
        lines += [_heading(table), f"  {', '.join(columns)}"]
        lines += [f"  {_arrow(link)}" for link in dataset.links if link.table == table.name]
    return lines


def _heading(table: Table) -> str:
    parts = [f"{table.name}: {table.size:,} row{'s' * (table.size != 1)}"]
    if table.key:
        parts.append(f"identified by {' and '.join(table.key)}")
    if table.label:
        parts.append(f"named by {' and '.join(table.label)}")
    return ", ".join(parts)


def _describe(column: Column, is_list: bool) -> str:
    kind = "date and time" if column.precision == "second" else column.kind
    scale = f"× {column.scale:,.0f}" if column.scale != 1 else ""
    details = " ".join(filter(None, ["list" if is_list else kind, column.unit, scale]))
    return f"{column.name} ({details})"


def _arrow(link: Link) -> str:
    return f"{', '.join(link.columns)} -> {link.target} ({', '.join(link.target_columns)})"
