"""Fetch the public data sets into RAW, and convert them for the benchmarks.

RAW has a folder for each set. One that you have filled yourself, with the published archive or
with what it holds, is not fetched.
"""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from spacy_relsurf import RelsurfError

from .origins import ORIGINS, fetch, is_there, unpack


def fetch_set(name: str, options: argparse.Namespace) -> None:
    origin, folder = ORIGINS[name], options.raw / name
    if is_there(folder):
        print(f"{name}: using what is in {folder}")
    elif origin.downloads:
        print(f"{name}: fetching into {folder}", flush=True)
        fetch(origin, folder)
    else:
        print(f"{name}: to include it, get it from {origin.page} and put it in {folder}")


def convert_set(name: str, options: argparse.Namespace) -> None:
    if not is_there(folder := options.raw / name):
        print(f"{name}: left out, since {folder} holds nothing")
        return
    unpack(folder)
    try:
        ORIGINS[name].convert(options.raw, options.data)
    except RelsurfError:
        raise
    except (KeyError, ValueError, FileNotFoundError) as error:
        raise RelsurfError(
            f"{folder} is not as published at {ORIGINS[name].page} ({error!r})."
        ) from error


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.rebuild", description=__doc__)
    commands = parser.add_subparsers(required=True)
    for name, step in {"fetch": fetch_set, "convert": convert_set}.items():
        command = commands.add_parser(name)
        command.set_defaults(step=step)
        command.add_argument("raw", type=Path, metavar="RAW")
        if step is convert_set:
            command.add_argument("data", type=Path, metavar="DATA")
        command.add_argument("--only", action="extend", nargs="+", choices=ORIGINS)
    options, status = parser.parse_args(arguments), 0
    for name in options.only or ORIGINS:
        try:
            options.step(name, options)
        except RelsurfError as error:  # one set's trouble need not hold up the others
            print(f"{name}: {error}", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
