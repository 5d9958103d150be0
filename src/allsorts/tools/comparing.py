"""Methods and parts side by side, to tell whether fusing helped and where the signal is."""

import time
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from allsorts.algorithms.scores import Scores, adjusted_rand, bootstrap, interval, scores
from allsorts.core.arrays import Floats, Ints, Mask, sample_rows
from allsorts.core.errors import InputError, count_of
from allsorts.core.spec import Spec
from allsorts.core.values import Labels, Numbers
from allsorts.methods import METHODS, method_named
from allsorts.methods.silhouette import JUDGED_OBJECTS, mean_silhouettes
from allsorts.model.fitting import SAMPLE_SIZE, fit
from allsorts.schema.objects import Field, Objects
from allsorts.space import Space, fit_space
from allsorts.tools.comparison import Comparison, MethodRun, Scored

_MOST_CLASSES = 12  # an outcome with more distinct numbers is cut at its quartiles
_LEAST_OBJECTS = 10  # to score on; fewer give intervals that mean nothing
_ADJUSTED_RAND = Scores._fields.index("adjusted_rand")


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
