"""The profile as a shaded table, for a slide."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from allsorts.core.errors import count_of
from allsorts.explain.profile import Profile
from allsorts.explain.profile.lines import Cell
from allsorts.explain.profile.table import TableRow
from allsorts.report.appearance import SHADE_COLOURS
from allsorts.report.figures.legends import badge, beside
from allsorts.report.figures.svg import (
    BODY,
    INK,
    LINE,
    SMALL,
    SOFT,
    Drawing,
    column,
    line,
    paragraph,
    rect,
    text_width,
    titled,
)

_WIDEST_LABELS, _LEAST_COLUMN, _WIDEST_COLUMN, _ALL_COLUMNS = 460, 84, 170, 760
_PADDING, _INDENT, _ASIDE = 3, 14, 11


def profile_table(profile: Profile, clusters: Sequence[Mapping[str, Any]]) -> Drawing:
    """The rows that the report shows at first, for the total and the first clusters."""
    leading, rest = profile.parted()
    rows, n_columns = [profile.size_row(), *profile.rows(leading)], 1 + len(clusters)
    texts = [part for row in rows for cell in row.cells for part in (cell.text, cell.aside)]
    widest = max(text_width(each) for each in texts) + 4 * _PADDING
    step = min(max(_ALL_COLUMNS / n_columns, widest, _LEAST_COLUMN), _WIDEST_COLUMN)
    labels = [_label(row) for row in rows]
    start = max(label.width for label in labels) + 8
    width = start + n_columns * step
    lines = [
        _row(row._replace(cells=row.cells[:n_columns]), label, start, step, width)
        for row, label in zip(rows, labels, strict=True)
    ]
    notes = profile.notes()
    if rest:
        notes.append(f"The report has {count_of(len(rest), 'more measure')}.")
    if len(clusters) < len(profile.names):
        notes.append(f"Only the first {len(clusters)} clusters are shown.")
    table = column(_header(clusters, start, step), *lines, gap=0)
    return titled("Profile of the clusters", table, paragraph(" ".join(notes), width, most=9))


def _centred(words: str, width: float, size: float, fill: str, **style: Any) -> Drawing:
    """Text about x = 0."""
    return paragraph(words, width - 2 * _PADDING, size, fill, text_anchor="middle", **style)


def _header(clusters: Sequence[Mapping[str, Any]], start: float, step: float) -> Drawing:
    heads = [_centred("Total", step, BODY, INK, is_bold=True)]
    for cluster in clusters:
        mark, name = badge(cluster["cluster"]), _centred(cluster["name"], step, SMALL, INK, most=7)
        heads.append(column(replace(mark, marks=mark.at(-mark.width / 2, 0)), name, gap=2))
    height = max(head.height for head in heads) + 2 * _PADDING
    width = start + len(heads) * step
    marks = [head.at(start + (at + 0.5) * step, 0) for at, head in enumerate(heads)]
    return Drawing(width, height + 1, "".join(marks) + line(0, height, width, height, INK))


def _label(row: TableRow) -> Drawing:
    indent = _INDENT if row.style in ("level", "gaps") else 0
    ink = SOFT if row.style in ("section", "gaps") else INK
    legend = paragraph(row.legend, _WIDEST_LABELS / 2, _ASIDE)
    room = _WIDEST_LABELS - legend.width - indent
    words = paragraph(row.label, room, SMALL, ink, is_bold=not indent)
    return beside(Drawing(), beside(words, legend), indent)


def _row(row: TableRow, label: Drawing, start: float, step: float, width: float) -> Drawing:
    cells = [_cell(cell, step) for cell in row.cells]
    top = 3 * _PADDING if row.style == "section" else _PADDING
    height = top + max(each.height for each in (label, *cells)) + _PADDING
    marks = [label.at(0, top)]
    for at, (cell, drawn) in enumerate(zip(row.cells, cells, strict=True)):
        x = start + at * step
        marks += [rect(x + 1, 0, step - 2, height, SHADE_COLOURS[cell.shade])] if cell.shade else []
        marks += [drawn.at(x + step / 2, top)]
    rule = line(0, 0, width, 0, LINE) if row.style == "heading" else ""
    return Drawing(width, height, "".join(marks) + rule)


def _cell(cell: Cell, step: float) -> Drawing:
    """On one line if there is room."""
    if text_width(both := f"{cell.text} {cell.aside}") <= step - 2 * _PADDING:
        return _centred(both, step, SMALL, INK)
    return column(
        _centred(cell.text, step, SMALL, INK), _centred(cell.aside, step, _ASIDE, INK), gap=0
    )
