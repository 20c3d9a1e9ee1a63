"""Plain SQL on Django's connection, for paths where building a query costs more than running it.

Rows are written as one array per column: COPY is not allowed under row-level security, and the
statement's text then depends on the table alone, so it can be prepared.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from functools import cache
from itertools import islice
from typing import Any

import psycopg
from django.db import connection, models
from pgvector.psycopg import register_vector
from psycopg.types.json import Jsonb


def run(query: str, params: Sequence[Any] | Mapping[str, Any] = ()) -> list[Any]:
    """Binds on the server and reads in binary, which Django's own cursors do not."""
    connection.ensure_connection()
    with connection.wrap_database_errors:
        cursor = psycopg.Cursor(connection.connection).execute(query, params, binary=True)
        return cursor.fetchall() if cursor.rownumber is not None else []


def stream(query: str, params: Mapping[str, Any], size: int) -> Iterator[list[Any]]:
    """Rows in chunks, for results too large to hold twice."""
    with connection.wrap_database_errors:
        cursor = psycopg.Cursor(connection.connection)
        rows: Any = cursor.stream(query, params, binary=True, size=size)
        with closing(rows):
            while chunk := list(islice(rows, size)):
                yield chunk


def insert(rows: Sequence[models.Model]) -> None:
    """Saves new rows of one model. Ids that the database assigns are not read back."""
    if rows:
        meta = rows[0]._meta
        names = tuple(f.attname for f in meta.concrete_fields if f is not meta.auto_field)
        table, arrays = _as_table(rows, names)
        run(f"INSERT INTO {meta.db_table} ({_listed(names)}) SELECT * FROM {table}", arrays)


def update(rows: Sequence[models.Model], *changed: str) -> None:
    """Saves the named columns of existing rows of one model."""
    if rows:
        meta = rows[0]._meta
        key = meta.pk.attname
        table, arrays = _as_table(rows, (key, *changed))
        settings = ", ".join(f'"{name}" = given."{name}"' for name in changed)
        match = f"stored.{key} = given.{key}"
        run(f"UPDATE {meta.db_table} AS stored SET {settings} FROM {table} WHERE {match}", arrays)


def _as_table(rows: Sequence[models.Model], names: tuple[str, ...]) -> tuple[str, list[Any]]:
    types = _column_types(type(rows[0]))
    arrays = [[getattr(row, name) for row in rows] for name in names]
    for place, name in enumerate(names):
        if types[name] == "jsonb":
            arrays[place] = [Jsonb(document) for document in arrays[place]]
        elif types[name] == "vector" and not connection.connection.adapters.types.get("vector"):
            register_vector(connection.connection)
    columns = ", ".join(f"%b::{types[name]}[]" for name in names)
    return f"unnest({columns}) AS given({_listed(names)})", arrays


@cache
def _column_types(model: type[models.Model]) -> dict[str, str | None]:
    return {field.attname: field.db_type(connection) for field in model._meta.concrete_fields}


@cache
def _listed(names: tuple[str, ...]) -> str:
    return ", ".join(f'"{name}"' for name in names)
