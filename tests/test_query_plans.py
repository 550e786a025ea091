import json
import random
from dataclasses import replace

import pyoxigraph as ox
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from query_helpers import (
    AUTHOR,
    EDITOR,
    MENTOR,
    PRICE,
    PUBLISHED,
    SCHEMA,
    TOPIC,
    RandomPlans,
    assert_agrees,
    books,
    library,
    make_graph,
    named,
    random_graph,
)

from spacy_relsurf.graph.schema import Relation, Schema
from spacy_relsurf.query.errors import PlanError, TooCostlyError
from spacy_relsurf.query.plan import AnyOf, Comparison, Link, Node, Plan, Range, Ranking, Step
from spacy_relsurf.query.store import Store

GRAPH = library()
ANA, CY, SALT, TIDE, MOSS = (named(GRAPH, name) for name in ("Ana", "Cy", "Salt", "Tide", "Moss"))
BY_ANA = Link(AUTHOR, ANA)
OF_ANA = Link(AUTHOR, books(BY_ANA), inverse=True)
# Relations of books and of people that share their predicates.
SHARED = replace(
    SCHEMA,
    relations=tuple(
        replace(
            r,
            iri="http://example.org/"
            + {"born": "published", "mentor": "editor"}.get(r.name, r.name),
        )
        for r in SCHEMA.relations
    ),
)


def published(*bounds, **opens):
    return Plan(books(Link(PUBLISHED, Node("date", within=Range(*bounds, **opens)))))


@pytest.mark.parametrize(
    ("plan", "expected"),
    [
        (Plan(books(BY_ANA)), ["Salt", "Tide", "Moss"]),
        (Plan(MOSS, through=(Step(PRICE), Step(AUTHOR))), ["$7.50", "Ana", "Cy"]),
        (Plan(books(BY_ANA, Link(TOPIC, Node("topic"), negated=True))), ["Moss"]),
        (Plan(books(AnyOf((BY_ANA, Link(EDITOR, ANA)))), "count"), ["4"]),
        (Plan(Node("person", excluded=ANA.named, conditions=(OF_ANA,))), ["Bo", "Cy"]),
        (Plan(books(ranking=Ranking(PRICE))), ["Salt", "Tide"]),
        (Plan(books(ranking=Ranking(PRICE, False, None))), ["Moss", "Salt", "Tide", "Fern"]),
        (Plan(books(ranking=Ranking(PUBLISHED, top=2))), ["Tide", "Moss"]),
        (Plan(Node("person", ranking=Ranking(Link(AUTHOR, books(), inverse=True)))), ["Ana"]),
        (Plan(books(Comparison(PRICE, ">", MOSS))), ["Salt", "Tide"]),
        (Plan(books(Comparison(PUBLISHED, ">", SALT))), ["Tide"]),
        (Plan(books(), "sum", (Step(PRICE),)), ["$47.5"]),
        (Plan(books(Link(AUTHOR, CY)), "mean", (Step(PRICE),)), ["$7.5"]),
        (Plan(books(BY_ANA, named=SALT.named), "exists"), ["yes"]),
        (Plan(books(Link(AUTHOR, CY), named=SALT.named), "exists"), ["no"]),
        (Plan(CY, "describe"), ["Fern, author: Cy", "Moss, author: Cy"]),
        (published(1990_00_00, 1990_00_00), ["Salt", "Moss"]),
        (published(1990_01_01, 1990_12_31), ["Salt", "Moss"]),
        (published(1990_02_01, 1990_02_28), ["Moss"]),
        (published(1990_02_02, 1990_02_28), []),
        (published(1990_00_00, low_open=True), ["Tide"]),
    ],
)
def test_answers_come_best_first(plan, expected):
    assert Store(GRAPH).run(plan).texts == expected


@pytest.mark.parametrize(("book", "written"), [(SALT, "$20"), (TIDE, "$20.00")])
def test_equal_values_are_shown_as_their_owner_writes_them(book, written):
    forwards = Plan(book, through=(Step(PRICE),))
    backwards = Plan(Node("money", conditions=(Link(PRICE, book, inverse=True),)))
    assert Store(GRAPH).run(forwards).texts == Store(GRAPH).run(backwards).texts == [written]


@pytest.mark.parametrize("schema", [SCHEMA, SHARED], ids=["minted", "shared predicates"])
def test_random_plans_agree_with_a_naive_evaluator(schema):
    answered = 0
    for seed in range(20):
        source = random.Random(seed)
        graph = random_graph(source, schema=schema)
        store, plans = Store(graph), RandomPlans(graph, source)
        answered += sum(assert_agrees(store, plans.plan()) for _ in range(50))
    assert answered > 400


@settings(derandomize=True, max_examples=150, deadline=None)
@given(name=st.text(min_size=1), relation=st.text(min_size=1), iri=st.text(), is_rdf=st.booleans())
@example(name='Say "Hi" } \\ #', relation="a `b` c", iri="", is_rdf=False)
@example(name="\\u0022 } ; DROP ALL #", relation="?x", iri="x> . } DROP ALL #", is_rdf=True)
def test_any_name_gives_a_query_that_only_reads_and_is_right(name, relation, iri, is_rdf):
    predicate = f"http://example.org/{iri}" if is_rdf else ""
    schema = Schema((Relation(relation, f"a{relation}", f"b{relation}", predicate),))
    triples = [(f"{name}1", 0, name), (f"{name}2", 0, f"{name}3")]
    graph = make_graph(triples, schema, ids={f"{name}1": f"http://example.org/{iri}"})
    store = Store(graph)
    result = store.run(Plan(Node(f"a{relation}", conditions=(Link(0, named(graph, name)),))))
    assert result.texts == [f"{name}1"]
    assert store.run(Plan(named(graph, f"{name}1"), through=(Step(0),))).texts == [name]
    with pytest.raises(SyntaxError):
        ox.Store().update(result.query.sparql)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.floats(allow_nan=False, allow_infinity=False))
def test_any_number_is_found_by_its_range_and_shown_as_written(value):
    graph = make_graph([("Salt", PRICE, "as written")])
    graph.values[named(graph, "as written").named] = value
    root = books(Link(PRICE, Node("money", within=Range(value, value))))
    assert Store(graph).run(Plan(root, through=(Step(PRICE),))).texts == ["as written"]


@pytest.fixture(scope="module")
def crowded():
    triples = [(f"b{n}", TOPIC, "sea") for n in range(2000)] + [("b7", AUTHOR, "Ana")]
    return Store(make_graph(triples))


def test_the_selective_pattern_comes_first(crowded):
    links = Link(TOPIC, named(crowded.graph, "sea")), Link(AUTHOR, named(crowded.graph, "Ana"))
    for ordered in (links, links[::-1]):
        query = crowded.compile(Plan(books(*ordered)))
        assert query.sparql.index("Ana") < query.sparql.index("sea")
        assert query.cost < 10


def test_a_plan_that_multiplies_paths_is_refused(crowded):
    root = books(Link(TOPIC, named(crowded.graph, "sea")))
    for _ in range(2):
        root = books(Link(TOPIC, Node("topic", conditions=(Link(TOPIC, root, inverse=True),))))
    with pytest.raises(TooCostlyError, match="limit is 2,000,000"):
        crowded.run(Plan(root))


def test_a_cut_result_says_so():
    store, plan = Store(GRAPH), Plan(books(ranking=Ranking(PUBLISHED, top=None)))
    assert not store.run(plan, limit=4).truncated
    cut = store.run(plan, limit=2)
    assert (cut.texts, cut.truncated) == (["Tide", "Moss"], True)
    assert store.run(Plan(books(BY_ANA), through=(Step(AUTHOR),)), limit=1).texts == ["Ana"]


def test_a_huge_plan_is_refused():
    root = ANA
    for _ in range(5000):
        root = Node("person", conditions=(Link(MENTOR, root),))
    for node in (root, Node("person", ANA.named * 501)):
        with pytest.raises(TooCostlyError, match="Split the question"):
            Store(GRAPH).compile(Plan(node))


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        (Plan(Node("writer")), "root types"),
        (Plan(books(named=())), "named is empty"),
        (Plan(books(named=ANA.named)), "not of type 'book'"),
        (Plan(books(Link(AUTHOR, SALT))), "leads to 'person'"),
        (Plan(books(Link(AUTHOR, ANA, inverse=True))), "leaves 'person'"),
        (Plan(books(ranking=Ranking(TOPIC))), "no values"),
        (Plan(books(Comparison(PRICE, ">", SALT, PUBLISHED))), "can't be compared"),
        (Plan(books(), "sum", (Step(PUBLISHED),)), "to numbers"),
        (published(1990), "no bound"),
    ],
)
def test_a_plan_that_does_not_fit_the_schema_is_an_error(plan, message):
    with pytest.raises(PlanError, match=message):
        Store(GRAPH).run(plan)


def test_a_plan_is_plain_json():
    data = Plan(books(BY_ANA, ranking=Ranking(PRICE)), through=(Step(TOPIC),)).to_json(GRAPH)
    assert json.loads(json.dumps(data)) == data
    assert data == {
        "ask": "list",
        "root": {
            "type": "book",
            "conditions": [
                {"relation": "book.author", "node": {"type": "person", "named": ["Ana"]}}
            ],
            "ranking": {"by": "book.price", "descending": True, "top": 1},
        },
        "through": [{"relation": "book.topic"}],
    }
