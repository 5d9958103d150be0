"""What a clustering gives back."""

import sys
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from allsorts.core.errors import InputError, count_of
from allsorts.core.nouns import Noun
from allsorts.core.printable import PlainText
from allsorts.core.questions import basis_of
from allsorts.core.runner import running
from allsorts.core.settings import Count, checked_value
from allsorts.core.spec import Spec
from allsorts.explain.explanation import Explanation
from allsorts.explain.hallmarks import baseline_of
from allsorts.explain.sentences import description, headline, marks
from allsorts.explain.summary import overview, summarise
from allsorts.explain.why import Why, why
from allsorts.fitted_model import Model
from allsorts.io.outputs import FilePath, write_whole
from allsorts.model import edits
from allsorts.model.baseline import DeferredBaseline
from allsorts.model.fitting import Clustering
from allsorts.model.levels import at_count, levels_of, other_counts
from allsorts.model.names import ClusterNames
from allsorts.model.placement import Assignment, Placed
from allsorts.schema.arguments import Data
from allsorts.schema.objects import Objects
from allsorts.steering import alternatives_to
from allsorts.validation.judgement import Judgement
from allsorts.validation.verdict import Verdict

if TYPE_CHECKING:
    from allsorts.explain.profile import Profile
    from allsorts.replication import Replication
    from allsorts.report import Plot
    from allsorts.report.workbook import Workbook


@dataclass(frozen=True, repr=False, eq=False)
class Result(Placed):
    """A clustering of some objects. Made by `allsorts.cluster`.

    Clusters count from 0, largest first, unless they keep the numbers that they had before an edit
    or in an earlier model. They are judged, explained and named only when that is asked for.
    """

    explanation: Explanation

    @classmethod
    def of(cls, fitted: Clustering, judgement: Judgement | None = None) -> Self:
        """The result of a fit, which may be judged already."""
        explanation = Explanation(fitted, judgement or Judgement(fitted))
        names = ClusterNames(fitted.stages.clusters, fitted.given_names, explanation.names)
        return cls(fitted.census, fitted.objects.index, fitted.stages, names, explanation)

    @cached_property
    def model(self) -> Model:
        """What places objects, these or new ones."""
        baseline = DeferredBaseline(make=partial(baseline_of, self.explanation))
        return Model(self.stages, self.cluster_names, baseline)

    @property
    def objects(self) -> Objects:
        """The objects as they were read or, if they were streamed, the sample."""
        # Edits and names are for these clusters, so another run on the objects must not get them.
        return self.explanation.fitted.groundwork.respecified(
            alternative=None, edits=(), names={}
        ).objects

    @property
    def spec(self) -> Spec:
        """The options of the run."""
        return self.explanation.fitted.objects.spec

    @property
    def n_clusters(self) -> int:
        """The number of clusters."""
        return self.model.n_clusters

    @property
    def n_moved(self) -> int | None:
        """After a refit, how many objects the earlier model puts in another cluster."""
        return self.explanation.fitted.n_moved

    @property
    def evidence(self) -> Mapping[str, Any]:
        """Why the method chose as it did."""
        return self.explanation.fitted.evidence

    @property
    def notes(self) -> tuple[str, ...]:
        """What the user should know about the input and the fit."""
        return *self.explanation.fitted.notes, *self.judgement.notes

    @property
    def judgement(self) -> Judgement:
        """The verdict, and what it rests on. Its tuples are in the order of ``names``."""
        return self.explanation.judgement

    @property
    def verdict(self) -> Verdict:
        """Whether the objects form ``clusters``, a ``gradient`` or ``none``."""
        return self.judgement.verdict

    @property
    def n_real_groups(self) -> int:
        """How many separate groups the evidence supports, whatever count was asked; 1 if none."""
        return self.judgement.n_real_groups

    @property
    def influence(self) -> dict[str, float]:
        """Each field's and part's share in telling the clusters apart."""
        return dict(self.judgement.influence)

    def renamed(self, names: Mapping[int, str]) -> Self:
        """A copy in which some clusters, given by number, have new names that the model keeps."""
        return self.of(edits.renamed(self.explanation.fitted, names), self.judgement)

    @property
    def levels(self) -> tuple[int, ...]:
        """Up to three counts that are worth a look, from coarse to fine. Its own is among them."""
        return levels_of(self.explanation.fitted)

    def at(self, n_clusters: int) -> Self:
        """The result of a run with another count, from the stages and the search of this one.

        At its own count, that is this result. At any other, merges, splits and names are dropped.
        """
        with running(self.spec.jobs):
            fitted = at_count(self.explanation.fitted, n_clusters)
        return self if fitted is self.explanation.fitted else self.of(fitted)

    def alternatives(self) -> list[Self]:
        """Up to two other groupings of the same objects, which differ from this and each other.

        Each has its own verdict and model, and its `basis` says what it rests on. There are fewer
        if nothing else is good. Those of an alternative are the remaining ones.
        """
        return list(self._alternatives)

    @cached_property
    def _alternatives(self) -> list[Self]:
        with running(self.spec.jobs):
            return [self.of(each) for each in alternatives_to(self.explanation.fitted)]

    @property
    def basis(self) -> str:
        """The fields that the grouping rests on, in words such as ``by spend, visits``."""
        return basis_of(self.influence)

    def worth_labelling(self, n_objects: int = 5) -> list[Any]:
        """The ids of the objects that would be most use as further ``examples``, the best first."""
        from allsorts.steering.suggestions import worth_labelling

        fitted, count = self.explanation.fitted, checked_value(n_objects, Count, "n_objects")
        with running(self.spec.jobs):
            return worth_labelling(fitted.groundwork, fitted.stages.assigner, count)

    def merged(self, clusters: Iterable[int], *more: Iterable[int]) -> Self:
        """A copy in which each list of clusters is one, under its lowest number.

        The other clusters keep their members, their numbers and the names that they were given.
        """
        return self._edited([{"merge": each} for each in (clusters, *more)])

    def split(self, cluster: int, into: int = 2) -> Self:
        """A copy in which the run's method has cut up one cluster, and left the others alone.

        The largest part keeps the number, and the other parts take the lowest that are free.
        """
        return self._edited([{"split": cluster, "into": into}])

    def _edited(self, more: list[dict[str, Any]]) -> Self:
        with running(self.spec.jobs):
            return self.of(edits.edited(self.explanation.fitted, more))

    def inputs(self) -> list[Path]:
        """The files that the objects were read from."""
        return [*self.census.files, *self.objects.files()]

    def summary(self, *, records: bool = True) -> dict[str, Any]:
        """The contents of ``summary.json``. With ``records=False``, nothing on single objects."""
        with running(self.spec.jobs):
            return summarise(self.explanation, self.names, records)

    def profile(self, *, records: bool = True, text: bool = False) -> Any:
        """Every field and outcome by cluster, beside the total. What differs most comes first.

        Parameters
        ----------
        records : bool
            False withholds whatever could give away a single object.
        text : bool
            True gives a table to print, with cells such as ``52 (41-60)`` and ``34% (120)``.

        Returns
        -------
        pandas.DataFrame or polars.DataFrame
            In pandas if the table was. It has a row for each ``statistic`` of each ``field`` and
            ``level``, and the columns ``total``, ``cluster 0`` and so on.
        """
        profile = self._profile(records)
        frame = profile.texts() if text else profile.figures()
        if self.index is None:
            return frame
        return sys.modules["pandas"].DataFrame({cells.name: cells.to_numpy() for cells in frame})

    def _profile(self, records: bool) -> "Profile":
        from allsorts.explain.profile import profile_of

        with running(self.spec.jobs):
            if records:
                return profile_of(self.explanation, self.names)
            names = self.explanation.names_in_aggregate(self.names)
            return profile_of(self.explanation.in_aggregate, names)

    def as_workbook(self, records: bool) -> "Workbook":
        """The contents of the file that `to_excel` writes."""
        from allsorts.report.workbook import Workbook

        rows = self.named_rows if records else None
        summary = overview(
            self.explanation if records else self.explanation.in_aggregate, self.names
        )
        return Workbook(
            self._profile(records), headline(summary), marks(summary), rows, self.n_objects
        )

    def to_excel(self, path: FilePath, *, records: bool = True) -> None:
        """Write a workbook: the profile, each object's cluster and name, and the profile's figures.

        With ``records=False`` it has nothing on single objects. If they are too many for a sheet,
        they are left out with a warning. No input is overwritten.
        """
        if Path(path).suffix.lower() != ".xlsx":
            raise InputError(f"Cannot write a workbook as {path}. End its name with .xlsx.")
        write_whole({path: (workbook := self.as_workbook(records))}, self.inputs())
        for note in workbook.notes:
            warnings.warn(note, stacklevel=2)

    def describe(self) -> str:
        """The verdict, and the clusters with their names, sizes and outcomes, as text."""
        return PlainText(description(overview(self.explanation, self.names)))

    def why(self, id: Any) -> Why:
        """Why the object with this id is in its cluster, and not in the next most likely one."""
        with running(self.spec.jobs):
            return why(self.explanation, id, self.names)

    def to_html(self, *, records: bool = True, explore: bool = False) -> str:
        """The page that `report` writes."""
        from allsorts.report import Other, View, page

        with running(self.spec.jobs):
            others = None
            if explore:
                found = [(self.at(count), count) for count in other_counts(self.explanation.fitted)]
                each = [*found, *((other, None) for other in self.alternatives())]
                others = [Other(other.explanation, other.names, count) for other, count in each]
            return page(View(self.explanation, self.names, records, others))

    def report(self, path: FilePath, *, records: bool = True, explore: bool = False) -> None:
        """Write the report: one HTML file that works offline. No input is overwritten.

        Parameters
        ----------
        path : path
            The file to write.
        records : bool
            False leaves out every id, excerpt, picture and other trace of a single object.
        explore : bool
            True also fits, names and draws the other counts and `alternatives`, which takes time.
        """
        contents = self.to_html(records=records, explore=explore).encode(errors="replace")
        write_whole({path: contents}, self.inputs())

    def plot(self, what: str | int = "map", *, records: bool = True) -> "Plot":
        """One chart of the report, which a notebook displays and `Plot.save` writes to a file.

        Parameters
        ----------
        what : str or int
            ``map``, ``profile``, ``counts``, ``flows``, ``stability``, ``influence``,
            ``distances``, ``tree``, ``outcomes``, ``survival``, ``states``, or the number of a
            cluster for its card.
        records : bool
            False leaves out every trace of a single object, as it does in the `report`.
        """
        from allsorts.report import View, plot

        with running(self.spec.jobs):
            return plot(View(self.explanation, self.names, records), what, self.inputs())

    def _repr_html_(self) -> str:
        from allsorts.report import compact

        return compact(overview(self.explanation, self.names))

    def assign(self, data: Data, *sides: Any, **options: Any) -> Assignment:
        """Put new objects in these clusters: see `Model.assign`."""
        return self.model.assign(data, *sides, **options)

    def validate(self, data: Data, *sides: Any, **options: Any) -> "Replication":
        """Whether each cluster comes back in a second cohort: see `Model.validate`.

        This run's outcomes, survival and case weight are used, if the cohort has their columns.
        """
        return self.model.validate(data, *sides, **{"spec": self.spec, **options})

    def save(self, path: FilePath) -> None:
        """Write the model to a file, which `allsorts.load` reads. No input is overwritten."""
        write_whole({path: self.model.to_bytes()}, self.inputs())

    def __repr__(self) -> str:
        objects = Noun.of(self.spec.noun).counted(self.n_objects)
        counts = objects, count_of(self.n_clusters, "cluster")
        basis = f" {self.basis}" if self.spec.alternative else ""
        return f"<{counts[0]} in {counts[1]}{basis}; verdict: {self.verdict}>"
