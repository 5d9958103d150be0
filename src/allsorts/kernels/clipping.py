"""Pull in extreme standard scores."""

import numpy as np

from allsorts.core.arrays import Floats
from allsorts.kernels.jit import kernel

_BULK = 3.0  # standard deviations within which scores are left as they are
_TAIL = 2.0  # how far beyond that the most extreme value may reach


def tamed(scores: Floats) -> Floats:
    """Float32 scores with their tails squeezed into a bounded range, in the same order."""
    out = np.array(scores, np.float32, order="K")
    _tame(out.ravel("K"))
    return out


@kernel
def _tame(scores: Floats) -> None:
    bound, tail = np.float32(_BULK), np.float32(_TAIL)
    for at in range(len(scores)):
        bulk = bound if scores[at] > bound else -bound if scores[at] < -bound else scores[at]
        excess = scores[at] - bulk
        scores[at] = bulk + tail * excess / (tail + abs(excess))
