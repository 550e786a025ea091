"""What may be given as data: a path, a database's URL or a data frame."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from ...errors import RelsurfError

_URL = re.compile(
    r"([a-zA-Z][\w+]+)://(.*?)(?:\?((?:\w+=[^@&]*&)*(?:\w+=[^@]*|(?:user|password)=.*)))?",
    re.DOTALL,
)
# A mistyped URL, or a connection string of another form. "C:\" starts a path.
_LOGIN = re.compile(r"\w\w:.*@|\b(password|pwd)\s*=", re.IGNORECASE)


@dataclass(frozen=True)
class Address:
    """A URL with its password kept apart, so that nothing can print it."""

    url: str
    password: str | None = field(default=None, repr=False)

    def __str__(self) -> str:
        return self.url


@dataclass(frozen=True, eq=False)
class Frame:
    name: str
    frame: Any = field(repr=False)  # of pandas or Polars

    def __str__(self) -> str:
        return f"The data frame {self.name!r}"


Source = Path | Address | Frame


def as_sources(given: Any) -> tuple[Source, ...]:
    """From one source, a sequence of them, or a mapping from table names to frames."""
    if given is None or (isinstance(given, str) and not given):
        return ()
    if isinstance(given, Source):
        # Path() turns the // of a URL into one slash.
        is_url = isinstance(given, Path) and re.match(r"\s*postgres[\w+]*:/", str(given))
        if is_url:
            return as_sources(str(given).replace(":/", "://", 1))
        if isinstance(given, Path) and _LOGIN.search(str(given)) and not os.path.exists(given):
            raise RelsurfError(
                "A source looks like a database's address with a password, so it is not repeated "
                "here. Write it as postgresql://user@host/database, and set PGPASSWORD."
            )
        return (given,)
    if isinstance(given, str):
        found = _URL.fullmatch(given.lstrip())
        return (_address(*found.groups()),) if found else as_sources(Path(given))
    if _is_frame(given):
        return (Frame("data", given),)
    if isinstance(given, Mapping) and all(map(_is_frame, given.values())):
        return tuple(Frame(str(name), frame) for name, frame in given.items())
    if isinstance(given, Iterable) and not isinstance(given, Mapping):
        return tuple(source for item in given for source in as_sources(item))
    raise RelsurfError(
        f"Can't read a {type(given).__name__} as data. Give a path, a postgresql:// URL, a data "
        "frame, a list of those, or a dict of frames by table name."
    )


def refuse_passwords(config: object) -> None:
    """In a config, which spaCy saves with the pipeline."""
    if isinstance(config, dict | list | tuple):
        for value in config.values() if isinstance(config, dict) else config:
            refuse_passwords(value)
    elif isinstance(config, str) and re.match(r"postgres[\w+]*://", config):
        [address] = as_sources(config)
        if isinstance(address, Address) and address.password:
            raise RelsurfError(
                f"The config is saved with the pipeline, so take the password out of {address} "
                "and give it in PGPASSWORD or ~/.pgpass."
            )


def _is_frame(given: object) -> bool:
    """Without importing a library that may not be installed."""
    return any(kind.__name__ in ("DataFrame", "LazyFrame") for kind in type(given).__mro__)


def _address(scheme: str, place: str, query: str | None) -> Address:
    if scheme.partition("+")[0].lower() not in ("postgres", "postgresql"):
        raise RelsurfError(
            f"Can't read {scheme}:// addresses. Give the path of a file, or a postgresql:// URL."
        )
    # Up to the last @, since people leave a password's own signs unescaped.
    login, _, place = place.rpartition("@")
    user, _, password = login.partition(":")
    kept = []
    for setting in filter(None, (query or "").split("&")):
        key, _, value = setting.partition("=")
        if unquote(key) == "password":
            password = value
        elif "password" in unquote(key).lower() or "secret" in unquote(key).lower():
            raise RelsurfError(
                f"The URL's {key} would be saved with the pipeline. Put it in a service file."
            )
        else:
            kept.append(setting)
    url = f"postgresql://{user}{'@' * bool(user)}{place}{'?' * bool(kept)}{'&'.join(kept)}"
    return Address(url, unquote(password) or None)
