"""What comparing methods and parts gives: as records, as a frame and as text."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from allsorts.algorithms.scores import Scores
from allsorts.core.arrays import Floats, Ints
from allsorts.core.printable import PlainText
from allsorts.tools.to_pandas import as_pandas

_WIDTH = 100
_NAME_WIDTH = 24
_TITLES = "Rand", "adjusted Rand", "Jaccard", "Dice", "NMI"


@dataclass(frozen=True)
class MethodRun:
    """One clustering: by a method on all parts, or on one part alone."""

    method: str
    part: str | None
    labels: Ints
    seconds: float

    @property
    def name(self) -> str:
        """What its row is called."""
        return self.method if self.part is None else f"{self.part} alone"


@dataclass(frozen=True)
class Scored:
    """How well the runs match one outcome, on the objects that they all labelled."""

    n_objects: int
    estimates: Mapping[str, Scores]  # by the name of the run
    intervals: Mapping[str, Floats]  # the lower ends, and the upper ends


@dataclass(frozen=True, repr=False)
class Comparison:
    """Several clusterings of the same objects. Made by `allsorts.compare`.

    Attributes
    ----------
    runs
        Each method on all parts, the chosen one first, and then that method on each part alone.
    silhouettes
        Each run's mean silhouette on the fused distance.
    agreement
        Runs by runs: the adjusted Rand index, on the objects that both labelled.
    outcomes
        The scores against each outcome, with 95% bootstrap intervals.
    answer
        Whether fusing helped and which part carries the signal, in plain words.
    notes
        What could not be run or scored, and why.
    """

    runs: tuple[MethodRun, ...]
    silhouettes: tuple[float, ...]
    agreement: Floats
    outcomes: Mapping[str, Scored]
    answer: str
    notes: tuple[str, ...]
    _is_from_pandas: bool

    def to_frame(self) -> Any:
        """A row for each run and outcome. ``part`` is a gap where all parts were fused.

        In pandas if the table was a pandas frame, and otherwise in polars.
        """
        rows = [
            {
                "method": run.method,
                "part": run.part,
                "n_clusters": int(run.labels.max()) + 1,
                "n_labelled": int(np.count_nonzero(run.labels >= 0)),
                "seconds": run.seconds,
                "silhouette": silhouette,
                "agreement": agreement,
                **_score_columns(run, outcome, self.outcomes),
            }
            for outcome in list(self.outcomes) or [""]
            for run, silhouette, agreement in self._summaries()
        ]
        frame = pl.DataFrame(rows, schema_overrides={"part": pl.String}, infer_schema_length=None)
        return as_pandas(frame) if self._is_from_pandas else frame

    def describe(self) -> str:
        """The tables and the answer, within 100 columns."""
        tables = [self._overview(), *map(self._score_table, self.outcomes)]
        paragraphs = [*self.answer.splitlines(), *(f"Note: {note}" for note in self.notes)]
        wrapped = (textwrap.fill(words, _WIDTH) for words in paragraphs)
        return PlainText("\n\n".join([*tables, *wrapped]))

    def __repr__(self) -> str:
        return self.describe()

    def _summaries(self) -> list[tuple[MethodRun, float, float]]:
        """Each run with its silhouette and its mean agreement with the other methods."""
        is_other = ~np.eye(len(self.runs), dtype=bool) & [run.part is None for run in self.runs]
        means = self.agreement.sum(axis=1, where=is_other) / np.maximum(is_other.sum(axis=1), 1)
        return list(zip(self.runs, self.silhouettes, means.tolist(), strict=True))

    def _overview(self) -> str:
        header = "", "k", "objects", "seconds", "silhouette", "agreement"
        rows = []
        for at, (run, *figures) in enumerate(self._summaries()):
            counts = str(run.labels.max() + 1), f"{np.count_nonzero(run.labels >= 0):,}"
            shown = (f"{figure:.2f}" for figure in (run.seconds, *figures, self.agreement[0, at]))
            rows.append((run.name, *counts, *shown))
        title = "Agreement is the mean adjusted Rand index with the other methods."
        return _table(title, [(*header, f"with {self.runs[0].method}"), *rows])

    def _score_table(self, outcome: str) -> str:
        scored = self.outcomes[outcome]
        rows = [
            (name, *map(_with_interval, estimates, *scored.intervals[name]))
            for name, estimates in scored.estimates.items()
        ]
        title = f"Against {outcome}, on the same {scored.n_objects:,} objects, with 95% intervals:"
        return _table(title, [("", *_TITLES), *rows])


def _score_columns(run: MethodRun, outcome: str, outcomes: Mapping[str, Scored]) -> dict[str, Any]:
    if not outcomes:
        return {}
    columns: dict[str, Any] = {"outcome": outcome}
    scored = outcomes[outcome]
    if run.name in scored.estimates:
        figures = zip(scored.estimates[run.name], *scored.intervals[run.name].tolist(), strict=True)
        for name, (estimate, low, high) in zip(Scores._fields, figures, strict=True):
            columns |= {name: estimate, f"{name}_low": low, f"{name}_high": high}
    return columns


def _with_interval(*figures: float) -> str:
    """As in ".52 [.41,.63]": without leading zeros, five of these fit on a line."""
    short = (f"{figure:z.2f}".replace("0.", ".").replace("1.00", "1") for figure in figures)
    return "{} [{},{}]".format(*short)


def _table(title: str, rows: Sequence[Sequence[str]]) -> str:
    """Names on the left, cut to fit, and figures aligned to the right."""
    longest, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    room = min(longest, _NAME_WIDTH, _WIDTH - sum(widths) - 2 * len(widths))
    lines = [
        "  ".join(
            [name.ljust(room) if len(name) <= room else name[: room - 1] + "…"]
            + [cell.rjust(width) for cell, width in zip(cells, widths, strict=True)]
        )
        for name, *cells in rows
    ]
    return "\n".join([textwrap.fill(title, _WIDTH), *lines])
