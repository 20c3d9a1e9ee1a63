"""Use and feedback: what recall learns from its own log, to order equally relevant memories."""

import math

from django.db.models import Count, Q

from audit.actors import Actor
from memories import sql
from memories.actions.batches import BATCH, change_versions
from memories.actions.changes import Changes
from memories.models import Delivery, IndexEntry, Version
from memories.models.index_entry import REPORTED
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


def weigh_feedback(changes: Changes, version: Version) -> None:
    """Sets what feedback adds to a version's score. No vote counts while a report waits."""
    weight = REPORTED if version.flagged_at else _by_votes(version)
    IndexEntry.objects.filter(version_id=version.id).update(feedback=weight)
    changes.touch(version)


def _by_votes(version: Version) -> float:
    votes = Delivery.objects.filter(memory_id=version.memory_id, version=version.number).aggregate(
        up=Count("at", filter=Q(helpful=True)), down=Count("at", filter=Q(helpful=False))
    )
    return math.tanh((votes["up"] - votes["down"]) / 2)


def tally_use(actor: Actor) -> None:
    with tenant(actor.organization_id):
        use = dict(sql.run(_CHANGED_USE))

    def store(changes: Changes, versions: list[Version]) -> None:
        sql.save(sql.update([IndexEntry(version_id=v.id, use=use[v.id]) for v in versions], "use"))
        in_use = [version.id for version in versions if use[version.id]]
        IndexEntry.objects.filter(version_id__in=in_use).update(used_at=changes.now)
        for version in versions:
            changes.touch(version)

    ids = list(use)
    for start in range(0, len(ids), BATCH):
        with tenant(actor.organization_id):
            change_versions(actor, ids[start : start + BATCH], store)
