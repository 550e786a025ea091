"""Cells that hold several values."""

import ast

import polars as pl

from .facts import sample, share_in
from .grids import tidy
from .measures import infer_kind
from .people import look_like_people
from .words import singular

_SURE_SEPARATORS = ("|", "\n", ";")
_LONGEST_MEMBER = 6  # mean words; longer parts are clauses


def split_cells(cells: pl.Series, lang: str, is_list: bool | None = None) -> pl.Series:
    """A list for each cell. Unless told, cells are split only if the column shows lists."""
    if cells.dtype == pl.List:
        return cells
    written = cells.drop_nulls()
    if is_list is not False and written.str.contains(r"""^\[(['"].*['"])?\]$""").all():
        return pl.Series(cells.name, map(_printed_list, cells), pl.List(pl.String))
    for separator in () if is_list is False else (*_SURE_SEPARATORS, ",", " / "):
        if written.str.contains(separator, literal=True).any():
            lists = tidy(cells.str.split(separator))
            if is_list or _shows_lists(written, lists.drop_nulls().unique(), separator, lang):
                return lists
    return cells.reshape((-1, 1)).arr.to_list()


def _printed_list(cell: str | None) -> list[str]:
    """A list as JSON or Python writes it."""
    try:
        return [str(member).strip() for member in ast.literal_eval(cell or "[]")]
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return [cell or ""]


def _shows_lists(cells: pl.Series, lists: pl.Series, separator: str, lang: str) -> bool:
    several = lists.filter(lists.list.len() > 1)
    parts = several.explode()
    if several.is_empty() or _is_prose(cells, parts):
        return False
    if separator in _SURE_SEPARATORS:
        return True
    if infer_kind(cells.name, cells, lang):  # 1,200 or May 3, 2020
        return False
    if singular(cells.name, lang) != cells.name or look_like_people(sample(parts)):
        return True
    # In "Lyon, Ohio" each part keeps to its place. The members of a list move about.
    alone = lists.filter(lists.list.len() == 1).explode()
    first, later = several.list.first(), several.list.slice(1).explode()
    leads = share_in(first, pl.concat([alone, later]))
    follows = share_in(later, pl.concat([alone, first]))
    return min(leads, follows) >= 0.25 or (leads >= 0.5 and 2 * len(several) < len(lists))


def _is_prose(cells: pl.Series, parts: pl.Series) -> bool:
    spaces = parts.str.count_matches(" ").sum()
    sentences = cells.str.contains(r" \p{Ll}{2,}[.!?]$").sum()
    return spaces / len(parts) + 1 > _LONGEST_MEMBER or 2 * sentences > len(cells)
