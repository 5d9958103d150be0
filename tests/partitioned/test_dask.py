import os
import signal
import socket
import time

import numpy as np
import polars as pl
import pytest
from PIL import Image
from polars.testing import assert_frame_equal

import allsorts
from allsorts.core import runner, workers
from allsorts.core.errors import InputError
from allsorts.core.runner import running
from allsorts.schema.scanning import hashed

distributed = pytest.importorskip("distributed")
QUICK = {"n_clusters": 3, "method": "kmeans"}


def test_workers_read_side_files_and_pictures(table, labs, client):
    for shade in range(4):
        Image.new("RGB", (8, 8), (80 * shade, 0, 0)).save(f"{shade}.png")
    pictures = np.char.add((table["x"] // 5).clip(0, 3).cast(int).to_numpy().astype(str), ".png")
    table.with_columns(photo=pictures).write_csv("t.csv")
    files = ["t.csv", "labs.csv"]
    local = allsorts.cluster(files, **QUICK)
    spread = allsorts.cluster(files, **QUICK, scheduler=client.scheduler.address)
    assert spread.objects.kinds["photo"] == "image"
    assert_frame_equal(spread.to_frame(), local.to_frame())
    assert np.array_equal(local.assign(files, scheduler=client, parts="new").labels, local.labels)


def test_distances_are_the_local_ones(table, client, monkeypatch):
    monkeypatch.setattr("allsorts.space.matrices._BLOCKS_A_TASK", 1)
    local, spread = allsorts.distances(table), allsorts.distances(table, scheduler=client)
    for name in ("fused", "missing", "disagreement"):
        assert np.array_equal(getattr(spread, name), getattr(local, name))
    assert np.array_equal(spread.parts["table"], local.parts["table"])


def test_a_killed_worker_loses_and_doubles_no_row(table, client):
    victims = [min(client.run(os.getpid).values())]

    def kill(label, done, total):
        if label == "Placing objects" and total > 5 and victims:
            os.kill(victims.pop(), signal.SIGKILL)

    with running(progress=kill):
        spread = allsorts.cluster("t.csv", **QUICK, scheduler=client)
    assert not victims
    assert_frame_equal(spread.to_frame(), allsorts.cluster("t.csv", **QUICK).to_frame())


def test_the_number_of_workers_changes_nothing(table, client):
    client.wait_for_workers(2, timeout=60)
    two = allsorts.cluster(table, **QUICK, scheduler=client)
    client.retire_workers(list(client.nthreads())[:1])
    assert len(client.nthreads()) == 1
    one = allsorts.cluster(table, **QUICK, scheduler=client)
    assert one.summary() == two.summary()
    assert one.to_frame().equals(two.to_frame())


def test_a_workers_error_arrives_as_it_is(table, client):
    with open("t.csv", "a") as file:  # noqa: PTH123
        file.write("p9999,1,1,a,b,c\n")
    with pytest.raises(InputError, match="row 1502 has 6 cells"):
        allsorts.cluster("t.csv", scheduler=client)


def test_an_unreachable_scheduler_is_soon_named(table, monkeypatch):
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 0.5)
    with socket.socket() as reserved:  # bound, so that nothing else can listen there
        reserved.bind(("127.0.0.1", 0))
        address, start = f"127.0.0.1:{reserved.getsockname()[1]}", time.monotonic()
        with pytest.raises(InputError, match=f"Cannot reach a Dask scheduler at {address}"):
            allsorts.cluster("t.csv", scheduler=address)
    assert time.monotonic() - start < 20


def test_a_tasks_own_fault_with_a_file_is_not_blamed_on_the_scheduler(client, tmp_path):
    with runner.scheduled(client), pytest.raises(InputError, match=r"A worker failed: .*absent"):
        list(runner.spread(os.stat, [str(tmp_path / "absent.csv")]))


def test_losing_every_worker_is_an_error(monkeypatch):
    monkeypatch.setattr(workers, "WORKER_SECONDS", 0.2)
    options = {"processes": False, "n_workers": 1, "dashboard_address": None}
    with distributed.Client(**options, set_as_default=False) as own, runner.scheduled(own):
        own.cluster.scale(0)
        while own.nthreads():
            time.sleep(0.05)
        with pytest.raises(InputError, match="has had no worker"):
            list(runner.spread(abs, [1, 2]))


def test_an_ids_hash_owes_nothing_to_polars_or_its_neighbours():
    ids = ["", "a", "ab", "ba", "é", "P-000123", "P-000132"]
    multipliers = np.random.PCG64(0).random_raw(20).tolist()
    twin = [sum(map(int.__mul__, multipliers, f"{id}\n".encode())) % 2**64 for id in ids]
    assert hashed(pl.Series(ids)).tolist() == twin
    assert len(np.unique(hashed(pl.Series(np.arange(200_000)).cast(str)))) == 200_000
    assert not len(hashed(pl.Series([], dtype=pl.String)))
