"""The schema and the encoder in SQL: from a table's cells to scores and coordinates."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from allsorts.core.errors import InputError, unknown
from allsorts.core.names import find_name
from allsorts.core.sql import NotInSqlError, Steps, case, identifier, number
from allsorts.model.sql.adjustment import adjusted, effect_of
from allsorts.model.sql.query import ENGINES, Query
from allsorts.model.stages import Stages
from allsorts.parsing.base import ColumnParser
from allsorts.schema.declaration import Schema
from allsorts.space.adjustment import TableAdjustment
from allsorts.space.coordinates import TableAxes
from allsorts.space.table import Table


class SqlObjects(NamedTuple):
    """A table with a row for each object, and the names of its columns."""

    table: str
    scores: Sequence[str]  # one for each field, as its distances see it
    coordinates: Sequence[str]  # those of the part ``table``, which come first


def _table_of(stages: Stages) -> Table:
    """The scalar fields. Other parts are refused, unless they only add to a log's measures."""
    first, of_logs = stages.encoder.parts[0].kind, [i for i in stages.schema.inputs if i.summary]
    spared = {column.name for each in of_logs for column in each.columns}
    others = [part.name for part in stages.encoder.parts if not part.is_table]
    if not isinstance(first, Table):
        raise _beyond_sql(stages, others)
    if refused := [name for name in others if name not in spared]:
        raise _beyond_sql(stages, refused)
    return first


def read_objects(
    query: Query, stages: Stages, source: str, id: str | None, renamed: Mapping[str, str]
) -> SqlObjects:
    """Add the tables that read and encode the rows of the user's."""
    table, part, steps = _table_of(stages), stages.encoder.parts[0], Steps(query.dialect)
    cells, scores = _cells(stages.schema, renamed), []
    for name, kind in table.fields.items():
        try:
            scores.append(kind.prepare_sql(steps, *cells[name]))
        except NotInSqlError:
            raise _beyond_sql(stages, [name]) from None
    own = [kind.coordinates_sql(s) for kind, s in zip(table.fields.values(), scores, strict=True)]
    columns, axes = [column for each in own for column in each], (part.adjustment or part).axes
    if isinstance(part.adjustment, TableAdjustment):
        effect = effect_of(steps, [(c, *cells[c.name]) for c in stages.encoder.confounders])
        columns = adjusted(steps, table, part.adjustment, effect, scores)
    assert isinstance(axes, TableAxes)
    scales = axes.scale * np.float32(part.weight**0.5)
    coordinates = {
        f"x{at}": f"({column} - {number(centre)}) * {number(scale)}"
        for at, (column, centre, scale) in enumerate(zip(columns, axes.centre, scales, strict=True))
    }
    compared = {f"s{at}": own[at][0] if table.is_linear[at] else s for at, s in enumerate(scores)}
    has_values = case([(f"{score} IS NOT NULL", 1) for score in scores], otherwise=0)
    wanted = {"has_values": has_values, **compared, **coordinates}
    name = query.worked_out(steps, f"{source} AS t", _keys(query.dialect, id), wanted)
    return SqlObjects(name, list(compared), list(coordinates))


def _keys(dialect: str, id: str | None) -> dict[str, str]:
    """A warehouse may run a table's SELECT again for each use, and must then number rows alike."""
    if id is None and dialect not in ENGINES:
        raise InputError("This model has no id. Name the table's with --id (in Python, id=).")
    own = {"id": f"t.{identifier(id)}"} if id else {}
    order = "" if dialect in ENGINES else f"ORDER BY {own['id']}"
    return {"n": f"ROW_NUMBER() OVER ({order})", **own}


def _cells(schema: Schema, renamed: Mapping[str, str]) -> dict[str, tuple[ColumnParser, list[str]]]:
    """Each field's parser, with the column that has its name or those that it was joined from."""
    columns = {column.name: column for each in schema.inputs for column in each.columns}
    headers = {name: c.headers if len(c.headers) > 1 else (name,) for name, c in columns.items()}
    theirs = {header: header for own in headers.values() for header in own}
    for header, name in renamed.items():
        if (found := find_name(header, theirs)) is None:
            raise unknown("column of the model:", header, theirs)
        theirs[found] = name
    # Without its table's alias, SQLite would take a column that is not there for a string.
    return {
        name: (column.parser, [f"t.{identifier(theirs[header])}" for header in headers[name]])
        for name, column in columns.items()
    }


def _beyond_sql(stages: Stages, names: Sequence[str]) -> InputError:
    listed = ", ".join(f"{name!r} ({stages.schema.kinds[name]})" for name in names[:6])
    return InputError(
        f"SQL cannot compute {listed}. Cluster again with --ignore for each (in Python, ignore=), "
        "or place new objects with `assign`."
    )
