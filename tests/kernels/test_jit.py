import os
import subprocess
import sys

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
