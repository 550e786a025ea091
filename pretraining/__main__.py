"""Rebuild the planner's weights: python -m pretraining DATA [--work FOLDER].

Each step keeps its result in the work folder, so a run that is stopped goes on where it was.
"""

import logging
import os
import pickle
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from random import Random
from typing import Annotated

# oneDNN compiles a kernel for each shape of matrix, and by default keeps too few of them.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "20000")

import numpy as np
import typer

from spacy_relsurf.lang.encoder import Encoder
from spacy_relsurf.planning import confidence, decoding

from . import answers_only, calibration, invented_data, public_data
from .examples import Example
from .export import export
from .fitting import fit

# How often each source is drawn on, whatever its size.
SHARES = {
    "spider": 1.1,
    "spider-syn": 1.0,
    "sparc": 1.0,
    "wikisql": 0.8,
    "written": 3.2,
    "generated": 2.6,
    "follow-up": 1.8,
    "fresh": 0.6,
}
WTQ_SHARE = 0.4
FIRST_STEPS, STEPS, DECAY_FROM = 5_600, 13_500, 8_000
GENERATED_ROUNDS = 2

Sources = dict[str, list[Example]]
logger = logging.getLogger("pretraining")


def main(
    data: Annotated[Path, typer.Argument(help="Holds spider/, wikisql/ and wtq/.")],
    work: Annotated[Path, typer.Option(help="For examples and checkpoints.")] = Path(
        "training/planner"
    ),
    scale: Annotated[float, typer.Option(help="The share of the steps to train for.")] = 1.0,
) -> None:
    logging.basicConfig(format="%(asctime)s %(message)s")
    logger.setLevel(logging.INFO)
    work.mkdir(parents=True, exist_ok=True)
    encoder, checkpoint = Encoder.fetch(), work / "network.pt"
    sources: Sources = defaultdict(list)

    def add(name: str, make: Callable[[Random], Iterable[tuple[str, Example]]]) -> None:
        path = work / f"{name}.pickle"
        if not path.exists():
            logger.info("Preparing %s", name)
            path.with_suffix(".new").write_bytes(pickle.dumps(list(make(Random(name)))))
            path.with_suffix(".new").replace(path)
        for source, example in pickle.loads(path.read_bytes()):
            sources[source].append(example)

    add("spider", lambda rng: public_data.spider(data, encoder, rng))
    add("wikisql", lambda rng: public_data.wikisql(data, encoder))
    add("written", lambda rng: invented_data.written(encoder, rng))
    for number in range(GENERATED_ROUNDS):
        add(f"generated-{number}", lambda rng: invented_data.generated(encoder, rng))
    add("dialogues", lambda rng: invented_data.generated(encoder, rng, least_turns=2))
    first, last, decay_from = (int(scale * n) for n in (FIRST_STEPS, STEPS, DECAY_FROM))
    fit(sources, SHARES, checkpoint, first, first)
    export(checkpoint, decoding.WEIGHTS)
    add("wtq", lambda rng: answers_only.wtq(data, encoder))
    fit(sources, SHARES | {"wtq": WTQ_SHARE}, checkpoint, last, decay_from)
    export(checkpoint, decoding.WEIGHTS)
    decoding.session.cache_clear()
    logger.info("Fitting the confidence")
    weights = calibration.fit_confidence(list(calibration.cases(data, Random(0))))
    np.savez(decoding.WEIGHTS / confidence.FILE, allow_pickle=False, **weights)


typer.run(main)
