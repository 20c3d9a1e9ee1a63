from django.db import models

from audit.actors import ActorKind
from memories.models import Version
from memories.models.base import TenantModel, new_id


class Decision(TenantModel):
    """What a reviewer decided on a held version, and why."""

    id = models.UUIDField(primary_key=True, default=new_id)
    version = models.OneToOneField(Version, models.DO_NOTHING, related_name="decision")
    approved = models.BooleanField()
    note = models.TextField(default="")
    actor_kind = models.TextField(choices=ActorKind)
    actor_id = models.UUIDField(null=True)
    at = models.DateTimeField()
