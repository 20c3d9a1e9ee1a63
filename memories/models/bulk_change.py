from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from memories.models.base import TenantModel, new_id
from memories.models.memory import Memory
from memories.models.undoable import Undoable


class BulkChangeKind(models.TextChoices):
    RETIRE = "retire", _("Retire")
    ROLL_BACK = "roll_back", _("Roll back")


class Stage(models.TextChoices):
    """Of a bulk change, and of each of its items."""

    RUNNING = "running", _("Running")
    DONE = "done", _("Finished")
    UNDOING = "undoing", _("Undoing")
    UNDONE = "undone", _("Undone")
    #: Some memories lie in a read-only namespace. Undoing it again tries those once more.
    BLOCKED = "blocked", _("Partly undone")
    #: Only for an item: its memory had changed, or could not be rolled back where it is.
    SKIPPED = "skipped", _("Skipped")


class BulkChange(Undoable):
    """A change to many memories."""

    id = models.UUIDField(primary_key=True, default=new_id)
    kind = models.TextField(choices=BulkChangeKind)
    stage = models.TextField(choices=Stage, default=Stage.RUNNING.value)
    #: The filters that chose the memories, without the values that could be about an owner.
    criteria = models.JSONField(default=dict)
    total = models.IntegerField(default=0)
    changed = models.IntegerField(default=0)
    undone = models.IntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        db_table = "memories_operation"

    @property
    def can_be_undone(self) -> bool:
        return self.stage in (Stage.RUNNING, Stage.DONE, Stage.BLOCKED)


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
    #: For a memory that the rolled-back key deleted, the version that was then its current one.
    deleted_version_id = models.UUIDField(null=True)
    #: The number of the version that took their place.
    replacement = models.IntegerField(null=True)

    class Meta:
        db_table = "memories_operationitem"
        indexes = [models.Index(fields=["operation", "stage", "id"], name="operation_work")]
