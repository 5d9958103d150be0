import os
import signal
import socket
import time

import numpy as np
import pytest
from PIL import Image
from polars.testing import assert_frame_equal

import allsorts
from allsorts.core import workers
from allsorts.core.errors import InputError
from allsorts.core.runner import running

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
