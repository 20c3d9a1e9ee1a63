"""Reading sessions and their jobs back."""

from uuid import UUID

import django_filters
from django.db.models import QuerySet

from audit.actors import Actor
from memories import access
from memories.access import Permission
from memories.errors import NotFound
from memories.models import Job, Session
from memories.models.base import choices
from memories.models.job import JobStatus
from memories.sessions.inputs import ContextRequest, SessionName


class JobFilter(django_filters.FilterSet):
    status = django_filters.ChoiceFilter(choices=choices(JobStatus))
    owner_id = django_filters.CharFilter("session__shelf__owner__external_id")
    session_id = django_filters.CharFilter("session__external_id")
    namespace = django_filters.CharFilter("session__shelf__namespace__name")


def session(actor: Actor, name: SessionName | ContextRequest) -> Session | None:
    found = Session.objects.filter(
        access.within_reach(actor),
        shelf__owner__external_id=name.owner_id,
        shelf__namespace__name=name.namespace,
        external_id=name.session_id,
    )
    return found.select_related("shelf__namespace").first()


def find_session(actor: Actor, name: SessionName) -> Session:
    if (found := session(actor, name)) is None:
        raise NotFound("names no session of this owner in this namespace", field="session_id")
    return found


def jobs(actor: Actor) -> QuerySet[Job]:
    """Newest first."""
    access.require(actor, Permission.WRITE)
    found = Job.objects.filter(access.within_reach(actor, "session__shelf"))
    return found.select_related("session__shelf__owner", "session__shelf__namespace").order_by(
        "-id"
    )


def find_job(actor: Actor, job_id: UUID) -> Job:
    if (job := jobs(actor).filter(pk=job_id).first()) is None:
        raise NotFound("There is no such job.")
    return job
