"""Gaps integrated out in SQL, by Gaussian elimination on a small matrix for each row that has some.

A matrix is a table of cells ``(n, i, j, a)``. Its first indices, from 1, are the row's gaps. What
elimination leaves at the other indices is the Schur complement, which is all that is needed.
"""

from collections.abc import Sequence
from typing import NamedTuple

from allsorts.core.sql import case
from allsorts.model.sql.query import Query

MOST_GAPS = 48  # in a row; more are held at the mean. Each takes a step, and SQLite nests only 60
BORDER = 100  # the first index that is not a gap's


class Gaps(NamedTuple):
    """A table with a row for each gap: ``n``, its index ``i``, and its column's number ``k``."""

    name: str
    most: int  # in one row


def find_gaps(
    query: Query, rows: str, columns: Sequence[str], table: str, more: Sequence[str]
) -> Gaps:
    """The gaps in some columns of ``o``, beside ``c``, a table of constants with a row for each."""
    is_gap = f"{case(enumerate(f'o.{column}' for column in columns), of='c.k')} IS NULL"
    has_gaps = case([(f"o.{column} IS NULL", 1) for column in columns], otherwise=0)
    index = "ROW_NUMBER() OVER (PARTITION BY o.n ORDER BY c.k) AS i"
    source = f"{rows} AS o CROSS JOIN {table} AS c\n  WHERE {has_gaps} = 1 AND {is_gap}"
    found = query.select("gaps", ["o.n", index, "c.*", *more], source, once=True)
    if len(columns) <= MOST_GAPS:
        return Gaps(found, len(columns))
    query.caveats.append(f"A row with over {MOST_GAPS} gaps among its numbers is approximated.")
    return Gaps(query.select("gaps", ["*"], f"{found} WHERE i <= {MOST_GAPS}"), MOST_GAPS)


def eliminated(query: Query, gaps: Gaps, blocks: Sequence[str]) -> str:
    """The cells that are left of a matrix, which is given as a SELECT for each of its blocks."""
    union = "\n    UNION ALL ".join(blocks)
    cells = query.select("matrix", ["*"], f"(\n    {union}\n  ) AS cells")
    for step in range(1, gaps.most + 1):
        head = f"MAX(CASE j WHEN {step} THEN a END) OVER (PARTITION BY n, i) AS head"
        ratio = f"MAX(CASE i WHEN {step} THEN a / head END) OVER (PARTITION BY n, j)"
        reduced = f"n, i, j, a - COALESCE(head * {ratio}, 0) AS a"
        source = f"(SELECT n, i, j, a, {head} FROM {cells} WHERE i >= {step} AND j >= {step}) AS c"
        cells = query.select("step", [reduced], source, once=True)
    return query.select(
        "solved", ["*"], f"{cells} WHERE i >= {BORDER} AND j >= {BORDER}", once=True
    )
