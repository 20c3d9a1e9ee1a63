from enum import StrEnum

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.utils import timezone

from audit.actors import ActorKind
from memories.models.base import TenantModel, choices, new_id
from memories.models.session import Session
from memories.models.shelf import Shelf


class JobStatus(StrEnum):
    #: Not started, so it takes in further messages.
    WAITING = "waiting"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    #: The namespace's daily cap is spent, or it is read-only.
    DELAYED = "delayed"


class Trigger(StrEnum):
    """What makes a job due."""

    IDLE = "idle"
    SIGNAL = "signal"
    LENGTH = "length"
    END = "end"
    WAIT = "wait"
    #: Memories were written that are still to be compared with the owner's others.
    WRITE = "write"


class Job(TenantModel):
    """Reading that is done in the background.

    With a session, it extracts memories from a run of messages. With none, it compares some new
    versions with the rest of their shelf.
    """

    id = models.UUIDField(primary_key=True, default=new_id)
    shelf = models.ForeignKey(Shelf, models.DO_NOTHING, related_name="+", db_constraint=False)
    session = models.ForeignKey(
        Session, models.DO_NOTHING, related_name="jobs", db_index=False, null=True
    )
    version_ids = ArrayField(models.UUIDField(), default=list)
    #: The numbers of the last message that needs no more work, and of its last message.
    #: For a comparison: how many of `version_ids` are done, and how many there are.
    done_through = models.IntegerField()
    last = models.IntegerField()
    #: Who sent the messages or the writes, and so proposes the memories.
    actor_kind = models.TextField(choices=ActorKind)
    actor_id = models.UUIDField(null=True)
    #: Until it is done: the `attributes` and `expires_at` that each of its memories is to have.
    stamp = models.JSONField(default=dict)
    #: The import that brought the messages, and whether they came without their times.
    import_id = models.UUIDField(null=True)
    undated = models.BooleanField(default=False)

    status = models.TextField(choices=choices(JobStatus), default=JobStatus.WAITING.value)
    trigger = models.TextField(choices=choices(Trigger), default=Trigger.IDLE.value)
    #: When a worker may take it; for a running job, from a worker that has died.
    run_at = models.DateTimeField(null=True)
    #: Counts claims. A worker whose claim is not the last may change nothing.
    attempts = models.IntegerField(default=0)
    failures = models.IntegerField(default=0)
    #: In our words, never the model's.
    error = models.TextField(default="")
    #: What the gate decided, in ids and codes.
    results = models.JSONField(default=list)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [
            models.Index(fields=["session", "last"], name="job_by_session"),
            models.Index(fields=["organization_id", "status", "id"], name="job_by_status"),
            models.Index(
                fields=["import_id", "status"],
                name="job_by_import",
                condition=Q(import_id__isnull=False),
            ),
            models.Index(
                fields=["organization_id", "run_at"],
                name="job_due",
                condition=Q(run_at__isnull=False),
            ),
        ]
