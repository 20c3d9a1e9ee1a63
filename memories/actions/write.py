"""Writing memories. A single write is a batch of one."""

from collections.abc import Sequence
from datetime import datetime

from django.utils import timezone

from audit import log
from audit.actors import Actor
from audit.events import Event
from memories import access
from memories.access import Permission
from memories.actions import proposals
from memories.actions.admit import accepted, admit
from memories.actions.changes import Changes
from memories.actions.namespaces import add_like_default
from memories.actions.proposals import Proposal, Result
from memories.actions.shelves import Place, ensure_owners, open_shelves
from memories.errors import Invalid, Refusal
from memories.inputs import Write
from memories.models import Namespace, Owner, Shelf
from memories.providers.embeddings import embed
from memories.tenancy import tenant


def write_memory(actor: Actor, write: Write) -> Result:
    return accepted(write_memories(actor, [write])[0])


def write_memories(actor: Actor, writes: Sequence[Write]) -> list[Result | Refusal]:
    """Writes in order, in one transaction. One refusal does not stop the rest."""
    access.require(actor, Permission.WRITE)
    vectors = embed(write.content for write in writes)
    results: dict[int, Result | Refusal] = {}
    with tenant(actor.organization_id, by_index=True):
        namespaces = _namespaces(actor, writes)
        places: dict[int, Place] = {}
        for n, write in enumerate(writes):
            try:
                places[n] = _place(actor, write, namespaces)
            except Refusal as refusal:
                results[n] = refusal

        # The gate will refuse a write to a read-only namespace, so it must not create an owner.
        writable = {n: place for n, place in places.items() if place[0].policy.mode != "read_only"}
        _name_owners(actor, [writes[n] for n in writable])
        shelves = open_shelves(actor.organization_id, set(writable.values()))
        changes = Changes(actor, shelves.values(), vectors)
        proposed = [
            _propose(actor, writes[n], shelves.get(place) or Shelf(namespace=place[0]), changes.now)
            for n, place in places.items()
        ]
        results.update(zip(places, admit(changes, proposed), strict=True))
        changes.save()
    return [results[n] for n in range(len(writes))]


def _namespaces(actor: Actor, writes: Sequence[Write]) -> dict[str, Namespace]:
    """Those the actor sees. One with access to all of them makes another by writing to it."""
    known = {namespace.name: namespace for namespace in access.namespaces(actor)}
    unknown = {w.namespace for w in writes if w.namespace not in known and _sound(w)}
    if unknown and actor.all_namespaces:
        add_like_default(actor, unknown)
        return {namespace.name: namespace for namespace in access.namespaces(actor)}
    return known


def _sound(write: Write) -> bool:
    try:
        proposals.check_times(write, write.memory_type, timezone.now())
    except Invalid:
        return False
    return write.owner_id is not None


def _place(actor: Actor, write: Write, namespaces: dict[str, Namespace]) -> Place:
    proposals.check_times(write, write.memory_type, timezone.now())
    if (namespace := namespaces.get(write.namespace)) is None:
        raise access.no_such_namespace()
    access.require_proposing(actor, namespace)
    if namespace.shared and write.owner_id:
        raise Invalid("must be absent: a shared namespace has no owners", field="owner_id")
    if not namespace.shared and not write.owner_id:
        raise Invalid("is required", field="owner_id")
    return namespace, write.owner_id


def _name_owners(actor: Actor, writes: Sequence[Write]) -> None:
    names = {w.owner_id: w.owner_name for w in writes if w.owner_id and w.owner_name}
    if not names:
        return
    owners = ensure_owners(actor.organization_id, {w.owner_id for w in writes if w.owner_id})
    for external_id, name in names.items():
        owner = Owner.objects.filter(id=owners[external_id])
        if owner.exclude(display_name=name).update(display_name=name):
            log.record(actor, Event.OWNER_NAMED, owner_ref=owners[external_id])


def _propose(actor: Actor, write: Write, shelf: Shelf, now: datetime) -> Proposal:
    draft = proposals.draft(
        actor,
        shelf,
        proposals.occurrence(write, write.memory_type, now),
        content=write.content,
        memory_type=write.memory_type,
        key=write.key or "",
        attributes=write.attributes,
        importance=write.importance,
        confidence=write.confidence,
        pinned=bool(write.pinned),
        expires_at=proposals.expiry(write, now, shelf.namespace.policy.ttls.get(write.memory_type)),
    )
    source = proposals.source(actor, write.source, draft, now)
    return Proposal(
        draft, [source], dated=write.occurred_at is not None, inherits_pin=write.pinned is None
    )
