"""Compiled: a Doc's tokens as the decoder's input."""

from collections.abc import Callable
from typing import Any

import cython
import numpy as np

from .tables import MAX_WORDS

if not cython.compiled:
    from ...names.c_types import Bits, Int, Spelled, address, memcpy, prefetch

_REMEMBERED_WORDS = cython.declare(Bits, 1 << 16)


@cython.cclass
class Speller:
    """Remembers what `spell` gave for the words met lately, in a place that their hash picks."""

    _spell: Callable[[str], bytes]
    _memory: Any
    _words: Spelled

    def __init__(self, spell: Callable[[str], bytes]) -> None:
        self._spell = spell
        self._memory = np.zeros(_REMEMBERED_WORDS * cython.sizeof(self._words[0]), np.uint8)
        self._words = cython.cast(Spelled, address(self._memory))

    def __call__(self, doc: Any) -> bytes | None:
        """None for a long Doc, or one with a token whose spelling is long."""
        orths = cython.declare(cython.ulonglong[64])
        text = cython.declare(cython.char[1472])  # the longest spelling for each
        count: Int = len(doc)
        if count > min(64, MAX_WORDS):
            return None
        for i in range(count):
            orths[i] = doc[i].orth
            prefetch(self._words + orths[i] % _REMEMBERED_WORDS)
        size: Int = 0
        for i in range(count):
            word = self._words + orths[i] % _REMEMBERED_WORDS
            if word.orth != orths[i]:
                spelled: bytes = self._spell(doc[i].text)
                if len(spelled) > cython.cast(Int, cython.sizeof(word.letters)):
                    return None
                word.orth, word.size = orths[i], len(spelled)
                memcpy(word.letters, cython.cast(cython.p_char, spelled), word.size)
            memcpy(text + size, word.letters, cython.sizeof(word.letters))
            size += word.size
        return text[:size]
