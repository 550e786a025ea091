"""Restatements and spoken sentences."""

import re

import pytest
from random_plans import PlanMaker, dataset_of_frames, random_frames

from spacy_relsurf.graph.read import dataset_from_rows
from spacy_relsurf.graph.records import ROW
from spacy_relsurf.phrasing import Glossary, restate, speak
from spacy_relsurf.query import algebra as a
from spacy_relsurf.query.engine import Engine

ORDERS = [
    ["1", "1", "West", "$1,204,000.50", "2023-03-09", "90", "yes"],
    ["2", "2", "West", "$1,100,000", "2023-07-01", "30", "no"],
    ["3", "2", "East", "$640.25", "2023-11-20", "45", "yes"],
    ["4", "3", "East", "$15", "2024-01-05", "10", "yes"],
]
HEADER = ["order_id", "customer_id", "region", "sales", "placed", "wait (min)", "is_paid"]
CUSTOMERS = [["1", "Ann Lee", "Leeds"], ["2", "Bo Chen", "York"], ["3", "Ann Lee", "Hull"]]
CUSTOMERS += [[str(n), f"Guest {letter}", "Bath"] for n, letter in enumerate("ABCDEFG", 4)]

ORDER, CUSTOMER = a.Source("orders"), a.Source("customers")
number, buyer, region, sales, placed, wait, paid = (a.Field("orders", name) for name in HEADER)
key, name, city = (a.Field("customers", column) for column in ("customer_id", "name", "city"))
BUYER = a.Source("customers", on=a.Compare(buyer, "=", key))
total, count = a.Aggregate("sum", sales), a.Aggregate("count", a.Field("orders", ROW))


def equal(field, value):
    return a.Compare(field, "=", a.Value(value))


def of_orders(*columns, **parts):
    return a.Select((ORDER,), columns, **parts)


@pytest.fixture(scope="module")
def shop():
    tables = {"orders": (HEADER, ORDERS), "customers": (["customer_id", "name", "city"], CUSTOMERS)}
    return Engine(dataset_from_rows(tables))


CASES = [
    (
        of_orders(
            region,
            total,
            where=equal(placed, "2023"),
            group_by=(region,),
            order_by=(a.Order(total, True),),
        ),
        "total sales per region, for orders placed in 2023, highest first",
        "Total sales per region, for orders placed in 2023, highest first: "
        "West, about $2.3 million; East, $640.25.",
    ),
    (
        of_orders(count, where=a.Between(placed, a.Value("2023-03"), a.Value("2023-07-15"))),
        "number of orders placed from March 2023 to 15 July 2023",
        "There are 2 orders placed from March 2023 to 15 July 2023.",
    ),
    (
        of_orders(count, where=a.And((equal(paid, False), a.Compare(wait, "<", a.Value(75))))),
        "number of orders that are not paid and with wait under 1 hour 15 minutes",
        "There is 1 order that is not paid and with wait under 1 hour 15 minutes.",
    ),
    (
        a.Select(
            (ORDER, BUYER),
            (name,),
            group_by=(a.Field("customers", ROW),),
            order_by=(a.Order(count, True),),
            limit=1,
        ),
        "the customer with the most orders",
        "The customer with the most orders is Bo Chen.",
    ),
    (
        a.Select((CUSTOMER,), (name,), a.Not(a.In(key, of_orders(buyer)))),
        "customers without orders",
        "There are 7 customers without orders: Guest A, Guest B, "
        "Guest C, Guest D, Guest E and 2 more.",
    ),
    (
        of_orders(count, region, group_by=(region,)),
        "number of orders per region",
        "Number of orders per region: East, 2; West, 2.",
    ),
    (
        a.Select((CUSTOMER,), (city,), equal(name, "Bo Chen")),
        "city of the customer Bo Chen",
        "The city of Bo Chen is York.",
    ),
    (
        of_orders(a.Aggregate("mean", wait), where=equal(buyer, 3)),
        "average wait of orders with customer Ann Lee (city Hull)",
        "The average wait of orders with customer Ann Lee (city Hull) is 10 minutes.",
    ),
    (
        a.Select((CUSTOMER,), (name,), equal(city, "Perth")),
        "customers with city Perth",
        "I found no customers with city Perth.",
    ),
    (
        of_orders(a.Share(count, equal(region, "East"))),
        "percentage of orders with region East",
        "The percentage of orders with region East is 50%.",
    ),
    (
        a.Exists(of_orders(number, where=equal(a.DatePart("weekday", placed), 6))),
        "whether the data has orders placed on Saturday",
        "Yes.",
    ),
]


@pytest.mark.parametrize(("plan", "restatement", "sentence"), CASES, ids=[c[1] for c in CASES])
def test_common_shapes(shop, plan, restatement, sentence):
    assert restate(plan, shop.dataset) == restatement
    assert speak(plan, shop.run(plan, limit=100, timeout=10), shop.dataset) == sentence


def test_a_cut_result_claims_no_count(shop):
    plan = a.Select((CUSTOMER,), (name,), equal(city, "Bath"))
    assert speak(plan, shop.run(plan, limit=2, timeout=10), shop.dataset) == (
        "There are over 2 customers with city Bath: Guest A, Guest B and many more."
    )


def test_opaque_names_are_replaced(shop):
    table = shop.dataset.table("customers")
    glossary = Glossary({table.type: "client", table.column("city").relation: "home town"})
    assert restate(a.Select((CUSTOMER,), (city,)), shop.dataset, glossary) == "home town of clients"


def test_the_dates_that_relative_words_stood_for_are_named(starter_nlp, monkeypatch):
    monkeypatch.setattr(starter_nlp.get_pipe("relsurf_answer"), "today", "2020-06-15")
    doc = starter_nlp("how many films were released last year")
    assert doc._.relsurf_restatement == "number of movies in 2019"


@pytest.mark.parametrize("seed", range(2))
def test_any_plan_is_put_in_words(seed):
    dataset = dataset_of_frames(random_frames(seed))
    engine, maker = Engine(dataset), PlanMaker(dataset, seed)
    for turn in range(150):
        plan = maker.plan()
        texts = [restate(plan, dataset)]
        if turn < 20:
            texts.append(speak(plan, engine.run(plan, limit=20, timeout=10), dataset))
        for text in texts:
            assert text and not re.search(r"_row|None|\w\(|\( | \)", text), plan
