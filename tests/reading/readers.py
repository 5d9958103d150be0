"""What the tests of reading share."""

import math

from allsorts.core.names import name_key
from allsorts.core.spec import Spec
from allsorts.core.values import Labels, Long, Pictures, Texts
from allsorts.schema.arguments import read_with

_ANSWERS = {"y": "yes", "true": "yes", "1": "yes", "n": "no", "false": "no", "0": "no"}


def read(*sources, named=None, spec=None, **options):
    return read_with(sources, named or {}, spec or Spec(**options))


def _nones(values):
    if isinstance(values, list):
        return [_nones(value) for value in values]
    return None if math.isnan(values) else values


def cells(objects, name):
    """A field as plain Python, with None for a gap."""
    values = {**objects.fields, **objects.outcomes}[name].values
    if isinstance(values, Labels):
        return [values.levels[code] if code >= 0 else None for code in values.codes]
    if isinstance(values, Texts):
        return values.values.to_list()
    if isinstance(values, Pictures):
        return list(values.sources)
    if isinstance(values, Long):
        rows = list(zip(values.times.tolist(), _nones(values.values.tolist()), strict=True))
        return [rows[a:b] for a, b in zip(values.offsets, values.offsets[1:], strict=False)]
    return _nones(values.values.tolist())


def contents(objects):
    """All that clustering depends on, whatever the letter case, and the words for yes and no."""
    found = {"ids": [str(id_) for id_ in objects.ids]}
    for name, field in objects.fields.items():
        values = cells(objects, name)
        if isinstance(field.values, Labels):
            values = [label and _ANSWERS.get(name_key(label), name_key(label)) for label in values]
        found[name_key(name)] = (field.kind, values)
    return found


def noted(objects, *words):
    return any(all(word in note for word in words) for note in objects.notes)
