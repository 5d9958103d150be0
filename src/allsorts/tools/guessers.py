"""Two guesses at each gap: a normal distribution's, and the nearest neighbours'."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np

from allsorts.algorithms.gaussian import MultivariateNormal
from allsorts.core.arrays import Floats, Ints, Mask
from allsorts.core.runner import blocks, run_each
from allsorts.kernels.nearest import nearest
from allsorts.space import Space
from allsorts.tools.targets import Target

Cells: TypeAlias = Mapping[str, Floats]  # the plain values of each field

_NEIGHBOURS = 16
_MOST_DONORS = 5000
_PART_COLUMNS = 16  # the leading coordinates of a text, series or picture that the normal sees
_LEAST_ROWS = 64  # in a block


@dataclass(frozen=True)
class Guessers:
    """What both guesses need. In every space here the first part is the table."""

    targets: Mapping[str, Target]
    gaussian: MultivariateNormal
    donors: Space  # their own gaps are filled, so that none seems near by sharing few fields
    donated: Cells  # with the gaps

    @classmethod
    def fit(cls, targets: Mapping[str, Target], space: Space, cells: Cells, others: Floats) -> Self:
        """Learn from objects in random order. ``others`` holds their `part_columns`."""
        rows = _columns(targets, cells, others)
        gaussian = MultivariateNormal.fit(rows, _usual_ridge(rows))
        donated = {name: plain[:_MOST_DONORS] for name, plain in cells.items()}
        guesses = _split(targets, gaussian.filled(rows[:_MOST_DONORS], _usual_ridge(rows)))
        whole = {
            name: np.where(np.isnan(plain), targets[name].decided(guesses[name]), plain)
            for name, plain in donated.items()
        }
        return cls(
            targets, gaussian, holding(space.take(slice(_MOST_DONORS)), targets, whole), donated
        )

    def by_gaussian(self, cells: Cells, others: Floats, ridge: float) -> dict[str, Floats]:
        """Each field's columns for every object, with the gaps filled."""
        rows = _columns(self.targets, cells, others)
        return _split(self.targets, self.gaussian.filled(rows, ridge))

    def by_neighbours(self, space: Space, wanted: Mapping[str, Mask]) -> dict[str, Floats]:
        """A guess for each wanted cell, from the nearest donors that have the field."""
        asking = np.flatnonzero(np.any(list(wanted.values()), axis=0))
        barred = {
            name: np.where(np.isnan(self.donated[name]), np.inf, 0).astype(np.float32)
            for name in wanted
        }

        def guess(block: slice) -> list[Floats]:
            rows = asking[block]
            distances = space.take(rows).distances(self.donors)
            return [
                self._averaged(name, *nearest(distances[mask[rows]] + barred[name], _NEIGHBOURS))
                for name, mask in wanted.items()
            ]

        work = len(self.donors) * space.pair_work / 4
        pieces = run_each(guess, blocks(len(asking), work, _LEAST_ROWS), "Finding neighbours")
        return dict(zip(wanted, map(np.vstack, zip(*pieces, strict=True)), strict=True))

    def _averaged(self, name: str, donors: Ints, distances: Floats) -> Floats:
        """Nearer donors count for more. Tied ones count alike."""
        nearer = (distances[:, None, :] < distances[:, :, None]).sum(axis=2)
        weights = np.where(np.isfinite(distances), 1 / (nearer + 2.0) ** 1.5, 0)
        weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)
        return self.targets[name].averaged(np.nan_to_num(self.donated[name][donors]), weights)


def holding(space: Space, targets: Mapping[str, Target], cells: Cells) -> Space:
    """The same objects, with other values in the table."""
    values = {name: target.parsed(cells[name]) for name, target in targets.items()}
    return Space(space.encoder, (space.parts[0].kind.prepare(values), *space.batches[1:]))


def part_columns(space: Space) -> Floats:
    """The leading coordinates of every part but the table; NaN where an object lacks one."""
    parts = (space.only(at).coordinates[:, :_PART_COLUMNS] for at in range(1, len(space.parts)))
    return np.hstack([np.empty((len(space), 0)), *(p * p.shape[1] ** 0.5 for p in parts)])


def _columns(targets: Mapping[str, Target], cells: Cells, others: Floats) -> Floats:
    return np.hstack([*(target.columns(cells[name]) for name, target in targets.items()), others])


def _split(targets: Mapping[str, Target], rows: Floats) -> dict[str, Floats]:
    ends = np.cumsum([target.width for target in targets.values()])
    return dict(zip(targets, np.split(rows, ends, axis=1), strict=False))


def _usual_ridge(rows: Floats) -> float:
    """More columns for each row leave more of the covariance to chance."""
    return 0.3 * rows.shape[1] / len(rows)
