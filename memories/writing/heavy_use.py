"""How much agents rely on a value, which makes the gate slower to replace it."""

from memories.db import sql
from memories.models import Version

_DAYS_USED = """
    SELECT count(*) FROM generate_series(0, %(window)s::int - 1) AS days(ago),
        LATERAL (SELECT date_trunc('day', now(), 'UTC') - ago * interval '24 hours') AS day(start)
    WHERE EXISTS (
        SELECT FROM memories_delivery
        WHERE memory_id = %(memory)s AND version = %(number)s AND answered
            AND at >= day.start AND at < day.start + interval '24 hours')
"""


def days_used(version: Version, window: int) -> int:
    """On how many of the last days, today included, the version answered a query."""
    params = {"memory": version.memory_id, "number": version.number, "window": window}
    return sql.run(_DAYS_USED, params)[0][0]
