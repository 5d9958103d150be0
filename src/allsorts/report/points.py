"""What the map's script is given: places, colourings, and a short record of each object."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from allsorts.core.arrays import Array, Floats, Ints
from allsorts.core.codes import commonest_first
from allsorts.core.disclosure import LEAST_GROUP
from allsorts.core.questions import clipped_header
from allsorts.core.values import Labels, Numbers
from allsorts.core.wording import clipped, spread_of
from allsorts.explain.explanation import Explanation
from allsorts.explain.map import flat_view
from allsorts.kinds.description import Measure
from allsorts.report.appearance import MOST_DRAWN, data_address
from allsorts.report.groupings import Other, map_layer

_SIDE = 2000  # places are whole numbers up to this
_MOST_CELLS = 32  # along each side of the map without records
_MOST_COLOURINGS, _MOST_OUTCOMES, _SHOWN_FIELDS = 20, 4, 5
_TEXT_BUDGET = 600_000  # characters of all the records together
_SHADES, _MOST_LEVELS = 100, 9
_SHEET_COLUMNS = 25


def map_data(explanation: Explanation, others: Sequence[Other], records: bool) -> dict[str, Any]:
    """The sampled objects or, without records, the cells of a grid that hold several of them."""
    rows, places = explanation.sample.rows, explanation.sample.grouping.places
    flat = flat_view(explanation.geometry.points, places)
    data: dict[str, Any] = {
        "side": _SIDE,
        "is_line": not flat[:, 1].any(),
        "layers": [*_layers(explanation), *(map_layer(each, rows, records) for each in others)],
    }
    x, y = _spread_out(flat).T
    data["labels"] = [
        [at, int(np.median(x[places == at])), int(np.median(y[places == at]))]
        for at in commonest_first(np.bincount(places))[:MOST_DRAWN].tolist()
        if records or np.count_nonzero(places == at) >= LEAST_GROUP
    ]
    if records:
        return data | {
            "x": x.tolist(),
            "y": y.tolist(),
            "place": places.tolist(),
            **_records(explanation),
        }
    return data | _in_cells(x, y, places, data["layers"])


def _spread_out(flat: Floats) -> Ints:
    """Places in the square. The few far ones sit on its edge, and equal ones in a small heap."""
    rng, flat = np.random.default_rng(0), flat.copy()
    if not flat[:, 1].any():
        flat[:, 1] = rng.random(len(flat))
    low, high = np.quantile(flat, [0.002, 0.998], axis=0)
    flat = (flat - low) / np.where(high > low, high - low, 1)
    _, codes, repeats = np.unique(flat.round(4) @ [1, 1j], return_inverse=True, return_counts=True)
    heap = np.minimum(0.002 * np.sqrt(repeats[codes] - 1), 0.012)
    flat = 0.03 + 0.94 * flat + heap[:, None] * rng.standard_normal(flat.shape)
    return (flat.clip(0, 1) * _SIDE).astype(int)


def _layers(explanation: Explanation) -> list[dict[str, Any]]:
    rows = explanation.sample.rows
    confidence = Numbers(explanation.fitted.placement.confidence[rows])
    measures = [("Clustering", Measure("", "confidence", confidence))]
    for field in list(explanation.fitted.objects.outcomes.values())[:_MOST_OUTCOMES]:
        is_shown = explanation.records or field.name not in explanation.identifying
        if is_shown and (measure := field.measure):
            measures.append(("Outcomes", replace(measure, values=measure.values.take(rows))))
    for field in explanation.fitted.objects.confounders.values() if explanation.records else ():
        if measure := field.measure:
            measures.append(("Adjusted for", replace(measure, values=measure.values.take(rows))))
    plain = [
        m for m in explanation.measures if m.aspect in ("value", "change") and not m.is_obscure
    ]
    measures += [("Fields", measure) for measure in plain[:_MOST_COLOURINGS]]
    layers = (_layer(group, measure, explanation.records) for group, measure in measures)
    return [layer for layer in layers if layer]


def _layer(group: str, measure: Measure, records: bool) -> dict[str, Any]:
    """A code for each object, -1 for a gap: a shade between two ends, or a common label."""
    values, layer = measure.values, {"group": group, "name": measure.label}
    if (n_known := values.present.sum()) < (1 if records else 2 * LEAST_GROUP):
        return {}
    if isinstance(values, Labels):
        counts = np.bincount(values.codes[values.present])
        common = commonest_first(counts)[:_MOST_LEVELS]
        common = np.sort(common[counts[common] >= LEAST_GROUP])
        recode = np.full(len(counts) + 1, len(common))
        recode[common], recode[-1] = np.arange(len(common)), -1
        codes, levels = recode[values.codes], [clipped(values.levels[at]) for at in common]
        others = ["others"] if (codes == len(common)).any() else []
        return layer | {"levels": levels + others, "codes": codes.tolist()}
    tail = 0.02 if records else max(0.02, LEAST_GROUP / n_known)
    ends, spread = np.nanquantile(values.values, [tail, 1 - tail]), spread_of(values.values)
    shades = ((values.values - ends[0]) / (np.ptp(ends) or spread or 1)).clip(0, 1) * _SHADES
    return layer | {
        "ends": [measure.figure(end, spread) for end in ends],
        "codes": np.nan_to_num(shades, nan=-1).astype(int).tolist(),
    }


def _records(explanation: Explanation) -> dict[str, Any]:
    rows = explanation.sample.rows
    outcomes = list(explanation.fitted.objects.outcomes.values())[:_MOST_OUTCOMES]
    fields, room = list[Any](), _TEXT_BUDGET
    for field in [*outcomes, *explanation.fields]:
        if len(fields) < len(outcomes) + _SHOWN_FIELDS and (texts := field.texts(rows)):
            room -= sum(len(text.encode()) + 5 * sum(map(text.count, "<>&'\"")) for text in texts)
            if room > 0:
                fields.append([clipped_header(field.title), texts])
    return {"fields": fields, "sheet": _sheet(explanation)}


def _sheet(explanation: Explanation) -> dict[str, Any] | None:
    """The first picture field's small pictures as one, which compresses far better than many."""
    pictures = next((d.pictures for d in explanation.descriptions.values() if d.pictures), ())
    if not (side := max((len(pixels) for pixels in pictures if pixels is not None), default=0)):
        return None
    n_tiles = -(-len(pictures) // _SHEET_COLUMNS) * _SHEET_COLUMNS
    tiles = np.full((n_tiles, side, side, 3), 255, "u1")
    for at, pixels in enumerate(pictures):
        tiles[at] = 255 if pixels is None else pixels
    sheet = tiles.reshape(-1, _SHEET_COLUMNS, side, side, 3).swapaxes(1, 2)
    return {
        "address": data_address(sheet.reshape(-1, _SHEET_COLUMNS * side, 3), "jpeg"),
        "columns": _SHEET_COLUMNS,
        "lacking": [at for at, pixels in enumerate(pictures) if pixels is None],
    }


def _in_cells(x: Ints, y: Ints, places: Ints, layers: list[dict[str, Any]]) -> dict[str, Any]:
    """Each cell's commonest label or mean shade. A cell with few objects is left empty."""
    n_cells = int(np.clip(np.sqrt(len(x) / LEAST_GROUP), 4, _MOST_CELLS))
    step = _SIDE // n_cells + 1
    keys = x // step * n_cells + y // step
    full = np.flatnonzero(np.bincount(keys) >= LEAST_GROUP)
    members = [np.flatnonzero(keys == key) for key in full]

    def pooled(codes: Array, is_shade: bool = False) -> list[int]:
        known = (codes[rows][codes[rows] >= 0] for rows in members)
        return [
            -1 if len(k) < LEAST_GROUP else int(k.mean() if is_shade else np.bincount(k).argmax())
            for k in known
        ]

    return {
        "x": (full // n_cells * step + step // 2).tolist(),
        "y": (full % n_cells * step + step // 2).tolist(),
        "step": step,
        "place": pooled(places),
        "counts": [len(rows) for rows in members],
        "layers": [
            layer | {"codes": pooled(np.array(layer["codes"]), "ends" in layer)} for layer in layers
        ],
    }
