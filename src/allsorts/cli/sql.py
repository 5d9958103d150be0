"""``allsorts sql``."""

from typing import Annotated

import typer

from allsorts.cli.options import ModelFile, option, pairs_in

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
    """Print one SELECT that places the rows of a database table."""
    from allsorts.fitted_model import Model

    columns = dict(pairs_in(column, "--column", "Age=age"))
    text = Model.load(model).sql(table, dialect=dialect, id=id, columns=columns, names=names)
    typer.echo(text.encode())  # as bytes, so that no console's encoding changes a level
