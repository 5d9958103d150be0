"""From the options that a user passes to a spec."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from allsorts.core.errors import InputError
from allsorts.core.names import name_key
from allsorts.core.settings import Natural, checked_value
from allsorts.core.spec import Spec
from allsorts.core.wording import clipped
from allsorts.io.frames import pandas_index
from allsorts.io.outputs import FilePath
from allsorts.schema.naming import as_day
from allsorts.schema.objects import Objects
from allsorts.schema.spec_file import read_spec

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
    changes["seed"] = checked_value(changes.get("seed", spec.seed), Natural, "seed")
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


def spec_for(data: object, spec: Spec | FilePath | None, options: Mapping[str, Any]) -> Spec:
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


def _set_options(spec: Spec) -> dict[str, Any]:
    defaults = vars(Spec())
    return {name: value for name, value in vars(spec).items() if value != defaults[name]}
