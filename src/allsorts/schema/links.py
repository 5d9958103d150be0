"""Following keys from a long input through further files: orders, their lines, their products."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from allsorts.core.errors import count_of
from allsorts.core.names import find_name
from allsorts.core.sheet import Sheet
from allsorts.io.pieces import taken
from allsorts.parsing.columns import as_strings, words_of
from allsorts.parsing.ids import as_ids, match_ids, refuse_repeats
from allsorts.schema.declaration import Link, Schema
from allsorts.schema.joining import align

_TRIED_ROWS = 2000


def find_links(sheets: Sequence[Sheet], key: str | None) -> dict[int, list[tuple[int, Link]]]:
    """For each input whose ids repeat, by place, the files that join it by some other key."""
    keys = [find_name(key, sheet.frame.columns) if key else None for sheet in sheets]
    loose = [
        at
        for at, sheet in enumerate(sheets)
        if at and not sheet.folder_of and (not keys[at] or words_of(str(keys[at])) == ["id"])
    ]
    found: dict[int, list[tuple[int, Link]]] = {}
    for place, (host, own) in enumerate(zip(sheets, keys, strict=True)):
        while own and (links := list(_links(host, own, {at: sheets[at] for at in loose}))):
            at, link = min(links, key=lambda each: each[1].has_many_rows)
            found.setdefault(place, []).append((at, link))
            loose.remove(at)
            host = joined(host, sheets[at], link) if loose else host
    return found


def _links(host: Sheet, key: str, others: dict[int, Sheet]) -> Iterator[tuple[int, Link]]:
    """How each of some other files could join a long input."""
    for at, other in others.items():
        for on, own in _candidates(host, key, other) if other is not host else ():
            ours, theirs = host.frame[on], other.frame[own]
            if ours.dtype.is_nested() or theirs.dtype.is_nested() or _is_key(host.frame[key]):
                continue
            has_many = not _is_key(theirs)
            parents, children = (ours, theirs) if has_many else (theirs, ours)
            some = children.drop_nulls().head(_TRIED_ROWS)
            if (
                len(some)
                and _is_key(parents)
                and (match_ids(parents, some, False) >= 0).mean() > 0.5
            ):
                names = {
                    f"{other.name}.{h}" if find_name(h, host.frame.columns) else h: h
                    for h in other.frame.columns
                    if h != own
                }
                yield at, Link(other.name, on, own, names, has_many)
                break


def _candidates(host: Sheet, key: str, other: Sheet) -> Iterator[tuple[str, str]]:
    """Pairs of headers that may hold one key: as a database names them, or by their entries."""
    ours, theirs = [h for h in host.frame.columns if h != key], other.frame.columns
    if own := find_name("id", theirs):  # product_id, and the id of products.csv
        yield from ((header, own) for header in ours if _refers_to(header, other))
    if find_name(key, theirs):
        return
    for header in theirs:
        if header != own and (on := find_name(header, ours)):
            yield on, header
    if own := find_name("id", ours):
        yield from ((own, header) for header in theirs if _refers_to(header, host))
    first = other.frame[:_TRIED_ROWS, 0]
    if first.dtype == pl.String and first.str.contains(r"\p{L}").all():  # numbers match by chance
        yield from ((header, first.name) for header in ours)


def _refers_to(header: str, sheet: Sheet) -> bool:
    words, name = words_of(header), "".join(words_of(sheet.name))
    stem = "".join(words[:-1]).removesuffix("y")
    return bool(stem) and words[-1] == "id" and name.startswith(stem)


def _is_key(cells: pl.Series) -> bool:
    return all(some.n_unique() == len(some) for some in (cells.head(_TRIED_ROWS), cells))


def joined(host: Sheet, other: Sheet, link: Link) -> Sheet:
    """The rows of a long input with the columns of a further file, and once for each line there."""
    on, own = find_name(link.on, host.frame.columns), find_name(link.key, other.frame.columns)
    if not (on and own and host.frame.height):
        return host
    ours, theirs = host.frame[on], other.frame[own]
    parent, keys = (host, ours) if link.has_many_rows else (other, theirs)
    if not _is_key(as_ids(keys).drop_nulls()):
        refuse_repeats(parent, as_ids(keys), "Keep one row for each.")
    notes = []
    if link.has_many_rows:
        parents = match_ids(ours, theirs, False)
        lines, bare = np.flatnonzero(parents >= 0), np.setdiff1d(np.arange(len(ours)), parents)
        rows, order = np.append(lines, np.full(len(bare), -1)), np.append(parents[lines], bare)
        host, rows = taken(host, np.sort(order)), rows[np.argsort(order, kind="stable")]
        if len(lines) < len(theirs):
            skipped, example = count_of(len(theirs) - len(lines), "row"), _first(theirs, parents)
            notes.append(
                f"{other.origin}: skipped {skipped} whose {own!r} is not in {host.origin} "
                f"(first: {example!r})."
            )
    else:
        rows = match_ids(theirs, ours, False)
    aligned = align(other, rows).frame
    found = {name: find_name(header, aligned.columns) for name, header in link.columns.items()}
    added = [aligned[header].alias(name) for name, header in found.items() if header]
    notes = [*host.notes, *other.notes, *notes]
    return replace(host, frame=host.frame.with_columns(added), notes=tuple(notes))


def _first(cells: pl.Series, matches: np.ndarray) -> str:
    return as_strings(cells.slice(int(np.argmax(matches < 0)), 1))[0] or ""


def take_linked(
    schema: Schema, sheets: list[Sheet], key: str | None
) -> list[list[tuple[Link, Sheet]]]:
    """For each fitted input, its further files, which are taken out of some new inputs."""
    further: list[list[tuple[Link, Sheet]]] = [[] for _ in schema.inputs]
    for own, fitted in zip(further, schema.inputs, strict=True):
        for link in fitted.links:
            ranked = [(_unlikeness(link, sheet, key), at) for at, sheet in enumerate(sheets)]
            if ranked and not (best := min(ranked))[0][0]:
                own.append((link, sheets.pop(best[1])))
    return further


def _unlikeness(link: Link, sheet: Sheet, key: str | None) -> tuple[bool, ...]:
    """Whether a sheet cannot be a link's file, and then what else speaks against it."""
    headers, is_named = sheet.frame.columns, bool(find_name(link.name, [sheet.name]))
    has_columns = all(find_name(header, headers) for header in (link.key, *link.columns.values()))
    has_ids = bool(find_name(str(key), headers)) and not is_named
    return has_ids or not has_columns, not is_named, not find_name(link.key, headers[:1])


def followed(host: Sheet, further: Sequence[tuple[Link, Sheet]]) -> Sheet:
    """A long input, joined to each of its further files in turn."""
    for link, sheet in further:
        host = joined(host, sheet, link)
    return host
