"""Telling whether a column names people."""

import re
from collections.abc import Sequence
from functools import cache
from importlib import import_module

PERSON = "person"

_LOCALES = "en en_IN de_DE fr_FR es_ES it_IT pt_BR nl_NL sv_SE pl_PL tr_TR ru_RU id_ID sw"
_FULL_NAME = re.compile(r"([^\W\d]+)(?:[-.'’]|[^\W\d])*(?: (?:[-.'’]|[^\W\d])+){1,3}")


def look_like_people(names: Sequence[str]) -> bool:
    """Whether most are shaped like full names, and two in five start with a known given name."""
    ordered = (re.sub(r"^(.+), (.+)$", r"\2 \1", re.sub(r" \(.*\)$", "", name)) for name in names)
    starts = [found[1].lower() for name in ordered if (found := _FULL_NAME.fullmatch(name))]
    if not starts or len(starts) < 0.7 * len(names):
        return False
    return sum(start in _given_names() for start in starts) >= 0.4 * len(names)


@cache
def _given_names() -> frozenset[str]:
    providers = (
        import_module(f"faker.providers.person.{code}").Provider for code in _LOCALES.split()
    )
    return frozenset(name.lower() for provider in providers for name in provider.first_names)
