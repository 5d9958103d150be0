"""A second cohort: read as the first was, with outcomes of its own, and placed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from allsorts.core.names import find_name
from allsorts.core.spec import Spec
from allsorts.io.sources import Source
from allsorts.model.census import Census, Job, with_outcomes
from allsorts.model.fitting import SAMPLE_SIZE, held_objects
from allsorts.model.stages import Placement, Stages
from allsorts.schema.adapting import with_headers, without_absent_columns
from allsorts.schema.application import apply
from allsorts.schema.dataset import Dataset
from allsorts.schema.objects import Objects
from allsorts.schema.survival import survival_notes


@dataclass(frozen=True, eq=False)
class Cohort:
    """Objects that the model has not seen."""

    stages: Stages
    dataset: Dataset
    objects: Objects  # those in memory: all, or of several partitions the sample
    placement: Placement  # of those
    census: Census  # of every object
    notes: tuple[str, ...]

    @classmethod
    def place(
        cls, stages: Stages, inputs: Sequence[Source], spec: Spec, columns: Mapping[str, str]
    ) -> Self:
        """The spec names the outcomes, and ``columns`` the header here of some fitted columns."""
        dataset = Dataset.of(inputs, spec, fitted_id=stages.schema.id, n_held=SAMPLE_SIZE)
        aside = _set_aside(dataset, spec, stages.schema.id)
        headers = [header for sheet in aside.sheets for header in sheet.frame.columns]
        schema = with_headers(stages.schema, columns, headers)
        stages = replace(stages, schema=without_absent_columns(schema, aside.sheets[0]))
        options = replace(
            aside.spec, id=dataset.id or spec.id, outcomes=tuple(aside.outcomes), use=(), ignore=()
        )
        objects = apply(stages.schema, aside.sheets, options, dataset.n_objects and aside.ids)
        objects = with_outcomes(objects, aside)
        placement, tally = stages.place(objects, is_new=True)
        reader = aside.schema.only(options.set_aside) if options.set_aside else None
        job = Job(stages, options, is_new=True, folder=None, aside=reader)
        census = Census(dataset, job, (objects, placement, tally))
        census.finish()
        notes = *census.notes, *survival_notes(objects.outcomes, options)
        return cls(stages, dataset, objects, placement, census, notes)


def _set_aside(dataset: Dataset, spec: Spec, fitted_id: str | None) -> Objects:
    """The objects to hold, with only the columns that the model knows nothing of."""
    if fitted_id and not spec.id and dataset.n_objects is None:
        spec = replace(
            spec, id=find_name(fitted_id, dataset.partitions[0].table.sheet.frame.columns)
        )
    wanted = *spec.set_aside, *spec.survival[:2]
    return held_objects(dataset, replace(spec, use=wanted, ignore=() if wanted else ("*",)))
