"""Secrets, hostile text, damaged files and killed runs."""

import pickle
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from spacy_relsurf.errors import RelsurfError
from spacy_relsurf.pipelines.folders import load_pipeline, replacing
from spacy_relsurf.query.credentials import without_secrets

URL = "http://me:hunter2@127.0.0.1:7878/query?default-graph-uri=urn:g&api_key=hunter2"
SAVED_URL = "http://127.0.0.1:7878/query?default-graph-uri=urn:g"


@pytest.fixture(scope="module")
def format1(tmp_path_factory):
    """A pipeline of format 1, as it was saved with a password in its endpoint's URL."""
    folder = tmp_path_factory.mktemp("format1")
    with tarfile.open(Path(__file__).parent / "format1" / "pipelines.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    config = folder / "table" / "config.cfg"
    config.write_text(config.read_text().replace("endpoint = null", f'endpoint = "{URL}"'))
    return folder / "table"


@pytest.fixture(scope="module")
def nlp(format1):
    return spacy.load(format1)


def test_a_format_1_pipeline_uses_its_password_and_is_saved_without_it(nlp, tmp_path):
    assert nlp.get_pipe("relsurf_answer").endpoint == URL
    nlp.to_disk(tmp_path)
    files = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    assert not any(b"hunter2" in content for content in [*files, nlp.to_bytes()])
    config = spacy.util.load_config(tmp_path / "config.cfg")
    assert config["components"]["relsurf_answer"]["endpoint"] == SAVED_URL


def test_a_password_is_kept_out_of_a_new_config_and_the_log(nlp, caplog):
    added = spacy.blank("en")
    added.add_pipe("relsurf_enrich")
    added.add_pipe("relsurf_answer", config={"endpoint": URL})
    config = added.config.copy()
    config["paths"]["endpoint"] = URL
    config["components"]["relsurf_answer"]["endpoint"] = "${paths.endpoint}"
    assembled = spacy.util.load_model_from_config(
        spacy.util.load_config_from_str(config.to_str(interpolate=False))
    )
    assert assembled.get_pipe("relsurf_answer").endpoint == URL
    assert "hunter2" not in added.config.to_str() + assembled.config.to_str() + caplog.text
    assert "RELSURF_ENDPOINT_PASSWORD" in caplog.text


@pytest.mark.parametrize(
    ("url", "saved"),
    [
        ("https://token@example.org/q", "https://example.org/q"),
        ("https://me:p@s/s#w?d@example.org/q", "https://example.org/q"),
        ("https://me:12ab@[::1]:80/q?token=1&a=b", "https://[::1]:80/q?a=b"),
        ("http://example.org:80/q?graph=mailto:a@b", "http://example.org:80/q?graph=mailto:a@b"),
        ("http://example.org/~a@b/q", "http://example.org/~a@b/q"),
    ],
)
def test_only_the_secrets_leave_an_address(url, saved):
    assert without_secrets(url) == saved


def test_a_long_run_of_punctuation_is_not_stripped_a_mark_at_a_time(nlp):
    for pipeline in (nlp, pickle.loads(pickle.dumps(nlp))):
        doc = pipeline.make_doc("who's " + "!" * 2000 + " there?")
        assert [token.text for token in doc] == ["who", "'s", *["!" * 200] * 10, "there", "?"]


@given(st.lists(st.sampled_from([" ", "  ", "\n", "it's", "(" * 90, "a.b:" * 60]), max_size=6))
def test_tokenising_keeps_the_text(nlp, pieces):
    assert nlp.make_doc("".join(pieces)).text == "".join(pieces)


def test_a_lone_surrogate_is_refused_with_its_place(nlp):
    with pytest.raises(RelsurfError, match="character 5"):
        nlp("who \ud83d is")
    with pytest.raises(RelsurfError, match="not valid Unicode"):
        list(nlp.pipe(["\udc80"]))


@pytest.mark.parametrize(
    ("name", "content"),
    [("vocab/strings.json", b"[1]"), ("vocab/vectors", b""), ("vocab/lookups.bin", b"\x01")],
)
def test_a_damaged_vocabulary_is_named(format1, tmp_path, name, content):
    shutil.copytree(format1, tmp_path / "model")
    (tmp_path / "model" / name).write_bytes(content)
    with pytest.raises(RelsurfError, match="is damaged"):
        load_pipeline(tmp_path / "model")


def test_the_next_run_clears_what_a_killed_one_left_but_not_a_live_one(tmp_path):
    output, mine = tmp_path / "model", tmp_path / ".model.mybackup" / "notes"
    mine.mkdir(parents=True)
    (tmp_path / ".model.k1ll3d__" / "new").mkdir(parents=True)
    hold = "import filelock, sys; lock = filelock.FileLock(sys.argv[1]); lock.acquire(); input('.')"
    command = [sys.executable, "-c", hold, tmp_path / ".model.k1ll3d__" / "lock"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as run:
        run.stdout.read(1)
        with replacing(output) as outer, replacing(output):
            assert outer.exists()
            assert (tmp_path / ".model.k1ll3d__").exists()
        run.kill()
    with replacing(output):
        pass
    assert sorted(tmp_path.iterdir()) == [mine.parent, output]


def test_a_pipeline_that_a_killed_run_had_moved_aside_comes_back(format1, tmp_path):
    shutil.copytree(format1, tmp_path / ".model.k1ll3d__" / "old")
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "model"):
        raise KeyboardInterrupt
    assert [path.name for path in tmp_path.iterdir()] == ["model"]
    assert (tmp_path / "model" / "config.cfg").exists()
