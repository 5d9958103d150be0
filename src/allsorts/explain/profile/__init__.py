"""The profile: every field and outcome by cluster, beside the total."""

from collections.abc import Mapping

from allsorts.core.nouns import Noun
from allsorts.explain.explanation import Explanation
from allsorts.explain.measures import headings_of
from allsorts.explain.profile.blocks import Profiler
from allsorts.explain.profile.table import ADJUSTED, FIELD, OUTCOME, Profile
from allsorts.explain.summary import case_weight_of

__all__ = ["Profile", "profile_of"]

_BRIEF_FIELDS = 40


def profile_of(
    explanation: Explanation, names: Mapping[int, str], is_brief: bool = False
) -> Profile:
    """The profile, under names that suit the explanation's records.

    A brief one has the most influential fields alone, and takes quartiles from a sample.
    """
    objects, most = explanation.fitted.objects, _BRIEF_FIELDS if is_brief else None
    profiler = Profiler(explanation, is_brief)
    outcomes = list(explanation.outcomes.outcomes)[:most]
    fields = list(dict.fromkeys([*explanation.judgement.influence, *objects.fields]))
    columns = {
        OUTCOME: [objects.outcomes[name] for name in outcomes],
        FIELD: [objects.fields[name] for name in fields[:most]],
        ADJUSTED: [field for name, field in objects.confounders.items() if name not in outcomes],
    }
    blocks = [*profiler.survival()]
    for role, own in columns.items():
        headings = headings_of(own)
        found = [block for f in own for block in profiler.blocks(f, headings[f.name], role)]
        blocks += sorted(found, key=lambda block: -round(profiler.strength(block), 9))
    return Profile(
        names=dict(names),
        sizes=profiler.sizes,
        weights=profiler.weights,
        blocks=blocks,
        noun=Noun.of(objects.spec.noun),
        case_weight=case_weight_of(objects),
        records=explanation.records,
        n_unplaced=int(explanation.fitted.census.totals.sizes[-1]),
        n_omitted=len(fields) - len(columns[FIELD]),
    )
