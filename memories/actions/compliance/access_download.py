from collections import defaultdict
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import Count, F, Max, Min, Q, QuerySet

from audit import log
from audit.actors import Actor
from audit.events import Event
from memories import access, personal_data
from memories.access import Permission
from memories.actions.compliance import requests
from memories.actions.compliance.data_subjects import find_owner_or_speaker
from memories.actions.compliance.erasure.plan import words_elsewhere
from memories.actions.conversations import browse
from memories.actions.decisions import owner_answers
from memories.actions.directory import Directory
from memories.db.tenancy import tenant
from memories.models import Delivery, Erasure, Memory, Message, Owner, Source
from memories.models.compliance import RequestKind
from memories.models.session import DIALOGUE
from memories.rules.vocabulary import Status

Rows = list[dict[str, Any]]

_OF_VERSION = ("number", "content", "memory_type", "key", "attributes", "occurred_at", "expires_at")
_OF_SOURCE = ("origin", "session_id", "speaker", "text", "occurred_at")
_OF_MESSAGE = ("role", "speaker", "content", "at")


@dataclass(frozen=True)
class Bundle:
    #: Every registered row about the owner.
    tables: dict[str, Rows]
    #: The same, of what was deleted under a legal hold and waits for it to be lifted.
    withheld: list[dict[str, Rows]]
    #: What they said as a speaker, filed under other owners.
    said_elsewhere: dict[str, Rows]
    #: Who was given which version of their memories, and how often.
    recipients: Rows


def export_owner(actor: Actor, external_id: str) -> Bundle:
    """Answers an access request."""
    access.require(actor, Permission.ANSWER_OWNERS)
    with tenant(actor.organization_id):
        owner = find_owner_or_speaker(actor.organization_id, external_id)
        log.record(actor, Event.OWNER_EXPORTED, owner_ref=owner.id)
        requests.close(owner.id, RequestKind.ACCESS)
        deferred = Erasure.objects.filter(erased_at=None, owner_ref=owner.id)
        sources, messages = words_elsewhere(external_id)
        return Bundle(
            tables=personal_data.export_owner(owner.id),
            withheld=[personal_data.export_owner(e.stand_in) for e in deferred if e.stand_in],
            said_elsewhere={
                "sources": list(sources.values(*_OF_SOURCE)),
                "messages": list(messages.order_by("id").values(*_OF_MESSAGE)),
            },
            recipients=_recipients(actor, owner),
        )


def export_own(owner: Actor) -> dict[str, Any]:
    """An owner's own copy: what their panel link reaches, less what is for reviewers' eyes."""
    access.require(owner, Permission.READ)
    with tenant(owner.organization_id):
        log.record(owner, Event.OWNER_EXPORTED, owner_ref=owner.id)
        taken_back = Q(status=Status.WITHDRAWN) & ~Q(id=F("memory__current"))
        unapproved = Q(activated_at=None) | taken_back
        versions = access.versions(owner).exclude(owner_answers.kept_from(owner) & unapproved)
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


def _recipients(actor: Actor, owner: Owner) -> Rows:
    theirs = Memory.objects.filter(shelf__owner=owner).values("id")
    given = Delivery.objects.filter(memory_id__in=theirs).values(
        "memory_id", "version", kind=F("recall__actor_kind"), id=F("recall__actor_id")
    )
    rows: list[Any] = list(
        given.annotate(times=Count("at"), first=Min("at"), last=Max("at")).order_by("first")
    )
    names = Directory(actor).names(row["id"] for row in rows)
    return [row | {"name": names.get(row["id"])} for row in rows]


def _grouped(
    rows: QuerySet[Any], parent: str, columns: tuple[str, ...]
) -> dict[UUID, list[dict[str, Any]]]:
    grouped = defaultdict(list)
    for row in rows.values(parent, *columns):
        grouped[row.pop(parent)].append(row)
    return grouped
