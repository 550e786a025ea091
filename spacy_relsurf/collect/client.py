"""A polite HTTP client that keeps its replies, so that an interrupted run can resume."""

import gzip
import hashlib
import json
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote

import requests
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from ..errors import RelsurfError
from ..query.credentials import Service, is_interrupted, public, row_cap

Result = TypeVar("Result")

_ATTEMPTS = 6
_TIMEOUT = (10, 120)  # seconds to connect, and between bytes
_FIRST_PAUSE, _LONGEST_PAUSE = 5, 60  # the first is the least that MediaWiki asks for
_BUSY_STATUSES = (429, 500, 502, 503, 504)
# A query engine's own error, sent under status 500, comes again each time. A deadlock doesn't.
_LASTING_ERROR = re.compile(rb"Virtuoso (?!40001)\w{5} Error|MalformedQueryException")
_TOO_SLOW = re.compile(rb"Virtuoso S1T00|estimated execution time|TimeoutException")


class ServerBusyError(Exception):
    """Raised by a reply's reader when the body, not the status, says to try again."""


class PartialReplyError(RelsurfError):
    """The server sent only some of the result, or gave up on it. A smaller request may succeed."""

    def __init__(self, message: str, cap: int | None = None) -> None:
        super().__init__(message)
        self.cap = cap  # the most rows that it sends, if that was the cause


class Client:
    """Sends one request at a time, and waits as long as a server's Retry-After asks."""

    def __init__(self, contact: str, cache: Path, delay: float) -> None:
        if "@" not in contact and "://" not in contact:
            raise RelsurfError(
                "Pass --contact with your email address or web page. Public services ask for it, "
                "so that they can reach you instead of blocking you."
            )
        self.cache, self.delay = cache, delay
        self._session = requests.Session()
        self._session.headers["User-Agent"] = (
            f"spacy_relsurf-bot/{version('spacy_relsurf')} ({quote(contact, safe='@:/;+=?&% ')}) "
            f"requests/{requests.__version__}"
        )

    def close(self) -> None:
        self._session.close()

    def fetch(
        self,
        method: str,
        service: Service,
        fields: dict[str, str],
        accept: str,
        read: Callable[[bytes], Result],
    ) -> Result:
        """What `read` makes of the reply. Only a whole reply that it accepts is kept."""
        key = hashlib.sha256(json.dumps([service.saved, fields, accept]).encode()).hexdigest()
        kept = self.cache / f"{key}.gz"
        if kept.exists():
            return read(gzip.decompress(kept.read_bytes()))
        for attempt in range(1, _ATTEMPTS + 1):
            response = self._send(method, service, fields, accept, may_repeat=True)
            try:
                result = read(_whole_body(response, service))
            except ServerBusyError as error:
                cause = error
                time.sleep(_pause(response, attempt) if attempt < _ATTEMPTS else 0)
                continue
            except RelsurfError:
                raise
            except (ValueError, SyntaxError, LookupError, TypeError) as error:
                raise RelsurfError(
                    f"Can't use the reply of {service.shown}: {service.redacted(str(error))}. "
                    "Check the address. If the reply was cut short, run the command again with "
                    "a smaller --batch-size."
                ) from None
            with written_whole(kept) as draft:
                draft.write_bytes(gzip.compress(response.content, 3))
            return result
        raise RelsurfError(
            f"{service.shown} stays busy: {cause}. Run the command again later to resume."
        )

    def _send(
        self, method: str, service: Service, fields: dict[str, str], accept: str, may_repeat: bool
    ) -> requests.Response:
        time.sleep(self.delay)
        try:
            return service.request(
                self._session,
                method,
                params=fields if method == "GET" else None,
                data=fields if method == "POST" else None,
                headers={"Accept": accept},
                timeout=_TIMEOUT,
            )
        except requests.RequestException as error:
            if may_repeat:  # as when the server has closed an idle connection
                return self._send(method, service, fields, accept, may_repeat=False)
            raise RelsurfError(
                f"Can't reach {service.shown} ({type(error).__name__}). Check the address, then "
                "run the command again to resume."
            ) from None


def _whole_body(response: requests.Response, service: Service) -> bytes:
    status, body = response.status_code, response.content
    if response.is_redirect:
        target = public(response.headers["Location"])
        raise RelsurfError(f"{service.shown} has moved. Use {target} instead.")
    if is_interrupted(response.headers) or (status == 500 and _TOO_SLOW.search(body)):
        raise PartialReplyError(f"{service.shown} ran out of time")
    if (cap := row_cap(response.headers)) is not None:
        raise PartialReplyError(f"{service.shown} cut its reply at {cap:,} rows", cap)
    if status == 200:
        return body
    refusal = service.refusal(status, body)
    if status in _BUSY_STATUSES and not _LASTING_ERROR.search(body):
        raise ServerBusyError(refusal)
    raise RelsurfError(f"{service.shown} answered {refusal}.\nRun the command again to resume.")


def _pause(response: requests.Response, attempt: int) -> float:
    with suppress(InvalidHeader):
        return max(Retry().parse_retry_after(response.headers.get("Retry-After", "")), 1)
    return min(_FIRST_PAUSE * 2 ** (attempt - 1), _LONGEST_PAUSE)


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """A draft that takes the file's place once it is complete."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".draft-{path.name}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
