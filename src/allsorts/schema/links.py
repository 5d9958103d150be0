"""Following keys from a long input through further files: orders, their lines, their products."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from allsorts.core.errors import InputError, count_of
from allsorts.core.names import find_name
from allsorts.core.sheet import Sheet
from allsorts.core.wording import listed
from allsorts.io.pieces import taken
from allsorts.parsing.columns import as_strings, is_nested, words_of
from allsorts.parsing.ids import as_ids, is_key, match_ids, refuse_repeats
from allsorts.schema.declaration import Link, Schema
from allsorts.schema.joining import align, is_bare_id, refers_to

_TRIED_ROWS = 2000
_KEY_WORDS = {"id", "no", "nr", "num", "number", "ref", "key", "code"}


def find_links(
    sheets: Sequence[Sheet], keys: Sequence[str | None]
) -> dict[int, list[tuple[int, Link]]]:
    """For each input, by place, the files that join it by some key other than their ids."""
    loose = {
        at: sheet
        for at, sheet in enumerate(sheets)
        if at and not sheet.folder_of and (not keys[at] or is_bare_id(keys[at]))
    }
    hosts = [(at, key) for at, key in enumerate(keys) if key and loose and not sheets[at].folder_of]
    found: dict[int, list[tuple[int, Link]]] = {}
    for place, key in sorted(hosts, key=lambda each: is_key(sheets[each[0]].frame[each[1]])):
        host, others = sheets[place], {at: sheet for at, sheet in loose.items() if at != place}
        if any(at == place for own in found.values() for at, _ in own):
            continue
        while links := list(_links(host, key, others)):
            at, link = min(links, key=lambda each: each[1].has_many_rows)
            found.setdefault(place, []).append((at, link))
            del others[at]
            if link.has_many_rows:  # a look-up table may serve other logs too
                del loose[at]
            host = joined(host, sheets[at], link) if others else host
    return found


def _links(host: Sheet, key: str, others: dict[int, Sheet]) -> Iterator[tuple[int, Link]]:
    """How each of some other files could join an input. One with a row for each id takes lines."""
    is_long = bool(others) and not is_key(host.frame[key])
    for at, other in others.items():
        named = _by_headers(host, key, other)
        best = _best(host, other, named)
        if is_long and not (best or find_name(key, other.frame.columns)):
            best = _best(host, other, _by_entries(host, key, other))
        if best and (is_long or best.has_many_rows):
            yield at, best


def _best(host: Sheet, other: Sheet, pairs: Iterable[tuple[str, str]]) -> Link | None:
    """The link by the pair of headers whose entries match best. Two row numbers match too."""
    ranked = []
    for on, own in pairs:
        ours, theirs = host.frame[on], other.frame[own]
        if any(is_nested(cells.dtype) for cells in (ours, theirs)):
            continue
        has_many = not is_key(theirs)
        parents, children = (ours, theirs) if has_many else (theirs, ours)
        some = children.drop_nulls().head(_TRIED_ROWS)
        if len(some) and is_key(parents):
            share = (match_ids(parents, some, False) >= 0).mean()
            ranked += [((is_key(some), share < 0.9), on, own, has_many)] if share > 0.5 else []
    if not ranked:
        return None
    _, on, own, has_many = min(ranked, key=lambda each: each[0])
    names = {
        f"{other.name}.{h}" if find_name(h, host.frame.columns) else h: h
        for h in other.frame.columns
        if h != own
    }
    return Link(other.name, on, own, names, has_many)


def _by_headers(host: Sheet, key: str, other: Sheet) -> Iterator[tuple[str, str]]:
    """Pairs of headers that may hold one key, as a database names them."""
    ours, theirs = [h for h in host.frame.columns if h != key], other.frame.columns
    if own := find_name("id", theirs):  # product_id, and the id of products.csv
        yield from ((header, own) for header in ours if refers_to(header, other))
    if on := find_name("id", ours):
        yield from ((on, header) for header in theirs if refers_to(header, host))
    if find_name(key, theirs):
        return
    yield from ((on, h) for h in theirs if h != own and (on := find_name(h, ours)))
    for header in filter(_keyed_thing, theirs):  # order_no and order_ref
        yield from ((h, header) for h in ours if _keyed_thing(h) == _keyed_thing(header))


def _keyed_thing(header: str) -> str | None:
    """What a header such as ``drug_concept_id`` is a key of."""
    words = words_of(header)
    return words[-2] if len(words) > 1 and words[-1] in _KEY_WORDS else None


def _by_entries(host: Sheet, key: str, other: Sheet) -> Iterator[tuple[str, str]]:
    """Each one's first column with the other's, unless it is small numbers, which match by luck."""
    ours, theirs = [h for h in host.frame.columns if h != key], other.frame.columns

    def is_telling(cells: pl.Series) -> bool:
        return as_strings(cells.head(_TRIED_ROWS)).str.contains(r"\p{L}|^\d{3}").all()

    if is_telling(other.frame[:, 0]):
        yield from ((header, theirs[0]) for header in ours)
    if ours and is_telling(host.frame[ours[0]]):
        yield from ((ours[0], header) for header in theirs)


def joined(host: Sheet, other: Sheet, link: Link) -> Sheet:
    """The rows of a long input with the columns of a further file, and once for each line there."""
    on, own = find_name(link.on, host.frame.columns), find_name(link.key, other.frame.columns)
    if not (on and own and host.frame.height):
        return host
    ours, theirs = host.frame[on], other.frame[own]
    parent, keys = (host, ours) if link.has_many_rows else (other, theirs)
    if not is_key(as_ids(keys).drop_nulls()):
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
    used = set()
    for own, fitted in zip(further, schema.inputs, strict=True):
        free = dict(enumerate(sheets))
        for link in fitted.links:
            ranked = [(_unlikeness(link, sheet, key), at) for at, sheet in free.items()]
            if ranked and not (best := min(ranked))[0][0]:
                own.append((link, free.pop(best[1])))
                used.add(best[1])
    sheets[:] = [sheet for at, sheet in enumerate(sheets) if at not in used]
    return further


def _unlikeness(link: Link, sheet: Sheet, key: str | None) -> tuple[bool, ...]:
    """Whether a sheet cannot be a link's file, and then what else speaks against it."""
    headers, is_named = sheet.frame.columns, bool(find_name(link.name, [sheet.name]))
    has_columns = all(find_name(header, headers) for header in (link.key, *link.columns.values()))
    has_ids = bool(find_name(str(key), headers)) and not is_named
    return has_ids or not has_columns, not is_named, not find_name(link.key, headers[:1])


def followed(host: Sheet, links: Sequence[Link], further: Sequence[tuple[Link, Sheet]]) -> Sheet:
    """A long input, joined to each of its further files in turn, unless it has their columns."""
    for link, sheet in further:
        host = joined(host, sheet, link)
    for link in links if host.frame.height else ():
        if lacking := [name for name in link.columns if not find_name(name, host.frame.columns)]:
            raise InputError(
                f"{host.origin} lacks {listed(lacking)}, which the fit took from {link.name!r} by "
                f"{link.on!r}. Give that file too."
            )
    return host
