"""Writing to the audit log."""

from typing import Any
from uuid import UUID

from audit import lasting
from audit.actors import Actor
from audit.events import Event
from audit.models import Entry


def entry(
    actor: Actor,
    event: Event,
    *,
    owner_ref: UUID | None = None,
    namespace_id: int | None = None,
    memory_id: UUID | None = None,
    version: int | None = None,
    **details: Any,
) -> Entry:
    """An unsaved entry. Details are ids, codes and numbers, never anything a user typed."""
    return Entry(
        organization_id=actor.organization_id,
        event=event,
        actor_kind=actor.kind,
        actor_id=actor.id,
        owner_ref=owner_ref,
        namespace_id=namespace_id,
        memory_id=memory_id,
        version=version,
        details={name: value for name, value in details.items() if value not in (None, "")},
    )


def record(actor: Actor, event: Event, **subject: Any) -> Entry:
    """Appends an entry. Call it inside the transaction that makes the change."""
    recorded = entry(actor, event, **subject)
    recorded.save()
    lasting.copy_on_commit([recorded])
    return recorded
