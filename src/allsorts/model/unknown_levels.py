"""Levels of a confounder that a model has no effect for.

Nothing can be learned from new objects, since each must get the same answer alone. So a new site is
refused. One that is in the fitted data, but too rare to be in its sample, counts as a gap.
"""

import numpy as np
from msgspec.structs import replace

from allsorts.core.errors import InputError, count_of
from allsorts.core.wording import listed
from allsorts.model.drift import Tally
from allsorts.schema.objects import Objects
from allsorts.space.confounders import Confounder, Levels
from allsorts.space.encoder import Encoder

_RARE = "rare level: "


def check_confounders(encoder: Encoder, objects: Objects, is_new: bool) -> Tally:
    """Count new objects' gaps and refuse their unknown levels. Of a fit's, list such levels."""
    tally, fields = Tally(), {**objects.fields, **objects.confounders}
    for confounder in encoder.confounders:
        name, values = confounder.name, fields[confounder.name].values
        unknown = confounder.unknown(values) if isinstance(confounder, Levels) else {}
        if not is_new:
            tally.update((_RARE + level, name) for level in unknown)
        elif unknown:
            shown = fields[name].texts(np.array(list(unknown.values()))) or list(unknown)
            raise InputError(
                f"The model is adjusted for {name!r}, and cannot know the effect of "
                f"{count_of(len(shown), 'level')} that it was not fitted on: {listed(shown)}. "
                "Cluster these objects together with the earlier ones, giving this model as the "
                f"previous one. Or empty their {name!r}, to place them with no adjustment for it."
            )
        else:
            tally["unadjusted", name] = int(np.count_nonzero(~values.present))
    return tally


def with_rare_levels(encoder: Encoder, tally: Tally) -> Encoder:
    """The encoder, told of the levels that placing all of the fitted data met."""

    def told(confounder: Confounder) -> Confounder:
        if not isinstance(confounder, Levels):
            return confounder
        met = (what for what, name in tally if name == confounder.name and what.startswith(_RARE))
        return replace(confounder, rare=tuple(sorted(what.removeprefix(_RARE) for what in met)))

    if not encoder.confounders:
        return encoder
    return replace(encoder, confounders=tuple(map(told, encoder.confounders)))


def with_new_levels(encoder: Encoder, objects: Objects) -> tuple[Encoder, list[str]]:
    """The encoder for a second cohort, whose own sites count as gaps, and a note on any."""
    confounders, notes = [], []
    for confounder in encoder.confounders:
        name = confounder.name
        if isinstance(confounder, Levels) and (
            new := confounder.unknown(objects.fields[name].values)
        ):
            confounder = replace(confounder, rare=(*confounder.rare, *new))
            notes.append(
                f"The model knows no effect of {listed(list(new))} in {name!r}, so those objects "
                "are not adjusted for it. That may keep a cluster from coming back."
            )
        confounders.append(confounder)
    return replace(encoder, confounders=tuple(confounders)) if notes else encoder, notes
