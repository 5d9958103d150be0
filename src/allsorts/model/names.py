"""The names of a model's clusters."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from allsorts.core.arrays import Ints
from allsorts.core.errors import InputError


@dataclass(frozen=True, eq=False)
class ClusterNames:
    """Those that were given, and others that are only generated when they are read."""

    clusters: list[int]
    given: tuple[str, ...] = ()  # by number, empty for none. The length remembers lost numbers
    generate: Callable[[], Mapping[int, str]] | None = None

    @cached_property
    def settled(self) -> tuple[str, ...]:
        """The given names, with generated ones for the clusters that have none."""
        names = [*self.given, *[""] * (max(self.clusters) + 1 - len(self.given))]
        if self.generate and not all(names[number] for number in self.clusters):
            for number, name in self.generate().items():
                names[number] = names[number] or name
        return tuple(names)

    @property
    def by_number(self) -> dict[int, str]:
        """The name of each cluster."""
        return {number: self.settled[number] or f"cluster {number}" for number in self.clusters}

    def renamed(self, names: Mapping[int, str]) -> Self:
        """A copy in which some clusters have new names."""
        for number in names.keys() - self.clusters:
            raise InputError(f"There is no cluster {number!r}. Choose from {self.clusters}.")
        return replace(self, given=_by_number(dict(enumerate(self.given)) | dict(names)))

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the names, and not the data that they come from."""
        return type(self), (self.clusters, self.settled)


def with_learned(
    given: tuple[str, ...], learned: tuple[str, ...], numbers: Ints
) -> tuple[str, ...]:
    """Names by number, after those of an assigner's first columns have gone to their clusters."""
    names = {number: "" if name in learned else name for number, name in enumerate(given)}
    return _by_number(names | dict(zip(numbers.tolist(), learned, strict=False)))


def _by_number(names: Mapping[int, str]) -> tuple[str, ...]:
    return tuple(str(names.get(number, "")) for number in range(max(names, default=-1) + 1))
