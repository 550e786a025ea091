"""What every request must pass before it reaches the API."""

from collections.abc import Iterable
from contextlib import suppress
from hmac import compare_digest
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY = 1 << 20

_TOO_LARGE = f"The body is over {MAX_BODY:,} bytes. Send less at a time."
_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        b"img-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
    (b"cache-control", b"no-store"),
]


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host.lower() == "localhost"


class Guard:
    """`hosts` are the names allowed beside loopback's. `public` paths need no token."""

    def __init__(
        self, app: ASGIApp, token: str | None, hosts: Iterable[str], public: Iterable[str]
    ) -> None:
        self.app, self.token = app, token
        self.hosts, self.public = {host.lower() for host in hosts}, set(public)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        received = 0

        async def limited() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > MAX_BODY:
                raise HTTPException(413, _TOO_LARGE)
            return message

        async def hardened(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *_HEADERS]
            await send(message)

        refusal = self._refusal(Headers(scope=scope), scope["path"])
        return await (refusal or self.app)(scope, limited, hardened)

    def _refusal(self, headers: Headers, path: str) -> JSONResponse | None:
        host = headers.get("host", "")
        if not self._is_ours(host):
            return _error(400, "That Host is not allowed. Name it with --allow-host.")
        origin = headers.get("origin")
        is_foreign = origin is not None and origin.partition("://")[2].lower() != host.lower()
        site = headers.get("sec-fetch-site", "none")
        if is_foreign or (site not in ("same-origin", "none") and path != "/"):
            return _error(403, "Requests from another origin are not allowed.")
        if self.token and path not in self.public:
            scheme, _, given = headers.get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not compare_digest(
                given.encode(), self.token.encode()
            ):
                challenge = {"www-authenticate": "Bearer"}
                return _error(401, "Send the token as 'Authorization: Bearer TOKEN'.", challenge)
        length = headers.get("content-length", "")
        is_large = length.isdecimal() and (len(length) > 10 or int(length) > MAX_BODY)
        return _error(413, _TOO_LARGE) if is_large else None

    def _is_ours(self, host: str) -> bool:
        """Another site can point a name of its own at this server, but not an address."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return is_loopback(name) or name in self.hosts or bool(self.token and ip_address(name))
        except ValueError:
            return False


def _error(status: int, detail: str, headers: dict[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"detail": detail}, status, headers)
