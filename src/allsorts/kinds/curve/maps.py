"""The matrices of linear semimetrics (Ferraty and Vieu, 2006, chapter 3)."""

import numpy as np

from allsorts.core.arrays import Floats
from allsorts.core.errors import InputError
from allsorts.kernels.linalg import leading_directions


def most_knots(n_points: int, order: int) -> int:
    """How many interior knots a grid can support; negative when it is too short for any spline."""
    return (n_points - order - 4) // 2


def derivative_map(grid: Floats, order: int, knots: int, quadrature: str = "exact") -> Floats:
    """The L2 distance of a derivative of the least-squares spline of degree ``order + 2``.

    ``gauss6`` looks at just six places, as the authors' routines do, and so misses narrow peaks.
    """
    from scipy.interpolate import BSpline  # slow to import, and most inputs have no curves

    if knots > most_knots(len(grid), order):
        raise InputError(
            f"A derivative of order {order} with {knots} knots needs curves of at least "
            f"{2 * knots + order + 4} points; these have {len(grid)}. Use fewer knots."
        )
    degree, breaks = order + 2, np.linspace(grid[0], grid[-1], knots + 2)
    splines = BSpline(np.pad(breaks, degree, "edge"), np.eye(knots + degree + 1), degree)
    nodes, weights = _gauss(breaks, 3) if quadrature == "exact" else _gauss(breaks[[0, -1]], 6)
    return np.linalg.pinv(splines(grid)).T @ splines(nodes, order).T * np.sqrt(weights)


def fourier_map(grid: Floats, order: int, terms: int, period: float) -> Floats:
    """The same for a derivative of the least-squares Fourier series with an odd number of terms."""
    if terms % 2 == 0 or terms > max(len(grid) // 3, 1):
        raise InputError(
            f"The number of Fourier terms must be odd and at most a third of the {len(grid)} "
            f"points; got {terms}."
        )
    rates = 2 * np.pi / period * np.repeat(np.arange(terms // 2 + 1), 2)[1:]
    phases = np.pi / 2 * (1 - np.arange(terms) % 2)  # 1, sine, cosine, sine, ...

    def basis(times: Floats, order: int) -> Floats:
        return rates**order * np.sin(np.outer(times - grid[0], rates) + phases + order * np.pi / 2)

    nodes, weights = _gauss(np.linspace(grid[0], grid[-1], terms + 1), 6)
    return np.linalg.pinv(basis(grid, 0)).T @ basis(nodes, order).T * np.sqrt(weights)


def pca_map(curves: Floats, components: int) -> Floats:
    """Scores on the leading directions of the curves, which are not centred."""
    return leading_directions(curves, components)[0]


def _gauss(breaks: Floats, count: int) -> tuple[Floats, Floats]:
    """Gauss-Legendre nodes and weights, ``count`` in each interval."""
    nodes, weights = np.polynomial.legendre.leggauss(count)
    halves = np.diff(breaks)[:, None] / 2
    return (breaks[:-1, None] + halves * (nodes + 1)).ravel(), (halves * weights).ravel()
