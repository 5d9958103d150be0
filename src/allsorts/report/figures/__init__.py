"""Each chart as a function from plain data to a `Drawing`, which the page and a file both show."""

from allsorts.report.figures.cards import card, curves, limits, states, states_by_cluster, tile
from allsorts.report.figures.distances import heat_map
from allsorts.report.figures.evidence import counts, influence, stability, tree
from allsorts.report.figures.flows import flow
from allsorts.report.figures.outcomes import estimates, survival
from allsorts.report.figures.profile import profile_table
from allsorts.report.figures.scatter import map_of

__all__ = [
    "card",
    "counts",
    "curves",
    "estimates",
    "flow",
    "heat_map",
    "influence",
    "limits",
    "map_of",
    "profile_table",
    "stability",
    "states",
    "states_by_cluster",
    "survival",
    "tile",
    "tree",
]
