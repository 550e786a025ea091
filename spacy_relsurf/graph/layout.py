"""How a catalogue is laid out: what its items are, and which columns name and identify them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import polars as pl

from ..errors import RelsurfError
from .facts import sample
from .measures import infer_kind
from .schema import Relation
from .tables import Table
from .words import ID_WORDS, ITEM, NAME_WORDS, part_words, singular, stem_words

_NAME_PARTS = (
    ("first_name", "last_name"),
    ("given_name", "family_name"),
    ("first_name", "surname"),
)
_VAGUE_NAMES = (*NAME_WORDS, "model", "description", "item")
_ITEM_CODES = ("isbn", "vin", "ean", "upc", "barcode", "serial", "code")


@dataclass(frozen=True)
class Layout:
    table: Table
    item_type: str
    name: str
    id: str | None


def find_layout(table: Table, wanted: str, known: Sequence[Relation], lang: str) -> Layout:
    cells = table.cells
    if cells.width < 2:
        raise RelsurfError(
            f"{table.source} has one column. A catalogue needs a column of names and one of facts, "
            "separated by commas, semicolons, tabs or bars."
        )
    kept = {wanted, *(relation.name for relation in known)}
    parted = {h: part_words(h) for h in cells.columns if lang == "en" and h not in kept}
    cells = cells.rename({old: new for old, new in parted.items() if new not in cells.columns})
    for first, last in _NAME_PARTS:
        if {first, last} <= set(cells.columns) and "name" not in cells.columns and not wanted:
            full = pl.concat_str(first, last, separator=" ", ignore_nulls=True).replace("", None)
            cells = cells.select(full.alias("name"), pl.exclude(first, last))
    stem = singular(stem_words(table.stem), lang)
    plain = [column.name for column in cells if column.dtype == pl.String]
    id_column = _id_column(cells, plain, stem)
    name = wanted if wanted in plain else _name_column(cells, plain, stem, id_column, lang)
    if name is None:
        raise RelsurfError(
            f"{table.source}: no column looks like the items' names. Add one, or pass "
            f"--name-column with one of: {', '.join(plain)}."
        )
    called = "_".join(word for word in name.split("_") if word not in (*_VAGUE_NAMES, *ID_WORDS))
    is_telling = called not in ("", "full", "display", "original", "common", "short")
    if is_telling and (not stem or distinctness(cells[name]) >= 0.8):
        stem = singular(called, lang)
    item_type = _known_type(cells.columns, stem or ITEM, known)
    return Layout(replace(table, cells=cells), item_type, name, id_column)


def _id_column(cells: pl.DataFrame, headers: list[str], stem: str) -> str | None:
    own = [*ID_WORDS, *(f"{stem}_{word}" for word in (*ID_WORDS, "no", "number", "code"))]
    leading = [h for h in headers[:1] if h.rpartition("_")[2] in (*ID_WORDS, *_ITEM_CODES)]
    found = (h for h in (*own, *leading) if h in headers)
    return next((h for h in found if cells[h].drop_nulls().n_unique() > 0.5 * len(cells)), None)


def _name_column(
    cells: pl.DataFrame, headers: list[str], stem: str, id_column: str | None, lang: str
) -> str | None:
    usual = [NAME_WORDS[0], "full_name", *(f"{stem}_{w}" for w in NAME_WORDS), stem, *NAME_WORDS]
    if found := next((header for header in usual if header in headers), None):
        return found
    # Twin columns, such as home_side and away_side, hold facts.
    endings = Counter(header.rpartition("_")[2] for header in headers if "_" in header)
    worded = [h for h in headers if h != id_column and _could_name(cells[h], lang)]
    distinct = {header: distinctness(cells[header]) for header in worded}
    best = max(distinct.values(), default=0)
    vague = [h for h in worded if h.rpartition("_")[2] in _VAGUE_NAMES and distinct[h] >= best / 2]
    if vague or (id_column and best < 0.8):
        return next(iter(vague), id_column)
    single = [h for h in worded if endings[h.rpartition("_")[2]] < 2 or distinct[h] == 1]
    return next((header for header in single if distinct[header] >= 0.85 * best), id_column)


def _could_name(column: pl.Series, lang: str) -> bool:
    texts = sample(column)
    is_long = sum(len(text.split()) for text in texts) > 12 * len(texts)
    is_address = all(re.search(r"://|@", text) for text in texts)
    return not (is_long or is_address or infer_kind(column.name, column, lang))


def distinctness(column: pl.Series) -> float:
    return column.drop_nulls().n_unique() / max(len(column), 1)


def _known_type(headers: list[str], guess: str, known: Sequence[Relation]) -> str:
    """The schema's name for a table's items, which holds even if the file has been renamed."""
    names = {relation_name(header) for header in headers} | set(headers)
    cover: dict[str, int] = {}
    for relation in known:
        cover[relation.subject_type] = cover.get(relation.subject_type, 0) + (
            relation.name in names
        )
    best = max(cover, key=lambda name: (cover[name], name == guess), default=guess)
    return best if 2 * cover.get(best, 0) >= len(headers) - 1 and not cover.get(guess) else guess


def relation_name(header: str) -> str:
    return re.sub(r"_ids?$", "", header)
