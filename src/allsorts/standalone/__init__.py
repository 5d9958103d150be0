"""Plain distance matrices for use anywhere, on the kernels that the clustering runs on."""

from allsorts.standalone.dtw import dtw
from allsorts.standalone.gower import gower

__all__ = ["dtw", "gower"]
