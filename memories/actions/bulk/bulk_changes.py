"""Starts, continues and undoes bulk changes.

Each memory to change is a `BulkChangeItem` row. Any free worker takes the next batch of rows in a
short transaction.
"""

from collections import defaultdict
from collections.abc import Callable
from itertools import islice
from time import monotonic
from typing import Any
from uuid import UUID

from django.db.models import BooleanField, ExpressionWrapper, QuerySet
from django.utils.translation import gettext as _
from django_q.tasks import async_task

from audit import log
from audit.actors import Actor
from audit.events import Event
from memories import access
from memories.access import Permission
from memories.actions.bulk import steps
from memories.actions.bulk.selection import (
    Confirmed,
    called_off_by_source,
    chosen,
    written_by_source,
)
from memories.db import sql
from memories.db.tenancy import tenant
from memories.errors import Conflict, NotFound
from memories.models import BulkChange, BulkChangeItem, Version
from memories.models.bulk_change import BulkChangeKind, Stage
from memories.rules.vocabulary import Status
from memories.writing.batches import change_versions
from memories.writing.changes import Changes

#: Memories per transaction. The first batch is done before the response, and workers do the rest.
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
        items = _work_for(actor, selection)
        operation = BulkChange.objects.create(
            organization_id=actor.organization_id,
            kind=selection.kind,
            criteria=selection.criteria,
            total=len(items),
            actor_kind=actor.kind,
            actor_id=actor.id,
        )
        _add_items(operation, items)
        _set_going(actor, operation, Event.BULK_STARTED)
    return operation


def undo(actor: Actor, operation_id: UUID) -> BulkChange:
    """Undoes a bulk change, and stops it if it is still running.

    A memory that has changed since is left alone. One in a read-only namespace is marked as
    blocked, and a later undo tries it again.
    """
    with tenant(actor.organization_id):
        operation = find_bulk_change(actor, operation_id, locked=True)
        if not operation.can_be_undone:
            raise Conflict(_("This has been undone already."), code="already_undone")
        if operation.stage != Stage.RUNNING:
            _refuse_if_all_read_only(actor, operation)
        operation.items.filter(stage=Stage.BLOCKED).update(stage=Stage.DONE)
        operation.stage = Stage.UNDOING
        operation.undone_by_kind, operation.undone_by_id = actor.kind, actor.id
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


def read_only_refusal() -> Conflict:
    detail = _("Nothing can return to a read-only namespace. Allow writes there, then undo this.")
    return Conflict(detail, code="read_only")


def _refuse_if_all_read_only(actor: Actor, operation: BulkChange) -> None:
    changed = operation.items.filter(stage__in=[Stage.DONE, Stage.BLOCKED])
    touched = set(changed.values_list("memory__shelf__namespace_id", flat=True).distinct())
    modes = {each.policy.mode for each in access.namespaces(actor) if each.id in touched}
    if modes == {"read_only"}:
        raise read_only_refusal()


def _work_for(actor: Actor, selection: Confirmed) -> list[dict[str, Any]]:
    """Returns the column values of a `BulkChangeItem` for each selected memory.

    Deleted memories come last, because one can be restored only after the value that was written in
    its place has been withdrawn.
    """
    versions: dict[UUID, dict[str, None]] = defaultdict(dict)
    plans: dict[UUID, dict[str, None]] = defaultdict(dict)
    deleted: dict[UUID, UUID] = {}
    found = chosen(actor, selection, selection.previewed_at).order_by("shelf_id")
    called_off = called_off_by_source(selection, selection.previewed_at)
    rows = found.values_list(
        "memory_id", "id", "status", ExpressionWrapper(called_off, BooleanField())
    )
    for memory_id, version_id, status, is_called_off in rows:
        if status == Status.DELETED:
            deleted[memory_id] = version_id
        else:
            (plans if is_called_off else versions)[memory_id][str(version_id)] = None
    order = [*(id for id in versions | plans if id not in deleted), *deleted]
    # When a memory is restored, the versions that the rolled-back API key wrote must stay out.
    own = Version.objects.filter(written_by_source(selection), memory__in=deleted)
    for memory_id, version_id in own.values_list("memory_id", "id"):
        versions[memory_id][str(version_id)] = None
    return [
        {
            "memory_id": id,
            "versions": versions[id],
            "plans": plans[id],
            "deleted_version_id": deleted.get(id),
        }
        for id in order
    ]


def _add_items(operation: BulkChange, items: list[dict[str, Any]]) -> None:
    common = {"organization_id": operation.organization_id, "operation_id": operation.id}
    rows = (common | item | {"stage": Stage.RUNNING} for item in items)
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
    items = list(due.order_by("id" if forwards else "-id")[:BATCH])
    for item in items:
        # The step changes this for each item that it acts on.
        item.stage = Stage.SKIPPED

    def step(changes: Changes, versions: list[Version]) -> None:
        present = {version.memory_id: version.memory for version in versions}
        workable = []
        for item in (item for item in items if item.memory_id in present):
            if not forwards and steps.is_read_only(present[item.memory_id]):
                item.stage = Stage.BLOCKED
            else:
                workable.append(item)
        _STEPS[operation.kind, operation.stage](changes, workable)

    ids = [UUID(each) for item in items for each in item.versions | item.plans]
    ids += [item.deleted_version_id for item in items if item.deleted_version_id]
    change_versions(operation.actor, ids, step, Version.objects.filter(shelf__withheld=False))
    sql.save(sql.update(items, "stage", "versions", "plans", "replacement"))
    operation.changed += sum(item.stage == Stage.DONE for item in items)
    operation.undone += sum(item.stage == Stage.UNDONE for item in items)
    if not due.exists():
        blocked = operation.items.filter(stage=Stage.BLOCKED).exists()
        operation.stage = Stage.DONE if forwards else Stage.BLOCKED if blocked else Stage.UNDONE
    operation.save()
