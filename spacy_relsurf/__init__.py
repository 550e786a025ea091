"""Give it a knowledge graph, get a spaCy pipeline that understands questions about it.

spaCy finds the components through entry points, so using them takes no import.
`spacy_relsurf.training` has `train` and `update`; `render` shows a question in a notebook.
"""

from typing import TYPE_CHECKING, Any

from .errors import RelsurfError

if TYPE_CHECKING:
    from .report.question import render

__all__ = ["RelsurfError", "render"]


def __getattr__(name: str) -> Any:
    """spaCy imports this package for every pipeline, so `render` is loaded on first use."""
    if name == "render":
        from .report.question import render

        return render
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
