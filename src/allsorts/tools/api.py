"""The preparation tools as functions."""

from collections.abc import Callable
from typing import Any

import polars as pl

from allsorts.core.errors import InputError, unknown
from allsorts.core.runner import running
from allsorts.core.settings import checked
from allsorts.core.spec import Spec
from allsorts.io.frames import pandas_index
from allsorts.schema.arguments import Data, as_objects, as_sources
from allsorts.schema.objects import Objects
from allsorts.schema.options import READING_OPTIONS, RandomState, overlaid, run_options
from allsorts.tools import bins, embedding, imputation, ranking
from allsorts.tools.components import WayBack
from allsorts.tools.inputs import unjoined
from allsorts.tools.sampling import draw
from allsorts.tools.tables import changed, like_input
from allsorts.tools.to_pandas import as_pandas


def discretize(
    data: Data,
    n_bins: int = 3,
    *,
    method: bins.Method = "correlation",
    way_back: WayBack = "neighbours",
    refine: bool = True,
    evaluate: bool = False,
    **options: Any,
) -> Any:
    """The table with each column of numbers cut into bins. Gaps and other columns stay as they are.

    Parameters
    ----------
    data : Objects, frame, path or list of these
    n_bins : int
        The most bins that a column gets, from 2 to 50.
    method : {"correlation", "frequency", "width"}
        Cuts that keep the association between fields, or bins of equal frequency or width.
    way_back : {"neighbours", "direct"}
        How ``correlation`` carries a cut from a principal component back to a column.
    refine : bool
        Whether ``correlation`` then moves its cuts to keep more association.
    evaluate : bool
        Whether to return a second frame, which compares the three methods.
    **options
        ``random_state``, ``n_jobs``, ``spec`` and the options of `read`, as for `cluster`.

    Returns
    -------
    pandas.DataFrame or polars.DataFrame
        In pandas if the table was. The bins are ordered categories.

    Examples
    --------
    >>> discretize({"age": [21, 34, 58, 70]}, 2)["age"].to_list()
    ['up to 50', 'up to 50', 'over 50', 'over 50']
    """
    objects = unjoined(objects_of(data, options))
    settings = {"n_bins": n_bins, "method": method, "way_back": way_back, "refine": refine}
    fitted = run(bins.Bins.fit, objects, settings, "discretize")
    with running(objects.spec.jobs):
        table = changed(objects, fitted.labels(objects), data)
        if not evaluate:
            return table
        return table, _report(bins.compared(objects, fitted, method, n_bins), objects)


def impute(
    data: Data, *, method: imputation.Method = "auto", evaluate: bool = False, **options: Any
) -> Any:
    """The table with the gaps in its numbers, categories and dates filled. No known cell changes.

    Parameters
    ----------
    data : Objects, frame, path or list of these
        Texts, pictures and side inputs help to fill the table, but are not filled.
    method : {"auto", "gaussian", "neighbours"}
        ``auto`` gives each field whichever of the two, or of their mixtures, best recovers known
        cells that were hidden.
    evaluate : bool
        Whether to return a second frame: each field's error on those cells, beside the error of
        its mean or mode.
    **options
        As for `discretize`.

    Examples
    --------
    >>> impute({"x": [1, 2, 3, 4, 5, 6], "y": [10, 20, None, 40, 50, 60]})["y"].to_list()
    [10, 20, 30, 40, 50, 60]
    """
    objects = unjoined(objects_of(data, options))
    filler = run(imputation.Filler.fit, objects, {"method": method}, "impute")
    with running(objects.spec.jobs):
        table = changed(objects, filler.patches(objects), data)
    return (table, _report(pl.DataFrame(filler.errors), objects)) if evaluate else table


def embed(
    data: Data,
    n_components: int = 8,
    *,
    method: embedding.Method = "spectral",
    alphabet: int = 4,
    **options: Any,
) -> Any:
    """The id and the coordinates of each object. One with nothing to compare has gaps.

    Parameters
    ----------
    data : Objects, frame, path or list of these
    n_components : int
        The most coordinates; with ``haar`` and ``sax``, for each variable.
    method : {"spectral", "mds", "pca", "lsa", "haar", "sax"}
        The first three take every part. ``lsa`` takes the texts and tags, and the last two the
        series and curves.
    alphabet : int
        The number of symbols of ``sax``.
    **options
        As for `discretize`.

    Examples
    --------
    >>> embed({"x": [1, 2, 8, 9], "y": [5, 3, 1, 2]}, 2, method="pca").columns
    ['row', 'pca1', 'pca2']
    """
    objects = objects_of(data, options)
    settings = {"n_components": n_components, "method": method, "alphabet": alphabet}
    fitted, coordinates = run(embedding.embedded, objects, settings, "embed")
    frame = embedding.with_ids(objects, fitted.columns, coordinates)
    is_numbered = objects.index is not None and objects.spec.id is None
    return like_input(frame[:, 1:] if is_numbered else frame, objects)


def rank(data: Data, *, method: ranking.Method = "laplacian", **options: Any) -> Any:
    """The name, score and kind of each field or part, from most cluster structure to least.

    Parameters
    ----------
    data : Objects, frame, path or list of these
    method : {"laplacian", "entropy", "hopkins"}
        A Laplacian score near 0 says that neighbours agree on the field, and near 1 that they do
        not. ``entropy`` is the rise in the distances' entropy without the field. ``hopkins`` gives
        one row, for the whole: it tells uneven data from even, not clusters from one cloud.
    **options
        As for `discretize`.
    """
    objects = unjoined(objects_of(data, options))
    return _report(run(ranking.ranked, objects, {"method": method}, "rank"), objects)


def sample(
    data: Data,
    n: int,
    *,
    by: str | None = None,
    equal: bool = False,
    mean_age: int | None = None,
    weight_column: str | None = None,
    id: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    random_state: RandomState = None,
) -> Any:
    """Up to ``n`` rows of the table, in its order. A CSV file of any size is read in one pass.

    Parameters
    ----------
    data : frame, path or list of these
        For a list, the answer is a list: the sample, then the matching rows of each side input.
    n : int
    by : str, optional
        A column whose levels are sampled separately, each in proportion and at least once.
    equal : bool
        Whether those levels get equal shares instead.
    mean_age : int, optional
        Favours late rows: a row's chance falls by a factor of e for every so many rows after it.
    weight_column : str, optional
        The name of a column to add, which says how many rows each chosen one stands for.
    id, sheet, encoding, random_state
        As for `cluster`.

    Examples
    --------
    >>> sample({"kind": ["a"] * 98 + ["b"] * 2}, 3, by="kind")["kind"].to_list()
    ['a', 'a', 'b']
    """
    if isinstance(data, Objects):
        raise InputError("These objects are read already. Give the files or frames to sample.")
    sources = as_sources(data)
    reading = {"id": id, "sheet": sheet, "encoding": encoding}
    spec = overlaid(Spec(), reading | run_options(None, random_state, None))
    drawn = draw(sources, spec, n=n, by=by, equal=equal, mean_age=mean_age)
    frames = [
        frame if pandas_index(source) is None else source.iloc[places].copy()
        for source, places, frame in zip(sources, drawn.places, drawn.frames, strict=True)
    ]
    frames[0] = drawn.weighted(frames[0], weight_column)
    return frames if sources is data else frames[0]


def objects_of(data: Data, options: dict[str, Any]) -> Objects:
    """The objects, under the options that all the tools share."""
    reading = dict(options)
    shared = run_options(None, reading.pop("random_state", None), reading.pop("n_jobs", None))
    spec = reading.pop("spec", None)
    if strays := reading.keys() - READING_OPTIONS:
        raise unknown("option", min(strays), (*READING_OPTIONS, "random_state", "n_jobs", "spec"))
    return as_objects(data, spec, reading | shared)


def run(tool: Callable[..., Any], objects: Objects, settings: dict[str, Any], name: str) -> Any:
    """A tool's answer, with its settings checked. Those that are None keep their defaults."""
    given = {key: value for key, value in settings.items() if value is not None}
    with running(objects.spec.jobs):
        return tool(objects, **checked(tool, given, name))


def _report(frame: pl.DataFrame, objects: Objects) -> Any:
    return frame if objects.index is None else as_pandas(frame)
