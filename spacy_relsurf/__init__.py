"""Give it a knowledge graph, get a spaCy pipeline that understands questions about it.

spaCy finds the components through entry points, so using them takes no import.
`spacy_relsurf.training` has `train` and `update`.
"""

from .errors import RelsurfError

__all__ = ["RelsurfError"]
