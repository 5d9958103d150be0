"""Every method as a scikit-learn estimator."""

from allsorts.estimators.kmedoids import KMedoids
from allsorts.estimators.methods import (
    AutoClustering,
    Functional,
    HkMedoids,
    KMeans,
    LateFusion,
    Markov,
    Mixture,
    Spectral,
)

__all__ = [
    "AutoClustering",
    "Functional",
    "HkMedoids",
    "KMeans",
    "KMedoids",
    "LateFusion",
    "Markov",
    "Mixture",
    "Spectral",
]
