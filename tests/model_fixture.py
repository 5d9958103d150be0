"""Synthetic objects of every kind, and the maker of the frozen model files.

``python tests/model_fixture.py`` writes the schema of the current format to
``tests/models/version-N/``. With ``--release`` it freezes models there too. Once a format is
released, never run it again for that version.
"""

import json
import sys
from pathlib import Path

import msgspec
import numpy as np
import polars as pl
from PIL import Image

import allsorts
from allsorts.kinds import BUILT_IN, Kind
from allsorts.methods import METHODS
from allsorts.model.storage.record import VERSION, ModelRecord, SpaceRecord, stored_kinds

FROZEN = Path(__file__).parent / "models"
INPUTS = (
    "people.csv",
    "labs.csv",
    "spectra.csv",
    "panel.csv",
    "homes.csv",
    "friends.csv",
    "apart.csv",
    "orders.csv",
)
LARGE = "wide.csv", "long.csv"
BULKY = ("photo", "remarks", "likes", "spectra", "panel", "friends", "apart")
OPTIONS = {
    "id": "person",
    "kinds": {"remarks": "text", "likes": "tags", "size": "ordinal"},
    "settings": {"size": {"order": ["wee", "fair", "vast"]}, "remarks": {"measure": "tfidf"}},
    "ignore": "secret_column",
    "outcomes": "secret_outcome",
}


def write_every_kind(folder, n=36, wanted=INPUTS[:4]):
    """Files for two clear groups, even rows and odd, with some parts missing.

    Gives the paths of those that are wanted. All of `INPUTS` together hold every kind.
    """
    rng, folder = np.random.default_rng(0), Path(folder)
    (folder / "secret_photos").mkdir(parents=True)
    ids, odd = [f"secret-id-{row}" for row in range(n)], np.arange(n) % 2
    for row in range(n):
        pixels = rng.integers(0, 40, (8, 8, 3), dtype=np.uint8)
        pixels[:4, :, 2 * odd[row]] += 200
        Image.fromarray(pixels).save(folder / f"secret_photos/{row}.png")
    words = [["cough", "fever", "chills", "ache"], ["rash", "itch", "blister", "sting"]]
    people = {
        "person": ids,
        "age": (30 + 30 * odd + rng.normal(0, 2, n)).round(1),
        "town": [["Köln", "Nîmes"][side] for side in odd],
        "size": [rng.choice([["wee", "fair"], ["vast"]][side]) for side in odd],
        "seen": [f"{2001 + 9 * side}-03-{rng.integers(10, 28)}" for side in odd],
        "remarks": [" ".join(rng.choice(words[side], 3, replace=False)) for side in odd],
        "likes": [", ".join(rng.choice(words[side], 2, replace=False)) for side in odd],
        "photo": [None if row == 4 else f"secret_photos/{row}.png" for row in range(n)],
        "woke": [f"{(23 + 12 * side + row % 3) % 24}:{row + 10}" for row, side in enumerate(odd)],
        "route": [" > ".join(rng.permutation(words[side])) for side in odd],
        "secret_column": [f"secret-cell-{row % 3}" for row in range(n)],
        "secret_outcome": [["secret-well", "secret-ill"][side] for side in odd],
    }
    labs = [
        {"person": ids[row], "day": day, "iron": 5 + odd[row] * (3 + day), "salt": 9 - odd[row]}
        for row in range(n)
        for day in range(0 if row == 5 else 3 + row % 3)
    ]
    noise = lambda column: column + pl.Series(rng.normal(0, 0.1, len(labs))).round(2)  # noqa: E731
    spectra = {
        f"{at}": np.sin(at / 40 + 2 * odd) + rng.normal(0, 0.05, n) for at in range(400, 520, 10)
    }
    panel = {f"gene {name}": 4 * odd + rng.normal(0, 1, n) for name in "abc"}
    homes = {"lat": 51 - 7 * odd + rng.normal(0, 0.3, n), "lon": rng.normal(6, 0.3, n)}
    starts, ends = np.nonzero(
        np.triu(rng.random((n, n)) < np.where(odd[:, None] == odd, 0.6, 0.02), 1)
    )
    hidden = 6 * odd[:, None] + rng.normal(0, 1, (n, 2))
    apart = np.linalg.norm(hidden[:, None] - hidden, axis=2)
    frames = [
        pl.DataFrame(people),
        pl.DataFrame(labs).with_columns(noise(pl.col("iron")), noise(pl.col("salt"))),
        pl.DataFrame({"person": ids} | spectra),
        pl.DataFrame({"person": ids} | panel),
        pl.DataFrame({"person": ids} | homes),
        pl.DataFrame({"source": np.array(ids)[starts], "target": np.array(ids)[ends]}),
        pl.DataFrame({"person": ids} | dict(zip(ids, apart, strict=True))),
        pl.DataFrame(
            {"person": ids[row], "drug": words[odd[row]][at] + " cure"}
            for row in range(n)
            for at in rng.integers(0, 4, 5)
        ),
    ]
    for name, frame in zip(INPUTS, frames, strict=True):
        frame.write_csv(folder / name, float_precision=3)
    return [folder / name for name in wanted]


def declared_schema():
    """Every type that a model file can hold, without the names that classes have in the code."""

    def shape(info):
        if isinstance(info, msgspec.inspect.StructType | msgspec.inspect.DataclassType):
            tag = {"type": info.tag} if getattr(info, "tag", None) else {}
            return tag | {field.name: shape(field.type) for field in info.fields}
        if isinstance(info, msgspec.inspect.CustomType):
            return "kind" if issubclass(info.cls, Kind) else info.cls.__name__.lower()
        inner = [getattr(info, name) for name in ("item_type", "value_type") if hasattr(info, name)]
        inner = list(
            map(shape, [*inner, *getattr(info, "types", ()), *getattr(info, "item_types", ())])
        )
        name = type(info).__name__.removesuffix("Type").lower()
        return {name: sorted(inner, key=str) if name == "union" else inner} if inner else name

    kinds = {name: cls for name, cls in stored_kinds().items() if name in BUILT_IN or ":" in name}
    roots = {"model": ModelRecord, "space": SpaceRecord, **kinds}
    return {name: shape(msgspec.inspect.type_info(cls)) for name, cls in roots.items()}


def write_schema(folder):
    lines = (
        f"{json.dumps(name)}: {json.dumps(shape)}" for name, shape in declared_schema().items()
    )
    folder.mkdir(exist_ok=True)
    (folder / "schema.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


def freeze(folder):
    """Write inputs, a model for each method and the answers that they must always give."""
    objects = allsorts.read(*write_every_kind(folder, wanted=INPUTS), **OPTIONS)
    answers = {}
    for method in METHODS:
        # One model with every kind is enough, and the files stay small.
        weights = {} if method == "kmedoids" else dict.fromkeys(BULKY, 0)
        result = allsorts.cluster(objects, 2, method=method, weights=weights).renamed({0: "first"})
        result.save(folder / f"{method}.allsorts")
        answers[method] = {
            "labels": result.labels.tolist(),
            "confidence": result.confidence.round(4).tolist(),
        }
    (folder / "answers.json").write_text(json.dumps(answers))
    freeze_large(folder / "large")


def write_large(folder, n=24):
    """A table wide enough to be condensed, and series long enough for a coarser grid."""
    rng, odd = np.random.default_rng(0), np.arange(n) % 2
    folder.mkdir()
    columns = {f"x{at}": rng.normal(0.5 * odd + rng.normal(0, 0.1, n)) for at in range(110)}
    table = pl.DataFrame({"id": np.arange(n)} | columns)
    steps = table.select("id").join(pl.DataFrame({"time": np.arange(40)}), how="cross")
    waves = np.sin(steps["time"] / (4 + steps["id"] % 2)) + rng.normal(0, 0.5, len(steps))
    table.write_csv(folder / LARGE[0], float_precision=1)
    steps.with_columns(value=waves).write_csv(folder / LARGE[1], float_precision=1)
    return [folder / name for name in LARGE]


def freeze_large(folder):
    """The default's model of `write_large`, with its answers for objects that have gaps."""
    table, series = write_large(folder)
    model = allsorts.cluster([table, series], 3).model
    model.save(folder / "auto.allsorts")
    pl.read_csv(table).with_columns(x7=None).write_csv(table)
    model.assign(table, series).to_polars().write_csv(folder / "answers.csv", float_precision=4)


if __name__ == "__main__":
    write_schema(FROZEN / f"version-{VERSION}")
    if sys.argv[1:] == ["--release"]:
        freeze(FROZEN / f"version-{VERSION}")
