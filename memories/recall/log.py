"""The recall log. Text is read by the same statement that records who received it."""

from datetime import datetime
from time import perf_counter
from typing import Any, NamedTuple
from uuid import UUID

import orjson
from django.db.models import QuerySet

from audit.actors import Actor
from memories import sql
from memories.inputs import Question
from memories.models import Delivery, Version
from memories.recall.reach import Reach

# In functions.sql.
_DELIVER = """
    SELECT memories_deliver(%s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s)::text
"""
_DAYS_USED = """
    SELECT count(*) FROM generate_series(0, %(window)s::int - 1) AS days(ago),
        LATERAL (SELECT date_trunc('day', now(), 'UTC') - ago * interval '24 hours') AS day(start)
    WHERE EXISTS (
        SELECT FROM memories_delivery
        WHERE memory_id = %(memory)s AND version = %(number)s AND answered
            AND at >= day.start AND at < day.start + interval '24 hours')
"""


class Request(NamedTuple):
    id: UUID
    actor: Actor
    question: Question
    reach: Reach
    at: datetime
    #: By `perf_counter`.
    started: float


def deliver(
    request: Request, versions: list[bytes], *, results: int, at_least: int
) -> list[Any] | None:
    """Reads and logs the versions that may still be recalled. None if the ranking is stale."""
    recall_id, actor, question, reach, at, started = request
    [(found,)] = sql.run(
        _DELIVER,
        (
            *(actor.organization_id, question.owners, reach.stamps),
            *("{" + ",".join([version.hex() for version in versions]) + "}", results, at_least),
            *(recall_id, at, actor.kind, actor.id, reach.owner_ref),
            *(question.as_of is not None, bool(question.query)),
            int(1e6 * (perf_counter() - started)),
        ),
    )
    return found and sorted(orjson.loads(found))


def days_used(version: Version, window: int) -> int:
    """On how many of the last days, today included, the version answered a query."""
    params = {"memory": version.memory_id, "number": version.number, "window": window}
    return sql.run(_DAYS_USED, params)[0][0]


def deliveries(memory_id: UUID) -> QuerySet[Delivery]:
    return (
        Delivery.objects.filter(memory_id=memory_id).select_related("recall").order_by("-recall_id")
    )
