"""Plans and their answers in plain English."""

from .naming import Glossary
from .restatement import restate
from .sentence import speak

__all__ = ["Glossary", "restate", "speak"]
