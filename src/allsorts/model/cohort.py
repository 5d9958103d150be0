"""A second cohort: read as the first was, with outcomes of its own, and placed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from allsorts.core.names import find_name, matching
from allsorts.core.notes import Unmatched
from allsorts.core.spec import Spec
from allsorts.core.wording import listed
from allsorts.io.sources import Source
from allsorts.model.census import Census, Job, with_outcomes
from allsorts.model.fitting import SAMPLE_SIZE, held_objects
from allsorts.model.stages import Placement, Stages
from allsorts.model.unknown_levels import with_new_levels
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
        cls,
        stages: Stages,
        inputs: Sequence[Source],
        spec: Spec,
        columns: Mapping[str, str],
        first: Spec,
    ) -> Self:
        """The spec names the outcomes, and ``columns`` the header here of some fitted columns.

        ``first`` has the options of the fit, if they are known.
        """
        dataset = Dataset.of(inputs, spec, fitted_id=stages.schema.id, n_held=SAMPLE_SIZE)
        start = dataset.partitions[0]
        table, *sides = start.table.read()[0], *(side.head for side in start.sides)
        headers = [header for sheet in (table, *sides) for header in sheet.frame.columns]
        spec, absent = _inherited(spec, first, headers)
        aside = _set_aside(dataset, spec, find_name(stages.schema.id or "", table.frame.columns))
        schema = with_headers(stages.schema, columns, headers)
        stages = replace(stages, schema=without_absent_columns(schema, aside.sheets[0]))
        options = replace(
            aside.spec, id=dataset.id or spec.id, outcomes=tuple(aside.outcomes), use=(), ignore=()
        )
        objects = apply(
            stages.schema, aside.sheets, options, aside.ids if dataset.n_objects else None
        )
        objects = with_outcomes(objects, replace(aside, fields={}))
        encoder, unadjusted = with_new_levels(stages.encoder, objects)
        stages = replace(stages, encoder=encoder)
        placement, tally = stages.place(objects, is_new=True)
        reader = aside.schema.only(options.set_aside) if options.set_aside else None
        job = Job(stages, options, is_new=True, folder=None, aside=reader)
        census = Census(dataset, job, (objects, placement, tally))
        # A side input that the model does not know may hold the outcomes.
        is_read = reader and len(reader.inputs) > 1
        counted = (note for note in census.notes if not (is_read and isinstance(note, Unmatched)))
        notes = *counted, *unadjusted, *absent, *survival_notes(objects.outcomes, options)
        return cls(stages, dataset, objects, placement, census, notes)


def _inherited(spec: Spec, first: Spec, headers: list[str]) -> tuple[Spec, list[str]]:
    """The spec with the fit's outcomes, survival and weight where it has none, and any note."""
    timed = (*first.survival[:2], *spec.survival[:2])
    outcomes = () if spec.outcomes else [name for name in first.outcomes if name not in timed]
    survival = () if spec.survival else first.survival
    weight = None if spec.case_weight else first.case_weight
    wanted = [*outcomes, *survival[:2], *filter(None, [weight])]
    absent = [name for name in wanted if not matching(name, headers)]
    kept = [name for name in wanted if name not in absent]
    spec = replace(
        spec,
        outcomes=spec.outcomes or tuple(name for name in outcomes if name in kept),
        survival=spec.survival or (survival if set(kept).issuperset(survival[:2]) else ()),
        case_weight=spec.case_weight or (weight if weight in kept else None),
        kinds={
            name: kind for name, kind in first.kinds.items() if name in kept and name in outcomes
        },
        settings={name: own for name, own in first.settings.items() if name in kept},
        missing=spec.missing or first.missing,
    )
    way_out = "Name its own with --outcome, --survival or --case-weight."
    return spec, [f"This cohort lacks the fit's {listed(absent)}. {way_out}"] if absent else []


def _set_aside(dataset: Dataset, spec: Spec, fitted_id: str | None) -> Objects:
    """The objects to hold, with only the columns that the model knows nothing of."""
    spec = replace(spec, id=spec.id or fitted_id)
    wanted = *spec.set_aside, *spec.survival[:2]
    return held_objects(dataset, replace(spec, use=wanted, ignore=() if wanted else ("*",)))
