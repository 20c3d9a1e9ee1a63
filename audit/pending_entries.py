"""How far the log is final. Ids are drawn in order, but commit out of order or never."""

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
    """An id up to which no entry can still appear, or 0 if a writer outlasts our patience.

    It only watches: no writer waits for it, and it does not wait for those who start later.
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
