"""Pull in extreme standard scores."""

import numpy as np

from allsorts.core.arrays import Floats
from allsorts.core.sql import case, number
from allsorts.core.stored import Stored
from allsorts.kernels.jit import lean_kernel


class SoftClip(Stored):
    """Squeezes the tails of standard scores into a bounded range, and keeps their order."""

    bulk: float = 3.0  # standard deviations within which scores are left as they are
    tail: float = 2.0  # how far beyond that the most extreme value may reach

    def apply(self, scores: Floats) -> Floats:
        """A float32 copy."""
        out = np.array(scores, np.float32, order="K")
        _clip(out.ravel("K"), np.float32(self.bulk), np.float32(self.tail))
        return out

    def sql(self, score: str) -> str:
        """The same as SQL, on a column."""
        bulk, tail = number(self.bulk), number(self.tail)
        excess = f"(ABS({score}) - {bulk})"
        squeezed = f"SIGN({score}) * ({bulk} + {tail} * {excess} / ({tail} + {excess}))"
        return case([(f"ABS({score}) > {bulk}", squeezed)], otherwise=score)


CLIP = SoftClip()


@lean_kernel
def _clip(scores: Floats, bound: np.float32, tail: np.float32) -> None:
    for at in range(len(scores)):
        bulk = bound if scores[at] > bound else -bound if scores[at] < -bound else scores[at]
        excess = scores[at] - bulk
        scores[at] = bulk + tail * excess / (tail + abs(excess))
