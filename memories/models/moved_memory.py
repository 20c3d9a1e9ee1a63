from django.db import models

from memories.models.base import TenantModel
from memories.models.memory import Memory


class MovedMemory(TenantModel):
    """The id that a write was answered with, before a worker found which memory it belongs to."""

    id = models.UUIDField(primary_key=True)
    into = models.ForeignKey(Memory, models.DO_NOTHING, related_name="+")
