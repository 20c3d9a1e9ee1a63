"""Finding entries. This app knows ids alone; a directory that it is handed knows their names."""

from collections.abc import Iterable, Mapping
from typing import Any, Protocol
from uuid import UUID

import django_filters
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from audit.actors import Actor, ActorKind
from audit.events import Event
from audit.models import Entry
from audit.time_filter import TimeFilter


class Directory(Protocol):
    @property
    def namespaces(self) -> dict[int, str]: ...
    def namespace_id(self, name: str) -> int | None: ...
    def names(self, ids: Iterable[UUID | None]) -> dict[UUID | None, str]: ...
    def owner_ref(self, external_id: str) -> UUID | None: ...


def entries(actor: Actor, directory: Directory) -> QuerySet[Entry]:
    """What the actor's namespaces cover, newest first."""
    found = Entry.objects.filter(organization_id=actor.organization_id).order_by("-id")
    return found if actor.oversees_all else found.filter(namespace_id__in=directory.namespaces)


class EntryFilter(django_filters.FilterSet):
    event = django_filters.ChoiceFilter(
        label=_("Event"), choices=Event.choices, empty_label=_("Any")
    )
    actor_kind = django_filters.ChoiceFilter(
        label=_("By"), choices=ActorKind.choices, empty_label=_("Any")
    )
    namespace = django_filters.CharFilter(label=_("Namespace"), method="in_namespace")
    memory_id = django_filters.UUIDFilter(label=_("Memory id"))
    actor_id = django_filters.UUIDFilter()
    owner_ref = django_filters.UUIDFilter()
    owner_id = django_filters.CharFilter(method="about_owner")
    since = TimeFilter("at", lookup_expr="gte", label=_("From"))
    until = TimeFilter("at", lookup_expr="lte", label=_("Until"))

    def __init__(self, data: Mapping[str, Any], actor: Actor, directory: Directory) -> None:
        super().__init__(data, entries(actor, directory))
        self.directory = directory

    def in_namespace(self, found: QuerySet[Entry], _filter: str, name: str) -> QuerySet[Entry]:
        namespace_id = self.directory.namespace_id(name)
        return found.filter(namespace_id=namespace_id) if namespace_id else found.none()

    def about_owner(self, found: QuerySet[Entry], _filter: str, owner_id: str) -> QuerySet[Entry]:
        owner_ref = self.directory.owner_ref(owner_id)
        return found.filter(owner_ref=owner_ref) if owner_ref else found.none()
