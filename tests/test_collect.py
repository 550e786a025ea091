"""`relsurf collect` against the oxigraph server and a stand-in wiki, both on loopback."""

import contextlib
import json
import socket
import subprocess
import sysconfig
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest
import requests
from conftest import ROOT
from graph_helpers import aliases, facts, objects, write
from typer.testing import CliRunner

from spacy_relsurf.cli import app
from spacy_relsurf.collect.run import Sources, collect
from spacy_relsurf.errors import RelsurfError
from spacy_relsurf.graph.read import read_graph
from spacy_relsurf.graph.texts import Snippet, read_snippets

QUICK = {"contact": "me@example.org", "delay": 0}
PREFIXES = """
@prefix : <http://example.org/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix wd: <http://www.wikidata.org/entity/> . @prefix wb: <http://wikiba.se/ontology#> .
@prefix wdt: <http://www.wikidata.org/prop/direct/> . @prefix p: <http://www.wikidata.org/prop/> .
@prefix psn: <http://www.wikidata.org/prop/statement/value-normalized/> .
@prefix psv: <http://www.wikidata.org/prop/statement/value/> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> . @prefix schema: <http://schema.org/> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
"""
LAMPS = "".join(f':l{i} a :Lamp ; rdfs:label "Lamp {i}" ; :maker :kell .' for i in range(120))
LAMPS += """:kell rdfs:label "Kell"@en, "Kjell"@no ; :secret "not an item" .
:l7 rdfs:seeAlso <http://127.0.0.1/wiki/Seventh_l%C3%A4mp> ."""
WIKIDATA = """
wd:Q11424 rdfs:label "film"@en .
wd:Q1 wdt:P31 wd:Q11424 ; wb:sitelinks 9 ; rdfs:label "Iron Tide"@en ; skos:altLabel "Tide"@en ;
  wdt:P57 wd:Q2, wd:Q3 ;
  wdt:P577 "1996-01-05T00:00:00Z"^^xsd:dateTime, "1995-03-04T00:00:00Z"^^xsd:dateTime ;
  p:P2047 [ a wb:BestRank ; psn:P2047 [ wb:quantityAmount 5700.0 ] ] ;
  p:P2130 [ a wb:BestRank ; psv:P2130 [ wb:quantityAmount 2000000.0 ; wb:quantityUnit wd:Q4917 ] ] .
wd:Q2 rdfs:label "Mara Voss"@mul .
wd:Q4 wdt:P31 wd:Q11424 ; wb:sitelinks 1 ; wdt:P57 wd:Q2 .
<https://en.wikipedia.org/wiki/Iron_Tide> schema:about wd:Q1 ;
  schema:isPartOf <https://en.wikipedia.org/> .
"""
PAGES = {
    "Up (film)": "Up was made by Mara Voss.",
    "Show Me": "Show Me is a song.",
    "Iron Tide": "Iron Tide may refer to a film by Mara Voss.",
    "Iron Tide II": "Iron Tide II is a horror film.",
    "Seventh lämp": "It is bright.",
}


@pytest.fixture(scope="module")
def endpoint():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    program = Path(sysconfig.get_path("scripts"), "oxigraph")
    with subprocess.Popen([program, "serve", "--bind", address]) as process:
        try:
            for _ in range(200):
                with contextlib.suppress(requests.ConnectionError):
                    requests.put(
                        f"http://{address}/store?default",
                        (PREFIXES + LAMPS + WIKIDATA).encode(),
                        headers={"Content-Type": "text/turtle"},
                    ).raise_for_status()
                    break
                time.sleep(0.05)
            yield f"http://{address}/query"
        finally:
            process.kill()


def wiki_reply(fields):
    """As MediaWiki answers, but with one extract at a time so that a client has to continue."""
    if fields.get("list") == "search":
        texts = ['<span class="searchmatch">Up</span> stars Zoë Lénart &amp; co', "Up is a word"]
        return {"query": {"search": [{"pageid": 9, "snippet": text} for text in texts]}}
    asked = fields["titles"].split("|")
    redirects = [{"from": "Up", "to": "Up (film)"}] if "Up" in asked else []
    titles = ["Up (film)" if title == "Up" else title for title in asked]
    pages = [{"title": t, "pageid": len(t)} for t in titles if t in PAGES]
    position = int(fields.get("excontinue", 0))
    for page in pages[position : position + 1]:
        page["extract"] = PAGES[page["title"]]
        if "may refer to" in page["extract"]:
            page["pageprops"] = {"disambiguation": ""}
    missing = [{"title": title, "missing": True} for title in titles if title not in PAGES]
    reply = {"query": {"redirects": redirects, "pages": pages + missing}}
    if position + 1 < len(pages):
        reply["continue"] = {"excontinue": position + 1, "continue": "||"}
    return reply


class Wiki(BaseHTTPRequestHandler):
    def do_GET(self):
        fields = dict(parse_qsl(urlsplit(self.path).query))
        self.server.seen.append((fields, self.headers["User-Agent"], time.monotonic()))
        trouble = self.server.troubles.get(len(self.server.seen))
        status, headers, body = trouble or (200, {}, wiki_reply(fields))
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def wiki():
    with HTTPServer(("127.0.0.1", 0), Wiki) as server:
        server.seen, server.troubles = [], {}
        server.url = f"http://127.0.0.1:{server.server_port}/w/api.php"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def lamps(tmp_path):
    return write(tmp_path, "q.rq", "SELECT ?item { ?item a <http://example.org/Lamp> } # all")


FILM_SNIPPETS = [
    Snippet("Iron Tide II is a horror film.", "Iron Tide II"),
    Snippet("Up was made by Mara Voss.", "Up"),
    Snippet("Up stars Zoë Lénart & co"),
]


def test_a_graph_is_pulled_in_pages_with_its_labels_and_linked_text(
    tmp_path, endpoint, wiki, lamps
):
    sources = Sources(endpoint, lamps, wiki=wiki.url, pairs=0)
    collect(tmp_path / "out", sources, batch_size=2, **QUICK)
    graph = read_graph([tmp_path / "out/graph.nt.gz"])
    assert facts(graph) == {(f"Lamp {i}", "lamp.maker", "Kell") for i in range(120)}
    assert read_snippets(tmp_path / "out/snippets.jsonl.gz") == [Snippet("It is bright.", "Lamp 7")]
    assert not (tmp_path / "out/.replies").exists()


def test_the_command_limits_the_items(tmp_path, endpoint, lamps):
    options = ["--endpoint", endpoint, "--query", str(lamps), "--limit", "3", "--delay", "0"]
    result = CliRunner().invoke(app, ["collect", str(tmp_path), "--contact", "a@b.org", *options])
    assert result.exit_code == 0, result.output
    assert len(read_graph([tmp_path / "graph.nt.gz"]).triples) == 3


def test_the_film_queries_on_data_shaped_like_wikidata(tmp_path, endpoint):
    queries = (ROOT / "assets/wikidata" / name for name in ("films.rq", "film-facts.rq"))
    collect(tmp_path, Sources(endpoint, *queries), **QUICK)
    graph = read_graph([tmp_path / "graph.nt.gz"])
    assert {fact[1:] for fact in facts(graph)} == {
        ("film.director", "Mara Voss"),
        ("film.release_year", 19950000),
        ("film.runtime", 95),
        ("film.budget", 2e6),
    }
    assert objects(graph, "director", "Iron Tide")
    assert aliases(graph) == {("Tide", "Iron Tide")}


def test_text_is_kept_only_where_it_is_about_the_entity(tmp_path, wiki, films_csv):
    collect(tmp_path, Sources(graph=[films_csv], wiki=wiki.url), **QUICK)
    assert read_snippets(tmp_path / "snippets.jsonl.gz") == FILM_SNIPPETS
    assert all(f["maxlag"] == "5" and "(me@example.org)" in agent for f, agent, _ in wiki.seen)


@pytest.mark.parametrize(("status", "body"), [(429, {}), (200, {"error": {"code": "maxlag"}})])
def test_a_busy_server_is_left_alone_for_as_long_as_it_asks(
    tmp_path, wiki, films_csv, status, body
):
    wiki.troubles[1] = status, {"Retry-After": "1"}, body
    collect(tmp_path, Sources(graph=[films_csv], wiki=wiki.url), **QUICK)
    assert wiki.seen[1][2] - wiki.seen[0][2] >= 1
    assert read_snippets(tmp_path / "snippets.jsonl.gz") == FILM_SNIPPETS


def test_a_failed_run_resumes_without_asking_twice(tmp_path, wiki, films_csv):
    wiki.troubles[7] = 403, {}, "Forbidden"
    sources = Sources(graph=[films_csv], wiki=wiki.url)
    with pytest.raises(RelsurfError, match="403"):
        collect(tmp_path, sources, **QUICK)
    assert not (tmp_path / "snippets.jsonl.gz").exists()
    collect(tmp_path, sources, **QUICK)
    assert read_snippets(tmp_path / "snippets.jsonl.gz") == FILM_SNIPPETS
    assert len({json.dumps(fields) for fields, *_ in wiki.seen}) == len(wiki.seen) - 1


def test_a_password_stays_out_of_files_and_messages(tmp_path, wiki, films_csv):
    wiki.troubles[1] = 200, {}, {"error": {"code": "readapidenied"}}
    sources = Sources(graph=[films_csv], wiki=wiki.url.replace("//", "//me:hunter2@"))
    with pytest.raises(RelsurfError, match="readapidenied") as error:
        collect(tmp_path, sources, **QUICK)
    assert "hunter2" not in str(error.value) + (tmp_path / "sources.json").read_text()


def test_the_users_own_files_are_not_replaced(tmp_path, wiki, films_csv):
    write(tmp_path, "snippets.jsonl.gz", "mine")
    with pytest.raises(RelsurfError, match="not written by collect"):
        collect(tmp_path, Sources(graph=[films_csv], wiki=wiki.url), **QUICK)
    assert (tmp_path / "snippets.jsonl.gz").read_text() == "mine"


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELECT ?item { ?item ?p ?o } LIMIT 5", "use --limit"),
        ("SELECT ?x { ?x ?p ?o }", "gives \\?item"),
        ("SELECT ?item { ?item a <urn:x:nothing> }", "finds no"),
        ("SELECT ?item { ?item a }", "answered 400"),
    ],
)
def test_bad_queries(tmp_path, endpoint, query, message):
    with pytest.raises(RelsurfError, match=message):
        collect(tmp_path, Sources(endpoint, write(tmp_path, "q.rq", query)), **QUICK)
