"""Catalogues: a row is an item, and a column is a relation."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import polars as pl

from ..errors import RelsurfError
from .facts import Column, Facts, sample, share_in
from .lists import split_cells
from .measures import infer_kind
from .options import ReadOptions
from .schema import Relation
from .tables import Table
from .words import ALIAS_WORDS, ID_WORDS, NAME_WORDS, singular, snake_case, stem_words

# "NA" and "None" are names of real things, so they count as blank only among values.
_BLANK = r"^((?i:n/a|null|nan)|\\N|#[A-Z/0]+[!?]?|[-–—?]+)$"
_NAME_PARTS = (
    ("first_name", "last_name"),
    ("given_name", "family_name"),
    ("first_name", "surname"),
)
_VAGUE_NAMES = (*NAME_WORDS, "model", "description", "item")
_KEY = " key"  # no header has a space


@dataclass(frozen=True)
class _Layout:
    table: Table
    item_type: str
    name: str
    id: str | None


def read_catalogues(
    tables: Sequence[Table], known: Sequence[Relation], options: ReadOptions, lang: str
) -> Facts:
    """The facts of all the catalogues together, since one may refer to another's items."""
    wanted = snake_case(options.name_column or "")
    if tables and wanted and not any(wanted in table.cells.columns for table in tables):
        raise RelsurfError(
            f"{tables[0].source} has no column {options.name_column!r}. Pass --name-column with "
            f"one of: {', '.join(tables[0].cells.columns)}."
        )
    layouts = _stack([_layout(table, wanted, known, lang) for table in tables])
    facts = Facts()
    rows = []
    for layout in sorted(layouts, key=lambda layout: _adds_to(layout, layouts) is not None):
        cells = layout.table.cells
        if owner := _adds_to(layout, layouts):
            layout = replace(layout, item_type=owner, name=cells.columns[0], id=None)
            cells = cells.with_columns(_keys(cells[layout.name], facts, owner).alias(_KEY))
        else:
            cells = _keyed(layout)
            facts.extend(_items(layout, cells, lang))
        rows.append((layout, cells))
    for layout, cells in rows:
        for name in cells.columns:
            if name not in (_KEY, layout.name, layout.id, *ALIAS_WORDS):
                facts.columns += _column(layout, cells, name, facts, options, lang)
    return facts


def _layout(table: Table, wanted: str, known: Sequence[Relation], lang: str) -> _Layout:
    cells = table.cells
    if cells.width < 2:
        raise RelsurfError(
            f"{table.source} has one column. A catalogue needs a column of names and one of facts, "
            "separated by commas, semicolons, tabs or bars."
        )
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
            f"{table.source}: no column looks like the items' names. Pass --name-column with one "
            f"of: {', '.join(plain)}."
        )
    called = "_".join(word for word in name.split("_") if word not in (*_VAGUE_NAMES, *ID_WORDS))
    is_telling = called not in ("", "full", "display", "original", "common", "short")
    if is_telling and (not stem or _distinctness(cells[name]) >= 0.8):
        stem = singular(called, lang)
    item_type = _known_type(cells.columns, stem or "item", known)
    return _Layout(replace(table, cells=cells), item_type, name, id_column)


def _id_column(cells: pl.DataFrame, headers: list[str], stem: str) -> str | None:
    own = [*ID_WORDS, *(f"{stem}_{word}" for word in (*ID_WORDS, "no", "number", "code"))]
    leading = [h for h in headers[:1] if h.rpartition("_")[2] in ID_WORDS]
    found = (h for h in (*own, *leading) if h in headers)
    return next((h for h in found if cells[h].drop_nulls().n_unique() > 0.5 * len(cells)), None)


def _name_column(
    cells: pl.DataFrame, headers: list[str], stem: str, id_column: str | None, lang: str
) -> str | None:
    usual = [NAME_WORDS[0], "full_name", *(f"{stem}_{w}" for w in NAME_WORDS), stem, *NAME_WORDS]
    if found := next((header for header in usual if header in headers), None):
        return found
    worded = [h for h in headers if h != id_column and _could_name(cells[h], lang)]
    distinct = {header: _distinctness(cells[header]) for header in worded}
    best = max(distinct.values(), default=0)
    if id_column and best < 0.5:
        return id_column
    worded.sort(key=lambda header: header.rpartition("_")[2] not in _VAGUE_NAMES)
    return next((header for header in worded if distinct[header] >= 0.5 * best), id_column)


def _could_name(column: pl.Series, lang: str) -> bool:
    texts = sample(column)
    is_long = sum(len(text.split()) for text in texts) > 12 * len(texts)
    is_address = all(re.search(r"://|@", text) for text in texts)
    return not (is_long or is_address or infer_kind(column.name, column, lang))


def _distinctness(column: pl.Series) -> float:
    return column.drop_nulls().n_unique() / len(column)


def _known_type(headers: list[str], guess: str, known: Sequence[Relation]) -> str:
    """The schema's name for a table's items, which holds even if the file has been renamed."""
    names = {_relation_name(header) for header in headers} | set(headers)
    cover: dict[str, int] = {}
    for relation in known:
        cover[relation.subject_type] = cover.get(relation.subject_type, 0) + (
            relation.name in names
        )
    best = max(cover, key=lambda name: (cover[name], name == guess), default=guess)
    return best if 2 * cover.get(best, 0) >= len(headers) - 1 and not cover.get(guess) else guess


def _relation_name(header: str) -> str:
    return re.sub(r"_ids?$", "", header)


def _stack(layouts: list[_Layout]) -> list[_Layout]:
    """Files with the same items and columns are parts of one table."""
    groups: dict[object, list[_Layout]] = {}
    for layout in layouts:
        columns = frozenset(layout.table.cells.schema.items())
        groups.setdefault((layout.item_type, layout.name, columns), []).append(layout)
    stacked = []
    for first, *others in groups.values():
        cells = pl.concat([part.table.cells for part in (first, *others)], how="diagonal")
        stacked.append(replace(first, table=replace(first.table, cells=cells.unique())))
    return sorted(stacked, key=lambda layout: (layout.item_type, -layout.table.cells.width))


def _adds_to(layout: _Layout, layouts: list[_Layout]) -> str | None:
    """The type of another table's items, if this table's rows only say more about those."""
    first = layout.table.cells.to_series()
    if first.dtype != pl.String or layout.id not in (None, first.name):
        return None
    for other in layouts:
        own = (other.item_type, f"{other.item_type}_id", f"{other.item_type}_name")
        is_main = other.name != other.id and other.table.cells.columns[0] not in own
        is_wider = other.table.cells.width > layout.table.cells.width
        names_its_own = layout.name != first.name and layout.name in NAME_WORDS
        if (
            other is not layout
            and first.name in own
            and (is_main or is_wider)
            and not names_its_own
        ):
            return other.item_type
    return None


def _keyed(layout: _Layout) -> pl.DataFrame:
    """The rows with their keys: an item's name, with more after it if it has a namesake."""
    cells = layout.table.cells
    name = pl.col(layout.name)
    if layout.id:
        name = name.fill_null(pl.col(layout.id))
    cells = cells.with_columns(name.str.replace_all(r"\s*\n\s*", " "))
    if unnamed := cells[layout.name].null_count():
        from .files import logger

        logger.warning(
            "%s: leaving out %d rows with no %s.", layout.table.source, unnamed, layout.name
        )
    cells = cells.drop_nulls(layout.name).sort(sorted(cells.columns))
    # Two columns are a list of pairs, in which a name may come up again.
    row = pl.int_range(pl.len()).cast(pl.String) if cells.width > 2 else pl.lit("")
    identity = pl.coalesce(pl.col(layout.id), row) if layout.id else row
    cells = cells.with_columns(identity.alias(_KEY))
    name, identity = pl.col(layout.name), pl.col(_KEY)
    key = pl.when(identity.n_unique().over(name) > 1).then(name + "\0" + identity).otherwise(name)
    return cells.with_columns(key.alias(_KEY))


def _items(layout: _Layout, cells: pl.DataFrame, lang: str) -> Facts:
    item = {"type": pl.lit(layout.item_type), "key": pl.col(_KEY)}
    ids = pl.col(layout.id).fill_null("") if layout.id else pl.lit("")
    entities = cells.select(**item, name=pl.col(layout.name), id=ids).unique(maintain_order=True)
    aliases = [entities.filter(pl.col("id") != "").select("type", "key", alias="id")]
    for header in set(ALIAS_WORDS) & set(cells.columns):
        lists = split_cells(cells[header], lang)
        aliases.append(cells.select(**item, alias=lists).explode("alias").drop_nulls())
    return Facts([], entities, pl.concat(aliases))


def _keys(references: pl.Series, facts: Facts, item_type: str) -> pl.Series:
    """Ids of items turned into their keys. Names are keys already."""
    items = facts.entities.filter(pl.col("type") == item_type, pl.col("id") != "")
    items = items.unique("id", keep="first")
    if share_in(references, items["id"]) <= share_in(references, items["name"]):
        return references
    return references.replace(items["id"], items["key"])


def _column(
    layout: _Layout, cells: pl.DataFrame, name: str, facts: Facts, options: ReadOptions, lang: str
) -> list[Column]:
    is_list = None
    if options.list_columns is not None:
        is_list = name in map(snake_case, options.list_columns.split(","))
    pairs = pl.DataFrame(
        {"subject": cells[_KEY], "object": split_cells(cells[name], lang, is_list)}
    )
    pairs = pairs.explode("object").drop_nulls().filter(~pl.col("object").str.contains(_BLANK))
    if pairs.is_empty():
        return []
    table = layout.table
    column = Column(name, pairs, table.source, layout.item_type, decimal_mark=table.decimal_mark)
    if target := _target(name, pairs["object"], layout.item_type, facts, lang):
        column.pairs = pairs.with_columns(_keys(pairs["object"], facts, target))
        column.object_type = target
        column.name = name if _relation_name(name) in cells.columns else _relation_name(name)
    return [column]


def _target(name: str, objects: pl.Series, own_type: str, facts: Facts, lang: str) -> str | None:
    """The type of the items that a column refers to, if it does."""
    called = singular(_relation_name(name), lang)
    is_measure = infer_kind(name, objects, lang) is not None
    shares = {}
    for (item_type,), items in facts.entities.group_by("type"):
        is_named = called == item_type or called.endswith(f"_{item_type}")
        # Small numbers are somebody's id by chance, so the header has to say so.
        if is_named or not is_measure or name == "reports_to":
            by_name = share_in(objects, items["name"])
            is_digits = objects.str.contains(r"^\d+$").all()
            may_be_id = not is_digits or is_named or name != _relation_name(name) or is_measure
            share = max(by_name, share_in(objects, items["id"]) if may_be_id else 0)
            if share > (0 if is_named else 0.5):
                shares[item_type] = (is_named, share, item_type == own_type, item_type)
    return max(shares, key=shares.__getitem__, default=None)
