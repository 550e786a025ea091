"""Give it a graph, a spreadsheet or a database, and get a spaCy pipeline that answers questions.

spaCy finds the components through entry points, so using them takes no import.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import RelsurfError

if TYPE_CHECKING:
    from .conversation import Conversation
    from .report.question import displacy_spans, render
    from .training import train, update

__all__ = ["Conversation", "RelsurfError", "displacy_spans", "render", "train", "update"]

_HOMES = {
    "Conversation": "conversation",
    "displacy_spans": "report.question",
    "render": "report.question",
    "train": "training",
    "update": "training",
}


def __getattr__(name: str) -> Any:
    """spaCy imports this package for every pipeline, so these are loaded on first use."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
