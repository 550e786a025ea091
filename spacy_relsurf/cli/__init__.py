"""The `relsurf` command. Each module holds a few commands, and none holds logic."""

import gc
import logging
import signal
import sys


def main() -> None:
    # What imports create lives to the end, so sweeping it would only slow a short command.
    gc.disable()
    from .app import app

    gc.freeze()
    gc.enable()
    logger = logging.getLogger("spacy_relsurf")
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO)
    # Unwind as on Ctrl-C, so that a half-written folder is removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        app(prog_name="relsurf")
    finally:
        gc.freeze()
