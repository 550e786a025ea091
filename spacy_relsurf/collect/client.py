"""A polite HTTP client that keeps its replies, so that an interrupted run can resume."""

import gzip
import hashlib
import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote, urlsplit

import requests
from requests.adapters import HTTPAdapter
from urllib3.util import Retry

from ..errors import RelsurfError

Result = TypeVar("Result")

_RETRIES = 6
_TIMEOUT = (10, 120)  # seconds to connect, and between bytes
_BUSY_PAUSE = 5  # the least that MediaWiki asks for


class ServerBusyError(Exception):
    """Raised by a reply's reader when the body, not the status, says to try again."""


class Client:
    """Sends one request at a time, and waits as long as a server's Retry-After asks."""

    def __init__(self, contact: str, cache: Path, delay: float) -> None:
        if "@" not in contact and "://" not in contact:
            raise RelsurfError(
                "Pass --contact with your email address or web page. Public services ask for it, "
                "so that they can reach you instead of blocking you."
            )
        self.cache, self.delay = cache, delay
        self._retry = Retry(
            total=_RETRIES,
            connect=1,
            backoff_factor=2,
            status_forcelist=(429, 500, 502, 503, 504),
            allowed_methods=None,  # our POSTs only read
            raise_on_status=False,
        )
        self._session = requests.Session()
        self._session.headers["User-Agent"] = (
            f"spacy_relsurf-bot/{version('spacy_relsurf')} ({quote(contact, safe='@:/;+=?&% ')}) "
            f"requests/{requests.__version__}"
        )
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, HTTPAdapter(max_retries=self._retry))

    def close(self) -> None:
        self._session.close()

    def fetch(
        self,
        method: str,
        url: str,
        fields: dict[str, str],
        accept: str,
        read: Callable[[bytes], Result],
    ) -> Result:
        """What `read` makes of the reply. Only a reply that it accepts is kept."""
        key = hashlib.sha256(json.dumps([url, fields, accept]).encode()).hexdigest()
        kept = self.cache / f"{key}.gz"
        if kept.exists():
            return read(gzip.decompress(kept.read_bytes()))
        for _ in range(_RETRIES):
            response = self._send(method, url, fields, accept)
            try:
                result = read(response.content)
            except ServerBusyError:
                asked = response.headers.get("Retry-After", str(_BUSY_PAUSE))
                time.sleep(self._retry.parse_retry_after(asked))
                continue
            except (ValueError, SyntaxError, LookupError, TypeError) as error:
                raise RelsurfError(
                    f"Can't use the reply of {public(url)}: {error}. Check the address. If the "
                    "reply was cut short, run the command again with a smaller --batch-size."
                ) from None
            with written_whole(kept) as draft:
                draft.write_bytes(gzip.compress(response.content, 3))
            return result
        raise RelsurfError(f"{public(url)} stays busy. Run the command again later to resume.")

    def _send(
        self, method: str, url: str, fields: dict[str, str], accept: str
    ) -> requests.Response:
        time.sleep(self.delay)
        try:
            response = self._session.request(
                method,
                url,
                params=fields if method == "GET" else None,
                data=fields if method == "POST" else None,
                headers={"Accept": accept},
                timeout=_TIMEOUT,
                allow_redirects=False,  # following one would drop a POST's query
            )
        except requests.RequestException as error:
            raise RelsurfError(
                f"Can't reach {public(url)} ({type(error).__name__}). Check the address, then run "
                "the command again to resume."
            ) from None
        if response.is_redirect:
            target = public(response.headers["Location"])
            raise RelsurfError(f"{public(url)} has moved. Use {target} instead.")
        if response.status_code != 200:
            raise RelsurfError(
                f"{public(url)} answered {response.status_code} {response.reason}: "
                f"{' '.join(response.text.split())[:300]}\nRun the command again to resume."
            )
        return response


def public(url: str) -> str:
    """An address without the password or the key that it may hold."""
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query="").geturl()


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
