"""Fit a space to objects."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
from msgspec.structs import replace
from scipy import sparse

from allsorts.core.arrays import Ints, rows_where, sample_rows
from allsorts.core.errors import InputError
from allsorts.core.runner import blocks, run_each
from allsorts.core.settings import checked, checked_value
from allsorts.core.spec import Spec
from allsorts.core.values import Pictures, Values
from allsorts.kinds import Batch, Composite, Scalar
from allsorts.schema.objects import Field, Objects
from allsorts.space.adjusting import adjusted
from allsorts.space.copies import Copies
from allsorts.space.encoder import Encoder
from allsorts.space.part import Part
from allsorts.space.space import Space
from allsorts.space.table import TABLE, Table

_AVERAGED_OBJECTS = 128


def fit_space(objects: Objects, rows: Ints, spec: Spec) -> tuple[Space, list[str]]:
    """The space of the given rows, with every scale learned from them, and notes on it."""
    scaling = checked_value(spec.scaling, Literal["rank", "max"], "scaling")
    fields = {name: f for name, f in objects.fields.items() if spec.weights.get(name, 1) > 0}
    is_everyone = np.array_equal(rows, np.arange(len(objects)))
    values = {name: f.values if is_everyone else f.values.take(rows) for name, f in fields.items()}
    names, weights = list(fields), objects.case_weights
    copies = Copies.of(None if weights is None else weights[rows], len(names))
    fitted = run_each(lambda n: _fit_kind(fields[n], values[n], copies), names, "Learning scales")

    parts, batches, notes = [], [], []
    composites = _composites(dict(zip(names, fitted, strict=True)), spec.weights)
    for name, unfinished in composites.items():
        kind, batch = unfinished.completed(_prepared(name, unfinished, values, len(rows)))
        present = batch.take(rows_where(batch.present))
        if not len(present.present) and name in values and values[name].present.any():
            raise InputError(
                f"No object can be compared on {name!r}, because {kind.why_unusable}. "
                f"{_where_sought(values[name])}Check the input, give it another kind, or ignore it."
            )
        if _varies(present):
            if weights is not None:
                present = batch.take(copies.rows(batch, isinstance(kind, Table)))
            part = Part.fit(name, kind, present, spec.weights.get(name, 1.0), scaling, spec.seed)
            parts.append(part)
            batches.append(batch)
            notes += kind.notes(name, part.values_in(values))
        else:
            notes.append(f"Left out {name!r}: it is the same for every object that has it.")
    if not parts:
        raise InputError(_nothing_to_compare(objects))
    space = Space(Encoder(tuple(parts)), tuple(batches))
    if objects.confounders:
        space = adjusted(space, objects, rows, copies, spec)
        lost = [p.name for p in parts if p.name not in {kept.name for kept in space.parts}]
        notes += [f"Left out {name!r}: nothing is left of it after adjusting." for name in lost]
    encoder = replace(space.encoder, unknown_distance=_mean_distance(space, spec.seed))
    return Space(encoder, space.batches), notes


def _where_sought(values: Values) -> str:
    """For pictures, the first path: a frame's are relative to the working folder."""
    paths = values.paths() if isinstance(values, Pictures) else []
    return f"One was looked for at {paths[0].absolute()}. " if paths else ""


def _fit_kind(field: Field, values: Values, copies: Copies) -> Any:
    fit, values = field.kind_class.fit, copies.values(field.kind_class, values)
    return fit(values, **checked(fit, field.settings, repr(field.name)))


def _composites(kinds: Mapping[str, Any], weights: Mapping[str, float]) -> dict[str, Composite]:
    scalars = {name: kind for name, kind in kinds.items() if isinstance(kind, Scalar)}
    composites = {name: kind for name, kind in kinds.items() if name not in scalars}
    if not scalars or weights.get(TABLE, 1) == 0:
        return composites
    if TABLE in composites:
        raise InputError(f"The name {TABLE!r} is kept for the scalar fields. Rename that part.")
    table = Table(scalars, np.array([weights.get(name, 1.0) for name in scalars]))
    return {TABLE: table, **composites}


def _prepared(name: str, kind: Composite, values: Mapping[str, Any], n_objects: int) -> Batch:
    if isinstance(kind, Table):
        return kind.prepare(values)
    pieces = run_each(
        lambda rows: kind.prepare(values[name].take(np.arange(rows.start, rows.stop))),
        blocks(n_objects, kind.object_work),
        f"Preparing {name}",
    )
    first = pieces[0]
    join = sparse.vstack if sparse.issparse(first.values) else np.concatenate
    joined = join([piece.values for piece in pieces])
    features = joined if first.features is first.values else None
    if features is None and first.features is not None:
        features = np.concatenate([piece.features for piece in pieces])
    return Batch(joined, np.concatenate([piece.present for piece in pieces]), features)


def _varies(batch: Batch) -> bool:
    if not len(batch.present):
        return False
    if sparse.issparse(batch.values):
        return (batch.values.max(axis=0) - batch.values.min(axis=0)).count_nonzero() > 0
    tried = batch.values[:_AVERAGED_OBJECTS], batch.values
    return any((np.fmax.reduce(rows) > np.fmin.reduce(rows)).any() for rows in tried)


def _mean_distance(space: Space, seed: int) -> float:
    rows = sample_rows(len(space), _AVERAGED_OBJECTS, np.random.default_rng(seed))
    block = space.block(rows, rows)
    defined = (block.missing < 1) & ~np.eye(len(rows), dtype=bool)
    return float(block.fused[defined].mean()) if defined.any() else space.encoder.unknown_distance


def _nothing_to_compare(objects: Objects) -> str:
    if len(objects) < 2:
        return f"{objects.sheets[0].origin} has only one object, so there is nothing to compare."
    reasons = "".join(f" {name!r}: {why}." for name, why in list(objects.left_out.items())[:5])
    return (
        f"Nothing is left to compare in {objects.sheets[0].origin}: no field that is used differs "
        f"between the objects.{reasons} Give a column a kind to keep it, or add a side file."
    )
