"""A trained pipeline's life: saved, moved, replaced, updated and served."""

import json
import shutil

import numpy as np
import pytest
import spacy

from spacy_relsurf import RelsurfError
from spacy_relsurf.storage import state_from_bytes
from spacy_relsurf.training import train, update

NEW_FILM = "Glass Harbour,2021,Oda Brisk,Ivo Renn,Tam O'Dell,drama\n"
TRAINING_LIBRARIES = ["polars", "gensim", "sklearn", "scipy", "wordfreq", "distributed"]

each_method = pytest.mark.parametrize("method", ["joint", "paper"])


def linked(nlp, text, key="relsurf"):
    doc = nlp(text)
    return [span.kb_id_ for span in doc.spans[key] if span.kb_id_]


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.fixture
def model(films_csv):
    train(films_csv, films_csv.parent / "model")
    return films_csv.parent / "model"


def test_the_demo_answers_each_of_its_questions(starter_nlp, starter_folder):
    questions = (starter_folder / "examples.txt").read_text("utf-8").splitlines()
    assert [doc.text for doc in starter_nlp.pipe(questions) if doc._.relsurf_answers] == questions


def test_empty_input_gets_a_result_each_in_order(starter_nlp):
    texts = ["", "?", "who produced avatar", "  ", "\n"]
    docs = list(starter_nlp.pipe(texts))
    assert [doc.text for doc in docs] == texts
    assert [bool(doc._.relsurf_relations) for doc in docs] == [False, False, True, False, False]


@each_method
def test_new_and_removed_rows_take_effect_without_retraining(films_csv, tmp_path, method):
    synonyms = tmp_path / "synonyms.txt"
    synonyms.write_text("the metal sea => Iron Tide\n")
    before = train(films_csv, tmp_path / "model", method=method, synonyms=synonyms)
    assert linked(before, "who directed glass harbour") == []
    assert linked(before, "who directed directed by nobody") == ["Directed by Nobody"]
    kept = [row for row in films_csv.read_text().splitlines(True) if "Nobody" not in row]
    films_csv.write_text("".join(kept) + NEW_FILM)
    synonyms.unlink()
    update(tmp_path / "model", films_csv)
    after = spacy.load(tmp_path / "model")
    assert linked(after, "who directed glass harbour") == ["Glass Harbour"]
    assert linked(after, "who directed directed by nobody") == []
    assert linked(after, "who directed the metal sea") == ["Iron Tide"]


@each_method
def test_an_update_keeps_what_was_learned(trained_folder, starter_folder, tmp_path, method):
    texts = (starter_folder / "questions.txt").read_text().splitlines()
    shutil.copytree(trained_folder(method), tmp_path / "model")
    after = update(tmp_path / "model", starter_folder / "graph.tsv")
    before = spacy.load(trained_folder(method))
    for old, new in zip(before.pipe(texts), after.pipe(texts), strict=True):
        assert new._.relsurf_weights == pytest.approx(old._.relsurf_weights, abs=0.01)


def test_an_update_takes_in_a_new_column(model, films_csv):
    header, *rows = films_csv.read_text().splitlines()
    films_csv.write_text("\n".join([f"{header},studio", *(f"{row},Lark Works" for row in rows)]))
    assert "film.studio" in update(model, films_csv)("studio of iron tide")._.relsurf_relations
    assert "studio" in (model / "schema.tsv").read_text()


def test_an_update_from_an_unrelated_file_is_refused(model, tmp_path):
    (tmp_path / "tools.csv").write_text("tool,maker\nQuill Saw,Okada Steel\nFlexor,Brandt Works\n")
    before = contents(model)
    with pytest.raises(RelsurfError, match="shares no name"):
        update(model, tmp_path / "tools.csv")
    assert contents(model) == before


@pytest.mark.parametrize("failure", [KeyboardInterrupt, OSError])
@pytest.mark.parametrize("step", ["spacy.Language.to_disk", "pathlib.Path.rename"])
def test_a_failed_run_leaves_the_earlier_output_whole(model, films_csv, monkeypatch, step, failure):
    films_csv.write_text(films_csv.read_text() + NEW_FILM)
    before, rename = contents(model.parent), type(model).rename

    def fail(subject, target):
        if getattr(subject, "name", "new") == "new":
            raise failure
        return rename(subject, target)

    monkeypatch.setattr(step, fail)
    for run in (lambda: train(films_csv, model), lambda: update(model, films_csv)):
        with pytest.raises(failure):
            run()
        assert contents(model.parent) == before
        assert sorted(path.name for path in model.parent.iterdir()) == ["films.csv", "model"]


def test_output_never_replaces_anything_but_our_pipeline(films_csv, tmp_path):
    spacy.blank("en").to_disk(tmp_path / "tagger")
    before = contents(tmp_path)
    for output in (tmp_path, films_csv, tmp_path / "tagger"):
        with pytest.raises(RelsurfError, match="not a relsurf pipeline"):
            train(films_csv, output)
    assert contents(tmp_path) == before


def test_retraining_keeps_the_users_files_and_drops_old_components(films_csv, tmp_path):
    model = tmp_path / "model"
    train(films_csv, model, method="paper")
    (model / "notes").mkdir()
    (model / "notes" / "todo.txt").write_text("mine")
    edited = (model / "schema.tsv").read_text() + "\n"
    (model / "schema.tsv").write_text(edited)
    for _ in range(2):
        train(films_csv, model)
    assert (model / "notes" / "todo.txt").read_text() == "mine"
    assert (model / "schema.tsv").read_text() == edited
    assert not (model / "relsurf_classifier").exists()


def test_a_moved_model_loads_with_no_import_and_no_training_library(
    model, films_csv, trained_folder, run_python
):
    expected = spacy.load(model)("who directed iron tide")._.relsurf_weights
    assert not any(str(films_csv.parent).encode() in data for data in contents(model).values())
    moved = model.rename(model.with_name("moved"))
    films_csv.unlink()
    script = f"""
import json, sys, spacy
before = set(sys.modules)
weights = [spacy.load(path)("who directed iron tide")._.relsurf_weights for path in sys.argv[1:]]
print(json.dumps([weights[0], sorted((set(sys.modules) - before) & set({TRAINING_LIBRARIES}))]))
"""
    result = run_python("-c", script, moved, trained_folder("paper"))
    assert json.loads(result.stdout) == [expected, []]


def test_other_components_and_a_second_graph_are_left_alone(films_csv, tmp_path):
    (tmp_path / "tools.csv").write_text("tool,maker\nQuill Saw,Okada Steel\nFlexor,Brandt Works\n")
    nlp = spacy.load("en_core_web_sm")
    text = "Did Mara Voss buy a Quill Saw in Paris?"
    entities = [(span.text, span.label_) for span in nlp(text).ents]
    nlp.add_pipe("relsurf_enrich").initialize(graph=films_csv)
    tools = nlp.add_pipe("relsurf_enrich", "tools", config={"key": "tools"})
    tools.initialize(graph=tmp_path / "tools.csv")
    assert entities and [(span.text, span.label_) for span in nlp(text).ents] == entities
    assert (linked(nlp, text), linked(nlp, text, "tools")) == (["Mara Voss"], ["Quill Saw"])

    nlp.to_disk(tmp_path / "model")
    films_csv.write_text(films_csv.read_text() + NEW_FILM)
    with pytest.raises(RelsurfError, match="--component"):
        update(tmp_path / "model", films_csv)
    nlp = update(tmp_path / "model", films_csv, component="relsurf_enrich")
    assert linked(nlp, "who directed glass harbour") == ["Glass Harbour"]
    assert linked(nlp, text, "tools") == ["Quill Saw"]


def test_rebuilds_are_identical_whatever_the_hash_seed(starter_folder, tmp_path, run_python):
    script = """
import sys
from spacy_relsurf.training import train
for method in ("joint", "paper"):
    train(sys.argv[1], f"{sys.argv[2]}/{method}", method=method, cache=sys.argv[2] + ".cache")
"""
    saved = []
    for seed in ("1", "2"):
        run_python("-c", script, starter_folder, tmp_path / seed, env={"PYTHONHASHSEED": seed})
        files = contents(tmp_path / seed).items()
        saved.append(
            {path: state_from_bytes(data) for path, data in files if path.suffix == ".npz"}
        )
    assert saved[0]
    np.testing.assert_equal(*saved)


def test_answering_leaves_no_telemetry_behind(trained_folder, run_python, tmp_path):
    """ONNX Runtime keeps a device id and a queue of reports in the user's cache, if it may."""
    script = "import sys, spacy; print(spacy.load(sys.argv[1])(sys.argv[2])._.relsurf_answers)"
    home = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "HF_HOME"], str(tmp_path))
    result = run_python("-c", script, trained_folder(), "who directed jaws", env=home)
    assert "Steven Spielberg" in result.stdout
    assert list(tmp_path.iterdir()) == []
