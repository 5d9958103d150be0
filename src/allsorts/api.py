"""The functions that users call."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import date
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from allsorts.core.errors import InputError, unknown
from allsorts.core.nouns import Noun
from allsorts.core.runner import running, scheduled
from allsorts.core.settings import checked_value, keywords_of
from allsorts.core.spec import Spec
from allsorts.fitted_model import Model
from allsorts.io.frames import pandas_index
from allsorts.io.outputs import FilePath, folder_of_parts
from allsorts.io.sources import open_inputs
from allsorts.kernels.pairwise import empty_matrices
from allsorts.kinds import Scalar
from allsorts.methods import method_named
from allsorts.model import fitting
from allsorts.model.edits import as_specified, check_edits
from allsorts.result import Result
from allsorts.schema.arguments import Data, as_objects, as_sources, read_with, reparsed
from allsorts.schema.dataset import Dataset
from allsorts.schema.objects import Objects
from allsorts.schema.options import (
    READING_OPTIONS,
    ClusterCount,
    RandomState,
    as_spec,
    overlaid,
    run_options,
    spec_for,
)
from allsorts.space import fit_space
from allsorts.space.matrices import Distances, all_distances
from allsorts.steering import check_steering, steered

if TYPE_CHECKING:
    from allsorts.tools.comparison import Comparison


_PYTHON_NAMES = {  # of the command line's options
    "k": "n_clusters",
    "seed": "random_state",
    "jobs": "n_jobs",
    "outcome": "outcomes",
    "kind": "kinds",
    "weight": "weights",
    "merge": "edits",
    "name": "names",
    "sample_weight": "case_weight",
}


def read(
    *sources: Any,
    id: str | None = None,
    kinds: Mapping[str, str] | None = None,
    use: str | Iterable[str] = (),
    ignore: str | Iterable[str] = (),
    outcomes: str | Iterable[str] = (),
    survival: Sequence[Any] | None = None,
    case_weight: str | None = None,
    adjust: str | Iterable[str] = (),
    examples: str | Mapping[Any, Any] | None = None,
    missing: float | str | Iterable[float | str] = (),
    weights: Mapping[str, float] | None = None,
    settings: Mapping[str, Mapping[str, Any]] | None = None,
    scaling: Literal["rank", "max"] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: Literal[".", ","] | None = None,
    date_order: Literal["day-first", "month-first"] | None = None,
    as_of: str | date | None = None,
    spec: Spec | FilePath | None = None,
    **named_sides: Any,
) -> Objects:
    """Read objects from files, folders or frames, and infer the kind of each column and file.

    Parameters
    ----------
    *sources : paths or frames
        The table, then side inputs that join it by id. An object absent from one lacks that part.
    id : str, optional
        The id column. By default an obvious one, or else the row number.
    kinds : mapping, optional
        The kind of a column or side input, in place of the guess.
    use : str or list of str
        The only columns to compare. Here, and in ``kinds``, ``ignore`` and ``outcomes``, a name may
        be a pattern such as ``"q*"``.
    ignore : str or list of str
        Columns and side inputs to leave out.
    outcomes : str or list of str
        Columns to keep out of the fit, and to report for each cluster.
    survival : (time, event), optional
        Two columns to keep out of the fit, and to report as a censored outcome. Any further items
        are the values that mean the event, where custom does not say.
    case_weight : str, optional
        The column that says how many objects each row stands for, such as a survey's weight.
    adjust : str or list of str
        Columns that the clusters must not follow, such as the batch, site, sex or age.
    examples : mapping or str, optional
        The group of a few objects, as in ``{"P07": "frail"}``, or a column that holds such names.
        The clusters follow them, and take their names.
    missing : list of numbers or str
        Codes that mean a gap in any column, such as ``[99, -9]``.
    weights : mapping, optional
        How much a field or a part counts. The default is 1.
    settings : mapping, optional
        For a field or part, the settings of its kind, as in ``{"size": {"order": ["S", "M"]}}``.
    scaling : {"rank", "max"}, optional
        How each part's distances are brought into [0, 1]. The default is ``rank``.
    sheet : str, optional
        The sheet to read from a workbook, or the file from a zip archive.
    encoding : str, optional
        That of the text files, such as ``"cp1250"``. By default it is detected.
    decimal, date_order : str, optional
        How to read ``1,234`` and ``01/02/2024``, where the file leaves it open.
    as_of : str or date, optional
        The day from which a log's recency is counted, and after which its lines are skipped. By
        default its last.
    spec : path, optional
        A spec file. The arguments above are laid over it.
    **named_sides : paths or frames
        More side inputs, whose parts take these names, as in ``labs=frame``.

    Raises
    ------
    InputError
        If the input cannot be read. The message names the place and the way out.

    Examples
    --------
    >>> read({"age": [20, 21, 60], "smokes": ["yes", "no", "no"]}).kinds
    {'age': 'number', 'smokes': 'category'}
    """
    for name, side in named_sides.items():
        is_option = isinstance(side, str | list | dict) and not os.path.exists(str(side))  # noqa: PTH110
        if is_option and get_close_matches(name, READING_OPTIONS, cutoff=0.85):
            raise unknown("option", name, READING_OPTIONS)
    arguments = locals()
    options = {name: arguments[name] for name in READING_OPTIONS}
    return read_with(sources, named_sides, overlaid(as_spec(spec), options))


def cluster(
    data: Data,
    n_clusters: ClusterCount = None,
    *,
    method: str | None = None,
    alternative: int | tuple[int, int] | None = None,
    random_state: RandomState = None,
    n_jobs: int | None = None,
    min_size: float | None = None,
    edits: Sequence[Mapping[str, Any]] = (),
    names: Mapping[int, str] | None = None,
    noun: str | None = None,
    previous: Result | Model | FilePath | None = None,
    scheduler: Any = None,
    parts: FilePath | None = None,
    spec: Spec | FilePath | None = None,
    **options: Any,
) -> Result:
    """Cluster objects, and judge whether the clusters are real.

    An argument that is not given takes its value from the spec, if there is one.

    Parameters
    ----------
    data : Objects, frame, path or list of these
        What `read` returns, or what it takes.
    n_clusters : int, (least, most) or range, optional
        By default the method chooses.
    method : str, optional
        ``auto`` (the default), ``kmedoids``, ``hk-medoids``, ``kmeans``, ``spectral``, ``markov``,
        ``mixture``, ``functional`` or ``late-fusion``.
    alternative : int or (int, int), optional
        1 or 2 for that one of `Result.alternatives`. With a second number, in so many clusters.
    random_state : int or generator, optional
        The seed. By default 0, so that a run repeats.
    n_jobs : int, optional
        The number of threads, which never changes the result. By default, every core.
    min_size : float, optional
        The least share, or number, of objects in a cluster. Smaller ones join their nearest.
    edits : list of dicts
        Merges and splits to make in turn, as in ``[{"merge": [2, 4]}, {"split": 1, "into": 2}]``.
    names : mapping, optional
        Names for the clusters, by their numbers after the edits.
    noun : str, optional
        What the summary and the report call the objects, such as ``"customers"``.
    previous : Result, Model or path, optional
        An earlier model, whose cluster numbers and names are kept.
    scheduler : str or distributed.Client, optional
        A Dask scheduler, whose workers read the files and place the objects.
    parts : path, optional
        A folder in which to write the labels, as a CSV file for each partition.
    spec : path, optional
        A spec file.
    **options
        The options of `read`, such as ``id`` and ``kinds``, and the settings of the method.
        Where a setting has an option's name, the method takes any value that suits it.

    Examples
    --------
    >>> cluster({"x": [1, 2, 3, 50, 51]}, n_clusters=2).labels.tolist()
    [0, 0, 0, 1, 1]
    """
    _refuse_slips(n_clusters, options)
    spec = None if spec is None else as_spec(spec)
    options["min_size"] = min_size  # which `_taken_by` may give to the method
    own = _taken_by(spec_for(data, spec, {"method": method}).method, options)
    reading = {
        name: options.pop(name) for name in (*READING_OPTIONS, "min_size") if name in options
    }
    settings = {**options.pop("method_settings", {}), **options, **own}
    run = run_options(n_clusters, random_state, n_jobs) | {"noun": noun}
    run |= {"edits": edits, "names": names, "alternative": alternative}
    wanted = spec_for(data, spec, {**reading, **run, "method": method, "method_settings": settings})
    sources = data if isinstance(data, Objects) else as_sources(data)
    with clustering(sources, wanted, previous, scheduler, parts) as result:
        return result


def _taken_by(method: str, options: dict[str, Any]) -> dict[str, Any]:
    """Take out the options that suit a method: ``missing=0.3`` is a setting of ``hk-medoids``."""
    taken = {}
    for name, annotation in keywords_of(method_named(method)).items():
        if options.get(name) is not None:
            with suppress(InputError):
                checked_value(options[name], annotation, name)
                taken[name] = options.pop(name)
    return taken


def _refuse_slips(n_clusters: Any, options: Mapping[str, Any]) -> None:
    """Refuse what `read` or the command line takes, which would pass for a count or a setting."""
    sides = [value for name, value in options.items() if name not in READING_OPTIONS]
    if isinstance(n_clusters, str | os.PathLike) or any(
        hasattr(value, "columns") for value in (n_clusters, *sides)
    ):
        raise InputError(
            "The second argument is the number of clusters. Give side inputs in a list, as in "
            "cluster([table, labs]), or by name, as in cluster(read(table, labs=labs))."
        )
    for name in options.keys() & _PYTHON_NAMES:
        raise InputError(f"Unknown option {name!r}. Did you mean {_PYTHON_NAMES[name]!r}?")


@contextmanager
def clustering(
    data: Objects | Sequence[Any],
    spec: Spec,
    previous: Result | Model | FilePath | None,
    scheduler: Any,
    parts: FilePath | None,
) -> Iterator[Result]:
    """The result, in memory or by partitions. A folder of parts is only moved in on leaving."""
    fitting.counts_of(spec.n_clusters)  # refuses too many before any reading
    Noun.of(spec.noun)
    check_edits(spec)
    check_steering(spec)
    model = previous.model if isinstance(previous, Result) else previous
    earlier = model if isinstance(model, Model | None) else load(model)
    sources = data.sheets if isinstance(data, Objects) else data
    with running(spec.jobs), scheduled(scheduler), folder_of_parts(parts, sources) as draft:
        inputs = open_inputs(sources, {}, spec)
        dataset = Dataset.of(inputs, spec, parts is not None, n_held=fitting.SAMPLE_SIZE)
        if isinstance(data, Objects) and dataset.n_objects is None:
            objects = reparsed(data, spec)
        else:
            index = data.index if isinstance(data, Objects) else pandas_index(data[0])
            objects = replace(fitting.held_objects(dataset, spec), index=index)
        fitted = fitting.fit(objects, dataset, earlier, draft, steered)
        result = Result.of(as_specified(fitted, draft))
        result.census.write_parts(result.cluster_names)
        yield result
    result.census.move_to(parts)


def load(path: FilePath) -> Model:
    """Read a saved model, whose `Model.assign` places new objects. No code in the file is run.

    Raises
    ------
    InputError
        If the file is damaged, is not a model, is past the size limit or needs a newer release.
    """
    return Model.load(path)


def distances(
    data: Data,
    *,
    each_part: bool = True,
    n_jobs: int | None = None,
    scheduler: Any = None,
    spec: Spec | FilePath | None = None,
    **options: Any,
) -> Distances:
    """The fused distance of every pair of objects, with its uncertainties.

    Time and memory grow as the square of the number of objects: 12 bytes a pair, and 4 more for
    each part. A request for more than 10 GB is refused before any work.

    Parameters
    ----------
    data, n_jobs, scheduler, spec, **options
        As for `cluster`.
    each_part : bool
        Whether to give each part's own distances too.
    """
    options = {**_reading_only(options), "jobs": n_jobs}
    objects = (
        as_objects(data, spec, options)
        if isinstance(data, Objects)
        else read_for_pairs(as_sources(data), spec_for(data, spec, options))
    )
    n_parts = _count_parts(objects) if each_part else 0
    empty_matrices(3 + n_parts, len(objects), len(objects))  # refuses, or reserves nothing
    with running(objects.spec.jobs), scheduled(scheduler):
        space, _ = fit_space(objects, np.arange(len(objects)), objects.spec)
        return all_distances(space, each_part=each_part)


def read_for_pairs(sources: Sequence[Any], spec: Spec) -> Objects:
    """The objects, from a folder of tables too. A data set too large for a matrix is not loaded."""
    with running(spec.jobs):
        dataset = Dataset.of(open_inputs(sources, {}, spec), spec)
        empty_matrices(3, dataset.n_objects or 0, dataset.n_objects or 0)
        return dataset.objects(spec)


def compare(
    data: Data,
    n_clusters: ClusterCount = None,
    *,
    random_state: RandomState = None,
    n_jobs: int | None = None,
    spec: Spec | FilePath | None = None,
    **options: Any,
) -> "Comparison":
    """Run the methods on the same objects, and score them side by side.

    The arguments are those of `cluster`. The answer has ``describe()`` and ``to_frame()``.
    """
    from allsorts.tools import comparing

    _refuse_slips(n_clusters, options)
    run = run_options(n_clusters, random_state, n_jobs)
    objects = as_objects(data, spec, {**_reading_only(options), **run})
    with running(objects.spec.jobs):
        return comparing.compare(objects)


def _reading_only(options: dict[str, Any]) -> dict[str, Any]:
    for name in options.keys() - READING_OPTIONS:
        raise unknown("option", name, READING_OPTIONS)
    return options


def _count_parts(objects: Objects) -> int:
    used = (f for f in objects.fields.values() if objects.spec.weights.get(f.name, 1) > 0)
    return len({None if issubclass(f.kind_class, Scalar) else f.name for f in used})
