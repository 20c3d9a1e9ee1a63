from django.db import models

from memories.models.base import TenantModel
from memories.models.shelf import Shelf


class Tombstone(TenantModel):
    """Keeps an old source from bringing back what was deleted. It holds keyed hashes alone."""

    shelf = models.ForeignKey(Shelf, models.DO_NOTHING, db_index=False)
    memory_id = models.UUIDField()
    number = models.IntegerField()
    fingerprint = models.TextField()
    key_digest = models.TextField(default="")
    attribute_digests = models.JSONField(default=list)
    deleted_at = models.DateTimeField()
    #: A rejection stands against newer sources too, or deleting it would overrule the reviewer.
    rejected = models.BooleanField(default=False)

    class Meta:
        indexes = [
            models.Index(fields=["shelf", "fingerprint"], name="tombstone_repeats"),
            models.Index(fields=["memory_id"], name="tombstone_by_memory"),
        ]
