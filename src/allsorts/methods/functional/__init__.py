"""Top-down splitting of curves (Ferraty and Vieu, 2006, chapter 9), widened to any objects.

Departures from the book and its R routines:

- The density's kernel width is our reconstruction, and derivatives are integrated exactly.
- Three faults of the routines are not copied: a halved mean in SHI, the median's index used as a
  curve, and a shifted choice of bandwidth.
- A split by crowding is refused if it follows which parts are missing. Unless a semimetric or
  ``split="crowding"`` is given, a straight cut nearby replaces it, marked ``straightened``.
- Given no semimetric, levels, slopes and curvatures are tried too. Under those, and for objects
  other than lone curves, the probabilities must have a clear valley.
"""

from typing import Any, Literal

import numpy as np

from allsorts.core.arrays import sample_rows
from allsorts.core.errors import count_of
from allsorts.core.settings import Natural, Positive, Share
from allsorts.methods.base import Counts, Fit
from allsorts.methods.functional.growing import Grower, Rules
from allsorts.methods.functional.view import views_of
from allsorts.space import Space

__all__ = ["functional"]

_MOST_REFERENCES = 1000  # objects among which neighbours are counted


def functional(
    space: Space,
    counts: Counts,
    rng: np.random.Generator,
    *,
    split: Literal["both", "crowding", "position"] = "both",
    threshold: Share = 0.1,
    min_size: Natural = 10,
    centre: Literal["mean", "median"] = "mean",
    subsamples: Natural | None = None,
    bandwidth: Positive | None = None,
) -> Fit:
    """Split the objects, then each part, for as long as a split passes its test.

    Lone curves are compared by their semimetric. If the user gave none and the curves do not split
    by the kind's own choice, levels, slopes and curvatures are each tried. A given count overrides
    the tests. The evidence holds the tree, with why each leaf stopped.

    Parameters
    ----------
    split
        ``crowding`` is the published split, by small-ball probabilities. ``position`` is ours, at
        a gap between the members. ``both`` looks for a gap first.
    threshold
        A split by crowding needs a splitting score above this.
    min_size
        Every part of a split must have more members than this (the authors' ``mspg``).
    centre
        The curve that HI sets against the modal curve.
    subsamples
        How many halves SHI averages (``nss``). By default none where the mean curve is used, and
        otherwise 50.
    bandwidth
        The radius of the small balls. By default each group chooses its own by entropy.
    """
    rules = Rules(split, threshold, min_size, centre, subsamples, bandwidth)
    references, seed = sample_rows(len(space), _MOST_REFERENCES, rng), int(rng.integers(2**32))
    views = views_of(space)
    growers = (Grower(space, references, view, rules, seed, view is views[0]) for view in views)
    first = grower = next(growers)
    if not first.root.parts:
        grower = max([first, *growers], key=lambda grower: grower.promise)
    tree, description = grower.grow(counts)

    evidence: dict[str, Any] = {"tree": description}
    notes = []
    if curve := tree.view.semimetric:
        evidence["semimetric"] = {"measure": curve.measure, "derivative": curve.order}
        if grower is not first:
            seen = ("levels", "slopes", "curvatures")[curve.order]
            notes.append(
                f"Compared {space.parts[0].name!r} by {seen}, which split the curves best."
            )
    if "stopped" in description:
        notes.append(f"The objects were left as one group: {description['stopped']}.")
    if n_forced := grower.n_forced:
        notes.append(
            f"To reach {counts.least} clusters, {count_of(n_forced, 'split')} had to be made that "
            "passed no test."
        )
    return Fit(tree, evidence, tuple(notes))
