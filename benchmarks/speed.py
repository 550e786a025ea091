"""Measure speed and memory beside spaCy's text classifiers, and print Markdown tables.

DATA_FOLDER holds graph.*, schema.*, snippets.*, questions.txt and dev.jsonl. Every section runs
by default but `scale`, which trains on a generated graph of ten times the size.
"""

import argparse
import os
import tempfile
from pathlib import Path

# One core for the peers' matrix products. BLAS reads this when it is imported.
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

from speed_commands import commands, formats, refusals, scale, small, training
from speed_inputs import Bench
from speed_library import answers, length, loading, server, throughput
from speed_tools import RELSURF, hardware, run

STARTER_GRAPH = Path(__file__).parents[1] / "assets/starter/graph.tsv"
DEFAULT = [
    training,
    throughput,
    loading,
    answers,
    length,
    server,
    commands,
    small,
    formats,
    refusals,
]
SECTIONS = {section.__name__: section for section in [*DEFAULT, scale]}


def warm_up(work: Path) -> None:
    """Have bytecode and machine code cached, as they are after an installation's first use."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ.setdefault("PYTHONPYCACHEPREFIX", str(work.absolute() / "bytecode"))
    run(*RELSURF, "train", STARTER_GRAPH, "--output", work / "starter")
    run(*RELSURF, "ask", work / "starter", "a question")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA_FOLDER")
    parser.add_argument("--only", action="append", choices=SECTIONS, help="may be repeated")
    parser.add_argument(
        "--work", type=Path, help="keep the trained pipelines and their timings here, to use again"
    )
    arguments = parser.parse_args()
    print(hardware())
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.data, arguments.work or Path(scratch))
        bench.work.mkdir(parents=True, exist_ok=True)
        warm_up(bench.work)
        for section in [SECTIONS[name] for name in arguments.only or ()] or DEFAULT:
            section(bench)


if __name__ == "__main__":
    main()
