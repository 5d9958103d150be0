"""A quantity that each object has, of which there is an estimate with noise of a known variance."""

from typing import NamedTuple, Self

import numpy as np

from allsorts.core.arrays import Floats, evenly_spread

_ROUNDS = 40
_LEAST_OBJECTS, _MOST_OBJECTS = 30, 1000
_LEAST_CLASS = 0.04  # of the objects; fewer are a tail
_MOST_CLASSES = 4


class Effect(NamedTuple):
    """The normal distribution of the true values. Estimates are NaN where there are none."""

    mean: float
    variance: float

    @classmethod
    def fit(cls, estimates: Floats, noises: Floats) -> Self:
        """By maximum likelihood, with the fixed-point rounds of a random-effects meta-analysis."""
        estimates, noises = _known(estimates, noises)
        if not len(estimates):
            return cls(0.0, 0.0)
        mean, variance = 0.0, 0.0
        for _ in range(_ROUNDS // 4):
            weights = 1 / (variance + noises)
            mean = weights @ estimates / weights.sum()
            variance = max(weights**2 @ ((estimates - mean) ** 2 - noises) / (weights @ weights), 0)
        return cls(float(mean), float(variance))

    def predicted(self, estimates: Floats, noises: Floats) -> Floats:
        """The expected true values: the mean, for an object with no estimate."""
        gains = self.variance / (self.variance + noises) * (estimates - self.mean)
        return self.mean + np.nan_to_num(gains)

    def scores(self, values: Floats) -> Floats:
        """Values in standard deviations from the mean."""
        return (values - self.mean) / (self.variance**0.5 or 1)


def class_evidence(estimates: Floats, noises: Floats) -> float:
    """How much likelier classes make an object than one hump does, in nats; 0 if BIC is against.

    The hump may have heavy tails, so that a few wild values are not taken for classes.
    """
    estimates, noises = (
        each[evenly_spread(len(each), _MOST_OBJECTS)] for each in _known(estimates, noises)
    )
    effect, count = Effect.fit(estimates, noises), len(estimates)
    if count < _LEAST_OBJECTS or not effect.variance:
        return 0.0
    scores, noises = effect.scores(estimates), noises / effect.variance
    hump = _mixture(scores, noises, np.zeros(2), np.array([0.3, 3]))[0]
    best, (low, high) = 0.0, np.quantile(scores, [0.05, 0.95])
    for n_classes in range(2, _MOST_CLASSES + 1):
        means = np.linspace(low, high, n_classes)
        likelihood, shares = _mixture(scores, noises, means, np.array([1 / n_classes**2]))
        # One class more must also earn its keep, or nearly equal fits would win by chance.
        gain = likelihood - hump - (n_classes - 1) * np.log(count) / count
        best = max(best, gain) if shares.min() >= _LEAST_CLASS else best
    return best


def _known(estimates: Floats, noises: Floats) -> tuple[Floats, Floats]:
    return estimates[estimates == estimates], noises[estimates == estimates]


def _mixture(
    scores: Floats, noises: Floats, means: Floats, variances: Floats
) -> tuple[float, Floats]:
    """The mean log-likelihood and the shares of normals that have one variance, or one mean."""
    means, variances = means[:, None], variances[:, None]
    shares, has_one_mean = np.full(means.shape, 1 / len(means)), len(variances) > 1
    for _ in range(_ROUNDS):
        precisions, misses = 1 / (variances + noises), scores - means
        joint = shares * np.sqrt(precisions) * np.exp(-0.5 * precisions * misses**2) + 1e-300
        weights = joint / joint.sum(axis=0)
        shares = weights.mean(axis=1, keepdims=True)
        weights, axis = weights * precisions, None if has_one_mean else 1
        means = means + _average(misses, weights, axis)
        excess = _average(misses**2 - noises, weights * precisions, 1 if has_one_mean else None)
        variances = excess.clip(0.01)  # or ties would be as likely as one pleases
    return float(np.log(joint.sum(axis=0)).mean()), shares


def _average(values: Floats, weights: Floats, axis: int | None) -> Floats:
    return (weights * values).sum(axis, keepdims=True) / weights.sum(axis, keepdims=True)
