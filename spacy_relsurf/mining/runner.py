"""Where mining steps run, and where their results are kept."""

import hashlib
import json
import os
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from tqdm import tqdm

from ..errors import RelsurfError
from ..storage import State, state_from_bytes, state_to_bytes
from .parallel import map_shards

Item = TypeVar("Item")

# Part of every key. Raise it when a step would give another result for the same inputs.
STEP_VERSION = 3


def digest(*inputs: Any) -> str:
    """A key for JSON data in which any value may also be an array."""

    def of_array(array: np.ndarray) -> str:
        return hashlib.sha256(array.tobytes()).hexdigest()

    text = json.dumps([STEP_VERSION, inputs], default=of_array, sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def progress(items: Iterable[Item], description: str, total: int) -> Iterable[Item]:
    """Show a bar on stderr, if that is a terminal."""
    return tqdm(items, description, total=total, leave=False, disable=None)


@dataclass(frozen=True)
class Runner:
    cache: Path | None = None
    scheduler: str | None = None
    workers: int = 1

    def once(self, step: str, key: str, compute: Callable[[], State]) -> State:
        """The step's result from the cache, or else computed here and kept."""
        kept = self._read(step, key)
        return self._write(step, key, compute()) if kept is None else kept

    def map(
        self,
        step: str,
        make_function: Callable[[], Callable[[Item], State]],
        shards: Sequence[Item],
        settings: Any,
    ) -> list[State]:
        """A result for each shard. `settings` is all else that the results depend on.

        Each is kept as it arrives, so an interrupted run loses only the shards in progress.
        """
        keys = [digest(settings, shard) for shard in shards]
        results = {key: kept for key in keys if (kept := self._read(step, key)) is not None}
        missing = {
            key: shard for key, shard in zip(keys, shards, strict=True) if key not in results
        }
        if missing:
            computed = map_shards(
                make_function(),
                missing.values(),
                scheduler=self.scheduler,
                workers=min(self.workers, len(missing)),
            )
            shown = progress(computed, f"Mining {step}", len(missing))
            for key, result in zip(missing, shown, strict=True):
                results[key] = self._write(step, key, result)
        return [results[key] for key in keys]

    def _read(self, step: str, key: str) -> State | None:
        if self.cache is None:
            return None
        try:
            return state_from_bytes(Path(self.cache, step, f"{key}.npz").read_bytes())
        except (OSError, RelsurfError):  # absent or damaged: compute it again
            return None

    def _write(self, step: str, key: str, result: State) -> State:
        if self.cache is None:
            return result
        folder = Path(self.cache, step)
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=folder, prefix=".") as partial:
                Path(partial, key).write_bytes(state_to_bytes(result))
                os.replace(Path(partial, key), folder / f"{key}.npz")
        except OSError as error:
            raise RelsurfError(
                f"Can't write to the cache folder {self.cache} ({error}). Choose another folder."
            ) from error
        return result
