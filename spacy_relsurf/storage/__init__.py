"""Saving state under a format version, and bringing older formats up to date."""

from .migrations import FORMAT_VERSION, State
from .saving import STATE_FILE, state_from_bytes, state_from_disk, state_to_bytes, state_to_disk

__all__ = [
    "FORMAT_VERSION",
    "STATE_FILE",
    "State",
    "state_from_bytes",
    "state_from_disk",
    "state_to_bytes",
    "state_to_disk",
]
