"""The schema and the encoder in SQL: from a table's cells to scores and coordinates."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from allsorts.core.errors import InputError, unknown
from allsorts.core.names import find_name
from allsorts.core.sql import NotInSqlError, SqlField, Steps, case, identifier, number
from allsorts.model.sql.query import ENGINES, Query
from allsorts.model.stages import Stages
from allsorts.space.coordinates import TableAxes
from allsorts.space.table import Table


class SqlObjects(NamedTuple):
    """A table with a row for each object, and the names of its columns."""

    table: str
    scores: Sequence[str]  # one for each field, as its distances see it
    coordinates: Sequence[str]


def read_objects(
    query: Query, stages: Stages, source: str, id: str | None, renamed: Mapping[str, str]
) -> SqlObjects:
    """Add the tables that read and encode the rows of the user's."""
    part, *others = stages.encoder.parts
    table, axes = part.kind, part.axes
    if not (isinstance(table, Table) and isinstance(axes, TableAxes)) or others:
        raise _beyond_sql(stages, [each.name for each in stages.encoder.parts if not each.is_table])
    steps = Steps(query.dialect)
    fields = list(_fields(steps, stages, table, renamed))
    scores = {
        f"s{at}": field.coordinates[0] if is_linear else field.score
        for at, (field, is_linear) in enumerate(zip(fields, table.is_linear, strict=True))
    }
    columns = [column for field in fields for column in field.coordinates]
    scales = axes.scale * np.float32(part.weight**0.5)
    coordinates = {
        f"x{at}": f"({column} - {number(centre)}) * {number(scale)}"
        for at, (column, centre, scale) in enumerate(zip(columns, axes.centre, scales, strict=True))
    }
    has_values = case([(f"{field.score} IS NOT NULL", 1) for field in fields], otherwise=0)
    # A warehouse may run a table's SELECT again for each use, and must then number rows alike.
    order = f"ORDER BY t.{identifier(id)}" if id and query.dialect not in ENGINES else ""
    if not id and query.dialect not in ENGINES:
        raise InputError(
            "This model has no id. Name the table's id column with --id (in Python, id=)."
        )
    kept = {"n": f"ROW_NUMBER() OVER ({order})"} | ({"id": f"t.{identifier(id)}"} if id else {})
    wanted = {"has_values": has_values, **scores, **coordinates}
    name = query.worked_out(steps, f"{source} AS t", kept, wanted)
    return SqlObjects(name, list(scores), list(coordinates))


def _fields(
    steps: Steps, stages: Stages, table: Table, renamed: Mapping[str, str]
) -> Iterator[SqlField]:
    """Each field, from the column that has its name, or from those that it was joined from."""
    columns = {column.name: column for each in stages.schema.inputs for column in each.columns}
    headers = {name: c.headers if len(c.headers) > 1 else (name,) for name, c in columns.items()}
    theirs = {header: header for own in headers.values() for header in own}
    for header, name in renamed.items():
        if (found := find_name(header, theirs)) is None:
            raise unknown("column of the model:", header, theirs)
        theirs[found] = name
    for name, kind in table.fields.items():
        # Without its table's alias, SQLite would take a column that is not there for a string.
        cells = [f"t.{identifier(theirs[header])}" for header in headers[name]]
        try:
            yield kind.sql(steps, columns[name].parser, cells)
        except NotInSqlError:
            raise _beyond_sql(stages, [name]) from None


def _beyond_sql(stages: Stages, names: Sequence[str]) -> InputError:
    listed = ", ".join(f"{name!r} ({stages.schema.kinds[name]})" for name in names[:6])
    return InputError(
        f"SQL cannot compute {listed}. Cluster again with --ignore for each (in Python, ignore=), "
        "or place new objects with `assign`."
    )
