"""One SELECT, built as a chain of common table expressions."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from allsorts.core.arrays import Floats
from allsorts.core.errors import InputError
from allsorts.core.sql import DOUBLE, Steps, steps_in

ENGINES = "sqlite", "duckdb", "postgres"  # which take the text as it is written here
_MOST_COLUMNS = 1600  # in one SELECT of PostgreSQL's


@dataclass
class Query:
    """The tables so far. In each that is about objects, the column ``n`` numbers them."""

    dialect: str
    tables: list[str] = field(default_factory=list)
    stand_ins: list[str] = field(default_factory=list)  # what takes the model's place, and how well
    caveats: list[str] = field(default_factory=list)  # rows whose answer may not be the model's

    def select(
        self, purpose: str, columns: Sequence[str], source: str, *, once: bool = False
    ) -> str:
        """Add a table, and give its name. ``once`` keeps a planner from copying it to each use."""
        _check_width(len(columns))
        listed = ",\n    ".join(columns) if max(map(len, columns)) > 40 else ", ".join(columns)
        keyword = "MATERIALIZED " if once and self.dialect in ENGINES else ""
        return self._add(purpose, f" AS {keyword}(\n  SELECT {listed}\n  FROM {source}\n)")

    def constants(self, purpose: str, columns: Mapping[str, Floats]) -> str:
        """Add a table of numbers, whose column ``k`` counts its rows from 0."""
        _check_width(len(columns))
        rows = [
            [str(x + 0.0) if x == x else "NULL" for x in row]
            for row in zip(*columns.values(), strict=True)
        ]
        rows[0] = [f"CAST({cell} AS {DOUBLE})" for cell in rows[0]]  # which types its column
        values = ",\n".join(f"    ({k}, {', '.join(row)})" for k, row in enumerate(rows))
        names = ", ".join(["k", *columns])
        if self.dialect in ENGINES:
            return self._add(purpose, f" ({names}) AS (\n  VALUES\n{values}\n)")
        return self._add(purpose, f" AS (SELECT * FROM (VALUES {values}) AS listed ({names}))")

    def worked_out(
        self, steps: Steps, source: str, kept: Mapping[str, str], wanted: Mapping[str, str]
    ) -> str:
        """Add a table for each depth of some steps, and a last with the wanted expressions."""
        layers, needed = [], set().union(*map(steps_in, wanted.values()))
        for depth in range(max(steps.depths.values()), 0, -1):
            made = {name for name in needed if steps.depths[name] == depth}
            layers.append(
                [
                    f"{e} AS {n}" if n in made else n
                    for n, e in steps.expressions.items()
                    if n in needed
                ]
            )
            needed = (needed - made).union(*(steps_in(steps.expressions[name]) for name in made))
        carried = [f"{expression} AS {name}" for name, expression in kept.items()]
        for layer in reversed(layers):
            source, carried = self.select("values", [*carried, *layer], source, once=True), [*kept]
        columns = [f"{expression} AS {name}" for name, expression in wanted.items()]
        return self.select("objects", [*carried, *columns], source, once=True)

    def text(self, last: str) -> str:
        """The statement that ends with this SELECT."""
        return "WITH " + ",\n".join(self.tables) + f"\n{last}"

    def _add(self, purpose: str, definition: str) -> str:
        name = f"allsorts_{len(self.tables) + 1}_{purpose}"  # so it hides no table of the user's
        self.tables.append(name + definition)
        return name


def named(prefix: str, matrix: Floats) -> dict[str, Floats]:
    """The columns of a matrix, as those of a table of constants."""
    return {f"{prefix}{at}": column for at, column in enumerate(matrix.T)}


def products(columns: Iterable[str], prefix: str) -> list[str]:
    """The terms of the dot product of an object and a row of constants. A gap is zero."""
    return [f"COALESCE(o.{x}, 0) * c.{prefix}{at}" for at, x in enumerate(columns)]


def _check_width(count: int) -> None:
    if count > _MOST_COLUMNS:
        raise InputError(
            f"This model would need {count:,} columns in one SELECT, and a database allows about "
            f"{_MOST_COLUMNS:,}. Cluster on fewer fields, or use `assign`."
        )
