"""The catalogue's files.

There are four groups. Each part shows one yes/no trait, which two groups have and two lack, so no
part alone can tell more than two kinds of plant apart.
"""

from typing import Any, NamedTuple

import numpy as np
import polars as pl

from allsorts.demo.drawing import drawn_plant

INPUTS = ("plants.csv", "growth.csv")
OUTCOME = "group"


class Traits(NamedTuple):
    """What a group's plants have in common."""

    likes_sun: bool  # shown by the attributes
    is_hardy: bool  # by the description
    is_quick: bool  # by the growth series
    flowers: bool  # by the picture


GROUPS = {
    "succulent": Traits(likes_sun=True, is_hardy=False, is_quick=False, flowers=False),
    "meadow flower": Traits(likes_sun=True, is_hardy=True, is_quick=True, flowers=True),
    "woodland fern": Traits(likes_sun=False, is_hardy=True, is_quick=False, flowers=False),
    "tropical vine": Traits(likes_sun=False, is_hardy=False, is_quick=True, flowers=True),
}
_N_PLANTS = 240
_LACKS = [None, "description", "growth", "picture"]
_CHANCES = [0.82, 0.06, 0.06, 0.06]
_GAP_CHANCE = 0.03

_HARDY = [
    "hardy", "tough", "outdoor", "garden", "border",
    "perennial", "frost-proof", "rugged", "wintry", "sturdy",
]  # fmt: skip
_TENDER = [
    "tender", "delicate", "indoor", "potted", "exotic",
    "houseplant", "warm", "sheltered", "fragile", "heated",
]  # fmt: skip


def catalogue() -> dict[str, bytes]:
    """The contents of each file, by its path within the catalogue's folder."""
    rng = np.random.default_rng(0)
    files: dict[str, bytes] = {}
    plants, readings = [], []
    for number in range(1, _N_PLANTS + 1):
        plant, group = f"P{number:03}", str(rng.choice(list(GROUPS)))
        traits, lacks = GROUPS[group], _LACKS[rng.choice(len(_LACKS), p=_CHANCES)]
        row = {"id": plant, **_attributes(traits.likes_sun, rng)}
        row["description"] = None if lacks == "description" else _description(traits.is_hardy, rng)
        row["picture"] = None if lacks == "picture" else f"pictures/{plant}.png"
        plants.append(row | {OUTCOME: group})
        if row["picture"]:
            files[row["picture"]] = drawn_plant(traits.flowers, rng)
        if lacks != "growth":
            readings += [{"id": plant, **reading} for reading in _growth(traits.is_quick, rng)]
    tables = (pl.DataFrame(rows).write_csv().encode() for rows in (plants, readings))
    return dict(zip(INPUTS, tables, strict=True)) | files


def _attributes(likes_sun: bool, rng: np.random.Generator) -> dict[str, Any]:
    soils = [0.65, 0.25, 0.1, 0] if likes_sun else [0, 0.1, 0.25, 0.65]
    attributes = {
        "sun_hours": round(rng.normal(8 if likes_sun else 3.5, 1), 1),
        "water_ml_a_week": round(rng.lognormal(4.8 if likes_sun else 6, 0.3), -1),
        "soil_ph": round(rng.normal(7.2 if likes_sun else 5.9, 0.35), 1),
        "soil": str(rng.choice(["sand", "chalk", "loam", "peat"], p=soils)),
        "price": round(rng.lognormal(2.2, 0.35), 2),
    }
    return {name: None if rng.random() < _GAP_CHANCE else v for name, v in attributes.items()}


def _description(is_hardy: bool, rng: np.random.Generator) -> str:
    *firsts, last = rng.choice(_HARDY if is_hardy else _TENDER, 6, replace=False)
    return f"Buyers call this plant {', '.join(firsts)} and {last}."


def _growth(is_quick: bool, rng: np.random.Generator) -> list[dict[str, Any]]:
    """Measurements on irregular days, for a season of uneven length."""
    days = np.cumsum([0, *rng.integers(7, 21, rng.integers(7, 13))])
    start, vigour = rng.uniform(4, 7), rng.lognormal(0, 0.15)
    gain = vigour * (50 / (1 + np.exp((50 - days) / 12)) if is_quick else days / 16)
    heights = (start + gain) * rng.lognormal(0, 0.04, len(days))
    leaves = rng.poisson(4 + gain / 2)
    return [
        {"day": day, "height_cm": round(height, 1), "leaves": count}
        for day, height, count in zip(days.tolist(), heights.tolist(), leaves.tolist(), strict=True)
    ]
