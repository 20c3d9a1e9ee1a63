"""Housekeeping by the clock. Each step works in small transactions and can safely run twice."""

from datetime import datetime, timedelta

from django.db.models import Max, QuerySet
from django.utils import timezone

from audit.actors import Actor
from audit.events import Event
from memories import access, personal_data
from memories.actions.batches import in_batches
from memories.actions.changes import Changes
from memories.actions.sessions import clear_expired_states
from memories.models import IdempotentRequest, Memory, Namespace, PanelLink, Shelf, Version
from memories.rules.vocabulary import LIVE, Status
from memories.tenancy import tenant

#: How long idempotency records and dead links are kept.
BOOKKEEPING = timedelta(days=1)


def sweep(actor: Actor) -> None:
    with tenant(actor.organization_id):
        namespaces = access.namespaces(actor)
        stale = timezone.now() - BOOKKEEPING
        IdempotentRequest.objects.filter(created_at__lt=stale).delete()
        PanelLink.objects.filter(organization=actor.organization_id, expires_at__lt=stale).delete()
    clear_expired_states(actor)
    now = timezone.now()
    # Loading a version that has run out is what marks it.
    in_batches(actor, Version.objects.filter(status__in=LIVE, expires_at__lte=now))
    for namespace in namespaces:
        in_batches(actor, _due_to_lapse(namespace, now), _lapse)
        in_batches(actor, _due_to_purge(namespace, now), _purge)


def _due_to_lapse(namespace: Namespace, now: datetime) -> QuerySet[Version]:
    holds = Version.objects.filter(shelf__namespace=namespace, status=Status.HELD)
    return holds.filter(changed_at__lte=now - timedelta(days=namespace.policy.hold_days))


def _lapse(changes: Changes, holds: list[Version]) -> None:
    for hold in holds:
        if hold.status == Status.HELD:
            changes.set_status(hold, Status.LAPSED)
            changes.log(Event.REVIEW_LAPSED, hold)


def _due_to_purge(namespace: Namespace, now: datetime) -> QuerySet[Version]:
    cutoff = now - timedelta(days=namespace.policy.grace_days)
    removed = Memory.objects.filter(shelf__namespace=namespace, removed_at__lte=cutoff)
    # One whose return awaits a reviewer is spared until that is decided or has lapsed.
    return Version.objects.filter(id__in=removed.values("current_id")).exclude(status=Status.HELD)


def _purge(changes: Changes, currents: list[Version]) -> None:
    for current in currents:
        changes.log(Event.MEMORY_PURGED, current, reason=current.status)
    memory_ids = [current.memory_id for current in currents]
    # An index that has seen a memory's last change has dropped it, and need not start afresh.
    rows = Version.objects.filter(memory_id__in=memory_ids).values_list("shelf_id")
    for shelf_id, last_change in rows.annotate(Max("revision")):
        behind = Shelf.objects.filter(id=shelf_id, erased_at_revision__lt=last_change)
        behind.update(erased_at_revision=last_change)
    personal_data.erase_memories(memory_ids)
