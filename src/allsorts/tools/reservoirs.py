"""Choosing items from a stream of unknown length, in one pass and bounded memory."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from random import Random
from typing import Generic, TypeVar

import numpy as np

from allsorts.core.arrays import Ints
from allsorts.core.errors import InputError, count_of

Item = TypeVar("Item")


@dataclass
class Reservoir(Generic[Item]):
    """Up to ``size`` of the items offered, each as likely as any other (Algorithm R)."""

    size: int
    rng: Random
    seen: int = 0
    kept: list[Item] = field(default_factory=list)

    def offer(self, item: Item) -> None:
        """Consider one more item."""
        self.seen += 1
        if self.seen <= self.size:
            self.kept.append(item)
        elif (slot := self.rng.random() * self.seen) < self.size:
            self.kept[int(slot)] = item


@dataclass
class BiasedReservoir(Reservoir[Item]):
    """An item of age ``a`` is kept in proportion to ``exp(-a / mean_age)`` (Aggarwal, 2006).

    It fills slowly, and only comes near its size after a few times ``mean_age`` items.
    """

    mean_age: int = 1

    def offer(self, item: Item) -> None:
        """Consider one more item."""
        self.seen += 1
        if (slot := self.rng.random() * self.mean_age) < len(self.kept):
            self.kept[int(slot)] = item
        elif slot < self.size:
            self.kept.append(item)


def stratified(
    items: Iterable[Item], stratum_of: Callable[[Item], str], size: int, equal: bool, rng: Random
) -> dict[str, Reservoir[Item]]:
    """A reservoir for each stratum, cut down at the end to its share of ``size``."""
    strata: dict[str, Reservoir[Item]] = defaultdict(lambda: Reservoir(size, rng))
    for item in items:
        strata[stratum_of(item)].offer(item)
        if len(strata) > size:
            raise InputError(
                f"There are more strata than {count_of(size, 'row')} can cover. "
                "Ask for more rows, or stratify by a column with fewer levels."
            )
    shares = allotted(np.array([stratum.seen for stratum in strata.values()]), size, equal)
    for stratum, share in zip(strata.values(), shares, strict=True):
        stratum.kept = rng.sample(stratum.kept, share)
    return dict(strata)


def allotted(counts: Ints, size: int, equal: bool) -> Ints:
    """Shares by largest remainders: at least one each, and never more than a stratum has."""
    size = min(size, int(counts.sum()))
    ideal = np.zeros(len(counts)) if equal else counts * size / counts.sum()
    shares = np.maximum(ideal.astype(int), 1)
    while excess := shares.sum() - size:
        step, is_open = (-1, shares > 1) if excess > 0 else (1, shares < counts)
        order = np.argsort(step * (shares - ideal), kind="stable")
        shares[order[is_open[order]][: abs(excess)]] += step
    return shares
