"""What each field's kind says of it, for the sampled objects."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from allsorts.core.grouping import Grouping
from allsorts.core.questions import clipped_header
from allsorts.core.values import Labels, Numbers
from allsorts.explain.sample import Sample
from allsorts.kinds import Kind
from allsorts.kinds.description import Description, Measure
from allsorts.schema.objects import Field

_HEADING, _LONGEST = 80, 240  # letters


@dataclass(frozen=True, kw_only=True)
class FieldMeasure(Measure):
    """A measure of the sampled objects, with the field that it is of."""

    field: str
    title: str = ""  # the whole header or label, if the measure is the column itself
    whole: Numbers | Labels | None = None  # of all the objects in memory, where they cost nothing
    is_marker: bool = False  # its labels are whole phrases, such as "has “red”"

    def counted(self, sample: Sample) -> tuple[Numbers | Labels, Grouping]:
        """The values of as many objects as there are values for, with their clusters."""
        return (self.values, sample.grouping) if self.whole is None else (self.whole, sample.held)

    def is_exact(self, sample: Sample) -> bool:
        """Whether those are all the objects."""
        return sample.is_whole or (self.whole is not None and sample.holds_all)


def headings_of(fields: Iterable[Field]) -> dict[str, str]:
    """What to call each field in a sentence: its title, cut short unless that confuses two."""
    short = {field.name: (field.title, clipped_header(field.title, _HEADING)) for field in fields}
    uses = Counter(heading for _, heading in short.values())
    return {
        name: heading if uses[heading] == 1 else clipped_header(title, _LONGEST)
        for name, (title, heading) in short.items()
    }


def described(
    field: Field, heading: str, kind: Kind, sample: Sample
) -> tuple[Description, list[FieldMeasure]]:
    """A field's description and its measures. If its kind says nothing, only who lacks it."""
    description = kind.describe(heading, field.values.take(sample.rows), sample.grouping)
    if description:
        own = [FieldMeasure(**vars(each), field=field.name) for each in description.measures]
    else:
        own = as_column(field, heading, sample)
    return description or Description(), [*own, *_gaps_of(field, heading, sample)]


def as_column(field: Field, heading: str, sample: Sample) -> list[FieldMeasure]:
    """The field as one plain number or label, if it is such."""
    measure = field.kind_class.as_measure(heading, field.values)
    return [_of_everyone(replace(measure, habit=field.habit), field, sample)] if measure else []


def _gaps_of(field: Field, heading: str, sample: Sample) -> list[FieldMeasure]:
    """Who lacks the field, if any do."""
    if (present := field.values.present).all():
        return []
    gaps = Labels(present.astype(np.int8), ("missing", "present"))
    return [_of_everyone(Measure(heading, heading, gaps, "gaps"), field, sample)]


def _of_everyone(measure: Measure, field: Field, sample: Sample) -> FieldMeasure:
    own = replace(measure, values=measure.values.take(sample.rows))
    return FieldMeasure(**vars(own), field=field.name, title=field.title, whole=measure.values)
