"""Keeping out of an explanation and its summary what their readers should not see."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from allsorts.core.arrays import Ints
from allsorts.core.disclosure import ADDRESS, LEAST_GROUP, is_identifying
from allsorts.core.errors import count_of
from allsorts.core.values import Numbers
from allsorts.core.wording import clipped, least_percent, percent
from allsorts.explain.measures import FieldMeasure
from allsorts.explain.sample import Sample

_RARE, _WITHHELD = "a rare label", "WITHHELD"


def aggregate_measures(measures: list[FieldMeasure], sample: Sample) -> list[FieldMeasure]:
    """The measures without labels that may identify someone, or numbers that a mean would."""
    kept = []
    for measure in measures:
        values, groups = measure.counted(sample)
        if isinstance(values, Numbers):
            values = _without_exceptions(values, groups.places)
        elif is_identifying(values.levels):
            continue
        else:
            counts = np.bincount(values.codes[values.present], minlength=len(values.levels))
            levels = np.where(counts < LEAST_GROUP, _RARE, values.levels)
            values = replace(values, levels=tuple(levels.tolist()))
        if measure.whole is None:
            kept.append(replace(measure, values=values))
        else:
            kept.append(replace(measure, values=values.take(sample.rows), whole=values))
    return kept


def _without_exceptions(numbers: Numbers, places: Ints) -> Numbers:
    """Where all but a few of a cluster have one value, those few have it too."""
    frame = pl.DataFrame({"value": numbers.values, "place": places}, nan_to_null=True)
    value = pl.col("value")
    frame = frame.with_columns(usual=value.median().over("place"))
    is_usual = value == pl.col("usual")
    n_same, n_other = is_usual.sum().over("place"), (~is_usual).sum().over("place")
    is_exception = (n_other < LEAST_GROUP) & (n_same >= LEAST_GROUP) & value.is_not_null()
    values = frame.select(pl.when(is_exception).then("usual").otherwise(value))
    return replace(numbers, values=values.to_series().to_numpy())


def mentions(name: str, withheld: Collection[str]) -> bool:
    """Whether a cluster's name holds an address or a withheld label, whole or clipped."""
    found = (text for label in withheld if len(text := clipped(label, 30)) > 2 and text in name)
    is_quoted = any(re.search(rf"(?<!\w){re.escape(text)}(?!\w)", name) for text in found)
    return is_quoted or bool(ADDRESS.search(name))


def without_records(
    summary: dict[str, Any], safe_notes: Collection[str], identifying: Collection[str]
) -> dict[str, Any]:
    """Without ids, excerpts, single objects' curves, paths and notes that may quote cells.

    ``identifying`` names the columns whose labels are withheld.
    """
    method = summary["evidence"]["method"]
    method = method | ({"tree": _without_curves(method["tree"])} if "tree" in method else {})
    settings = {
        name: {key: _setting(value, name in identifying) for key, value in own.items()}
        for name, own in summary["settings"]["settings"].items()
    }
    examples = summary["settings"]["examples"]
    examples = _WITHHELD if isinstance(examples, Mapping) else examples
    notes = notes_in_aggregate(summary["notes"], safe_notes)
    if identifying:
        names = ", ".join(map(repr, identifying))
        notes.append(f"Withheld: the labels of {names}, which may identify people.")
    return summary | {
        "clusters": [_in_aggregate(cluster) for cluster in summary["clusters"]],
        "evidence": summary["evidence"] | {"method": method},
        "settings": summary["settings"] | {"settings": settings, "examples": examples},
        "notes": notes,
    }


def notes_in_aggregate(notes: Sequence[str], safe: Collection[str] = ()) -> list[str]:
    """Those that are known to quote no cell, and a count of the others."""
    return _only(notes, safe, "may quote single records")


def _setting(value: Any, is_of_identifying: bool) -> Any:
    """A column's setting without a list of its withheld labels, or the folders of a path."""
    if isinstance(value, list | dict) and is_of_identifying:
        return _WITHHELD
    if isinstance(value, str) and len((path := Path(value)).parts) > 1:
        is_local = path.is_absolute() or value.startswith("~") or Path(path.parts[0]).is_dir()
        return path.name if is_local else value
    return value


def without_ignored(summary: dict[str, Any], ignored: Collection[str]) -> dict[str, Any]:
    """Without any mention of the ignored columns and files."""

    def kept(entries: Mapping[str, Any]) -> dict[str, Any]:
        return {name: entry for name, entry in entries.items() if name not in ignored}

    # Notes quote names. A name of a letter or two is otherwise likely to be an ordinary word.
    patterns = [re.escape(repr(name)) for name in ignored]
    patterns += [rf"(?<!\w){re.escape(name)}(?!\w)" for name in ignored if len(name) > 2]
    mention = re.compile("|".join(patterns) or "(?!)", re.IGNORECASE)
    notes = [note for note in summary["notes"] if not mention.search(note)]
    settings = {key: kept(summary["settings"][key]) for key in ("kinds", "weights", "settings")}
    return summary | {
        "notes": _only(summary["notes"], notes, "may name an ignored column"),
        "left_out": kept(summary["left_out"]),
        "settings": summary["settings"] | settings | {"ignore": []},
    }


def _only(notes: Sequence[str], allowed: Collection[str], fault: str) -> list[str]:
    kept = [note for note in notes if note in allowed]
    n_withheld = len(notes) - len(kept)
    return (
        [*kept, f"Withheld: {count_of(n_withheld, 'note')} that {fault}."] if n_withheld else kept
    )


def _in_aggregate(cluster: dict[str, Any]) -> dict[str, Any]:
    bare: dict[str, Any] = cluster | {"members": {}, "excerpts": {}}
    if cluster["size"] < LEAST_GROUP:
        return bare | {"traits": [], "rule": None, "curves": []}
    return bare | {
        "traits": [_as_blurred(trait) for trait in cluster["traits"]],
        "rule": cluster["rule"] and _rounded_down(cluster["rule"], cluster["size"]),
        "curves": [curve | {"mode": []} for curve in cluster["curves"]],
    }


def _as_blurred(trait: dict[str, Any]) -> dict[str, Any]:
    """The trait, saying that its figures are not exact, and which of them are bounds."""
    trait = {key: value for key, value in trait.items() if key != "true_of"}
    if "level" not in trait:
        return trait | {"exact": False}
    shares = zip((trait["inside"], trait["outside"]), trait["known"], strict=True)
    return trait | {"exact": False, "figures": [_bounded(*each) for each in shares]}


def _bounded(share: float, base: int) -> str:
    if round((1 - share) * base) == LEAST_GROUP:
        return f"≥{least_percent(share)}"
    if round(share * base) == LEAST_GROUP:
        return f"≤{math.ceil(round(100 * share, 6))}%"
    return percent(share)


def _rounded_down(rule: dict[str, Any], size: int) -> dict[str, Any] | None:
    """The rule with its mistakes counted in fives, or they could be set against a trait's share."""
    n_found = rule["coverage"] * size
    n_missed, n_wrong = (
        LEAST_GROUP * math.ceil(round(count) / LEAST_GROUP)
        for count in (size - n_found, n_found / rule["precision"] - n_found)
    )
    if (n_found := size - n_missed) < LEAST_GROUP:
        return None
    bounds = {"precision": n_found / (n_found + n_wrong), "coverage": n_found / size}
    return rule | bounds | {"exact": False}


def _without_curves(node: dict[str, Any]) -> dict[str, Any]:
    if "parts" in node:
        return node | {"parts": [_without_curves(part) for part in node["parts"]]}
    return {key: value for key, value in node.items() if key not in ("mean", "median", "mode")}
