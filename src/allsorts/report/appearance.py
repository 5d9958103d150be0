"""What the page and its charts have in common: colours, shapes, and marks on figures."""

import base64
import io

import numpy as np
from PIL import Image

from allsorts.core.arrays import Array

# Okabe and Ito's colours, three of Tol's, then ten more. Numbers and shapes always go with them.
PALETTE = (
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9",
    "#d55e00", "#332288", "#999933", "#882255", "#555555",
    "#8c4fe0", "#7bc940", "#8a5a2b", "#e0245e", "#0b5345",
    "#19c9c0", "#f7a08b", "#a9a3f0", "#111111", "#d8c400",
)  # fmt: skip
# Shapes tell the colours apart for those who cannot, and when the twenty run out. Each is a path
# about the origin, of about the area of the first, which is a disc of radius 1.
SHAPES = (
    "M1 0A1 1 0 0 0-1 0A1 1 0 0 0 1 0Z",
    "M0-1.3 1.13.65H-1.13Z",
    "M-.92-.92H.92V.92H-.92Z",
    "M0-1.3 1.3 0 0 1.3-1.3 0Z",
    "M0 1.3 1.13-.65H-1.13Z",
    "M-.4-1.3h.8v.9h.9v.8h-.9v.9h-.8v-.9h-.9v-.8h.9Z",
    "M0-1.5.41-.57 1.43-.46.67.22.88 1.21 0 .7-.88 1.21-.67.22-1.43-.46-.41-.57Z",
)
# Tol's muted colours, so that a state is not taken for a cluster.
STATE_COLOURS = (
    "#88ccee", "#cc6677", "#ddcc77", "#117733", "#332288",
    "#44aa99", "#aa4499", "#999933", "#882255", "#bbbbbb",
)  # fmt: skip
# Of the profile's cells, by how far they lie below or above the total. Blue and orange differ
# to the colour-blind too.
SHADE_COLOURS = {
    -3: "#9ec5e8",
    -2: "#c6ddf1",
    -1: "#e7f1f9",
    1: "#fef0e0",
    2: "#fdd9b0",
    3: "#fbb97a",
}
MOST_DRAWN = 40  # clusters in one chart, or with a card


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


def about(text: str, is_exact: bool) -> str:
    """A figure, marked if it is neither exact nor a bound."""
    return text if is_exact or text[0] in "<>≥≤" else f"≈{text}"


def data_address(pixels: Array, format: str = "png") -> str:
    """A picture that is held in the page itself."""
    Image.fromarray(pixels).save(file := io.BytesIO(), format, quality=80)
    return f"data:image/{format};base64,{base64.b64encode(file.getvalue()).decode()}"
