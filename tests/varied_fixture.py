"""Models that lean on every constant of placing, for freezing: ``python THIS_FILE FOLDER``.

The groups overlap, so that a small change moves a confidence. There are many levels, real words
with plurals and function words, wild values, and series of unequal length. It uses only public
names, so that any release can run it.
"""

import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from PIL import Image

import allsorts

N_FITTED, N_ALL = 110, 140
SIDES = "visits.csv", "traces.csv", "panel.csv", "calls.csv", "apart.csv"
SENTENCES = (
    "the trains were late again and no buses came to the station 電車が遅れた",
    "she has been growing roses and grasses in her gardens for years 庭のばらが咲いた",
    "their prices are not as low as the shops across the street say 店の値段が高い",
)
PLAIN = "size", "trade", "weight", "income", "joined", "member"
MODELS = {  # the fields that count, and the options
    "auto": ((*PLAIN, "story", "visits"), {}),
    "kmedoids": (None, {"method": "kmedoids"}),
    "kmedoids-max": (PLAIN, {"method": "kmedoids", "scaling": "max"}),
    "hk-medoids": ((*PLAIN, "story", "likes"), {"method": "hk-medoids"}),
    "kmeans": (("photo", "location", "visits", "panel", "calls"), {"method": "kmeans"}),
    "kmeans-distances": ((*PLAIN, "apart"), {"method": "kmeans", "on": "distances"}),
    "spectral": ((*PLAIN, "story"), {"method": "spectral"}),
    "markov": (PLAIN, {"method": "markov"}),
    "markov-gaussian": (PLAIN, {"method": "markov", "kernel": "gaussian"}),
    "markov-cosine": (PLAIN, {"method": "markov", "kernel": "cosine"}),
    "mixture": ((*PLAIN, "story"), {"method": "mixture", "covariance": "diagonal"}),
    "functional": (PLAIN, {"method": "functional"}),
    "functional-curves": (("traces",), {"method": "functional"}),
    "shift": (("traces",), {"method": "kmedoids", "settings": {"traces": {"measure": "shift"}}}),
    "late-fusion": ((*PLAIN, "likes", "panel"), {"method": "late-fusion"}),
    "own-kind": (("woke", "weight"), {"method": "kmeans"}),
}


@dataclass(frozen=True)
class Cyclic(allsorts.Composite):
    """A user's kind, whose annotations do not say what it holds."""

    form = "numbers"
    period: float
    extras: dict

    @classmethod
    def fit(cls, values, *, period: float = 24):
        return cls(period, {"$array": (np.arange(3), np.float32(1), np.inf)})

    def prepare(self, values):
        return allsorts.Batch(values.values[:, None] % self.period, values.present)

    def distances(self, batch, other):
        apart = np.abs(batch.values - other.values.T).astype(np.float32)
        return np.minimum(apart, self.period - apart) * self.extras["$array"][1]


def write_varied(folder):
    rng, n = np.random.default_rng(0), N_ALL
    ids, group = [f"n{row:03}" for row in range(n)], np.arange(n) % 3
    near = lambda: np.where(rng.random(n) < 0.7, group, rng.integers(3, size=n))  # noqa: E731
    (folder / "photos").mkdir(parents=True)
    for shade in range(12):
        pixels = rng.integers(0, 120, (12, 12, 3), dtype=np.uint8)
        pixels[: 2 + shade // 2, :, shade % 3] += 130
        Image.fromarray(pixels).save(folder / f"photos/{shade}.png")
    income = np.exp(rng.normal(group, 1)) * np.where(np.arange(n) % 40 == 39, 1e4, 100)
    table = {
        "id": ids,
        "size": np.array(["small", "medium", "large"])[near()],
        "trade": [f"trade {3 * rng.integers(15) + own}" for own in near()],
        "weight": [f"{x:.0f} kg" for x in 60 + 8 * group + 6 * rng.standard_t(2, n)],
        "income": [f"{x:,.2f}" for x in income],
        "joined": [f"{rng.integers(1, 29):02}/{1 + 3 * own:02}/{98 + own % 2}" for own in near()],
        "member": [rng.choice([["Y", "yes"], ["no", "N"], ["n/a", "no"]][own]) for own in near()],
        "story": [" ".join(rng.choice(SENTENCES[own].split(), 7)) for own in near()],
        "likes": ["; ".join(rng.choice(SENTENCES[own].split()[:6], 2)) for own in near()],
        "photo": [f"photos/{3 * rng.integers(4) + own}.png" for own in near()],
        "lat": rng.normal(50 + group, 1),
        "lon": rng.normal(4, 1, n),
        "woke": (8 * group + rng.normal(0, 3, n)) % 24,
    }
    table = pl.DataFrame(table).with_columns(pl.col("weight").replace("60 kg", None))
    visits = [
        {"id": ids[row], "day": day, "test": test, "result": rng.normal(group[row] * day / 9)}
        for row in range(n)
        for day in range(2 + row % 13)
        for test in ("Na", "K")
    ]
    moved = rng.normal(group, 0.6)
    traces = {f"{at}": np.exp(-((at / 4 - moved - 2) ** 2)) for at in range(24)}
    panel = {f"gene {at}": group + rng.standard_t(2, n) for at in range(4)}
    ends = np.nonzero(
        np.tril(rng.random((n, n)) < np.where(group[:, None] == group, 0.15, 0.03), -1)
    )
    apart = np.abs(moved[:, None] - moved).round(1)
    sides = [
        pl.DataFrame(visits),
        pl.DataFrame({"id": ids} | traces),
        pl.DataFrame({"id": ids} | panel),
        pl.DataFrame({"source": np.array(ids)[ends[0]], "target": np.array(ids)[ends[1]]}),
        pl.DataFrame({"id": ids} | dict(zip(ids, apart, strict=True))),
    ]
    for name, frame in zip(("all.csv", *SIDES), (table, *sides), strict=True):
        frame.write_csv(folder / name, float_precision=1 if name == "apart.csv" else 2)
    table.head(N_FITTED).write_csv(folder / "fitted.csv", float_precision=2)


def freeze_varied(folder):
    """Write inputs, models of some of the objects, and their answers for all."""
    write_varied(folder)
    allsorts.register_kind("cyclic", Cyclic)
    sides = [folder / name for name in SIDES]
    objects = allsorts.read(folder / "fitted.csv", *sides, kinds={"woke": "cyclic"})
    answers = []
    for name, (used, options) in MODELS.items():
        weights = {
            field: float(field in used if used else field != "woke") for field in objects.kinds
        }
        allsorts.cluster(objects, 3, weights=weights, **options).save(folder / f"{name}.allsorts")
        placed = allsorts.load(folder / f"{name}.allsorts").assign(folder / "all.csv", *sides)
        columns = placed.to_frame().select("cluster", "confidence", "outlier")
        answers.append(columns.with_columns(model=pl.lit(name)))
    pl.concat(answers).write_csv(folder / "answers.csv", float_precision=5)
    (folder / "fitted.csv").unlink()


if __name__ == "__main__":
    freeze_varied(Path(sys.argv[1]))
