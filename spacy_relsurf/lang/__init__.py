"""What belongs to a language and to no domain: one small TOML file each, and libraries."""

import tomllib
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

Phrases = list[str]


class Degree(NamedTuple):
    word: str
    measures: Phrases
    sign: int  # 1 for more of the measure, -1 for less
    grade: int  # 0 plain, 1 comparative, 2 superlative


@dataclass(frozen=True)
class LanguageData:
    """`en.toml` explains each field. A language with no file gets names and relation names only."""

    articles: Phrases = field(default_factory=list)
    number_links: Phrases = field(default_factory=list)
    decimal_mark: str = "."
    months: Phrases = field(default_factory=list)
    decades: Phrases = field(default_factory=list)
    zeros: Phrases = field(default_factory=list)
    halves: Phrases = field(default_factory=list)
    weekdays: Phrases = field(default_factory=list)
    minus: Phrases = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)
    time: dict[str, Phrases] = field(default_factory=dict)
    date_links: Phrases = field(default_factory=list)
    function_words: Phrases = field(default_factory=list)
    requests: Phrases = field(default_factory=list)
    light_words: Phrases = field(default_factory=list)
    prepositions: Phrases = field(default_factory=list)
    short_forms: dict[str, str] = field(default_factory=dict)
    scales: dict[str, float] = field(default_factory=dict)
    currencies: dict[str, Phrases] = field(default_factory=dict)
    stands_for: dict[str, Phrases] = field(default_factory=dict)
    introduces: dict[str, Phrases] = field(default_factory=dict)
    degrees: list[Degree] = field(default_factory=list)
    operators: dict[str, Phrases] = field(default_factory=dict)
    syntax: dict[str, Phrases] = field(default_factory=dict)


def phrases(text: str) -> Phrases:
    return [" ".join(phrase.split()) for phrase in text.split(",")]


@cache
def load_language(lang: str) -> LanguageData:
    source = files(__name__) / f"{lang}.toml"
    written = tomllib.loads(source.read_text("utf-8")) if source.is_file() else {}
    return LanguageData(**{key: _parsed(key, value) for key, value in written.items()})


def _parsed(key: str, value: Any) -> Any:
    if key in ("decimal_mark", "short_forms", "scales", "counts"):
        return value
    if key == "degrees":
        return [
            Degree(word, phrases(scale["of"]), sign, grade)
            for scale in value
            for side, sign in (("more", 1), ("less", -1))
            for forms in phrases(scale[side])
            for grade, word in enumerate(forms.split())
        ]
    if isinstance(value, dict):
        return {name: phrases(text) for name, text in value.items()}
    return phrases(value)
