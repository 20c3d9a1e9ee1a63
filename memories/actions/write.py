"""Writing memories. A single write is a batch of one."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from django.utils import timezone
from pydantic import InstanceOf

from audit import log
from audit.actors import PROGRAMS, Actor
from audit.events import Event
from memories import access
from memories.access import Permission
from memories.actions.pause import is_paused
from memories.actions.places import find_place, namespaces_for
from memories.db.tenancy import tenant
from memories.errors import Invalid, Refusal
from memories.inputs import BusinessEvent, Write
from memories.models import Namespace, Owner, Shelf
from memories.models.owner import kept_id
from memories.providers.embeddings import Vectors, embed
from memories.rules import repeats
from memories.rules.screen import Screen
from memories.rules.screening import Kind, find
from memories.rules.vocabulary import MemoryType, Origin
from memories.writing import proposals
from memories.writing.admit import accepted, admit
from memories.writing.changes import Changes
from memories.writing.proposals import Heard, Proposal, Result
from memories.writing.shelves import Place, ensure_owners, open_shelves


class DerivedWrite(Write):
    """A write that memoryhub derived from a message or an event. No caller can set its fields."""

    origin: Origin
    said_at: datetime | None = None
    extractor: str = ""
    heard: InstanceOf[Heard] | None = None
    #: The key that a language model suggests.
    guessed_key: str = ""
    #: Identifies repeats in place of the text. For a business event, it is the system and the id.
    identity: str = ""


class _Checked(NamedTuple):
    write: Write
    place: Place
    masked: tuple[Kind, ...]


def write_memory(actor: Actor, write: Write) -> Result:
    return accepted(write_memories(actor, [write])[0])


def report_event(actor: Actor, event: BusinessEvent) -> Result:
    """An event with an id is the same event however often, and whenever, it is delivered."""
    write = DerivedWrite(
        **event.model_dump(exclude={"id", "system"}),
        memory_type=MemoryType.EVENT,
        source={"message_id": event.id, "speaker": event.system},
        origin=Origin.EVENT,
        identity=event.id and repeats.event_identity(event.system, event.id),
    )
    return write_memory(actor, write)


def write_memories(
    actor: Actor, writes: Sequence[Write], vectors: Vectors | None = None
) -> list[Result | Refusal]:
    """Writes in order, in one transaction. One refusal does not stop the rest."""
    access.require(actor, Permission.WRITE)
    # A value under a key such as `db.password` is a secret, so it is embedded only once masked.
    vectors = vectors or embed(w.content for w in writes if not (w.key and find(w.content, w.key)))
    results: dict[int, Result | Refusal] = {}
    with tenant(actor.organization_id, by_index=True):
        namespaces = namespaces_for(actor, {w.namespace for w in writes if _sound(w)})
        checked: dict[int, _Checked] = {}
        for n, write in enumerate(writes):
            try:
                checked[n] = _check(actor, write, namespaces.get(write.namespace))
            except Refusal as refusal:
                results[n] = refusal

        # The gate will refuse a write to a read-only namespace, so do not create its owner.
        writable = [each for each in checked.values() if each.place[0].policy.mode != "read_only"]
        _name_owners(actor, [each.write for each in writable])
        shelves = open_shelves(actor.organization_id, {each.place for each in writable})
        for shelf in shelves.values():
            access.require_own(actor, shelf.owner_id)
        changes = Changes(actor, shelves.values(), vectors)
        proposed = [
            _propose(changes, each, shelves.get(each.place) or Shelf(namespace=each.place[0]))
            for each in checked.values()
        ]
        results.update(zip(checked, admit(changes, proposed), strict=True))
        changes.save()
    return [results[n] for n in range(len(writes))]


def _sound(write: Write) -> bool:
    try:
        proposals.check_times(write, write.memory_type, timezone.now())
    except Invalid:
        return False
    return write.owner_id is not None


def _check(actor: Actor, write: Write, namespace: Namespace | None) -> _Checked:
    proposals.check_times(write, write.memory_type, timezone.now())
    place = find_place(actor, namespace, write.owner_id)
    speaker = write.source.speaker_owner_id
    if speaker and actor.role in PROGRAMS and is_paused(actor.organization_id, speaker):
        raise access.paused()
    write.source.speaker_owner_id = speaker and kept_id(speaker)
    screen = Screen(place[0].policy)
    return _Checked(proposals.screened(write, screen, write.key or ""), place, screen.masked)


def _name_owners(actor: Actor, writes: Sequence[Write]) -> None:
    names = {w.owner_id: w.owner_name for w in writes if w.owner_id and w.owner_name}
    if not names:
        return
    owners = ensure_owners(actor.organization_id, {w.owner_id for w in writes if w.owner_id})
    for external_id, name in names.items():
        owner = Owner.objects.filter(id=owners[external_id])
        if owner.exclude(display_name=name).update(display_name=name):
            log.record(actor, Event.OWNER_NAMED, owner_ref=owners[external_id])


def _propose(changes: Changes, checked: _Checked, shelf: Shelf) -> Proposal:
    write, now, policy = checked.write, changes.now, shelf.namespace.policy
    derived = write if isinstance(write, DerivedWrite) else None
    draft = proposals.draft(
        changes.actor,
        shelf,
        proposals.occurrence(write, write.memory_type, now),
        derived.identity if derived else "",
        content=write.content,
        memory_type=write.memory_type,
        key=write.key or "",
        attributes=write.attributes,
        importance=write.importance,
        confidence=write.confidence,
        pinned=bool(write.pinned),
        valid_from=write.valid_from,
        valid_until=write.valid_until,
        expires_at=proposals.expiry(write, now, policy.ttls.get(write.memory_type)),
    )
    source = proposals.source(changes.actor, write.source, draft, now)
    proposal = Proposal(
        draft,
        [source],
        dated=write.occurred_at is not None,
        is_new=True,
        masked=checked.masked,
        inherits_pin=write.pinned is None,
    )
    if derived:
        source.origin, source.extractor = derived.origin, derived.extractor
        source.occurred_at = derived.said_at or source.occurred_at
        proposal.heard, proposal.guessed_key = derived.heard, derived.guessed_key
        # Order chat statements by when they were said, not by the date of the event they describe.
        if derived.heard:
            draft.last_stated_at = source.occurred_at
    return proposal
