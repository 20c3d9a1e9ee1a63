"""Waits for old transactions, since a rewrite keeps deleted rows that any of them can still see."""

from memories.models.scrub import ScrubError
from memoryhub.scrub import admin

# Lists what may still see rows from before a given transaction id. A plain VACUUM never does. The
# last branch checks this query's own snapshot, which covers writers in other databases and prepared
# transactions.
_HOLDING_BACK = """
    SELECT 'process ' || pid FROM pg_stat_activity
    WHERE (datname = current_database() OR datname IS NULL)
        AND greatest(age(backend_xmin), age(backend_xid)) > age(%s::xid)
        AND pid NOT IN (SELECT pid FROM pg_stat_progress_vacuum UNION SELECT pg_backend_pid())
    UNION ALL
    SELECT 'replication slot ' || slot_name FROM pg_replication_slots
    WHERE age(xmin) > age(%s::xid)
    UNION ALL
    SELECT 'transaction ' || oldest FROM pg_snapshot_xmin(pg_current_snapshot()) oldest
    WHERE age(oldest::xid) > age(%s::xid)
"""


def outwait_deleted_rows() -> str:
    """Returns once nobody can see a row that was deleted, or was being deleted, at the call."""
    # Wait twice: an open transaction's savepoints can take ids later than the first wait's mark.
    outwait_transactions()
    return outwait_transactions()


def outwait_transactions() -> str:
    """Waits for all open transactions to end. Returns a transaction id later than theirs."""
    mark: str = admin.value("SELECT pg_current_xact_id()::xid::text")
    holders: list[str] = []

    def is_clear() -> bool:
        holders[:] = [name for (name,) in admin.run(_HOLDING_BACK, [mark] * 3)]
        return not holders

    if not admin.eventually(is_clear, every=0.02):
        raise admin.Incomplete(
            ScrubError.OPEN_TRANSACTION,
            f"an open transaction keeps deleted rows alive ({holders[0]})",
        )
    return mark
