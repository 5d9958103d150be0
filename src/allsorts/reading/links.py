"""Inputs about pairs of objects: a list of edges, or a matrix of distances."""

from collections.abc import Mapping, Sequence

import polars as pl

from allsorts.core.errors import InputError
from allsorts.core.sheet import Sheet
from allsorts.core.spec import Spec
from allsorts.core.values import Form, Links, name_key
from allsorts.parsing.columns import Column
from allsorts.reading.edges import is_edges, nodes_of, parse_edges
from allsorts.reading.guessing import Guess
from allsorts.reading.matrices import is_matrix, parse_matrix, row_labels
from allsorts.reading.naming import find_name, lone_name

LINK_FORMS = ("edges", "matrix")


def guess_links(
    sheet: Sheet,
    ids: pl.Series | None,
    spec: Spec,
    forms: Mapping[str, Form],
    guess: bool,
    sides: Sequence[Sheet] = (),
) -> Guess | None:
    """The kind of an input, if it is about pairs. The first has ``sides`` and no ``ids``."""
    names = [f"{sheet.name} (file)", sheet.name, sheet.path.name if sheet.path else ""]
    if ids is None:
        names += [lone_name(sheet, kind) for kind, form in forms.items() if form in LINK_FORMS]
        names = [n for n in names if not find_name(n, [side.name for side in sides])]
    for name in filter(None, (find_name(name, spec.kinds) for name in names)):
        kind = name_key(str(spec.kinds[name]))
        return Guess(kind, "as given") if forms.get(kind) in LINK_FORMS else None
    if not guess or sheet.folder_of:
        return None
    if is_matrix(sheet, spec):
        return Guess("distances", "a square matrix with zeros on its diagonal")
    if any(find_name(header, [*spec.kinds, *spec.outcomes]) for header in sheet.frame.columns):
        return None
    return Guess("graph", "pairs of ids") if is_edges(sheet, ids, spec) else None


def own_ids(sheet: Sheet, form: Form) -> pl.Series:
    """The objects of an input that comes first: its nodes, or its rows."""
    if form == "edges":
        return nodes_of(sheet)
    labels = row_labels(sheet)
    return pl.int_range(sheet.frame.height, eager=True).alias("row") if labels is None else labels


def parse_links(whole: Column, form: Form, ids: pl.Series) -> Links:
    """Read an input as links between the objects. ``whole`` carries its settings and notes."""
    links = parse_edges(whole, ids) if form == "edges" else parse_matrix(whole, ids)
    if not links.present.any() and len(ids) > 1:
        raise InputError(
            f"{whole.sheet.origin} shares no id with the table: it has {links.ids[0]!r} where the "
            f"table has {ids[0]!r}. Write the ids alike in both, or name another with --id."
        )
    return links
