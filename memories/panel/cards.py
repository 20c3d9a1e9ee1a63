"""Which memories an owner is shown, and what each one's card says."""

from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db.models import Exists, Max, OuterRef, Prefetch, Q, QuerySet, Subquery
from django.utils import timezone
from django.utils.translation import gettext as _

from audit.actors import Actor, Role
from memories import access, browse
from memories.actions.directory import Directory
from memories.errors import NotFound
from memories.models import Memory, Message, Session, Source, Version
from memories.models.memory import has_status
from memories.models.session import DIALOGUE
from memories.panel import wording
from memories.recall.log import deliveries
from memories.rules.gate import REVIEWER_ONLY
from memories.rules.vocabulary import IN_FORCE, Status

LATELY = timedelta(days=30)
MOST_EARLIER = 20
MOST_SOURCES = 10

#: Matches sessions that still have content. Erasing a memory blanks the turns that it came from,
#: which may be all of a session's turns.
NOT_EMPTY = (
    Exists(Message.objects.filter(DIALOGUE, session=OuterRef("id")))
    | ~Q(summary="")
    | Q(state__isnull=False)
)

_OUT_OF_USE = (Status.DELETED, Status.WITHDRAWN, Status.ARCHIVED, Status.HISTORICAL)


def memories(owner: Actor) -> QuerySet[Memory]:
    """Returns the memories that are or were in use. `unused.py` has the writes that never were."""
    own_holds = Version.objects.filter(
        has_status(Status.HELD), proposed_by_id=owner.id, reason__in=REVIEWER_ONLY
    )
    used = has_status(Status.ACTIVE, "current__") | has_status(Status.SCHEDULED, "current__")
    used |= Q(current__status__in=_OUT_OF_USE)
    scheduled = Version.objects.filter(has_status(Status.SCHEDULED)).order_by("valid_from")
    own_undo = Q(
        current__status=Status.HELD, current__changed_by_role=Role.OWNER, removed_at__isnull=False
    )
    # Go from a memory's few sources to their sessions. The other way reads all of an owner's.
    session = Session.objects.filter(
        NOT_EMPTY, shelf=OuterRef(OuterRef("shelf")), external_id=OuterRef("session_id")
    )
    sources = Source.objects.filter(version=OuterRef("current")).exclude(session_id="")
    said_in = sources.annotate(said_in=Subquery(session.values("id"))).order_by("said_in")
    return (
        browse.memories(owner)
        .filter((used & Q(current__activated_at__isnull=False)) | own_undo)
        .annotate(correction_waits=Exists(own_holds.filter(memory=OuterRef("id"))))
        .annotate(conversation=Subquery(said_in.values("said_in")[:1]))
        .prefetch_related(Prefetch("versions", scheduled, to_attr="scheduled"))
    )


def unconfirmed(owner: Actor) -> QuerySet[Version]:
    """Returns versions that nobody has restated for so long that the owner is asked about them."""
    return access.versions(owner).filter(has_status(Status.ACTIVE), unconfirmed=True)


def find(owner: Actor, memory_id: UUID) -> Memory:
    if (memory := memories(owner).filter(id=memory_id).first()) is None:
        raise NotFound(_("I no longer remember this."))
    return memory


def card(memory: Memory) -> dict[str, Any]:
    source = memory.current.first_sources[0]  # type: ignore[attr-defined]
    grace = timedelta(days=memory.shelf.namespace.policy.grace_days)
    return {
        "memory": memory,
        "heading": wording.HEADINGS[memory.current.memory_type],
        "gone": memory.current.status not in IN_FORCE,
        "coming": [each for each in memory.scheduled if each.id != memory.current_id],  # type: ignore[attr-defined]
        "source": source,
        "provenance": wording.provenance(source),
        "purged_at": memory.removed_at and memory.removed_at + grace,
    }


def background(owner: Actor, memory: Memory) -> dict[str, Any]:
    """What a card shows when it is opened: repeats, earlier wordings, and who has used it."""
    current = memory.current
    earlier = memory.versions.filter(status__in=[Status.SUPERSEDED, Status.HISTORICAL])
    later_sources = current.sources.exclude(id=current.first_sources[0].id).order_by("-id")  # type: ignore[attr-defined]
    users = list(
        deliveries(memory.id)
        .filter(at__gt=timezone.now() - LATELY)
        .values_list("recall__actor_id")
        .annotate(last=Max("at"))
        .order_by("-last")
    )
    names = Directory(owner).key_names(user for user, _last in users)
    return {
        "repeats": [(wording.provenance(s), s.text) for s in later_sources[:MOST_SOURCES]],
        "earlier": earlier.order_by("-number")[:MOST_EARLIER],
        "users": [(names.get(user) or _("An assistant"), last) for user, last in users],
    }
