"""Purging what has been kept for long enough. A legal hold stops all of it for its owner."""

from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from audit import log
from audit.actors import Actor
from audit.events import Event
from memories import access, personal_data
from memories.actions.compliance import ledger
from memories.actions.compliance.erasure import remove
from memories.actions.compliance.erasure.legal_hold_owners import spoken_under_legal_hold
from memories.actions.compliance.erasure.plan import Plan
from memories.actions.imports import uploads
from memories.db import sql
from memories.db.tenancy import tenant
from memories.models import Import, Job, Message, Namespace, Session, Shelf, Source, Version
from memories.models.base import new_id
from memories.models.compliance import ErasureKind
from memories.models.imports import ImportStage
from memories.models.job import JobStatus
from memories.rules.vocabulary import LIVE, Status
from memories.writing import shelves, tombstones
from memories.writing.batches import in_batches
from memories.writing.changes import Changes

COMPARISON_DAYS = 7
ROWS_AT_ONCE = 5_000

_CLOSED = (Status.REJECTED, Status.OUTDATED, Status.AMENDED)
# Purge nothing while an export is being copied in. It may hold memories that are already due, and
# purging them would delete the very file that is being imported.
_COPYING = Exists(Import.objects.filter(restores=True, stage=ImportStage.RUNNING))
_NOT_HELD = (Q(shelf__owner=None) | Q(shelf__owner__on_hold=False)) & ~_COPYING
# Forces a rebuild of only those cached indexes that are older than the purged memories' last
# change. A newer index has dropped those memories already.
_OUTDATE_INDEXES_BEHIND = """
    UPDATE memories_shelf shelf SET erased_at_revision = last_change FROM (
        SELECT shelf_id, max(revision) AS last_change FROM memories_version
        WHERE memory_id = ANY(%s::uuid[]) GROUP BY shelf_id) purged
    WHERE shelf.id = shelf_id AND erased_at_revision < last_change
"""
# Delete deliveries before recalls, because a delivery's owner is found through its recall.
_OLD_DELIVERIES = f"""
    DELETE FROM memories_delivery WHERE ctid = ANY(ARRAY(
        SELECT delivery.ctid FROM memories_delivery delivery
        WHERE at < %s AND NOT EXISTS (
            SELECT FROM memories_recall recall JOIN memories_owner owner ON owner.id = owner_ref
            WHERE recall.id = delivery.recall_id AND owner.on_hold)
        LIMIT {ROWS_AT_ONCE})) RETURNING 1
"""
_OLD_RECALLS = f"""
    DELETE FROM memories_recall WHERE id = ANY(ARRAY(
        SELECT id FROM memories_recall recall
        WHERE at < %s AND NOT EXISTS (
            SELECT FROM memories_owner WHERE id = recall.owner_ref AND on_hold)
        LIMIT {ROWS_AT_ONCE})) RETURNING 1
"""


def purge_removed(actor: Actor, namespace: Namespace, now: datetime) -> None:
    """Removes deleted and expired memories for good, once their grace period is over."""
    cutoff = now - timedelta(namespace.policy.grace_days)
    removed = Version.objects.filter(memory__removed_at__lte=cutoff, memory__current=F("id"))
    # Look up each memory's own shelf. In a join, PostgreSQL takes a namespace that is newer than
    # its statistics for empty, and reads all of its shelves for every memory.
    free = Shelf.objects.filter(Q(owner=None) | Q(owner__on_hold=False), id=OuterRef("shelf"))
    due = removed.alias(free_in=Subquery(free.values("namespace")))
    # Keep a memory whose restore is waiting for review, until that is decided or lapses.
    due = due.filter(~_COPYING, free_in=namespace.id).exclude(status=Status.HELD)
    due = due.exclude(memory__in=_held_quotes().values("version__memory"))
    in_batches(actor, due, _purge_memories)


def purge_old_records(actor: Actor) -> None:
    with tenant(actor.organization_id):
        namespaces = access.namespaces(actor)
    now = timezone.now()
    for namespace in namespaces:
        in_batches(actor, _old_versions(namespace, now), _purge_versions)
        while _purge_messages(actor, namespace, now - timedelta(namespace.policy.transcript_days)):
            pass
    with tenant(actor.organization_id):
        # Only comparison jobs are deleted here. An extraction job is deleted with its session.
        old = now - timedelta(COMPARISON_DAYS)
        Job.objects.filter(session=None, status=JobStatus.DONE, created_at__lte=old).delete()
    for statement in (_OLD_DELIVERIES, _OLD_RECALLS):
        while _delete_some(actor, statement, now - timedelta(settings.RECALL_LOG_DAYS)):
            pass


def _purge_memories(changes: Changes, currents: list[Version]) -> None:
    for current in currents:
        changes.log(Event.MEMORY_PURGED, current, reason=current.status)
    plan = Plan(memories=[current.memory_id for current in currents]).add_quotes()
    # Keep turns and quotes whose speaker is under a legal hold, even if they repeat purged words.
    held_turns = Message.objects.filter(spoken_under_legal_hold(), id__in=plan.messages)
    held_quotes = _held_quotes().filter(id__in=plan.quotes)
    plan.messages = list({*plan.messages} - {*held_turns.values_list("id", flat=True)})
    plan.quotes = list({*plan.quotes} - {*held_quotes.values_list("id", flat=True)})
    sql.run(_OUTDATE_INDEXES_BEHIND, [plan.memories])
    uploads.purge_versions(changes.actor, plan.versions_erased())
    # Only deleted memories need a ledger line. A restored backup would put them back in use,
    # whereas an expired memory would simply expire again.
    deleted = [current.memory_id for current in currents if current.status != Status.EXPIRED]
    noted = Plan(memories=deleted, messages=plan.messages, quotes=plan.quotes).for_ledger()
    remove.blank(plan.messages)
    remove.blank_quotes(plan.quotes)
    personal_data.erase_memories(plan.memories)
    if deleted:
        ledger.note(changes.actor.organization_id, new_id(), ErasureKind.MEMORY, noted)


def _old_versions(namespace: Namespace, now: datetime) -> QuerySet[Version]:
    """Closed proposals, and past versions whose own time to live ran out."""
    policy = namespace.policy
    closed = Q(
        status__in=_CLOSED, activated_at=None, changed_at__lte=now - timedelta(policy.rejected_days)
    )
    ran_out = Q(expires_at__lte=now - timedelta(policy.grace_days)) & ~Q(status__in=LIVE)
    found = Version.objects.filter(_NOT_HELD, closed | ran_out, shelf__namespace=namespace)
    return found.filter(memory__removed_at=None).exclude(id__in=_held_quotes().values("version"))


def _held_quotes() -> QuerySet[Source]:
    return Source.objects.filter(spoken_under_legal_hold())


def _purge_versions(changes: Changes, versions: list[Version]) -> None:
    for version in versions:
        changes.log(Event.REVIEW_PURGED, version, reason=version.status)
    ids = [version.id for version in versions]
    tombstones.leave(Version.objects.filter(id__in=ids, status=Status.REJECTED), changes.now)
    uploads.purge_versions(changes.actor, Version.objects.filter(id__in=ids))
    remove.remove_versions(ids)
    remove.outdate_indexes([v.shelf for v in versions if v.activated_at])


def _purge_messages(actor: Actor, namespace: Namespace, cutoff: datetime) -> bool:
    """Purges one batch of old messages, and sessions left empty.

    Returns False if there were none.
    """
    theirs = Session.objects.filter(_NOT_HELD, shelf__namespace=namespace)
    old = Message.objects.filter(session__in=theirs, stored_at__lte=cutoff)
    old = old.exclude(spoken_under_legal_hold())
    left = Message.objects.filter(session=OuterRef("id"))
    empty = theirs.filter(~Exists(left), created_at__lte=cutoff, state_expires_at=None)
    with tenant(actor.organization_id):
        messages = dict(old.values_list("id", "session_id")[:ROWS_AT_ONCE])
        sessions = {*messages.values(), *empty.values_list("id", flat=True)[:ROWS_AT_ONCE]}
        if not sessions:
            return False
        shelves.lock(Shelf.objects.filter(session__in=sessions).distinct())
        uploads.purge_transcripts(actor, sessions)
        count, _ = old.filter(id__in=messages).delete()
        emptied = list(empty.filter(id__in=sessions).values_list("id", flat=True))
        remove.remove_sessions(emptied)
        purged = {"messages": count, "sessions": len(emptied)}
        log.record(actor, Event.SESSION_PURGED, namespace_id=namespace.id, counts=purged)
    return True


def _delete_some(actor: Actor, statement: str, cutoff: datetime) -> bool:
    with tenant(actor.organization_id):
        return len(sql.run(statement, [cutoff])) == ROWS_AT_ONCE
