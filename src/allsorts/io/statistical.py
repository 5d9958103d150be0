"""The files of SPSS, Stata and SAS, with their value labels and declared missing values."""

import io
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from allsorts.core.errors import InputError, count_of
from allsorts.core.sheet import Sheet
from allsorts.core.wording import listed
from allsorts.io.frames import from_memory
from allsorts.parsing.columns import as_strings

# The codes give the order, so it is enough to see that the labels are degrees of something.
_DEGREE = re.compile(
    r"\b(strongly|very|somewhat|slightly|fairly|quite|extremely|completely|moderate(ly)?|a (little"
    r"|lot)|not at all|(dis)?agree|(dis|un)?satisfied|(un)?likely|never|rarely|seldom|sometimes"
    r"|often|always|daily|weekly|monthly|low|medium|high|mild|severe|poor|fair|good|excellent"
    r"|less|more|worse|better|small|large|primary|secondary|tertiary)\b|\d\W+(to )?\W?\d|\d\+",
    re.IGNORECASE,
)


def read_statistical(data: bytes, sheet: Sheet, suffix: str, encoding: str | None) -> Sheet:
    """Fill a sheet with a file's variables, under their names."""
    import pyreadstat

    options: dict[str, Any] = {"output_format": "dict"}
    if encoding and suffix != ".por":
        options["encoding"] = encoding
    if suffix not in (".por", ".xpt"):
        options["user_missing"] = True  # so that they can be counted
    reader = {".zsav": "sav", ".xpt": "xport"}.get(suffix, suffix[1:])
    try:
        columns, meta = getattr(pyreadstat, f"read_{reader}")(io.BytesIO(data), **options)
        labels = meta.variable_value_labels
        if suffix == ".sas7bdat" and (catalogue := _catalogue(sheet)):
            formats = pyreadstat.read_sas7bcat(catalogue, output_format="dict")[1].value_labels
            labels = {name: formats.get(own, {}) for name, own in meta.variable_to_label.items()}
    except (
        pyreadstat.ReadstatError,
        pyreadstat.PyreadstatError,
        ValueError,
        OverflowError,
    ) as error:
        raise InputError(
            f"{sheet.origin} cannot be read as a {suffix} file: {error}. Save it again, or give "
            "--encoding if its text is at fault."
        ) from error
    n_missing = {}
    for name, cells in columns.items():
        cells, n_missing[name] = _without_missing(name, list(cells), meta)
        columns[name] = _labelled(cells, labels.get(name), meta.variable_measure.get(name))
    frame = from_memory(columns, sheet.name, is_table=True).frame
    notes = []
    if names := [name for name, count in n_missing.items() if count]:
        counted = count_of(sum(n_missing.values()), "declared missing value")
        notes.append(f"{sheet.origin}: read {counted} as gaps, in {listed(names)}.")
    rows = pl.int_range(1, frame.height + 1, eager=True)
    return replace(sheet, frame=frame, rows=rows, notes=tuple(notes), labels=_column_labels(meta))


def _column_labels(meta: Any) -> dict[str, str]:
    """Each variable's label, with its name if others have the same."""
    given = meta.column_names_to_labels.items()
    labels = {name: " ".join(label.split()) for name, label in given if label and label.strip()}
    uses = Counter([*labels.values(), *(name for name, _ in given if name not in labels)])
    return {n: label if uses[label] == 1 else f"{label} ({n})" for n, label in labels.items()}


def _catalogue(sheet: Sheet) -> Path | None:
    """The file beside a SAS table that holds its value labels."""
    places = sheet.file.with_suffix(".sas7bcat"), sheet.file.with_name("formats.sas7bcat")
    return next((place for place in places if place.is_file()), None)


def _without_missing(name: str, cells: list[Any], meta: Any) -> tuple[pl.Series, int]:
    """A variable with nulls for SPSS's missing codes and for .a to .z, and how many there were."""
    tags, ranges = meta.missing_user_values.get(name, ()), meta.missing_ranges.get(name, ())

    def is_missing(cell: Any) -> bool:
        comparable = (r for r in ranges if isinstance(cell, str) == isinstance(r["lo"], str))
        is_code = isinstance(cell, str | int | float)
        return cell in tags or (is_code and any(r["lo"] <= cell <= r["hi"] for r in comparable))

    codes = set(filter(is_missing, set(cells))) if tags or ranges else set()
    kept = [None if cell in codes or cell == "" else cell for cell in cells]
    column = from_memory({"cells": kept}, name, is_table=True).frame.to_series()
    if column.dtype.is_float():
        column = column.fill_nan(None)
    return column, sum(cell in codes for cell in cells) if codes else 0


def _labelled(cells: pl.Series, labels: dict[Any, str] | None, measure: str | None) -> pl.Series:
    """A variable as its labels: ordered if they are a scale. One labelled in part stays numbers."""
    if not labels or not (cells.dtype.is_numeric() or cells.dtype == pl.String):
        return cells
    used = cells.drop_nulls().unique().sort()
    names = [labels.get(code) for code in used]
    if None in names and cells.dtype != pl.String:
        is_nominal = measure == "nominal" and 2 * names.count(None) < len(names)
        if not is_nominal or _is_scale(list(filter(None, names))):
            return cells
    shown = [name or code for name, code in zip(names, as_strings(used), strict=True)]
    cells = cells.replace_strict(used, shown, default=None, return_dtype=pl.String)
    if used.dtype == pl.String or not (measure == "ordinal" or _is_scale(shown)):
        return cells.cast(pl.Categorical)
    # Levels that nobody chose still keep their neighbours apart.
    codes = sorted(c for c in labels if not isinstance(c, str) and used[0] <= c <= used[-1])
    return cells.cast(pl.Enum(list(dict.fromkeys([*filter(None, map(labels.get, codes)), *shown]))))


def _is_scale(labels: list[str]) -> bool:
    n_degrees = sum(bool(_DEGREE.search(label)) for label in labels)
    return len(labels) > 2 and 2 * n_degrees > len(labels)
