"""The planner's training data: the written questions, and gold SQL spelt as actions."""

from datetime import date

import pytest

from pretraining.alignment import Alignment
from pretraining.domains import FOLDER, mistakes, read_domains
from pretraining.examples import ExampleMaker
from pretraining.sql_conversion import convert
from pretraining.targets import Speller
from spacy_relsurf.graph.read import dataset_from_rows
from spacy_relsurf.lang.encoder import Encoder
from spacy_relsurf.planning.catalog import Catalog
from spacy_relsurf.planning.learned import Planner
from spacy_relsurf.planning.words import Question
from spacy_relsurf.query.engine import Engine

TABLES = {
    "ports": (["port_id", "name"], [["1", "Aden"], ["2", "Bari"], ["3", "Cork"]]),
    "ships": (
        ["ship_id", "name", "port_id", "tons"],
        [["1", "Ibis", "1", "900"], ["2", "Jay", "1", "400"], ["3", "Kite", "2", "650"]],
    ),
}


def test_every_written_plan_fits_its_database():
    domains = [domain for path in FOLDER.glob("*.txt") for domain in read_domains(path)]
    assert len(domains) > 500
    assert [line for d in domains for line in mistakes(d, d.dialogues)] == []


@pytest.mark.parametrize(
    ("text", "sql", "rows"),
    [
        (
            "tons of the ships in aden",
            "SELECT sum(s.tons) FROM ships s JOIN ports p ON s.port_id = p.port_id "
            "WHERE p.name = 'Aden'",
            [[1300]],
        ),
        (
            "the two largest",
            "SELECT name FROM ships ORDER BY tons DESC LIMIT 2",
            [["Ibis"], ["Kite"]],
        ),
        (
            "ports with no ship",
            "SELECT name FROM ports WHERE port_id NOT IN (SELECT port_id FROM ships)",
            [["Cork"]],
        ),
        (
            "ports with over one ship",
            "SELECT p.name FROM ports p JOIN ships s ON s.port_id = p.port_id "
            "GROUP BY s.port_id HAVING count(*) > 1",
            [["Aden"]],
        ),
    ],
)
def test_sql_spelt_as_actions_is_assembled_into_the_same_rows(text, sql, rows):
    dataset, encoder, question = dataset_from_rows(TABLES), Encoder.fetch(), Question(text)
    maker = ExampleMaker(Catalog(dataset), encoder)
    features = maker.features(question)
    align = Alignment(question, features, encoder)
    actions = Speller(maker.catalog, align, align.limit).query(convert(sql, dataset))
    planner = Planner(maker.profile, encoder, "en")
    plan, _ = planner.assemble(actions, question, features.matches, date.today())
    assert Engine(dataset).run(plan).rows == rows
