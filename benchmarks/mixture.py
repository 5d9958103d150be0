"""`mixture` against StepMix and KPrototypes on 50,000 synthetic mixed rows, with k given.

    python benchmarks/mixture.py

The peers get encoded arrays and one start. allsorts' time includes reading the frame and judging.
"""

import polars as pl
from kmodes.kprototypes import KPrototypes
from sklearn.metrics import adjusted_rand_score
from stepmix.stepmix import StepMix
from synthetic import Recipe, planted
from timing import Row, print_ratios, race

import allsorts


def main():
    frame, groups = planted(Recipe(50_000, 5, 14, separation=6, categorical=0.57, skewed=0), seed=1)
    numbers, words = pl.selectors.numeric(), pl.selectors.string()
    rows = frame.select(
        (numbers - numbers.mean()) / numbers.std(), words.rank("dense") - 1
    ).to_numpy()
    n_numbers = frame.select(numbers).width
    widths = {"gaussian_diag": n_numbers, "categorical": frame.width - n_numbers}
    layout = {model: {"model": model, "n_columns": width} for model, width in widths.items()}
    classes = StepMix(5, measurement=layout, random_state=0, progress_bar=0)
    prototypes, coded = (
        KPrototypes(5, n_init=1, random_state=0),
        list(range(n_numbers, frame.width)),
    )
    rivals = {
        "StepMix": lambda: classes.fit(rows).predict(rows),
        "KPrototypes": lambda: prototypes.fit_predict(rows, categorical=coded),
        "allsorts": lambda: allsorts.cluster(frame, 5, method="mixture").labels,
    }
    timed = race(rivals, repeats=1)
    for name, run in timed.items():
        print(f"ARI of {name}: {adjusted_rand_score(groups, run.answer):.3f}")
    ours, targets = timed["allsorts"].seconds, {"StepMix": 10, "KPrototypes": 20}
    print_ratios(
        [Row("50,000 mixed rows", p, timed[p].seconds, ours, t) for p, t in targets.items()]
    )


if __name__ == "__main__":
    main()
