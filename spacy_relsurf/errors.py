"""The errors that users can act on. The CLI prints them without a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager


class RelsurfError(ValueError):
    """Bad input or state. The message names the cause, the place and the remedy."""


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Around the imports of an extra's libraries, so that a missing one gets the remedy."""
    try:
        yield
    except ImportError as error:
        raise RelsurfError(
            f"{purpose} needs {error.name or error}. Run: pip install 'spacy_relsurf[{extra}]'"
        ) from error
