"""Columns of the table that are read together as one part."""

from collections.abc import Iterable
from dataclasses import replace

from allsorts.core.names import find_name, matching, name_key
from allsorts.core.sheet import Sheet
from allsorts.core.spec import Spec


def unclaimed(headers: Iterable[str], sheet: Sheet, spec: Spec) -> list[str]:
    """Those that no option speaks of, or the ones among them that ``use`` picks."""
    named = (*spec.kinds, *spec.ignore, *spec.set_aside, *spec.weights, *spec.settings)
    apart = {name_key(str(name)) for name in (*named, spec.id, sheet.key) if name is not None}
    free = [header for header in headers if name_key(header) not in apart]
    used = {header for pattern in spec.use for header in matching(pattern, free)}
    return [header for header in free if header in used or not used]


def with_joined(sheet: Sheet, run: list[str], name: str) -> Sheet:
    """The sheet with some columns as one struct, under this name unless it is taken."""
    frame = sheet.frame
    name = f"{run[0]} to {run[-1]}" if find_name(name, frame.columns) else name
    return replace(sheet, frame=frame.drop(run).with_columns(frame[run].to_struct(name)))
