"""A few numbers for each series or curve: Haar wavelets, or SAX (Lin and others, 2003)."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from statistics import NormalDist
from typing import Any, Self

import numpy as np

from allsorts.core.arrays import Floats, Ints, column_means
from allsorts.core.errors import InputError
from allsorts.core.values import Long
from allsorts.schema.objects import Objects

_MOST_STEPS = 1024


def haar(rows: Floats) -> Floats:
    """Orthonormal Haar coefficients, coarse to fine, of rows whose length is a power of 2."""
    details: list[Floats] = []
    while rows.shape[1] > 1:
        details.insert(0, (rows[:, ::2] - rows[:, 1::2]) / 2**0.5)
        rows = (rows[:, ::2] + rows[:, 1::2]) / 2**0.5
    return np.hstack([rows, *details])


def sax(rows: Floats, n_windows: int, alphabet: int) -> Floats:
    """Each row's symbols, from 0 for the lowest: its standard scores' means over equal windows."""
    length, deviations = rows.shape[1], rows.std(axis=1, keepdims=True)
    is_flat = deviations <= 1e-12 * np.abs(rows[:, :1])
    scores = (rows - rows.mean(axis=1, keepdims=True)) / np.where(is_flat, np.inf, deviations)
    edges = np.linspace(0, length, n_windows + 1)
    overlaps = np.diff(np.clip(edges - np.arange(length)[:, None], 0, 1), axis=1)
    means = (scores @ overlaps * (n_windows / length)).round(12)
    breakpoints = [NormalDist().inv_cdf(step / alphabet) for step in range(1, alphabet)]
    return np.where(np.isnan(means), np.nan, np.searchsorted(breakpoints, means, side="right"))


@dataclass(frozen=True)
class Channel:
    """One variable of a series, or one curve, and which of its numbers are kept."""

    part: str
    variable: str
    n_steps: int
    kept: Ints


@dataclass(frozen=True)
class Waveforms:
    """The same coefficients or windows of every object's series."""

    channels: Mapping[str, Channel]
    alphabet: int | None  # None for wavelets
    notes: tuple[str, ...] = ()

    @classmethod
    def fit(cls, objects: Objects, count: int, alphabet: int | None) -> Self:
        """Choose each channel's length and, for wavelets, its strongest coefficients."""
        channels = {}
        for part, field in objects.fields.items():
            if (values := field.kind_class.as_readings(field.values)) is None:
                continue
            for variable in values.variables:
                lengths = [len(times) for times, _ in _readings(values, variable) if len(times)]
                n_steps = int(np.clip(np.median(lengths or 1), 1, _MOST_STEPS))
                kept = np.arange(count)
                if not alphabet:
                    n_steps = 1 << (n_steps - 1).bit_length()
                    strengths = column_means(haar(_resampled(values, variable, n_steps)) ** 2)
                    kept = np.sort(np.argsort(-strengths, kind="stable")[:count])
                name = f"{part}.{variable}" if variable else part
                channels[name] = Channel(part, variable, n_steps, kept)
        if not channels:
            raise InputError(
                f"{'sax' if alphabet else 'haar'} needs a series or a curve, and there is none. "
                "Add a side file that holds one, or choose another method."
            )
        return cls(channels, alphabet)

    @property
    def used(self) -> list[str]:
        """The fields that new data must have."""
        return list(dict.fromkeys(channel.part for channel in self.channels.values()))

    @property
    def columns(self) -> tuple[str, ...]:
        """The name of each coordinate."""
        method = "sax" if self.alphabet else "haar"
        return tuple(f"{n}.{method}{at + 1}" for n, c in self.channels.items() for at in c.kept)

    def coordinates(self, objects: Objects) -> Floats:
        """A row for each object; NaN for a channel that it lacks."""
        pieces = []
        for channel in self.channels.values():
            field = objects.fields[channel.part]
            values: Any = field.kind_class.as_readings(field.values)
            rows = _resampled(values, channel.variable, channel.n_steps)
            if self.alphabet:
                pieces.append(sax(rows, len(channel.kept), self.alphabet))
            else:
                pieces.append(haar(rows)[:, channel.kept])
        return np.hstack(pieces)


def _readings(values: Long, variable: str) -> Iterator[tuple[Floats, Floats]]:
    """Each object's times and readings, without the gaps."""
    own = values.named(variable)
    for start, stop in pairwise(own.offsets):
        yield own.times[start:stop], own.values[start:stop, 0]


def _resampled(values: Long, variable: str, n_steps: int) -> Floats:
    """Each object's readings at even steps over its own span."""
    rows, steps = np.full((len(values.present), n_steps), np.nan), np.linspace(0, 1, n_steps)
    for row, (times, readings) in zip(rows, _readings(values, variable), strict=True):
        if len(times):
            row[:] = np.interp(times[0] + steps * (times[-1] - times[0]), times, readings)
    return rows
