"""The clustering methods. A new method is one module and one row here."""

from pkgutil import resolve_name

from allsorts.core.errors import unknown
from allsorts.methods.base import Assigner, Counts, Fit, Method

__all__ = ["METHODS", "Assigner", "Counts", "Fit", "Method", "method_named"]

# By import path, so that a run loads only the libraries that its method needs.
METHODS = {
    "auto": "allsorts.methods.auto:auto",
    "kmedoids": "allsorts.methods.kmedoids:kmedoids",
    "hk-medoids": "allsorts.methods.hk_medoids:hk_medoids",
    "kmeans": "allsorts.methods.kmeans:kmeans",
    "spectral": "allsorts.methods.spectral:spectral",
    "markov": "allsorts.methods.markov:markov",
    "mixture": "allsorts.methods.mixture:mixture",
    "functional": "allsorts.methods.functional:functional",
    "late-fusion": "allsorts.methods.late_fusion:late_fusion",
}


def method_named(name: str) -> Method:
    """The function behind a method's name."""
    if name not in METHODS:
        raise unknown("method", name, METHODS)
    return resolve_name(METHODS[name])
