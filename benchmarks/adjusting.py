"""What adjusting costs where there are effects to remove. In study_options.py there are none.

    python benchmarks/adjusting.py [ROWS]

A synthetic table with four groups, eight sites and an effect of age is clustered from its file in
turn with and without ``adjust``. Without it the table has no such effects, so that both runs find
the same groups.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

import allsorts
from allsorts.algorithms.scores import adjusted_rand

NUMBERS, CATEGORIES, REPEATS = 12, 4, 3


def table(size: int, effect: float) -> tuple[pl.DataFrame, np.ndarray]:
    """The rows, and the group of each."""
    rng = np.random.default_rng(0)
    group, site, age = rng.integers([[0], [0], [20]], [[4], [8], [80]], (3, size))
    numbers = rng.normal(0, 1.5, (4, NUMBERS))[group] + rng.normal(size=(size, NUMBERS))
    numbers += effect * (rng.normal(0, 3, (8, NUMBERS))[site] + age[:, None] / 20)
    columns = {f"number {chr(97 + at)}": own.round(3) for at, own in enumerate(numbers.T)}
    for at in range(CATEGORIES):
        odds = rng.normal(size=(4, 4))[group] + effect * rng.normal(size=(8, 4))[site]
        levels = (odds + rng.gumbel(size=(size, 4))).argmax(axis=1)
        columns[f"label {chr(97 + at)}"] = pl.Series(["red", "green", "blue", "grey"])[levels]
    return pl.DataFrame({**columns, "site": pl.Series(list("ABCDEFGH"))[site], "age": age}), group


def main(size: int) -> None:
    """Print the best times of each, and their ratios."""
    runs = {"plain": {"ignore": ["site", "age"]}, "adjusted": {"adjust": ["site", "age"]}}
    times: dict[str, list[tuple[float, float]]] = {name: [] for name in runs}
    with tempfile.TemporaryDirectory() as folder:
        for effect, name in enumerate(runs):
            rows, groups = table(size, effect)
            rows.write_csv(Path(folder, f"{name}.csv"))
            allsorts.cluster(rows[:2000], **runs[name]).describe()  # compiles the kernels
        for name in [*runs] * REPEATS:
            wall, cpu = time.perf_counter(), time.process_time()
            result = allsorts.cluster(Path(folder, f"{name}.csv"), **runs[name])
            result.describe()
            times[name].append((time.perf_counter() - wall, time.process_time() - cpu))
            if len(times[name]) == REPEATS:
                wall, cpu = np.min(times[name], axis=0)
                agreement = adjusted_rand(groups, result.labels)
                print(f"{name}: {wall:.2f} s, {cpu:.2f} s of CPU, adjusted Rand {agreement:.3f}")
    wall, cpu = np.min(times["adjusted"], axis=0) / np.min(times["plain"], axis=0)
    print(f"Adjusting takes {wall:.2f} times as long, and {cpu:.2f} times the CPU.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
