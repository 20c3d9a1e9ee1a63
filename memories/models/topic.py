from django.db import models

from memories.models.base import TenantModel
from memories.models.memory import Version


class Topic(TenantModel):
    """A keyed hash of a subject and attribute that a version speaks of, to find its rivals by."""

    pk = models.CompositePrimaryKey("digest", "version_id")
    digest = models.BigIntegerField()
    version = models.ForeignKey(Version, models.DO_NOTHING, related_name="+")
