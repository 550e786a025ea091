"""The schema as a table that users edit, and as a few lines that they read."""

import csv
from pathlib import Path
from typing import Any, get_args

import numpy as np

from ..errors import RelsurfError
from .model import Graph
from .options import ReadOptions
from .schema import Relation, Schema, ValueKind
from .words import snake_case

_REQUIRED = ("relation", "subject_type", "object_type")
_OPTIONAL = ("subject_parent", "object_parent", "value_kind", "iri")
_NAMES = "name"  # the value kind of a type that holds no values
_LISTED = 12


def write_schema(schema: Schema, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream, delimiter="," if path.suffix == ".csv" else "\t")
        writer.writerow([*_REQUIRED, *_OPTIONAL])
        for relation in schema.relations:
            types = relation.subject_type, relation.object_type
            parents = (schema.parents.get(name, "") for name in types)
            kind = schema.kinds.get(relation.object_type, _NAMES)
            writer.writerow([relation.name, *types, *parents, kind, relation.iri])


def read_schema(path: Path) -> tuple[Schema, set[str]]:
    """The schema in a file, and the types whose value kind it leaves to be inferred."""
    from .sources.tables import read_tables

    sheet = read_tables(path, ReadOptions())[0]
    cells = {snake_case(name): column.row_texts() for name, column in sheet.columns.items()}
    if missing := [name for name in _REQUIRED if name not in cells]:
        raise RelsurfError(
            f"{path} has no {missing[0]} column. A schema has the columns {', '.join(_REQUIRED)}, "
            f"and optionally {', '.join(_OPTIONAL)}."
        )
    relations: dict[tuple[str, str], Relation] = {}
    parents: dict[str, str] = {}
    kinds: dict[str, Any] = {}
    for number in range(1, sheet.size + 1):
        row = {name: texts[number - 1] for name, texts in cells.items()}
        place = f"{path}, relation {row['relation'] or number}"
        words = {key: snake_case(str(row.get(key) or "")) for key in (*_REQUIRED, *_OPTIONAL)}
        if blank := [key for key in _REQUIRED if not words[key]]:
            raise RelsurfError(f"{place}: {blank[0]} is blank. Fill it in, or remove the row.")
        name, subject, target = (words[key] for key in _REQUIRED)
        relation = Relation(name, subject, target, row.get("iri") or "")
        if relations.setdefault((name, subject), relation) != relation:
            raise RelsurfError(f"{place} is listed twice for {subject}. Keep one row.")
        if words["value_kind"] not in (choices := ("", _NAMES, *get_args(ValueKind))):
            raise RelsurfError(
                f"{place}: value_kind is {', '.join(choices[1:])}, not {row['value_kind']!r}."
            )
        _state(parents, subject, words["subject_parent"], f"{place}: the parent")
        _state(parents, target, words["object_parent"], f"{place}: the parent")
        _state(kinds, target, words["value_kind"], f"{place}: the value kind")
    parents = {child: parent for child, parent in sorted(parents.items()) if child != parent}
    _refuse_cycles(parents, path)
    schema = Schema(
        tuple(relation for _, relation in sorted(relations.items())),
        parents,
        {name: kind for name, kind in kinds.items() if kind != _NAMES},
    )
    return schema, {r.object_type for r in schema.relations} - kinds.keys()


def _state(stated: dict[str, str], type_name: str, value: str, what: str) -> None:
    if value and stated.setdefault(type_name, value) != value:
        raise RelsurfError(
            f"{what} of {type_name} is {value}, but an earlier row says {stated[type_name]}. Make "
            "them agree, or use two types."
        )


def _refuse_cycles(parents: dict[str, str], path: Path) -> None:
    for start in parents:
        name = start
        for _ in parents:
            name = parents.get(name, "")
            if name == start:
                raise RelsurfError(f"{path}: {start} is its own ancestor. Remove one parent.")


def describe_graph(graph: Graph) -> list[str]:
    """A few lines on what was read and inferred."""
    schema = graph.schema
    counts = np.bincount(graph.node_types, minlength=len(schema.root_types))
    sizes = dict(zip(schema.root_types, counts.tolist(), strict=True))
    entities = sum(count for name, count in sizes.items() if name not in schema.kinds)
    lines = [
        f"{len(graph.triples):,} facts about {entities:,} entities, "
        f"in {len(schema.relations):,} relations"
    ]
    for subject in sorted({relation.subject_type for relation in schema.relations}):
        own = [_describe(r, schema) for r in schema.relations if r.subject_type == subject]
        size = f" ({sizes[subject]:,})" if subject in sizes else ""
        lines.append(f"{subject}{size}: {_some(own)}")
    for parent in sorted(set(schema.parents.values())):
        children = sorted(child for child, name in schema.parents.items() if name == parent)
        lines.append(f"kinds of {parent}: {_some(children)}")
    return lines


def _describe(relation: Relation, schema: Schema) -> str:
    target = schema.kinds.get(relation.object_type, relation.object_type)
    return relation.name if target == relation.name else f"{relation.name} ({target})"


def _some(items: list[str]) -> str:
    more = f" and {len(items) - _LISTED} more" if len(items) > _LISTED else ""
    return ", ".join(items[:_LISTED]) + more
