from collections import defaultdict
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from audit import log
from audit.actors import Actor
from audit.events import Event
from memories import access, personal_data
from memories.access import Permission
from memories.actions.shelves import find_owner
from memories.models import Message, Source
from memories.models.session import DIALOGUE
from memories.rules.gate import REVIEWER_ONLY
from memories.sessions import browse
from memories.tenancy import tenant

_OF_VERSION = ("number", "content", "memory_type", "key", "attributes", "occurred_at", "expires_at")
_OF_SOURCE = ("origin", "session_id", "speaker", "text", "occurred_at")
_OF_MESSAGE = ("role", "speaker", "content", "at")


def export_owner(actor: Actor, external_id: str) -> dict[str, list[dict[str, Any]]]:
    """Every registered row about an owner, for answering an access request."""
    access.require(actor, Permission.ANSWER_OWNERS)
    with tenant(actor.organization_id):
        if (owner := find_owner(actor.organization_id, external_id)) is None:
            raise access.no_such_owner()
        log.record(actor, Event.OWNER_EXPORTED, owner_ref=owner.id)
        return personal_data.export_owner(owner.id)


def export_own(owner: Actor) -> dict[str, Any]:
    """An owner's own copy: what their panel link reaches, less what is for reviewers' eyes."""
    access.require(owner, Permission.READ)
    with tenant(owner.organization_id):
        log.record(owner, Event.OWNER_EXPORTED, owner_ref=owner.id)
        versions = access.versions(owner).exclude(reason__in=REVIEWER_ONLY, activated_at=None)
        sources = _grouped(Source.objects.filter(version__in=versions), "version_id", _OF_SOURCE)
        turns = Message.objects.filter(DIALOGUE, session__in=browse.sessions(owner))
        said = _grouped(turns.order_by("number"), "session_id", _OF_MESSAGE)
        return {
            "memories": [
                {"id": version.memory_id, "namespace": version.shelf.namespace.name}
                | {name: getattr(version, name) for name in _OF_VERSION}
                | {"status": version.status_now, "sources": sources[version.id]}
                for version in versions.order_by("memory_id", "number")
            ],
            "conversations": [
                {"session_id": session.external_id, "namespace": session.shelf.namespace.name}
                | {"summary": session.summary, "messages": said[session.id]}
                for session in browse.sessions(owner)
            ],
        }


def _grouped(
    rows: QuerySet[Any], parent: str, columns: tuple[str, ...]
) -> dict[UUID, list[dict[str, Any]]]:
    grouped = defaultdict(list)
    for row in rows.values(parent, *columns):
        grouped[row.pop(parent)].append(row)
    return grouped
