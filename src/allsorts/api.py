"""The functions that users call."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from allsorts.fitting import fit
from allsorts.kinds import KINDS
from allsorts.objects import Objects
from allsorts.reading import gather, load_sheets
from allsorts.result import Result
from allsorts.runner import running
from allsorts.space import fit_space
from allsorts.space.matrices import Distances, all_distances
from allsorts.spec import Spec


def read_with(sources: Sequence[Any], named: Mapping[str, Any], spec: Spec) -> Objects:
    """Read the table and the side inputs as the spec says."""
    forms = {name: kind.form for name, kind in KINDS.items()}
    return gather(load_sheets(sources, named, spec), spec, forms)


def read(*sources: Any, id: str | None = None, **options: Any) -> Objects:
    """Read objects from files or frames."""
    return read_with(sources, {}, Spec(id=id, **options))


def cluster(
    data: Any,
    n_clusters: int | tuple[int, int] | None = None,
    *,
    method: str = "auto",
    random_state: int = 0,
    n_jobs: int | None = None,
    **method_settings: Any,
) -> Result:
    """Cluster objects."""
    objects = data if isinstance(data, Objects) else read(data)
    spec = replace(
        objects.spec,
        n_clusters=n_clusters,
        method=method,
        method_settings=method_settings,
        seed=random_state,
    )
    with running(n_jobs):
        return fit(objects, spec)


def distances(data: Any, *, n_jobs: int | None = None) -> Distances:
    """The fused distance of every pair of objects, with its uncertainties."""
    objects = data if isinstance(data, Objects) else read(data)
    with running(n_jobs):
        return all_distances(fit_space(objects, np.arange(len(objects)), objects.spec)[0])
