"""A fitted schema for a table from elsewhere, which names some columns otherwise and lacks some."""

from collections.abc import Collection, Mapping

from msgspec.structs import replace

from allsorts.core.errors import InputError, unknown
from allsorts.core.names import find_name
from allsorts.core.sheet import Sheet
from allsorts.core.wording import listed
from allsorts.schema.declaration import InputSchema, Schema


def with_headers(schema: Schema, columns: Mapping[str, str], found: Collection[str]) -> Schema:
    """The schema that reads each of some fitted columns under another header."""
    fitted, headers = [header for each in schema.inputs for header in each.headers], {}
    for ours, theirs in columns.items():
        if (header := find_name(ours, fitted)) is None:
            raise unknown("fitted column", ours, fitted)
        if find_name(theirs, found) is None:
            raise unknown("column", theirs, found)
        headers[header] = theirs

    def renamed(given: InputSchema) -> InputSchema:
        own = (
            replace(c, headers=tuple(headers.get(h, h) for h in c.headers)) for c in given.columns
        )
        return replace(given, columns=tuple(own))

    return replace(schema, inputs=tuple(map(renamed, schema.inputs)))


def without_absent_columns(schema: Schema, table: Sheet) -> Schema:
    """The schema in which each column that the table lacks is a side input that is not given."""
    first, *sides = schema.inputs
    if first.holds or first.summary or table.folder_of:
        return schema
    found = table.frame.columns
    absent = [c for c in first.columns if not all(find_name(h, found) for h in c.headers)]
    if 2 * len(absent) > len(schema.kinds):
        raise InputError(
            f"{table.origin} lacks most of what the model was fitted on: "
            f"{listed([column.name for column in absent])}. If they have other headers there, give "
            "each as in --column FITTED=HEADER."
        )
    names = {column.name for column in absent}
    first = replace(first, columns=tuple(c for c in first.columns if c.name not in names))
    apart = (InputSchema(column.name, columns=(column,)) for column in absent)
    return replace(schema, inputs=(first, *sides, *apart))
