"""Joint decoding: the one best reading of a whole question."""

from .strategy import JointStrategy

__all__ = ["JointStrategy"]
