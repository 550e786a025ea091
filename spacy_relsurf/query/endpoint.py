"""Running plans on a user's own SPARQL endpoint."""

import json
import re
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import requests
import urllib3

from ..graph.model import Graph
from ..graph.records import Dataset
from .algebra import Plan, Query
from .backends import ROW_LIMIT, TIMEOUT, check_limits
from .credentials import ENDPOINT, Service, is_interrupted, row_cap
from .engine import Engine
from .errors import EndpointError, PlanError
from .results import Result, make_result, yes_or_no
from .sparql.replies import Binding, Replies, UnknownBlankError
from .sparql.syntax import Variables, inline
from .sparql.writer import Sparql, SparqlWriter
from .sql.queries import write_sql

MAX_RESPONSE_BYTES = 64 * 2**20
_HEADERS = {"Accept": "application/sparql-results+json", "User-Agent": "spacy_relsurf"}
_INTRICATE = re.compile(r"BIND|EXISTS|UNION|ORDER BY.*\}|\|\||1 = 0|OPTIONAL \{\s*\{")
_LOAD_EXPORT = "Load the graph's N-Triples export into it"


class Endpoint(Engine):
    """Gives the engine's rows, over the SPARQL 1.1 protocol.

    The endpoint's default graph holds the RDF that `graph` was read from, or what
    `export_ntriples` wrote. `headers` go with each request. A plan that SPARQL can't express raises
    `PlanError`. A failure raises `EndpointError`, and so does a reply that is partial, or an
    endpoint that lacks a relation, since an empty result would then be wrong.
    """

    def __init__(
        self,
        dataset: Dataset,
        graph: Graph,
        url: str,
        *,
        headers: Mapping[str, str] | None = None,
        lang: str = "en",
    ) -> None:
        super().__init__(dataset)
        self.service, self.headers = Service(url, ENDPOINT), dict(headers or {})
        self.writer = SparqlWriter(dataset, graph, lang)
        self._replies = Replies(self.writer.mapping)
        self._confirmed: set[str] = set()
        self._is_virtuoso = False
        self._arguments = graph, url, self.headers, lang

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored, (self.dataset, *self._arguments)

    def run(self, plan: Plan, *, limit: int = ROW_LIMIT, timeout: float = TIMEOUT) -> Result:
        check_limits(limit, timeout)
        # Writing the SQL checks the plan, and says how each column is shown.
        written = write_sql(plan, self._statement(), limit + 1)
        query = self.writer.compile(plan, limit=limit, in_full=True)
        deadline = time.monotonic() + timeout
        try:
            with requests.Session() as session:
                for sparql, wanted, problem in self._checks(query):
                    if sparql not in self._confirmed:
                        if self._request(session, sparql, deadline, limit) is not wanted:
                            raise self._error(problem)
                        self._confirmed.add(sparql)
                found = self._request(session, query.text, deadline, limit)
        except (TimeoutError, requests.Timeout, urllib3.exceptions.TimeoutError):
            raise self._error(f"gave no answer in {timeout:g} s. Raise the timeout") from None
        except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
            cause = type(error).__name__  # the library's message repeats the whole URL
            raise self._error(f"can't be reached ({cause}). Check the URL and the server") from None
        if isinstance(found, bool) == isinstance(plan, Query):
            raise self._error("answered another kind of query. Check the URL")
        if isinstance(found, bool):
            result = yes_or_no(plan, self.dataset, found)
        else:
            columns = list(zip(*self._rows(query, found), strict=True))
            result = make_result(plan, self.dataset, written.formats, columns, limit)
        if self._is_virtuoso and _INTRICATE.search(self.writer.compile(plan).text):
            self._cross_check(result, super().run(plan, limit=limit, timeout=timeout))
        return result

    def _cross_check(self, found: Result, expected: Result) -> None:
        """Virtuoso's optimiser gets some nested queries wrong, and gives no sign of it."""
        if found.truncated and expected.truncated:
            return
        if Counter(map(_loosely, found.rows)) != Counter(map(_loosely, expected.rows)):
            raise PlanError(
                f"The rows from {self.service.shown} differ from those of the pipeline's own copy "
                "of the data, and Virtuoso can get such a query wrong. If the data has changed, "
                "update the pipeline."
            )

    def _rows(self, query: Sparql, solutions: list[Binding]) -> list[list[Any]]:
        try:
            rows = [self._replies.cells(query, solution) for solution in solutions]
        except UnknownBlankError:
            problem = f"gave a blank node that can't be told from others. {_LOAD_EXPORT}"
            raise self._error(problem) from None
        except (ValueError, LookupError, TypeError, AttributeError):
            problem = (
                f"gave a value that is no number or date where the graph has one. {_LOAD_EXPORT}"
            )
            raise self._error(problem) from None
        if not query.is_ordered:  # a server's own order may change from one request to the next
            rows.sort(key=lambda row: [_sort_key(value) for value, _ in row])
        return rows

    def _checks(self, query: Sparql) -> Iterator[tuple[str, bool, str]]:
        """Queries that show the endpoint to hold the graph, each with its answer and failure."""
        terms, statements = self.writer.mapping.terms, self.writer.statements
        for relation in sorted(query.relations):
            iri, path = terms.relations[relation], statements.spelling(relation).path
            pattern = f"?s {path or iri} ?o"
            yield (
                f"ASK {{ {pattern} }}",
                True,
                f"has no triple with {iri} in its default graph. {_LOAD_EXPORT}",
            )
            if terms.graph.origin is None and terms.graph.schema.relations[relation].iri:
                yield (
                    f"ASK {{ {pattern} FILTER(isBlank(?s) || isBlank(?o)) }}",
                    False,
                    f"has blank nodes under {iri}, which this pipeline is too old to know. Train "
                    "it again",
                )
        for column in query.columns:
            if column.is_literal and column.relation is not None and statements.is_ready(column):
                facts = statements.facts(column.relation, "?s", "?o", Variables())
                yield (
                    f"ASK {{ {inline(facts)} FILTER(isNumeric(?o)) }}",
                    True,
                    f"has no XSD number under {terms.relations[column.relation]}, so it can't "
                    f"compare those values. {_LOAD_EXPORT}",
                )

    def _request(
        self, session: requests.Session, sparql: str, deadline: float, limit: int
    ) -> bool | list[Binding]:
        with self.service.request(
            session,
            "POST",
            data={"query": sparql},
            headers=_HEADERS | self.headers,
            timeout=urllib3.Timeout(total=_time_left(deadline)),
            stream=True,
        ) as response:
            body = self._read_body(response, deadline)
        self._is_virtuoso = response.headers.get("Server", "").startswith("Virtuoso")
        if is_interrupted(response.headers):
            raise self._error("ran out of time, and sent part of the result. Raise its time limit")
        if (cap := row_cap(response.headers)) is not None and cap <= limit:
            raise self._error(
                f"cut the result at {cap:,} rows. Set the row limit below that, or raise the "
                "server's ResultSetMaxRows"
            )
        # Later releases of Virtuoso send a result that reaches their cap under status 206.
        if response.status_code != 200 and not (response.status_code == 206 and cap):
            raise self._error(f"answered {self.service.refusal(response.status_code, body)}")
        try:
            reply = json.loads(body)
            return (
                reply["boolean"] is True if "boolean" in reply else [*reply["results"]["bindings"]]
            )
        except (ValueError, LookupError, TypeError, RecursionError):
            raise self._error("sent no SPARQL JSON results. Give the URL for queries") from None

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
        return EndpointError(f"The SPARQL endpoint {self.service.shown} {problem}.")


def _restored(dataset: Dataset, graph: Graph, url: str, headers: dict, lang: str) -> Endpoint:
    return Endpoint(dataset, graph, url, headers=headers, lang=lang)


def _loosely(row: list[Any]) -> tuple:
    return tuple(f"{cell:.9g}" if isinstance(cell, int | float) else cell for cell in row)


def _sort_key(value: Any) -> tuple:
    if isinstance(value, str):
        return 1, value.lower(), value
    return (2,) if value is None else (0, value)


def _time_left(deadline: float) -> float:
    if (left := deadline - time.monotonic()) <= 0:
        raise TimeoutError
    return left
