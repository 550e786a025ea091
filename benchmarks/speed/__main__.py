"""Measure speed and memory at every door, beside the peers, and print Markdown tables."""

import argparse
import compileall
import os
import sys
import tempfile
import time
from pathlib import Path

import spacy_relsurf

from .commands import commands, refusals
from .formats import formats
from .headline import headline
from .inputs import Bench
from .install import install
from .library import calls, length, loading, memory
from .scale import larger_graph, million_rows, wide_schema
from .server import endurance, server
from .stopwatches import hardware

DEFAULT = [headline, calls, length, loading, server, commands, formats, refusals]
SLOW = [install, million_rows, wide_schema, larger_graph, memory, endurance]
SECTIONS = {section.__name__: section for section in [*DEFAULT, *SLOW]}


def parse_arguments() -> argparse.Namespace:
    described = "\n".join(
        f"  {name:14}{'(only if named) ' * (section in SLOW)}{section.__doc__}"
        for name, section in SECTIONS.items()
    )
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.speed",
        description=__doc__,
        epilog=f"sections:\n{described}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("data", type=Path, metavar="DATA", help="holds movies/, spider/, everyday/")
    parser.add_argument(
        "--only", action="extend", nargs="+", choices=SECTIONS, metavar="SECTION", default=[]
    )
    parser.add_argument(
        "--work",
        type=Path,
        metavar="DIR",
        help="keep the trained pipelines and their timings here; empty it when training changes",
    )
    parser.add_argument(
        "--postgres",
        metavar="URL",
        help="also train on this database, which is only read; put its password in $PGPASSWORD",
    )
    parser.add_argument(
        "--fraction",
        type=float,
        default=1,
        help="use this share of the questions, rows and repeats, for a rough first look",
    )
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    if not arguments.data.is_dir():
        raise SystemExit(f"{arguments.data} is not a folder. See docs/rebuilding.md.")
    # An installed package has its bytecode, which a checkout may lack.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    compileall.compile_dir(spacy_relsurf.__path__[0], quiet=1)
    print(hardware())
    if arguments.fraction != 1:
        print(f"\nAt {arguments.fraction:g} of the full size.")
    with tempfile.TemporaryDirectory() as scratch:
        work = (arguments.work or Path(scratch)).absolute()
        work.mkdir(parents=True, exist_ok=True)
        bench = Bench(arguments.data, work, Path(scratch), arguments.fraction, arguments.postgres)
        for section in [SECTIONS[name] for name in arguments.only] or DEFAULT:
            started = time.perf_counter()
            section(bench)
            print(f"({section.__name__}: {time.perf_counter() - started:.0f} s)", file=sys.stderr)


if __name__ == "__main__":
    main()
