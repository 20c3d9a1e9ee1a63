"""Use and feedback: what recall learns from its own log, to order equally relevant memories."""

import math
from uuid import UUID

from django.db.models import Count, Q

from audit.actors import Actor
from audit.events import Event
from memories import access, sql
from memories.access import Permission
from memories.actions.batches import BATCH, change_versions
from memories.actions.changes import Changes, changing
from memories.errors import NotFound
from memories.inputs import Feedback
from memories.models import Delivery, IndexEntry, Version
from memories.tenancy import tenant

USE_WINDOW_DAYS = 30

# Use is the share of recent days on which a version answered, so a burst of retries counts once.
_CHANGED_USE = f"""
    WITH used AS (
        SELECT memory_id, version AS number,
            count(DISTINCT at::date)::float8 / {USE_WINDOW_DAYS} AS use
        FROM memories_delivery WHERE answered AND at > current_date - {USE_WINDOW_DAYS - 1}
        GROUP BY memory_id, version)
    SELECT version.id, coalesce(used.use, 0)
    FROM memories_version version
    JOIN memories_indexentry entry ON entry.version_id = version.id
    LEFT JOIN used USING (memory_id, number)
    WHERE version.status = 'active' AND entry.use <> coalesce(used.use, 0)
    ORDER BY version.shelf_id
"""


def give_feedback(actor: Actor, recall_id: UUID, feedback: Feedback) -> None:
    """Says whether a delivered memory helped. A second word on one delivery replaces the first."""
    access.require(actor, Permission.RECALL)
    with changing(actor, feedback.memory_id) as (changes, _current):
        deliveries = Delivery.objects.filter(memory_id=feedback.memory_id)
        delivery = deliveries.filter(recall_id=recall_id, recall__actor_id=actor.id).first()
        if delivery is None:
            raise NotFound("was not delivered to you by this recall", field="memory_id")
        delivery.helpful = feedback.helpful
        delivery.save(update_fields=["helpful"])
        votes = deliveries.filter(version=delivery.version).aggregate(
            up=Count("at", filter=Q(helpful=True)), down=Count("at", filter=Q(helpful=False))
        )
        judged = Version.objects.get(memory_id=feedback.memory_id, number=delivery.version).id
        IndexEntry.objects.filter(version_id=judged).update(
            feedback=math.tanh((votes["up"] - votes["down"]) / 2)
        )
        changes.load([], also=[judged])
        changes.touch(changes.versions[judged])
        changes.log(Event.MEMORY_RATED, changes.versions[judged], helpful=feedback.helpful)


def tally_use(actor: Actor) -> None:
    with tenant(actor.organization_id):
        use = dict(sql.run(_CHANGED_USE))

    def store(changes: Changes, versions: list[Version]) -> None:
        sql.save(sql.update([IndexEntry(version_id=v.id, use=use[v.id]) for v in versions], "use"))
        for version in versions:
            changes.touch(version)

    ids = list(use)
    for start in range(0, len(ids), BATCH):
        with tenant(actor.organization_id):
            change_versions(actor, ids[start : start + BATCH], store)
