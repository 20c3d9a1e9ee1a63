"""The recall log. Text is read by the same statement that records who received it."""

from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import QuerySet

from audit.actors import Actor
from memories import sql
from memories.models import Delivery, Version

_DELIVER = """
    WITH found AS (
        SELECT wanted.place, version.*
        FROM unnest(%(versions)s::uuid[]) WITH ORDINALITY AS wanted(id, place)
        JOIN memories_version version USING (id)
        WHERE coalesce(version.expires_at > %(at)s, true) AND (
            version.status = 'active'
            OR %(past)s AND version.status IN ('superseded', 'historical') AND EXISTS (
                SELECT FROM memories_version WHERE memory_id = version.memory_id
                    AND status = 'active'))
    ), recall AS (
        INSERT INTO memories_recall (id, organization_id, at, actor_kind, actor_id, owner_ref)
        SELECT %(id)s, %(organization)s, %(at)s, %(actor_kind)s, %(actor_id)s::uuid, %(owner)s::uuid
        WHERE (SELECT count(*) FROM found) >= %(least)s
        RETURNING id
    ), deliveries AS (
        INSERT INTO memories_delivery (organization_id, memory_id, recall_id, version, at, answered)
        SELECT %(organization)s, memory_id, recall.id, number, %(at)s, place <= %(answers)s
        FROM found, recall
    )
    SELECT found.place - 1, found.memory_id, found.number, found.content, found.memory_type,
        found.key, found.attributes, found.occurred_at, found.utc_offset, found.pinned,
        EXISTS (
            SELECT FROM memories_version hold
            WHERE hold.memory_id = found.memory_id AND hold.number > found.number
                AND hold.challenges = found.number AND hold.status IN ('held', 'lapsed')
                AND coalesce(hold.expires_at > %(at)s, true)),
        source.*
    FROM found, LATERAL (
        SELECT origin, session_id, message_id, speaker, text FROM memories_source
        WHERE version_id = found.id ORDER BY id LIMIT 1) source
    ORDER BY found.place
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
    at: datetime
    owner_ref: UUID | None
    #: Whether it asks about the past, so that replaced versions may be delivered.
    past: bool


def deliver(request: Request, versions: list[UUID], *, answers: int, least: int) -> list[Any]:
    """Reads those versions that may still be recalled, and logs them if there are `least`.

    The first `answers` of them answered a query.
    """
    return sql.run(
        _DELIVER,
        {
            "id": request.id,
            "organization": request.actor.organization_id,
            "actor_kind": request.actor.kind,
            "actor_id": request.actor.id,
            "at": request.at,
            "owner": request.owner_ref,
            "past": request.past,
            "versions": versions,
            "answers": answers,
            "least": least,
        },
    )


def days_used(version: Version, window: int) -> int:
    """On how many of the last days, today included, the version answered a query."""
    params = {"memory": version.memory_id, "number": version.number, "window": window}
    return sql.run(_DAYS_USED, params)[0][0]


def deliveries(memory_id: UUID) -> QuerySet[Delivery]:
    return (
        Delivery.objects.filter(memory_id=memory_id).select_related("recall").order_by("-recall_id")
    )
