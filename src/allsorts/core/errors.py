"""The one error that bad input raises, and help in wording it."""

from collections.abc import Iterable
from difflib import get_close_matches

_MOST_CHOICES_SHOWN = 12


class InputError(ValueError):
    """The data or the options cannot be used. The message names the cause and the way out."""


def unknown(what: str, name: str, choices: Iterable[str]) -> InputError:
    """The error for a name that is not among the choices, suggesting the nearest one."""
    known = {choice.casefold(): choice for choice in choices}
    nearest = get_close_matches(str(name).casefold(), known, n=1)
    if nearest:
        return InputError(f"Unknown {what} {name!r}. Did you mean {known[nearest[0]]!r}?")
    if not known:
        return InputError(f"Unknown {what} {name!r}: there are none.")
    shown = ", ".join(list(known.values())[:_MOST_CHOICES_SHOWN])
    more = ", ..." if len(known) > _MOST_CHOICES_SHOWN else ""
    return InputError(f"Unknown {what} {name!r}. Choose from: {shown}{more}.")


def count_of(count: int, noun: str) -> str:
    """A count with its noun, as in "1 row" or "1,200 rows"."""
    return f"{count:,} {noun}" + ("" if count == 1 else "s")
