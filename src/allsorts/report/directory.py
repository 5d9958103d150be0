"""What the page knows of single objects: each one's id, cluster and reasons, packed in columns."""

import base64
import math
from typing import Any

import numpy as np
import polars as pl

from allsorts.core.arrays import Array, Ints
from allsorts.core.codes import places_by_code
from allsorts.core.values import Labels
from allsorts.core.wording import clipped
from allsorts.explain.explanation import Explanation
from allsorts.explain.reasons import Cue, reasons_for

MOST_LISTED = 100_000
_MARKS = "cluster", "confidence", "outlier"
_REASONS = 3
_LONGEST_ID = 200
_SLOW = 50_000  # work for one object, as for a picture or an encoder: too much to do a second time


def directory(explanation: Explanation, is_whole: bool) -> dict[str, Any]:
    """The map's objects in its order, and then all the others if the whole is wanted."""
    fitted, rows = explanation.fitted, explanation.sample.rows
    if is_whole:
        rows = np.concatenate([rows, np.delete(np.arange(len(fitted.objects)), rows)])
    listed = pl.DataFrame({
        "id": fitted.objects.ids.gather(rows).cast(pl.String),
        **{name: getattr(fitted.placement, name)[rows] for name in _MARKS},
    })  # fmt: skip
    if is_whole and not explanation.sample.holds_all:
        listed = _with_streamed(listed, explanation)
    return {
        "ids": listed["id"].str.head(_LONGEST_ID).to_list(),
        "cluster": _packed(listed["cluster"].to_numpy(), "int16"),
        "confidence": _packed((100 * listed["confidence"].to_numpy()).round(), "uint8"),
        "outlier": _packed(listed["outlier"].to_numpy(), "uint8"),
        **_reasons(explanation, rows),
    }


def _with_streamed(held: pl.DataFrame, explanation: Explanation) -> pl.DataFrame:
    frames = explanation.fitted.census.frames()
    everyone = pl.concat(f.select(pl.first().cast(pl.String).alias("id"), *_MARKS) for f in frames)
    return pl.concat([held, everyone.join(held, "id", "anti")], how="vertical_relaxed")


def _reasons(explanation: Explanation, rows: Ints) -> dict[str, Any]:
    """A cue is counted from 1, and is negative if it favours the next cluster. 0 is none."""
    fitted, has_reasons = explanation.fitted, explanation.fitted.placement.cluster[rows] >= 0
    if any(part.kind.object_work > _SLOW for part in fitted.stages.encoder.parts):
        has_reasons &= np.isin(rows, fitted.rows)
    others, cues = np.full(len(rows), -1), list[Cue]()
    signed = np.zeros((len(rows), _REASONS), np.int32)
    if len(explanation.clusters) > 1:
        nexts, cues, chosen, pulls = reasons_for(explanation, rows[has_reasons], _REASONS)
        others[has_reasons] = np.array(explanation.clusters)[nexts]
        signed[has_reasons, : pulls.shape[1]] = (chosen + 1) * np.sign(pulls).astype(np.int8)
    shown, place_of = [{"label": cue.label} for cue in cues], has_reasons.cumsum() - 1
    values = np.zeros(signed.size, np.float32)
    for at, slots in places_by_code(np.abs(signed).ravel() - 1):
        values[slots], spelling = _values(cues[at], place_of[slots // _REASONS])
        shown[at] |= spelling
    return {
        "next": _packed(others, "int16"),
        "cues": shown,
        "reasons": _packed(signed, "int16" if len(cues) < 2**15 else "int32"),
        "values": _packed(values, "float32"),
    }


def _values(cue: Cue, at: Ints) -> tuple[Array, dict[str, Any]]:
    """Some objects' values as numbers, what turns those into text, and what is usual."""
    if cue.measure is None:
        return np.full(len(at), np.nan), {}
    if isinstance(values := cue.measure.values.take(at), Labels):
        used, codes = np.unique(values.codes, return_inverse=True)
        assert cue.shares is not None
        levels = [clipped(values.levels[code], 80) if code >= 0 else "" for code in used]
        shares = np.nan_to_num(cue.shares.T[used]).round(4)
        return codes, {"levels": levels, "shares": shares.tolist()}
    decimals = 2 - math.floor(math.log10(cue.spread)) if cue.spread else 2
    spelling = {"is_dated": cue.measure.is_dated, "decimals": int(np.clip(decimals, 0, 20))}
    return values.values.clip(-3e38, 3e38), spelling | {"usual": cue.usual}


def _packed(values: Array, kind: str) -> list[str]:
    """The name of a typed array, and its bytes."""
    packed = values.astype(np.dtype(kind).newbyteorder("<")).tobytes()
    return [f"{kind.capitalize()}Array", base64.b64encode(packed).decode()]
