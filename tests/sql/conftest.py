import os
import sqlite3
from contextlib import closing

import duckdb
import numpy as np
import polars as pl
import pytest

TYPES = {pl.Int64: "BIGINT", pl.Float64: "DOUBLE PRECISION", pl.Boolean: "BOOLEAN", pl.Date: "DATE"}


def connect(dialect):
    if dialect == "sqlite":
        return sqlite3.connect(":memory:")
    if dialect == "duckdb":
        return duckdb.connect(config={"threads": 1})
    if not os.environ.get("ALLSORTS_POSTGRES"):
        pytest.skip("set ALLSORTS_POSTGRES to the connection string of a PostgreSQL server")
    import psycopg

    return psycopg.connect(os.environ["ALLSORTS_POSTGRES"], options="-c jit=off")


def constant(value):
    if value is None or isinstance(value, int | float):
        return "NULL" if value is None else repr(value)
    return "'" + str(value).replace("'", "''") + "'"


class Database:
    """A real database, given a frame as its table."""

    def __init__(self, dialect):
        self.dialect = dialect

    def rows(self, model, frame, table="t", **options):
        name, *headers = ('"' + each.replace('"', '""') + '"' for each in (table, *frame.columns))
        types = (TYPES.get(dtype, "TEXT") for dtype in frame.dtypes)
        columns = ", ".join(map(" ".join, zip(headers, types, strict=True)))
        values = ", ".join(f"({', '.join(map(constant, row))})" for row in frame.rows())
        with closing(connect(self.dialect)) as connection:
            connection.execute(f"CREATE TEMP TABLE {name} ({columns})")
            connection.execute(f"INSERT INTO {name} VALUES {values}")
            return connection.execute(model.sql(table, dialect=self.dialect, **options)).fetchall()

    def agreement(self, model, frame):
        found = [cluster for _, cluster in self.rows(model, frame)]
        assert len(set(found)) > 1
        return np.mean(found == model.assign(frame).labels)


@pytest.fixture(params=["sqlite", "duckdb", "postgres"])
def database(request):
    return Database(request.param)


@pytest.fixture
def sqlite():
    return Database("sqlite")
