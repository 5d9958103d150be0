"""What validating a model on a second cohort gives back."""

from dataclasses import dataclass
from typing import Any, Self

from allsorts.core.printable import PlainText
from allsorts.core.runner import running
from allsorts.explain import second_cohort
from allsorts.io.outputs import FilePath, write_whole
from allsorts.model.baseline import Baseline
from allsorts.model.cohort import Cohort
from allsorts.model.names import ClusterNames
from allsorts.model.placement import Placed
from allsorts.validation.recurrence import ComesBack, Retrial


@dataclass(frozen=True, repr=False, eq=False)
class Replication(Placed):
    """A second cohort in the clusters of a model, with whether each comes back there.

    Made by `Result.validate` and `Model.validate`. It has the labels and frame of an `Assignment`.
    """

    retrial: Retrial

    @classmethod
    def of(cls, cohort: Cohort, index: Any, names: ClusterNames, first: Baseline | None) -> Self:
        """The cohort is clustered afresh only when that is asked for."""
        return cls(cohort.census, index, cohort.stages, names, Retrial(cohort, first))

    @property
    def notes(self) -> tuple[str, ...]:
        """Absent columns, unseen levels and fields that lie far from what was fitted."""
        return tuple(self.summary()["notes"])

    @property
    def comes_back(self) -> dict[int, ComesBack]:
        """For each cluster: as a real ``group``, as a ``slice``, ``no``, or ``untested``."""
        return {each["cluster"]: each["comes_back"] for each in self.summary()["clusters"]}

    def summary(self, *, records: bool = True) -> dict[str, Any]:
        """The contents of ``validation.json``. ``records=False`` keeps single objects out."""
        with running(self.retrial.cohort.objects.spec.jobs):
            return second_cohort.summary_of(self.retrial, self.names, records)

    def describe(self) -> str:
        """Each cluster with whether it comes back, and its outcomes here, as text."""
        return PlainText(second_cohort.description(self.summary()))

    def to_html(self, *, records: bool = True) -> str:
        """The page that `report` writes."""
        from allsorts.report import validation_page

        return validation_page(self.summary(records=records), self.retrial.cohort.objects, records)

    def report(self, path: FilePath, *, records: bool = True) -> None:
        """Write the report: one HTML file that works offline. No input is overwritten."""
        write_whole({path: self.to_html(records=records).encode(errors="replace")}, self.inputs())

    def __repr__(self) -> str:
        return self.describe()
