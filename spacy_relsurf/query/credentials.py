"""What requests to a user's services share: credentials that are never saved or shown."""

import os
import re
from base64 import b64encode
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote, unquote_plus, urlsplit

from ..errors import RelsurfError

if TYPE_CHECKING:
    import requests

ENDPOINT, WIKI = "RELSURF_ENDPOINT", "RELSURF_WIKI"  # how their variables start

_SECRET_PARAMETER = re.compile(r"(?i)key|token|secret|pass|pwd|auth|sig|credential")
# A password may hold an unescaped "/", "?" or "#", after which no port can be read.
_USER = re.compile(r"^(\w+://)?(?:(?![^/?#:]*:\d*(?:[/?#]|$))(?!\w+://|\[)[^/?#:]*:.*@|[^/?#]*@)")


def without_secrets(url: str) -> str:
    """The address as it may be saved: with no user, password or parameter that names a secret."""
    address, _, query = _USER.sub(r"\1", url).partition("?")
    kept = "&".join(part for part in query.split("&") if not _is_secret(part))
    return f"{address}?{kept}" if kept else address


def public(url: str) -> str:
    """The address as messages show it."""
    return without_secrets(url).partition("?")[0]


class Service:
    """An address with its credentials, which come from the address or else the environment.

    The variables are `prefix` with `_USER` and `_PASSWORD`, `_TOKEN`, or `_PARAMETERS`.
    """

    def __init__(self, url: str, prefix: str) -> None:
        self.prefix, self.saved, self.shown = prefix, without_secrets(url), public(url)
        try:
            parts = urlsplit(url)
            is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_valid = False
        if not is_valid:
            raise RelsurfError(
                f"{self.shown!r} is no address. The service needs a URL such as "
                f"http://localhost:7878/query, with any password in {prefix}_PASSWORD."
            )
        user, password, token, parameters = (
            os.environ.get(f"{prefix}_{name}", "")
            for name in ("USER", "PASSWORD", "TOKEN", "PARAMETERS")
        )
        self._user = unquote(parts.username or "") or user
        self._password = unquote(parts.password or "") or password
        self._token = "" if parts.password else token.strip()
        if not (self._token.isascii() and self._token.isprintable()):
            raise RelsurfError(f"{prefix}_TOKEN holds a character that no token can. Set it again.")
        query = "&".join(filter(None, [parts.query, parameters]))
        self._url = parts._replace(netloc=parts.netloc.rpartition("@")[2], query=query).geturl()
        self._wants_digest = False
        keys = [p.partition("=")[2] for p in query.split("&") if _is_secret(p) or p in parameters]
        self._secrets = [self._password or self._user, self._token, *keys, *map(unquote_plus, keys)]

    def request(self, session: "requests.Session", method: str, **options: Any) -> Any:
        """No redirect is followed: it would drop a POST's query, and could leak a key."""
        response = session.request(
            method, self._url, auth=self._auth(), allow_redirects=False, **options
        )
        challenge = response.headers.get("WWW-Authenticate", "").lower()
        is_refused = response.status_code == 401 and challenge.startswith("digest")
        if is_refused and self._password and not self._wants_digest:  # as Virtuoso's /sparql-auth
            response.close()
            self._wants_digest = True
            return self.request(session, method, **options)
        return response

    def refusal(self, status: int, body: bytes) -> str:
        text = self.redacted(body[:10_000].decode(errors="replace"))
        detail = f"HTTP {status} ({' '.join(text.split())[:300]!r})"
        if status not in (401, 403):
            return detail
        return (
            f"{detail}. Set {self.prefix}_USER and {self.prefix}_PASSWORD, or {self.prefix}_TOKEN"
        )

    def redacted(self, text: str) -> str:
        """A server's own words, which may repeat the request."""
        basic = b64encode(f"{self._user}:{self._password}".encode()).decode() * bool(self._user)
        for secret in filter(None, [basic, *self._secrets]):
            text = text.replace(secret, "***")
        return text

    def _auth(self) -> Any:
        from requests.auth import HTTPDigestAuth

        if self._token:
            return self._with_token
        if self._wants_digest:
            return HTTPDigestAuth(self._user, self._password)
        return (self._user.encode(), self._password.encode()) if self._user else None

    def _with_token(self, request: "requests.PreparedRequest") -> "requests.PreparedRequest":
        request.headers["Authorization"] = f"Bearer {self._token}"
        return request


def row_cap(headers: Mapping[str, str]) -> int | None:
    """The number of rows at which Virtuoso says, under status 200, that it cut its reply."""
    cap = headers.get("X-SPARQL-MaxRows", "")
    return int(cap) if cap.isdecimal() else None


def is_interrupted(headers: Mapping[str, str]) -> bool:
    """Whether Virtuoso says, under status 200, that it sent what it had when its time ran out."""
    return headers.get("X-SQL-State") == "S1TAT" or "X-SPARQL-Anytime" in headers


def _is_secret(parameter: str) -> bool:
    return not parameter or bool(_SECRET_PARAMETER.search(parameter.partition("=")[0]))
