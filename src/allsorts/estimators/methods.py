"""One estimator for each method. `Clusterer` describes what they share."""

from dataclasses import dataclass
from typing import Literal

from allsorts.estimators.base import Clusterer


@dataclass(eq=False, repr=False, kw_only=True)
class AutoClustering(Clusterer):
    """The default method of `allsorts.cluster`.

    Examples
    --------
    >>> table = {"x": [1, 2, 3, 50, 51], "c": ["a", "a", "a", "b", "b"]}
    >>> AutoClustering(2).fit(table).predict({"x": [49], "c": ["b"]}).tolist()
    [1]
    """

    method = "auto"


@dataclass(eq=False, repr=False, kw_only=True)
class HkMedoids(Clusterer):
    """k-medoids led by the objects whose distances are certain.

    The settings are those of `allsorts.methods.hk_medoids.hk_medoids`.
    """

    method = "hk-medoids"

    missing: float = 0.5
    disagreement: float | None = None
    last_step: Literal["mean", "medoid"] = "mean"


@dataclass(eq=False, repr=False, kw_only=True)
class KMeans(Clusterer):
    """k-means on the objects' coordinates, or on the rows of the fused matrix.

    The settings are those of `allsorts.methods.kmeans.kmeans`.
    """

    method = "kmeans"

    on: Literal["coordinates", "distances"] = "coordinates"
    n_init: int | None = None


@dataclass(eq=False, repr=False, kw_only=True)
class Spectral(Clusterer):
    """Spectral clustering on a locally scaled neighbour graph.

    The settings are those of `allsorts.methods.spectral.spectral`.
    """

    method = "spectral"

    n_neighbours: int | None = None
    n_nodes: int | None = None


@dataclass(eq=False, repr=False, kw_only=True)
class Markov(Clusterer):
    """Aggregate Markov clustering, by the decomposition of a kernel.

    The settings are those of `allsorts.methods.markov.markov`.
    """

    method = "markov"

    kernel: Literal["neighbours", "gaussian", "cosine"] = "neighbours"
    n_neighbours: int | None = None
    bandwidth: float | None = None
    n_nodes: int | None = None


@dataclass(eq=False, repr=False, kw_only=True)
class Mixture(Clusterer):
    """A latent class model, with gaps handled in the likelihood.

    The settings are those of `allsorts.methods.mixture.mixture`.
    """

    method = "mixture"

    covariance: Literal["auto", "shared", "diagonal"] = "auto"
    n_init: int = 4


@dataclass(eq=False, repr=False, kw_only=True)
class Functional(Clusterer):
    """Ferraty and Vieu's recursive splitting.

    The settings are those of `allsorts.methods.functional.functional`.
    """

    method = "functional"

    split: Literal["both", "crowding", "position"] = "both"
    threshold: float = 0.1
    min_size: int = 10
    centre: Literal["mean", "median"] = "mean"
    subsamples: int | None = None
    bandwidth: float | None = None


@dataclass(eq=False, repr=False, kw_only=True)
class LateFusion(Clusterer):
    """The consensus of each part's own clusters.

    The settings are those of `allsorts.methods.late_fusion.late_fusion`.
    """

    method = "late-fusion"

    combine: Literal["co-association", "voting", "bipartite"] = "co-association"
    base: Literal["kmeans", "kmedoids"] = "kmeans"
