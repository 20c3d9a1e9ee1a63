from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from audit.actors import ActorKind
from memories.models.base import TenantModel, new_id
from memories.models.memory import Memory


class BulkChangeKind(models.TextChoices):
    RETIRE = "retire", _("Retire")
    ROLL_BACK = "roll_back", _("Roll back")


class Stage(models.TextChoices):
    """Of a bulk change, and of each of its items."""

    RUNNING = "running", _("Running")
    DONE = "done", _("Finished")
    UNDOING = "undoing", _("Undoing")
    UNDONE = "undone", _("Undone")
    #: Only for an item: its memory had changed, or its namespace is read-only.
    SKIPPED = "skipped", _("Skipped")


class BulkChange(TenantModel):
    """A change to many memories."""

    id = models.UUIDField(primary_key=True, default=new_id)
    kind = models.TextField(choices=BulkChangeKind)
    stage = models.TextField(choices=Stage, default=Stage.RUNNING.value)
    #: The filters that chose the memories, without the values that could be about an owner.
    criteria = models.JSONField(default=dict)
    total = models.IntegerField(default=0)
    changed = models.IntegerField(default=0)
    undone = models.IntegerField(default=0)
    actor_kind = models.TextField(choices=ActorKind)
    actor_id = models.UUIDField(null=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        db_table = "memories_operation"


class BulkChangeItem(TenantModel):
    """One memory's part in a bulk change: work to do, and then how to undo it."""

    operation = models.ForeignKey(
        BulkChange, models.DO_NOTHING, related_name="items", db_index=False
    )
    # Items are listed before their shelves are locked, so an erasure may take a memory meanwhile.
    memory = models.ForeignKey(Memory, models.DO_NOTHING, related_name="+", db_constraint=False)
    stage = models.TextField(choices=Stage, default=Stage.RUNNING.value)
    #: The ids of the versions to change; once that is done, each with the status that it had.
    versions = models.JSONField()
    #: The number of the version that took their place.
    replacement = models.IntegerField(null=True)

    class Meta:
        db_table = "memories_operationitem"
        indexes = [models.Index(fields=["operation", "stage", "id"], name="operation_work")]
