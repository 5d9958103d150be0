"""JSON and JSON Lines."""

import json
from dataclasses import replace
from typing import Any

import polars as pl

from allsorts.core.errors import InputError
from allsorts.core.sheet import Sheet
from allsorts.io.decoding import to_utf8
from allsorts.io.frames import from_records
from allsorts.io.limits import too_deep


def read_json(data: bytes, sheet: Sheet, encoding: str | None) -> Sheet:
    """Fill a sheet from an array of records, or from one record after another."""
    utf8, notes = to_utf8(data, sheet.origin, encoding)
    text, decoder, end = utf8.decode(), json.JSONDecoder(), 0
    records: list[Any] = []
    try:
        while end < len(text):
            if text[end].isspace():
                end += 1
                continue
            value, end = decoder.raw_decode(text, end)
            records += value if isinstance(value, list) else [value]
    except RecursionError:
        raise too_deep(sheet.origin) from None
    except ValueError as error:
        raise InputError(f"{sheet.origin} is not valid JSON: {error}. Mend that line.") from None
    if len(records) == 1 and isinstance(records[0], dict):  # as in {"count": 2, "data": [...]}
        lists = [v for v in records[0].values() if isinstance(v, list) and v]
        records = lists[0] if len(lists) == 1 and isinstance(lists[0][0], dict) else records
    if not all(isinstance(record, dict) for record in records):
        raise InputError(f'{sheet.origin} must hold a record for each row, as in {{"age": 41}}.')
    rows = pl.int_range(1, len(records) + 1, eager=True)
    return replace(sheet, frame=from_records(records, sheet.origin), rows=rows, notes=notes)
