"""Finds the id up to which the audit log can gain no more entries.

Ids are assigned in order, but their transactions may commit out of order or roll back.
"""

import time

from django.db import connection

#: How long to wait for the transactions that are writing entries.
PATIENCE_SECONDS = 2.0

# An INSERT takes this lock before it draws an id, and keeps it until its transaction has ended.
_WRITERS = """
    SELECT virtualtransaction FROM pg_locks
    WHERE relation = 'audit_entry'::regclass AND mode = 'RowExclusiveLock' AND granted
        AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
"""


def last_drawn() -> int:
    with connection.cursor() as cursor:
        cursor.execute("SELECT last_value FROM audit_entry_id_seq")
        return cursor.fetchone()[0]


def settled() -> int:
    """An id up to which no new entry can appear, or 0 if a writer is still open at the timeout.

    It takes no locks, so writers never wait for it. It ignores writers that start after the call.
    """
    drawn, deadline = last_drawn(), time.monotonic() + PATIENCE_SECONDS
    waiting_for = _writers()
    while waiting_for:
        if time.monotonic() > deadline:
            return 0
        time.sleep(0.02)
        waiting_for &= _writers()
    return drawn


def _writers() -> set[str]:
    with connection.cursor() as cursor:
        cursor.execute(_WRITERS)
        return {writer for (writer,) in cursor.fetchall()}
