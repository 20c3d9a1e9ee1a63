"""A rewrite keeps a deleted row for as long as any transaction might still see it."""

from memories.models.scrub import ScrubError
from memoryhub.scrub import admin

# A plain vacuum holds nothing back. This query's own snapshot is among those that it finds, and
# stands for the writers in other databases and for prepared transactions.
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
    # A transaction that is under way can take later ids, for its savepoints.
    outwait_transactions()
    return outwait_transactions()


def outwait_transactions() -> str:
    """Returns once all that are open have ended, with a transaction id later than theirs."""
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
