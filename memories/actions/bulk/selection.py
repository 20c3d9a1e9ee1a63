from dataclasses import dataclass
from datetime import datetime
from typing import Self
from uuid import UUID

from django.contrib.postgres.aggregates import ArrayAgg
from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone
from pydantic import model_validator

from audit.actors import Actor
from audit.events import Event
from audit.models import Entry
from memories import access
from memories.access import Permission
from memories.errors import Invalid
from memories.inputs import Input
from memories.lineage import HANDLING, resting_on
from memories.models import BulkChangeItem, Version
from memories.models.bulk_change import BulkChangeKind, Stage
from memories.models.memory import has_status, key_like
from memories.rules.fields import Attributes, Key, Moment, Name, Slug
from memories.rules.owner_ids import OwnerId
from memories.rules.vocabulary import ACCEPTED, UNDECIDED, MemoryType, Status

SAMPLE = 30

#: Each kind of change needs at least one of these filters, so that it cannot select everything by
#: mistake.
_NARROWING = {
    BulkChangeKind.RETIRE: (
        "namespace",
        "owner_id",
        "key",
        "contains",
        "attributes",
        "memory_type",
    ),
    BulkChangeKind.ROLL_BACK: ("api_key_id", "session_id", "import_id"),
}
_OF_SOURCE = {"api_key_id": "actor_id", "session_id": "session_id", "import_id": "import_id"}
_OF_TIME = {"since": "recorded_at__gte", "until": "recorded_at__lte"}
#: Filters whose values hold no personal data, and so may be stored with the bulk change.
_IMPERSONAL = {"namespace", "memory_type", "api_key_id", "since", "until"}
_OF_VERSION = {
    "namespace": "shelf__namespace__name",
    "owner_id": "shelf__owner__known_as",
    "memory_type": "memory_type",
    "contains": "content__icontains",
    "attributes": "attributes__contains",
}


class Selection(Input):
    kind: BulkChangeKind
    """`retire` deletes active memories. `roll_back` withdraws what one source alone has written,
    and brings back what a key has deleted."""
    namespace: Slug | None = None
    owner_id: OwnerId | None = None
    memory_type: MemoryType | None = None
    key: Key | None = None
    """`*` matches anything."""
    contains: Name | None = None
    attributes: Attributes | None = None
    api_key_id: UUID | None = None
    session_id: Name | None = None
    import_id: Name | None = None
    since: Moment | None = None
    """By when it was written, or deleted."""
    until: Moment | None = None

    @model_validator(mode="after")
    def _is_narrow(self) -> Self:
        if not any(getattr(self, name) for name in _NARROWING[self.kind]):
            raise Invalid(f"needs one of {', '.join(_NARROWING[self.kind])}", field="kind")
        return self

    @property
    def blames_only_a_key(self) -> bool:
        """Deletions record only their API key, so a session or an import never matches one."""
        return bool(self.api_key_id) and not (self.session_id or self.import_id)

    @property
    def criteria(self) -> dict[str, str | None]:
        kept = self.model_dump(mode="json", include=_IMPERSONAL)
        given = (name for name in Selection.model_fields if name != "kind" and getattr(self, name))
        return {name: kept.get(name) for name in given}


class Confirmed(Selection):
    previewed_at: Moment
    """From the preview. What has been written since is left alone."""


@dataclass(frozen=True)
class Preview:
    previewed_at: datetime
    memories: int
    owners: int
    #: Counts of the selected versions that are in use, wait for review, and are history.
    active: int
    held: int
    history: int
    #: Deleted memories and called-off scheduled values that would come back.
    deleted: int
    sample: list[Version]


class _Newest(ArrayAgg):
    """Collects the newest ids for the preview's sample, in the same query that counts."""

    template = f"(array_agg(%(expressions)s ORDER BY %(expressions)s DESC))[:{SAMPLE}]"


def preview(actor: Actor, selection: Selection) -> Preview:
    now = timezone.now()
    found = chosen(actor, selection, now)
    counts = found.aggregate(
        memories=Count("memory", distinct=True),
        owners=Count("shelf__owner", distinct=True),
        active=Count("id", filter=Q(status=Status.ACTIVE)),
        held=Count("id", filter=Q(status__in=UNDECIDED)),
        history=Count("id", filter=Q(status__in=[Status.SUPERSEDED, Status.HISTORICAL])),
        deleted=Count("id", filter=Q(status=Status.DELETED) | called_off_by_source(selection, now)),
        newest=_Newest("id"),
    )
    sample = found.filter(id__in=counts.pop("newest") or []).order_by("-id")
    return Preview(now, **counts, sample=list(sample))


def chosen(actor: Actor, selection: Selection, written_by: datetime) -> QuerySet[Version]:
    """Returns the versions to change.

    Those that the source deleted or called off are to be restored, and the others to be removed.
    """
    access.require(actor, Permission.CHANGE_IN_BULK)
    found = access.versions(actor).filter(
        _given(selection, _OF_VERSION), recorded_at__lte=written_by
    )
    if selection.key:
        found = found.filter(key_like(selection.key))
    if selection.kind == BulkChangeKind.RETIRE:
        return found.filter(written_by_source(selection), has_status(Status.ACTIVE))
    # A plan that was called off is chosen too, so that it is not brought back as another source's.
    called_off = Q(status=Status.OUTDATED, valid_from__gt=F("recorded_at"))
    stored = Q(status__in=[*ACCEPTED, *UNDECIDED]) | called_off
    wanted = written_by_source(selection) & stored & Q(memory__removed_at=None)
    if selection.blames_only_a_key:
        wanted |= _deleted_by_key(selection, written_by)
    return found.filter(wanted | called_off_by_source(selection, written_by))


def written_by_source(selection: Selection) -> Q:
    """Matches versions written only by the selected source, and not confirmed by anybody else."""
    written, blamed = _given(selection, _OF_TIME), _given(selection, _OF_SOURCE)
    return resting_on(blamed, HANDLING, among=written) if blamed else written


def called_off_by_source(selection: Selection, called_off_by: datetime) -> Q:
    """Matches others' scheduled values that the source called off, by a write or by deleting."""
    entries = Entry.objects.filter(
        event=Event.MEMORY_UNSCHEDULED, memory_id=OuterRef("memory_id"), version=OuterRef("number")
    )
    # The write may be to another memory, as when "the move is off" is stored by itself.
    writes_at_that_moment = Version.objects.filter(
        written_by_source(selection), shelf=OuterRef("shelf"), recorded_at=OuterRef("changed_at")
    )
    blamed = Q(Exists(entries), Exists(writes_at_that_moment))
    if selection.blames_only_a_key:
        blamed |= Q(Exists(_done_by_key(selection, Event.MEMORY_UNSCHEDULED)))
    closed = Q(status=Status.OUTDATED, changed_at__lte=called_off_by)
    return closed & blamed & ~written_by_source(selection)


def _done_by_key(selection: Selection, *events: Event) -> QuerySet[Entry]:
    """The audit entries in which the API key did one of these to the outer query's version."""
    return Entry.objects.filter(
        _given(selection, {"since": "at__gte", "until": "at__lte"}),
        event__in=events,
        actor_id=selection.api_key_id,
        memory_id=OuterRef("memory_id"),
        version=OuterRef("number"),
    )


def _deleted_by_key(selection: Selection, deleted_by: datetime) -> Q:
    """Matches versions that the API key deleted, unless it also wrote all of that memory."""
    # Editing a memory to match another merges the two, which deletes the edited one.
    entries = _done_by_key(selection, Event.MEMORY_DELETED, Event.MEMORY_MERGED)
    # Undoing a rollback deletes the memory again, under the name of whoever undid it.
    deleted_again = BulkChangeItem.objects.filter(
        operation__criteria__api_key_id=str(selection.api_key_id),
        stage=Stage.UNDONE,
        deleted_version_id__isnull=False,
        memory_id=OuterRef("memory_id"),
        replacement=OuterRef("number"),
    )
    by_others = Version.objects.filter(
        memory=OuterRef("memory"), status__in=[Status.DELETED, *ACCEPTED]
    ).exclude(written_by_source(selection))
    deleted = Q(status=Status.DELETED, memory__current=F("id"), changed_at__lte=deleted_by)
    return deleted & Q(Exists(entries) | Exists(deleted_again)) & Q(Exists(by_others))


def _given(selection: Selection, lookups: dict[str, str]) -> Q:
    values = {lookup: getattr(selection, name) for name, lookup in lookups.items()}
    return Q(**{lookup: value for lookup, value in values.items() if value})
