"""spaCy's own doors: configs, `spacy train`, `spacy evaluate`, the project and its wheel."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import spacy
from spacy.cli.evaluate import evaluate
from spacy.cli.train import train
from spacy.training import Example

from spacy_relsurf.components.base import components_of
from spacy_relsurf.components.inputs import Inputs, load_data
from spacy_relsurf.evaluation.gold import gold_row
from spacy_relsurf.storage import state_from_bytes

ROOT = Path(__file__).parent.parent


@pytest.mark.parametrize("method", ["joint", "paper"])
def test_a_config_trains_the_same_pipeline_as_the_command(
    method, trained_folder, starter_folder, cache_folder
):
    paths = {"paths.graph": str(starter_folder), "paths.cache": str(cache_folder)}
    config = spacy.util.load_config(ROOT / "configs" / f"{method}.cfg", overrides=paths)
    nlp = spacy.util.load_model_from_config(config, auto_fill=True)
    nlp.initialize()
    saved = [
        {pipe.name: state_from_bytes(pipe.to_bytes()) for pipe in components_of(pipeline)}
        for pipeline in (nlp, spacy.load(trained_folder(method)))
    ]
    np.testing.assert_equal(*saved)


def test_spacy_train_learns_from_labels_and_spacy_evaluate_agrees(relsurf, films_csv, tmp_path):
    gold, corpus = tmp_path / "gold.jsonl", tmp_path / "gold.spacy"
    titles = ["up", "iron tide", "iron tide ii", "directed by nobody", "nell's half-moon"] * 4
    rows = [{"text": f"who zorbed {title}", "relations": ["producer"]} for title in titles]
    gold.write_text("\n".join(map(json.dumps, rows)))
    relsurf("convert", gold, corpus)
    paths = {"paths.graph": str(films_csv), "paths.train": str(corpus), "paths.dev": str(corpus)}
    train(ROOT / "configs" / "paper.cfg", tmp_path / "spacy", overrides=paths)
    relsurf("train", films_csv, "-o", tmp_path / "labelled", "--method", "paper", "--labels", gold)
    relsurf("train", films_csv, "-o", tmp_path / "plain", "--method", "paper")

    def micro_f(model):
        return json.loads(relsurf("evaluate", tmp_path / model, gold).stdout)["micro_f"]

    assert micro_f("spacy/model-best") == micro_f("labelled") > micro_f("plain")
    for model in ("spacy/model-best", "plain"):
        scores = evaluate(str(tmp_path / model), corpus)
        assert 100 * scores["cats_score"] == pytest.approx(micro_f(model))


def test_another_classifiers_examples_are_not_labels(films_csv):
    nlp = spacy.blank("en")
    examples = [
        gold_row(Example.from_dict(nlp.make_doc(text), {"cats": cats}))
        for text, cats in [("great", {"POSITIVE": 1.0}), ("hello", {"director": 0.0})]
    ]
    assert load_data(Inputs((films_csv,)), "en", examples).labelled == [("hello", [])]


def test_the_project_runs_once_and_its_wheel_installs(tmp_path, starter_folder, run_python):
    project, library, site = tmp_path / "project", tmp_path / "library", tmp_path / "site"
    shutil.copytree(starter_folder, project / "my data")
    shutil.copy(ROOT / "project.yml", project)
    command = ["-m", "spacy", "project", "run", "all", project, "--vars.data", "my data"]
    run_python(*command)
    assert json.loads((project / "metrics" / "scores.json").read_text())["micro_f"] > 70
    assert run_python(*command).stdout.count("nothing changed") == 5

    # Building in place would leave a build folder in the checkout.
    shutil.copytree(ROOT / "spacy_relsurf", library / "spacy_relsurf")
    for name in ("setup.py", "setup.cfg", "pyproject.toml", "MANIFEST.in", "LICENSE"):
        shutil.copy(ROOT / name, library)
    (wheel,) = project.glob("packages/*/dist/*.whl")
    run_python("-m", "pip", "install", "--no-deps", "--target", site, library, wheel)
    script = """
import importlib.metadata, json, spacy, spacy_relsurf
blank = spacy.blank("en")
blank.add_pipe("relsurf_enrich")
packaged = spacy.load("en_relsurf")
found = [nlp("who produced avatar")._.relsurf_relations for nlp in (packaged, blank)]
print(json.dumps([found, spacy_relsurf.__file__, importlib.metadata.requires("en_relsurf")]))
"""
    result = run_python("-c", script, cwd=site)
    found, imported, requirements = json.loads(result.stdout)
    assert found == [["movie.name", "movie.produced_by"]] * 2
    assert Path(imported).is_relative_to(site)
    assert any("relsurf" in requirement for requirement in requirements)
