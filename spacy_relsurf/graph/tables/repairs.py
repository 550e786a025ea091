"""Mending what typists and spreadsheets do to text. A database's text is left as it is."""

import re

import numpy as np

from ..records import Cells
from .kinds import read_header

# "NA", "None" and "Nan" are names of real things, so they count as blank only among values.
_BLANK = re.compile(
    r"(?i:n/a)|null|NULL|nan|NaN|NaT|<NA>|\\N|[-–—?]+"
    r"|#(N/A|NAME\?|(DIV/0|NULL|NUM|REF|VALUE|SPILL|CALC)!)"
)
_LONGEST_BLANK = 7


def without_blanks(cells: Cells) -> Cells:
    short = cells.texts.take(np.flatnonzero(np.diff(cells.texts.offsets) <= _LONGEST_BLANK))
    if not any(map(_BLANK.fullmatch, short)):
        return cells
    return cells.rewritten([None if _BLANK.fullmatch(text) else text for text in cells.texts])


def mend_text(name: str, cells: Cells) -> tuple[Cells, str]:
    """A column of text as it was meant, and a remark if that changes it."""
    header, texts = read_header(name), list(cells.texts)
    if {"zip", "zipcode"}.intersection(header.words):
        is_cut = re.compile(r"\d{3,4}").fullmatch
        has_five = any(re.fullmatch(r"\d{5}(-\d{4})?", text) for text in texts)
        mended = [text.zfill(5) if has_five and is_cut(text) else text for text in texts]
    elif header.is_code or header.is_id:
        return cells, ""
    else:
        mended = _usual_spellings(texts, cells)
    if mended == texts:
        return cells, ""
    changed = [pair for pair in zip(texts, mended, strict=True) if pair[0] != pair[1]]
    more = f", and {len(changed) - 1:,} more likewise" if len(changed) > 1 else ""
    return cells.rewritten(mended), f"read {changed[0][0]!r} as {changed[0][1]!r}{more}"


def _usual_spellings(texts: list[str], cells: Cells) -> list[str]:
    """Names typed in several cases or with curly apostrophes, all in their commonest form."""
    folded = [text.lower().replace("’", "'") if len(text) > 1 else text for text in texts]
    if len(set(folded)) == len(texts):
        return texts
    commonest_last = np.argsort(-cells.counts(), kind="stable")[::-1].tolist()
    usual = {folded[i]: texts[i] for i in commonest_last}
    return [usual[text] for text in folded]
