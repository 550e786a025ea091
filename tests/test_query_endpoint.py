import contextlib
import random
import socket
import subprocess
import sysconfig
import threading
import time
from dataclasses import replace
from pathlib import Path

import pytest
import requests
from query_helpers import (
    AUTHOR,
    FACTS,
    PRICE,
    PUBLISHED,
    SCHEMA,
    TOPIC,
    RandomPlans,
    assert_agrees,
    books,
    library,
    named,
    random_graph,
)

from spacy_relsurf.query.endpoint import Endpoint
from spacy_relsurf.query.errors import EndpointError
from spacy_relsurf.query.plan import Link, Node, Plan, Range, Ranking, Step
from spacy_relsurf.query.store import Store
from spacy_relsurf.query.terms import export_ntriples

BASE = "http://example.org/"
RDF_GRAPH = library(
    schema=replace(
        SCHEMA, relations=tuple(replace(r, iri=BASE + r.name) for r in SCHEMA.relations)
    ),
    ids={name: BASE + name for name in [*FACTS, "Ana", "Bo", "Cy"]},
)
# The same facts as their owner might keep them: other datatypes, and language tags.
ORIGINAL = """
@prefix : <http://example.org/> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
:Salt a :Book ; :author :Ana, :Bo ; :topic "sea"@en ; :published 1990 ; :price 20.0 .
:Tide :author :Ana, :Bo ; :topic "sea" ; :price 2e1 ;
    :published "1995-05-05T10:00:00Z"^^xsd:dateTime .
:Moss :author :Ana, :Cy ; :published "1990-02"^^xsd:gYearMonth ; :price "7.5"^^xsd:float .
:Fern :author :Cy ; :editor :Ana ; :published "unknown" ; :price "on request" .
"""
SALT = named(RDF_GRAPH, "Salt")
AUTHORS = Plan(SALT, through=(Step(AUTHOR),))


@pytest.fixture(scope="module", autouse=True)
def no_proxy():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("no_proxy", "127.0.0.1")
        yield


@pytest.fixture(scope="module")
def server():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    program = Path(sysconfig.get_path("scripts"), "oxigraph")
    with subprocess.Popen([program, "serve", "--bind", f"127.0.0.1:{port}"]) as process:
        try:
            for _ in range(200):
                with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


def serve(server, turtle):
    headers = {"Content-Type": "text/turtle"}
    requests.put(f"{server}/store?default", turtle.encode(), headers=headers).raise_for_status()
    return f"{server}/query"


@contextlib.contextmanager
def stand_in(pieces, pause):
    """A server that answers one request with these bytes, pausing after each piece."""
    done = threading.Event()

    def respond():
        with contextlib.suppress(OSError), listener.accept()[0] as connection:
            connection.recv(2**16)
            for piece in pieces:
                connection.sendall(piece)
                if done.wait(pause):
                    return

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=respond, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/query"
        finally:
            done.set()


def test_random_plans_run_on_an_export(server, tmp_path):
    source = random.Random(0)
    graph = random_graph(source)
    export_ntriples(graph, tmp_path / "graph.nt")
    endpoint = Endpoint(graph, serve(server, (tmp_path / "graph.nt").read_text()))
    plans = RandomPlans(graph, source)
    assert sum(assert_agrees(endpoint, plans.plan()) for _ in range(80)) > 30


@pytest.mark.parametrize(
    "plan",
    [
        AUTHORS,
        Plan(SALT, "describe"),
        Plan(named(RDF_GRAPH, "Tide"), through=(Step(PRICE), Step(PUBLISHED))),
        Plan(books(Link(TOPIC, named(RDF_GRAPH, "sea")))),
        Plan(books(Link(PRICE, named(RDF_GRAPH, "$20")))),
        Plan(books(Link(PUBLISHED, Node("date", within=Range(1990_00_00, 1995_05_05))))),
        Plan(books(ranking=Ranking(PRICE))),
        Plan(books(), "count"),
        Plan(named(RDF_GRAPH, "sea"), "exists"),
    ],
)
def test_the_same_query_gives_the_same_answers_on_the_original_rdf(server, plan):
    result = Endpoint(RDF_GRAPH, serve(server, ORIGINAL)).run(plan)
    assert result == Store(RDF_GRAPH).run(plan)
    assert result.answers
    assert "urn:relsurf" not in result.query.sparql


def test_a_node_that_the_graph_lacks_is_shown_by_its_iri(server):
    url = serve(server, ORIGINAL + ":Salt :author :Di .")
    assert Endpoint(RDF_GRAPH, url).run(AUTHORS).texts == ["Ana", "Bo", BASE + "Di"]


def test_an_endpoint_with_other_data_is_an_error_and_not_an_empty_result(server):
    url = serve(server, f'<{BASE}Salt> <{BASE}price> "$20" .')
    endpoint = Endpoint(RDF_GRAPH, url)
    with pytest.raises(EndpointError, match=r"no triple with .*author"):
        endpoint.run(AUTHORS)
    with pytest.raises(EndpointError, match="can't compare"):
        endpoint.run(Plan(books(ranking=Ranking(PRICE))))
    assert endpoint.run(Plan(SALT, through=(Step(PRICE),))).answers[0].node is not None


def test_a_wrong_path_names_the_status(server):
    with pytest.raises(EndpointError, match="HTTP 404"):
        Endpoint(RDF_GRAPH, f"{server}/nowhere").run(AUTHORS)


def test_an_endpoint_that_is_down_is_named_without_its_secrets():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(EndpointError, match=f"{host}/query can't be reached") as caught:
            Endpoint(RDF_GRAPH, f"http://me:secret@{host}/query?key=secret").run(AUTHORS)
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize(
    ("pieces", "pause"),
    [([b""], 30), ([b"HTTP/1.1 200 OK\r\n\r\n", *[b" "] * 600], 0.05)],
    ids=["silent", "trickling"],
)
def test_a_slow_endpoint_times_out(pieces, pause):
    started = time.monotonic()
    with stand_in(pieces, pause) as url, pytest.raises(EndpointError, match=r"no answer in 0\.3 s"):
        Endpoint(RDF_GRAPH, url, timeout=0.3).run(AUTHORS)
    assert time.monotonic() - started < 5


def test_a_web_page_is_not_a_result():
    page = [b"HTTP/1.1 200 OK\r\nContent-Length: 6\r\n\r\n<html>"]
    with stand_in(page, 30) as url, pytest.raises(EndpointError, match="no SPARQL JSON"):
        Endpoint(RDF_GRAPH, url).run(AUTHORS)


@pytest.mark.parametrize("url", ["", "graph.ttl", "http://"])
def test_a_url_is_required(url):
    with pytest.raises(EndpointError, match="needs a URL"):
        Endpoint(RDF_GRAPH, url)
