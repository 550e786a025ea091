"""Millions of strings in two arrays, so that they load without building Python objects."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np


@dataclass(frozen=True, eq=False)
class Strings:
    data: np.ndarray  # UTF-8 bytes, end to end
    offsets: np.ndarray

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Strings":
        texts = list(texts)
        joined = "".join(texts)
        lengths = map(len, texts if joined.isascii() else map(str.encode, texts))
        offsets = np.zeros(len(texts) + 1, dtype=np.int64)
        np.cumsum(np.fromiter(lengths, np.int64, len(texts)), out=offsets[1:])
        return cls(np.frombuffer(bytearray(joined, "utf-8"), dtype=np.uint8), offsets)

    def take(self, positions: np.ndarray) -> "Strings":
        starts = self.offsets[positions]
        lengths = self.offsets[positions + 1] - starts
        offsets = np.concatenate([[0], np.cumsum(lengths)]).astype(np.int64)
        places = np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])
        return Strings(self.data[places], offsets)

    def where(self, is_kept: np.ndarray) -> "Strings":
        """Like `take`, in far less memory."""
        lengths = np.diff(self.offsets)
        offsets = np.concatenate([[0], np.cumsum(lengths[is_kept])])
        return Strings(self.data[np.repeat(is_kept, lengths)], offsets)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, position: int) -> str:
        start, end = self.offsets.item(position), self.offsets.item(position + 1)
        return str(self.data.data[start:end], "utf-8")

    def __iter__(self) -> Iterator[str]:
        data = self.data.tobytes()
        return (data[start:end].decode() for start, end in pairwise(self.offsets.tolist()))
