"""Cluster objects described by all sorts of data at once.

Names are imported on first use, so that importing the package and ``allsorts --help`` stay quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from allsorts.core.version import __version__ as __version__

_PUBLIC = {
    "allsorts.api": ["cluster", "compare", "distances", "load", "read"],
    "allsorts.core.errors": ["InputError"],
    "allsorts.estimators.kmedoids": ["KMedoids"],
    "allsorts.estimators.methods": [
        "AutoClustering",
        "Functional",
        "HkMedoids",
        "KMeans",
        "LateFusion",
        "Markov",
        "Mixture",
        "Spectral",
    ],
    "allsorts.estimators.transformers": ["Discretizer", "Embedder", "Imputer"],
    "allsorts.kinds": ["Batch", "Composite", "Measure", "Scalar", "register_kind"],
    "allsorts.fitted_model": ["Model"],
    "allsorts.schema.objects": ["Objects"],
    "allsorts.model.placement": ["Assignment"],
    "allsorts.tools.api": ["discretize", "embed", "impute", "rank", "sample"],
    "allsorts.replication": ["Replication"],
    "allsorts.result": ["Result"],
    "allsorts.tools.dtw": ["dtw"],
    "allsorts.tools.gower": ["gower"],
}
_MODULE_OF = {name: module for module, names in _PUBLIC.items() for name in names}
__all__ = sorted(_MODULE_OF)

if TYPE_CHECKING:
    from allsorts.api import cluster as cluster
    from allsorts.api import compare as compare
    from allsorts.api import distances as distances
    from allsorts.api import load as load
    from allsorts.api import read as read
    from allsorts.core.errors import InputError as InputError
    from allsorts.estimators.kmedoids import KMedoids as KMedoids
    from allsorts.estimators.methods import AutoClustering as AutoClustering
    from allsorts.estimators.methods import Functional as Functional
    from allsorts.estimators.methods import HkMedoids as HkMedoids
    from allsorts.estimators.methods import KMeans as KMeans
    from allsorts.estimators.methods import LateFusion as LateFusion
    from allsorts.estimators.methods import Markov as Markov
    from allsorts.estimators.methods import Mixture as Mixture
    from allsorts.estimators.methods import Spectral as Spectral
    from allsorts.estimators.transformers import Discretizer as Discretizer
    from allsorts.estimators.transformers import Embedder as Embedder
    from allsorts.estimators.transformers import Imputer as Imputer
    from allsorts.fitted_model import Model as Model
    from allsorts.kinds import Batch as Batch
    from allsorts.kinds import Composite as Composite
    from allsorts.kinds import Measure as Measure
    from allsorts.kinds import Scalar as Scalar
    from allsorts.kinds import register_kind as register_kind
    from allsorts.model.placement import Assignment as Assignment
    from allsorts.replication import Replication as Replication
    from allsorts.result import Result as Result
    from allsorts.schema.objects import Objects as Objects
    from allsorts.tools.api import discretize as discretize
    from allsorts.tools.api import embed as embed
    from allsorts.tools.api import impute as impute
    from allsorts.tools.api import rank as rank
    from allsorts.tools.api import sample as sample
    from allsorts.tools.dtw import dtw as dtw
    from allsorts.tools.gower import gower as gower


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'allsorts' has no attribute {name!r}")
    return getattr(import_module(_MODULE_OF[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
