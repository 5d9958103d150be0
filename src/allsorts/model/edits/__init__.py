"""The user's changes to a finished clustering. They are part of its spec, so a run repeats."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from msgspec import to_builtins

from allsorts.core.spec import Spec
from allsorts.model.edits.options import Edit, edits_of, min_size_of, names_of
from allsorts.model.fitting import Clustering
from allsorts.model.names import ClusterNames


def check_edits(spec: Spec) -> None:
    """Refuse what is wrong whatever the data, before any is read."""
    edits_of(spec.edits)
    min_size_of(spec.min_size)
    names_of(spec.names)


def as_specified(fitted: Clustering, folder: Path | None = None) -> Clustering:
    """A fresh fit with its spec's least size, then its merges and splits, and then its names."""
    spec = fitted.objects.spec
    if spec.edits or spec.min_size is not None:
        fitted = _redrawn(fitted, edits_of(spec.edits), folder)
    return renamed(fitted, names_of(spec.names)) if spec.names else fitted


def edited(fitted: Clustering, more: Sequence[Mapping[str, Any]]) -> Clustering:
    """With more merges and splits. The clusters that they touch lose their names."""
    spec, edits = fitted.objects.spec, edits_of(more)
    fitted = _redrawn(fitted, edits, None)
    names = {str(n): name for n, name in names_of(spec.names).items() if fitted.given_names[n]}
    return _respecified(fitted, edits=(*spec.edits, *map(to_builtins, edits)), names=names)


def renamed(fitted: Clustering, names: Mapping[int, str]) -> Clustering:
    """With other names for some clusters."""
    given = ClusterNames(fitted.stages.clusters, fitted.given_names).renamed(names).given
    named = sorted({*names_of(fitted.objects.spec.names), *map(int, names)})
    kept = {str(number): given[number] for number in named if given[number]}
    return _respecified(replace(fitted, given_names=given), names=kept)


def _redrawn(fitted: Clustering, edits: Sequence[Edit], folder: Path | None) -> Clustering:
    from allsorts.model.edits.draft import redrawn  # which imports every method

    return redrawn(fitted, edits, folder)


def _respecified(fitted: Clustering, **options: Any) -> Clustering:
    return replace(fitted, groundwork=fitted.groundwork.respecified(**options))
