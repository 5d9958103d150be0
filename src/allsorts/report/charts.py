"""Colours, and the paths of small charts in a square of side 100 that the page stretches."""

import base64
import io
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from PIL import Image

from allsorts.core.arrays import Array, Floats
from allsorts.core.wording import figure

# Okabe and Ito's colours, three of Tol's, then ten more. Numbers and shapes always go with them.
PALETTE = (
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9",
    "#d55e00", "#332288", "#999933", "#882255", "#555555",
    "#8c4fe0", "#7bc940", "#8a5a2b", "#e0245e", "#0b5345",
    "#19c9c0", "#f7a08b", "#a9a3f0", "#111111", "#d8c400",
)  # fmt: skip
# Tol's muted colours, so that a state is not taken for a cluster.
STATE_COLOURS = (
    "#88ccee", "#cc6677", "#ddcc77", "#117733", "#332288",
    "#44aa99", "#aa4499", "#999933", "#882255", "#bbbbbb",
)  # fmt: skip
MOST_DRAWN = 40  # clusters in one chart
_CURVES = "low", "high", "mean", "median", "mode", "others"


def colour_of(cluster: int) -> str:
    """A cluster's colour."""
    return PALETTE[cluster % len(PALETTE)]


def ink_on(colour: str) -> str:
    """The colour of text that can be read on another."""
    brightness = np.dot(list(bytes.fromhex(colour[1:])), [0.299, 0.587, 0.114])
    return "#111" if brightness > 130 else "#fff"


def tint(cluster: int) -> str:
    """A style that sets a cluster's colour, and the colour of text on it."""
    colour = colour_of(cluster)
    return f"--c:{colour};--on:{ink_on(colour)}"


def width(share: float | None) -> str:
    """A share as a CSS length."""
    return f"{100 * min(abs(share or 0), 1):.1f}%"


def histogram(bars: Mapping[str, Any]) -> dict[str, str]:
    """The stepped outlines of the shares inside and outside a cluster, up to any given top."""
    top = bars.get("top") or max(*bars["inside"], *bars["outside"]) or 1
    step = 100 / len(bars["inside"])

    def outline(shares: Sequence[float]) -> str:
        steps = (f"V{100 - 97 * share / top:.0f}h{step:.2f}" for share in shares)
        return f"M0 100{''.join(steps)}V100"

    return {side: outline(bars[side]) for side in ("inside", "outside")}


def limits(profiles: Sequence[Mapping[str, Any]]) -> tuple[float, float]:
    """The ends of a scale that holds all the lines of some profiles."""
    shown = [y for each in profiles for name in _CURVES for y in each[name] or () if y is not None]
    return min(shown, default=0), max(shown, default=1)


def curve(profile: Mapping[str, Any]) -> dict[str, Any] | None:
    """The paths of a curve's profile, and the ends of its scale. None if it is too sparse."""
    lines = {name: np.array(profile[name], float) for name in _CURVES}
    if np.count_nonzero(known := ~np.isnan(lines["median"])) < 2:
        return None
    (low, high), grid = profile["limits"], np.array(profile["grid"])
    across = 100 * (grid - grid[0]) / np.ptp(grid)
    up = {name: 97 - 94 * (line - low) / (high - low or 1) for name, line in lines.items()}
    edge = np.r_[across[known], across[known][::-1]]
    band = _path(edge, np.r_[up["low"][known], up["high"][known][::-1]])
    paths = {name: _path(across, up[name]) for name in ("others", "mode", "mean", "median")}
    return {"paths": {"band": band, **paths}, "ticks": [figure(x, high - low) for x in (high, low)]}


def state_layers(profile: Mapping[str, Any]) -> list[dict[str, str]]:
    """The state, colour and outline of each layer of a state distribution plot, lowest first.

    Each outline reaches down to the axis, so the highest is drawn first and no seam shows.
    """
    shares = np.array(profile["shares"], float)
    tops, step = 100 - 100 * np.cumsum(shares, axis=0), 100 / shares.shape[1]

    layers = []
    for at in np.flatnonzero(shares.any(axis=1)).tolist():
        edge = "".join(f"V{height:.1f}h{step:.3f}" for height in tops[at].tolist())
        state, colour = profile["states"][at], STATE_COLOURS[at]
        layers.append({"state": state, "colour": colour, "path": f"M0 100{edge}V100"})
    return layers


def _path(across: Floats, up: Floats) -> str:
    points = zip(across.tolist(), up.tolist(), strict=False)
    drawn = " ".join(f"{x:.1f},{y:.1f}" for x, y in points if y == y)
    return drawn and f"M{drawn}"


def data_address(pixels: Array, format: str = "png") -> str:
    """A picture that is held in the page itself."""
    Image.fromarray(pixels).save(file := io.BytesIO(), format, quality=80)
    return f"data:image/{format};base64,{base64.b64encode(file.getvalue()).decode()}"
