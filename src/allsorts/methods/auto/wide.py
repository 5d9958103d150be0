"""The ensemble on a very wide table, which it sees through a `Reduction`."""

import numpy as np

from allsorts.algorithms.latent_classes import Estimate, Layout, posterior, refine
from allsorts.space import Space
from allsorts.space.feature_weights import learn_weights
from allsorts.space.reduction import COMPONENTS, Reduction, is_wide

_LEARNED = 1500  # objects from which the components are learned
_AIMINGS, _STEPS = 3, 3


def reduction_for(space: Space, rng: np.random.Generator) -> Reduction | None:
    """A narrower view of the table, if it is wide and there is one."""
    if not is_wide(groups := space.groups):
        return None
    coordinates = space.sample(_LEARNED, rng).coordinates
    return Reduction.fit(coordinates, groups, space.feature_weights)


def aimed(
    space: Space, leading: Reduction, layout: Layout, estimate: Estimate
) -> tuple[Reduction, Layout, Estimate]:
    """In turn, add the directions that part the clusters, and fit the clusters again."""
    reduction, data = leading, layout.split(leading.coordinates(space))
    memberships = posterior(estimate.classes.log_odds(data))[0]
    if memberships.shape[1] > COMPONENTS:
        return reduction, layout, estimate
    for _ in range(_AIMINGS):
        turned = leading.aimed(space.coordinates, memberships)
        coordinates, groups = turned.coordinates(space), turned.groups(space.groups)
        own = Layout.fit(coordinates, groups, learn_weights(coordinates, groups))
        trial = refine(own.split(coordinates), memberships, _STEPS)
        if not trial.is_full:
            break
        reduction, layout, estimate, memberships = turned, own, trial, trial.memberships
    return reduction, layout, estimate
