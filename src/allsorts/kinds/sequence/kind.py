"""Sequences of states, compared by optimal matching."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from allsorts.core.arrays import Array, Floats, Ints, sample_rows
from allsorts.core.codes import commonest_first
from allsorts.core.errors import InputError
from allsorts.core.grouping import Grouping
from allsorts.core.settings import Count
from allsorts.core.values import States
from allsorts.kernels.matching import matching_costs, pair_work
from allsorts.kinds.base import Batch, Composite
from allsorts.kinds.description import Description
from allsorts.kinds.sequence.cells import PathParser, holds_paths, why_paths
from allsorts.kinds.sequence.description import described, spelled_out
from allsorts.kinds.sequence.features import common_transitions, features
from allsorts.kinds.sequence.markov import is_one_chain
from allsorts.kinds.sequence.roles import why_states
from allsorts.kinds.sequence.rows import StateRowParser
from allsorts.kinds.sequence.spells import carried_over_gaps
from allsorts.parsing.base import Side
from allsorts.parsing.columns import Column
from allsorts.parsing.labels import label_key

MOST_STEPS = 4096
_DEFAULT_STEPS = 2048  # longer sequences are thinned, since matching costs the square of the length
_HORIZON = 0.99  # a quantile of the lengths; beyond twice that, one robot would widen every row
_MOST_STATES = 254  # with one for all the others and the padding, they fit in a byte
_MOST_LEARNED, _LEAST_LEARNED = 500_000, 200  # steps, and objects


@dataclass(frozen=True)
class Sequence(Composite):
    """Optimal matching (Abbott and Forrest, 1986), as a share of the pair's steps.

    An insertion or a deletion costs 1 and a substitution 2, so the distance is the share of the
    steps that lie outside the longest common subsequence. The features say how much of an object's
    time each state takes and when, and which state follows which. They do not grow with its length.
    """

    column_parser, input_parser = PathParser, StateRowParser
    spans_columns, column_setting = True, "state"
    comes_in_steps = True
    needs_landmarks = False  # they would bring back the length, and gave worse clusters
    why_unusable = "they have no state that was fitted"
    states: tuple[str, ...]  # the `label_key` of each, commonest first
    transitions: Ints  # those that have a feature, as sorted keys
    stride: int  # steps that count as one in matching
    n_steps: int  # that are matched
    is_one_chain: bool

    @classmethod
    def declared(cls, column: Column) -> str | None:
        """Lists or paths in which a few states come in many orders."""
        return why_paths(column)

    @classmethod
    def detect_input(cls, side: Side) -> str | None:
        """An input with a time or an order, and one column of a few states."""
        return why_states(side)

    @classmethod
    def is_step(cls, column: Column) -> bool:
        """Any column with one state in each cell."""
        return not holds_paths(column)

    @classmethod
    def fit(cls, values: States, *, steps: Count | None = None) -> Self:
        """Learn the states, the common transitions and how many steps to match.

        Parameters
        ----------
        steps
            Up to how many steps of a sequence are matched, evenly spread over a longer one.
        """
        if steps and steps > MOST_STEPS:
            raise InputError(f"A sequence may have up to {MOST_STEPS:,} steps; got {steps:,}.")
        counts = np.bincount(values.codes[values.codes >= 0], minlength=len(values.levels))
        commonest = commonest_first(counts)
        states = tuple(label_key(values.levels[code]) for code in commonest[:_MOST_STATES])
        lengths = values.lengths[values.present] if values.present.any() else np.ones(1)
        longest = int(min(lengths.max(), 2 * np.quantile(lengths, _HORIZON)))
        stride = -(-longest // (steps or _DEFAULT_STEPS))
        draft = cls(states, np.empty(0, int), stride, -(-longest // stride), False)
        count = max(_MOST_LEARNED // longest, _LEAST_LEARNED)
        some = values.take(sample_rows(len(values.lengths), count, np.random.default_rng(0)))
        return replace(
            draft,
            transitions=common_transitions(draft._steps(some)),
            is_one_chain=is_one_chain(some.owners, draft._codes(some)),
        )

    def prepare(self, values: States) -> Batch:
        """A byte for each step, and the features."""
        return self._batch(self._steps(values))

    def observed_lengths(self, batch: Batch) -> Floats:
        """In steps."""
        return np.where(batch.present, np.count_nonzero(batch.values, axis=1), np.nan)

    def shortened(self, batch: Batch, length: int) -> Batch:
        """The sequences without their later steps."""
        steps = np.where(np.arange(self.n_steps) < length, batch.values, 0)
        return replace(self._batch(steps), present=batch.present)

    def distances(self, batch: Batch, other: Batch) -> Floats:
        """The share of the pair's steps that must be deleted to make them equal."""
        lengths = (np.count_nonzero(each.values, axis=1).clip(0.5) for each in (batch, other))
        totals = np.add.outer(*(each.astype(np.float32) for each in lengths))
        costs = matching_costs(batch.values, other.values)
        return np.divide(costs, totals, out=totals, dtype=np.float32)

    @property
    def is_chance(self) -> bool:
        """Whether one Markov chain accounts for the sequences."""
        return self.is_one_chain

    @property
    def pair_work(self) -> float:
        """A word for each step."""
        return pair_work(self.n_steps)

    @property
    def object_work(self) -> float:
        """A few dozen passes over the steps."""
        return 1000 + 60 * self.n_steps * self.stride

    def describe(self, name: str, values: States, grouping: Grouping) -> Description:
        """Each cluster's typical path, the time in each state, and the states at each step."""
        return described(name, values, grouping)

    @classmethod
    def texts(cls, values: States, most: int) -> list[str]:
        """Each object's spells."""
        return spelled_out(values, most)

    def _codes(self, values: States) -> Ints:
        """Each step's place among the fitted states. All other states share the next place."""
        places = {state: place for place, state in enumerate(self.states)}
        recoded = [places.get(label_key(level), len(places)) for level in values.levels]
        return np.array([*recoded, -1])[values.codes]

    def _steps(self, values: States) -> Array:
        """A row of states from 1 for each object, then zeros. A gap continues the state before."""
        owners = values.owners
        codes = carried_over_gaps(owners, self._codes(values))
        places = np.arange(len(codes)) - values.offsets[owners]
        steps = np.zeros((len(values.lengths), self.n_steps), np.uint8)
        kept = (places % self.stride == 0) & (places < self.n_steps * self.stride)
        steps[owners[kept], places[kept] // self.stride] = codes[kept] + 1
        return steps

    def _batch(self, steps: Array) -> Batch:
        present = ((steps > 0) & (steps <= len(self.states))).any(axis=1)
        return Batch(steps, present, features(steps, len(self.states), self.transitions))
