from django.db import models
from pgvector.django import VectorField

from memories.models.base import TenantModel
from memories.models.memory import Version

#: Votes stay within 1 of 0, and only order equals. This puts a memory behind lesser matches too.
REPORTED = -12.0


class IndexEntry(TenantModel):
    """What recall ranks a version by."""

    version = models.OneToOneField(
        Version, models.DO_NOTHING, primary_key=True, related_name="index_entry"
    )
    #: Hashed terms and traits of the text.
    analysis = models.BinaryField()
    vector = VectorField(null=True)
    #: The model that made the vector; empty until one has.
    model = models.TextField(default="")
    #: A keyed hash of the session it was first said in, or 0.
    session = models.BigIntegerField(default=0)
    use = models.FloatField(default=0)
    #: About when it last answered a query, which outlasts the recall log.
    used_at = models.DateTimeField(null=True)
    feedback = models.FloatField(default=0)

    class Meta:
        indexes = [models.Index(fields=["organization_id", "model"], name="index_entry_by_model")]
