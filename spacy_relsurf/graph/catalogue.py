"""Catalogues: a row is an item, and a column is a relation."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from ..errors import RelsurfError
from .facts import Column, Facts, sample, share_in
from .layout import Layout, distinctness, find_layout, relation_name
from .lists import split_cells
from .measures import infer_kind
from .options import ReadOptions
from .people import PERSON, look_like_people
from .schema import Relation
from .tables import Table
from .words import ALIAS_WORDS, NAME_WORDS, singular, snake_case

logger = logging.getLogger(__name__)

# "NA" and "None" are names of real things, so they count as blank only among values.
_BLANK = r"^((?i:n/a|null|nan)|\\N|#[A-Z/0]+[!?]?|[-–—?]+)$"
_KEY = " key"  # no header has a space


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
    layouts = _stack([find_layout(table, wanted, known, lang) for table in tables])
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
    kinds = facts.entities.partition_by("type", as_dict=True).items()
    people = [name for (name,), items in kinds if look_like_people(sample(items["name"]))]
    # Under one parent, the namesakes of two tables would become one node.
    if len(people) == 1 and people != [PERSON]:
        facts.parents[people[0]] = PERSON
    for layout, cells in rows:
        for name in cells.columns:
            if name not in (_KEY, layout.name, layout.id, *ALIAS_WORDS):
                facts.columns += _column(layout, cells, name, facts, options, lang)
    return facts


def _stack(layouts: list[Layout]) -> list[Layout]:
    """Files with the same items and columns are parts of one table."""
    groups: dict[object, list[Layout]] = {}
    for layout in layouts:
        columns = frozenset(layout.table.cells.schema.items())
        groups.setdefault((layout.item_type, layout.name, columns), []).append(layout)
    stacked = []
    for first, *others in groups.values():
        cells = pl.concat([part.table.cells for part in (first, *others)], how="diagonal")
        stacked.append(replace(first, table=replace(first.table, cells=cells.unique())))
    return sorted(stacked, key=lambda layout: (layout.item_type, -layout.table.cells.width))


def _adds_to(layout: Layout, layouts: list[Layout]) -> str | None:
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


def _keyed(layout: Layout) -> pl.DataFrame:
    """The rows with their keys: an item's name, with more after it if it has a namesake."""
    cells = layout.table.cells
    name = pl.col(layout.name)
    if layout.id:
        name = name.fill_null(pl.col(layout.id))
    cells = cells.with_columns(name.str.replace_all(r"\s*\n\s*", " "))
    if unnamed := cells[layout.name].null_count():
        logger.warning(
            "%s: leaving out %d rows with no %s.", layout.table.source, unnamed, layout.name
        )
    cells = cells.drop_nulls(layout.name).sort(sorted(cells.columns))
    # Two columns in which most names come up again are a list of pairs.
    are_pairs = cells.width == 2 and distinctness(cells[layout.name]) < 0.5
    row = pl.lit("") if are_pairs else pl.int_range(pl.len()).cast(pl.String)
    identity = pl.coalesce(pl.col(layout.id), row) if layout.id else row
    cells = cells.with_columns(identity.alias(_KEY))
    name, identity = pl.col(layout.name), pl.col(_KEY)
    key = pl.when(identity.n_unique().over(name) > 1).then(name + "\0" + identity).otherwise(name)
    return cells.with_columns(key.alias(_KEY))


def _items(layout: Layout, cells: pl.DataFrame, lang: str) -> Facts:
    item = {"type": pl.lit(layout.item_type), "key": pl.col(_KEY)}
    ids = pl.col(layout.id).fill_null("") if layout.id else pl.lit("")
    entities = cells.select(**item, name=pl.col(layout.name), id=ids).unique(maintain_order=True)
    # On its own, a small number in a question is an amount.
    code = pl.col("id")
    spoken = pl.when(code.str.contains(r"^\d{1,3}$")).then("id " + code).otherwise(code)
    aliases = [entities.filter(code != "").select("type", "key", alias=spoken)]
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
    layout: Layout, cells: pl.DataFrame, name: str, facts: Facts, options: ReadOptions, lang: str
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
    # A cell that repeats its own row's name doesn't show that the column refers to other rows.
    others = pairs.filter(pl.col("object") != pl.col("subject"))["object"]
    if target := _target(name, others, layout.item_type, facts, lang):
        column.pairs = pairs.with_columns(_keys(pairs["object"], facts, target))
        column.object_type = target
        column.name = name if relation_name(name) in cells.columns else relation_name(name)
    elif not infer_kind(name, pairs["object"], lang):
        column.pairs = pairs.with_columns(_usual_spellings(pairs["object"]))
    return [column]


def _usual_spellings(names: pl.Series) -> pl.Series:
    """Names typed in several cases or with curly apostrophes, all in their commonest form."""
    name = pl.col(names.name)
    folded = name.str.to_lowercase().str.replace_all("’", "'", literal=True)
    kind = pl.when(name.str.len_chars() > 1).then(folded).otherwise(name)
    counts = names.value_counts(name=" count").sort(" count", names.name, descending=[True, False])
    return names.replace(counts[names.name], counts.select(name.first().over(kind)).to_series())


def _target(name: str, objects: pl.Series, own_type: str, facts: Facts, lang: str) -> str | None:
    """The type of the items that a column refers to, if it does."""
    called = singular(relation_name(name), lang)
    is_measure = infer_kind(name, objects, lang) is not None
    shares = {}
    for (item_type,), items in facts.entities.group_by("type"):
        is_named = called == item_type or called.endswith(f"_{item_type}")
        # Small numbers are somebody's id by chance, so the header has to say so.
        if is_named or not is_measure or name == "reports_to":
            by_name = share_in(objects, items["name"])
            is_digits = objects.str.contains(r"^\d+$").all()
            may_be_id = not is_digits or is_named or name != relation_name(name) or is_measure
            share = max(by_name, share_in(objects, items["id"]) if may_be_id else 0)
            if share >= 0.5 or (share and is_named):
                shares[item_type] = (is_named, share, item_type == own_type, item_type)
    return max(shares, key=shares.__getitem__, default=None)
