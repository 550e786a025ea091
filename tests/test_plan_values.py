"""From the planner's actions to rows, without the network: amounts, periods, joins, currencies."""

import re
import sqlite3
from contextlib import closing
from datetime import date

import pytest

from pretraining.notation import Notation
from spacy_relsurf.graph.records import Column
from spacy_relsurf.names.quantities import QuantityReader
from spacy_relsurf.names.spelling import Spelling
from spacy_relsurf.planning.literals import Literals, Readers
from spacy_relsurf.planning.periods import PeriodReader, Span
from spacy_relsurf.planning.refusal import Refusal
from spacy_relsurf.planning.words import Question
from spacy_relsurf.training import train

TODAY = date(2024, 6, 15)
QUANTITIES = QuantityReader(Spelling.of("en"))
PERIODS = PeriodReader(QUANTITIES)
PLAIN, DOLLARS = Column("n", "number"), Column("price", "money", "USD")
MILLIONS = Column("sales", "money", "USD", scale=1e6)
MINUTES, DAYS = Column("length", "duration"), Column("wait", "number", "days")
KILOS, METRES = Column("load", "number", "kg"), Column("height", "number", "m")
TABLES = {
    "customers": """\
customer_id,name,town,vip
1,Ann Lee,Leeds,yes
2,Bo Chen,York,no
3,Cy Dunn,Hull,no
4,Di Voss,Hull,yes
""",
    "orders": """\
order_id,customer_id,placed,total,fee,weight kg,tare g
1,1,2023-03-04 17:00,80,$5,1,100
2,1,2023-11-20 09:30,25,€7,2,2500
3,2,2024-01-15 12:00,1200,$3,1,100
4,3,2024-02-02 23:10,100,€2.50,3,500
5,2,2024-03-30 01:00,65,$1,1,100
""",
    "refunds": """\
refund_id,customer_id,amount,currency,parcels
1,1,2,USD,1
2,1,3,EUR,1
3,4,4,EUR,2
""",
    "calls": """\
call_id,customer_id,topic,lines
1,1,delay,3
2,,delay,4
3,2,price,5
""",
}


def amount(text, column, skip=0):
    question = Question(f"over {text}")
    literals = Literals(Readers(None, QUANTITIES, PERIODS), question, [], TODAY)
    return literals.amount((1 + skip, len(question.words) - 1), column).value


@pytest.mark.parametrize(
    ("column", "amounts"),
    [
        (PLAIN, {".5": 0.5, "½": 0.5, "1 200": 1200, "two dozen": 24, "5 lakh": 5e5, "-3": -3}),
        (PLAIN, {"half a million": 5e5, "two hundred and five": 205, "one and a half": 1.5}),
        (DOLLARS, {"$.99": 0.99, "50 cents": 0.5, "99¢": 0.99, "$2B": 2e9, "$-5": -5}),
        (Column("price", "money", "CAD"), {"$20": 20, "20 dollars": 20}),
        (MILLIONS, {"five": 5, "five hundred": 500, "2 billion": 2000, "two thousand": 0.002}),
        (MINUTES, {"an hour": 60, "half an hour": 30, "an hour and a half": 90, "1h30": 90}),
        (MINUTES, {"1h 30m": 90, "90m": 90, "30s": 0.5, "2 hours and 15 minutes": 135}),
        (DAYS, {"a week": 7, "3 months": 90, "1 year": 365}),
        (KILOS, {"half a kilo": 0.5, "2 tonnes": 2000, "1 kg 200 g": 1.2}),
        (METRES, {"6 ft 2 in": 1.8796, "6'2": 1.8796, "10 yards": 9.144, "5m": 5}),
    ],
)
def test_amounts(column, amounts):
    assert {text: amount(text, column) for text in amounts} == amounts


def test_a_sign_before_the_pointer_counts():
    assert (amount(".5", PLAIN, skip=1), amount("-$5", DOLLARS, skip=2)) == (0.5, -5)


@pytest.mark.parametrize(
    ("text", "column"),
    [("1,5", PLAIN), ("20 pounds", DOLLARS), ("CHF 20", DOLLARS), ("2 tons", KILOS)],
)
def test_an_amount_that_does_not_fit_is_refused(text, column):
    with pytest.raises(Refusal, match=text):
        amount(text, column)


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("2021-2023", "2021-01-01", "2023-12-31"),
        ("nov to feb 2023", "2022-11-01", "2023-02-28"),
        ("q1 23", "2023-01-01", "2023-03-31"),
        ("march '23", "2023-03-01", "2023-03-31"),
        ("h1 2023", "2023-01-01", "2023-06-30"),
        ("the last 3 months of 2023", "2023-10-01", "2023-12-31"),
        ("last quarter of last year", "2023-10-01", "2023-12-31"),
        ("last 1000 days", "2021-09-20", "2024-06-15"),
        ("last 7 days", "2024-06-09", "2024-06-15"),
        ("past week", "2024-06-09", "2024-06-15"),
        ("next 7 days", "2024-06-15", "2024-06-21"),
        ("past 12 months", "2023-06-16", "2024-06-15"),
        ("this monday", "2024-06-10", "2024-06-10"),
        ("2023 to date", "2023-01-01", "2024-06-15"),
    ],
)
def test_periods(text, first, last):
    assert PERIODS(text, TODAY) == Span(first, last)


@pytest.mark.parametrize(
    "text",
    [
        *("last week of 2023", "summer 2023", "the day before yesterday", "mondays in march"),
        *("same month last year", "second half of march", "march 1-15", "feb 30", "q1 and q3"),
        *("last few days", "last year to date"),
    ],
)
def test_part_of_a_period_is_not_taken_for_the_whole(text):
    assert PERIODS(text, TODAY) is None


@pytest.fixture(scope="module")
def nlp(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    for name, text in TABLES.items():
        (folder / f"{name}.csv").write_text(text, "utf-8")
    return train(folder)


def result(nlp, notation):
    component = nlp.get_pipe("relsurf_answer")
    planner = component.answerer.planner
    question = Question(" , ".join(["q", *re.findall('"(.*?)"', notation)]))
    actions = Notation(planner.catalog).read(notation, question)
    plan, _ = planner.assemble(
        actions, question, planner.profile.cells.matches(question.words), TODAY
    )
    assert component.restate(plan)
    return component.run(plan)


@pytest.mark.parametrize(
    ("notation", "cells"),
    [
        ('select name group name having count orders = "0"', ["Di Voss"]),
        ('select name group name having count orders < "2"', ["Cy Dunn", "Di Voss"]),
        (
            'select name where placed = "2024" group name having count orders < "1"',
            ["Ann Lee", "Di Voss"],
        ),
        (
            'select name count orders count refunds group name having name = "di voss"',
            ["Di Voss", 0, 1],
        ),
        (
            "select name count orders group name",
            ["Ann Lee", 2, "Bo Chen", 2, "Cy Dunn", 1],
        ),
        ("select count calls town group town", [1, "Leeds", 1, "York", 1, None]),
        ("select name group orders.customer_id order asc count orders limit one", ["Di Voss"]),
        (
            'select town where topic = "price" group town order asc count calls limit one',
            ["Hull", "Leeds"],
        ),
        ("select avg ( select count calls group calls.customer_id )", [0.5]),
        (
            "select orders.customer_id group orders.customer_id order asc count orders limit one",
            [4],
        ),
        ("select call_id name", [1, "Ann Lee", 2, None, 3, "Bo Chen"]),
        ('select name lines where topic = "delay"', ["Ann Lee", 3, None, 4]),
        ('select name where topic = "delay"', ["Ann Lee"]),
        ('select call_id name where town != "york"', [1, "Ann Lee", 2, None]),
        ("select town sum lines group town", ["Leeds", 3, "York", 5, None, 4]),
        ("select town group town order asc sum lines limit one", ["Leeds"]),
        ('select order_id where fee > "2" and town = "york"', [3]),
        ('select order_id where fee = "5"', [1]),
        ('select refund_id where amount > "0"', [1, 2, 3]),
        ("select count customers count orders", [4, 5]),
        ('select name where vip true or total > "1000"', ["Ann Lee", "Bo Chen", "Di Voss"]),
        ("select name where order_id blank", ["Di Voss"]),
        ("select name where total blank", []),
        ('select percent count customers if total > "90" end', [50]),
        ('whether select count orders where total > "5000"', ["no"]),
        ('select name where town = "leeds or york"', ["Ann Lee", "Bo Chen"]),
        ('select name where town = "new york"', []),
        ('select name where town contains "%"', []),
        ("select order_id where weight_kg < tare_g", [2]),
        ('select + weight_kg "500 g" where order_id = "1"', [1.5]),
        ('select * total "10%" + total "10%" where order_id = "1"', [8, 88]),
        ('select order_id where total between "1" "2 thousand"', [3]),
        ('select order_id where total between "90" "70"', [1]),
        ('select order_id where placed between "november" "january 2024"', [2, 3]),
        ('select order_id where hour placed > "6pm"', [4]),
        ('select sum fee where town = "york"', [4]),
        ('select sum fee where town = "hull"', [2.5]),
        ('select sum amount where currency = "eur"', [7]),
        ("select currency sum amount group currency", ["EUR", 7, "USD", 2]),
        ("select sum parcels", [4]),
    ],
)
def test_plans(nlp, notation, cells):
    found = result(nlp, notation)
    assert ([cell for row in found.rows for cell in row], found.flaw) == (cells, "")


@pytest.mark.parametrize(
    "notation",
    [
        "select sum fee",
        "select town avg fee group town",
        "select order_id order desc fee limit one",
        'select order_id where fee > "2"',
        'select count orders where fee between "1" "4"',
        'select refund_id where amount < "4"',
        "select sum amount",
        "select name sum * amount parcels group name",
        "select avg ( select sum amount group name )",
    ],
)
def test_currencies_are_not_mixed(nlp, notation):
    assert "mixes currencies (EUR, USD)" in result(nlp, notation).flaw


def test_a_total_of_mixed_currencies_is_declined_with_the_cause(nlp):
    found = nlp("total fee")._
    assert (found.relsurf_status, found.relsurf_query) == ("unsupported", None)
    assert found.relsurf_reason.startswith("'fee' mixes currencies (EUR, USD).")


def test_only_those_in_a_role_are_counted_for_it(tmp_path):
    with closing(sqlite3.connect(tmp_path / "shelf.sqlite")) as database:
        database.executescript(
            """
            CREATE TABLE people (id INTEGER PRIMARY KEY, name TEXT);
            CREATE TABLE books (title TEXT, translator INTEGER REFERENCES people (id));
            INSERT INTO people VALUES (1, 'Ann Lee'), (2, 'Bo Chen'), (3, 'Cy Dunn');
            INSERT INTO books VALUES ('Salt Roads', 1), ('Low Water', 1), ('Glass Bees', 2);
            """
        )
    found = result(train([tmp_path / "shelf.sqlite"]), "select name count books group name")
    assert found.rows == [["Ann Lee", 2], ["Bo Chen", 1]]
