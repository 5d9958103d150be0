"""What a clustering gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from allsorts.errors import count_of
from allsorts.inputs import Data
from allsorts.judge.judgement import Judgement, Verdict
from allsorts.model import Model
from allsorts.objects import Objects
from allsorts.outputs import FilePath, files_of, write_whole
from allsorts.placement import Assignment, Placed, Placement
from allsorts.spec import Spec
from allsorts.summary import description, summarise


@dataclass(frozen=True, repr=False)
class Result(Placed):
    """A clustering of some objects. Made by `allsorts.cluster`.

    Clusters count from 0, largest first, unless they keep the numbers of an earlier model.

    Attributes
    ----------
    notes : tuple of str
        What the user should know about the input and the fit.
    model : Model
        What places objects, these or new ones.
    spec : Spec
        The options of the run.
    evidence : mapping
        Why the method chose as it did.
    judgement : Judgement
        The verdict, and what it rests on. Its ``stability`` is in the order of ``names``.
    n_moved : int or None
        After a refit, how many objects the earlier model puts in another cluster.
    """

    objects: Objects
    spec: Spec
    model: Model
    placement: Placement
    evidence: Mapping[str, Any]
    judgement: Judgement
    notes: tuple[str, ...]
    n_moved: int | None = None

    @property
    def n_clusters(self) -> int:
        """The number of clusters."""
        return self.model.n_clusters

    @property
    def verdict(self) -> Verdict:
        """Whether the objects form ``clusters``, a ``gradient`` or ``none``."""
        return self.judgement.verdict

    @property
    def influence(self) -> dict[str, float]:
        """Each field's and part's share in telling the clusters apart."""
        return dict(self.judgement.influence)

    @property
    def names(self) -> dict[int, str]:
        """The name of each cluster, by number."""
        return self.model.names

    def renamed(self, names: Mapping[int, str]) -> Self:
        """A copy in which some clusters, given by number, have new names that the model keeps."""
        return replace(self, model=self.model.renamed(names))

    def summary(self) -> dict[str, Any]:
        """The contents of ``summary.json``."""
        return summarise(self)

    def describe(self) -> str:
        """The verdict, and the clusters with their sizes and outcomes, as text."""
        return description(self.summary())

    def assign(self, data: Data, *sides: Any, **options: Any) -> Assignment:
        """Put new objects in these clusters: see `Model.assign`."""
        return self.model.assign(data, *sides, **options)

    def save(self, path: FilePath) -> None:
        """Write the model to a file, which `allsorts.load` reads. No input is overwritten."""
        write_whole({path: self.model.to_bytes()}, files_of(self.objects))

    def __repr__(self) -> str:
        counts = count_of(len(self.objects), "object"), count_of(self.n_clusters, "cluster")
        return f"<{counts[0]} in {counts[1]}; verdict: {self.verdict}>"
