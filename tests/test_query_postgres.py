"""Questions answered by a live server."""

from urllib.parse import urlsplit

import psycopg
import pytest
import spacy

from spacy_relsurf.errors import RelsurfError
from spacy_relsurf.query.algebra import Aggregate, Compare, Field, Select, Source, Value
from spacy_relsurf.query.errors import TooCostlyError
from spacy_relsurf.training import train

SHOP = """
    CREATE TABLE authors (id int PRIMARY KEY, name varchar(40));
    CREATE TABLE books (
        id int PRIMARY KEY, title text, author_id int REFERENCES authors, price real,
        published date, length interval, in_stock boolean
    );
    INSERT INTO authors VALUES (1, 'Ada Quill'), (2, 'Carl Lund');
    INSERT INTO books VALUES
        (1, 'Salt Roads', 1, 12.1, '1984-03-02', '95 minutes', true),
        (2, 'Night Ferry', 2, 8.2, '1989-11-20', '2 hours', false),
        (3, 'Glass Bees', 1, NULL, NULL, NULL, NULL);
    CREATE TABLE notes (note text);
    INSERT INTO notes VALUES ('second'), (''), ('first');
    CREATE VIEW slow AS SELECT 1 AS n;
    CREATE VIEW writing AS SELECT 1::bigint AS n;
"""


@pytest.fixture(scope="module")
def url(postgres_url):
    with psycopg.connect(postgres_url, autocommit=True) as server:
        server.execute("CREATE DATABASE live_answers")
    url = postgres_url.removesuffix("postgres") + "live_answers"
    change(url, SHOP)
    return url


@pytest.fixture(scope="module")
def folder(url, tmp_path_factory):
    train(url, folder := tmp_path_factory.mktemp("live") / "model")
    return folder


@pytest.fixture
def nlp(folder, url, monkeypatch):
    monkeypatch.setenv("PGPASSWORD", urlsplit(url).password)
    return spacy.load(folder)


def change(url, sql):
    with psycopg.connect(url) as database:
        database.execute(sql)


def run(nlp, table, *columns, **options):
    plan = Select((Source(table),), tuple(Field(table, column) for column in columns))
    return nlp.get_pipe("relsurf_answer").backend.run(plan, **options).rows


def test_answers_come_from_the_rows_as_they_are_now(nlp, url):
    assert nlp("books by ada quill")._.relsurf_answers == ["Salt Roads", "Glass Bees"]
    change(url, "INSERT INTO books (id, title, author_id) VALUES (4, 'Low Water', 1)")
    assert nlp("how many books by ada quill")._.relsurf_table["rows"] == [[3]]


def test_the_servers_types_are_read_as_the_engines(nlp):
    rows = run(nlp, "books", "price", "published", "length", "in_stock")
    assert rows[1:3] == [[8.2, "1989-11-20", 120, "false"], [None] * 4]
    assert run(nlp, "notes", "_row", "note") == [[0, "second"], [1, None], [2, "first"]]
    assert run(nlp, "authors", "_row") == [[0], [1]]
    price = Field("books", "price")
    plan = Select((Source("books"),), (Aggregate("sum", price),), Compare(price, "<=", Value(12.1)))
    assert nlp.get_pipe("relsurf_answer").backend.run(plan).rows == [[20.3]]


def test_a_slow_query_is_stopped(nlp, url):
    change(url, "CREATE OR REPLACE VIEW slow AS SELECT 1 AS n FROM pg_sleep(60)")
    with pytest.raises(TooCostlyError, match="time limit"):
        run(nlp, "slow", "n", timeout=0.05)


def test_a_query_cannot_write(nlp, url):
    change(url, "CREATE SEQUENCE s; CREATE OR REPLACE VIEW writing AS SELECT nextval('s') AS n")
    with pytest.raises(RelsurfError, match="read-only"):
        run(nlp, "writing", "n")


def test_the_password_is_not_saved_and_a_wrong_one_is_not_printed(folder, url, monkeypatch):
    password = urlsplit(url).password.encode()
    assert not any(password in path.read_bytes() for path in folder.rglob("*") if path.is_file())
    monkeypatch.setenv("PGPASSWORD", "wrong-secret")
    with pytest.raises(RelsurfError, match="PGPASSWORD") as failure:
        spacy.load(folder)("books by ada quill")
    assert "wrong-secret" not in str(failure.value)
