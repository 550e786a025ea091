"""Converted SQL gives the rows that SQLite gives."""

import sqlite3
from contextlib import closing

import pytest

from pretraining.sql_conversion import ConversionError, convert
from spacy_relsurf.graph.read import read_dataset
from spacy_relsurf.query import algebra as a
from spacy_relsurf.query.engine import Engine

CHOIRS = """
    CREATE TABLE Choir (Id int PRIMARY KEY, Name text, Budget int);
    CREATE TABLE Singer (Name text, Age int, Choir_Id int REFERENCES Choir);
    INSERT INTO Choir VALUES (1, 'Larks', 100), (2, 'Owls', 50), (3, 'Wrens', 70);
    INSERT INTO Singer VALUES ('Ann', 31, 1), ('Bo', 25, 1), ('Cy', 44, 2), ('Di', NULL, NULL);
"""


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    with closing(sqlite3.connect(path := tmp_path_factory.mktemp("sql") / "choirs.db")) as database:
        database.executescript(CHOIRS)
    return path


@pytest.fixture(scope="module")
def engine(path):
    return Engine(read_dataset([path]))


@pytest.mark.parametrize(
    "sql",
    [
        'SELECT * FROM singer WHERE name = "Ann" OR age BETWEEN "40" AND 50',
        "SELECT name FROM singer WHERE name NOT LIKE '%n' AND age IS NOT NULL ORDER BY age DESC",
        "SELECT sum(budget) FROM choir AS T1 JOIN singer AS T2 ON t1.id = t2.choir_id",
        "SELECT c.name, count(age) AS n FROM choir c LEFT JOIN singer ON id = choir_id "
        "GROUP BY id HAVING n != 1 ORDER BY n",
        "SELECT name FROM choir WHERE id NOT IN (SELECT choir_id FROM singer WHERE age > 30)",
        "SELECT name FROM singer WHERE age > (SELECT avg(age) - 5 FROM singer)",
        "SELECT id FROM choir EXCEPT SELECT choir_id FROM singer ORDER BY id LIMIT 1",
        "SELECT choir_id, count(*) FROM singer WHERE age > 0 GROUP BY 1 ORDER BY 2",
        "SELECT count(*) FROM (SELECT DISTINCT choir_id FROM singer)",
    ],
)
def test_converted_sql_gives_the_same_rows(engine, path, sql):
    with closing(sqlite3.connect(path)) as database:
        expected = list(map(list, database.execute(sql)))
    assert expected and engine.run(convert(sql, engine.dataset)).rows == expected


def test_masked_values_and_spaced_operators(engine):
    plan = convert("select name from singer where age > = value limit value", engine.dataset)
    assert plan.where == a.Compare(a.Field("Singer", "Age"), ">=", a.Value("value"))
    assert (plan.limit, plan.ties) == (1, False)


@pytest.mark.parametrize(
    "sql", ["SELECT FROM", "SELECT colour FROM singer", "SELECT upper(name) FROM singer"]
)
def test_what_cannot_be_said_is_refused(engine, sql):
    with pytest.raises(ConversionError):
        convert(sql, engine.dataset)
