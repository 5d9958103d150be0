"""What each part of the default earns: its scores with that part switched off.

    python benchmarks/ablation.py [FOLDER ...]

Each FOLDER (default: $ALLSORTS_DATA) is laid out as ``quality.py`` describes. The other columns are
synthetic tables of the sort that a part is meant for, in three draws each.
"""

import argparse
import os
from contextlib import ExitStack, nullcontext
from importlib import import_module
from pathlib import Path
from unittest.mock import patch

import numpy as np
import quality
from sampling import overlap, table_with_rare_group
from sklearn.metrics import adjusted_rand_score
from synthetic import many_groups, parallel_groups, rings

import allsorts

AUTO, ENSEMBLE, MEMBERS, PLACING = (
    import_module(f"allsorts.methods.auto{name}")
    for name in ("", ".ensemble", ".members", ".placing")
)
WITHOUT = {
    "nothing": nullcontext,
    "averaging over neighbours": lambda: patch.object(MEMBERS, "_diffused", lambda rows, _: rows),
    "evened components": lambda: patch.object(MEMBERS, "_half_whitened", lambda rows: rows),
    "whitening": lambda: patch.object(MEMBERS, "_whitened", lambda rows, _: rows),
    "weights on votes": lambda: patch.object(ENSEMBLE, "_merits", lambda x: np.ones(len(x))),
    "distinctness": lambda: patch.object(ENSEMBLE.Ensemble, "_distinctness", return_value=1),
    "`parallel`": lambda: patch.object(AUTO, "parallel_groups", return_value=[]),
    "`split`": lambda: patch.object(AUTO, "finer_groups", return_value=[]),
    "`spectral`": lambda: patch.object(AUTO, "traced_groups", return_value=[]),
    "`many groups`": lambda: patch.object(AUTO, "many_groups", return_value=[]),
    "the last split and merge": lambda: patch.object(
        PLACING, "split_and_merge", lambda _, estimate, **__: estimate
    ),
}
SYNTHETIC = {
    "Parallel": parallel_groups,
    "Rings": rings,
    "15 groups": lambda seed: many_groups(450, 15, 3, 20, seed),
    "60 groups": lambda seed: many_groups(3000, 60, 10, 8, seed),
}
SEEDS = range(100, 103)


def score(data, truth, count=None):
    return adjusted_rand_score(truth, allsorts.cluster(data, count).labels)


def row(sets):
    given = np.mean([score(objects, classes, classes.n_unique()) for objects, classes in sets])
    chosen = np.mean([score(*each) for each in sets])
    planted = [np.mean([score(*make(seed)) for seed in SEEDS]) for make in SYNTHETIC.values()]
    tables = (table_with_rare_group(20_000, 6, 2, 8, np.random.default_rng(seed)) for seed in SEEDS)
    rare = np.mean([overlap(allsorts.cluster(t, 5).labels, is_rare) for t, is_rare in tables])
    return [f"{given:.3f}", f"{chosen:.3f}", *(f"{each:.2f}" for each in (*planted, rare))]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", nargs="*", type=Path)
    folders = parser.parse_args().folders or [Path(os.environ["ALLSORTS_DATA"])]
    with ExitStack() as stack:
        paths = sorted(path for folder in folders for path in quality.sets_in(folder))
        sets = [stack.enter_context(quality.opened_set(path)) for path in paths]
        columns = ["Count given", "Count chosen", *SYNTHETIC, "Rare group"]
        print(f"| Without | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
        for part, switched_off in WITHOUT.items():
            with switched_off():
                print(f"| {part} | {' | '.join(row(sets))} |", flush=True)


if __name__ == "__main__":
    main()
