"""Texts without the differences that nobody can see."""

import re
import unicodedata

import numpy as np

from ..records import Cells

_INVISIBLE = re.compile("[\x00\u200b\ufeff\u00ad]")
# Python counts \x1c to \x1f as spaces, but they are separators: one parts a list's items.
_ODD_SPACES = re.compile(r"[^\S\n\x1c-\x1f]{2,}|[^\S \n\x1c-\x1f]")


def tidy(text: str) -> str:
    if "  " in text or not text.isprintable():
        text = _ODD_SPACES.sub(" ", _INVISIBLE.sub("", text))
    return unicodedata.normalize("NFC", text.strip(" \n"))


def tidy_cells(cells: Cells) -> Cells:
    # Most texts need nothing, which their bytes show far sooner than trying each.
    data, offsets = cells.texts.data, cells.texts.offsets
    is_space, is_odd = data == ord(" "), (data < ord(" ")) | (data > ord("~"))
    is_odd[1:] |= is_space[1:] & is_space[:-1]
    for edges in (offsets[:-1], offsets[1:] - 1):
        is_odd[edges] |= is_space[edges]
    suspects = cells.texts.where(np.logical_or.reduceat(is_odd, offsets[:-1]))
    changes = {text: new for text in suspects if (new := tidy(text)) != text}
    return cells.rewritten([changes.get(text, text) for text in cells.texts]) if changes else cells
