"""Who saw an owner's data: one answer from the audit log and the recall log together."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

from django.db.models import Count, F, Max, Min, Q, QuerySet, TextChoices
from django.db.models.functions import TruncDate
from django.utils.translation import gettext_lazy as _

from audit.actors import Actor, ActorKind
from audit.events import DISCLOSING, Event
from audit.search import EntryFilter
from memories import access
from memories.access import Permission
from memories.actions.directory import Directory
from memories.errors import Invalid
from memories.models import Delivery, Recall
from memories.models.recall_log import RecallKind

FILTERS = ("owner_id", "owner_ref", "namespace", "since", "until")


class Route(TextChoices):
    RECALL = "recall", _("Recalled memories")
    READ = "read", _("Fetched memories")
    CONVERSATION = "conversation", _("Read a conversation")
    STAFF = "staff", _("Read by staff")
    REVEALED = "revealed", _("Sensitive values revealed")
    PANEL = "panel", _("Panel opened")
    DOWNLOAD = "download", _("Owner's data downloaded")
    EXPORT = "export", _("Memories exported")
    ORGANIZATION_EXPORT = "organization_export", _("Whole organization exported")


_ROUTES: dict[str, Route] = {
    Event.OWNER_READ: Route.STAFF,
    Event.OWNER_REVEALED: Route.REVEALED,
    Event.PANEL_OPENED: Route.PANEL,
    Event.OWNER_EXPORTED: Route.DOWNLOAD,
    Event.MEMORIES_EXPORTED: Route.EXPORT,
}


@dataclass
class Disclosure:
    """What one key or person was given by one route on one day (UTC)."""

    route: Route
    actor_kind: ActorKind
    actor_id: UUID | None
    first_at: datetime
    last_at: datetime
    times: int
    #: How many different memories. Null where the record names none.
    memories: int | None = None
    #: A key's name or a member's address.
    actor_name: str | None = None


def disclosures(actor: Actor, filters: Mapping[str, Any]) -> list[Disclosure]:
    """Latest first. The filters are the audit log's. It answers for an erased owner too."""
    access.require(actor, Permission.ANSWER_OWNERS)
    directory = Directory(actor)
    found = EntryFilter({name: filters.get(name) for name in FILTERS}, actor, directory)
    for field, errors in found.errors.items():
        raise Invalid(errors[0], field=field)
    asked = found.form.cleaned_data
    if bool(asked["owner_ref"]) == bool(asked["owner_id"]):
        raise Invalid("or else `owner_ref` is required", field="owner_id")
    if (owner_ref := asked["owner_ref"] or directory.owner_ref(asked["owner_id"])) is None:
        raise access.no_such_owner()
    place = Q()
    if asked["namespace"]:
        [namespace] = access.namespaces_by_name(actor).named([asked["namespace"]], "namespace")
        place = Q(namespace_id=namespace.id)
    bounds = {"at__gte": asked["since"], "at__lte": asked["until"]}
    period = Q(**{lookup: moment for lookup, moment in bounds.items() if moment})

    # The audit log knows each memory that was ever theirs, erased ones included.
    theirs = found.queryset.filter(place, owner_ref=owner_ref).values("memory_id")
    reads = Recall.objects.filter(period, place, kind=RecallKind.READ, owner_ref=owner_ref)
    rows = [
        *_audited(found.qs),
        *_delivered(Delivery.objects.filter(period, memory_id__in=theirs)),
        *(
            Disclosure(Route.CONVERSATION, **row)
            for row in _by_day(reads.exclude(session_id=None), "actor_kind", "actor_id")
        ),
    ]
    names = directory.names(row.actor_id for row in rows if row.actor_kind != ActorKind.OWNER)
    for row in rows:
        row.actor_name = names.get(row.actor_id)
    return sorted(rows, key=lambda row: row.last_at, reverse=True)


def _audited(entries: QuerySet[Any]) -> Iterator[Disclosure]:
    disclosing = entries.filter(event__in=DISCLOSING)
    for row in _by_day(disclosing, "actor_kind", "actor_id", "event", "owner_ref"):
        route = _ROUTES[row.pop("event")]
        yield Disclosure(route if row.pop("owner_ref") else Route.ORGANIZATION_EXPORT, **row)


def _delivered(deliveries: QuerySet[Delivery]) -> Iterator[Disclosure]:
    of_recall = {name: F(f"recall__{name}") for name in ("actor_kind", "actor_id", "kind")}
    different = Count("memory_id", distinct=True)
    for row in _by_day(deliveries.annotate(**of_recall), *of_recall, memories=different):
        yield Disclosure(Route(row.pop("kind")), **row)


def _by_day(rows: QuerySet[Any], *apart: str, **counts: Count) -> Iterator[dict[str, Any]]:
    """The rows of one request share a moment, so they count as one time."""
    days = rows.order_by().values(*apart, day=TruncDate("at", tzinfo=UTC))
    times = Count("at", distinct=True)
    for row in days.annotate(first_at=Min("at"), last_at=Max("at"), times=times, **counts):
        del row["day"]
        yield row
