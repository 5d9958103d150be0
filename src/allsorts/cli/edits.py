"""The options that edit the clusters. Merges and splits are made in the order typed."""

import re
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from allsorts.cli.options import Options, option
from allsorts.core.errors import InputError

_ORDER = "allsorts.order"
_NO_CONTEXT: Any = None  # when another command calls this one
_NUMBER = r"\s*(\d{1,9})\s*"


class OrderedCommand(TyperCommand):
    """A command that remembers the order of its options. Typer only gives each one's values."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Note the order, and parse as usual."""
        ctx.meta[_ORDER] = [each.name for each in self.make_parser(ctx).parse_args(list(args))[2]]
        return super().parse_args(ctx, args)


def editing(
    context: typer.Context = _NO_CONTEXT,
    merge: Annotated[
        list[str] | None, option("--merge", "N,N", "Merge clusters, under the lowest number.")
    ] = None,
    split: Annotated[
        list[str] | None, option("--split", "N[=PARTS]", "Split a cluster. Default: in two.")
    ] = None,
    name: Annotated[
        list[str] | None, option("--name", "N=NAME", "Name a cluster, after merges and splits.")
    ] = None,
    min_size: Annotated[
        str | None, option("--min-size", "SIZE", "The least size of a cluster: 30, 0.05 or 5%.")
    ] = None,
) -> Options:
    """The user's changes to the clusters."""
    order = context.meta[_ORDER] if merge or split else ()
    typed = {"merge": map(_merge, merge or ()), "split": map(_split, split or ())}
    return {
        "edits": [next(typed[flag]) for flag in order if flag in typed],
        "names": dict(map(_name, name or ())),
        "min_size": None if min_size is None else _size(min_size),
    }


def _matched(flag: str, text: str, pattern: str, examples: str) -> re.Match[str]:
    if not (found := re.fullmatch(pattern, text)):
        raise InputError(f"{flag} cannot be {text!r}. Write it as in {flag} {examples}.")
    return found


def _merge(text: str) -> Options:
    _matched("--merge", text, f"{_NUMBER}([,+]{_NUMBER})+", "2,4")
    return {"merge": [int(number) for number in re.split("[,+]", text)]}


def _split(text: str) -> Options:
    found = _matched("--split", text, f"{_NUMBER}(?:={_NUMBER})?", "1, or 1=3 for three parts")
    return {"split": int(found[1]), "into": int(found[2] or 2)}


def _name(text: str) -> tuple[int, str]:
    found = _matched("--name", text, rf"{_NUMBER}=\s*(\S.*)", "0=Loyal")
    return int(found[1]), found[2].rstrip()


def _size(text: str) -> float:
    found = _matched("--min-size", text, r"(\d{1,12})|(\d*\.\d+)|(\d\d?(?:\.\d+)?) ?%", "30 or 5%")
    return int(found[1]) if found[1] else float(found[2] or f"{found[3]}e-2")
