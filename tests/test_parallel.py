import os
import socket
import time
from functools import partial
from itertools import count, islice

import dask
import pytest
from distributed import LocalCluster

from spacy_relsurf.errors import RelsurfError
from spacy_relsurf.mining.parallel import map_shards


def look_up(table, shard):
    time.sleep(0.02 * (shard % 3 == 0))  # so that results arrive out of order
    return table[shard]


def refuse(shard):
    raise RelsurfError(f"bad shard {shard}")


def die_once(marker, shard):
    if shard == 5 and not marker.exists():
        marker.touch()
        os._exit(1)
    return -shard


def start_cluster(workers):
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        silence_logs=50,
    )


@pytest.fixture(scope="module")
def cluster():
    with start_cluster(2) as cluster:
        yield cluster


@pytest.fixture(params=["in process", "processes", "dask"])
def where(request):
    if request.param == "dask":
        return {"scheduler": request.getfixturevalue("cluster").scheduler_address}
    return {"workers": 2 if request.param == "processes" else 1}


def test_results_come_in_order_and_input_is_read_lazily(where):
    table = {number: str(number) for number in range(100)}
    shards = count()
    results = map_shards(partial(look_up, table), shards, **where)
    assert list(islice(results, 20)) == list(map(str, range(20)))
    assert next(shards) <= 24


def test_an_error_in_a_shard_reaches_the_caller(where):
    with pytest.raises(RelsurfError, match="bad shard 7"):
        list(map_shards(refuse, [7], **where))


def test_dask_passes_shards_unchanged(cluster):
    shards = [(len, "looks like a task"), [], {"a": (1, 2)}, (len, "looks like a task")]
    results = map_shards(repr, shards, scheduler=cluster.scheduler_address)
    assert list(results) == list(map(repr, shards))


def test_mining_on_dask_equals_mining_here(cluster, tmp_path, monkeypatch):
    from mining_helpers import make_graph, make_snippets

    from spacy_relsurf.detect.data import TrainingData

    monkeypatch.setattr("spacy_relsurf.mining.pairs.SNIPPETS_PER_SHARD", 10)
    data = partial(TrainingData, make_graph(tmp_path), snippets=make_snippets(40))
    expected = data().corpus.sentences
    assert len(expected) > 10
    assert data(scheduler=cluster.scheduler_address).corpus.sentences == expected


def test_a_dask_worker_killed_mid_run_loses_nothing(cluster, tmp_path):
    function = partial(die_once, tmp_path / "died")
    results = map_shards(function, range(20), scheduler=cluster.scheduler_address)
    assert list(results) == [-number for number in range(20)]
    assert (tmp_path / "died").exists()


def test_a_local_worker_that_dies_gives_a_clear_error(tmp_path):
    with pytest.raises(RelsurfError, match="worker process died"):
        list(map_shards(partial(die_once, tmp_path / "died"), range(20), workers=2))


def test_an_address_without_a_scheduler_is_named():
    with socket.socket() as closed, dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(RelsurfError, match=f"No Dask scheduler answers at {address}"):
            list(map_shards(str, [1], scheduler=address))


def test_a_cluster_without_workers_does_not_hang():
    with (
        start_cluster(0) as empty,
        dask.config.set({"distributed.comm.timeouts.connect": "1s"}),
        pytest.raises(RelsurfError, match="has no workers"),
    ):
        list(map_shards(str, [1], scheduler=empty.scheduler_address))


def test_zero_workers_is_refused():
    with pytest.raises(RelsurfError, match="1 or more"):
        map_shards(str, [1], workers=0)
