"""The contract that every component keeps, and how components work together."""

import multiprocessing
import pickle
from importlib.metadata import entry_points

import pytest
import spacy
from spacy.tokens import Doc, DocBin

from spacy_relsurf import RelsurfError
from spacy_relsurf.components.base import components_of
from spacy_relsurf.detect.protocols import Evidence
from spacy_relsurf.training import build_pipeline

SOURCES = ["relsurf_gazetteer", "relsurf_surface", "relsurf_context"]
FACTORIES = [*SOURCES, "relsurf_enrich", "relsurf_classifier"]
CASES = [*(("paper", name) for name in FACTORIES), ("joint", "relsurf_enrich")]
AVATAR = ["movie.name", "movie.produced_by"]

each_component = pytest.mark.parametrize(("method", "name"), CASES)
each_method = pytest.mark.parametrize("method", ["joint", "paper"])


@pytest.fixture(scope="module")
def pipelines(trained_folder):
    return {method: spacy.load(trained_folder(method)) for method in ("joint", "paper")}


@pytest.fixture(scope="module")
def texts(starter_folder):
    return ["", "?", *(starter_folder / "questions.txt").read_text().splitlines()[:60]]


@pytest.fixture
def tools_csv(tmp_path):
    path = tmp_path / "tools.csv"
    path.write_text("tool,maker\nFlexor Drill,Brandt Works\nQuill Saw,Okada Steel\n")
    return path


def annotations(doc):
    spans = {
        key: [(span.start, span.end, span.label_, span.kb_id_) for span in group]
        for key, group in doc.spans.items()
    }
    token_weights = [token._.relsurf_weights for token in doc]
    return doc._.relsurf_relations, doc._.relsurf_weights, spans, token_weights


def predictions(nlp, name, texts):
    return nlp.get_pipe(name).predict([nlp.make_doc(text) for text in texts])


def test_every_factory_has_an_entry_point():
    ours = {e.name: e for e in entry_points(group="spacy_factories") if "relsurf" in e.name}
    assert ours.keys() >= set(FACTORIES)
    for name, entry in ours.items():
        assert callable(entry.load()) and spacy.blank("en").has_factory(name)


@pytest.mark.parametrize("name", FACTORIES)
def test_an_uninitialised_component_uses_the_starter_and_says_so_once(name):
    nlp = spacy.blank("en")
    if name == "relsurf_classifier":
        nlp.add_pipe("relsurf_enrich", config={"strategy": "highest"})
    component = nlp.add_pipe(name)
    nlp.initialize()
    assert component.labels == ()
    with pytest.warns(UserWarning, match="starter graph") as warned:
        docs = [nlp("who produced avatar") for _ in range(2)]
    assert [w.category for w in warned].count(UserWarning) == 1
    assert set(AVATAR) <= set(component.labels)
    if name == "relsurf_enrich":
        assert docs[0]._.relsurf_relations == AVATAR


@each_component
def test_predict_finds_something_and_leaves_the_doc_alone(pipelines, texts, method, name):
    docs = [pipelines[method].make_doc(text) for text in texts]
    results = pipelines[method].get_pipe(name).predict(docs)
    assert len(results) == len(docs) and any(result != results[0] for result in results)
    assert not any(doc.user_data or doc.spans for doc in docs)


@each_component
def test_an_empty_doc_gets_nothing(pipelines, method, name):
    nlp = pipelines[method]
    doc = nlp.get_pipe(name)(Doc(nlp.vocab))
    assert (doc._.relsurf_relations, doc._.relsurf_weights) == ([], {})
    assert not any(doc.spans.values())
    assert nlp.get_pipe(name).predict([]) == []


@each_component
@pytest.mark.parametrize("medium", ["disk", "bytes", "pickle"])
def test_a_component_survives_a_round_trip(pipelines, texts, tmp_path, method, name, medium):
    nlp, copy = pipelines[method], build_pipeline(method)
    for original, component in zip(components_of(nlp), components_of(copy), strict=True):
        if medium == "disk":
            original.to_disk(tmp_path / "new" / original.name)
            component.from_disk(tmp_path / "new" / original.name)
        elif medium == "bytes":
            component.from_bytes(original.to_bytes())
    component = copy.get_pipe(name)
    if medium == "pickle":
        component = pickle.loads(pickle.dumps(nlp.get_pipe(name)))
    docs = [copy.make_doc(text) for text in texts]
    assert component.predict(docs) == predictions(nlp, name, texts)
    assert component.labels == nlp.get_pipe(name).labels


@each_component
def test_two_instances_do_not_clash(pipelines, texts, tools_csv, method, name):
    nlp = build_pipeline(method).from_bytes(pipelines[method].to_bytes())
    config = {"key": "tools"} if name == "relsurf_enrich" else {}
    if name == "relsurf_classifier":
        nlp.add_pipe("relsurf_enrich", "reader", config={"key": "tools", "strategy": "highest"})
        config = {"enrich": "reader"}
    nlp.add_pipe(name, "second", config=config).initialize(nlp=nlp, graph=tools_csv)
    assert "tool.maker" in nlp.get_pipe("second").labels
    for doc, alone in zip(nlp.pipe(texts), pipelines[method].pipe(texts), strict=True):
        assert doc.spans.pop("second", None) is not None or doc.spans.pop("tools") is not None
        assert annotations(doc) == annotations(alone)


@each_method
def test_docs_survive_a_docbin_and_one_call_equals_a_batch(pipelines, texts, method):
    nlp = pipelines[method]
    saved = DocBin(docs=nlp.pipe(texts, batch_size=7), store_user_data=True).to_bytes()
    docs = DocBin().from_bytes(saved).get_docs(spacy.blank("en").vocab)
    assert list(map(annotations, docs)) == [annotations(nlp(text)) for text in texts]


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_two_processes_equal_one(pipelines, texts, monkeypatch, start):
    monkeypatch.setattr(spacy.language, "mp", multiprocessing.get_context(start))
    nlp = build_pipeline("paper").from_bytes(pipelines["paper"].to_bytes())
    joint = nlp.add_pipe("relsurf_enrich", "joint", config={"key": "joint"})
    joint.from_bytes(pipelines["joint"].get_pipe("relsurf_enrich").to_bytes())
    serial, parallel = (
        [(annotations(doc), doc._.joint_weights) for doc in nlp.pipe(texts, **options)]
        for options in ({}, {"n_process": 2, "batch_size": 16})
    )
    assert parallel == serial


def test_the_starter_is_loaded_before_forking():
    nlp = spacy.blank("en")
    nlp.add_pipe("relsurf_enrich")
    with pytest.warns(UserWarning, match="starter graph"):
        (doc,) = nlp.pipe(["who produced avatar"], n_process=2)
    assert doc._.relsurf_relations == AVATAR


def test_results_are_json_data(starter_nlp):
    names = ["relsurf_weights", "relsurf_relations"]
    data = starter_nlp("who produced avatar").to_json(underscore=names)
    assert data["_"]["relsurf_relations"] == AVATAR
    assert Doc(starter_nlp.vocab).from_json(data)._.relsurf_relations == AVATAR


def test_a_token_weighs_what_its_best_span_gives(pipelines):
    doc = pipelines["paper"]("please avatar")
    assert [token._.relsurf_weights for token in doc] == [{}, {"movie.name": 1.0}]
    doc._.relsurf_evidence = [(0, 2, {"a": 0.2, "b": 0.9}, ""), (1, 2, {"a": 0.7, "b": 0.1}, "")]
    assert [t._.relsurf_weights for t in doc] == [{"a": 0.2, "b": 0.9}, {"a": 0.7, "b": 0.9}]


@pytest.mark.parametrize("strategy", ["joint", "highest"])
def test_reading_earlier_components_equals_running_the_sources(films_csv, strategy):
    alone, chained = spacy.blank("en"), spacy.blank("en")
    chained.add_pipe("relsurf_gazetteer", "names")
    for nlp, source in [(alone, "gazetteer"), (chained, "names")]:
        nlp.add_pipe("relsurf_enrich", config={"strategy": strategy, "sources": [source]})
        nlp.get_pipe("relsurf_enrich").initialize(graph=films_csv)
    text = "iron tide ii directed by ivo renn"
    doc = chained(text)
    assert doc._.relsurf_weights == alone(text)._.relsurf_weights != {}
    assert {span.text for span in doc.spans["names"]} >= {"iron tide", "iron tide ii"}
    saved = [len(nlp.get_pipe("relsurf_enrich").to_bytes()) for nlp in (alone, chained)]
    assert saved[1] < saved[0]


def test_the_classifier_never_overrules_a_joint_reading(starter_folder, texts):
    nlp = spacy.blank("en")
    nlp.add_pipe("relsurf_enrich")
    nlp.add_pipe("relsurf_classifier").initialize(
        graph=starter_folder / "graph.tsv", questions=starter_folder / "questions.txt"
    )
    alone = nlp.pipe(texts, disable=["relsurf_classifier"])
    assert list(map(annotations, nlp.pipe(texts))) == list(map(annotations, alone))


def test_initialising_again_keeps_the_data_unless_there_is_a_new_graph(films_csv, tools_csv):
    nlp = spacy.blank("en")
    enricher = nlp.add_pipe("relsurf_enrich")
    enricher.initialize(graph=films_csv)
    nlp.initialize()
    doc = nlp("who directed iron tide")
    assert [span.text for span in doc.spans["relsurf"]] == ["iron tide"]
    enricher.initialize(graph=tools_csv)
    assert "tool.maker" in enricher.labels and not any("director" in r for r in enricher.labels)


def test_components_given_the_same_files_read_them_once(films_csv, caplog):
    def lines_logged(names):
        nlp = build_pipeline("paper")
        nlp.config["initialize"]["components"] = {n: {"graph": str(films_csv)} for n in names}
        caplog.clear()
        with caplog.at_level("INFO", "spacy_relsurf"):
            nlp.initialize()
        assert all(component.labels for component in components_of(nlp))
        return caplog.messages

    once = lines_logged(["relsurf_enrich"])
    assert once and once == lines_logged(FACTORIES) == lines_logged(["relsurf_gazetteer"])


def test_components_of_different_graphs_refuse_to_mix(films_csv, tools_csv):
    nlp = build_pipeline("paper")
    nlp.get_pipe("relsurf_enrich").initialize(graph=films_csv)
    nlp.get_pipe("relsurf_gazetteer").initialize(graph=tools_csv)
    with pytest.raises(RelsurfError, match="another graph"):
        nlp("quill saw")


def test_a_failed_initialize_does_not_leave_a_half_trained_component(starter_folder):
    nlp = build_pipeline("paper")
    with pytest.raises(RelsurfError, match="no_such_parser"):
        nlp.get_pipe("relsurf_enrich").initialize(graph=starter_folder, parser="no_such_parser")
    with pytest.raises(RelsurfError, match="did not finish"):
        nlp("who produced avatar")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"graph": "absent.csv"}, "absent.csv does not exist"),
        ({"questions": "log.txt"}, "no graph"),
        ({"graph": "a.csv", "sed": 1}, "sed = 1.* seed"),
        ({"graph": "a.csv", "seed": "x"}, "seed = 'x'"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(RelsurfError, match=message):
        spacy.blank("en").add_pipe("relsurf_enrich").initialize(**settings)


@pytest.mark.parametrize("config", [{"strategy": "best"}, {"sources": ["relsurf_gazetteer"]}])
def test_a_bad_config_is_named(config):
    with pytest.raises(RelsurfError, match=r"best|relsurf_gazetteer"):
        spacy.blank("en").add_pipe("relsurf_enrich", config=config)


class LastWord:
    """A third party's source: the last word suggests the graph's last label."""

    def initialize(self, data):
        self.label = data.graph.schema.labels[-1]

    def to_state(self):
        return {"label": self.label}

    def from_state(self, state):
        self.label = state["label"]

    def __call__(self, doc):
        return [Evidence(len(doc) - 1, len(doc), {self.label: 0.75})]


spacy.registry.misc.register("tests.LastWord.v1", func=lambda: LastWord())


def test_a_registered_source_is_trained_used_and_saved(tools_csv, tmp_path):
    nlp = spacy.blank("en")
    config = {
        "strategy": {"@misc": "relsurf.PaperStrategy.v1", "method": "weighted"},
        "sources": {"last": {"@misc": "tests.LastWord.v1"}},
    }
    nlp.add_pipe("relsurf_enrich", config=config).initialize(graph=tools_csv)
    nlp.to_disk(tmp_path / "model")
    assert spacy.load(tmp_path / "model")("any words")._.relsurf_weights == {"tool.name": 0.75}


def test_a_batch_that_fails_goes_to_the_error_handler(tools_csv):
    nlp, failed = spacy.blank("en"), []
    config = {"source": {"@misc": "tests.LastWord.v1"}}
    nlp.add_pipe("relsurf_surface", config=config).initialize(graph=tools_csv)
    nlp.set_error_handler(lambda name, component, docs, error: failed.append(name))
    assert [doc.text for doc in nlp.pipe(["a", "", "b"], batch_size=1)] == ["a", "b"]
    assert failed == ["relsurf_surface"]
