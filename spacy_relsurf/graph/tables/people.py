"""Telling whether a column names people."""

import re
from collections.abc import Sequence

from ...lang.normalize import fold
from ...lang.proper_names import given_names

PERSON = "person"

_LONGEST = 200
_FULL_NAME = re.compile(r"([^\W\d]++)(?:[-.'’]|[^\W\d])*(?: (?:[-.'’]|[^\W\d])+){1,3}")


def look_like_people(names: Sequence[str]) -> bool:
    """Whether most are shaped like full names, and over a third start with a known given name."""
    short = (name for name in names if len(name) <= _LONGEST)
    ordered = (re.sub(r"^(.+), (.+)$", r"\2 \1", re.sub(r" \(.*\)$", "", name)) for name in short)
    starts = [fold(found[1]) for name in ordered if (found := _FULL_NAME.fullmatch(name))]
    if not starts or len(starts) < 0.7 * len(names):
        return False
    return sum(start in given_names() for start in starts) > len(names) / 3
