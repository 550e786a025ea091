"""Cells that hold several values."""

import ast
import re
from collections.abc import Callable, Sequence

import numpy as np

from ..records import Cells
from ..words import singular, snake_case
from .kinds import infer_kind
from .people import look_like_people

Split = Callable[[str], list[str]]

_SURE_SEPARATORS = ("|", "\n", ";")
_LONGEST_MEMBER = 6  # mean words; longer parts are clauses
_PRINTED_LIST = re.compile(r"""\[(['"].*['"])?\]""")
# What follows a comma inside one name.
_NAME_ENDING = r"(?i:inc|ltd|llc|llp|plc|co|corp|gmbh|s\.?a|jr|sr|ii|iii|ph\.?d|m\.?d)\.?(?:,|$)"


def find_split(name: str, cells: Cells, lang: str, *, is_list: bool = False) -> Split | None:
    """How to part a cell into its items. Unless told, only if the column shows lists."""
    texts = cells.sample(1000)
    if not texts:
        return None
    if all(map(_PRINTED_LIST.fullmatch, texts)):
        return _printed_list
    written = cells.texts.data.tobytes()
    for separator in (*_SURE_SEPARATORS, ",", " / "):
        if separator.encode() in written:
            split = _splitter(separator)
            if is_list or _shows_lists(name, texts, separator, lang):
                return split
    return None


def list_items(cells: Cells, split: Split) -> tuple[np.ndarray, Cells]:
    """A row for each item: the position of its owner, and its text."""
    lists = [list(dict.fromkeys(split(text))) for text in cells.texts]
    items = Cells.of([item for members in lists for item in members])
    lengths = np.array([*map(len, lists), 0])
    starts = np.cumsum(lengths) - lengths
    sizes = lengths[cells.codes]
    owners = np.repeat(np.arange(len(sizes)), sizes)
    places = np.arange(len(owners)) - (np.cumsum(sizes) - sizes)[owners]
    return owners, Cells(
        items.texts, items.values, items.codes[starts[cells.codes][owners] + places]
    )


def _splitter(separator: str) -> Split:
    pattern = rf",(?! ?{_NAME_ENDING})" if separator == "," else re.escape(separator)
    return lambda text: [part.strip() for part in re.split(pattern, text) if part.strip()]


def _printed_list(cell: str) -> list[str]:
    """A list as JSON or Python writes it."""
    try:
        return [str(member).strip() for member in ast.literal_eval(cell)]
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return [cell]


def _shows_lists(name: str, texts: Sequence[str], separator: str, lang: str) -> bool:
    lists = list(map(_splitter(separator), texts))
    several = [members for members in lists if len(members) > 1]
    parts = [part for members in several for part in members]
    if not several or _is_prose(texts, parts):
        return False
    if separator in _SURE_SEPARATORS:
        is_slip = separator == "\n" and len(several) == 1 and len(lists) > 2
        return 50 * len(several) >= len(lists) and not is_slip
    if infer_kind(name, texts[:300], lang) != "text":  # 1,200 or May 3, 2020
        return False
    words = snake_case(name)
    members = sorted({part for members in lists for part in members})
    if look_like_people(members[:: len(members) // 300 + 1]):
        return True
    alone = {members[0] for members in lists if len(members) == 1}
    first = {members[0] for members in several}
    later = {part for members in several for part in members[1:]}
    is_inverted = not alone and not first & later and not any(map(str.islower, parts))
    if is_inverted and look_like_people(texts[:300]):  # Smith, John
        return False
    if singular(words, lang) != words and not words.endswith(("address", "status")):
        return True
    # In "Lyon, Ohio" each part keeps to its place. The members of a list move about.
    leads = len(first & (alone | later)) / len(first)
    follows = len(later & (alone | first)) / len(later)
    return min(leads, follows) >= 0.25 or (leads >= 0.5 and 2 * len(several) < len(lists))


def _is_prose(texts: Sequence[str], parts: Sequence[str]) -> bool:
    spaces = sum(part.count(" ") for part in parts)
    sentences = sum(bool(re.search(r" [a-zà-ÿ]{2,}[.!?]$", text)) for text in texts)
    return spaces / len(parts) + 1 > _LONGEST_MEMBER or 2 * sentences > len(texts)
