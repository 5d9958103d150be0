"""The time and memory of a whole Python process, and the score of the labels that it wrote."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from sklearn.metrics import adjusted_rand_score

# A child's peak memory starts from its parent's, so a small process stands in between.
_MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float
    megabytes: float


def cost_of(*arguments: object) -> Cost:
    """Run Python with the arguments. It keeps its bytecode, as an installed package has it."""
    start = time.perf_counter()
    command = [sys.executable, "-c", _MEASURE, sys.executable, *map(str, arguments)]
    settings = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, env=settings).stdout
    busy, peak = map(float, output.split())
    megabytes = peak * (1 if sys.platform == "darwin" else 1024) / 1e6
    return Cost(time.perf_counter() - start, busy, megabytes)


def agreement(groups: np.ndarray, labels: Path) -> float:
    return adjusted_rand_score(groups, pl.read_csv(labels, columns=["cluster"])["cluster"])


def show(work: str, n_rows: int, costs: list[Cost], index: float) -> float:
    """Print a row of a Markdown table, and return the best time."""
    seconds, peak = min(cost.seconds for cost in costs), max(cost.megabytes for cost in costs)
    times = f"{seconds:.1f} s | {min(cost.processor_seconds for cost in costs):.1f} s"
    print(f"| {work} | {n_rows:,} | {times} | {peak:,.0f} MB | {index:.3f} |", flush=True)
    return seconds
