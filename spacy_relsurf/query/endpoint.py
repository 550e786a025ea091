"""Running plans on a user's own SPARQL endpoint."""

import time
from collections.abc import Mapping
from urllib.parse import urlsplit

import pyoxigraph as ox
import requests
import urllib3

from ..graph.model import Graph
from .backend import Backend
from .errors import EndpointError
from .filters import comparable
from .plan import Range
from .result import Solutions
from .sparql import Query

MAX_RESPONSE_BYTES = 64 * 2**20
_HEADERS = {"Accept": "application/sparql-results+json", "User-Agent": "spacy_relsurf"}


class Endpoint(Backend):
    """Runs the same queries as `Store`, over the SPARQL 1.1 protocol.

    The endpoint's default graph holds the RDF that `graph` was read from, or what
    `export_ntriples` wrote. `timeout` is in seconds for one plan, and `headers` go with each
    request, for authorisation. A failure raises `EndpointError`. So does a relation that the
    endpoint lacks, or whose values it can't compare, since an empty result would then be wrong.
    """

    def __init__(
        self,
        graph: Graph,
        url: str,
        *,
        timeout: float = 10.0,
        headers: Mapping[str, str] | None = None,
        lang: str = "en",
    ) -> None:
        super().__init__(graph, lang)
        try:
            address = urlsplit(url)
        except ValueError:
            address = urlsplit("")
        if address.scheme not in ("http", "https") or not address.hostname:
            raise EndpointError("The endpoint needs a URL such as http://localhost:7878/query.")
        if not timeout > 0:
            raise EndpointError(
                f"The timeout is {timeout}. Set it to a positive number of seconds."
            )
        self.url, self.timeout, self.headers = url, timeout, dict(headers or {})
        # Messages leave out the parts of a URL that may hold a password or key.
        self._shown = f"{address.scheme}://{address.netloc.rpartition('@')[2]}{address.path}"
        self._confirmed: set[str] = set()

    def _solve(self, query: Query) -> Solutions:
        deadline = time.monotonic() + self.timeout
        for relation in sorted(query.relations):
            self._confirm_relation(relation, relation in query.compared, deadline)
        solutions = self._request(query.sparql, deadline)
        if isinstance(solutions, bool) != (query.plan.ask == "exists"):
            raise self._error("answered another kind of query. Check the URL")
        return solutions

    def _confirm_relation(self, relation: int, is_compared: bool, deadline: float) -> None:
        iri, end = self.terms.relations[relation], 2 * relation + 1
        checks = {}
        if self._statistics.triples[end]:
            checks[f"ASK {{ ?s {iri} ?o }}"] = f"has no triple with {iri} in its default graph"
        if is_compared and self._statistics.triples_within(end, Range()):
            test = comparable("?o", self.terms.kinds[self.terms.end_types[end]])
            checks[f"ASK {{ ?s {iri} ?o FILTER({test}) }}"] = (
                f"has no XSD number or date under {iri}, so it can't compare those values"
            )
        for sparql, problem in checks.items():
            if sparql not in self._confirmed:
                if self._request(sparql, deadline) is not True:
                    raise self._error(f"{problem}. Load the graph's N-Triples export into it")
                self._confirmed.add(sparql)

    def _request(self, sparql: str, deadline: float) -> Solutions:
        try:
            with requests.post(
                self.url,
                data={"query": sparql},
                headers=_HEADERS | self.headers,
                timeout=urllib3.Timeout(total=_time_left(deadline)),  # type: ignore[arg-type]
                allow_redirects=False,  # the headers may hold a key
                stream=True,
            ) as response:
                body = self._read_body(response, deadline)
        except (TimeoutError, requests.Timeout, urllib3.exceptions.TimeoutError):
            raise self._error(f"gave no answer in {self.timeout:g} s. Raise the timeout") from None
        except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
            # The library's message repeats the whole URL.
            cause = type(error).__name__
            raise self._error(f"can't be reached ({cause}). Check the URL and the server") from None
        if response.status_code != 200:
            detail = " ".join(body[:200].decode(errors="replace").split())
            raise self._error(
                f"answered HTTP {response.status_code} ({detail!r}). Check the URL and the headers"
            )
        try:
            found = ox.parse_query_results(body, ox.QueryResultsFormat.JSON)
            return list(found) if isinstance(found, ox.QuerySolutions) else bool(found)
        except SyntaxError as error:
            raise self._error("sent no SPARQL JSON results. Give the URL for queries") from error

    def _read_body(self, response: requests.Response, deadline: float) -> bytes:
        """The library's timeout is for each read, which a trickle of bytes would never reach."""
        body = bytearray()
        while chunk := response.raw.read1(2**16, decode_content=True):
            _time_left(deadline)
            body += chunk
            if len(body) > MAX_RESPONSE_BYTES:
                raise self._error(f"sent over {MAX_RESPONSE_BYTES >> 20} MB. Lower the row limit")
        return bytes(body)

    def _error(self, problem: str) -> EndpointError:
        return EndpointError(f"The SPARQL endpoint {self._shown} {problem}.")


def _time_left(deadline: float) -> float:
    if (left := deadline - time.monotonic()) <= 0:
        raise TimeoutError
    return left
