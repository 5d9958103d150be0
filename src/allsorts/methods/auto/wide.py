"""The committee on a very wide table, which it sees through a `Condenser`."""

import numpy as np

from allsorts.algorithms.latent_classes import Estimate, Layout, posterior, refine
from allsorts.space import Space
from allsorts.space.feature_weights import relevance
from allsorts.space.reduction import COMPONENTS, Condenser, is_wide

_LEARNED = 1500  # objects from which the components are learned
_AIMINGS, _STEPS = 3, 3


def condenser_for(space: Space, rng: np.random.Generator) -> Condenser | None:
    """A narrower view of the table, if it is wide and there is one."""
    if not is_wide(groups := space.groups):
        return None
    coordinates = space.sample(_LEARNED, rng).coordinates
    return Condenser.fit(coordinates, groups, relevance(coordinates, groups))


def aimed(
    space: Space, leading: Condenser, layout: Layout, estimate: Estimate
) -> tuple[Condenser, Layout, Estimate]:
    """In turn, add the directions that part the clusters, and fit the clusters again."""
    condenser, data = leading, layout.split(leading.coordinates(space))
    memberships = posterior(estimate.classes.log_odds(data))[0]
    for _ in range(_AIMINGS if memberships.shape[1] <= COMPONENTS else 0):
        turned = leading.aimed(space.coordinates, memberships)
        coordinates, groups = turned.coordinates(space), turned.groups(space.groups)
        own = Layout.fit(coordinates, groups, relevance(coordinates, groups))
        trial = refine(own.split(coordinates), memberships, _STEPS)
        if not trial.is_full:
            break
        condenser, layout, estimate, memberships = turned, own, trial, trial.memberships
    return condenser, layout, estimate
