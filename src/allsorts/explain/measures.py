"""What each field's kind says of it, for the sampled objects."""

from dataclasses import dataclass, replace

import numpy as np

from allsorts.core.values import Labels, Numbers
from allsorts.core.wording import clipped
from allsorts.explain.sample import Sample
from allsorts.kinds import Kind
from allsorts.kinds.description import Description, Measure
from allsorts.schema.objects import Field


@dataclass(frozen=True, kw_only=True)
class FieldMeasure(Measure):
    """A measure of the sampled objects, with the field that it is of."""

    field: str
    whole: Numbers | Labels | None = None  # of all the objects in memory, where they cost nothing
    is_marker: bool = False  # its labels are whole phrases, such as "has “red”"


def described(field: Field, kind: Kind, sample: Sample) -> tuple[Description, list[FieldMeasure]]:
    """A field's description and its measures. If its kind says nothing, only who lacks it."""

    def of_everyone(measure: Measure) -> FieldMeasure:
        own = replace(measure, values=measure.values.take(sample.rows))
        return FieldMeasure(**vars(own), field=field.name, whole=measure.values)

    shown = clipped(field.name)
    description = kind.describe(shown, field.values.take(sample.rows), sample.grouping)
    if description:
        measures = [FieldMeasure(**vars(each), field=field.name) for each in description.measures]
    else:
        measures = [of_everyone(measure)] if (measure := field.measure) else []
    if not (present := field.values.present).all():
        gaps = Labels(present.astype(np.int8), ("missing", "present"))
        measures.append(of_everyone(Measure(shown, shown, gaps, "gaps")))
    return description or Description(), measures
