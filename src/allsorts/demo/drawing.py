"""Small pictures of potted plants."""

import io

import numpy as np
from PIL import Image, ImageDraw

_SIDE, _OVERSAMPLING = 96, 2
_POT = [(0.36, 0.78), (0.64, 0.78), (0.6, 0.97), (0.4, 0.97)]
_ROOT = 0.5 + 0.78j  # points are complex numbers, in shares of the side, with y running down
_PETALS = ["#e0508a", "#d9468f", "#e86a9a", "#c94aa6"]


def drawn_plant(flowers: bool, rng: np.random.Generator) -> bytes:
    """A PNG of tall stems in flower, or of a low rosette of leaves."""
    picture = Image.new("RGB", (_SIDE * _OVERSAMPLING,) * 2, "#faf7f0")
    pen = ImageDraw.Draw(picture)
    green = tuple(rng.integers([40, 115, 50], [75, 150, 80]).tolist())
    (_draw_stems if flowers else _draw_rosette)(pen, green, rng)
    pen.polygon(_pixels(*(complex(*corner) for corner in _POT)), "#b5653c")
    picture.reduce(_OVERSAMPLING).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def _draw_stems(pen: ImageDraw.ImageDraw, green: tuple[int, ...], rng: np.random.Generator) -> None:
    colour = _PETALS[rng.integers(len(_PETALS))]
    for lean in np.array([-0.38, 0, 0.38]) + rng.normal(0, 0.05, 3):
        head = _ROOT - 1j * np.exp(1j * lean) * rng.uniform(0.5, 0.62)
        pen.line(_pixels(_ROOT, head), green, width=4)
        for petal in np.exp(2j * np.pi * (np.arange(6) / 6 + rng.random())):
            pen.circle(_pixels(head + 0.06 * petal)[0], 8, colour)
        pen.circle(_pixels(head)[0], 6, "#f2c230")


def _draw_rosette(
    pen: ImageDraw.ImageDraw, green: tuple[int, ...], rng: np.random.Generator
) -> None:
    for lean in np.linspace(-1.35, 1.35, rng.integers(7, 11)):
        leaf = -1j * np.exp(1j * (lean + rng.normal(0, 0.05))) * rng.uniform(0.34, 0.44)
        outline = _ROOT + leaf * np.array([0, 0.55 + 0.13j, 1, 0.55 - 0.13j])
        pen.polygon(_pixels(*outline), green, "#24502c")


def _pixels(*points: complex) -> list[tuple[float, float]]:
    size = _SIDE * _OVERSAMPLING
    return [(point.real * size, point.imag * size) for point in points]
