"""Changing many memories. The work is rows, done in short transactions by whoever is free."""

from collections import defaultdict
from collections.abc import Callable
from itertools import islice
from time import monotonic
from uuid import UUID

from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django_q.tasks import async_task

from audit import log
from audit.actors import Actor, Role
from audit.events import Event
from memories import access
from memories.access import Permission
from memories.actions.bulk import steps
from memories.actions.bulk.selection import Confirmed, chosen
from memories.db import sql
from memories.db.tenancy import tenant
from memories.errors import Conflict, NotFound
from memories.models import BulkChange, BulkChangeItem, Version
from memories.models.bulk_change import BulkChangeKind, Stage
from memories.writing.batches import change_versions
from memories.writing.changes import Changes

#: So many are done before the caller is answered. Workers do the rest.
BATCH = 100

_STEPS: dict[tuple[str, str], Callable[[Changes, list[BulkChangeItem]], None]] = {
    (BulkChangeKind.RETIRE, Stage.RUNNING): steps.retire_all,
    (BulkChangeKind.RETIRE, Stage.UNDOING): steps.restore_all,
    (BulkChangeKind.ROLL_BACK, Stage.RUNNING): steps.roll_back,
    (BulkChangeKind.ROLL_BACK, Stage.UNDOING): steps.roll_forward,
}


def operations(actor: Actor) -> QuerySet[BulkChange]:
    access.require(actor, Permission.CHANGE_IN_BULK)
    return BulkChange.objects.order_by("-id")


def find_bulk_change(actor: Actor, operation_id: UUID, *, locked: bool = False) -> BulkChange:
    found = operations(actor).select_for_update(no_key=True) if locked else operations(actor)
    if (operation := found.filter(id=operation_id).first()) is None:
        raise NotFound(_("There is no such bulk change."))
    return operation


def start(actor: Actor, selection: Confirmed) -> BulkChange:
    with tenant(actor.organization_id):
        versions: dict[UUID, dict[str, None]] = defaultdict(dict)
        found = chosen(actor, selection, selection.previewed_at).order_by("shelf_id")
        for memory_id, version_id in found.values_list("memory_id", "id"):
            versions[memory_id][str(version_id)] = None
        operation = BulkChange.objects.create(
            organization_id=actor.organization_id,
            kind=selection.kind,
            criteria=selection.criteria,
            total=len(versions),
            actor_kind=actor.kind,
            actor_id=actor.id,
        )
        _add_items(operation, versions)
        _set_going(actor, operation, Event.BULK_STARTED)
    return operation


def undo(actor: Actor, operation_id: UUID) -> BulkChange:
    """Also stops one that is still running. A memory that has changed since is left alone."""
    with tenant(actor.organization_id):
        operation = find_bulk_change(actor, operation_id, locked=True)
        if operation.stage in (Stage.UNDOING, Stage.UNDONE):
            raise Conflict(_("This has been undone already."), code="already_undone")
        operation.stage = Stage.UNDOING
        operation.actor_kind, operation.actor_id = actor.kind, actor.id
        operation.save()
        _set_going(actor, operation, Event.BULK_UNDONE)
    return operation


def resume(system: Actor, seconds: float) -> None:
    deadline = monotonic() + seconds
    unfinished = BulkChange.objects.filter(stage__in=[Stage.RUNNING, Stage.UNDOING])
    while monotonic() < deadline:
        with tenant(system.organization_id):
            free = unfinished.select_for_update(no_key=True, skip_locked=True).order_by("id")
            if (operation := free.first()) is None:
                return
            _advance(operation)


def _add_items(operation: BulkChange, versions: dict[UUID, dict[str, None]]) -> None:
    common = {"organization_id": operation.organization_id, "operation_id": operation.id}
    rows = (
        common | {"memory_id": memory_id, "stage": Stage.RUNNING, "versions": ids}
        for memory_id, ids in versions.items()
    )
    while some := list(islice(rows, 5_000)):
        sql.save(sql.insert_values(BulkChangeItem, some))


def _set_going(actor: Actor, operation: BulkChange, event: Event) -> None:
    details = {"operation": str(operation.id), "kind": operation.kind, "count": operation.total}
    log.record(actor, event, **details)
    _advance(operation)
    if operation.stage in (Stage.RUNNING, Stage.UNDOING):
        async_task("memories.tasks.resume_bulk_changes")


def _advance(operation: BulkChange) -> None:
    """Does one batch. The caller has the operation's row locked."""
    forwards = operation.stage == Stage.RUNNING
    due = operation.items.filter(stage=Stage.RUNNING if forwards else Stage.DONE)
    items = list(due.order_by("id")[:BATCH])
    for item in items:
        item.stage = Stage.SKIPPED  # unless the step says otherwise

    def step(changes: Changes, versions: list[Version]) -> None:
        present = {version.memory_id for version in versions}
        _STEPS[operation.kind, operation.stage](
            changes, [i for i in items if i.memory_id in present]
        )

    actor = Actor(operation.organization_id, operation.actor_kind, Role.ADMIN, operation.actor_id)
    ids = [UUID(each) for item in items for each in item.versions]
    change_versions(actor, ids, step, among=Version.objects.filter(shelf__withheld=False))
    sql.save(sql.update(items, "stage", "versions", "replacement"))
    operation.changed += sum(item.stage == Stage.DONE for item in items)
    operation.undone += sum(item.stage == Stage.UNDONE for item in items)
    if not due.exists():
        operation.stage = Stage.DONE if forwards else Stage.UNDONE
    operation.save()
