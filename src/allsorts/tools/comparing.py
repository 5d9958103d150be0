"""Methods and parts side by side, to tell whether fusing helped and where the signal is."""

import textwrap
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from allsorts.algorithms.scores import Scores, adjusted_rand, bootstrap, interval, scores
from allsorts.core.arrays import Floats, Ints, Mask, sample_rows
from allsorts.core.errors import InputError, count_of
from allsorts.core.printable import PlainText
from allsorts.core.spec import Spec
from allsorts.core.values import Labels, Numbers
from allsorts.methods import METHODS, method_named
from allsorts.methods.silhouette import JUDGED_OBJECTS, mean_silhouettes
from allsorts.model.fitting import SAMPLE_SIZE, fit
from allsorts.schema.objects import Field, Objects
from allsorts.space import Space, fit_space
from allsorts.tools.to_pandas import as_pandas

_WIDTH = 100
_NAME_WIDTH = 24
_MOST_CLASSES = 12  # an outcome with more distinct numbers is cut at its quartiles
_LEAST_OBJECTS = 10  # to score on; fewer give intervals that mean nothing
_ADJUSTED_RAND = Scores._fields.index("adjusted_rand")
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


def compare(objects: Objects) -> Comparison:
    """Cluster by every method, and by the spec's method on each part alone, and score them all."""
    spec, rng = objects.spec, np.random.default_rng(objects.spec.seed)
    chosen = _run(objects, spec, None)  # if this one fails, the user needs its error
    rows = sample_rows(len(objects), SAMPLE_SIZE, rng)
    space = fit_space(objects, rows, spec)[0]
    runs, notes = [chosen], []
    for part, varied in _variations(space, spec):
        try:
            runs.append(_run(objects, varied, part))
        except InputError as error:
            notes.append(f"Could not cluster {f'{part} alone' if part else varied.method}. {error}")

    outcomes, answers = {}, []
    for name, field in objects.outcomes.items():
        classes, remarks = _classes(field)
        notes += remarks
        if classes is not None:
            outcomes[name], remarks = _scored(runs, classes, name, rng)
            notes += remarks
            answers.append(_answer(runs, classes, name, rng))
    agreement = np.array([[adjusted_rand(a.labels, b.labels) for b in runs] for a in runs])
    if len(space.parts) == 1:
        answers = [f"There is only one part, {space.parts[0].name}, so nothing was fused."]
    judged = sample_rows(len(rows), JUDGED_OBJECTS, rng)
    distances = space.take(judged).distances()
    return Comparison(
        runs=tuple(runs),
        silhouettes=tuple(mean_silhouettes(distances, (run.labels[rows[judged]] for run in runs))),
        agreement=agreement,
        _is_from_pandas=objects.index is not None,
        outcomes=outcomes,
        answer="\n".join(answers or [_answer_without_outcome(runs, agreement[0])]),
        notes=tuple(notes),
    )


def _variations(space: Space, spec: Spec) -> list[tuple[str | None, Spec]]:
    """The other methods on all parts, then the spec's own on each part."""
    varied: list[tuple[str | None, Spec]] = [
        (None, replace(spec, method=method, method_settings={}))
        for method in METHODS
        if method != spec.method
    ]
    for part in space.parts if len(space.parts) > 1 else ():
        others = {
            name: 0.0 for other in space.parts if other is not part for name in other.field_kinds
        }
        varied.append((part.name, replace(spec, weights={**spec.weights, **others})))
    return varied


def _run(objects: Objects, spec: Spec, part: str | None) -> MethodRun:
    method_named(spec.method)  # so that importing it is not timed
    start = time.perf_counter()
    labels = fit(replace(objects, spec=spec)).placement.cluster
    return MethodRun(spec.method, part, labels, time.perf_counter() - start)


def _classes(outcome: Field) -> tuple[Ints | None, list[str]]:
    """The outcome as labels, if it can be scored against, and notes on it."""
    values, notes = measure.values if (measure := outcome.measure) else None, []
    if isinstance(values, Labels):
        classes = values.codes
    elif isinstance(values, Numbers):
        known = values.values[values.present]
        edges = np.unique(known)
        if len(edges) > _MOST_CLASSES:
            edges = np.quantile(known, [0.25, 0.5, 0.75])
            notes = [f"The outcome {outcome.name!r} was cut at its quartiles to be scored."]
        classes = np.where(values.present, np.searchsorted(edges, values.values), -1)
    else:
        return None, [f"Did not score {outcome.name!r}: it is {outcome.kind}, not classes."]
    sizes = np.bincount(classes[classes >= 0])
    if np.count_nonzero(sizes) < 2 or sizes.max() < 2:
        return None, [f"Did not score {outcome.name!r}: it does not put the objects in groups."]
    return classes, notes


def _scored(
    runs: Sequence[MethodRun], classes: Ints, outcome: str, rng: np.random.Generator
) -> tuple[Scored, list[str]]:
    """Rare parts are left out, so that they do not shrink the objects that all are scored on."""
    shared: Mask = (classes >= 0) & (runs[0].labels >= 0)
    least, notes, left_out = np.count_nonzero(shared) / 2, [], set()
    for run in sorted(runs, key=lambda run: -np.count_nonzero(run.labels >= 0)):
        if np.count_nonzero(shared & (run.labels >= 0)) >= least:
            shared &= run.labels >= 0
        else:
            left_out.add(run.name)
            notes.append(f"Too few objects have {run.part} to list it against {outcome!r}.")
    if not shared.any():
        raise InputError(f"No object with a value of {outcome!r} has anything to compare.")
    labelings = {run.name: run.labels[shared] for run in runs if run.name not in left_out}
    ends = interval(bootstrap(classes[shared], list(labelings.values()), rng)).swapaxes(0, 1)
    estimates = {name: scores(classes[shared], labels) for name, labels in labelings.items()}
    return Scored(int(shared.sum()), estimates, dict(zip(labelings, ends, strict=True))), notes


def _answer(
    runs: Sequence[MethodRun], classes: Ints, outcome: str, rng: np.random.Generator
) -> str:
    """Set all parts fused against the best part alone, on the objects that have that part."""
    draws = {
        run.part: bootstrap(classes, [runs[0].labels, run.labels], rng)[:, :, _ADJUSTED_RAND]
        for run in runs
        if run.part and np.count_nonzero((run.labels >= 0) & (classes >= 0)) >= _LEAST_OBJECTS
    }
    if not draws:
        return f"Too few objects have {outcome} to tell whether fusing helped."
    # By the lower end, so that a rare part does not come first by luck.
    floors = {part: interval(pair[:, 1])[0] for part, pair in draws.items()}
    best, *others = sorted(floors, key=lambda part: -floors[part])
    fused, alone = draws[best].mean(axis=0)
    low, high = interval(draws[best][:, 0] - draws[best][:, 1])
    effect = "helped" if low > 0 else "hurt" if high < 0 else "made no clear difference"
    carriers = [part for part in others if floors[part] > 0]
    if floors[best] <= 0:
        signal = "No part alone does better than chance."
    elif carriers:
        signal = f"The strongest signal is in {best}; there is also some in {', '.join(carriers)}."
    else:
        signal = f"The signal is in {best}: no other part alone does better than chance."
    return (
        f"For {outcome}, fusing {effect}: the adjusted Rand index is {fused:.2f} with all parts "
        f"and {alone:.2f} with the best one, {best}, on the objects that have it (difference "
        f"{fused - alone:+.2f}, 95% interval {low:+.2f} to {high:+.2f}). {signal}"
    )


def _answer_without_outcome(runs: Sequence[MethodRun], with_fused: Floats) -> str:
    parts = [(index, run.part) for run, index in zip(runs, with_fused, strict=True) if run.part]
    advice = "Name an outcome to learn whether fusing helped."
    if not parts:
        return advice
    index, part = max(parts)
    return (
        f"Of {count_of(len(parts), 'part')}, {part} alone comes closest to the fused clusters "
        f"(adjusted Rand index {index:.2f}). {advice}"
    )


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
