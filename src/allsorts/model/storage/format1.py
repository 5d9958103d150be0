"""The migration from model format 1, which was a list of the dataclasses of release 0.1.0.

That release had some constants in its code and not in its files. They are in ``format1.json``.
"""

import io
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from allsorts.kinds import KINDS
from allsorts.kinds.location.parser import is_east_first
from allsorts.model.storage.arrays import PLAIN_DTYPES, checked_sparse
from allsorts.model.storage.codec import UnknownKindError
from allsorts.parsing.columns import words_of

Tree = dict[str, Any]
_THEN = json.loads(Path(__file__).with_suffix(".json").read_text("utf-8"))


def upgraded(index: Tree, members: Mapping[str, bytes]) -> Tree:
    """The tree of format 2 for the contents of a file of format 1."""
    files = (io.BytesIO(members[f"arrays/{at}.npy"]) for at in range(index["n_arrays"]))
    arrays = [np.lib.format.read_array(file, allow_pickle=False) for file in files]
    if any(array.dtype.kind not in PLAIN_DTYPES for array in arrays):
        raise ValueError("an array holds something other than numbers")
    built: list[Tree] = []
    encoder: Tree = {"parts": [], "unknown_distance": None}  # was repeated in every space

    def decoded(value: Any, is_ours: bool) -> Any:
        match value:
            case list():
                return [decoded(item, is_ours) for item in value]
            case {"mapping": dict(items)}:
                return {key: decoded(item, is_ours) for key, item in items.items()}
            case {"record": int(at)} | {"array": int(at)}:
                return (built if "record" in value else arrays)[at]
            case {"single": item}:
                return np.array([decoded(item, False)])
            case {"sparse": list(pieces)}:
                return checked_sparse(*decoded(pieces, True))
            case {"scalar": [str(dtype), item]} if np.dtype(dtype).kind in PLAIN_DTYPES:
                number = decoded(item, True)
                return number if is_ours else np.array(number, dtype)
            case {"float": str(text)}:
                return float(text)
        return value

    for record in index["records"]:
        name = record["type"]
        is_ours = not name.startswith("kind:") or name[5:] in _THEN["forms"]
        fields = decoded({"mapping": record["fields"]}, is_ours)
        if name == "Space" and len(fields["parts"]) > len(encoder["parts"]):
            encoder = {key: fields[key] for key in encoder}
        built.append(_record(name, fields))
    return _model(encoder, **built[-1])


def _record(name: str, old: Tree) -> Tree:
    """One record, under its new names and with the constants that it used."""
    renamed = _THEN["renamed"].get(name, {})
    new = {renamed.get(key, key): value for key, value in old.items()}
    new |= _THEN["added"].get(name, {})
    match name:
        case "kind:series":
            new["end"] = new["end"] if np.isfinite(new["end"]) else None
        case "kind:curve":
            own = {key: new.pop(key) for key in ("measure", "order", "is_chosen", "linear_map")}
            new["semimetric"] = own | _THEN["added"]["Semimetric"]
        case "Space":
            return {"parts": [part["name"] for part in old["parts"]], "batches": old["batches"]}
        case "View":
            return {"semimetric": old["curve"] and old["curve"]["state"]["semimetric"]}
        case "NearestInEmbedding":
            spectrum, scales = new.pop("spectrum"), new.pop("scales")
            nystrom = {
                "scales": scales,
                "stretched": spectrum["vectors"] / (1 - spectrum["values"]),
            }
            new["embedding"] = [nystrom, new.pop("centres")]
    kind = _THEN["kinds"].get(name, name.removeprefix("kind:"))
    return new if kind == name else {"kind": kind, "state": new}


def _model(
    encoder: Tree,
    placer: Tree,
    screen: Tree,
    numbers: Any,
    recipe: Tree,
    given_names: Any,
    **_: Any,
) -> Tree:
    fitted = {part["name"]: part["kind"] for part in encoder["parts"]}
    fitted |= fitted.pop("table")["state"]["fields"] if "table" in fitted else {}
    # The feature weights were not kept, except inside the assigner that used them.
    weights = dict.fromkeys(_THEN["weights"], np.ones(len(fitted)))
    inputs = [_input(source, at, recipe, fitted) for at, source in enumerate(recipe["sources"])]
    schema = {"id": recipe["id"], "inputs": inputs, "sheet": recipe["sheet"]}
    stages = {"schema": schema, "encoder": encoder, "feature_weights": weights, "assigner": placer}
    return stages | {"outlier_detector": screen, "numbers": numbers, "names": given_names}


def _input(source: Tree, at: int, recipe: Tree, fitted: Tree) -> Tree:
    kinds, name, headers = recipe["kinds"], source["name"], source["headers"]
    new: Tree = {"name": name, "holds": source["lone"], "columns": [], "is_long": None}
    new["is_transposed"] = False
    if source["layout"] or source["links"]:
        parser = _parser(name, recipe, source, fitted[name]["state"])
        new["part"] = {"kind": kinds[name], "headers": source["layout"], "parser": parser}
        new["is_long"] = parser["type"] == "long"
        new["key"] = recipe["id"] if new["is_long"] and not at else None
    for field in (f for f in kinds if f in headers or f in source["part_columns"]):
        if "part" not in new or field != name:
            settings = recipe["settings"].get(field, {})
            pair = [settings[axis] for axis in ("latitude", "longitude") if axis in settings]
            column = {"name": field, "kind": kinds[field], "headers": pair or [headers[field]]}
            new["columns"].append(column | {"parser": _parser(field, recipe, None, {})})
    return new


def _parser(name: str, recipe: Tree, source: Tree | None, state: Tree) -> Tree:
    """What read a column or, given its ``source``, a whole input."""
    kind, settings, gaps = recipe["kinds"][name], recipe["settings"].get(name, {}), _THEN["gaps"]
    if kind not in KINDS:
        raise UnknownKindError(kind)
    form = _THEN["forms"].get(kind) or KINDS[kind].form
    mark, spelling = recipe["decimal"] or settings.get("decimal"), settings.get("spelling", "codes")
    numbers = {
        "type": "numbers",
        "decimal": mark,
        "grouped": bool(mark),
        "unit": None,
        "gaps": gaps,
        "codes": [],
        "clock": "min",
        "is_strict": True,
    }
    order = recipe["date_order"] or settings.get("date_order")
    dates = {"type": "dates", "order": order, "first_year": 1950, "gaps": gaps}
    labels = {"type": "labels", "synonyms": _THEN["yes/no"] if spelling == "yes/no" else {}}
    labels["gaps"] = [gap for gap in gaps if (gap, spelling) != ("na", "codes")]
    if source is None:
        axes = [numbers] * 2 if "latitude" in settings else []
        return {
            "numbers": numbers,
            "dates": dates,
            "labels": labels,
            "ordered labels": {"type": form, "labels": labels, "order": settings.get("order", [])},
            "tags": {"type": form, "separator": settings.get("separator", ","), "gaps": gaps},
            "places": {
                "type": form,
                "axes": axes,
                "is_east_first": is_east_first(words_of(name)),
                "gaps": gaps,
            },
            "wide": {"type": "rows", "numbers": numbers, "run": None},
            "long": {"type": "steps", "places": {}, "dated": False, "numbers": None},
        }.get(form, {"type": form, "gaps": gaps})
    names, many = source["part_columns"][name], {"usual": numbers, "others": {}}
    if form == "wide":
        return {"type": form, "columns": names, "numbers": many}
    if form != "long":
        return {"type": form, "numbers": numbers}
    naming, value = list(filter(None, [source["variable"]])), settings.get("value")
    return {
        "type": form,
        "time": settings.get("time"),
        "times": {True: dates, False: numbers, None: None}[state.get("dated")],
        "finer": None,
        "naming": naming,
        "labels": labels,
        "prefix": "",
        "results": [value] if value else [] if naming else names,
        "numbers": many,
        "unit_columns": {},
        "names": names,
        "units": {},
    }
