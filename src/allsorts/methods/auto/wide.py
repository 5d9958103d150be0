"""Aim a very wide table's components at the clusters that were found in them."""

from allsorts.algorithms.latent_classes import Estimate, Layout, posterior, refine
from allsorts.space import Space
from allsorts.space.feature_weights import learn_weights
from allsorts.space.reduction import COMPONENTS, Reduction

_STEPS = 3  # of aiming, and of EM after each


def aimed(
    space: Space, leading: Reduction, layout: Layout, estimate: Estimate
) -> tuple[Reduction, Layout, Estimate]:
    """In turn, add the directions that part the clusters, and fit the clusters again."""
    reduction, data = leading, layout.split(leading.coordinates(space))
    memberships = posterior(estimate.classes.log_odds(data))[0]
    if memberships.shape[1] > COMPONENTS:
        return reduction, layout, estimate
    for _ in range(_STEPS):
        turned = leading.aimed(space.coordinates, memberships)
        coordinates, groups = turned.coordinates(space), turned.groups(space.groups)
        own = Layout.fit(coordinates, groups, learn_weights(coordinates, groups))
        trial = refine(own.split(coordinates), memberships, _STEPS)
        if not trial.is_full:
            break
        reduction, layout, estimate, memberships = turned, own, trial, trial.memberships
    return reduction, layout, estimate
