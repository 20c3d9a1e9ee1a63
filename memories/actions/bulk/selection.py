from dataclasses import dataclass
from datetime import datetime
from typing import Self
from uuid import UUID

from django.contrib.postgres.aggregates import ArrayAgg
from django.db.models import Count, Q, QuerySet
from django.utils import timezone
from pydantic import model_validator

from audit.actors import Actor
from memories import access
from memories.access import Permission
from memories.errors import Invalid
from memories.inputs import Input
from memories.lineage import HANDLING, resting_on
from memories.models import Version
from memories.models.bulk_change import BulkChangeKind
from memories.models.memory import has_status, key_like
from memories.rules.fields import Attributes, Key, Moment, Name, Slug
from memories.rules.vocabulary import ACCEPTED, UNDECIDED, MemoryType, Status

SAMPLE = 30

#: What each kind needs at least one of, so that a slip cannot choose everything.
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
#: The filters whose values can say nothing about an owner.
_IMPERSONAL = {"namespace", "memory_type", "api_key_id", "since", "until"}
_OF_VERSION = {
    "namespace": "shelf__namespace__name",
    "owner_id": "shelf__owner__external_id",
    "memory_type": "memory_type",
    "contains": "content__icontains",
    "attributes": "attributes__contains",
}


class Selection(Input):
    kind: BulkChangeKind
    """`retire` deletes active memories. `roll_back` withdraws what one source alone has written."""
    namespace: Slug | None = None
    owner_id: Name | None = None
    memory_type: MemoryType | None = None
    key: Key | None = None
    """`*` matches anything."""
    contains: Name | None = None
    attributes: Attributes | None = None
    api_key_id: UUID | None = None
    session_id: Name | None = None
    import_id: Name | None = None
    since: Moment | None = None
    """By when it was written."""
    until: Moment | None = None

    @model_validator(mode="after")
    def _is_narrow(self) -> Self:
        if not any(getattr(self, name) for name in _NARROWING[self.kind]):
            raise Invalid(f"needs one of {', '.join(_NARROWING[self.kind])}", field="kind")
        return self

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
    #: Versions that are in use, that wait for review, and that are history.
    active: int
    held: int
    history: int
    sample: list[Version]


class _Newest(ArrayAgg):
    """The sample's ids, from the scan that counts."""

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
        newest=_Newest("id"),
    )
    sample = found.filter(id__in=counts.pop("newest") or []).order_by("-id")
    return Preview(now, **counts, sample=list(sample))


def chosen(actor: Actor, selection: Selection, written_by: datetime) -> QuerySet[Version]:
    access.require(actor, Permission.CHANGE_IN_BULK)
    found = access.versions(actor).filter(
        _given(selection, _OF_VERSION), recorded_at__lte=written_by
    )
    if selection.key:
        found = found.filter(key_like(selection.key))
    written = _given(selection, _OF_TIME)
    blamed = _given(selection, _OF_SOURCE)
    # What somebody else has stated or confirmed too stands.
    found = found.filter(resting_on(blamed, HANDLING, among=written) if blamed else written)
    if selection.kind == BulkChangeKind.RETIRE:
        return found.filter(has_status(Status.ACTIVE))
    return found.filter(status__in=[*ACCEPTED, *UNDECIDED], memory__removed_at=None)


def _given(selection: Selection, lookups: dict[str, str]) -> Q:
    values = {lookup: getattr(selection, name) for name, lookup in lookups.items()}
    return Q(**{lookup: value for lookup, value in values.items() if value})
