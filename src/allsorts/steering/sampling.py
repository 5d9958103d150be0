"""The objects on which a steered search is made."""

import numpy as np

from allsorts.core.arrays import Ints, sample_rows
from allsorts.core.case_weights import as_evidence
from allsorts.methods.auto.sample import size_for
from allsorts.model.groundwork import Groundwork


def searched_rows(groundwork: Groundwork, count: int) -> Ints:
    """Rows of its space: as many of the core as the default takes, drawn by any case weights."""
    rows = np.flatnonzero(groundwork.is_core)
    if groundwork.case_weights is not None:
        rows = rows[as_evidence(groundwork.case_weights[rows])]
    return rows[sample_rows(len(rows), size_for(count), groundwork.generator())]
