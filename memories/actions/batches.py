"""Long jobs as many short transactions: writers never wait long, and a crash loses little."""

from collections.abc import Callable, Collection
from uuid import UUID

from django.db.models import QuerySet

from audit.actors import Actor
from memories.actions import shelves
from memories.actions.changes import Changes
from memories.models import Shelf, Version
from memories.tenancy import tenant

BATCH = 500

Step = Callable[[Changes, list[Version]], None]


def in_batches(actor: Actor, due: QuerySet[Version], step: Step | None = None) -> None:
    """Applies `step` to versions that are due until none is left."""
    while True:
        with tenant(actor.organization_id):
            if not (found := list(due.values_list("id", flat=True)[:BATCH])):
                return
            change_versions(actor, found, step, among=due)


def change_versions(
    actor: Actor, ids: Collection[UUID], step: Step | None, among: QuerySet[Version] | None = None
) -> None:
    """Locks the versions' shelves, then applies `step` to those that are still there."""
    versions = (Version.objects.all() if among is None else among).filter(id__in=ids)
    locked = list(Shelf.objects.filter(id__in=versions.values("shelf_id")))
    shelves.lock(locked)
    remaining = dict(versions.filter(shelf__in=locked).values_list("id", "memory_id"))
    changes = Changes(actor, locked)
    changes.load(set(remaining.values()), also=remaining)
    if step:
        step(changes, [changes.versions[version_id] for version_id in remaining])
    changes.save()
