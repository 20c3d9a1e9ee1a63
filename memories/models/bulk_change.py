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
    """The progress of a bulk change, or of one of its items."""

    RUNNING = "running", _("Running")
    DONE = "done", _("Finished")
    UNDOING = "undoing", _("Undoing")
    UNDONE = "undone", _("Undone")
    #: The undo could not change memories in a read-only namespace. Another undo tries them again.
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
    # There is no constraint, because items are created before their shelves are locked, and an
    # erasure may remove the memory meanwhile.
    memory = models.ForeignKey(Memory, models.DO_NOTHING, related_name="+", db_constraint=False)
    stage = models.TextField(choices=Stage, default=Stage.RUNNING.value)
    #: Maps the id of each version to change to null or, once it is changed, to its earlier status.
    versions = models.JSONField()
    #: For a memory that the rolled-back key deleted, the version that was then its current one.
    deleted_version_id = models.UUIDField(null=True)
    #: Maps the id of each scheduled value that the rolled-back source called off to null or, once
    #: it is back, to the number of its new version.
    plans = models.JSONField(db_default={})
    #: The number of the version that replaced them, by which an undo notices later changes.
    replacement = models.IntegerField(null=True)

    class Meta:
        db_table = "memories_operationitem"
        indexes = [models.Index(fields=["operation", "stage", "id"], name="operation_work")]
