"""Plans on a real oxigraph server, against the embedded engine."""

import contextlib
import random
import socket
import threading
from base64 import b64encode
from dataclasses import replace

import pytest
import spacy
from graph_helpers import read, write
from random_plans import PlanMaker
from sparql_helpers import (
    PREFIXES,
    RandomPlans,
    compare,
    is_settled,
    like_virtuoso,
    oxigraph_server,
    random_rdf,
    stand_in,
)

from spacy_relsurf.errors import RelsurfError
from spacy_relsurf.graph.model import Graph
from spacy_relsurf.graph.read import read_data
from spacy_relsurf.graph.views.as_records import dataset_of_graph
from spacy_relsurf.query import algebra as a
from spacy_relsurf.query.endpoint import Endpoint
from spacy_relsurf.query.engine import Engine
from spacy_relsurf.query.errors import EndpointError, PlanError
from spacy_relsurf.query.terms import export_ntriples

BOOKS = f"""{PREFIXES}
:salt a :Book ; rdfs:label "Salt" ; :topic " sea "@en-GB, "Meer"@de ; :price 20 ; :author :ana .
:tide a :Book ; rdfs:label "Tide" ; :topic "sea" ; :price 7 ; :author :ana .
"""
NAME, TOPIC, PRICE, AUTHOR = (a.Field("book", c) for c in ("name", "topic", "price", "author"))
SHOPS = "id,name,city,opened\n1,Mill,Leeds,1999\n2,Mill,York,\n3,Quay,Leeds,2004\n"
ORDERS = """\
order_id,shop_id,item,extras,total,placed,paid
11,1,Rye,jam; seeds,$2.50,2001-01-02 09:30,yes
12,1,Rye,jam,$2.50,2001-01-02 17:00,no
13,3,Bagel,,$12.00,2000-03-01 08:00,yes
14,,Bun,butter; jam,,2002-02-03 10:15,no
"""


def select(*columns, **clauses):
    return a.Select((a.Source("book"),), columns, **clauses)


def on(graph, url):
    return Endpoint(dataset_of_graph(graph), graph, url)


@pytest.fixture(scope="module")
def serve():
    with pytest.MonkeyPatch.context() as patch, oxigraph_server() as serve:
        patch.setenv("no_proxy", "127.0.0.1")
        yield serve


@pytest.fixture(scope="module")
def books(tmp_path_factory):
    return read(tmp_path_factory.mktemp("books"), BOOKS, "books.ttl")


def exported(graph, folder):
    export_ntriples(graph, folder / "export.nt")
    return (folder / "export.nt").read_text("utf-8")


@pytest.mark.parametrize("seed", range(8))
def test_random_plans_give_the_same_rows_on_the_original_rdf_and_the_export(serve, tmp_path, seed):
    source = random.Random(seed)
    turtle = random_rdf(source)
    graph = Graph.from_state(read(tmp_path, turtle, "a.ttl").to_state())
    dataset = dataset_of_graph(graph)
    engine, plans = Engine(dataset), RandomPlans(dataset, source)
    for triples, count in [(turtle, 30), (exported(graph, tmp_path), 10)]:
        endpoint = Endpoint(dataset, graph, serve(triples))
        found = [compare(engine, endpoint, plans.plan()) for _ in range(count)]
        assert found.count(None) <= count / 5
        assert sum(map(bool, found)) >= count / 3


def test_random_plans_give_the_same_rows_on_the_export_of_tables(serve, tmp_path):
    files = [write(tmp_path, "shops.csv", SHOPS), write(tmp_path, "orders.csv", ORDERS)]
    graph, dataset = read_data(files)
    engine, endpoint = Engine(dataset), Endpoint(dataset, graph, serve(exported(graph, tmp_path)))
    plans = RandomPlans(dataset, random.Random(0))
    assert sum(bool(compare(engine, endpoint, plans.plan())) for _ in range(70)) > 30
    maker = PlanMaker(dataset, 0)
    others = filter(is_settled, (maker.plan() for _ in range(120)))
    assert sum(bool(compare(engine, endpoint, plan)) for plan in others) > 15


def test_a_union_of_unlike_columns_lists_a_records_facts(serve, books):
    salt = a.Compare(NAME, "=", a.Value("Salt"))
    facts = [select(NAME, a.Value(f.column), f, where=salt) for f in (TOPIC, PRICE, AUTHOR)]
    union = a.Combine("union", a.Combine("union", *facts[:2]), facts[2])
    plan = a.Select((a.Source(union, "f"),), tuple(a.Field("f", i) for i in "012"))
    rows = compare(Engine(dataset_of_graph(books)), on(books, serve(BOOKS)), plan)
    assert [row[1:] for row in rows] == [["author", "ana"], ["price", "20"], ["topic", "sea"]]


def test_questions_get_the_same_answers_from_an_endpoint(serve, trained_folder, tmp_path):
    nlp = spacy.load(trained_folder())
    answerer = nlp.get_pipe("relsurf_answer")
    questions = [
        "who directed the godfather",
        "how many films did christopher nolan direct after 2010",
        "what is the longest film",
        "tell me about inception",
    ]
    embedded = [sorted(nlp(question)._.relsurf_answers) for question in questions]
    answerer.endpoint = serve(exported(answerer.graph, tmp_path))
    assert [sorted(nlp(question)._.relsurf_answers) for question in questions] == embedded
    assert sum(map(bool, embedded)) >= 2


def test_a_graph_saved_with_no_origin_finds_tagged_text_and_refuses_blank_nodes(serve, books):
    old, plan = (
        replace(books, origin=None),
        select(NAME, where=a.Compare(TOPIC, "=", a.Value("sea"))),
    )
    assert on(old, serve(BOOKS)).run(plan).rows == [["Salt"], ["Tide"]]
    with pytest.raises(EndpointError, match=r"blank nodes.*Train it again"):
        on(old, serve(BOOKS + ':tide :topic [ rdfs:label "war" ] .')).run(plan)


def test_blank_nodes_that_nothing_tells_apart_are_counted_but_not_named(serve, tmp_path):
    turtle = PREFIXES + ':a a :Book ; :shelf [ :room "Attic" ], [ :room "Attic" ] .'
    endpoint, shelves = (
        on(read(tmp_path, turtle, "a.ttl"), serve(turtle)),
        (a.Source("book_shelf"),),
    )
    assert endpoint.run(a.Select(shelves, (a.Aggregate("count"),))).rows == [[2]]
    with pytest.raises(EndpointError, match="can't be told from others"):
        endpoint.run(a.Select(shelves, (a.Field("book_shelf", "shelf"),)))


def test_a_plan_that_sparql_cannot_say_has_no_text_and_does_not_run(serve, books):
    same_topic = a.Compare(a.Field("other", "topic"), "=", TOPIC)
    mean = a.Aggregate("mean", a.Field("other", "price"))
    plan = select(NAME, a.Select((a.Source("book", "other"),), (mean,), same_topic))
    endpoint = on(books, serve(BOOKS))
    assert endpoint.writer.write(plan) is None
    with pytest.raises(PlanError, match="SPARQL can't express"):
        endpoint.run(plan)


def test_a_node_that_the_graph_lacks_is_shown_by_its_iri(serve, books):
    url = serve(BOOKS.replace("7 ; :author :ana", "7 ; :author :di"))
    assert on(books, url).run(select(AUTHOR)).rows == [["ana"], ["http://example.org/di"]]


def test_an_endpoint_with_other_data_is_an_error_and_not_an_empty_result(serve, books):
    endpoint = on(books, serve(PREFIXES + ':salt :price "$20" .'))
    with pytest.raises(EndpointError, match=r"no triple with .*author"):
        endpoint.run(select(AUTHOR))
    with pytest.raises(EndpointError, match="can't compare"):
        endpoint.run(select(a.Aggregate("max", PRICE)))


@pytest.mark.parametrize(("trouble", "cause"), [("cap", "at 2 rows"), ("timeout", "out of time")])
def test_a_partial_reply_is_an_error(serve, books, trouble, cause):
    failure = pytest.raises(EndpointError, match=cause)
    with stand_in(like_virtuoso(serve(BOOKS), 2, trouble)) as url, failure:
        on(books, url).run(select(NAME))


def test_an_intricate_query_on_virtuoso_must_agree_with_the_pipelines_copy(serve, books):
    cheapest = select(NAME, order_by=(a.Order(PRICE),), limit=1)
    plain = like_virtuoso(serve(BOOKS), 100)
    with stand_in(lambda *request: (200, {"Server": "Virtuoso/07"}, plain(*request)[2])) as url:
        assert on(books, url).run(cheapest).rows == [["Tide"]]
        serve(BOOKS.replace(":price 7", ":price 70"))
        assert on(books, url).run(select(PRICE)).rows == [[20], [70]]
        with pytest.raises(PlanError, match="Virtuoso can get such a query wrong"):
            on(books, url).run(cheapest)


def test_a_cut_at_the_row_limit_is_reported(serve, books):
    with stand_in(like_virtuoso(serve(BOOKS), 2)) as url:
        result = on(books, url).run(select(NAME, order_by=(a.Order(PRICE),)), limit=1)
    assert (result.rows, result.truncated) == ([["Tide"]], True)


@pytest.mark.parametrize(
    ("variables", "address", "sent"),
    [
        ({"USER": "me", "PASSWORD": "hunter2"}, "//", f"Basic {b64encode(b'me:hunter2').decode()}"),
        ({"TOKEN": "x"}, "//me:hunter%32@", f"Basic {b64encode(b'me:hunter2').decode()}"),
        ({"TOKEN": "hunter2\n"}, "//", "Bearer hunter2"),
        ({"PARAMETERS": "key=hunter2"}, "//", "/sparql?key=hunter2"),
    ],
)
def test_credentials_are_sent_and_never_shown(books, monkeypatch, variables, address, sent):
    for name, value in variables.items():
        monkeypatch.setenv(f"RELSURF_ENDPOINT_{name}", value)
    seen = []

    def refuse(_, headers):
        seen.append(headers["Authorization"] or headers["Path"])
        return 401, {}, f"{seen[-1]} is wrong".encode()

    with stand_in(refuse) as url, pytest.raises(EndpointError, match=r"401.*_TOKEN") as caught:
        on(books, url.replace("//", address)).run(select(NAME))
    assert seen == [sent]
    assert sent[-7:] not in str(caught.value)


def test_an_endpoint_that_is_down_is_named_without_its_secrets(books):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(EndpointError, match=f"{host}/query can't be reached") as caught:
            on(books, f"http://me:secret@{host}/query?key=secret").run(select(NAME))
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize("pieces", [[], [b"HTTP/1.1 200 OK\r\n\r\n"]], ids=["silent", "trickling"])
def test_a_slow_endpoint_times_out(books, pieces):
    done = threading.Event()

    def respond():
        with contextlib.suppress(OSError), listener.accept()[0] as connection:
            connection.sendall(b"".join(pieces))
            while not done.wait(0.05):
                connection.sendall(b" " * len(pieces))

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=respond, daemon=True).start()
        endpoint = on(books, f"http://127.0.0.1:{listener.getsockname()[1]}/query")
        with pytest.raises(EndpointError, match=r"no answer in 0\.3 s"):
            endpoint.run(select(NAME), timeout=0.3)
        done.set()


@pytest.mark.parametrize(("status", "cause"), [(200, "no SPARQL JSON"), (404, "HTTP 404")])
def test_a_web_page_is_not_a_result(books, status, cause):
    failure = pytest.raises(EndpointError, match=cause)
    with stand_in(lambda *_: (status, {}, b"<html>")) as url, failure:
        on(books, url).run(select(NAME))


@pytest.mark.parametrize("url", ["", "graph.ttl", "http://", "http://me:sec/ret@127.0.0.1/query"])
def test_a_url_is_required(books, url):
    with pytest.raises(RelsurfError, match="needs a URL") as caught:
        on(books, url)
    assert "ret@" not in str(caught.value)
