"""Names that any data may hold: those of countries, regions and people. Keys are folded."""

from functools import cache
from typing import NamedTuple

from . import phrases
from .normalize import fold
from .tables import FOLDER


class Country(NamedTuple):
    names: list[str]
    demonyms: list[str]
    places: list[str]  # its capital, and some of its regions


def _lines(name: str) -> list[str]:
    lines = (FOLDER / name).read_text("utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]


@cache
def _countries() -> list[Country]:
    return [
        Country(*(phrases(field) if field.strip() else [] for field in line.split("|")))
        for line in _lines("countries.txt")
    ]


def countries_by_name(lang: str) -> dict[str, Country]:
    countries = _countries() if lang == "en" else []
    return {fold(name): country for country in countries for name in country.names}


@cache
def place_names() -> frozenset[str]:
    from babel import Locale

    known = (name for country in _countries() for name in (country.names[0], *country.places))
    territories = (name for code, name in Locale("en").territories.items() if code.isalpha())
    return frozenset(map(fold, [*known, *territories]))


@cache
def given_names() -> frozenset[str]:
    return frozenset(fold(name) for line in _lines("given-names.txt") for name in line.split())
