"""Heat maps of the fused distance and its two uncertainties, ordered by cluster."""

from typing import Any

import numpy as np

from allsorts.core.arrays import evenly_spaced, one_hot
from allsorts.core.disclosure import LEAST_GROUP
from allsorts.core.nouns import Noun
from allsorts.explain.explanation import Explanation

_SHOWN = 120
_PANELS = (
    ("Distance", "Dark squares on the diagonal are clusters whose members are alike."),
    ("Lacking parts", "The share of the parts that one or both of a pair lack."),
    ("Parts disagree", "How far the parts differ about the distance of a pair."),
)


def heat_maps(
    explanation: Explanation, n_objects: int, noun: Noun, records: bool
) -> dict[str, Any]:
    """Pairs of some objects of each cluster or, without records, their means by cluster."""
    places, space = explanation.sample.grouping.places, explanation.geometry.space
    order = np.concatenate(explanation.typical)
    if not records:
        order = order[np.bincount(places)[places[order]] >= LEAST_GROUP]
    rows = order[evenly_spaced(len(order), _SHOWN)]
    if len(rows) < 2:
        return {"panels": [], "basis": "", "strips": [], "is_one_part": False}
    shown, codes, sizes = np.unique(places[rows], return_inverse=True, return_counts=True)
    pairs, panels = ~np.eye(len(rows), dtype=bool), list[Any]()
    for (title, meaning), matrix in zip(_PANELS, space.block(rows, rows), strict=True):
        is_distance, matrix = not panels, np.nan_to_num(matrix)
        if not is_distance and len(space.parts) == 1:
            break
        if not records:
            members = one_hot(codes, len(shown))
            means = members.T @ (matrix * pairs) @ members / (members.T @ pairs @ members).clip(1)
            matrix = means[np.ix_(codes, codes)]
        is_empty = not (is_distance or matrix[pairs].any())
        low, high = (
            (matrix[pairs].min(), matrix[pairs].max())
            if is_distance
            else (0, max(matrix[pairs].max(), 0.5))
        )
        depth = ((matrix - low) / (high - low or 1)).clip(0, 1)
        depth = (1 - depth) ** 1.5 if is_distance else depth
        panels.append({
            "title": title,
            "meaning": meaning,
            "depths": None if is_empty else depth,
            "ends": [f"{high:.2f} far", f"{low:.2f} near"] if is_distance else ["0", f"{high:.2f}"],
        })  # fmt: skip
    numbers = [explanation.clusters[place] for place in shown]
    strips = list(zip(numbers, (sizes / len(rows)).tolist(), strict=True))
    basis = "Every pair of " if records else "Averages by cluster over the pairs of "
    basis += "a sample of " if len(rows) < n_objects else ""
    basis += f"{noun.counted(len(rows))}, ordered by cluster."
    return {"panels": panels, "basis": basis, "strips": strips, "is_one_part": len(panels) == 1}
