"""Values as people read them."""

import math
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # the command line's help comes here, and must not wait for NumPy
    from allsorts.core.arrays import Floats

_DAYS = -719_162, 2_932_896  # the years 1 to 9999


def figure(value: float | None, spread: float = 0, *, dated: bool = False) -> str:
    """A number to three digits, or to as many as tell apart values that are so spread out.

    Examples
    --------
    >>> figure(0.012345), figure(2011.46, spread=1.5), figure(123456.7), figure(1, dated=True)
    ('0.0123', '2011.5', '123,457', '1970-01-02')
    """
    if value is None or not math.isfinite(value):
        return "unknown"
    if dated:
        return str(date(1970, 1, 1) + timedelta(int(min(max(value, _DAYS[0]), _DAYS[1]))))
    unit = min(abs(value) / 10, spread or math.inf)
    decimals = max(0, 1 - math.floor(math.log10(unit))) if unit else 0
    if decimals > 8 or abs(value) >= 1e15:
        return f"{value:.3g}"
    text = f"{value:,.{decimals}f}" if abs(value) >= 10_000 else f"{value:.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text


def percent(share: float | None) -> str:
    """A share, in which only none is 0% and only all is 100%."""
    if share is None or math.isnan(share):
        return "unknown"
    return (
        "<1%" if 1e-9 < share < 0.005 else ">99%" if 0.995 <= share < 1 - 1e-9 else f"{share:.0%}"
    )


def least_percent(share: float) -> str:
    """A lower bound on a share, which rounding must not raise."""
    return f"{math.floor(round(100 * share, 6))}%"


def clipped(text: str, most: int = 40) -> str:
    """The text on one line, cut at the end of a word if it is too long."""
    text = " ".join(text[: 4 * most].split())
    if len(text) <= most:
        return text
    end = text.rfind(" ", 2 * most // 3, most)
    return text[: end if end > 0 else most - 1] + "…"


def spread_of(values: "Floats") -> float:
    """The mean distance of the known values from their median."""
    known = values[values == values]
    known.sort()
    return float(abs(known - known[len(known) // 2]).mean()) if len(known) else 0.0


def listed(names: Sequence[str], most: int = 6) -> str:
    """Names in quotes, as in "'a', 'b' and 'c'"."""
    shown = [repr(name) for name in names]
    if len(shown) > most:
        shown[most - 1 :] = [f"{len(shown) - most + 1:,} more"]
    return in_a_list(shown)


def in_a_list(items: Iterable[object], conjunction: str = "and") -> str:
    """One or more items as they stand in a sentence, as in "1, 2 and 3"."""
    *firsts, last = map(str, items)
    return f"{', '.join(firsts)} {conjunction} {last}" if firsts else last
