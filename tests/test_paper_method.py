import json
import random

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from mining_helpers import FACTS, SCHEMA, make_graph, make_snippets

from benchmarks import paper
from spacy_relsurf.detect.data import TrainingData
from spacy_relsurf.detect.gazetteer import Gazetteer
from spacy_relsurf.detect.paper.bootstrap import bootstrap, ngrams
from spacy_relsurf.detect.paper.enrichment import (
    PaperStrategy,
    highest_weighted,
    unweighted,
    utterance_weights,
    weighted,
)
from spacy_relsurf.detect.protocols import Evidence, Mention
from spacy_relsurf.detect.sources import ContextCues, SurfaceForms
from spacy_relsurf.errors import RelsurfError

nlp = spacy.blank("en")

TABLE_2 = [
    {"actor": 0.7, "produced_by": 0.3, "location": 0},
    {"actor": 0.4, "produced_by": 0, "location": 0.6},
    {"actor": 0, "produced_by": 0, "location": 0},
]


def test_table_2():
    assert unweighted(TABLE_2) == {"actor": 1, "produced_by": 1, "location": 1}
    assert weighted(TABLE_2) == {"actor": 0.7, "produced_by": 0.3, "location": 0.6}
    assert highest_weighted(TABLE_2) == {"actor": 0.7, "location": 0.6}


def test_equation_10_takes_the_most_over_words():
    assert utterance_weights([{"a": 0.2}, {"a": 0.5, "b": 0.1}, {}]) == {"a": 0.5, "b": 0.1}


@given(st.lists(st.dictionaries(st.sampled_from(["a", "b", "c.name"]), st.floats(0, 1))))
def test_the_methods_are_nested_and_ignore_order(distributions):
    highest, middle, most = (f(distributions) for f in (highest_weighted, weighted, unweighted))
    assert all(weight <= middle[label] <= most[label] for label, weight in highest.items())
    backwards = [dict(reversed(each.items())) for each in reversed(distributions)]
    assert highest_weighted(backwards) == highest


def test_the_longest_name_wins_and_keeps_its_role():
    weights = {"book.written_by": 0.75, "author.name": 0.75, "book.name": 0.25}
    evidence = [Evidence(1, 2, {"publisher.name": 1.0}, "Brenn"), Evidence(0, 2, weights, "Oda")]
    detection = PaperStrategy("highest").combine(evidence)
    assert detection.weights == {"book.written_by": 0.75, "author.name": 0.75}
    assert detection.mentions == [Mention(0, 2, "author", "Oda")]


def test_an_unknown_method_lists_the_choices():
    with pytest.raises(RelsurfError, match="unweighted, weighted, highest"):
        PaperStrategy("best")


def test_mined_words_add_the_relation_that_a_name_leaves_open(tmp_path):
    data = TrainingData(make_graph(tmp_path), snippets=make_snippets(40))
    sources = {"names": Gazetteer(), "cues": ContextCues()}
    for source in sources.values():
        source.initialize(data)
    [detection] = PaperStrategy()([nlp("who Printed salt and ash")], sources)
    assert detection.weights == {"book.name": 1.0, "book.published_by": 1.0}

    facts = [fact for fact in FACTS if fact[1] == "written_by"]
    sources["cues"].update(TrainingData(make_graph(tmp_path, facts, SCHEMA[1:])))
    assert sources["cues"](nlp("printed written")) == [Evidence(1, 2, {"book.written_by": 1.0})]


@pytest.mark.parametrize("kind", [SurfaceForms, ContextCues])
def test_without_snippets_there_is_no_evidence(kind, tmp_path):
    source = kind()
    source.initialize(TrainingData(make_graph(tmp_path)))
    assert source(nlp("who printed it")) == []


def test_ngrams_run_from_one_word_to_three():
    assert ngrams(["a", "b", "a", "b"]) == ["a", "b", "a b", "b a", "a b a", "b a b"]


@pytest.fixture(scope="module")
def log():
    """A fifth of the questions have no evidence, as when the graph lacks their name."""
    chance, questions, weights = random.Random(0), [], []
    for number in range(300):
        verb, label = chance.choice([("wrote", "author"), ("printed", "publisher")])
        questions.append(["who", verb, f"title{number}"])
        weights.append({label: 0.9, "faint": 0.05} if chance.random() < 0.8 else {})
    return questions, weights


def test_bootstrapping_labels_what_the_evidence_missed(log):
    model = bootstrap(*log, delta=0.5, rounds=10, iterations=5)
    assert model.labels == ["author", "publisher"]
    found = model.predict([["who", "wrote", "this"], ["who", "printed", "that"]]) >= 0.5
    assert found.tolist() == [[True, False], [False, True]]
    assert model.curve[0] == pytest.approx(0.8, abs=0.05)
    assert model.curve[1:] == [1.0]


def test_the_linear_model_gives_probabilities(log):
    model = bootstrap(*log, delta=0.5, rounds=10, iterations=1)
    assert model.predict([["who", "wrote", "this"]])[0, 0] == pytest.approx(0.8, abs=0.07)


def test_a_rare_label_keeps_finite_and_repeatable_coefficients(log):
    questions, weights = [*log[0], ["odd"]], [*log[1], {"rare": 1.0}]
    first, second = (bootstrap(questions, weights) for _ in range(2))
    assert np.isfinite(first.coefficients).all()
    assert np.array_equal(first.coefficients, second.coefficients)
    assert (first.predict([["odd"], ["even"]])[:, -1] > 0.5).tolist() == [True, False]


@pytest.mark.parametrize(
    ("questions", "weights", "labels"),
    [
        ([], [], []),
        ([["a"]], [{}], []),
        ([[], []], [{"x": 1.0}, {}], ["x"]),
        ([["a"], ["b"]], [{"x": 1.0}] * 2, ["x"]),
    ],
)
def test_degenerate_logs_train(questions, weights, labels):
    model = bootstrap(questions, weights)
    assert model.labels == labels
    assert model.predict([["a"]]).shape == (1, len(labels))


def test_the_benchmark_fills_all_36_cells(tmp_path, capsys):
    make_graph(tmp_path)
    asked = {"who printed salt and ash": "published_by", "books written by oda brenn": "written_by"}
    files = {
        "snippets.jsonl": [json.dumps(snippet._asdict()) for snippet in make_snippets(40)],
        "questions.txt": list(asked) * 3,
        "test.jsonl": [json.dumps({"text": text, "relations": [r]}) for text, r in asked.items()],
    }
    for name, lines in files.items():
        (tmp_path / name).write_text("\n".join(lines))
    paper.main([str(tmp_path), "--figure", str(tmp_path / "curves.png")])
    table = [line.split(" | ")[1:] for line in capsys.readouterr().out.splitlines()[4:10]]
    cells = [[float(cell.strip(" |")) for cell in row] for row in table]
    assert cells[0] == [66.7] * 6  # names alone miss the first question's relation
    assert cells[5] == [100.0] * 6
    assert all(len(row) == 6 for row in cells)
    assert (tmp_path / "curves.png").stat().st_size
