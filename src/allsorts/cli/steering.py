"""The options that say which grouping is meant."""

import re
from typing import Annotated

from allsorts.cli.options import Options, option
from allsorts.core.errors import InputError


def steering(
    examples: Annotated[
        str | None, option("--examples", "COL", "A column with the group of a few objects.")
    ] = None,
    example: Annotated[
        list[str] | None, option("--example", "ID=NAME", "One object whose group you know.")
    ] = None,
    alternative: Annotated[
        str | None, option("--alternative", "N[=K]", "Another grouping, 1 or 2; in K clusters.")
    ] = None,
) -> Options:
    """The user's examples, and their choice among the groupings."""
    if examples and example:
        raise InputError("Give the examples in a column, or one by one with --example: not both.")
    return {
        "examples": examples or dict(map(_example, example or ())) or None,
        "alternative": None if alternative is None else _alternative(alternative),
    }


def _example(text: str) -> tuple[str, str]:
    key, _, name = text.partition("=")  # a name may hold "=", as in ">=65"
    if not (key.strip() and name.strip()):
        raise InputError(f"--example cannot be {text!r}. Write it as in --example P07=frail.")
    return key, name


def _alternative(text: str) -> int | tuple[int, int]:
    if not (found := re.fullmatch(r"\s*(\d{1,9})\s*(?:=\s*(\d{1,9})\s*)?", text)):
        raise InputError(
            f"--alternative cannot be {text!r}. Give 1 or 2, or write 1=4 for four clusters."
        )
    return (int(found[1]), int(found[2])) if found[2] else int(found[1])
