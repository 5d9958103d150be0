import os
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
from threadpoolctl import threadpool_info

from allsorts import InputError
from allsorts.core import runner
from allsorts.core.runner import blocks, run_each, running, tiles


def test_answers_come_in_order_and_progress_counts_them():
    seen = []
    with running(3, lambda *step: seen.append(step)):
        assert run_each(lambda item: item**2, range(5), "Squaring") == [0, 1, 4, 9, 16]
    assert seen == [("Squaring", done, 5) for done in range(1, 6)]


def test_one_job_stays_on_the_calling_thread_and_nested_work_on_its_own():
    def threads(_):
        return {threading.get_ident(), *run_each(lambda _: threading.get_ident(), range(4))}

    with running(1):
        assert run_each(threads, range(3)) == [{threading.get_ident()}] * 3
    with running(2):
        assert all(len(each) == 1 for each in run_each(threads, range(6)))


def test_an_interrupt_drops_the_blocks_that_have_not_started():
    started = []

    def task(item):
        started.append(item)
        time.sleep(0.01)
        if item == 2:
            raise KeyboardInterrupt

    with running(2), pytest.raises(KeyboardInterrupt):
        run_each(task, range(1000))
    assert len(started) < 500


def test_blas_is_serial_during_a_run_and_restored_after():
    def limits():
        return [pool["num_threads"] for pool in threadpool_info()]

    before = limits()
    with running():
        assert set(limits()) <= {1}
    assert limits() == before


@pytest.mark.parametrize("shape", [(1, 1), (5, 3000), (3000, 5), (700, 700)])
def test_blocks_and_tiles_cover_everything_once(shape):
    covered = np.zeros(shape, int)
    for rows, columns in tiles(*shape, pair_work=500):
        covered[rows, columns] += 1
    for rows in blocks(shape[0], row_work=1e5):
        covered[rows] += 1
    assert (covered == 2).all()


def test_no_jobs_is_an_error():
    with pytest.raises(InputError, match="jobs"), running(0):
        pass


def test_a_containers_quota_bounds_the_threads(monkeypatch):
    monkeypatch.setattr("joblib.cpu_count", lambda: 1)  # which reads the control group's
    monkeypatch.setattr(runner, "_cores", runner._cores.__wrapped__)
    threads = runner.run_each(lambda _: threading.get_ident(), range(9))
    assert set(threads) == {threading.get_ident()}


FORKING = """
import os, signal, numpy as np, allsorts
from allsorts.core import forks

def in_child(call):
    if not (child := os.fork()):
        signal.alarm(60)
        try:
            call()
            print("ran", flush=True)
        except allsorts.InputError as error:
            print("refused" if "spawn" in str(error) else error, flush=True)
        os._exit(0)
    os.waitpid(child, 0)

read = lambda: allsorts.read("t.csv")
in_child(read)
read()
forks.PATIENCE_SECONDS = 0.2
in_child(read)
in_child(lambda: allsorts.gower({"x": [1, 2]}))
in_child(lambda: allsorts.dtw(np.eye(3)))
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="no process is forked here")
def test_a_forked_child_works_or_says_why_it_cannot(tmp_path):
    (tmp_path / "t.csv").write_text("id,x\na,1\nb,2\nc,4\n")
    printed = subprocess.check_output([sys.executable, "-c", FORKING], cwd=tmp_path, text=True)
    assert printed.split() == ["ran", "refused", "refused", "ran"]
