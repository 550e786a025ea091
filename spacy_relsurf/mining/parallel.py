"""Running one function over shards of work: in this process, on local processes or on Dask."""

import multiprocessing
import pickle
import tempfile
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

from ..errors import RelsurfError, needs_extra

Shard = TypeVar("Shard")
Result = TypeVar("Result")

# Enough to keep a worker busy while its last result is read.
SHARDS_PER_WORKER = 2


def map_shards(
    function: Callable[[Shard], Result],
    shards: Iterable[Shard],
    *,
    scheduler: str | None = None,
    workers: int = 1,
) -> Iterator[Result]:
    """Yield `function(shard)` for each shard in order, reading only a few shards ahead.

    With a `scheduler` address the work runs on that Dask cluster, whatever its size. Otherwise it
    runs on `workers` local processes, or in this one if that is 1. The function must be picklable.
    It is sent to each worker once, so it may hold large data.
    """
    if workers < 1:
        raise RelsurfError(f"The number of workers must be 1 or more, not {workers}.")
    if scheduler:
        return _map_on_dask(function, shards, scheduler)
    if workers > 1:
        return _map_on_processes(function, shards, workers)
    return map(function, shards)


def _in_order(submit: Callable[[Any], Any], shards: Iterable, window: int) -> Iterator:
    pending: deque = deque()
    for shard in shards:
        pending.append(submit(shard))
        if len(pending) >= window:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


def _map_on_processes(function: Callable, shards: Iterable, workers: int) -> Iterator:
    with tempfile.TemporaryDirectory() as folder:
        # A large initializer argument would block for ever on a process that dies as it starts.
        path = Path(folder, "function")
        path.write_bytes(pickle.dumps(function))
        # Forking is unsafe here: a reader or the caller may have started threads.
        pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"))
        try:
            submit = partial(pool.submit, partial(_call_saved, path))
            yield from _in_order(submit, shards, SHARDS_PER_WORKER * workers)
        except BrokenProcessPool as error:
            raise RelsurfError(
                "A worker process died. If memory ran out, use fewer workers. A script that uses "
                'several workers must start its work under `if __name__ == "__main__":`.'
            ) from error
        finally:
            pool.shutdown(cancel_futures=True)


@cache
def _load(path: Path) -> Callable:
    return pickle.loads(path.read_bytes())


def _call_saved(path: Path, shard: Any) -> Any:
    return _load(path)(shard)


def _map_on_dask(function: Callable, shards: Iterable, scheduler: str) -> Iterator:
    with needs_extra("dask", "A scheduler address"):
        from distributed import Client, KilledWorker
    try:
        client = Client(scheduler, set_as_default=False)
    except (OSError, ValueError) as error:
        raise RelsurfError(
            f"No Dask scheduler answers at {scheduler} ({error}). Check the address, or leave it "
            "out to use local processes."
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_connect_timeout())
        except TimeoutError as error:
            raise RelsurfError(
                f"The Dask cluster at {scheduler} has no workers. Run: dask worker {scheduler}"
            ) from error
        # Scattered data is lost with the workers that hold it, while the result of a task is
        # computed again. So the function travels as a task, large as it may be.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            remote = client.submit(_Shipped, pickle.dumps(function), pure=False)

        def submit(shard: Any) -> Any:
            # As bytes, or Dask would search the shard for tasks and rebuild its containers.
            return client.submit(_Shipped.call, remote, pickle.dumps(shard), pure=False)

        threads = sum(client.nthreads().values())
        try:
            yield from _in_order(submit, shards, SHARDS_PER_WORKER * max(threads, 1))
        except KilledWorker as error:
            raise RelsurfError(
                f"The Dask workers at {scheduler} keep dying on one shard. See their logs, and "
                "check their memory limit."
            ) from error


def _connect_timeout() -> float:
    import dask

    return dask.utils.parse_timedelta(dask.config.get("distributed.comm.timeouts.connect"))


class _Shipped:
    """A function that moves between Dask workers as bytes, and is unpickled once on each."""

    def __init__(self, pickled: bytes) -> None:
        self.pickled = pickled
        self.function: Callable | None = None

    def __reduce__(self) -> tuple:
        return _Shipped, (self.pickled,)

    def call(self, shard: bytes) -> Any:
        if self.function is None:
            self.function = pickle.loads(self.pickled)
        return self.function(pickle.loads(shard))
