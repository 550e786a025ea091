"""Every cell keeps its meaning, and every row is a record."""

import csv
import io
import random
from datetime import datetime

import pytest
from graph_helpers import column_of, objects, read, records, rows_of, write

from spacy_relsurf.errors import RelsurfError
from spacy_relsurf.graph.read import dataset_from_rows, read_data, read_dataset
from spacy_relsurf.graph.records import ROW, Dataset, Link
from spacy_relsurf.graph.summary import describe_dataset
from spacy_relsurf.graph.views.as_records import dataset_of_graph
from spacy_relsurf.storage import state_from_bytes, state_to_bytes


def typed(header, *cells):
    rows = [(chr(65 + i), cell) for i, cell in enumerate(cells)]
    return dataset_from_rows({"items": (("name", header), rows)})


def at(text):
    return (datetime.fromisoformat(text) - datetime(1970, 1, 1)).total_seconds()


@pytest.mark.parametrize(
    ("header", "cells", "kind", "unit", "values"),
    [
        ("weight", [".5", "2", "-.25"], "number", "", [0.5, 2, -0.25]),
        ("balance", ["$12.00", "$(1.00)", "($2)", "-$3"], "money", "USD", [12, -1, -2, -3]),
        ("price", ["1.200 €", "85 €"], "money", "EUR", [1200, 85]),
        ("price", ["1.200,50 €", "2.000 €"], "money", "EUR", [1200.5, 2000]),
        ("price", ["$4", "Free", "n/a"], "money", "USD", [4, 0, None]),
        ("price", ["$4", "$5", "€6"], "money", "USD", [4, 5, "€6"]),
        ("Sales ($ millions)", ["2,500", "$1.2 billion"], "money", "USD", [2500, 1200]),
        ("size", ["1/2", "1 1/4", "2½", "3", "3/5"], "number", "", [0.5, 1.25, 2.5, 3, 0.6]),
        ("stars", ["4/5", "3.5/5"], "number", "out of 5", [4, 3.5]),
        ("share", ["12%", "7.5 %", "0.15"], "number", "%", [12, 7.5, 15]),
        ("dose", ["4e-05", "0.000000007"], "number", "", [4e-5, 7e-9]),
        ("seats", ["120", "010", "4", "45"], "number", "", [120, 10, 4, 45]),
        ("mass (kg)", ["2", "500 g"], "number", "kg", [2, 0.5]),
        ("year", ["1925.0", "1999.0", "-720.0"], "year", "", [1925, 1999, -720]),
        ("time", ["26:15:00", "1h 30m", "45 min"], "duration", "", [1575, 90, 45]),
        ("active", ["1", "0"], "flag", "", [1, 0]),
        ("vegan", ["Yes", "no", ""], "flag", "", [1, 0, None]),
        ("children count", ["1", "0"], "number", "", [1, 0]),
        ("id", ["2019", "2020"], "number", "", [2019, 2020]),
        ("sent", ["2024-03-03 14:30:05"], "date", "", [at("2024-03-03 14:30:05")]),
        ("sent", ["3/25/98 12:10 AM"], "date", "", [at("1998-03-25 00:10")]),
        ("date", ["44137.75"], "date", "", [at("2020-11-02 18:00")]),
        ("hex", ["#FF0000", "#000000", "#N/A"], "text", "", ["#FF0000", "#000000", None]),
        ("code", ["NA", "IN", "OR", "Nan", "NaN"], "text", "", ["NA", "IN", "OR", "Nan", None]),
        ("zip", ["02134", "90210", "7302"], "text", "", ["02134", "90210", "07302"]),
        ("drive", ["4x4", "4x2"], "text", "", ["4x4", "4x2"]),
        ("batch", ["1_000", "2_000"], "text", "", ["1_000", "2_000"]),
        ("floor", ["40 m2", "55 m2"], "number", "m2", [40, 55]),
        ("sex", ["F", "F"], "text", "", ["F", "F"]),
        ("opens at", ["09:00:00", "10:30:00"], "text", "", ["09:00:00", "10:30:00"]),
        ("account", ["1234567890123456789"], "text", "", ["1234567890123456789"]),
    ],
)
def test_a_column_has_a_kind_a_unit_and_values(header, cells, kind, unit, values):
    dataset = typed(header, *cells)
    column = dataset.table("items").column(header)
    assert (column.kind, column.unit) == (kind, unit)
    assert column_of(dataset, "items", header) == values


def test_a_cell_with_no_value_is_counted_and_reported_with_its_row(tmp_path):
    dataset = records(tmp_path, "name,price\nMug,$4\n\nJug,$5\nPan,€6\nPot,€6\nCup,$1\n")
    assert dataset.table("items").column("price").unread == 2
    assert (
        "column price: '€6' in row 5 and 1 more can't be read as money in USD" in dataset.notes[0]
    )


def test_an_amount_from_a_question_is_put_in_the_columns_terms():
    def column(header, *cells):
        return typed(header, *cells).table("items").column(header)

    revenue = column("Revenue ($m)", "2500", "40")
    assert (revenue.convert(2e9, "USD", scaled=True), revenue.convert(900)) == (2000, 900)
    assert revenue.convert(5, "EUR") is None
    assert column("rate", "0.15", "0.04").convert(10, "percent") == 0.1
    assert column("rate", "15%", "4%").convert(10, "%") == 10
    assert column("length", "1:30:00").convert(2, "hours") == 120
    assert column("weight_g", "250").convert(2, "kilos") == 2000


def test_prices_that_may_be_thousands_are_refused():
    with pytest.raises(RelsurfError, match=r"'1.\d{3} €' can be read in two ways.*--decimal-mark"):
        typed("price", "1.659 €", "1.200 €")


def test_one_telling_cell_among_thousands_settles_the_date_order():
    days = [f"{1 + i % 12:02}/{1 + i // 12 % 12:02}/{1900 + i // 144}" for i in range(5000)]
    dataset = dataset_from_rows({"t": (["date"], [[day] for day in [*days, "13/01/2000"]])})
    assert column_of(dataset, "t", "date")[1] == at("1900-01-02")


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("contacts", ["Smith, John", "Doyle, Anna"]),
        ("companies", ["Acme, Inc.", "Borel, LLC", "Crane"]),
        ("address", ["4 Elm Road, Leeds", "9 Oak Lane, York"]),
    ],
)
def test_a_comma_inside_a_name_makes_no_list(header, cells):
    assert [table.name for table in typed(header, *cells).tables] == ["items"]


def test_a_list_stays_whole_and_is_also_a_table():
    dataset = typed("tags", "red|blue", "", "blue")
    assert column_of(dataset, "items", "tags") == ["red|blue", None, "blue"]
    assert rows_of(dataset, "items_tags") == [(0, "red"), (0, "blue"), (2, "blue")]
    assert dataset.table("items_tags").owner == "items"
    assert dataset.links == (Link("items_tags", ("items_row",), "items", (ROW,)),)


@pytest.mark.parametrize(
    ("header", "rows", "key", "label"),
    [
        ("id,title,year", ["1,Up,2009", "2,Up,2020"], ("id",), ("title",)),
        ("id,name", ["1,Mara", "1,Mara", "2,Teo"], (), ("name",)),
        ("First Name,Last Name,Title", ["A,B,chief"], (), ("First Name", "Last Name")),
        ("Row ID,Customer Name,sales", ["1,Ann,5", "2,Ann,6", "3,Bo,7", "4,Bo,1"], ("Row ID",), ()),
        ("date,category,amount", ["2024-01-05,Fuel,5", "2024-01-05,Fuel,5"], (), ()),
    ],
)
def test_keys_and_labels(header, rows, key, label):
    dataset = dataset_from_rows({"data": (header.split(","), [row.split(",") for row in rows])})
    assert (dataset.tables[0].key, dataset.tables[0].label) == (key, label)


@pytest.mark.parametrize("seed", range(12))
def test_every_row_is_a_record_with_a_node_of_its_own(tmp_path, seed):
    choose = random.Random(seed).choice
    pools = (
        ["", "1", "2", "3"],
        ["", "Mug", "Jug", "NA"],
        ["", "red", "a|b"],
        ["", "2", ".5", "-7"],
    )
    rows = [["9", "Pan", "red", "1"], *([choose(pool) for pool in pools] for _ in range(seed + 1))]
    stream = io.StringIO()
    csv.writer(stream).writerows([["id", "name", "tag", "amount"], *rows])
    graph, dataset = read_data(write(tmp_path, "sales.csv", stream.getvalue()))
    rows = [row for row in rows if any(row)]
    amounts = [float(row[3]) if row[3] else None for row in rows]
    assert column_of(dataset, "sales", "amount") == amounts
    nodes = dataset.nodes["sales"].tolist()
    assert len(set(nodes) - {-1}) == len(rows)
    relation = dataset.table("sales").column("amount").relation
    number = [r.label for r in graph.schema.relations].index(relation)
    facts = {s: graph.values[o] for s, r, o in graph.triples.tolist() if r == number}
    assert [facts.get(node) for node in nodes] == amounts


SHOP = {
    "customers.csv": "customer_id,name,manager_id\n1,Alder,2\n2,Birch,\n3,Cedar,2\n",
    "payments.csv": "customer_id,amount,till_id,customers\n1,100,1,1\n1,100,2,2\n2,40,3,2\n",
}


def test_links_are_found_by_names_and_values_but_not_by_chance(tmp_path):
    for name, content in SHOP.items():
        write(tmp_path, name, content)
    assert describe_dataset(read_dataset(tmp_path)) == [
        "customers: 3 rows, identified by customer_id, named by name",
        "  customer_id (number), name (text), manager_id (number)",
        "  manager_id -> customers (customer_id)",
        "payments: 3 rows",
        "  customer_id (number), amount (number), till_id (number), customers (number)",
        "  customer_id -> customers (customer_id)",
    ]


def test_a_schema_corrects_the_records_too(tmp_path):
    schema = "relation,subject_type,object_type,value_kind\nroom,item,room,number\nn,item,n,name\n"
    path = write(tmp_path, "items.csv", "name,room,n\nA,007,1995\nB,112,2001\n")
    dataset = read_data(path, write(tmp_path, "schema.csv", schema))[1]
    assert rows_of(dataset, "items") == [("A", 7, "1995"), ("B", 112, "2001")]


def test_a_large_table_keeps_every_row_and_a_sample_in_the_graph(tmp_path, monkeypatch):
    monkeypatch.setattr("spacy_relsurf.graph.views.held_rows.MAX_FACTS", 100)
    monkeypatch.setattr("spacy_relsurf.graph.views.held_rows._SAMPLED_FACTS", 20)
    rows = "".join(f"{'Oslo' if i != 77 else 'Riga'},{i}\n" for i in range(200))
    graph, dataset = read_data(write(tmp_path, "sales.csv", "town,amount\n" + rows))
    assert sum(column_of(dataset, "sales", "amount")) == sum(range(200))
    assert objects(graph, "town") == {"Oslo", "Riga"}
    assert 20 <= (dataset.nodes["sales"] >= 0).sum() < 30


def test_a_graph_is_tables_too(tmp_path):
    triples = (
        "subject,relation,object\nUp,film_year,2009\nOak,film_year,1995\nUp,film_opened,2009\n"
        "Oak,film_opened,1995-05-02\nUp,film_cast,Ana Ruiz\nUp,film_cast,Tom Hale\n"
        "Oak,film_cast,Tom Hale\nUp,film_silent,no\nOak,film_silent,yes\n"
    )
    graph = read(tmp_path, triples, "graph.csv")
    dataset = Dataset.from_state(
        state_from_bytes(state_to_bytes(dataset_of_graph(graph).to_state()))
    )
    film = dataset.table("film")
    assert [(c.name, c.kind, c.precision) for c in film.columns] == [
        ("name", "text", ""),
        ("film_opened", "date", "mixed"),
        ("film_silent", "flag", ""),
        ("film_year", "year", ""),
    ]
    assert rows_of(dataset, "film") == [
        ("Up", at("2009-01-01"), 0, 2009),
        ("Oak", at("1995-05-02"), 1, 1995),
    ]
    assert dataset.cells["film"]["film_opened"].row_texts() == ["2009", "1995-05-02"]
    assert rows_of(dataset, "film_film_cast") == [(0, "Tom Hale"), (0, "Ana Ruiz"), (1, "Tom Hale")]
    assert Link("film_film_cast", ("film_cast",), "person", ("name",)) in dataset.links
    assert [graph.names[node] for node in dataset.nodes["film"]] == ["Up", "Oak"]
