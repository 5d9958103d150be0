"""``allsorts sql``."""

from typing import Annotated

import typer

from allsorts.cli.options import ModelFile, option
from allsorts.core.errors import InputError

_DIALECTS = "sqlite (default), duckdb, postgres, bigquery, snowflake, databricks and others."


def sql(
    model: ModelFile,
    table: Annotated[str, option("--table", "NAME", "The table or view whose rows to place.")],
    dialect: Annotated[str, option("--dialect", "NAME", _DIALECTS)] = "sqlite",
    id: Annotated[str | None, option("--id", "COL", "The id column. Default: the fit's.")] = None,
    column: Annotated[
        list[str] | None, option("--column", "FITTED=NAME", "The table's name for a column.")
    ] = None,
    names: Annotated[bool, typer.Option("--names", help="Give the clusters' names too.")] = False,
) -> None:
    """Print one SELECT that places the rows of a table in a database."""
    from allsorts.fitted_model import Model

    pairs = [entry.rpartition("=") for entry in column or ()]
    for fitted, sign, name in pairs:
        if not (fitted and name):
            raise InputError(
                f"--column cannot be {fitted + sign + name!r}. Write it as in Age=age."
            )
    columns = {fitted: name for fitted, _, name in pairs}
    text = Model.load(model).sql(table, dialect=dialect, id=id, columns=columns, names=names)
    typer.echo(text.encode())  # as bytes, so that no console's encoding changes a level
