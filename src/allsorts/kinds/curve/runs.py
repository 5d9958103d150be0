"""Curves that stand in a table among other columns, under a run of headers that are numbers."""

from collections.abc import Iterator, Mapping
from itertools import groupby

import numpy as np

from allsorts.core.arrays import Floats
from allsorts.core.sheet import Sheet
from allsorts.core.spec import Spec
from allsorts.parsing.columns import Column
from allsorts.parsing.detection import holds_numbers
from allsorts.parsing.joined import unclaimed, with_joined
from allsorts.parsing.numbers import number_values
from allsorts.parsing.wide import POINT, header_grid

_LEAST_POINTS = 6
_ROWS_SEEN = 200
_SMOOTH = 0.2  # the most that neighbouring points differ, as a share of how far-off ones do


def with_curves(sheets: Mapping[int, Sheet], spec: Spec) -> dict[int, Sheet]:
    """The sheets with each run of the table as one column. A side input is a curve as a whole."""
    if 0 not in sheets:
        return dict(sheets)
    table = sheets[0]
    for run in _runs(sheets[0], spec):
        table = with_joined(table, run, "curve")
    return {**sheets, 0: table}


def _runs(sheet: Sheet, spec: Spec) -> Iterator[list[str]]:
    """Neighbouring headers that make a curve, less those that an option speaks of."""
    for is_run, headers in groupby(sheet.frame.columns, lambda name: bool(POINT.fullmatch(name))):
        run = unclaimed(headers, sheet, spec) if is_run else []
        if len(run) >= _LEAST_POINTS and _is_curve(run, sheet, spec):
            yield run


def _is_curve(run: list[str], sheet: Sheet, spec: Spec) -> bool:
    """Headers that only count the columns, or are uneven as codes are, need smooth values."""
    if (grid := header_grid(run)) is None or len(set(np.sign(np.diff(grid)))) > 1:
        return False
    top = sheet.frame.head(_ROWS_SEEN)
    columns = [Column(top.get_column(header), sheet, spec, []) for header in run]
    if any(column.is_nested or not holds_numbers(column) for column in columns):
        return False
    steps = np.abs(np.diff(grid))
    is_counting = grid[0] in (0, 1) and np.median(steps) == 1
    if not is_counting and steps.max() <= 1.5 * steps.min():
        return True
    return _is_smooth(np.column_stack([number_values(column) for column in columns]))


def _is_smooth(rows: Floats) -> bool:
    rows = rows[np.isfinite(rows).all(axis=1)]
    if len(rows) < 3:
        return False
    scores = (rows - rows.mean(axis=0)) / rows.std(axis=0).clip(1e-300)
    lag = scores.shape[1] // 2
    near, far = (np.square(scores[:, by:] - scores[:, :-by]).mean() for by in (1, lag))
    return bool(near < _SMOOTH * far)
