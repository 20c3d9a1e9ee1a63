"""Marks a restore that has loaded its rows but may not have replayed the erasures yet.

The mark is a table, so that it commits with the rows and every host sees it.
"""

import orjson
from django.db import connections

from audit.findings import Restore
from memories.db import sql
from memories.errors import SetupError

TABLE = "memoryhub_unfinished_restore"

#: What each organization's audit log must be told when the restore finishes.
Notes = dict[int, list[Restore]]


def refuse() -> None:
    if _is_marked():
        raise SetupError(
            "A restore did not finish, so the database may hold data that was erased: "
            "run `memoryhub restore` again."
        )


def mark(notes: Notes) -> None:
    with connections["admin"].cursor() as cursor:
        cursor.execute(f"DROP TABLE IF EXISTS {TABLE}; CREATE TABLE {TABLE} (notes text)")
        cursor.execute(f"INSERT INTO {TABLE} VALUES (%s)", [sql.as_json(list(notes.items()))])


def notes() -> Notes:
    """The notes saved by an interrupted restore. They cannot be worked out again, because the audit
    logs that they describe have already been replaced."""
    if not _is_marked():
        return {}
    with connections["admin"].cursor() as cursor:
        cursor.execute(f"SELECT notes FROM {TABLE}")
        saved = orjson.loads(cursor.fetchone()[0])
    return {organization: [*map(Restore.read, restores)] for organization, restores in saved}


def clear() -> None:
    with connections["admin"].cursor() as cursor:
        cursor.execute(f"DROP TABLE {TABLE}")


def _is_marked() -> bool:
    return sql.run("SELECT to_regclass(%s) IS NOT NULL", [TABLE])[0][0]
