import os
import runpy
import subprocess
import sys

import pytest

from allsorts.kernels.jit import kernel

DOUBLING = """
from allsorts.kernels.jit import kernel

@kernel
def twice(x):
    return 2 * x

print(twice(21))
"""


def test_a_kernel_runs_where_no_cache_can_be_written(tmp_path):
    script, blocked = tmp_path / "doubling.py", tmp_path / "__pycache__"
    script.write_text(DOUBLING)
    blocked.touch()  # unlike a permission, a file in a folder's place also stops root
    places = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked))
    printed = subprocess.check_output([sys.executable, script], env=os.environ | places, text=True)
    assert printed == "42\n"
    assert not list(tmp_path.rglob("*.nbi"))


@pytest.mark.parametrize("fault", ["cut index", "cut code", "folder for code"])
def test_a_damaged_cache_is_passed_over_and_mended_if_it_can_be(tmp_path, fault):
    def fresh():
        """As a new process would have it."""
        return kernel(runpy.run_path(str(script), run_name="__main__")["twice"])

    (script := tmp_path / "plain.py").write_text("def twice(x):\n    return 2 * x\n")
    assert fresh()(21) == 42
    [file] = tmp_path.rglob("*.nbi" if fault == "cut index" else "*.nbc")
    file.write_bytes(file.read_bytes()[:40])
    if fault == "folder for code":
        file.unlink()
        file.mkdir()
    assert fresh()(21) == 42
    assert (again := fresh())(21) == 42
    assert bool(again.stats.cache_hits) == fault.startswith("cut")
