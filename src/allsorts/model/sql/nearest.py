"""Scores in SQL by nearness: to centres, or to reference objects by the table's own distance."""

from collections.abc import Sequence

import numpy as np

from allsorts.core.arrays import Floats, Ints
from allsorts.core.sql import case, number, total
from allsorts.model.sql.query import Query, named
from allsorts.space import Space
from allsorts.space.table import Table

TIE_BREAK = 1e-3  # of a vote, so that of two clusters with as many the nearer wins
_SAME = 1e-6  # a distance that is only rounding


def centre_scores(query: Query, centres: Floats, rows: str, columns: Sequence[str]) -> str:
    """Minus the squared distance to each centre, over the columns that an object has."""
    table = query.constants("centres", named("m", centres[:, : len(columns)]))
    squares = (
        f"COALESCE((o.{x} - c.m{at}) * (o.{x} - c.m{at}), 0)" for at, x in enumerate(columns)
    )
    score = f"-({total(squares)}) AS score"
    return query.select("scores", ["o.n", "c.k", score], f"{rows} AS o CROSS JOIN {table} AS c")


def vote_scores(
    query: Query, references: Space, labels: Ints, width: int, rows: str, columns: Sequence[str]
) -> str:
    """The votes of the ``width`` nearest references. One that equals the object decides alone."""
    table, batch = references.parts[0].kind, references.batches[0]
    assert isinstance(table, Table)
    scores = np.where(table.is_linear, table.clip.apply(batch.values), batch.values)
    listed = query.constants("references", {"label": labels.astype(float), **named("s", scores)})
    weights, sums, shared = list(map(number, table.weights)), [], []
    for at, (x, kind) in enumerate(zip(columns, table.fields.values(), strict=True)):
        apart = f"ABS(o.{x} - c.s{at})"
        if table.is_circular[at]:
            half = number(kind.circumference / 2)
            apart = f"ABS({half} - ABS({apart} - {half}))"
        if table.is_categorical[at]:
            apart = case([(f"{apart} > 0", 1)], otherwise=0)
        else:
            apart = f"{number(table.score_to_distance)} * COALESCE({apart}, 0)"
        sums.append(f"{weights[at]} * {apart}")
        shared.append(case([(f"o.{x} + c.s{at} IS NULL", 0)], otherwise=weights[at]))
    distance = f"({total(sums)}) / NULLIF({total(shared)}, 0) AS distance"
    source = f"{rows} AS o CROSS JOIN {listed} AS c"
    pairs = query.select("distances", ["o.n", "c.k", "c.label", distance], source)
    place = "ROW_NUMBER() OVER (PARTITION BY n ORDER BY COALESCE(distance, 1e30), k) AS place"
    ranked = query.select("neighbours", ["n", "label", "distance", place], pairs)
    vote = case([(f"distance < {_SAME}", width)], otherwise=1)
    votes = ["n", "label AS k", f"SUM({vote}) - {TIE_BREAK} * MIN(place) AS score"]
    return query.select("scores", votes, f"{ranked} WHERE place <= {width} GROUP BY n, label")
