import subprocess
import sys

import pytest

HEAVY = {"numpy", "numba", "polars", "pandas", "scipy", "sklearn"}
RUN = """
import sys
from allsorts.cli import main
try:
    main(sys.argv[1:])
except SystemExit as exit:
    assert not exit.code
threads = "polars" in sys.modules and sys.modules["polars"].thread_pool_size()
print(f"threads={threads}", *sys.modules)
"""


def loaded_by(*arguments):
    done = subprocess.run(
        [sys.executable, "-c", RUN, *arguments], capture_output=True, text=True, check=True
    )
    return set(done.stdout.splitlines()[-1].split())


@pytest.mark.parametrize("arguments", [["--help"], ["--version"], ["cluster", "--help"]])
def test_help_loads_nothing_heavy(arguments):
    assert not loaded_by(*arguments) & HEAVY


def test_a_run_needs_neither_scikit_learn_nor_pandas_and_keeps_to_its_jobs(tmp_path):
    (tmp_path / "t.csv").write_text("x\n1\n2\n8\n9\n")
    loaded = loaded_by("cluster", tmp_path / "t.csv", "-o", tmp_path, "--jobs", "1")
    assert not loaded & {"sklearn", "pandas"}
    assert "threads=1" in loaded


def test_a_spec_files_jobs_are_known_before_polars_starts(tmp_path):
    (tmp_path / "t.csv").write_text("x\n1\n2\n")
    (tmp_path / "s.toml").write_text("jobs = 1")
    assert "threads=1" in loaded_by("inspect", tmp_path / "t.csv", "--spec", tmp_path / "s.toml")
