"""Deleting for good: the rows go, and only audit entries and keyed hashes stay."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from audit import log
from audit.actors import Actor, Role
from audit.events import Event
from memories import access, ledger, personal_data
from memories.access import Permission
from memories.actions import shelves, tombstones
from memories.actions.changes import changing
from memories.actions.delete import check_deletable
from memories.models import Shelf
from memories.tenancy import tenant


@dataclass(frozen=True)
class Erasure:
    #: The number of its entry in the audit log.
    number: int
    owner_ref: UUID
    erased_at: datetime
    counts: dict[str, int]


def erase_memory(actor: Actor, memory_id: UUID) -> None:
    access.require(actor, Permission.DELETE)
    with tenant(actor.organization_id):
        with changing(actor, memory_id) as (changes, current):
            check_deletable(actor, current)
            changes.log(Event.MEMORY_ERASED, current)
        tombstones.leave(current.memory, changes.now)
        personal_data.erase_memories([memory_id])
        shelf = current.shelf
        shelf.revision = shelf.erased_at_revision = shelf.revision + 1
        shelf.save(update_fields=["revision", "erased_at_revision"])


def erase_owner(actor: Actor, external_id: str) -> Erasure:
    """An owner may erase themselves, as far as their panel link reaches."""
    is_owner = actor.role == Role.OWNER
    access.require(actor, Permission.DELETE if is_owner else Permission.ANSWER_OWNERS)
    with tenant(actor.organization_id):
        if (owner := shelves.find_owner(actor.organization_id, external_id, locked=True)) is None:
            raise access.no_such_owner()
        access.require_own(actor, owner.id)
        theirs = list(Shelf.objects.filter(owner=owner))
        shelves.lock(theirs)
        if actor.all_namespaces:
            ledger.append(
                {"kind": "owner", "organization": actor.organization_id, "owner": owner.id}
            )
            counts = personal_data.erase_owner(owner.id)
        else:
            reached = [shelf.id for shelf in theirs if shelf.namespace_id in actor.namespace_ids]
            counts = personal_data.erase_shelves(reached)
        entry = log.record(actor, Event.OWNER_ERASED, owner_ref=owner.id, counts=counts)
    return Erasure(entry.id, owner.id, entry.at, counts)
