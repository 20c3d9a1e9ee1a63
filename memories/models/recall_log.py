"""Who received which version. Ids alone, never the query, so the log can outlive an erasure."""

from django.db import models

from audit.actors import ActorKind
from memories.models.base import TenantModel


class Recall(TenantModel):
    id = models.UUIDField(primary_key=True)
    at = models.DateTimeField()
    actor_kind = models.TextField(choices=ActorKind)
    actor_id = models.UUIDField(null=True)
    owner_ref = models.UUIDField(null=True)


class Delivery(TenantModel):
    pk = models.CompositePrimaryKey("memory_id", "at", "recall_id")
    memory_id = models.UUIDField()
    recall = models.ForeignKey(
        Recall, models.DO_NOTHING, related_name="deliveries", db_constraint=False, db_index=False
    )
    version = models.IntegerField()
    at = models.DateTimeField()
    #: False when it came as a pinned rule, in a profile or from the past: that is not use.
    answered = models.BooleanField()
    helpful = models.BooleanField(null=True)
