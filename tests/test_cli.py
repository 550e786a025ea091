import gzip
import io
import json
from itertools import islice

import psutil
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from spacy_relsurf.pipelines import streaming as annotate
from spacy_relsurf.pipelines.streaming import Annotator, annotate_stream

QUESTION = "who produced avatar"
AVATAR = ["movie.name", "movie.produced_by"]


def parsed(text):
    return [json.loads(line) for line in text.split("\n")[:-1]]


def test_train_update_parse(relsurf, run_python, films_csv, tmp_path):
    model = tmp_path / "model"
    result = run_python("-m", "spacy_relsurf", "train", films_csv, "--output", model)
    assert "director" in result.stderr and not result.stdout
    films_csv.write_text(films_csv.read_text() + "Glass Harbour,2021,Oda Brisk,,,drama\n")
    assert relsurf("update", model, films_csv).exit_code == 0
    (row,) = parsed(relsurf("parse", model, input="films by Oda Brisk").stdout)
    assert row["entities"] == [
        {"start": 9, "end": 18, "text": "Oda Brisk", "role": "director", "id": "Oda Brisk"}
    ]
    assert relsurf("train", films_csv, "-o", model, "--schema", model / "schema.tsv").exit_code == 0


def test_parse_answers_each_line_in_order(relsurf, trained_folder):
    texts = ["", QUESTION, "?", " ", "{laughs} zoë", "1984"]
    rows = parsed(relsurf("parse", trained_folder(), input="\r\n".join(texts)).stdout)
    assert [row["text"] for row in rows] == texts
    assert list(rows[1]) == ["text", "relations", "weights", "entities"]
    assert rows[1]["relations"] == AVATAR


def test_parse_reads_json_lines_and_keeps_only_the_id(relsurf, trained_folder, tmp_path):
    line = json.dumps({"id": 7, "text": QUESTION, "answers": ["gold"]})
    path = tmp_path / "log.jsonl.gz"
    path.write_bytes(gzip.compress(f"\n{line}\n\n{line}\n".encode("utf-8-sig")))
    rows = parsed(relsurf("parse", trained_folder(), path).stdout)
    assert [(row["id"], row["relations"], "answers" in row) for row in rows] == [
        (7, AVATAR, False)
    ] * 2


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b'{"text": "cut', "not valid JSON"),
        (b'{"question": "x"}', 'no "text"'),
        (b'{"text": "\\ud800"}', "Unicode"),
        (b"caf\xe9", "UTF-8"),
        (b'{"a":' * 100_000, "not valid JSON"),
        (b"word " * 200_001, "1,000,000 characters"),
    ],
    ids=["cut", "field", "surrogate", "bytes", "deep", "long"],
)
def test_parse_stops_at_a_bad_line_and_keeps_what_came_before(
    relsurf, trained_folder, line, message
):
    result = relsurf("parse", trained_folder(), input=QUESTION.encode() + b"\n" + line + b"\nmore")
    assert result.exit_code == 1
    assert "line 2" in result.stderr and message in result.stderr
    assert [row["text"] for row in parsed(result.stdout)] == [QUESTION]


def test_parse_on_two_workers_equals_one(relsurf, trained_folder, starter_folder):
    command = ["parse", trained_folder(), starter_folder / "test.jsonl", "--batch-size", 7]
    assert relsurf(*command, "--workers", 2).stdout == relsurf(*command).stdout != ""


def test_parse_reads_only_a_batch_ahead(starter_nlp):
    lines = io.StringIO(f"{QUESTION}\n" * 1000)
    list(islice(annotate_stream(Annotator(starter_nlp), lines, "log", batch_size=10), 2))
    assert len(lines.readlines()) == 980


def test_parse_stops_keeping_new_words(trained_folder, monkeypatch):
    texts = [f"who produced avatar zq{number}" for number in range(300)] + ["who directed jaws"]
    expected = list(Annotator(spacy.load(trained_folder())).rows(texts))
    monkeypatch.setattr(annotate, "MAX_KEPT_WORDS", 0)
    annotator = Annotator(spacy.load(trained_folder()))
    assert list(annotator.rows(texts)) == list(annotator.rows(texts)) == expected
    assert "zq7" not in annotator.nlp.vocab.strings


@given(st.lists(st.text(st.characters(codec="utf-8"), max_size=20), max_size=5))
def test_any_text_comes_back_as_it_went_in(starter_nlp, texts):
    lines = io.StringIO("".join(json.dumps({"text": text}) + "\n" for text in texts))
    rows = parsed("".join(annotate_stream(Annotator(starter_nlp), lines, "log", batch_size=2)))
    assert [row["text"] for row in rows] == texts


def test_evaluate_prints_percentages(relsurf, trained_folder, tmp_path):
    row = {"text": QUESTION, "relations": [*AVATAR, "x.y"], "entities": [{"start": 13, "end": 19}]}
    (tmp_path / "gold.jsonl").write_text(json.dumps(row))
    scores = json.loads(relsurf("evaluate", trained_folder(), tmp_path / "gold.jsonl").stdout)
    assert scores.items() >= {"micro_f": 80, "precision": 100, "mention_f": 100}.items()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train absent.csv -o out", "absent.csv does not exist"),
        ("train films.csv -o out --lang zz", "language 'zz'"),
        ("train films.csv -o films.csv/out", "films.csv"),
        ("train films.csv -o out --labels other.jsonl", "No relation in other.jsonl"),
        ("parse . films.csv", "not a pipeline"),
        ("parse MODEL absent.txt", "absent.txt"),
        ("parse MODEL --component other", "relsurf_enrich"),
        ("update out films.csv", "not a pipeline"),
        ("evaluate MODEL bad.jsonl", 'bad.jsonl, question 2: "relations"'),
        ("evaluate MODEL other.jsonl --output other.jsonl", "overwrite"),
        ("convert other.jsonl films.csv", ".spacy"),
    ],
)
def test_errors_are_one_message(relsurf, trained_folder, films_csv, monkeypatch, command, message):
    monkeypatch.chdir(films_csv.parent)
    good = '{"text": "a", "relations": ["x.y"]}\n'
    films_csv.with_name("other.jsonl").write_text(good)
    films_csv.with_name("bad.jsonl").write_text(good + '{"text": "a", "relations": "x.y"}\n')
    result = relsurf(*(trained_folder() if word == "MODEL" else word for word in command.split()))
    assert result.exit_code == 1 and not result.stdout
    assert result.stderr.startswith("Error: ") and message in result.stderr
    assert len(list(films_csv.parent.iterdir())) == 3


@pytest.mark.parametrize("file", ["config.cfg", "meta.json", "relsurf_enrich/state.npz"])
def test_a_damaged_pipeline_is_one_message(relsurf, films_csv, tmp_path, file):
    relsurf("train", films_csv, "-o", tmp_path / "model")
    path = tmp_path / "model" / file
    path.write_bytes(path.read_bytes()[:100])
    result = relsurf("parse", tmp_path / "model", input=QUESTION)
    assert result.exit_code == 1 and "damaged" in result.stderr
    assert str(path) not in [opened.path for opened in psutil.Process().open_files()]
    assert relsurf("train", films_csv, "-o", tmp_path / "model").exit_code == 0
