"""Owners' requests for access and erasure, kept so that none passes its due date unseen."""

from datetime import timedelta
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from audit import log
from audit.actors import Actor
from audit.events import Event
from memories import access
from memories.access import Permission
from memories.actions.compliance.data_subjects import find_owner_or_speaker
from memories.db.tenancy import tenant
from memories.errors import Invalid, NotFound
from memories.inputs import OwnerRequest
from memories.models import SubjectRequest
from memories.models.compliance import RequestKind
from memories.rules.fields import Moment

USUAL_TIME = timedelta(days=30)


class NewRequest(OwnerRequest):
    kind: RequestKind
    received_at: Moment | None = None
    """Defaults to now."""
    due_at: Moment | None = None
    """Defaults to 30 days after it was received."""


def subject_requests(actor: Actor) -> QuerySet[SubjectRequest]:
    """Those due soonest first."""
    access.require(actor, Permission.ANSWER_OWNERS)
    return SubjectRequest.objects.order_by("due_at", "id")


def receive(actor: Actor, new: NewRequest) -> SubjectRequest:
    access.require(actor, Permission.ANSWER_OWNERS)
    received_at = new.received_at or timezone.now()
    if new.due_at and new.due_at < received_at:
        cause = _("The due date is before the request was received.")
        raise Invalid(cause, field="due_at", code="too_early")
    with tenant(actor.organization_id):
        owner = find_owner_or_speaker(actor.organization_id, new.owner_id)
        log.record(actor, Event.REQUEST_RECEIVED, owner_ref=owner.id, kind=new.kind)
        return SubjectRequest.objects.create(
            organization_id=actor.organization_id,
            kind=new.kind,
            owner_ref=owner.id,
            received_at=received_at,
            due_at=new.due_at or received_at + USUAL_TIME,
        )


def cancel(actor: Actor, request_id: UUID) -> None:
    with tenant(actor.organization_id):
        waiting = subject_requests(actor).select_for_update().filter(id=request_id, closed_at=None)
        if (request := waiting.first()) is None:
            raise NotFound(_("There is no such open request."))
        log.record(actor, Event.REQUEST_CANCELLED, owner_ref=request.owner_ref, kind=request.kind)
        request.delete()


def close(owner_ref: UUID, kind: RequestKind, erasure_id: UUID | None = None) -> None:
    waiting = SubjectRequest.objects.filter(owner_ref=owner_ref, kind=kind, closed_at=None)
    waiting.update(closed_at=timezone.now(), erasure_id=erasure_id)
