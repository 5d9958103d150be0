"""Every option of a run, whether it came from Python, the command line or a spec file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

# The settings that hold a header or other text, which is never read as a number or a list.
TEXT_SETTINGS = (
    *("time", "end", "variable", "value", "unit", "state", "latitude", "longitude"),
    *("order_id", "amount", "quantity", "price", "separator", "prompt"),
)


@dataclass(frozen=True)
class Spec:
    """The options of a run. Names refer to columns, or to side files by their stem."""

    # How to read.
    id: str | None = None
    kinds: Mapping[str, str] = field(default_factory=dict)
    use: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    outcomes: tuple[str, ...] = ()
    survival: tuple[str, ...] = ()  # the time, the event, and any values that mean the event
    case_weight: str | None = None
    adjust: tuple[str, ...] = ()
    examples: str | Mapping[str, str] | None = None  # a column, or the group of some ids
    missing: tuple[int | float | str, ...] = ()
    sheet: str | None = None
    encoding: str | None = None
    decimal: Literal[".", ","] | None = None
    date_order: Literal["day-first", "month-first"] | None = None
    as_of: str | None = None

    # How to compare.
    weights: Mapping[str, float] = field(default_factory=dict)
    settings: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    scaling: str = "rank"

    # How to cluster.
    n_clusters: int | tuple[int, int] | None = None
    method: str = "auto"
    method_settings: Mapping[str, Any] = field(default_factory=dict)
    alternative: int | tuple[int, int] | None = None  # its number, and any count of its own
    seed: int = 0
    jobs: int | None = None

    # How to edit the clusters, in this order.
    min_size: int | float | None = None
    edits: tuple[Mapping[str, Any], ...] = ()
    names: Mapping[str, str] = field(default_factory=dict)  # by number

    # How to speak of them.
    noun: str | None = None

    @property
    def set_aside(self) -> tuple[str, ...]:
        """The columns that are read for some other job than being compared."""
        return (
            *self.outcomes,
            *self.adjust,
            *filter(None, [self.case_weight, self.example_column]),
        )

    @property
    def ignored(self) -> set[str]:
        """What is ignored, and is not read for another job either."""
        return set(self.ignore) - set(self.set_aside)

    @property
    def example_column(self) -> str | None:
        """The column of the examples, if they are in one."""
        return self.examples if isinstance(self.examples, str) else None

    @property
    def final_count(self) -> int | tuple[int, int] | None:
        """The count asked of the result. ``n_clusters`` is that of the first grouping."""
        return self.alternative[1] if isinstance(self.alternative, Sequence) else self.n_clusters

    def at_count(self, count: int) -> dict[str, Any]:
        """The option that asks for the same grouping in so many clusters."""
        number = self.alternative[0] if isinstance(self.alternative, Sequence) else self.alternative
        return {"alternative": (number, count)} if number else {"n_clusters": count}
