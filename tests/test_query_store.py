import gc
import multiprocessing
import pickle
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from query_helpers import AUTHOR, TOPIC, books, library, make_graph, named

from spacy_relsurf.errors import RelsurfError
from spacy_relsurf.query.plan import Link, Plan
from spacy_relsurf.query.store import IN_MEMORY_TRIPLES, Store


def large_graph(title):
    filler = [(f"b{n // 10}", TOPIC, f"t{n % 10}") for n in range(IN_MEMORY_TRIPLES)]
    return make_graph([*filler, (title, AUTHOR, "Ana")])


def answer(store):
    return store.run(Plan(books(Link(AUTHOR, named(store.graph, "Ana"))))).texts


def cut_answer(store):
    return store.run(Plan(books(Link(TOPIC, named(store.graph, "t1")))), limit=5).texts


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def graph():
    return large_graph("Salt")


@pytest.fixture(scope="module")
def original(graph, tmp_path_factory):
    folder = tmp_path_factory.mktemp("original") / "store"
    Store(graph).save(folder)
    return folder


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "store")


def test_a_read_only_folder_is_used_and_left_as_it_was(graph, folder, caplog):
    before = contents(folder)
    for path in [folder, *folder.rglob("*")]:
        path.chmod(0o555)
    assert answer(Store(graph, folder)) == ["Salt"]
    assert contents(folder) == before
    assert not caplog.records


def test_saving_back_and_elsewhere_keeps_the_store(graph, folder, tmp_path, caplog):
    store, before = Store(graph, folder), contents(folder)
    store.open()
    store.save(folder)
    assert contents(folder) == before
    store.save(tmp_path / "copy")
    shutil.rmtree(folder)
    assert answer(store) == answer(Store(graph, tmp_path / "copy")) == ["Salt"]
    assert not caplog.records


@pytest.mark.parametrize("pattern", ["*.sst", "MANIFEST*", "state.npz"])
@pytest.mark.parametrize("damage", ["removed", "cut", "zeroed"])
def test_a_damaged_store_is_rebuilt(graph, folder, pattern, damage, caplog):
    for path in list(folder.rglob(pattern)):
        data = path.read_bytes()
        path.unlink()
        if damage != "removed":
            half = len(data) // 2
            path.write_bytes(data[:half] + bytes(len(data) - half if damage == "zeroed" else 0))
    assert answer(Store(graph, folder)) == ["Salt"]
    assert "building one" in caplog.text


def test_the_store_of_another_graph_is_not_used_and_is_replaced_on_saving(folder, caplog):
    changed = large_graph("Tide")
    store = Store(changed, folder)
    assert answer(store) == ["Tide"]
    store.save(folder)
    caplog.clear()
    assert answer(Store(changed, folder)) == ["Tide"]
    assert not caplog.records


def test_a_rebuilt_store_cuts_alike_and_cleans_up(graph, original, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    store = Store(graph, tmp_path / "absent")
    assert not list(tmp_path.iterdir())
    assert cut_answer(store) == cut_answer(Store(graph, original))
    assert list(tmp_path.iterdir())
    del store
    gc.collect()
    assert not list(tmp_path.iterdir())


def test_a_small_graph_needs_no_folder(folder):
    store = Store(library())
    store.save(folder)
    assert not folder.exists()
    assert answer(pickle.loads(pickle.dumps(store))) == ["Salt", "Tide", "Moss"]


def test_saving_never_wipes_other_files(graph, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(RelsurfError, match="no store's"):
        Store(graph).save(tmp_path)
    assert (tmp_path / "notes.txt").read_text() == "mine"


def send_answers(store, queue):
    queue.put((answer(store), cut_answer(store)))


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_an_open_store_works_in_another_process(graph, original, method):
    store, context = Store(graph, original), multiprocessing.get_context(method)
    expected, queue = (answer(store), cut_answer(store)), context.Queue()
    worker = context.Process(target=send_answers, args=(store, queue), daemon=True)
    worker.start()
    assert queue.get(timeout=60) == expected
    worker.join()
    assert answer(store) == ["Salt"]


def test_threads_share_a_store(graph, original):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(answer, [Store(graph, original)] * 8)) == [["Salt"]] * 8
