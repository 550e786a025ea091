"""What belongs to a language and to no domain: one small TOML file each, and libraries."""

import tomllib
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files


@dataclass(frozen=True)
class LanguageData:
    """`en.toml` explains each field. A language with no file gets names and relation names only."""

    articles: list[str] = field(default_factory=list)
    name_particles: list[str] = field(default_factory=list)
    short_forms: dict[str, str] = field(default_factory=dict)
    number_links: list[str] = field(default_factory=list)


@cache
def load_language(lang: str) -> LanguageData:
    source = files(__name__) / f"{lang}.toml"
    return LanguageData(**tomllib.loads(source.read_text("utf-8")) if source.is_file() else {})
