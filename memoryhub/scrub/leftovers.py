"""Files of the embedded database that belong to no table.

A crash during a rewrite leaves its half-made copy behind, and PostgreSQL never removes it.
"""

import re
from contextlib import suppress
from pathlib import Path

from memoryhub.runtime.cluster import Cluster
from memoryhub.scrub import admin, open_transactions

_RELATION_FILE = re.compile(r"(\d+)(_fsm|_vm|_init)?(\.\d+)?")
#: Lower numbers are the catalog's, as initdb made it.
_FIRST_OWN_FILE = 16_384


def remove() -> None:
    database = admin.value("SELECT oid FROM pg_database WHERE datname = current_database()")
    files = list((Cluster().folder / "base" / str(database)).iterdir())
    # A file whose transaction is still open is not yet in the catalog.
    open_transactions.outwait_deleted_rows()
    in_use = {number for (number,) in admin.run("SELECT pg_relation_filenode(oid) FROM pg_class")}
    for file in files:
        if (number := _number(file)) >= _FIRST_OWN_FILE and number not in in_use:
            _remove_unless_empty(file)


def _number(file: Path) -> int:
    match = _RELATION_FILE.fullmatch(file.name)
    return int(match[1]) if match else 0


def _remove_unless_empty(file: Path) -> None:
    """Skips an empty file: it is a dropped table's, and PostgreSQL removes it at a checkpoint."""
    with suppress(FileNotFoundError):
        if file.stat().st_size:
            file.unlink()
