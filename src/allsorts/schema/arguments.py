"""From whatever a user passes, with its options, to objects."""

import os
import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from allsorts.core.errors import InputError
from allsorts.core.names import name_key
from allsorts.core.sheet import PICTURE_SUFFIXES
from allsorts.core.spec import Spec
from allsorts.core.wording import clipped
from allsorts.io.outputs import FilePath
from allsorts.io.sources import load_sheets
from allsorts.schema.application import apply
from allsorts.schema.declaration import InputSchema, Schema
from allsorts.schema.inference import infer
from allsorts.schema.naming import as_day
from allsorts.schema.objects import Objects
from allsorts.schema.spec_file import read_spec

# Objects, a frame, a path, or a list of paths and frames with the table first.
Data: TypeAlias = Any
ClusterCount: TypeAlias = int | tuple[int, int] | range | None
RandomState: TypeAlias = int | np.random.Generator | np.random.RandomState | None

READING_OPTIONS = (
    *("id", "kinds", "use", "ignore", "missing"),
    *("outcomes", "survival", "case_weight", "adjust", "examples"),
    *("sheet", "encoding", "decimal", "date_order", "as_of"),
    *("weights", "settings", "scaling"),
)


def overlaid(spec: Spec, options: Mapping[str, Any]) -> Spec:
    """The spec with options laid over it. None changes nothing. All lists but ``use`` add."""
    changes = {name: value for name, value in options.items() if value is not None}
    if changes.get("method", spec.method) != spec.method:
        spec = replace(spec, method_settings={})
    for name in ("kinds", "weights", "settings", "method_settings", "names"):
        given = changes.get(name, {})
        if not isinstance(given, Mapping):
            raise InputError(f"The option {name} is {given!r}. Give a dict, by name.")
        changes[name] = _merged(getattr(spec, name), given)
    if not isinstance(weight := changes.get("case_weight", ""), str):
        raise InputError(
            f"The option case_weight is of the type {type(weight).__name__}. Add the weights to "
            "the table, and give their column's name."
        )
    changes["as_of"] = as_day(changes.get("as_of", spec.as_of))
    if "examples" in changes:
        changes["examples"] = _examples(changes["examples"])
    wanted = {name_key(str(name)) for name in options.get("kinds") or ()}
    ignored = [name for name in spec.ignore if name_key(name) not in wanted]
    changes["ignore"] = (*ignored, *_names(changes.get("ignore", ())))
    changes["outcomes"] = (*spec.outcomes, *_names(changes.get("outcomes", ())))
    changes["adjust"] = (*spec.adjust, *_names(changes.get("adjust", ())))
    edits = changes.get("edits", ())
    changes["edits"] = (*spec.edits, *(edits if isinstance(edits, list | tuple) else [edits]))
    if isinstance(survival := changes.get("survival", spec.survival), str):
        survival = [name.strip() for name in survival.split(",")]
    changes["survival"] = tuple(_names(survival))
    changes["use"] = tuple(_names(changes.get("use", ()))) or spec.use
    changes["missing"] = tuple(dict.fromkeys([*spec.missing, *_codes(changes.get("missing", ()))]))
    return replace(spec, **changes)


def _merged(old: Mapping[str, Any], new: Mapping[Any, Any]) -> dict[str, Any]:
    merged = dict(old)
    for name, value in new.items():
        are_nested = isinstance(value, Mapping) and isinstance(old.get(name), Mapping)
        merged[str(name)] = {**old[name], **value} if are_nested else value
    return merged


def _names(given: Any) -> list[str]:
    return [str(name) for name in ([given] if isinstance(given, str | int) else given)]


def _examples(given: Any) -> str | dict[str, str]:
    """A column's name, or ids and names as text. A pandas series may have gaps for the others."""
    if isinstance(given, str) and given:
        return given
    pairs = given.dropna() if pandas_index(given) is not None else given
    pairs = dict(pairs.items()) if hasattr(pairs, "items") else {}
    if not pairs or not all(name is None or np.isscalar(name) for name in pairs.values()):
        raise InputError(
            f"The option examples is {clipped(repr(given))}. Give the group of a few ids, as in "
            "{'P07': 'frail'}, or the name of a column that holds such groups."
        )
    for key, name in pairs.items():
        if name is None or name != name or not str(name).strip():
            raise InputError(f"The example {key!r} has no group. Name one, or leave it out.")
    return {str(key): str(name).strip() for key, name in pairs.items()}


def _codes(given: Any) -> list[Any]:
    codes = [given] if np.isscalar(given) else given
    if (
        isinstance(codes, Mapping)
        or not isinstance(codes, Iterable)
        or not all(map(np.isscalar, codes))
    ):
        raise InputError(
            f"The option missing is {given!r}. Give a list of codes, or give one column's as in "
            "settings={'age': {'missing': [99]}}."
        )
    return [code.item() if isinstance(code, np.generic) else code for code in codes]


def run_options(count: ClusterCount, seed: RandomState, jobs: int | None) -> dict[str, Any]:
    """The arguments of a run, as fields of a spec."""
    if isinstance(count, range):
        if not count or (count.step != 1 and len(count) > 1):
            raise InputError(f"A range of clusters must rise in steps of 1; got {count!r}.")
        count = count[0], count[-1]
    if isinstance(seed, np.random.Generator | np.random.RandomState):
        seed = int.from_bytes(seed.bytes(4))
    return {"n_clusters": count, "seed": seed, "jobs": jobs}


def as_spec(spec: Spec | FilePath | None) -> Spec:
    """A spec, read from its file if need be."""
    return spec if isinstance(spec, Spec) else Spec() if spec is None else read_spec(spec)


def as_sources(data: Data) -> Sequence[Any]:
    """The inputs in an argument. A list is one input, of rows, unless it holds files or tables."""
    is_listed = isinstance(data, list | tuple) and data
    return data if is_listed and (_is_source(data[0]) or _are_inputs(*data[:2])) else [data]


def as_rows(data: Data, fields: Collection[str], table: InputSchema) -> Data:
    """One object, given as its values by field, as a table of one row. Anything else as it is.

    Where the fitted cells were lists of any length, equal lists are such cells, and no matrix.
    """
    listed = [column.headers[0] for column in table.columns if column.parser.reads_lists]
    if len(listed) == 1 and listed == table.headers and _is_numbers(data, 2):
        data = {listed[0]: data}
    if isinstance(data, Mapping):
        is_one = data and all(
            value is None or np.isscalar(value) or (name in listed and _is_numbers(value, 1))
            for name, value in data.items()
        )
        return [data] if is_one else data
    index = pandas_index(data)
    if index is not None and data.ndim == 1 and index.isin(list(fields)).any():
        return data.to_frame().T
    return data


def _is_numbers(data: Any, most_depth: int) -> bool:
    """Whether it is a list or an array of numbers, or of such lists, going by its first entry."""
    if not isinstance(data, list | tuple | np.ndarray) or not most_depth:
        return False
    first = next((item for item in data if item is not None), None)
    return isinstance(first, Real) or _is_numbers(first, most_depth - 1)


def _is_source(item: Any) -> bool:
    if not isinstance(item, str | os.PathLike):
        return hasattr(item, "columns")
    exists = os.path.exists(item)  # noqa: PTH110 (a Path raises on a long text)
    return exists and Path(item).suffix.lower() not in PICTURE_SUFFIXES


def _are_inputs(first: Any, second: Any = None) -> bool:
    """Whether the first two items of a list are too unlike to be rows of one table."""
    if not isinstance(first, Mapping):
        return hasattr(second, "columns")
    if not isinstance(second, Mapping):
        return second is not None
    return bool(first.keys() - second.keys() and second.keys() - first.keys()) and all(
        isinstance(cells, list | tuple) or np.ndim(cells)
        for cells in (*first.values(), *second.values())
    )


def pandas_index(table: Any) -> Any:
    """The index of a pandas table, and None for any other."""
    pandas = sys.modules.get("pandas")  # whoever holds a pandas object has imported it
    return table.index if pandas and isinstance(table, pandas.DataFrame | pandas.Series) else None


def read_with(sources: Sequence[Any], named: Mapping[str, Any], spec: Spec) -> Objects:
    """Read the table and the side inputs as the spec says."""
    objects = infer(load_sheets(sources, named, spec), spec)
    return replace(objects, index=pandas_index([*sources, *named.values()][0]))


def read_like(schema: Schema, data: Data) -> Objects:
    """New data, read with a fitted schema."""
    sources = data.sheets if isinstance(data, Objects) else as_sources(data)
    opening = Spec(sheet=schema.sheet, encoding=schema.encoding)
    sheets = load_sheets(sources, {}, opening, skip_empty=True)
    index = data.index if isinstance(data, Objects) else pandas_index(sources[0])
    return replace(apply(schema, sheets, Spec()), index=index)


def spec_for(data: Data, spec: Spec | FilePath | None, options: Mapping[str, Any]) -> Spec:
    """The options laid over the spec, and that over the one that objects were read with."""
    if not isinstance(data, Objects):
        return overlaid(as_spec(spec), options)
    given = _set_options(as_spec(spec))
    # The objects may have been read with this very spec, whose edits must not be made twice.
    base = replace(data.spec, edits=()) if "edits" in given else data.spec
    base = overlaid(base, given) if given else base
    wanted = overlaid(base, options)
    for name in ("sheet", "encoding"):
        if getattr(wanted, name) != getattr(data.spec, name):
            raise InputError(f"These objects are read already. Give the {name} to allsorts.read.")
    return wanted


def as_objects(data: Data, spec: Spec | FilePath | None, options: Mapping[str, Any]) -> Objects:
    """Objects whose spec holds the options."""
    wanted = spec_for(data, spec, options)
    if not isinstance(data, Objects):
        return read_with(as_sources(data), {}, wanted)
    return reparsed(data, wanted)


def reparsed(data: Objects, wanted: Spec) -> Objects:
    """Objects with another spec, parsed again only if its options for reading differ."""
    if all(getattr(wanted, name) == getattr(data.spec, name) for name in READING_OPTIONS):
        return replace(data, spec=wanted)
    return replace(infer(data.sheets, wanted), index=data.index)


def _set_options(spec: Spec) -> dict[str, Any]:
    defaults = vars(Spec())
    return {name: value for name, value in vars(spec).items() if value != defaults[name]}
