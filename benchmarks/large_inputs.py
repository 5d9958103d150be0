"""Large synthetic inputs of each sort. Each writer fills a folder and gives the planted groups."""

from pathlib import Path

import numpy as np
import polars as pl
from PIL import Image, ImageDraw
from synthetic import Recipe, planted

K = 5


def write_texts(folder: Path, n: int, rng: np.random.Generator) -> np.ndarray:
    """Twenty words or so from a Zipf law; a third of them follow the group's own ranking."""
    syllables = np.array([c + v for c in "bdfgklmnprtvz" for v in "aeiou"])
    words = pl.Series(["".join(word) for word in rng.choice(syllables, (30_000, 3))])
    rankings = np.array([rng.permutation(len(words)) for _ in range(K + 1)])
    groups = rng.integers(K, size=n)
    owners = np.repeat(np.arange(n), rng.integers(10, 31, n))
    law = 1 / np.arange(3, len(words) + 3)
    ranks = rng.choice(len(words), len(owners), p=law / law.sum())
    sources = np.where(rng.random(len(owners)) < 1 / 3, groups[owners], K)
    used = pl.DataFrame({"id": owners, "text": words.gather(rankings[sources, ranks])})
    texts = used.group_by("id", maintain_order=True).agg(pl.col("text").str.join(" "))
    texts.write_csv(folder / "table.csv")
    return groups


def write_series(folder: Path, n: int, rng: np.random.Generator, steps: int = 0) -> np.ndarray:
    """Two variables, read ``steps`` times evenly, or else 30 to 70 times at random."""
    groups = rng.integers(K, size=n)
    owners = np.repeat(np.arange(n), steps or rng.integers(30, 71, n))
    times = np.tile(np.arange(steps) / steps, n) if steps else rng.random(len(owners))
    readings = {"id": owners, "time": times * (steps or 365)}
    for name in ("pulse", "pressure"):
        level, speed = rng.normal(size=K)[groups], rng.uniform(3, 15, K)[groups]
        level, phase = level + rng.normal(0, 0.3, n), rng.normal(0, 0.4, n)
        wave = np.sin(speed[owners] * times + phase[owners])
        readings[name] = level[owners] + wave + rng.normal(0, 0.5, len(owners))
    pl.DataFrame(readings).sort("id", "time").write_csv(folder / "series.csv", float_precision=3)
    pl.DataFrame({"id": np.arange(n)}).write_csv(folder / "table.csv")
    return groups


def write_sparse(folder: Path, n: int, rng: np.random.Generator) -> np.ndarray:
    """Fifty readings or so for each object, one to a row, of 300 tests of which most are rare."""
    groups, law = rng.integers(K, size=n), 1 / np.arange(10, 310)
    owners = np.repeat(np.arange(n), rng.integers(30, 71, n))
    tests = rng.choice(len(law), len(owners), p=law / law.sum())
    scores = rng.normal(size=(K, len(law)))[groups[owners], tests] + rng.normal(size=len(owners))
    readings = {
        "id": owners,
        "day": rng.integers(3650, size=len(owners)),
        "test": "T" + pl.Series(tests).cast(pl.String),
        "value": (10 + scores) * rng.lognormal(size=len(law))[tests],
    }
    frame = pl.DataFrame(readings).sort("id", "day")
    frame.write_csv(folder / "series.csv", float_precision=2)
    pl.DataFrame({"id": np.arange(n)}).write_csv(folder / "table.csv")
    return groups


def write_pictures(folder: Path, n: int, rng: np.random.Generator) -> np.ndarray:
    """JPEG files of 128 pixels square: a polygon whose corners and rough colour are the group's."""
    groups, colours = rng.integers(K, size=n), rng.uniform(30, 200, (K, 3))
    for at, group in enumerate(groups):
        picture = Image.new("RGB", (128, 128), tuple(rng.integers(215, 256, 3)))
        circle = *rng.uniform(56, 72, 2), rng.uniform(36, 52)
        colour = tuple((colours[group] + rng.normal(0, 15, 3)).astype(int))
        ImageDraw.Draw(picture).regular_polygon(circle, int(group) + 3, rng.normal(0, 5), colour)
        picture.save(folder / f"{at}.jpg")
    names = [f"{at}.jpg" for at in range(n)]
    pl.DataFrame({"photo": names}).with_row_index("id").write_csv(folder / "table.csv")
    return groups


def write_columns(folder: Path, n: int, rng: np.random.Generator) -> np.ndarray:
    """A thousand mixed columns, of which 200 carry the groups."""
    recipe = Recipe(n, K, n_fields=200, n_noise=800, separation=12, categorical=0.2, gaps=0.03)
    table, groups = planted(recipe, int(rng.integers(100)))
    table.with_row_index("id").write_csv(folder / "table.csv", float_precision=3)
    return groups


def write_levels(folder: Path, n: int, rng: np.random.Generator) -> np.ndarray:
    """Ten mixed columns, and a category with a level for every ten rows, of very unequal size."""
    table, groups = planted(Recipe(n, K, n_fields=10, separation=7), int(rng.integers(100)))
    n_levels = n // 10
    codes = rng.permutation(np.append(np.arange(n_levels), rng.zipf(1.2, n - n_levels) % n_levels))
    table = table.with_columns(shop="shop_" + pl.Series(codes).cast(pl.String))
    table.with_row_index("id").write_csv(folder / "table.csv", float_precision=3)
    return groups


def write_long_series(folder: Path, n: int, rng: np.random.Generator) -> np.ndarray:
    return write_series(folder, n, rng, steps=10_000)
