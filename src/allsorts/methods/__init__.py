"""The clustering methods. A new method is one module and one row here."""

from allsorts.methods.base import Counts, Fit, Method, Placer
from allsorts.methods.hk_medoids import hk_medoids
from allsorts.methods.kmeans import kmeans
from allsorts.methods.kmedoids import kmedoids

__all__ = ["METHODS", "Counts", "Fit", "Method", "Placer"]

METHODS: dict[str, Method] = {
    "auto": kmedoids,
    "kmedoids": kmedoids,
    "hk-medoids": hk_medoids,
    "kmeans": kmeans,
}
