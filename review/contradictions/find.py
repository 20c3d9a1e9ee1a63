"""Compares what has changed on each shelf with all of its owner's memories."""

from collections.abc import Iterator
from itertools import islice, product
from time import monotonic
from uuid import UUID

import numpy as np
from django.db.models import F, QuerySet

from audit.actors import Actor
from audit.events import Event
from memories.db.tenancy import tenant
from memories.index.conflict_candidates import ConflictCandidate, Wanted, conflict_candidates
from memories.models import IndexEntry, Shelf, Version
from memories.models.memory import has_status
from memories.providers.embeddings import model_name
from memories.rules import claims
from memories.rules.matches import OPPOSED, match
from memories.rules.vocabulary import MemoryType, Status
from memories.writing.batches import change_versions
from memories.writing.changes import Changes
from review.models import Contradiction

BATCH = 200

Pair = tuple[UUID, UUID]


def find_contradictions(actor: Actor, seconds: float) -> None:
    """Works until every shelf is checked or the time is up. The next run goes on."""
    deadline = monotonic() + seconds
    with tenant(actor.organization_id):
        changed = Shelf.objects.filter(
            revision__gt=F("checked_revision"), owner__isnull=False, withheld=False
        )
        due = list(changed.order_by("id"))
    for shelf in due:
        _check(actor, shelf)
        if monotonic() > deadline:
            return


def _check(actor: Actor, shelf: Shelf) -> None:
    with tenant(actor.organization_id):
        changed = _in_use().filter(shelf=shelf, revision__gt=shelf.checked_revision)
        waiting = iter(list(changed.values_list("id", flat=True)))
    while ids := list(islice(waiting, BATCH)):
        with tenant(actor.organization_id, by_index=True):
            pairs = set(_pairs(shelf, ids))
        if pairs:
            _queue(actor, pairs)
    with tenant(actor.organization_id):
        Shelf.objects.filter(id=shelf.id).update(checked_revision=shelf.revision)


def _in_use() -> QuerySet[Version]:
    return Version.objects.filter(has_status(Status.ACTIVE)).exclude(memory_type=MemoryType.EVENT)


def _pairs(shelf: Shelf, ids: list[UUID]) -> Iterator[Pair]:
    versions = list(_in_use().filter(id__in=ids).select_related("shelf"))
    shelves = list(Shelf.objects.filter(owner__shelf=shelf))
    asked = list(product(versions, shelves))
    wanted = [Wanted(where, version.topics, _vector(version)) for version, where in asked]
    for (version, _where), nominees in zip(asked, conflict_candidates(wanted), strict=True):
        for other in nominees:
            if (
                other.status == Status.ACTIVE
                and other.id != version.id
                and _opposed(version, other)
            ):
                yield _in_order(version.id, other.id)

    by_key = {version.key: version for version in versions if version.key}
    elsewhere = _in_use().filter(shelf__in=shelves, key__in=by_key).exclude(shelf=shelf)
    for rival in elsewhere.exclude(key=""):
        if _differ(version := by_key[rival.key], rival):
            yield _in_order(version.id, rival.id)


def _vector(version: Version) -> np.ndarray | None:
    if not version.reading.retracts:
        return None
    entry = IndexEntry.objects.get(version=version)
    return np.array(entry.vector, np.float32) if entry.model == model_name() else None


def _opposed(one: Version, other: ConflictCandidate) -> bool:
    return (match(one, other) if one.id > other.id else match(other, one)) in OPPOSED


def _differ(one: Version, other: Version) -> bool:
    relations = (
        claims.relate(one.reading, other.reading),
        claims.relate(other.reading, one.reading),
    )
    return one.content != other.content and claims.Relation.REPEAT not in relations


def _in_order(one: UUID, other: UUID) -> Pair:
    return min(one, other), max(one, other)


def _queue(actor: Actor, pairs: set[Pair]) -> None:
    def record(changes: Changes, versions: list[Version]) -> None:
        present = {version.id: version for version in versions}
        known = Contradiction.objects.filter(newer__in=present).values_list("older", "newer")
        for older, newer in sorted(pairs - set(known)):
            if older in present and newer in present:
                found = Contradiction.objects.create(
                    organization_id=actor.organization_id,
                    older_id=older,
                    newer_id=newer,
                    found_at=changes.now,
                )
                changes.log(Event.CONTRADICTION_FOUND, present[newer], pair=str(found.id))

    with tenant(actor.organization_id):
        change_versions(actor, {id for pair in pairs for id in pair}, record, among=_in_use())
