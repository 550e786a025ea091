"""Answering several questions a stage at a time.

The encoder, the network and the engine each fill the processor's cache. Taking a whole batch
through one before the next is quicker than taking each question through all, and no
question's result depends on the others.
"""

from collections.abc import Generator, Iterable
from typing import TypeVar

T = TypeVar("T")
# A job that yields between its stages, and returns its result.
Staged = Generator[None, None, T]


def in_step(jobs: Iterable[Staged[T]]) -> list[T]:
    unfinished, results = dict(enumerate(jobs)), {}
    while unfinished:
        for number, job in list(unfinished.items()):
            try:
                next(job)
            except StopIteration as end:
                results[number] = end.value
                del unfinished[number]
    return [results[number] for number in range(len(results))]


def alone(job: Staged[T]) -> T:
    return in_step([job])[0]
