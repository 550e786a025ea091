"""Pipelines that release 0.1.0 saved, one from a table and one from triples, with its answers."""

import json
import tarfile
from pathlib import Path

import pytest
import spacy

FIXTURES = Path(__file__).parent / "format1"


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("format1")
    with tarfile.open(FIXTURES / "pipelines.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


def outcome(status, answers, relations):
    return status, sorted(answers), relations


@pytest.mark.parametrize("name", ["table", "triples"])
def test_a_format_1_pipeline_answers_the_same_and_saves_again(saved, name, tmp_path):
    lines = list(map(json.loads, (FIXTURES / f"{name}.jsonl").read_text("utf-8").splitlines()))
    # Some of what it refused is answered now.
    expected = {row.pop("text"): outcome(**row) for row in lines if row["status"] != "unsupported"}
    spacy.load(saved / name).to_disk(tmp_path)
    for folder in (saved / name, tmp_path):
        assert expected == {
            doc.text: outcome(doc._.relsurf_status, doc._.relsurf_answers, doc._.relsurf_relations)
            for doc in spacy.load(folder).pipe(expected)
        }
