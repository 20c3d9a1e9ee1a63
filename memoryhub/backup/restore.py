"""Restoring a backup. Whatever can be refused is refused before anything is changed."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from django.core.files.storage import Storage
from django.db import connections, transaction

from audit import log
from audit.actors import Actor
from audit.events import Event
from memories.actions.compliance.reapply_ledger import reapply_ledger
from memories.actions.compliance.seals import log_of
from memories.db.tenancy import tenant
from memories.errors import SetupError
from memories.models import Organization
from memoryhub.backup import archive, checkpoints, erasures, tables, unfinished, uploads
from memoryhub.runtime import database, pooling
from memoryhub.runtime.server import sole_server
from memoryhub.storage.probe import check_storage

_OTHERS = """
    SELECT count(*) FROM pg_stat_activity
    WHERE datname = current_database() AND usename = %s AND pid <> %s
"""


@dataclass(frozen=True)
class Restored:
    taken_at: datetime
    erased_again: int


def restore(
    path: Path,
    *,
    other_ledger: Storage | None,
    without_ledger: bool,
    confirm: Callable[[int], None],
) -> Restored:
    """`confirm` is told how many organizations would be replaced, and raises to keep them."""
    tables.require_admin_role()
    with archive.reading(path) as backup, sole_server():
        tables.check_schema(backup)
        check_storage()
        lines = erasures.to_adopt(backup, other_ledger, do_without=without_ledger)
        with database.ready(to_be_replaced=True):
            if present := Organization.objects.count():
                confirm(present)
            _refuse_if_in_use()
            notes = checkpoints.survey(backup)
            # Until this commits the old data is there. From then on nothing starts until the
            # mark is cleared, and running the restore again picks up the pieces.
            with transaction.atomic(using="admin"):
                tables.replace(backup)
                unfinished.mark(notes)
            connections.close_all()  # their prepared statements are for tables that have gone

            checkpoints.replace(backup)
            erasures.adopt(lines)
            erased_again = reapply_ledger()
            uploads.replace(backup)
            _tell_the_audit_logs(notes, backup=backup.manifest["id"], ledger=not without_ledger)
            unfinished.clear()
            database.prepare()
            tables.analyze()
        return Restored(datetime.fromisoformat(backup.manifest["taken_at"]), erased_again)


def _refuse_if_in_use() -> None:
    """The lock on the data folder does not stop a server on another host."""
    pooling.require_own_session("default", "a restore")
    with connections["default"].cursor() as cursor:
        cursor.execute("SELECT current_user, pg_backend_pid()")
        cursor.execute(_OTHERS, cursor.fetchone())
        if cursor.fetchone()[0]:
            raise SetupError(
                "Something else is connected to the database as memoryhub: "
                "stop every server, worker and connection pooler first."
            )


def _tell_the_audit_logs(notes: unfinished.Notes, **details: object) -> None:
    for organization, restores in notes.items():
        with tenant(organization):
            log.record(Actor.operator(organization), Event.BACKUP_RESTORED, **details)
        log_of(organization).note_restores(restores)
        log_of(organization).seal()
