"""The columns that were kept out of the fit, cluster by cluster, over every object."""

from typing import Any

import numpy as np

from allsorts.core.arrays import Ints
from allsorts.core.objects import Field
from allsorts.core.values import Labels, Numbers
from allsorts.core.wording import figure

_MOST_LEVELS = 20


def outcome_in(field: Field, rows: Ints) -> dict[str, Any]:
    """How many of some objects have the outcome, and its shares or its mean and median."""
    values = field.values.take(rows)
    found: dict[str, Any] = {"known": int(values.present.sum())}
    if isinstance(values, Labels) and found["known"]:
        shares = np.bincount(values.codes[values.present]) / found["known"]
        commonest = np.argsort(-shares, kind="stable")[:_MOST_LEVELS]
        found["shares"] = {values.levels[at]: shares[at] for at in commonest if shares[at]}
    elif isinstance(values, Numbers) and found["known"]:
        centres = {"mean": np.nanmean(values.values), "median": np.nanmedian(values.values)}
        for name, centre in centres.items():
            found[name] = figure(float(centre), dated=True) if field.kind == "date" else centre
    return found
