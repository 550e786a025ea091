"""`relsurf collect` against the oxigraph server and a stand-in wiki, both on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import pytest
from conftest import ROOT
from graph_helpers import aliases, facts, objects, write
from sparql_helpers import like_virtuoso, oxigraph_server, stand_in
from typer.testing import CliRunner

from spacy_relsurf.cli.app import app
from spacy_relsurf.collect import client
from spacy_relsurf.collect.run import Sources, collect
from spacy_relsurf.errors import RelsurfError
from spacy_relsurf.graph.read import read_graph
from spacy_relsurf.graph.sources.texts import Snippet, read_snippets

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
wd:P57 rdfs:label "director"@en .
wd:Q5 wdt:P31 wd:Q6 ; wb:sitelinks 5 ; rdfs:label "Moth"@en ; wdt:P57 wd:Q2 .
wd:Q6 wdt:P279 [ wdt:P279 wd:Q11424 ] .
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
    with oxigraph_server() as serve:
        yield serve(PREFIXES + LAMPS + WIKIDATA)


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The waits that the client asks for, which are not taken."""
    asked = []
    monkeypatch.setattr(client, "time", SimpleNamespace(sleep=lambda s: s and asked.append(s)))
    return asked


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
        self.server.seen.append((fields, self.headers["User-Agent"]))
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
    assert objects(graph, "director", "Iron Tide") == objects(graph, "director", "Moth")
    assert aliases(graph) == {("Tide", "Iron Tide")}


def test_text_is_kept_only_where_it_is_about_the_entity(tmp_path, wiki, films_csv):
    collect(tmp_path, Sources(graph=[films_csv], wiki=wiki.url), **QUICK)
    assert read_snippets(tmp_path / "snippets.jsonl.gz") == FILM_SNIPPETS
    assert all(f["maxlag"] == "5" and "(me@example.org)" in agent for f, agent in wiki.seen)


def refusal(code):
    return 200, {}, {"error": {"code": code}}


@pytest.mark.parametrize(
    ("trouble", "waits"),
    [
        ((429, {"Retry-After": "17"}, {}), [17, 17]),
        ((429, {}, {}), [5, 10]),
        ((503, {"Retry-After": "soon"}, {}), [5, 10]),
        ((200, {"Retry-After": "7"}, {"error": {"code": "maxlag"}}), [7, 7]),
        (refusal("cirrussearch-too-busy-error"), [5, 10]),
        (refusal("cirrussearch-backend-error"), [5, 10]),
        (refusal("internal_api_error_DBConnectionError"), [5, 10]),
    ],
)
def test_a_busy_server_is_left_alone_for_a_while(tmp_path, wiki, films_csv, pauses, trouble, waits):
    wiki.troubles |= {1: trouble, 2: trouble}
    collect(tmp_path, Sources(graph=[films_csv], wiki=wiki.url), **QUICK)
    assert pauses == waits
    assert read_snippets(tmp_path / "snippets.jsonl.gz") == FILM_SNIPPETS


def test_a_redirect_is_followed_to_a_page_but_not_to_a_section(tmp_path, wiki, films_csv):
    redirects = [
        {"from": "Up", "to": "Voss", "tofragment": "Films"},
        {"from": "Show Me", "to": "Show me"},
        {"from": "Show me", "to": "Show Me (film)"},
    ]
    texts = {"Voss": "Mara Voss is a director.", "Show Me (film)": "A drama."}
    pages = [{"title": title, "pageid": 1, "extract": text} for title, text in texts.items()]
    wiki.troubles[1] = 200, {}, {"query": {"redirects": redirects, "pages": pages}}
    collect(tmp_path, Sources(graph=[films_csv], wiki=wiki.url, pairs=0), **QUICK)
    assert read_snippets(tmp_path / "snippets.jsonl.gz") == [Snippet("A drama.", "Show Me")]


@pytest.mark.parametrize("trouble", ["cap", "timeout"])
def test_partial_replies_are_asked_for_again_in_pieces(tmp_path, endpoint, lamps, trouble):
    with stand_in(like_virtuoso(endpoint, 50, trouble)) as url:
        collect(tmp_path, Sources(url, lamps), batch_size=40, **QUICK)
    graph = read_graph([tmp_path / "graph.nt.gz"])
    assert facts(graph) == {(f"Lamp {i}", "lamp.maker", "Kell") for i in range(120)}


def test_an_item_with_more_facts_than_a_reply_holds_is_an_error(tmp_path, endpoint, lamps):
    failure = pytest.raises(RelsurfError, match=r"cut its reply at 3 rows for <.*l0> alone")
    with stand_in(like_virtuoso(endpoint, 3)) as url, failure:
        collect(tmp_path, Sources(url, lamps, limit=2), **QUICK)
    assert not (tmp_path / "graph.nt.gz").exists()


def test_an_error_of_the_query_engine_is_not_retried(tmp_path, lamps, pauses):
    reply = 500, {}, b"Virtuoso 22023 Error SR353: Sorted TOP clause specifies more then 10001 rows"
    with stand_in(lambda *_: reply) as url, pytest.raises(RelsurfError, match="SR353"):
        collect(tmp_path, Sources(url, lamps), **QUICK)
    assert not pauses


def test_a_limit_keeps_the_first_in_the_querys_order(tmp_path, endpoint):
    query = """PREFIX : <http://example.org/> # a } and a LIMIT in a comment
    SELECT DISTINCT ?item { ?item a :Lamp ; <http://www.w3.org/2000/01/rdf-schema#label> ?label }
    ORDER BY DESC(STRLEN(?label))
    (0 - <http://www.w3.org/2001/XMLSchema#integer>(SUBSTR(?label, 6)))
    """
    sources = Sources(endpoint, write(tmp_path, "q.rq", query), limit=2)
    collect(tmp_path, sources, batch_size=2, **QUICK)
    assert {s for s, *_ in facts(read_graph([tmp_path / "graph.nt.gz"]))} == {
        "Lamp 118",
        "Lamp 119",
    }


def test_a_malformed_iri_is_skipped_and_counted(tmp_path, lamps, caplog):
    def reply(query, _):
        if query.startswith("SELECT"):
            iris = [] if "STR(?item) >" in query else ["urn:a b", "urn:x:good"]
            rows = [{"item": {"type": "uri", "value": iri}} for iri in iris]
            return 200, {}, json.dumps({"results": {"bindings": rows}}).encode()
        triples = "<urn:x:good> <urn:x:maker> <urn:x:kell>, <http://x/a b|c>, <http://x/%zz> ."
        return 200, {}, b"" if "rdfs:label" in query else triples.encode()

    with stand_in(reply) as url:
        collect(tmp_path, Sources(url, lamps), **QUICK)
    assert facts(read_graph([tmp_path / "graph.nt.gz"])) == {("good", "item.maker", "kell")}
    assert "Skipped 3 items and statements" in caplog.text


def test_a_wikibase_property_is_named_by_its_label(tmp_path, endpoint):
    query = "SELECT ?item { VALUES ?item { <http://www.wikidata.org/entity/Q5> } }"
    collect(tmp_path, Sources(endpoint, write(tmp_path, "q.rq", query)), **QUICK)
    assert objects(read_graph([tmp_path / "graph.nt.gz"]), "director") == {"Mara Voss"}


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
        ("SELECT ?item { ?item a }", "answered HTTP 400"),
    ],
)
def test_bad_queries(tmp_path, endpoint, query, message):
    with pytest.raises(RelsurfError, match=message):
        collect(tmp_path, Sources(endpoint, write(tmp_path, "q.rq", query)), **QUICK)
