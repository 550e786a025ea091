"""Knowledge of words that is the same for all data. README.md says where each file is from."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

FOLDER = Path(__file__).parent

Table = dict[str, np.ndarray]


def table_path(lang: str, name: str) -> Path:
    return FOLDER / f"{lang}-{name}.npz"


def read_table(lang: str, name: str) -> Table | None:
    if not (path := table_path(lang, name)).is_file():
        return None
    with np.load(path) as arrays:
        return dict(arrays)


def packed(words: Iterable[str]) -> np.ndarray:
    return np.frombuffer(" ".join(words).encode(), np.uint8)


def unpacked(array: np.ndarray) -> list[str]:
    return array.tobytes().decode().split(" ")
