"""Filling the gaps of a table in whichever way best recovers known cells that were hidden."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, Self, TypeAlias

import numpy as np

from allsorts.core.arrays import Floats, Ints, Mask
from allsorts.core.errors import InputError
from allsorts.core.runner import run_each
from allsorts.kinds import Scalar
from allsorts.parsing.base import ColumnParser
from allsorts.parsing.columns import Column
from allsorts.schema.objects import Field, Objects
from allsorts.space import Space, fit_space
from allsorts.space.table import Table
from allsorts.tools.guessers import Cells, Guessers, holding, part_columns
from allsorts.tools.inputs import headers_of, learning_rows, refuse_long
from allsorts.tools.tables import Patch
from allsorts.tools.targets import Target

Method: TypeAlias = Literal["auto", "gaussian", "neighbours"]

_MOST_ROWS, _MOST_TRIED = 20_000, 5000
_FOLDS = 10  # a trial hides one: a tenth of each field's known cells
_MOST_TRIALS, _TRIAL_ROWS = 5, 2000  # a small table gets several, to hide enough cells
_RIDGES = (1e-4, 0.003, 0.03, 0.15, 0.6)
_SHARES = np.linspace(0, 1, 5)  # of the neighbours' guess; the rest is the normal's
_PRIOR_CELLS = 60  # a field with few hidden cells leans on what suits the others
_BLOCK_ROWS = 20_000


class _Trial(NamedTuple):
    """The hidden cells of one field, and the guesses at them."""

    truth: Floats
    usual: Floats  # the mean or the mode's columns
    neighbours: Floats
    gaussian: Floats  # cells x ridges x columns


@dataclass(frozen=True)
class Filler:
    """The two guessers, and how each field mixes their guesses."""

    guessers: Guessers
    ridge: float
    shares: Mapping[str, float]
    errors: tuple[Mapping[str, Any], ...]

    @classmethod
    def fit(cls, objects: Objects, *, method: Method = "auto") -> Self:
        """Learn from the objects. `allsorts.impute` describes the methods."""
        rows, headers = learning_rows(objects, _MOST_ROWS), headers_of(objects)
        usable = {name: field for name, field in objects.fields.items() if _is_usable(field, rows)}
        space = fit_space(replace(objects, fields=usable, confounders={}), rows, objects.spec)[0]
        table, frame = space.parts[0].kind, objects.sheets[0].frame
        if not isinstance(table, Table) or not headers.keys() & table.fields.keys():
            refuse_long(objects)
            raise InputError(
                f"{objects.sheets[0].origin} has no numbers, categories or dates to fill in. "
                "If a column was taken for something else, give it one of those kinds."
            )
        typed = {name: frame[header] for name, header in headers.items()}
        targets = {
            name: Target.fit(kind, objects.fields[name], rows, typed.get(name))
            for name, kind in table.fields.items()
        }
        cells, others = _cells(targets, objects, rows), part_columns(space)
        trials = _trials(targets, space, cells, others, np.random.default_rng(objects.spec.seed))
        trials = {name: trial for name, trial in trials.items() if name in headers}
        ridge, shares = _chosen(targets, trials, method)
        errors = (_errors(n, targets[n], trial, ridge, shares[n]) for n, trial in trials.items())
        return cls(
            Guessers.fit(targets, space, cells, others), _RIDGES[ridge], shares, tuple(errors)
        )

    @property
    def used(self) -> list[str]:
        """The fields that new data must have."""
        return list(self.guessers.donors.encoder.fields)

    def patches(self, objects: Objects) -> dict[str, Patch]:
        """New cells for the gaps, by header. An entry that could not be read is not a gap."""
        headers, frame = headers_of(objects), objects.sheets[0].frame
        gaps = {n: _gaps(objects, n, headers[n]) for n in self.shares}
        gaps = {name: mask for name, mask in gaps.items() if mask.any()}
        if not gaps:
            return {}
        rows = np.flatnonzero(np.any(list(gaps.values()), axis=0))
        pieces = [
            self._fills(objects, block, {name: mask[block] for name, mask in gaps.items()})
            for block in np.array_split(rows, -(-len(rows) // _BLOCK_ROWS))
        ]
        patches = {}
        for name, mask in gaps.items():
            plain = np.concatenate([piece[name] for piece in pieces])
            cells = self.guessers.targets[name].cells(plain, frame[headers[name]])
            patches[headers[name]] = Patch(np.flatnonzero(mask), cells)
        return patches

    def _fills(self, objects: Objects, rows: Ints, wanted: Mapping[str, Mask]) -> Cells:
        guessers, targets = self.guessers, self.guessers.targets
        values = {name: objects.fields[name].values.take(rows) for name in self.used}
        space = Space.of(guessers.donors.encoder, values)
        normal = guessers.by_gaussian(
            _cells(targets, objects, rows), part_columns(space), self.ridge
        )
        # Neighbours of an object with nothing to compare would be arbitrary.
        lost: Mask = ~space.present.any(axis=1)
        asked = {name: mask for name, mask in wanted.items() if self.shares[name]}
        near = guessers.by_neighbours(space, asked) if asked else {}
        fills = {}
        for name, mask in wanted.items():
            share, own = np.where(lost[mask, None], 0, self.shares[name]), normal[name][mask]
            fills[name] = targets[name].decided(_mixed(own, near.get(name, own), share))
        return fills


def _is_usable(field: Field, rows: Ints) -> bool:
    """Not if it is empty, or is a scalar whose values cannot be made up."""
    is_foreign = issubclass(field.kind_class, Scalar) and not field.kind_class.can_be_filled
    return not is_foreign and bool(field.values.present[rows].any())


def _cells(targets: Mapping[str, Target], objects: Objects, rows: Ints) -> Cells:
    return {n: target.plain(objects.fields[n].values.take(rows)) for n, target in targets.items()}


def _gaps(objects: Objects, name: str, header: str) -> Mask:
    field, table = objects.fields[name], objects.sheets[0]
    assert isinstance(field.parser, ColumnParser)
    gaps = ~field.values.present
    if gaps.any():
        gaps &= field.parser.find_gaps(Column(table.frame[header], table, objects.spec, []))
    return gaps


def _mixed(gaussian: Floats, neighbours: Floats, share: Any) -> Floats:
    mixed = share * neighbours
    mixed[:, : gaussian.shape[1]] += (1 - share) * gaussian
    return mixed


def _trials(
    targets: Mapping[str, Target],
    space: Space,
    cells: Cells,
    others: Floats,
    rng: np.random.Generator,
) -> dict[str, _Trial]:
    """Hide cells, learn without them and guess them, for each field that has a known value."""
    space, others = space.take(slice(_MOST_TRIED)), others[:_MOST_TRIED]
    cells = {name: plain[:_MOST_TRIED] for name, plain in cells.items()}
    folds = {}
    for name, plain in cells.items():
        known = np.flatnonzero(~np.isnan(plain))
        folds[name] = np.full(len(plain), -1)
        folds[name][rng.permutation(known)[1:]] = np.arange(len(known) - 1) % _FOLDS

    def trial(fold: int) -> dict[str, _Trial]:
        hidden = {name: places == fold for name, places in folds.items()}
        left = {name: np.where(hidden[name], np.nan, plain) for name, plain in cells.items()}
        guessers = Guessers.fit(targets, space, left, others)
        near = guessers.by_neighbours(holding(space, targets, left), hidden)
        normals = [guessers.by_gaussian(left, others, ridge) for ridge in _RIDGES]
        return {
            name: _Trial(
                cells[name][mask],
                np.tile(np.nanmean(targets[name].columns(left[name]), axis=0), (mask.sum(), 1)),
                near[name],
                np.stack([normal[name][mask] for normal in normals], axis=1),
            )
            for name, mask in hidden.items()
            if not np.isnan(cells[name]).all()
        }

    done = run_each(trial, range(min(-(-_TRIAL_ROWS // len(space)), _MOST_TRIALS)))
    joined = {name: zip(*(one[name] for one in done), strict=True) for name in done[0]}
    return {name: _Trial(*map(np.concatenate, pieces)) for name, pieces in joined.items()}


def _chosen(
    targets: Mapping[str, Target], trials: Mapping[str, _Trial], method: Method
) -> tuple[int, dict[str, float]]:
    """The ridge's place and each field's share, by least squares: steadier than counting misses."""
    shares = {"auto": _SHARES, "gaussian": _SHARES[:1], "neighbours": _SHARES[-1:]}[method]
    losses = np.zeros((len(trials), len(_RIDGES), len(shares)))
    for at, (name, trial) in enumerate(trials.items()):
        truth = targets[name].averaged(trial.truth[:, None], np.ones((len(trial.truth), 1)))
        usual = np.square(_mixed(trial.usual, truth, 0.0) - truth).sum() + 1e-9
        for ridge, share in np.ndindex(losses.shape[1:]):
            guesses = _mixed(trial.gaussian[:, ridge], trial.neighbours, shares[share])
            losses[at, ridge, share] = np.sqrt(np.square(guesses - truth).sum() / usual)
    counts = np.array([len(trial.truth) for trial in trials.values()])[:, None, None]
    losses = counts * losses + _PRIOR_CELLS * losses.mean(axis=0)
    ridge = int(losses.min(axis=2).sum(axis=0).argmin())
    return ridge, dict(zip(trials, shares[losses[:, ridge].argmin(axis=1)].tolist(), strict=True))


def _errors(name: str, target: Target, trial: _Trial, ridge: int, share: float) -> dict[str, Any]:
    """A field's row of the report: the share wrong, or the root mean square in its own units."""

    def error(guesses: Floats) -> float | None:
        misses = target.decided(guesses) - trial.truth
        if not len(misses):
            return None
        if target.kind.is_categorical:
            return float(np.mean(misses != 0))
        return float(np.hypot.reduce(np.abs(misses)) / len(misses) ** 0.5)

    gaussian = trial.gaussian[:, ridge]
    return {
        "name": name,
        "measure": "share wrong" if target.kind.is_categorical else "RMSE",
        "error": error(_mixed(gaussian, trial.neighbours, share)),
        "mean_or_mode": error(trial.usual),
        "gaussian": error(gaussian),
        "neighbours": error(trial.neighbours),
        "neighbours_share": share,
    }
