"""A model as one SELECT, which places the rows of a table inside a database."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from allsorts.core.errors import InputError, count_of, unknown
from allsorts.core.printable import printable
from allsorts.core.sql import case, identifier, string
from allsorts.core.wording import least_percent, listed
from allsorts.model.sql.choice import choices
from allsorts.model.sql.objects import read_objects
from allsorts.model.sql.query import ENGINES, Query
from allsorts.model.stages import Stages
from allsorts.space import Space

WAREHOUSES = "athena", "bigquery", "databricks", "redshift", "snowflake", "spark", "trino"
_ALIASES = {"postgresql": "postgres", "sqlite3": "sqlite"}


def statement(
    stages: Stages,
    table: str,
    dialect: str,
    id: str | None,
    columns: Mapping[str, str],
    names: Mapping[int, str] | None,
) -> str:
    """The SELECT, under comments that say how far it agrees with the model."""
    dialect = _ALIASES.get(dialect := str(dialect).strip().lower(), dialect)
    if dialect not in (*ENGINES, *WAREHOUSES):
        raise unknown("dialect", dialect, (*ENGINES, *WAREHOUSES))
    if not (isinstance(table, str) and all(table.split("."))):
        raise InputError(f"The table cannot be {table!r}. Name it as in sales.customers.")
    query, id = Query(dialect), id or stages.schema.id
    objects = read_objects(query, stages, ".".join(map(identifier, table.split("."))), id, columns)
    chosen = choices(query, stages.assigner, stages, objects)
    cluster = case(enumerate(stages.numbers.tolist()), of="c.k", otherwise=-1)
    shown = [f"o.id AS {identifier(id)}" if id else 'o.n - 1 AS "row"', f'{cluster} AS "cluster"']
    if names is not None:
        named = [(k, string(names[n])) for k, n in enumerate(stages.numbers.tolist()) if n >= 0]
        shown.append(f'{case(named, of="c.k")} AS "name"')
    text = query.text(
        f"SELECT {', '.join(shown)}\nFROM {objects.table} AS o\n"
        f"LEFT JOIN {chosen} AS c ON c.n = o.n AND o.has_values = 1\nORDER BY o.n"
    )
    comments = [
        f"Places the rows of {table} in {stages.n_clusters} clusters. Written by allsorts.",
        *(query.stand_ins or ["It works out the model's own formula."]),
        *_left_out(stages, is_measured=bool(query.stand_ins)),
        *dict.fromkeys(query.caveats),
        "A cell that is no number, date in digits or fitted level counts as a gap.",
    ]
    body = text if dialect in ENGINES else _translated(text, dialect)
    return "".join(f"-- {printable(comment)}\n" for comment in comments) + body


def _left_out(stages: Stages, is_measured: bool) -> Iterator[str]:
    """What it costs to place objects by a log's measures alone, without its mixes and notes."""
    if any(each.summary for each in stages.schema.inputs):
        yield "The table holds the measures of a log, as `allsorts inspect --write-table` gives."
    kept = stages.outlier_detector.references
    if names := [part.name for part in kept.parts[1:]]:
        yield f"SQL cannot compute {listed(names)}, so every row is placed without that."
    if names and not is_measured:
        absent = (replace(batch, present=np.zeros(len(kept), bool)) for batch in kept.batches[1:])
        bare = Space(kept.encoder, (kept.batches[0], *absent))
        full, own = (stages.memberships(space).argmax(axis=1) for space in (kept, bare))
        yield (
            f"It then agrees with the model on {least_percent(np.mean(full == own))} of the "
            f"{count_of(len(kept), 'object')} that the model keeps."
        )


def _translated(text: str, dialect: str) -> str:
    import sqlglot

    return sqlglot.transpile(text, read="postgres", write=dialect, pretty=True)[0]
