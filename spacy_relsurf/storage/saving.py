"""Saved state: arrays and JSON under a format version, never a pickle."""

import io
import json
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

import numpy as np

from ..errors import RelsurfError
from .migrations import FORMAT_VERSION, State, migrate

STATE_FILE = "state.npz"

_JSON_MEMBER = "json"
_ARRAY_MARK = "\0array"


def state_to_disk(state: State, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / STATE_FILE).open("wb") as stream:
        _write(state, stream)


def state_from_disk(folder: Path) -> State:
    path = folder / STATE_FILE
    # Given a path, NumPy leaves a damaged file open.
    return _read(lambda: path.open("rb"), str(path))


def state_to_bytes(state: State) -> bytes:
    stream = io.BytesIO()
    _write(state, stream)
    return stream.getvalue()


def state_from_bytes(data: bytes) -> State:
    return _read(lambda: io.BytesIO(data), "The serialised pipeline")


def _write(state: State, stream: IO[bytes]) -> None:
    arrays: dict[str, Any] = {}

    def set_aside(array: object) -> dict[str, str]:
        if not isinstance(array, np.ndarray):
            raise TypeError(f"Saved state holds only JSON data and arrays, not {type(array)}.")
        key = str(len(arrays))
        arrays[key] = array
        return {_ARRAY_MARK: key}

    text = json.dumps({"format": FORMAT_VERSION, "state": state}, default=set_aside)
    arrays[_JSON_MEMBER] = np.frombuffer(text.encode(), dtype=np.uint8)
    np.savez(stream, allow_pickle=False, **arrays)


def _read(opened: Callable[[], IO[bytes]], shown_as: str) -> State:
    try:
        with opened() as stream, np.load(stream, allow_pickle=False) as arrays:
            saved = json.loads(
                arrays[_JSON_MEMBER].tobytes(),
                object_hook=lambda item: arrays[item[_ARRAY_MARK]] if _ARRAY_MARK in item else item,
            )
    except (OSError, EOFError, KeyError, ValueError, zipfile.BadZipFile) as error:
        raise RelsurfError(
            f"{shown_as} is missing or damaged ({error}). Copy the pipeline again, or retrain it."
        ) from error
    if saved["format"] not in range(1, FORMAT_VERSION + 1):
        raise RelsurfError(
            f"{shown_as} has format version {saved['format']}, and this release reads up to "
            f"{FORMAT_VERSION}. Upgrade spacy_relsurf."
        )
    return migrate(saved["state"], saved["format"])
