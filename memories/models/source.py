from django.db import models

from audit.actors import ActorKind
from memories.models.base import TenantModel, choices, new_id
from memories.models.memory import Version
from memories.rules.vocabulary import Origin


class Source(TenantModel):
    """One occasion on which a version was stated."""

    id = models.UUIDField(primary_key=True, default=new_id)
    version = models.ForeignKey(Version, models.DO_NOTHING, related_name="sources", db_index=False)
    origin = models.TextField(choices=choices(Origin))
    session_id = models.TextField(default="")
    message_id = models.TextField(default="")
    import_id = models.TextField(default="")
    #: Only a label: a person's name or, for a business event, its system's.
    speaker = models.TextField(default="")
    #: The caller's id for the owner who spoke, where that is not the memory's own.
    speaker_owner_id = models.TextField(default="", db_default="")
    text = models.TextField(default="")
    #: What made a memory of the words: `local`, a language model's name, or nothing.
    extractor = models.TextField(default="")
    actor_kind = models.TextField(choices=ActorKind)
    actor_id = models.UUIDField(null=True)
    occurred_at = models.DateTimeField()
    recorded_at = models.DateTimeField()

    class Meta:
        ordering = ["id"]
        indexes = [
            models.Index(fields=["version", "id"], name="source_by_version"),
            models.Index(
                fields=["organization_id", "speaker"],
                name="source_by_speaker",
                condition=~models.Q(speaker=""),
            ),
            models.Index(
                fields=["organization_id", "speaker_owner_id"],
                name="source_by_speaker_owner",
                condition=~models.Q(speaker_owner_id=""),
            ),
        ]
