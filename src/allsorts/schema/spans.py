"""Columns that the user declares to be the steps of one value, such as a state in each month."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import product

from allsorts.core.names import find_name, matching, name_key
from allsorts.core.sheet import Sheet
from allsorts.core.spec import Spec
from allsorts.kinds import KINDS
from allsorts.parsing.columns import Column
from allsorts.parsing.joined import with_joined


def with_spans(sheets: Mapping[int, Sheet], spec: Spec) -> tuple[Mapping[int, Sheet], Spec]:
    """The sheets with each declared span as one struct, and the spec with its name.

    A pattern, a range or a list makes one span. So do all the columns that are given one kind
    singly. A span's name picks the same columns again, so that a spec can be written and reused.
    """
    joined = dict(sheets)
    for kind in dict.fromkeys(name_key(str(kind)) for kind in spec.kinds.values()):
        if kind not in KINDS or not KINDS[kind].spans_columns:
            continue
        for at, sheet in sheets.items():
            for entries, span in list(_spans(sheet, kind, spec)):
                name = _name(entries, span, sheet, spec)
                joined[at], spec = with_joined(joined[at], span, name), _named(spec, entries, name)
    return joined, spec


def with_long_columns(sheets: Iterable[Sheet], spec: Spec) -> Spec:
    """The spec in which a kind that is given to a long sheet's column of steps is the sheet's."""
    kinds, settings = dict(spec.kinds), dict(spec.settings)
    for sheet, (entry, given) in product(sheets, spec.kinds.items()):
        kind, header = KINDS.get(name_key(str(given))), find_name(entry, sheet.frame.columns)
        if header and kind and kind.column_setting and entry in kinds:
            part = sheet.path.name if sheet.path else sheet.name
            kinds[part] = kinds.pop(entry)
            settings[part] = {
                **settings.get(part, {}),
                **settings.pop(entry, {}),
                kind.column_setting: header,
            }
    return replace(spec, kinds=kinds, settings=settings)


def _spans(sheet: Sheet, kind: str, spec: Spec) -> Iterator[tuple[list[str], list[str]]]:
    """Each span's entries in ``kinds``, and its headers in the order of the sheet."""
    free, singles = set(_free(sheet, spec)), {}
    for entry in (entry for entry, given in spec.kinds.items() if name_key(str(given)) == kind):
        steps = [
            header
            for header in matching(entry, sheet.frame.columns)
            if header in free and KINDS[kind].is_step(Column(sheet.frame[header], sheet, spec, []))
        ]
        free -= set(steps)
        if len(steps) > 1:
            yield [entry], steps
        elif steps:
            singles[steps[0]] = entry
    if len(singles) > 1:
        yield list(singles.values()), [each for each in sheet.frame.columns if each in singles]


def _free(sheet: Sheet, spec: Spec) -> list[str]:
    """The headers that no option keeps out of the comparison."""
    headers = sheet.frame.columns
    apart = (*spec.ignore, *spec.set_aside, spec.id, sheet.key)
    taken = {header for entry in apart if entry for header in matching(entry, headers)}
    return [header for header in headers if header not in taken]


def _name(entries: list[str], span: list[str], sheet: Sheet, spec: Spec) -> str:
    ends, free = f"{span[0]} to {span[-1]}", set(_free(sheet, spec))
    is_range = [header for header in matching(ends, sheet.frame.columns) if header in free] == span
    return ends if is_range else ",".join(entries)


def _named(spec: Spec, entries: list[str], name: str) -> Spec:
    """The options, with what they say of some entries said of the span."""
    new = dict.fromkeys(entries, name)
    return replace(
        spec,
        kinds={new.get(entry, entry): kind for entry, kind in spec.kinds.items()},
        weights={new.get(entry, entry): weight for entry, weight in spec.weights.items()},
        settings={new.get(entry, entry): own for entry, own in spec.settings.items()},
    )
