"""Whether a narrow graph's clusters should replace those of a broad one."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from allsorts.algorithms import graph
from allsorts.algorithms.graph import Graph
from allsorts.methods.neighbours import NeighbourAssigner
from allsorts.methods.nodes import Nodes

CLEAN = 0.001  # a leak that leaves nothing to improve
_MARGIN = 320  # over the width: how many times less a narrow graph's clusters must leak

# The leak of the clusters on a narrow graph, and what finishes their fit if it is worth it.
Attempt: TypeAlias = tuple[float, Callable[[], NeighbourAssigner]]


def narrowed(
    nodes: Nodes,
    count: int,
    broad_leak_on: Callable[[Graph], float],
    attempt: Callable[[int, Graph], Attempt],
    leak_name: str,
) -> tuple[NeighbourAssigner | None, list[dict[str, Any]]]:
    """The fit on the widest narrow graph that is far cleaner, if any, and the leaks compared."""
    curve: list[dict[str, Any]] = []
    for width in nodes.narrow_widths(count):
        links = nodes.narrow_graph(width)
        broad_leak = broad_leak_on(links)
        if broad_leak < CLEAN or graph.components_of(links).max() >= count:
            break
        leak, finish = attempt(width, links)
        curve.append({"n_neighbours": width, leak_name: leak, f"broad_{leak_name}": broad_leak})
        if 2 * leak >= broad_leak:  # too little gain for this graph, or a narrower, to win
            break
        narrow = finish()
        if is_far_cleaner(narrow, leak, broad_leak):
            return narrow, curve
    return None, curve


def is_far_cleaner(narrow: NeighbourAssigner, leak: float, broad_leak: float) -> bool:
    """Whether a narrow graph's clusters should replace the broad graph's, by the leaks on it.

    A narrow graph always finds some cheaper cut, often round a knot of a few nodes. So it must win
    by a margin, which grows as it narrows, and with no such knot for a cluster.
    """
    sizes, width = np.bincount(narrow.labels), narrow.width
    is_knot = sizes.min() <= max(2 * width, sizes.mean() / 4)
    return not is_knot and leak * _MARGIN / width < broad_leak
