"""What a clustering gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from allsorts.core.errors import count_of
from allsorts.core.objects import Objects
from allsorts.core.printable import Lines
from allsorts.core.runner import running
from allsorts.core.spec import Spec
from allsorts.explain.description import description
from allsorts.explain.explanation import Explanation
from allsorts.explain.summary import overview, summarise
from allsorts.explain.why import Why, why
from allsorts.inputs.arguments import Data
from allsorts.io.outputs import FilePath, write_whole
from allsorts.model.model import Model
from allsorts.model.placement import Assignment, Placed, Placement
from allsorts.validation.judgement import Judgement, Verdict

if TYPE_CHECKING:
    from allsorts.report import Plot


class _NamedOnUse:
    """The field `Result.model`. Its clusters are named when it is read, so labels come sooner."""

    def __set__(self, result: "Result", model: Model) -> None:
        vars(result)["_fitted"] = model

    def __get__(self, result: "Result | None", owner: type) -> Model:
        if result is None:
            raise AttributeError("model")  # tells the dataclass that there is no default
        return result._named


@dataclass(frozen=True, repr=False, kw_only=True)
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
    model: _NamedOnUse = _NamedOnUse()
    placement: Placement
    evidence: Mapping[str, Any]
    judgement: Judgement
    notes: tuple[str, ...]
    n_moved: int | None = None

    @property
    def n_clusters(self) -> int:
        """The number of clusters."""
        return self.explanation.model.n_clusters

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

    @cached_property
    def explanation(self) -> Explanation:
        """What every view is made from. It costs nothing until a piece of it is asked for."""
        return Explanation(self.objects, vars(self)["_fitted"], self.placement, self.influence)

    @cached_property
    def _named(self) -> Model:
        model = self.explanation.model
        if unnamed := model.unnamed:
            with running(self.spec.jobs):
                return model.renamed({number: self.explanation.names[number] for number in unnamed})
        return model

    @property
    def _held(self) -> "Result":
        """The result for the objects in memory, which are all unless they were too many."""
        return self

    def _for_everyone(self, summary: dict[str, Any]) -> dict[str, Any]:
        return summary

    def summary(self, *, records: bool = True) -> dict[str, Any]:
        """The contents of ``summary.json``. With ``records=False``, nothing on single objects."""
        with running(self.spec.jobs):
            return self._for_everyone(summarise(self._held, records))

    def describe(self) -> str:
        """The verdict, and the clusters with their names, sizes and outcomes, as text."""
        return Lines(description(self._for_everyone(overview(self._held))))

    def why(self, id: Any) -> Why:
        """Why the object with this id is in its cluster, and not in the next most likely one."""
        with running(self.spec.jobs):
            return why(self.explanation, id, self.names)

    def to_html(self, *, records: bool = True) -> str:
        """The page that `report` writes."""
        from allsorts.report import page

        with running(self.spec.jobs):
            return page(self, records)

    def report(self, path: FilePath, *, records: bool = True) -> None:
        """Write the report: one HTML file that works offline. No input is overwritten.

        Parameters
        ----------
        path : path
            The file to write.
        records : bool
            False leaves out every id, excerpt, picture and other trace of a single object.
        """
        contents = self.to_html(records=records).encode(errors="replace")
        write_whole({path: contents}, self.inputs())

    def plot(self, what: str | int = "map") -> "Plot":
        """One piece of the report, which a notebook displays.

        Parameters
        ----------
        what : str or int
            ``map``, ``counts``, ``stability``, ``influence``, ``distances``, ``tree``, or the
            number of a cluster for its card.
        """
        from allsorts.report import plot

        with running(self.spec.jobs):
            return plot(self._held, what)

    def _repr_html_(self) -> str:
        from allsorts.report import compact

        return compact(self._for_everyone(overview(self._held)))

    def assign(self, data: Data, *sides: Any, **options: Any) -> Assignment:
        """Put new objects in these clusters: see `Model.assign`."""
        return self.model.assign(data, *sides, **options)

    def save(self, path: FilePath) -> None:
        """Write the model to a file, which `allsorts.load` reads. No input is overwritten."""
        write_whole({path: self.model.to_bytes()}, self.inputs())

    def __repr__(self) -> str:
        counts = count_of(self.n_objects, "object"), count_of(self.n_clusters, "cluster")
        return f"<{counts[0]} in {counts[1]}; verdict: {self.verdict}>"
