"""Training on the same table, saved as each kind of input."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from ..markdown import print_table
from .generated import WRITERS, OrdersQuestion, orders, write_as
from .headline import OPENING_QUESTION
from .inputs import SMALL_ROWS, Bench
from .stopwatches import COST_COLUMNS, PYTHON, RELSURF, Run, run

TRAIN_AND_ASK_COLUMNS = (*COST_COLUMNS, "`ask`, seconds", "its answer")
_TRAIN_ON_FRAME = """
import sys, pandas, spacy_relsurf
spacy_relsurf.train({"orders": pandas.read_pickle(sys.argv[1])}, sys.argv[2])
"""


def formats(bench: Bench) -> None:
    """`train` and `ask` for each kind of input, small and large."""
    bench.small  # noqa: B018 (so that the first timing doesn't include the encoder's download)
    small, large = orders(SMALL_ROWS), orders(bench.scaled(20_000))
    rows: list[Sequence[str]] = []
    for kind in WRITERS:
        quick = _train(write_as(kind, small, bench.scratch / "small"), bench.scratch / "pipeline")
        rows.append([kind, quick.cost[0], *train_and_ask(kind, large, bench.scratch / "large")])
    print_table(
        f"`train` on {len(large):,} orders in {large.shape[1]} columns",
        ["input", f"seconds for {SMALL_ROWS} rows", *TRAIN_AND_ASK_COLUMNS],
        rows,
    )
    if bench.postgres:
        folder = bench.scratch / "postgres"
        runs = {
            "`train`": run(*RELSURF, "train", bench.postgres, "--output", folder),
            "`ask`": run(*RELSURF, "ask", folder, OPENING_QUESTION),
        }
        costs = [(name, *cost.cost) for name, cost in runs.items()]
        print_table("The PostgreSQL database that was given", ["command", *COST_COLUMNS], costs)


def train_and_ask(kind: str, table: pd.DataFrame, folder: Path) -> list[str]:
    """The cells of TRAIN_AND_ASK_COLUMNS."""
    trained, question = (
        _train(write_as(kind, table, folder), folder / "pipeline"),
        OrdersQuestion.about(table),
    )
    asked = run(*RELSURF, "ask", folder / "pipeline", question.text)
    return [
        *trained.cost,
        asked.cost[0],
        "right" if question.is_answered(asked.output) else "**not right**",
    ]


def _train(source: Path, output: Path) -> Run:
    if source.suffix == ".pickle":
        return run(*PYTHON, _TRAIN_ON_FRAME, source, output)
    return run(*RELSURF, "train", source, "--output", output)
